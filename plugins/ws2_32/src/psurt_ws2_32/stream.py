"""TCP sockets."""

import contextlib
import fcntl
import select
import socket
import struct
import sys
import termios
import time
from collections.abc import Set
from enum import Enum, auto

from psurt.sdk import Timer, WinError
from psurt_kernel32.api.files import READING
from psurt_netpolicy.api import Endpoint
from psurt_ws2_32.addresses import SOCK_STREAM, WILDCARDS, Protocol
from psurt_ws2_32.api import StreamLink
from psurt_ws2_32.base import (
    EXCEPTIONAL,
    FAILED,
    HUNG_UP,
    MSG_OOB,
    MSG_PEEK,
    PEER_CLOSED,
    READABLE,
    SD_RECEIVE,
    SO_OOBINLINE,
    WRITABLE,
    Socket,
)
from psurt_ws2_32.errors import Wsa, code_of, host_errors
from psurt_ws2_32.notifier import FD_ACCEPT, FD_CLOSE, FD_CONNECT, FD_OOB, FD_READ, FD_WRITE, Notifier
from psurt_ws2_32.winsock import Winsock

#: The queue of `accept`. Each `AcceptEx` has one of its own whose name starts with this.
ACCEPTING = "accepting"
#: The event loop cannot watch for urgent data, nor for a close behind unread data. They are polled for this often.
POLL_INTERVAL = 0.05
ABORT = struct.pack("ii", 1, 0)  # as `SO_LINGER`

_SMALLEST_BACKLOG, _LARGEST_BACKLOG = 5, 4096
_TROUBLE = select.POLLERR | select.POLLHUP
_UNUSUAL = select.POLLPRI | select.POLLERR | PEER_CLOSED


class State(Enum):
    NEW = auto()
    LISTENING = auto()
    CONNECTING = auto()
    CONNECTED = auto()
    FAILED = auto()  # to connect


_CONNECTED = State.CONNECTED  # an enum's attribute is slow to read, and `select` reads it for every socket


