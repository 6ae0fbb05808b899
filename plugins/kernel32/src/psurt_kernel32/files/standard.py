"""A process's standard handles, and what else it has from the process that started it."""

import os

import attrs

from psurt.sdk import Process, Service, WinError
from psurt_kernel32.files.base import File
from psurt_kernel32.files.console import Console, ConsoleInput, ConsoleOutput
from psurt_kernel32.files.streams import HostStream

HANDLE_FLAG_INHERIT = 1
_SUBSYSTEM, _CONSOLE_PROGRAM = 0x5C, 3  # its place in the PE header, and the value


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
        process.service(Console).connect(process.launch.streams)
        self.handles = [self._open(*each) for each in enumerate(process.launch.streams)]
        self.handles += [0] * (3 - len(self.handles))
        self.startup = Startup()
        base = process.modules.program.base
        #: A windowed program has none until it asks, though it keeps psurt's standard streams.
        self.has_console = process.memory.u16(base + process.memory.u32(base + 0x3C) + _SUBSYSTEM) == _CONSOLE_PROGRAM

    def file(self, index: int) -> File | None:
        try:
            return File.from_guest(self.process, self.handles[index])
        except WinError:
            return None

    def _open(self, index: int, descriptor: int) -> int:
        terminal = ConsoleOutput if index else ConsoleInput
        try:
            file = terminal(self.process) if os.isatty(descriptor) else HostStream(self.process, descriptor)
            handle = self.process.handles.open(file)
        except WinError:
            return 0
        self.process.handles.flags[handle] = HANDLE_FLAG_INHERIT
        return handle
