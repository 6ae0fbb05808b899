"""Describing, listing and suggesting formats."""

from typing import Annotated

from psurt.sdk import DWORD, HANDLE, Length, Pointer, Ptr, Struct, Thread, WinError, unpack
from psurt_audio.api import WAVE_FORMAT_PCM, WAVEFORMATEX, read_wave_format
from psurt_msacm32.conversions import find_conversion
from psurt_msacm32.dll import ACMERR_NOTPOSSIBLE, MMSYSERR_INVALFLAG, MMSYSERR_INVALPARAM, msacm32
from psurt_msacm32.drivers import DRIVERS, Manager, need_no_flags, standard_formats, usual_format

ACM_FORMATTAGDETAILSF_INDEX, ACM_FORMATTAGDETAILSF_FORMATTAG, ACM_FORMATTAGDETAILSF_LARGESTSIZE = range(3)
ACM_FORMATDETAILSF_INDEX, ACM_FORMATDETAILSF_FORMAT = range(2)
ACM_FORMATENUMF_CONVERT, ACM_FORMATENUMF_SUGGEST = 0x10_0000, 0x20_0000
#: The fields that `ACM_FORMATENUMF_*` and `ACM_FORMATSUGGESTF_*` hold fixed.
_FIXED = {0x1_0000: "wFormatTag", 0x2_0000: "nChannels", 0x4_0000: "nSamplesPerSec", 0x8_0000: "wBitsPerSample"}
_PCM_SIZE = 16
_BY_TAG = {driver.tag: driver for driver in DRIVERS.values()}


class ACMFORMATTAGDETAILS(Struct):
    cbStruct: DWORD
    dwFormatTagIndex: DWORD
    dwFormatTag: DWORD
    cbFormatSize: DWORD
    fdwSupport: DWORD
    cStandardFormats: DWORD
    szFormatTag: Annotated[str, Length(48)]


class ACMFORMATDETAILS(Struct):
    cbStruct: DWORD
    dwFormatIndex: DWORD
    dwFormatTag: DWORD
    fdwSupport: DWORD
    pwfx: Pointer
    cbwfx: DWORD
    szFormat: Annotated[str, Length(128)]


def _size(wave_format: bytes) -> int:
    """The least room that it needs."""
    return _PCM_SIZE if unpack(WAVEFORMATEX, wave_format).wFormatTag == WAVE_FORMAT_PCM else len(wave_format)


def _store(manager: Manager, address: int, room: int, wave_format: bytes) -> None:
    if room < _size(wave_format):
        raise WinError(MMSYSERR_INVALPARAM)
    manager.process.memory.write(address, wave_format[:room])


def _fixed_fields(manager: Manager, address: int, flags: int) -> dict[str, int]:
    names = [name for flag, name in _FIXED.items() if flags & flag]
    given = unpack(WAVEFORMATEX, manager.process.memory.read(address, _PCM_SIZE) if names else b"")
    return {name: getattr(given, name) for name in names}


def _identifier(tag: int) -> int:
    return next(identifier for identifier, driver in DRIVERS.items() if driver.tag == tag)


def _describe_tag(result: Ptr[ACMFORMATTAGDETAILS], tags: list[int], tag: int) -> None:
    formats, driver = standard_formats(tag), _BY_TAG[tag]
    size = result.read().cbStruct
    result.write(
        ACMFORMATTAGDETAILS(
            size, tags.index(tag), tag, _size(formats[0]), driver.support, len(formats), driver.format_name
        )
    )


def _describe_format(result: Ptr[ACMFORMATDETAILS], wave_format: bytes, index: int) -> None:
    details, header = result.read(), unpack(WAVEFORMATEX, wave_format)
    details.dwFormatIndex, details.dwFormatTag = index, header.wFormatTag
    details.fdwSupport = _BY_TAG[header.wFormatTag].support
    sides = "Mono" if header.nChannels == 1 else "Stereo"
    details.szFormat = f"{header.nSamplesPerSec / 1000:.3f} kHz, {header.wBitsPerSample} Bit, {sides}"
    result.write(details)


def _suggest(source: bytes, fixed: dict[str, int], tags: list[int]) -> bytes | None:
    given = unpack(WAVEFORMATEX, source)
    tag = fixed.get("wFormatTag", WAVE_FORMAT_PCM)
    channels, rate = fixed.get("nChannels", given.nChannels), fixed.get("nSamplesPerSec", given.nSamplesPerSec)
    own_bits = 4 if tag != WAVE_FORMAT_PCM else given.wBitsPerSample if given.wFormatTag == WAVE_FORMAT_PCM else 16
    bits = fixed.get("wBitsPerSample", own_bits)
    if (
        tag not in tags
        or given.wFormatTag not in tags
        or channels not in (1, 2)
        or (tag != WAVE_FORMAT_PCM and bits != 4)
    ):
        return None
    suggestion = usual_format(tag, rate, channels, bits)
    return suggestion if find_conversion(source, suggestion) else None