class StreamSocket(Socket):
    kind = SOCK_STREAM
    protocol = Protocol.TCP
    link: StreamLink

    def __init__(self, net: Winsock, family: int, link: StreamLink, *, asynchronous: bool) -> None:
        super().__init__(net, family, link, asynchronous=asynchronous)
        self.state = State.NEW
        self.connected_at = 0.0
        #: Why the last attempt to connect failed.
        self.connect_error = 0
        #: The `AcceptEx` queues that have their connection, and wait for its first bytes.
        self.served_queues: set[str] = set()
        # The policy may turn a visitor away, so a listener is readable only once one has been let in.
        self._visitor: tuple[StreamLink, Endpoint] | None = None
        self._connect_is_news = False
        self._peer_finished = False
        self._has_unread = False
        self._timer: Timer | None = None

    def listen(self, backlog: int) -> None:
        if self.state in (State.CONNECTING, State.CONNECTED):
            raise WinError(Wsa.EISCONN)
        if not self.binding:
            raise WinError(Wsa.EINVAL)
        self._renew_if_failed()
        with host_errors():
            self.link.listen(min(max(abs(backlog), _SMALLEST_BACKLOG), _LARGEST_BACKLOG))
        self.state = State.LISTENING
        self.refresh()

    def visitor(self) -> Endpoint | None:
        """Who `accept` would give."""
        self._require_open(True)
        if self.state is not State.LISTENING:
            raise WinError(Wsa.EINVAL)
        if self._visitor is None:
            with host_errors(), contextlib.suppress(BlockingIOError):
                self._visitor = self.link.accept()
        return self._visitor[1] if self._visitor else None

    def accept(self, into: "StreamSocket | None" = None) -> "StreamSocket":
        """Takes the `visitor`, as a new socket or `into` an unused one. It has this one's options."""
        assert self._visitor
        (link, peer), self._visitor = self._visitor, None
        accepted = into or StreamSocket(self.net, self.family, link, asynchronous=self.asynchronous)
        accepted.options |= self.options
        accepted._host_options |= self._host_options
        if into:
            into._replace_link(link)
        else:
            accepted._use_link(link)
            accepted.blocking = self.blocking
        accepted.peer, accepted.state, accepted.connected_at = peer, State.CONNECTED, time.monotonic()
        return accepted

    def connect(self, target: Endpoint) -> None:
        """Begins to connect. A refusal shows in the same way as any other failure."""
        self.settle()
        if self.state not in (State.NEW, State.FAILED):
            raise WinError({State.CONNECTING: Wsa.EALREADY, State.CONNECTED: Wsa.EISCONN}.get(self.state, Wsa.EINVAL))
        self._require_open(True)
        self._renew_if_failed()
        if self.notifier:
            self.notifier.enabled |= FD_CONNECT | FD_WRITE | FD_CLOSE
        try:
            self.link.connect(target)
        except OSError as error:
            if target[0] == WILDCARDS[self.family] or not target[1]:
                raise WinError(Wsa.EADDRNOTAVAIL) from None
            self._finish_connecting(code_of(error))
        else:
            self.state, self.peer = State.CONNECTING, target
        self.refresh()

    def connection(self) -> int | None:
        """An attempt that waits for `connect` to succeed."""
        self.settle()
        if self.state is State.CONNECTING:
            return None
        self._connect_is_news = False
        if self.state is State.FAILED:
            raise WinError(self.connect_error)
        return 0

    def settle(self) -> None:
        if self.state is State.CONNECTING:
            try:
                self.link.finish_connecting()
            except BlockingIOError:
                return
            except OSError as error:
                self._finish_connecting(code_of(error))
            else:
                self._finish_connecting(0)
            if self.notifier or self.observers or self._waiting:  # another caller may have noticed first
                self.process.loop.call_later(0, self.refresh)

    def disconnect_for_reuse(self) -> None:
        self._replace_link(self.net.stream_link(self.family))
        self.state, self.broken = State.NEW, 0
        self.receives = self.sends = True
        self._peer_finished = self._has_unread = False

    def require_connected(self) -> None:
        self.settle()
        if self.state is not State.CONNECTED:
            raise WinError(Wsa.ENETDOWN if self.net.gate.off else Wsa.ENOTCONN)

    def transmit(self, data: bytes | memoryview, flags: int, target: Endpoint | None) -> int | None:
        if self.state is not State.CONNECTED:
            self.require_connected()
        self._require_open(self.sends)
        try:
            count = self.link.send(data, flags & MSG_OOB)
        except BlockingIOError:
            count = None
        except OSError as error:
            raise WinError(self._break(error)) from None
        if count is None and self.notifier:
            self.enable(FD_WRITE)
        return count

    def receive(self, buffer: memoryview, flags: int) -> int | None:
        if self.state is not State.CONNECTED:
            self.require_connected()
        self._require_open(self.receives)
        try:
            if flags & MSG_OOB:
                return self._receive_urgent(buffer, flags)
            if buffer:
                return self.link.recv_into(buffer, flags & MSG_PEEK)
            self.link.recv_into(memoryview(bytearray(1)), MSG_PEEK)  # an empty buffer waits for data too
            return 0
        except BlockingIOError:
            return None
        except OSError as error:
            raise WinError(self._break(error)) from None
        finally:
            if self.notifier:
                self.enable(FD_OOB if flags & MSG_OOB else FD_READ)

    def available(self) -> int:
        self.settle()
        if self.state is not State.CONNECTED:
            return 0
        with host_errors():
            self.net.gate.require_on()
            return int.from_bytes(fcntl.ioctl(self.fd, termios.FIONREAD, bytes(4)), sys.byteorder)

    def has_urgent_data(self) -> bool:
        with contextlib.suppress(OSError):
            return self.state is State.CONNECTED and bool(
                self.link.recv_into(memoryview(bytearray(1)), MSG_OOB | MSG_PEEK)
            )
        return False

    def shutdown(self, how: int) -> None:
        self.require_connected()
        if how != SD_RECEIVE and self.sends and not self.broken:
            with contextlib.suppress(OSError):  # the peer has gone, which the next transfer reports
                self.link.shutdown(socket.SHUT_WR)
        super().shutdown(how)

    def take_error(self) -> int:
        self.settle()
        if self.state is State.CONNECTED:
            self._peek()
        return self.connect_error if self.state is State.FAILED else self.broken

    def condition(self, events: int) -> int:
        if self.state is not _CONNECTED:
            return self._unconnected_condition(events)
        if not (events or self.broken):
            return 0
        found = (READABLE if events & select.POLLIN else 0) | (WRITABLE if events & select.POLLOUT else 0)
        if events & _UNUSUAL or self.broken:
            if events & _TROUBLE:
                self._peek()
            if self.broken:
                return READABLE | WRITABLE | HUNG_UP | FAILED
            if events & PEER_CLOSED:  # macOS then reports no room, though there may be some
                found |= READABLE | HUNG_UP | (WRITABLE if events & select.POLLHUP else 0)
            if events & select.POLLPRI and self.has_urgent_data():
                found |= EXCEPTIONAL
        return found

    def cut(self) -> None:
        if self.state is State.CONNECTING:
            self._finish_connecting(Wsa.ENETDOWN)
        super().cut()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._visitor:
            self._visitor[0].close()
        super().close()

    def _unconnected_condition(self, events: int) -> int:
        if self.state is State.LISTENING:
            try:
                return READABLE if (events or self._visitor or self.broken) and self.visitor() else 0
            except WinError:  # which `accept` will report
                return READABLE
        self.settle()
        if self.state is State.CONNECTED:
            return self.poll()
        return EXCEPTIONAL | FAILED | HUNG_UP if self.state is State.FAILED else 0

    def _finish_connecting(self, error: int) -> None:
        self.connect_error, self._connect_is_news = error, True
        if error:
            self.state, self.peer = State.FAILED, None
            if not self.blocking:  # otherwise it is counted as the call's result
                self.net.count_error(error)
        else:
            self.state, self.connected_at = State.CONNECTED, time.monotonic()

    def _renew_if_failed(self) -> None:
        if self.state is State.FAILED:
            self._replace_link(self.net.stream_link(self.family))
            self.state = State.NEW

    def _break(self, error: OSError) -> int:
        """The host reports a lost connection once, and Windows every time."""
        code = code_of(error)
        if code not in (Wsa.ENOBUFS, Wsa.EINVAL, Wsa.EFAULT, Wsa.EPROTOTYPE):
            self.broken = code
            self.process.loop.call_later(0, self.refresh)
        return code

    def _receive_urgent(self, buffer: memoryview, flags: int) -> int | None:
        if self.options.get(SO_OOBINLINE):
            raise WinError(Wsa.EINVAL)
        if self.has_urgent_data():
            return self.link.recv_into(buffer, flags & (MSG_OOB | MSG_PEEK))
        raise WinError(Wsa.EWOULDBLOCK if not self.blocking else Wsa.EINVAL)

    def _peek(self) -> None:
        self._has_unread = False
        if not self.broken:
            try:
                self._has_unread = bool(self.link.recv_into(memoryview(bytearray(1)), MSG_PEEK))
                self._peer_finished = not self._has_unread
            except BlockingIOError:
                pass
            except OSError as error:
                self._break(error)

    def _report_events(self, notifier: Notifier) -> None:
        self.settle()
        if self._connect_is_news and notifier.wanted & FD_CONNECT:
            self._connect_is_news = False
            notifier.report(FD_CONNECT, self.connect_error)
        if self.state is State.LISTENING and notifier.wanted & FD_ACCEPT and self.poll() & READABLE:
            notifier.report(FD_ACCEPT, self.broken)
        if self.state is not State.CONNECTED:
            return
        if notifier.wanted & FD_WRITE and self.poll() & WRITABLE and not self.broken:
            notifier.report(FD_WRITE)
        if notifier.wanted & FD_OOB and self.has_urgent_data():
            notifier.report(FD_OOB)
        if notifier.wanted & (FD_READ | FD_CLOSE):
            self._peek()
            if self._has_unread and self.receives and not self.is_busy(READING):
                notifier.report(FD_READ)
            elif self.broken or self._peer_finished:
                notifier.report(FD_CLOSE, Wsa.ECONNABORTED if self.broken == Wsa.ECONNRESET else self.broken)
        unwatchable = FD_OOB * (not self._peer_finished) | FD_CLOSE * self._has_unread
        if notifier.wanted & unwatchable and not (self._timer or self.broken):
            self._timer = self.process.loop.call_later(POLL_INTERVAL, self._poll_for_events)

    def _poll_for_events(self) -> None:
        self._timer = None
        self.refresh()
        if self.notifier and self._has_unread and self.poll() & HUNG_UP:
            self.notifier.report(FD_CLOSE)

    def _interest(self, conditions: int, queues: Set[str]) -> tuple[bool, bool]:
        wanted = self.notifier.wanted if self.notifier else 0
        if self.state is State.CONNECTED:
            for_events = wanted & (FD_READ | FD_CLOSE) and not (self._has_unread or self._peer_finished)
            reading = conditions & READABLE or READING in queues or for_events
            return bool(reading), self._wants_writing(conditions, queues, FD_WRITE)
        if self.state is State.LISTENING:
            self.served_queues.intersection_update(queues)
            accepting = any(queue.startswith(ACCEPTING) for queue in queues - self.served_queues)
            return bool(conditions & READABLE or accepting or wanted & FD_ACCEPT), False
        return False, self.state is State.CONNECTING and bool(conditions or queues or wanted)
