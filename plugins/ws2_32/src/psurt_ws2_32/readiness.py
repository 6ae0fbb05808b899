"""`select` and `WSAPoll`."""

import select as host
import struct
import time
from collections.abc import Mapping, Sequence

from psurt.sdk import DWORD, Memory, Pointer, Process, Ptr, Thread, WinError
from psurt_ws2_32.base import EXCEPTIONAL, FAILED, HUNG_UP, POLL_EVENTS, READABLE, WRITABLE, Socket
from psurt_ws2_32.dll import ws2_32
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.stream import POLL_INTERVAL
from psurt_ws2_32.structs import WSAPOLLFD
from psurt_ws2_32.winsock import Winsock

POLLERR, POLLHUP, POLLNVAL, POLLWRNORM, POLLWRBAND, POLLRDNORM, POLLRDBAND = 0x1, 0x2, 0x4, 0x10, 0x20, 0x100, 0x200
_POLL_BITS = {READABLE: POLLRDNORM, WRITABLE: POLLWRNORM, EXCEPTIONAL: POLLRDBAND, HUNG_UP: POLLHUP, FAILED: POLLERR}
_MOST_SOCKETS = 0x10000
_TIMEVAL = struct.Struct("<ii")


class Question:
    """Which sockets are in any of the conditions that are wanted of them. It can be asked again and again."""

    def __init__(self, wanted: Mapping[Socket, int]) -> None:
        self.wanted = wanted
        self._prepare()

    def ask(self) -> dict[Socket, int]:
        events = dict(self._poller.poll(0))
        return {
            sock: met for sock, bits in self.wanted.items() if (met := sock.condition(events.get(sock.fd, 0)) & bits)
        }

    async def wait(self, thread: Thread, timeout: float | None) -> dict[Socket, int]:
        deadline = None if timeout is None else time.monotonic() + timeout
        polled = any(bits & (EXCEPTIONAL | HUNG_UP) for bits in self.wanted.values())
        while True:
            left = None if deadline is None else deadline - time.monotonic()
            if left is not None and left <= 0:
                return {}
            for sock, bits in self.wanted.items():
                sock.observe(thread.wake, bits)
            try:
                await thread.block(
                    "a socket to be ready", min(left or POLL_INTERVAL, POLL_INTERVAL) if polled else left
                )
            finally:
                for sock in self.wanted:
                    sock.unobserve(thread.wake)
            if closed := {sock: bits for sock, bits in self.wanted.items() if sock.closed}:
                return closed  # so that the caller goes on to use it, and learns that it is gone
            self._prepare()  # another thread may have given a socket a new link
            if met := self.ask():
                return met

    def _prepare(self) -> None:
        self._poller = host.poll()
        for sock, bits in self.wanted.items():
            # Most sockets have room most of the time, and it is quicker not to be told.
            self._poller.register(sock.fd, POLL_EVENTS if bits & WRITABLE else POLL_EVENTS & ~host.POLLOUT)


class Selection(Question):
    """The question that `select`'s three sets put."""

    def __init__(self, process: Process, sets: Sequence[bytes]) -> None:
        self.sets = sets
        #: Each set's condition, and its sockets by handle.
        self.members: list[tuple[int, dict[int, Socket]]] = []
        wanted: dict[Socket, int] = {}
        for bit, data in zip((READABLE, WRITABLE, EXCEPTIONAL), sets, strict=True):
            members = {handle: Socket.from_guest(process, handle) for (handle,) in struct.iter_unpack("<I", data)}
            self.members.append((bit, members))
            for sock in members.values():
                wanted[sock] = wanted.get(sock, 0) | bit
        if not wanted:
            raise WinError(Wsa.EINVAL)
        super().__init__(wanted)


def _read_set(memory: Memory, address: int) -> bytes:
    count = memory.u32(address)
    if count > _MOST_SOCKETS:
        raise WinError(Wsa.ENOBUFS)
    return memory.read(address + 4, 4 * count)


@ws2_32.export()
async def select(
    thread: Thread, net: Winsock, ignored: int, reading: Pointer, writing: Pointer, failing: Pointer, timeout: Pointer
) -> int:
    memory, addresses = net.process.memory, (reading, writing, failing)
    sets = [_read_set(memory, address) if address else b"" for address in addresses]
    selection = net.last_selection
    if selection is None or selection.sets != sets:  # a game asks the same thing in every frame
        net.require_started()
        selection = net.last_selection = Selection(net.process, sets)
    seconds, microseconds = _TIMEVAL.unpack(memory.read(timeout, _TIMEVAL.size)) if timeout else (-1, 0)
    met = selection.ask()
    if not met and (seconds or microseconds):
        met = await selection.wait(thread, None if seconds < 0 else seconds + microseconds / 1e6)
    elif not met:
        net.process.loop.poll()  # a guest that only polls must not starve its overlapped transfers
    total = 0
    for address, (bit, members) in zip(addresses, selection.members, strict=True):
        if address:
            ready = [handle for handle, sock in members.items() if sock in met and met[sock] & bit] if met else ()
            memory.write(address, struct.pack(f"<I{len(ready)}I", len(ready), *ready))
            total += len(ready)
    return total


def _polled_socket(process: Process, entry: WSAPOLLFD) -> Socket | None:
    try:
        return process.handles.get(entry.fd, Socket)
    except WinError:
        return None


@ws2_32.export()
async def WSAPoll(thread: Thread, net: Winsock, array: Ptr[WSAPOLLFD], count: DWORD, milliseconds: int) -> int:
    net.require_started()
    if not 0 < count <= _MOST_SOCKETS:
        raise WinError(Wsa.EINVAL)
    entries = array.read_array(count)
    sockets = [_polled_socket(net.process, entry) for entry in entries]
    wanted: dict[Socket, int] = {}
    for entry, sock in zip(entries, sockets, strict=True):
        if entry.events & ~(POLLRDNORM | POLLRDBAND | POLLWRNORM | POLLWRBAND | POLLERR | POLLHUP | POLLNVAL):
            raise WinError(Wsa.EINVAL)
        entry.events |= POLLERR | POLLHUP
        if sock:
            wanted[sock] = wanted.get(sock, 0) | sum(bit for bit, flag in _POLL_BITS.items() if entry.events & flag)
    invalid = [sock is None and entry.fd < 0x8000_0000 for entry, sock in zip(entries, sockets, strict=True)]
    met = (question := Question(wanted)).ask()
    if wanted and not met and milliseconds and not any(invalid):
        met = await question.wait(thread, None if milliseconds < 0 else milliseconds / 1000)
    total = 0
    for index, (entry, sock) in enumerate(zip(entries, sockets, strict=True)):
        found = met.get(sock, 0) if sock else 0
        if sock and found & HUNG_UP and not sock.closed:  # an end or a failure is not also data
            found &= ~EXCEPTIONAL if found & FAILED else -1
            found &= -1 if not found & FAILED and sock.available() else ~READABLE
        flags = sum(flag for bit, flag in _POLL_BITS.items() if found & bit) & entry.events
        flags = POLLNVAL if sock is None or sock.closed else flags
        net.process.memory.set_u16(array[index].address + 6, flags)
        total += bool(flags) and (sock is not None or invalid[index])
    if not wanted:
        raise WinError(Wsa.ENOTSOCK if any(invalid) else Wsa.EINVAL)
    return total
