"""What TCP and UDP sockets share: binding, options, waiting, and telling those who watch them."""

import contextlib
import select
import socket
from collections.abc import Callable, Set
from typing import ClassVar, Self

from psurt.sdk import Error, Process, Thread, WinError
from psurt_kernel32.api.files import WRITING, Attempt, File, FileType, Routine, Truncated
from psurt_netpolicy.api import Endpoint
from psurt_ws2_32.addresses import AF_INET6, WILDCARDS, Protocol, endpoint_of
from psurt_ws2_32.api import Link
from psurt_ws2_32.errors import Wsa, from_system, host_errors, to_system
from psurt_ws2_32.notifier import Notifier
from psurt_ws2_32.winsock import Winsock

MSG_OOB, MSG_PEEK, MSG_DONTROUTE, MSG_WAITALL, MSG_PUSH_IMMEDIATE = 0x1, 0x2, 0x4, 0x8, 0x20
SD_RECEIVE, SD_SEND, SD_BOTH = 0, 1, 2
SOL_SOCKET = 0xFFFF
SO_REUSEADDR, SO_BROADCAST, SO_OOBINLINE = (SOL_SOCKET, 0x4), (SOL_SOCKET, 0x20), (SOL_SOCKET, 0x100)
SO_SNDTIMEO, SO_RCVTIMEO, SO_EXCLUSIVEADDRUSE = (SOL_SOCKET, 0x1005), (SOL_SOCKET, 0x1006), (SOL_SOCKET, ~0x4)

# A socket's condition. The first three are `select`'s sets.
READABLE, WRITABLE, EXCEPTIONAL, HUNG_UP, FAILED = (1 << bit for bit in range(5))
#: What to ask `poll` for. Without `POLLRDHUP`, as on macOS, a peer's orderly close shows as `POLLHUP`.
PEER_CLOSED = getattr(select, "POLLRDHUP", 0) | select.POLLHUP
POLL_EVENTS = select.POLLIN | select.POLLOUT | select.POLLPRI | PEER_CLOSED


