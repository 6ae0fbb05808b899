"""The version of Windows that the guest sees: Windows 7 with Service Pack 1."""

import operator
import struct
from typing import Annotated

from psurt.sdk import (
    BYTE,
    DWORD,
    ULONGLONG,
    WORD,
    Charset,
    Error,
    Length,
    Process,
    Ptr,
    Struct,
    Thread,
    WinError,
    sizeof,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.layout import PEB_VERSION

MAJOR, MINOR, BUILD, SERVICE_PACK = 6, 1, 7601, 1
VER_PLATFORM_WIN32_NT, VER_NT_WORKSTATION, VER_SUITE_SINGLEUSERTS, PRODUCT_ULTIMATE = 2, 1, 0x100, 1
VER_MINORVERSION, VER_MAJORVERSION, VER_BUILDNUMBER, VER_PLATFORMID = 0x01, 0x02, 0x04, 0x08
VER_SERVICEPACKMINOR, VER_SERVICEPACKMAJOR, VER_SUITENAME, VER_PRODUCT_TYPE = 0x10, 0x20, 0x40, 0x80
VER_EQUAL, VER_GREATER, VER_GREATER_EQUAL, VER_LESS, VER_LESS_EQUAL, VER_AND, VER_OR = range(1, 8)
ERROR_OLD_WIN_VERSION = 1150

_TESTS = {
    VER_EQUAL: operator.eq,
    VER_GREATER: operator.gt,
    VER_GREATER_EQUAL: operator.ge,
    VER_LESS: operator.lt,
    VER_LESS_EQUAL: operator.le,
}
_RANKED = {
    VER_MAJORVERSION: "dwMajorVersion",
    VER_MINORVERSION: "dwMinorVersion",
    VER_SERVICEPACKMAJOR: "wServicePackMajor",
    VER_SERVICEPACKMINOR: "wServicePackMinor",
}
_SINGLE = {VER_BUILDNUMBER: "dwBuildNumber", VER_PLATFORMID: "dwPlatformId", VER_PRODUCT_TYPE: "wProductType"}
_SUBSYSTEM_VERSION = 0x48  # from the start of a PE header


class OSVERSIONINFO(Struct):
    dwOSVersionInfoSize: DWORD
    dwMajorVersion: DWORD
    dwMinorVersion: DWORD
    dwBuildNumber: DWORD
    dwPlatformId: DWORD
    szCSDVersion: Annotated[str, Length(128)]


class OSVERSIONINFOEX(OSVERSIONINFO):
    wServicePackMajor: WORD
    wServicePackMinor: WORD
    wSuiteMask: WORD
    wProductType: BYTE
    wReserved: BYTE


def windows_version(size: int = 0) -> OSVERSIONINFOEX:
    base = (size, MAJOR, MINOR, BUILD, VER_PLATFORM_WIN32_NT, f"Service Pack {SERVICE_PACK}")
    return OSVERSIONINFOEX(*base, SERVICE_PACK, 0, VER_SUITE_SINGLEUSERTS, VER_NT_WORKSTATION, 0)


def version_matches(wanted: OSVERSIONINFOEX, fields: int, conditions: int) -> bool:
    """As `VerifyVersionInfo`."""
    actual = windows_version()

    def condition(field: int) -> int:
        return conditions >> 3 * (field.bit_length() - 1) & 7

    if not fields or not conditions or (fields & VER_SUITENAME and condition(VER_SUITENAME) < VER_AND):
        raise WinError(Error.BAD_ARGUMENTS)
    if fields & VER_SUITENAME:
        common = actual.wSuiteMask & wanted.wSuiteMask
        if common != wanted.wSuiteMask and not (common and condition(VER_SUITENAME) == VER_OR):
            return False

    def holds(test: int, name: str) -> bool:
        return test in _TESTS and bool(_TESTS[test](getattr(actual, name), getattr(wanted, name)))

    if not all(holds(condition(field), name) for field, name in _SINGLE.items() if fields & field):
        return False
    # The first of these that differs decides, by the first test that is not for equality.
    test, verdict = VER_EQUAL, True
    for field, name in _RANKED.items():
        if fields & field:
            own = condition(field)
            if own and (test == VER_EQUAL or own == VER_EQUAL or (own >= VER_LESS) == (test >= VER_LESS)):
                verdict, test = holds(own, name), own if test == VER_EQUAL else test
            else:
                verdict = holds(test, name)
            if getattr(actual, name) != getattr(wanted, name):
                break
    return verdict


@kernel32.on_load
def _publish_version(thread: Thread) -> None:
    fields = struct.pack("<IIHHI", MAJOR, MINOR, BUILD, SERVICE_PACK << 8, VER_PLATFORM_WIN32_NT)
    thread.process.memory.write(thread.process.peb + PEB_VERSION, fields)


@kernel32.export()
def GetVersion() -> DWORD:
    return BUILD << 16 | MINOR << 8 | MAJOR


@kernel32.export(text_variants=True)
def GetVersionEx(process: Process, charset: Charset, info: Ptr[OSVERSIONINFOEX]) -> None:
    size = process.memory.u32(info.address)
    if size not in (sizeof(OSVERSIONINFO, charset), sizeof(OSVERSIONINFOEX, charset)):
        raise WinError(Error.INSUFFICIENT_BUFFER)
    info.write(windows_version(size), size)


@kernel32.export()
def VerSetConditionMask(conditions: ULONGLONG, fields: DWORD, condition: BYTE) -> ULONGLONG:
    return conditions | (condition & 7) << 3 * ((fields & 0xFF).bit_length() - 1) if fields & 0xFF else conditions


@kernel32.export(text_variants=True)
def VerifyVersionInfo(wanted: OSVERSIONINFOEX, fields: DWORD, conditions: ULONGLONG) -> None:
    if not version_matches(wanted, fields, conditions):
        raise WinError(ERROR_OLD_WIN_VERSION)


@kernel32.export()
def GetProductInfo(major: DWORD, minor: DWORD, pack_major: DWORD, pack_minor: DWORD, product: Ptr[DWORD]) -> bool:
    product.write_optional(PRODUCT_ULTIMATE * (major >= MAJOR))
    return bool(product) and major >= MAJOR


@kernel32.export()
def GetProcessVersion(process: Process, identifier: DWORD) -> DWORD:
    if identifier not in (0, process.id):
        raise WinError(Error.INVALID_PARAMETER)
    base, memory = process.modules.program.base, process.memory
    at = base + memory.u32(base + 0x3C) + _SUBSYSTEM_VERSION
    return memory.u16(at) << 16 | memory.u16(at + 2)
