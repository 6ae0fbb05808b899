"""`select` and `WSAPoll`."""

import select as host
import struct
import time
from collections.abc import Mapping

from psurt.sdk import DWORD, Memory, Pointer, Process, Ptr, Thread, WinError
from psurt_ws2_32.base import EXCEPTIONAL, FAILED, HUNG_UP, POLL_EVENTS, READABLE, WRITABLE, Socket
from psurt_ws2_32.dll import ws2_32
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.stream import POLL_INTERVAL
from psurt_ws2_32.structs import TIMEVAL, WSAPOLLFD
from psurt_ws2_32.winsock import Winsock

POLLERR, POLLHUP, POLLNVAL, POLLWRNORM, POLLWRBAND, POLLRDNORM, POLLRDBAND = 0x1, 0x2, 0x4, 0x10, 0x20, 0x100, 0x200
_POLL_BITS = {READABLE: POLLRDNORM, WRITABLE: POLLWRNORM, EXCEPTIONAL: POLLRDBAND, HUNG_UP: POLLHUP, FAILED: POLLERR}
_MOST_SOCKETS = 0x10000


def _conditions(wanted: Mapping[Socket, int]) -> dict[Socket, int]:
    """The sockets that are in any of the conditions that are wanted of them."""
    poller = host.poll()
    for sock in wanted:
        poller.register(sock.fd, POLL_EVENTS)
    events = dict(poller.poll(0))
    return {sock: met for sock, bits in wanted.items() if (met := sock.condition(events.get(sock.fd, 0)) & bits)}


async def _await_conditions(thread: Thread, wanted: Mapping[Socket, int], timeout: float | None) -> dict[Socket, int]:
    deadline = None if timeout is None else time.monotonic() + timeout
    polled = any(bits & (EXCEPTIONAL | HUNG_UP) for bits in wanted.values())
    while True:
        left = None if deadline is None else deadline - time.monotonic()
        if left is not None and left <= 0:
            return {}
        for sock, bits in wanted.items():
            sock.observe(thread.wake, bits)
        try:
            await thread.block("a socket to be ready", min(left or POLL_INTERVAL, POLL_INTERVAL) if polled else left)
        finally:
            for sock in wanted:
                sock.unobserve(thread.wake)
        if closed := {sock: bits for sock, bits in wanted.items() if sock.closed}:
            return closed  # so that the caller goes on to use it, and learns that it is gone
        if met := _conditions(wanted):
            return met


def _read_set(memory: Memory, address: int) -> tuple[int, ...]:
    count = memory.u32(address)
    if count > _MOST_SOCKETS:
        raise WinError(Wsa.ENOBUFS)
    return struct.unpack(f"<{count}I", memory.read(address + 4, 4 * count))


@ws2_32.export()
async def select(
    thread: Thread,
    net: Winsock,
    ignored: int,
    reading: Pointer,
    writing: Pointer,
    failing: Pointer,
    timeout: TIMEVAL | None,
) -> int:
    net.require_started()
    process = net.process
    wanted: dict[Socket, int] = {}
    sets = []
    for address, bit in ((reading, READABLE), (writing, WRITABLE), (failing, EXCEPTIONAL)):
        if address:
            members = {handle: Socket.from_guest(process, handle) for handle in _read_set(process.memory, address)}
            sets.append((address, bit, members))
            for sock in members.values():
                wanted[sock] = wanted.get(sock, 0) | bit
    if not wanted:
        raise WinError(Wsa.EINVAL)
    met = _conditions(wanted)
    # Windows reads the fields as unsigned, so a negative timeout is a very long one.
    seconds = None if timeout is None or timeout.tv_sec < 0 else timeout.tv_sec + timeout.tv_usec / 1e6
    if not met and seconds != 0:
        met = await _await_conditions(thread, wanted, seconds)
    total = 0
    for address, bit, members in sets:
        ready = [handle for handle, sock in members.items() if met.get(sock, 0) & bit] if met else ()
        process.memory.write(address, struct.pack(f"<I{len(ready)}I", len(ready), *ready))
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
    met = _conditions(wanted)
    if wanted and not met and milliseconds and not any(invalid):
        met = await _await_conditions(thread, wanted, None if milliseconds < 0 else milliseconds / 1000)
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
