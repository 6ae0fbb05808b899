"""`Rtl*` and `Ldr*`: the part of ntdll that is a library."""

import zlib

from psurt.sdk import (
    DWORD,
    ULONGLONG,
    Charset,
    Error,
    InBytes,
    LastError,
    Memory,
    Module,
    Pointer,
    Process,
    Ptr,
    Thread,
    WinError,
    sizeof,
)
from psurt_kernel32.api.system import OSVERSIONINFOEX, version_matches, windows_version
from psurt_ntdll.dll import ntdll
from psurt_ntdll.status import STATUS_REVISION_MISMATCH, error_of
from psurt_ntdll.strings import STRING

_FAULTS = LastError()
_FREE_BUILD = 0xF000_0000
_EXTENDED_FIELDS = 8  # bytes that OSVERSIONINFOEX adds


async def call_kernel32(thread: Thread, name: str, *arguments: int) -> int:
    """Calls the guest's own kernel32, and leaves the last error as it was. Zero raises that call's error."""
    modules = thread.process.modules
    kernel32 = modules.find("kernel32")
    address = kernel32 and modules.export(kernel32, name)
    assert address, f"kernel32 has no {name}"
    before, thread.last_error = thread.last_error, Error.SUCCESS
    result = await thread.call(address, *arguments)
    error, thread.last_error = thread.last_error, before
    if error and not result:
        raise WinError(error)
    return result


@ntdll.export("RtlNtStatusToDosErrorNoTeb")
@ntdll.export()
def RtlNtStatusToDosError(status: DWORD) -> DWORD:
    return error_of(status)


@ntdll.export()
def RtlGetCurrentPeb(process: Process) -> Pointer:
    return process.peb


@ntdll.export()
def NtCurrentTeb(thread: Thread) -> Pointer:
    return thread.teb


@ntdll.export(wide=True)
def RtlGetVersion(memory: Memory, charset: Charset, info: Ptr[OSVERSIONINFOEX]) -> None:
    size, whole = memory.u32(info.address), sizeof(OSVERSIONINFOEX, charset)
    info.write(windows_version(size), whole if size == whole else whole - _EXTENDED_FIELDS)


@ntdll.export()
def RtlGetNtVersionNumbers(major: Ptr[DWORD], minor: Ptr[DWORD], build: Ptr[DWORD]) -> None:
    version = windows_version()
    major.write_optional(version.dwMajorVersion)
    minor.write_optional(version.dwMinorVersion)
    build.write_optional(version.dwBuildNumber | _FREE_BUILD)


@ntdll.export(wide=True)
def RtlVerifyVersionInfo(wanted: OSVERSIONINFOEX, fields: DWORD, conditions: ULONGLONG) -> None:
    try:
        matches = version_matches(wanted, fields, conditions)
    except WinError:
        raise WinError(Error.INVALID_PARAMETER) from None
    if not matches:
        raise WinError(STATUS_REVISION_MISMATCH)


@ntdll.export(errors=_FAULTS)
def RtlImageNtHeader(memory: Memory, base: Pointer) -> Pointer:
    if not (memory.can_read(base, 0x40) and memory.read(base, 2) == b"MZ"):
        return 0
    header = base + memory.u32(base + 0x3C)
    return header if memory.can_read(header, 4) and memory.read(header, 4) == b"PE\0\0" else 0


@ntdll.export(errors=_FAULTS)
def RtlComputeCrc32(initial: DWORD, data: InBytes) -> DWORD:
    return zlib.crc32(data, initial)


@ntdll.export(errors=_FAULTS)
def RtlCompareMemory(memory: Memory, first: Pointer, second: Pointer, size: DWORD) -> DWORD:
    pairs = enumerate(zip(memory.view(first, size), memory.view(second, size), strict=True))
    return next((index for index, (left, right) in pairs if left != right), size)


def _export_section_function(name: str) -> None:
    """kernel32's returns nothing, where this one returns success."""

    @ntdll.export("Rtl" + name, errors=LastError(success=0))
    async def call(thread: Thread, section: Pointer) -> None:
        await call_kernel32(thread, name, section)


for _verb in ("Initialize", "Enter", "Leave", "Delete"):
    _export_section_function(_verb + "CriticalSection")


@ntdll.export()
async def LdrLoadDll(thread: Thread, path: Pointer, flags: Pointer, name: STRING, handle: Ptr[Pointer]) -> None:
    handle.write((await thread.process.modules.load(thread, name.text(thread.process, wide=True))).base)


@ntdll.export()
async def LdrUnloadDll(thread: Thread, module: Module) -> None:
    await thread.process.modules.free(thread, module)


@ntdll.export()
def LdrGetDllHandle(process: Process, path: Pointer, flags: Pointer, name: STRING, handle: Ptr[Pointer]) -> None:
    module = process.modules.find(name.text(process, wide=True))
    if module is None:
        raise WinError(Error.MOD_NOT_FOUND)
    handle.write(module.base)


@ntdll.export()
async def LdrGetProcedureAddress(
    thread: Thread, module: Module, name: STRING | None, ordinal: DWORD, address: Ptr[Pointer]
) -> None:
    wanted = name.text(thread.process, wide=False) if name else ordinal
    address.write(await thread.process.modules.lookup(thread, module, wanted))