class Socket(File):
    """Its methods never block, and raise `WinError` with Winsock's codes. None means "not yet"."""

    handle_pool = "socket"
    type = FileType.PIPE
    kind: ClassVar[int]
    protocol: ClassVar[Protocol]
    link: Link

    def __init__(self, net: Winsock, family: int, link: Link, *, asynchronous: bool) -> None:
        super().__init__(net.process)
        self.net = net
        self.family = family
        self.asynchronous = asynchronous
        self.blocking = True
        self.closed = False
        #: The address that it holds a port under, if it took one by itself.
        self.binding: Endpoint | None = None
        self.peer: Endpoint | None = None
        self.receives = self.sends = True
        #: The error that every transfer gives from now on.
        self.broken = 0
        #: The guest's options, by its level and name.
        self.options: dict[tuple[int, int], int] = {}
        self.notifier: Notifier | None = None
        #: Each is called once, when the condition that it names may have come about.
        self.observers: dict[Callable[[], object], int] = {}
        self._host_options: dict[tuple[int, int], int | bytes] = {}
        self._watching = (False, False)
        self._waiting: Set[str] = frozenset()
        self._use_link(link)
        net.sockets[self] = None

    def __str__(self) -> str:
        return f"a {self.protocol.name} socket"

    @classmethod
    def from_guest(cls, process: Process, value: int) -> Self:
        try:
            return process.handles.get(value, cls)
        except WinError:
            process.service(Winsock).require_started()
            if cls is not Socket:
                Socket.from_guest(process, value)
                raise WinError(Wsa.EOPNOTSUPP) from None
            raise WinError(Wsa.ENOTSOCK) from None

    def transmit(self, data: bytes | memoryview, flags: int, target: Endpoint | None) -> int | None:
        raise NotImplementedError

    def receive(self, buffer: memoryview, flags: int) -> int | None:
        raise NotImplementedError

    def connect(self, target: Endpoint) -> None:
        raise NotImplementedError

    def available(self) -> int:
        """How many bytes one call could receive."""
        raise NotImplementedError

    def condition(self, events: int) -> int:
        """`READABLE` and so on, given what `poll` says of `fd`."""
        raise NotImplementedError

    def take_error(self) -> int:
        """`SO_ERROR`."""
        return self.broken

    def _report_events(self, notifier: Notifier) -> None:
        raise NotImplementedError

    def _interest(self, conditions: int, queues: Set[str]) -> tuple[bool, bool]:
        """Whether to watch `fd` for reading and for writing, for the notifier, these conditions and these transfers."""
        raise NotImplementedError

    def poll(self) -> int:
        poller = select.poll()
        poller.register(self.fd, POLL_EVENTS)
        return self.condition(sum(events for _, events in poller.poll(0)))

    def local_address(self) -> Endpoint:
        with host_errors():
            address = self.link.getsockname()
        if not address[1]:
            raise WinError(Wsa.EINVAL)
        return address

    def bind(self, address: Endpoint) -> None:
        if self.binding or self.peer:
            raise WinError(Wsa.EINVAL)
        port = address[1]
        shared = bool(port) and self._may_share(address)
        with host_errors():
            if port and (shared or self.protocol == Protocol.TCP):  # Windows binds over TIME_WAIT unasked
                self.link.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            if port:
                self.link.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, shared)
            self.link.bind(address)
            self.binding = self.link.getsockname()
            # On Windows the later socket alone decides to share. On the host, the earlier one must agree.
            self.link.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, not self.options.get(SO_EXCLUSIVEADDRUSE))
            if self.protocol == Protocol.TCP:
                self.link.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)

    def bind_anywhere(self) -> None:
        self.bind(endpoint_of(WILDCARDS[self.family], 0))

    def shutdown(self, how: int) -> None:
        self.receives &= how == SD_SEND
        self.sends &= how == SD_RECEIVE
        self.refresh()

    def set_host_option(self, level: int, name: int, value: int | bytes) -> None:
        with host_errors():
            self.link.setsockopt(level, name, value)
        self._host_options[level, name] = value

    def set_blocking(self, blocking: bool) -> None:
        if blocking and self.notifier:
            raise WinError(Wsa.EINVAL)
        self.blocking = blocking

    def set_notifier(self, notifier: Notifier) -> None:
        self.notifier, self.blocking = notifier if notifier.mask else None, False
        self.refresh()

    def enable(self, network_event: int) -> None:
        """Lets an event be reported again, at once if its cause remains."""
        if self.notifier and not self.notifier.enabled & network_event:
            self.notifier.enabled |= network_event
            self._report_events(self.notifier)
            self.watch(self._waiting)

    def observe(self, callback: Callable[[], object], conditions: int) -> None:
        self.observers[callback] = self.observers.get(callback, 0) | conditions
        self.watch(self._waiting)

    def unobserve(self, callback: Callable[[], object]) -> None:
        if self.observers.pop(callback, None) is not None:
            self.watch(self._waiting)

    def refresh(self) -> None:
        """Serves all who wait on it: transfers first, since they take what the others would be told of."""
        self.progress()
        if self.notifier and not self.closed:
            self._report_events(self.notifier)
        observers, self.observers = self.observers, {}
        self.watch(self._waiting)
        for callback in observers:
            callback()

    def watch(self, queues: Set[str]) -> None:
        self._waiting = queues
        conditions = 0
        for each in self.observers.values():
            conditions |= each
        self._watch_host(*((False, False) if self.closed or self.broken else self._interest(conditions, queues)))

    async def run(self, thread: Thread, queue: str, attempt: Attempt, timeout: tuple[int, int] | None = None) -> int:
        """Completes an attempt as the socket's mode says. `timeout` names the option that limits the wait."""
        thread.last_error = 0  # programs look at it after a success too
        if not self.is_busy(queue) and (count := attempt()) is not None:
            return count
        if not self.blocking:
            self.process.loop.poll()  # a guest that only polls must not starve its overlapped transfers
            raise WinError(Wsa.EWOULDBLOCK)
        timer = None
        if milliseconds := self.options.get(timeout) if timeout else 0:
            expire = lambda: self.cancel(thread=thread, overlapped=0, error=Wsa.ETIMEDOUT)
            timer = self.process.loop.call_later(milliseconds / 1000, expire)
        try:
            return await self.perform(thread, queue, attempt)
        finally:
            if timer:
                timer.cancel()

    def start(
        self, thread: Thread, queue: str, attempt: Attempt, overlapped: int, routine: int = 0, *, pend: bool = False
    ) -> int:
        """`File.begin`, with Winsock's codes for the caller and kernel32's in the `OVERLAPPED`."""

        def complete(on: Thread, error: int, count: int) -> object:
            return on.call(routine, from_system(error), count, overlapped, 0)

        callback: Routine | None = complete if routine else None  # type: ignore[assignment]
        try:
            return self.begin(thread, queue, lambda: self._as_file(attempt), overlapped, callback, pend=pend)
        except Truncated as error:
            raise Truncated(error.count, Wsa.EMSGSIZE) from None
        except WinError as error:
            raise WinError(from_system(error.code)) from None

    def read_into(self, buffer: memoryview, offset: int | None = None) -> int | None:
        return self._as_file(lambda: self.receive(buffer, 0))

    def write_from(self, data: bytes | memoryview, offset: int | None = None) -> int | None:
        return self._as_file(lambda: self.transmit(data, 0, None))

    def cut(self) -> None:
        """The network has been switched off."""
        self.broken = Wsa.ENETDOWN
        self.refresh()

    def close(self) -> None:
        self.closed, self.net.last_selection = True, None
        del self.net.sockets[self]
        self.cancel(overlapped=0, error=Wsa.ECONNABORTED if self.peer and self.protocol == Protocol.TCP else Wsa.EINTR)
        self.cancel(error=Error.OPERATION_ABORTED)
        self.refresh()
        self.link.close()

    def _require_open(self, direction: bool) -> None:
        if self.closed or self.broken or not direction:
            raise WinError(Wsa.ENOTSOCK if self.closed else Wsa.ESHUTDOWN if not direction else self.broken)

    def _system_code(self, code: int) -> int:
        return to_system(code)

    def _as_file(self, attempt: Attempt) -> int | None:
        try:
            return attempt()
        except WinError as error:
            error.code = self._system_code(error.code)
            raise

    def _use_link(self, link: Link) -> None:
        self.link, self.fd, self.net.last_selection = link, link.fileno(), None
        if self.family == AF_INET6:
            self._host_options.setdefault((socket.IPPROTO_IPV6, socket.IPV6_V6ONLY), 1)
        for (level, name), value in self._host_options.items():
            with contextlib.suppress(OSError):  # such as one that cannot change on a connected socket
                link.setsockopt(level, name, value)

    def _replace_link(self, link: Link) -> None:
        """Hosts cannot reuse a socket in all the ways that Windows can, so it gets another."""
        self._watch_host(False, False)
        self.link.close()
        self._use_link(link)
        binding, self.binding, self.peer = self.binding, None, None
        if binding:
            self.bind(binding)

    def _watch_host(self, reading: bool, writing: bool) -> None:
        if (reading, writing) != self._watching:
            self._watching = reading, writing
            refresh = self.refresh
            self.process.loop.watch(
                self.fd, readable=refresh if reading else None, writable=refresh if writing else None
            )

    def _may_share(self, address: Endpoint) -> bool:
        """Whether to ask the host to share the port. It raises if one of this process's sockets forbids it."""
        reuse, wildcard = bool(self.options.get(SO_REUSEADDR)), WILDCARDS[self.family]
        shared = reuse
        for other in self.net.sockets:
            held = other.binding
            if not held or (other.kind, other.family, held[1]) != (self.kind, self.family, address[1]):
                continue
            same = held[0] == address[0]
            if other.options.get(SO_EXCLUSIVEADDRUSE) and (same or held[0] == wildcard):
                raise WinError(Wsa.EADDRINUSE if same and not reuse else Wsa.EACCES)
            if (same and not reuse) or (self.options.get(SO_EXCLUSIVEADDRUSE) and address[0] == wildcard):
                raise WinError(Wsa.EADDRINUSE)
            shared |= wildcard in (held[0], address[0])
        return shared

    def _wants_writing(self, conditions: int, queues: Set[str], network_events: int) -> bool:
        wanted = self.notifier.wanted if self.notifier else 0
        return bool(conditions & WRITABLE or WRITING in queues or wanted & network_events)
