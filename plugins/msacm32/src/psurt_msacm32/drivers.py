"""The three built-in drivers, and the handles that programs hold."""

import itertools
from typing import Annotated, NamedTuple

from psurt.sdk import DWORD, HANDLE, UINT, WORD, Length, Pointer, Process, Ptr, Service, Struct, Thread, WinError, pack
from psurt_audio.api import WAVE_FORMAT_ADPCM, WAVE_FORMAT_IMA_ADPCM, WAVE_FORMAT_PCM, WAVEFORMATEX, Adpcm
from psurt_msacm32.conversions import Conversion
from psurt_msacm32.dll import (
    MMSYSERR_INVALFLAG,
    MMSYSERR_INVALHANDLE,
    MMSYSERR_INVALPARAM,
    MMSYSERR_NOTSUPPORTED,
    msacm32,
)

SUPPORTF_CODEC, SUPPORTF_CONVERTER = 0x1, 0x2
ACM_METRIC_MAX_SIZE_FORMAT, ACM_METRIC_DRIVER_SUPPORT, ACM_METRIC_DRIVER_PRIORITY = 50, 100, 101
#: Drivers, codecs and converters; and then filters and the disabled, hardware and local kinds of each.
_COUNTS = {1: 3, 2: 2, 3: 1} | dict.fromkeys((4, 5, 6, 20, 21, 22, 23, 24, 51), 0)
_VERSION = 0x0500_0000
_RATES = (8000, 11025, 22050, 44100)


class Driver(NamedTuple):
    tag: int
    short_name: str
    format_name: str
    support: int


#: By `HACMDRIVERID`, in order of priority.
DRIVERS = {
    0xC004: Driver(WAVE_FORMAT_IMA_ADPCM, "Microsoft IMA ADPCM", "IMA ADPCM", SUPPORTF_CODEC),
    0xC008: Driver(WAVE_FORMAT_ADPCM, "MS-ADPCM", "Microsoft ADPCM", SUPPORTF_CODEC),
    0xC00C: Driver(WAVE_FORMAT_PCM, "MS-PCM", "PCM", SUPPORTF_CONVERTER),
}


class ACMDRIVERDETAILS(Struct):
    cbStruct: DWORD
    fccType: DWORD
    fccComp: DWORD
    wMid: WORD
    wPid: WORD
    vdwACM: DWORD
    vdwDriver: DWORD
    fdwSupport: DWORD
    cFormatTags: DWORD
    cFilterTags: DWORD
    hicon: HANDLE
    szShortName: Annotated[str, Length(32)]
    szLongName: Annotated[str, Length(128)]
    szCopyright: Annotated[str, Length(80)]
    szLicensing: Annotated[str, Length(128)]
    szFeatures: Annotated[str, Length(512)]


def usual_format(tag: int, rate: int, channels: int, bits: int = 16) -> bytes:
    if tag != WAVE_FORMAT_PCM:
        return Adpcm.usual(tag, rate, channels).wave_format()
    size = channels * bits // 8
    return pack(WAVEFORMATEX(tag, channels, rate, rate * size, size, bits, 0))


def standard_formats(tag: int) -> list[bytes]:
    depths = (8, 16) if tag == WAVE_FORMAT_PCM else (4,)
    return [usual_format(tag, rate, channels, bits) for rate in _RATES for bits in depths for channels in (1, 2)]


class Manager(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        #: The driver's identifier behind each open driver and stream.
        self.owners: dict[int, int] = {}
        self.streams: dict[int, Conversion] = {}
        self._handles = itertools.count(0xC100, 4)

    def open(self, driver: int) -> int:
        handle = next(self._handles)
        self.owners[handle] = driver
        return handle

    def identify(self, handle: int) -> int:
        if (found := self.owners.get(handle, handle)) not in DRIVERS:
            raise WinError(MMSYSERR_INVALHANDLE)
        return found

    def tags(self, handle: int) -> list[int]:
        """The kinds of format that one driver knows, or with no handle that any does."""
        chosen = [DRIVERS[self.identify(handle)]] if handle else DRIVERS.values()
        return sorted({WAVE_FORMAT_PCM, *(each.tag for each in chosen)})


def need_no_flags(flags: int) -> None:
    if flags:
        raise WinError(MMSYSERR_INVALFLAG)


@msacm32.export()
def acmGetVersion() -> DWORD:
    return _VERSION


@msacm32.export()
def acmMetrics(manager: Manager, handle: HANDLE, metric: UINT, result: Ptr[DWORD]) -> None:
    if metric == ACM_METRIC_MAX_SIZE_FORMAT:
        result.write(max(len(standard_formats(tag)[0]) for tag in manager.tags(handle)))
    elif metric == ACM_METRIC_DRIVER_SUPPORT:
        result.write(DRIVERS[manager.identify(handle)].support)
    elif metric == ACM_METRIC_DRIVER_PRIORITY:
        result.write(list(DRIVERS).index(manager.identify(handle)) + 1)
    elif metric in _COUNTS:
        result.write(_COUNTS[metric])
    else:
        raise WinError(MMSYSERR_NOTSUPPORTED)


@msacm32.export()
async def acmDriverEnum(thread: Thread, callback: Pointer, context: DWORD, flags: DWORD) -> None:
    if not callback:
        raise WinError(MMSYSERR_INVALPARAM)
    for identifier, driver in DRIVERS.items():
        if not await thread.call(callback, identifier, context, driver.support):
            break


@msacm32.export(text_variants=True)
def acmDriverDetails(manager: Manager, identifier: HANDLE, result: Ptr[ACMDRIVERDETAILS], flags: DWORD) -> None:
    need_no_flags(flags)
    driver, size = DRIVERS[manager.identify(identifier)], manager.process.memory.u32(result.address)
    if size < 4:
        raise WinError(MMSYSERR_INVALPARAM)
    details = ACMDRIVERDETAILS(size, int.from_bytes(b"audc", "little"), vdwACM=_VERSION, vdwDriver=_VERSION)
    details.fdwSupport, details.cFormatTags = driver.support, len(manager.tags(identifier))
    details.szShortName = driver.short_name
    details.szLongName = f"{driver.format_name} {'CODEC' if driver.support == SUPPORTF_CODEC else 'Converter'}"
    result.write(details, size)


@msacm32.export()
def acmDriverOpen(manager: Manager, result: Ptr[HANDLE], identifier: HANDLE, flags: DWORD) -> None:
    result.write(0)
    need_no_flags(flags)
    result.write(manager.open(manager.identify(identifier)))


@msacm32.export()
def acmDriverClose(manager: Manager, handle: HANDLE, flags: DWORD) -> None:
    need_no_flags(flags)
    if handle in manager.streams or not manager.owners.pop(handle, None):
        raise WinError(MMSYSERR_INVALHANDLE)


@msacm32.export()
def acmDriverID(manager: Manager, handle: HANDLE, result: Ptr[HANDLE], flags: DWORD) -> None:
    need_no_flags(flags)
    result.write(manager.identify(handle))
