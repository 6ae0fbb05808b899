"""Completion ports, and the status codes that an `OVERLAPPED` holds."""

from collections import deque
from typing import NamedTuple

from psurt.sdk import Error, Thread, Waitable, WinError

STATUS_PENDING = 0x103
_FROM_WIN32 = 0xC0070000  # FACILITY_NTWIN32 holds any other last-error value
_STATUSES: dict[int, int] = {
    Error.SUCCESS: 0,
    Error.IO_PENDING: STATUS_PENDING,
    Error.MORE_DATA: 0x80000005,
    Error.NOACCESS: 0xC0000005,
    Error.HANDLE_EOF: 0xC0000011,
    Error.ACCESS_DENIED: 0xC0000022,
    Error.LOCK_VIOLATION: 0xC0000054,
    Error.DISK_FULL: 0xC000007F,
    Error.PIPE_NOT_CONNECTED: 0xC00000B0,
    Error.NO_DATA: 0xC00000B1,
    Error.OPERATION_ABORTED: 0xC0000120,
    Error.BROKEN_PIPE: 0xC000014B,
}
_ERRORS = {status: error for error, status in _STATUSES.items()}
_MOST_PACKETS = 1 << 20


def status_of(error: int) -> int:
    return _STATUSES.get(error, _FROM_WIN32 | error)


def error_of(status: int) -> int:
    """The last-error value for `OVERLAPPED.Internal`: 0 for success, and `IO_PENDING` before that."""
    return _ERRORS.get(status, status & 0xFFFF if status & 0xFFFF_0000 == _FROM_WIN32 else Error.GEN_FAILURE)


class Packet(NamedTuple):
    key: int
    overlapped: int
    error: int
    transferred: int


class CompletionPort(Waitable):
    """Guest threads take turns on one processor, so the limit on running threads has nothing to do."""

    def __init__(self) -> None:
        super().__init__()
        self.packets: deque[Packet] = deque()
        #: The packet that each woken thread is to take, so that one packet wakes one thread.
        self.handed: dict[Thread, Packet] = {}
        self.closed = False

    def post(self, packet: Packet) -> None:
        if not self.closed:
            self.packets.append(packet)
            self.notify()

    def check_room(self) -> None:
        if len(self.packets) >= _MOST_PACKETS:
            raise WinError(Error.NO_SYSTEM_RESOURCES)

    def is_signalled(self, thread: Thread) -> bool:
        return self.closed or bool(self.packets)

    def acquire(self, thread: Thread) -> bool:
        if self.packets and thread not in self.handed:
            self.handed[thread] = self.packets.popleft()
        return False

    def close(self) -> None:
        self.closed = True
        self.packets.clear()
        self.notify()
