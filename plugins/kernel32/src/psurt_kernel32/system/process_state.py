"""The process's command line, environment, start-up information and end."""

import re
import struct
import time
from typing import NoReturn

from psurt.sdk import (
    DWORD,
    HANDLE,
    ULONGLONG,
    Charset,
    Error,
    KernelObject,
    Pointer,
    Process,
    ProcessObject,
    Ptr,
    Service,
    TextBuffer,
    Thread,
    WinError,
    sizeof,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.files.children import ChildProcess
from psurt_kernel32.files.exports.programs import STARTUPINFO
from psurt_kernel32.files.standard import StandardHandles
from psurt_kernel32.system.handles import open_handle, require_own
from psurt_kernel32.system.heaps import Heaps
from psurt_kernel32.system.layout import PEB_PARAMETERS
from psurt_kernel32.system.threads import STILL_ACTIVE, Threads, destroy_fiber_values

STARTF_USESHOWWINDOW, STARTF_USESTDHANDLES = 0x1, 0x100
_IMAGE_PATH, _COMMAND_LINE = 0x38, 0x40  # in the process's parameter block
_LONGEST_VALUE = 32767


class LastingStrings(Service):
    """Strings whose addresses stay the same for the life of the process."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._addresses: dict[bytes, int] = {}

    def address(self, text: str, charset: Charset) -> int:
        return self.store(charset.terminated(text))

    def store(self, data: bytes) -> int:
        if data not in self._addresses:
            self._addresses[data] = self.process.heap.store(data)
        return self._addresses[data]


@kernel32.on_load
def _fill_parameter_block(thread: Thread) -> None:
    process = thread.process
    block, wide = process.memory.u32(process.peb + PEB_PARAMETERS), process.ansi.variant(wide=True)
    for offset, text in (
        (_IMAGE_PATH, str(process.modules.program.path)),
        (_COMMAND_LINE, process.launch.command_line),
    ):
        size, address = min(2 * wide.length(text), 0xFFFC), process.service(LastingStrings).address(text, wide)
        process.memory.write(block + offset, struct.pack("<HHI", size, size + 2, address))


@kernel32.export(text_variants=True)
def GetCommandLine(strings: LastingStrings, charset: Charset) -> Pointer:
    return strings.address(strings.process.launch.command_line, charset)


@kernel32.export(text_variants=True)
def GetStartupInfo(strings: LastingStrings, charset: Charset, info: Ptr[STARTUPINFO]) -> None:
    texts = ("", "Winsta0\\Default", str(strings.process.modules.program.path))
    fields = STARTUPINFO(sizeof(STARTUPINFO), *(strings.address(text, charset) for text in texts))
    given = strings.process.service(StandardHandles).startup
    if given.show is not None:
        fields.dwFlags, fields.wShowWindow = STARTF_USESHOWWINDOW, given.show
    if given.standard:
        fields.dwFlags |= STARTF_USESTDHANDLES
        fields.hStdInput, fields.hStdOutput, fields.hStdError = given.standard
    if given.reserved:
        fields.cbReserved2, fields.lpReserved2 = len(given.reserved), strings.store(given.reserved)
    info.write(fields)


@kernel32.export(text_variants=True)
def GetEnvironmentVariable(thread: Thread, name: str | None, buffer: TextBuffer) -> DWORD:
    value = thread.process.environment.get(name or "")
    if value is None:
        raise WinError(Error.ENVVAR_NOT_FOUND)
    if not value:  # zero is then no failure
        thread.last_error = Error.SUCCESS
    return buffer.write_or_measure(value)


@kernel32.export(text_variants=True)
def SetEnvironmentVariable(process: Process, name: str | None, value: str | None) -> None:
    if not name or "=" in name[1:] or len(value or "") > _LONGEST_VALUE:
        raise WinError(Error.INVALID_PARAMETER)
    if value is None:
        process.environment.pop(name, None)
    else:
        process.environment[name] = value


@kernel32.export("GetEnvironmentStrings")
@kernel32.export(text_variants=True)
def GetEnvironmentStrings(process: Process, heaps: Heaps, charset: Charset) -> Pointer:
    data = charset.terminated("".join(f"{name}={value}\0" for name, value in process.environment.items()) or "\0")
    block = heaps.default.alloc(len(data))
    process.memory.write(block, data)
    return block


@kernel32.export(text_variants=True)
def FreeEnvironmentStrings(heaps: Heaps, block: Pointer) -> None:
    if block:
        heaps.default.free(block)


def expand_variables(process: Process, text: str) -> str:
    """As `ExpandEnvironmentStrings`: an unknown `%NAME%` stays as it is."""
    return re.sub(r"%([^%]*)%", lambda match: process.environment.get(match[1], match[0]), text)


@kernel32.export(text_variants=True)
def ExpandEnvironmentStrings(process: Process, text: str | None, buffer: TextBuffer) -> DWORD:
    expanded = expand_variables(process, text or "")
    needed = buffer.charset.length(expanded) + 1
    if buffer.address and buffer.fits(expanded):
        buffer.write(expanded)
        return needed
    return needed + (not buffer.charset.wide)  # the A form asks for one more than it needs


@kernel32.export()
async def ExitProcess(thread: Thread, code: DWORD) -> NoReturn:
    await exit_process(thread, code)


async def exit_process(thread: Thread, code: int) -> NoReturn:
    """As `ExitProcess`, with the callbacks of fiber-local storage."""
    await destroy_fiber_values(thread)  # while the other threads can still release the locks that these need
    thread.daemon = False  # or the process would end with the last of the others, before its DLLs are told
    await thread.process.exit(thread, code)


@kernel32.export()
def TerminateProcess(process: Process, target: ProcessObject, code: DWORD) -> None:
    if target is process.kernel_object:
        process.terminate(code)
    if not isinstance(target, ChildProcess):
        raise WinError(Error.ACCESS_DENIED)
    target.terminate(code)


@kernel32.export()
def FatalExit(process: Process, code: DWORD) -> NoReturn:
    process.terminate(code)


@kernel32.export(text_variants=True)
def FatalAppExit(process: Process, action: DWORD, message: str) -> NoReturn:
    process.fail(f"the program stopped with this message: {message}", 1)


@kernel32.export()
def GetExitCodeProcess(process: Process, target: ProcessObject, code: Ptr[DWORD]) -> None:
    process.loop.poll()
    code.write(STILL_ACTIVE if target.exit_code is None else target.exit_code)


@kernel32.export()
def GetProcessId(target: ProcessObject) -> DWORD:
    return target.id


@kernel32.export()
def OpenProcess(process: Process, access: DWORD, inherit: bool, identifier: DWORD) -> HANDLE:
    """A process can open itself, and those that it holds a handle to."""
    held = (process.handles.get(handle, KernelObject) for handle in process.handles.handles())
    known = (each for each in (process.kernel_object, *held) if isinstance(each, ProcessObject))
    target = next((each for each in known if each.id == identifier), None)
    if target is None:
        exists = any(each.id == identifier for each in process.run.processes)
        raise WinError(Error.ACCESS_DENIED if exists else Error.INVALID_PARAMETER)
    return open_handle(process, target, inherit)


@kernel32.export()
def GetProcessTimes(
    threads: Threads,
    target: ProcessObject,
    created: Ptr[ULONGLONG],
    exited: Ptr[ULONGLONG],
    kernel: Ptr[ULONGLONG],
    user: Ptr[ULONGLONG],
) -> None:
    require_own(threads.process, target)
    created.write(threads.created)
    exited.write(0)
    kernel.write(0)
    user.write(time.thread_time_ns() // 100)
