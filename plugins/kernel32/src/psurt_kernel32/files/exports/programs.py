"""Starting programs."""

import struct

from psurt.sdk import (
    DWORD,
    HANDLE,
    WORD,
    Error,
    GuestPath,
    Memory,
    Name,
    Pointer,
    Process,
    Ptr,
    Struct,
    WinError,
    sizeof,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.files.children import start_program
from psurt_kernel32.files.standard import Startup

_SUSPENDED, _UNICODE_ENVIRONMENT, _EXTENDED_STARTUPINFO = 0x4, 0x400, 0x80000
_DEBUGGING = 0x3
_USE_SHOW_WINDOW, _USE_STD_HANDLES = 0x1, 0x100
_HANDLE_LIST = 0x20002
_ERROR_OBJECT_NAME_EXISTS = 698
_WINEXEC_SUCCESS = 33
_MOST_ATTRIBUTES = 31
# An attribute list is opaque: its capacity and count, then each attribute's number, size and address.
_HEAD, _ATTRIBUTE = struct.Struct("<II"), struct.Struct("<III")


class STARTUPINFO(Struct):
    cb: DWORD
    lpReserved: Pointer
    lpDesktop: Pointer
    lpTitle: Pointer
    dwX: DWORD
    dwY: DWORD
    dwXSize: DWORD
    dwYSize: DWORD
    dwXCountChars: DWORD
    dwYCountChars: DWORD
    dwFillAttribute: DWORD
    dwFlags: DWORD
    wShowWindow: WORD
    cbReserved2: WORD
    lpReserved2: Pointer
    hStdInput: HANDLE
    hStdOutput: HANDLE
    hStdError: HANDLE


class PROCESS_INFORMATION(Struct):
    hProcess: HANDLE
    hThread: HANDLE
    dwProcessId: DWORD
    dwThreadId: DWORD


def _environment(process: Process, address: int, *, wide: bool) -> dict[str, str]:
    charset, variables = process.ansi.variant(wide=wide), {}
    while data := process.memory.string(address, charset.unit):
        text = charset.decode(data)
        name, _, value = text[1:].partition("=")  # a name may start with one
        variables[text[0] + name] = value
        address += len(data) + charset.unit
    return variables


def _attributes(memory: Memory, address: int) -> dict[int, tuple[int, int]]:
    count = min(_HEAD.unpack(memory.read(address, _HEAD.size))[1], _MOST_ATTRIBUTES)
    entries = _ATTRIBUTE.iter_unpack(memory.read(address + _HEAD.size, count * _ATTRIBUTE.size))
    return {number: (value, size) for number, size, value in entries}


@kernel32.export(text_variants=True)
def CreateProcess(
    process: Process,
    application: Name | None,
    command_line: str | None,
    process_security: Pointer,
    thread_security: Pointer,
    inherit: bool,
    flags: DWORD,
    environment: Pointer,
    directory: GuestPath | None,
    information: Ptr[STARTUPINFO],
    result: Ptr[PROCESS_INFORMATION],
) -> None:
    memory, given = process.memory, information.read()
    result.write(PROCESS_INFORMATION())
    if not (application or command_line):
        raise WinError(Error.PATH_NOT_FOUND if command_line is None else Error.INVALID_PARAMETER)
    if flags & _DEBUGGING:
        raise WinError(Error.NOT_SUPPORTED)
    handles: bool | list[int] = inherit
    attributes = memory.u32(information.address + sizeof(STARTUPINFO)) if flags & _EXTENDED_STARTUPINFO else 0
    if inherit and attributes and (listed := _attributes(memory, attributes).get(_HANDLE_LIST)):
        handles = list(memory.view(listed[0], listed[1] & ~3).cast("I"))
    startup = Startup(
        given.wShowWindow if given.dwFlags & _USE_SHOW_WINDOW else None,
        memory.read(given.lpReserved2, given.cbReserved2) if given.lpReserved2 else b"",
        (given.hStdInput, given.hStdOutput, given.hStdError) if given.dwFlags & _USE_STD_HANDLES else None,
    )
    child = start_program(
        process,
        command_line or f'"{application}"',
        application=application,
        directory=directory,
        environment=_environment(process, environment, wide=bool(flags & _UNICODE_ENVIRONMENT))
        if environment
        else None,
        inherit_handles=handles,
        startup=startup,
        suspended=bool(flags & _SUSPENDED),
    )
    thread = child.main_thread
    result.write(PROCESS_INFORMATION(process.handles.open(child), process.handles.open(thread), child.id, thread.id))


@kernel32.export()
def WinExec(process: Process, command_line: str | None, show: DWORD) -> DWORD:
    try:
        start_program(process, command_line or "", startup=Startup(show))
    except WinError as error:
        if error.code in (Error.FILE_NOT_FOUND, Error.PATH_NOT_FOUND):
            raise WinError(error.code, result=error.code) from None
        raise WinError(error.code, result=0 if error.code == Error.NO_SYSTEM_RESOURCES else Error.BAD_FORMAT) from None
    return _WINEXEC_SUCCESS


@kernel32.export()
def InitializeProcThreadAttributeList(
    memory: Memory, address: Pointer, capacity: DWORD, flags: DWORD, size: Ptr[DWORD]
) -> None:
    if flags or capacity > _MOST_ATTRIBUTES:
        raise WinError(Error.INVALID_PARAMETER)
    needed, given = _HEAD.size + capacity * _ATTRIBUTE.size, size.read()
    size.write(needed)
    if not address or given < needed:
        raise WinError(Error.INSUFFICIENT_BUFFER)
    memory.write(address, _HEAD.pack(capacity, 0))


@kernel32.export()
def UpdateProcThreadAttribute(
    memory: Memory,
    address: Pointer,
    flags: DWORD,
    attribute: DWORD,
    value: Pointer,
    size: DWORD,
    previous: Pointer,
    returned: Pointer,
) -> None:
    capacity, count = _HEAD.unpack(memory.read(address, _HEAD.size))
    if count >= capacity:
        raise WinError(Error.GEN_FAILURE)
    if attribute != _HANDLE_LIST:
        raise WinError(Error.NOT_SUPPORTED)
    if size % 4:
        raise WinError(Error.BAD_LENGTH)
    if attribute in _attributes(memory, address):
        raise WinError(_ERROR_OBJECT_NAME_EXISTS)
    memory.write(address + _HEAD.size + count * _ATTRIBUTE.size, _ATTRIBUTE.pack(attribute, size, value))
    memory.write(address, _HEAD.pack(capacity, count + 1))


@kernel32.export(inert="the list lies wholly in the caller's memory")
def DeleteProcThreadAttributeList(address: Pointer) -> None:
    pass
