"""A process's standard handles, and what else it has from the process that started it."""

import attrs

from psurt.sdk import Process, Service, WinError
from psurt_kernel32.files.base import File
from psurt_kernel32.files.streams import HostStream

HANDLE_FLAG_INHERIT = 1


@attrs.frozen
class Startup:
    """The parts of `STARTUPINFO` that a parent chooses."""

    #: `wShowWindow`, if the parent gave one.
    show: int | None = None
    #: What `lpReserved2` points to: the C runtime's table of descriptors.
    reserved: bytes = b""
    #: The three standard handles, if the parent gave them.
    standard: tuple[int, int, int] | None = None


class StandardHandles(Service):
    """`handles` holds those of input, output and error, with 0 for a stream that the host has closed."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.handles = [self._open(descriptor) for descriptor in process.launch.streams]
        self.handles += [0] * (3 - len(self.handles))
        self.startup = Startup()

    def file(self, index: int) -> File | None:
        try:
            return File.from_guest(self.process, self.handles[index])
        except WinError:
            return None

    def _open(self, descriptor: int) -> int:
        try:
            handle = self.process.handles.open(HostStream(self.process, descriptor))
        except WinError:
            return 0
        self.process.handles.flags[handle] = HANDLE_FLAG_INHERIT
        return handle