@msacm32.export()
def acmFormatSuggest(
    manager: Manager, driver: HANDLE, source: Pointer, result: Pointer, room: DWORD, flags: DWORD
) -> None:
    need_no_flags(flags & ~sum(_FIXED))
    given = read_wave_format(manager.process.memory, source)
    if (suggestion := _suggest(given, _fixed_fields(manager, result, flags), manager.tags(driver))) is None:
        raise WinError(ACMERR_NOTPOSSIBLE)
    _store(manager, result, room, suggestion)


@msacm32.export(text_variants=True)
def acmFormatTagDetails(manager: Manager, driver: HANDLE, result: Ptr[ACMFORMATTAGDETAILS], flags: DWORD) -> None:
    asked, tags = result.read(), manager.tags(driver)
    if flags > ACM_FORMATTAGDETAILSF_LARGESTSIZE:
        raise WinError(MMSYSERR_INVALFLAG)
    tag = asked.dwFormatTag
    if flags == ACM_FORMATTAGDETAILSF_INDEX:
        tag = dict(enumerate(tags)).get(asked.dwFormatTagIndex, 0)
    elif flags == ACM_FORMATTAGDETAILSF_LARGESTSIZE and not tag:
        tag = max(tags, key=lambda each: len(standard_formats(each)[0]))
    if tag not in tags:
        raise WinError(ACMERR_NOTPOSSIBLE)
    _describe_tag(result, tags, tag)


@msacm32.export(text_variants=True)
async def acmFormatTagEnum(
    manager: Manager,
    thread: Thread,
    driver: HANDLE,
    result: Ptr[ACMFORMATTAGDETAILS],
    callback: Pointer,
    context: DWORD,
    flags: DWORD,
) -> None:
    need_no_flags(flags)
    if not callback:
        raise WinError(MMSYSERR_INVALPARAM)
    tags = manager.tags(driver)
    for tag in tags:
        _describe_tag(result, tags, tag)
        if not await thread.call(callback, _identifier(tag), result.address, context, _BY_TAG[tag].support):
            break


@msacm32.export(text_variants=True)
def acmFormatDetails(manager: Manager, driver: HANDLE, result: Ptr[ACMFORMATDETAILS], flags: DWORD) -> None:
    asked = result.read()
    if flags > ACM_FORMATDETAILSF_FORMAT:
        raise WinError(MMSYSERR_INVALFLAG)
    if asked.dwFormatTag not in manager.tags(driver):
        raise WinError(ACMERR_NOTPOSSIBLE)
    if flags == ACM_FORMATDETAILSF_INDEX:
        if (wave_format := dict(enumerate(standard_formats(asked.dwFormatTag))).get(asked.dwFormatIndex)) is None:
            raise WinError(ACMERR_NOTPOSSIBLE)
        _store(manager, asked.pwfx, asked.cbwfx, wave_format)
    else:
        wave_format = read_wave_format(manager.process.memory, asked.pwfx)
        if not _suggest(wave_format, {}, manager.tags(driver)):
            raise WinError(ACMERR_NOTPOSSIBLE)
    _describe_format(result, wave_format, asked.dwFormatIndex)


@msacm32.export(text_variants=True)
async def acmFormatEnum(
    manager: Manager,
    thread: Thread,
    driver: HANDLE,
    result: Ptr[ACMFORMATDETAILS],
    callback: Pointer,
    context: DWORD,
    flags: DWORD,
) -> None:
    if not callback:
        raise WinError(MMSYSERR_INVALPARAM)
    asked, tags = result.read(), manager.tags(driver)
    fixed = _fixed_fields(manager, asked.pwfx, flags)
    converting = flags & (ACM_FORMATENUMF_CONVERT | ACM_FORMATENUMF_SUGGEST)
    source = read_wave_format(manager.process.memory, asked.pwfx) if converting else None
    for tag in tags:
        formats = standard_formats(tag)
        if source and flags & ACM_FORMATENUMF_SUGGEST:
            formats = list(filter(None, [_suggest(source, {"wFormatTag": tag}, tags)]))
        for index, wave_format in enumerate(formats):
            matches = fixed.items() <= vars(unpack(WAVEFORMATEX, wave_format)).items()
            if matches and (not source or find_conversion(source, wave_format)):
                _store(manager, asked.pwfx, asked.cbwfx, wave_format)
                _describe_format(result, wave_format, index)
                if not await thread.call(callback, _identifier(tag), result.address, context, _BY_TAG[tag].support):
                    return
