"""Conversion streams. All are synchronous, as Windows' own codecs are."""

from typing import Annotated

from psurt.sdk import DWORD, HANDLE, UINT, Length, Memory, Pointer, Ptr, Struct, WinError, sizeof
from psurt_audio.api import read_wave_format
from psurt_msacm32 import dll
from psurt_msacm32.conversions import Conversion, find_conversion
from psurt_msacm32.dll import msacm32
from psurt_msacm32.drivers import DRIVERS, Manager, need_no_flags

ACM_STREAMOPENF_QUERY, ACM_STREAMOPENF_ASYNC = 0x1, 0x2
ACM_STREAMSIZEF_DESTINATION = 0x1
ACM_STREAMCONVERTF_BLOCKALIGN, ACM_STREAMCONVERTF_START, ACM_STREAMCONVERTF_END = 0x4, 0x10, 0x20
STATUSF_DONE, STATUSF_PREPARED = 0x1_0000, 0x2_0000


class ACMSTREAMHEADER(Struct):
    cbStruct: DWORD
    fdwStatus: DWORD
    dwUser: DWORD
    pbSrc: Pointer
    cbSrcLength: DWORD
    cbSrcLengthUsed: DWORD
    dwSrcUser: DWORD
    pbDst: Pointer
    cbDstLength: DWORD
    cbDstLengthUsed: DWORD
    dwDstUser: DWORD
    dwReservedDriver: Annotated[list[DWORD], Length(10)]


def _stream(manager: Manager, handle: int) -> Conversion:
    if handle not in manager.streams:
        raise WinError(dll.MMSYSERR_INVALHANDLE)
    return manager.streams[handle]


def _read_header(header: Ptr[ACMSTREAMHEADER], *, prepared: bool) -> ACMSTREAMHEADER:
    found = header.read()
    if found.cbStruct < sizeof(ACMSTREAMHEADER):
        raise WinError(dll.MMSYSERR_INVALPARAM)
    if prepared and not found.fdwStatus & STATUSF_PREPARED:
        raise WinError(dll.ACMERR_UNPREPARED)
    return found


@msacm32.export()
def acmStreamOpen(
    manager: Manager,
    memory: Memory,
    result: Ptr[HANDLE],
    driver: HANDLE,
    source: Pointer,
    destination: Pointer,
    wave_filter: Pointer,
    callback: Pointer,
    context: DWORD,
    flags: DWORD,
) -> None:
    result.write_optional(0)
    conversion = find_conversion(read_wave_format(memory, source), read_wave_format(memory, destination))
    tag = max(memory.u16(source), memory.u16(destination))  # the codec's, if either is not PCM
    if not conversion or tag not in manager.tags(driver) or wave_filter or flags & ACM_STREAMOPENF_ASYNC:
        raise WinError(dll.ACMERR_NOTPOSSIBLE)
    if not flags & ACM_STREAMOPENF_QUERY:
        result.write(0)
        handle = manager.open(next(identifier for identifier, each in DRIVERS.items() if each.tag == tag))
        manager.streams[handle] = conversion
        result.write(handle)


@msacm32.export()
def acmStreamClose(manager: Manager, handle: HANDLE, flags: DWORD) -> None:
    _stream(manager, handle)
    need_no_flags(flags)
    del manager.streams[handle], manager.owners[handle]


@msacm32.export()
def acmStreamSize(manager: Manager, handle: HANDLE, size: DWORD, result: Ptr[DWORD], flags: DWORD) -> None:
    conversion = _stream(manager, handle)
    result.write(0)
    need_no_flags(flags & ~ACM_STREAMSIZEF_DESTINATION)
    if not size:
        raise WinError(dll.MMSYSERR_INVALPARAM)
    other = conversion.input_size(size) if flags else conversion.output_size(size)
    if not 0 < other <= 0xFFFF_FFFF:
        raise WinError(dll.ACMERR_NOTPOSSIBLE)
    result.write(other)


@msacm32.export()
def acmStreamPrepareHeader(manager: Manager, handle: HANDLE, header: Ptr[ACMSTREAMHEADER], flags: DWORD) -> None:
    _stream(manager, handle)
    need_no_flags(flags)
    found = _read_header(header, prepared=False)
    found.fdwStatus = STATUSF_PREPARED
    header.write(found)


@msacm32.export()
def acmStreamUnprepareHeader(manager: Manager, handle: HANDLE, header: Ptr[ACMSTREAMHEADER], flags: DWORD) -> None:
    _stream(manager, handle)
    need_no_flags(flags)
    found = _read_header(header, prepared=True)
    found.fdwStatus &= ~STATUSF_PREPARED
    header.write(found)


@msacm32.export()
def acmStreamConvert(
    manager: Manager, memory: Memory, handle: HANDLE, header: Ptr[ACMSTREAMHEADER], flags: DWORD
) -> None:
    conversion, found = _stream(manager, handle), _read_header(header, prepared=True)
    data, room = memory.read(found.pbSrc, found.cbSrcLength), memory.writable(found.pbDst, found.cbDstLength)
    if flags & ACM_STREAMCONVERTF_START:
        conversion.restart()
    whole_blocks = bool(flags & ACM_STREAMCONVERTF_BLOCKALIGN) and not flags & ACM_STREAMCONVERTF_END
    found.cbSrcLengthUsed, made = conversion.convert(data, len(room), whole_blocks=whole_blocks)
    room[: len(made)] = made
    found.cbDstLengthUsed = len(made)
    found.fdwStatus |= STATUSF_DONE
    header.write(found)


@msacm32.export()
def acmStreamReset(manager: Manager, handle: HANDLE, flags: DWORD) -> None:
    _stream(manager, handle).restart()


@msacm32.export()
def acmStreamMessage(manager: Manager, handle: HANDLE, message: UINT, first: Pointer, second: Pointer) -> None:
    _stream(manager, handle)
    raise WinError(dll.MMSYSERR_NOTSUPPORTED)
