"""The waveOut functions. There is one device."""

from typing import Annotated

from psurt.sdk import DWORD, HANDLE, UINT, WORD, Length, Memory, Pointer, Ptr, Struct, Thread, WinError, sizeof
from psurt_audio.api import Adpcm, Format, read_wave_format
from psurt_winmm import wave_stream as wave
from psurt_winmm.dll import MMSYSERR, MMTIME, TIME_BYTES, TIME_MS, TIME_SAMPLES, winmm
from psurt_winmm.wave_stream import FLAGS_OFFSET, WAVEHDR, Callback, Stream, WaveOut

WAVE_MAPPER = 0xFFFF_FFFF
WAVE_FORMAT_QUERY, WAVE_FORMAT_DIRECT = 0x1, 0x8
WAVERR_BADFORMAT, WAVERR_STILLPLAYING, WAVERR_UNPREPARED = 32, 33, 34
WAVECAPS_VOLUME, WAVECAPS_LRVOLUME, WAVECAPS_SAMPLEACCURATE = 0x4, 0x8, 0x20
_EVERY_FORMAT = 0xF_FFFF
_LOWEST_RATE, _HIGHEST_RATE = 100, 384_000
_CALLBACKS = (0, wave.CALLBACK_WINDOW, wave.CALLBACK_THREAD, wave.CALLBACK_FUNCTION, wave.CALLBACK_EVENT)


class WAVEOUTCAPS(Struct):
    wMid: WORD
    wPid: WORD
    vDriverVersion: UINT
    szPname: Annotated[str, Length(32)]
    dwFormats: DWORD
    wChannels: WORD
    wReserved1: WORD
    dwSupport: DWORD


def playable(wave_format: bytes, *, convert: bool = True) -> tuple[Format, Adpcm | None]:
    """The samples that the mixer gets, and the codec that makes them if the sound is compressed."""
    codec = Adpcm.parse(wave_format) if convert else None
    found = codec.pcm if codec else Format.parse(wave_format)
    if not found or not _LOWEST_RATE <= found.rate <= _HIGHEST_RATE:
        raise WinError(WAVERR_BADFORMAT)
    return found, codec


def _check_device(waves: WaveOut, device: int) -> None:
    """Where a device is wanted, a handle will do too."""
    if device not in (0, WAVE_MAPPER, *waves.streams):
        raise WinError(MMSYSERR.BADDEVICEID)


def _read_header(header: Ptr[WAVEHDR], size: int) -> WAVEHDR:
    if size < sizeof(WAVEHDR):
        raise WinError(MMSYSERR.INVALPARAM)
    found = header.read()
    if found.dwFlags & wave.WHDR_INQUEUE and found.dwFlags & wave.WHDR_PREPARED:
        raise WinError(WAVERR_STILLPLAYING)
    return found


@winmm.export()
def waveOutGetNumDevs() -> UINT:
    return 1


@winmm.export(text_variants=True)
def waveOutGetDevCaps(waves: WaveOut, device: UINT, result: Ptr[WAVEOUTCAPS], size: UINT) -> None:
    _check_device(waves, device)
    name = "Microsoft Sound Mapper" if device == WAVE_MAPPER else "Speakers"
    support = WAVECAPS_VOLUME | WAVECAPS_LRVOLUME | WAVECAPS_SAMPLEACCURATE
    result.write(WAVEOUTCAPS(0xFFFF, 0xFFFF, 0x601, name, _EVERY_FORMAT, 2, 0, support), size)


@winmm.export()
async def waveOutOpen(
    thread: Thread,
    result: Ptr[HANDLE],
    device: UINT,
    wave_format: Pointer,
    target: Pointer,
    instance: DWORD,
    flags: DWORD,
) -> None:
    process, kind = thread.process, flags & wave.CALLBACK_TYPEMASK
    if device not in (0, WAVE_MAPPER):
        raise WinError(MMSYSERR.BADDEVICEID)
    if kind not in _CALLBACKS:
        raise WinError(MMSYSERR.INVALFLAG)
    sample_format, codec = playable(
        read_wave_format(process.memory, wave_format), convert=not flags & WAVE_FORMAT_DIRECT
    )
    if not flags & WAVE_FORMAT_QUERY:
        result.write(0)
        stream = Stream(process, sample_format, codec, Callback(kind, target, instance), device)
        result.write(stream.handle)
        await stream.tell(thread, wave.MM_WOM_OPEN)


@winmm.export()
async def waveOutClose(waves: WaveOut, thread: Thread, stream: Stream) -> None:
    await stream.return_finished(thread)
    if stream.busy:
        raise WinError(WAVERR_STILLPLAYING)
    stream.voice.stop()
    waves.streams.pop(stream.handle, None)
    await stream.tell(thread, wave.MM_WOM_CLOSE)


@winmm.export()
def waveOutPrepareHeader(memory: Memory, stream: Stream, header: Ptr[WAVEHDR], size: UINT) -> None:
    if size < sizeof(WAVEHDR):
        raise WinError(MMSYSERR.INVALPARAM)
    flags = header.read().dwFlags
    if not flags & wave.WHDR_PREPARED:
        memory.set_u32(
            header.address + FLAGS_OFFSET, flags & (wave.WHDR_BEGINLOOP | wave.WHDR_ENDLOOP) | wave.WHDR_PREPARED
        )


@winmm.export()
def waveOutUnprepareHeader(memory: Memory, stream: Stream, header: Ptr[WAVEHDR], size: UINT) -> None:
    memory.set_u32(header.address + FLAGS_OFFSET, _read_header(header, size).dwFlags & ~wave.WHDR_PREPARED)


@winmm.export()
def waveOutWrite(stream: Stream, header: Ptr[WAVEHDR], size: UINT) -> None:
    found = _read_header(header, size)
    if not found.dwFlags & wave.WHDR_PREPARED:
        raise WinError(WAVERR_UNPREPARED)
    stream.write(header.address, found)


@winmm.export()
def waveOutPause(stream: Stream) -> None:
    stream.pause(True)


@winmm.export()
def waveOutRestart(stream: Stream) -> None:
    stream.pause(False)


@winmm.export()
async def waveOutReset(thread: Thread, stream: Stream) -> None:
    await stream.reset(thread)


@winmm.export()
def waveOutBreakLoop(stream: Stream) -> None:
    stream.break_loop()


@winmm.export()
def waveOutGetPosition(stream: Stream, result: Ptr[MMTIME], size: UINT) -> None:
    if size < sizeof(MMTIME):
        raise WinError(MMSYSERR.INVALPARAM)
    frames, sample_format, codec = stream.voice.played(), stream.voice.format, stream.codec
    in_bytes = frames * codec.block_size // codec.frames_per_block if codec else frames * sample_format.frame_size
    positions = {TIME_MS: frames * 1000 // sample_format.rate, TIME_SAMPLES: frames, TIME_BYTES: in_bytes}
    unit = wanted if (wanted := result.read().wType) in positions else TIME_BYTES
    result.write(MMTIME(unit, positions[unit]))


@winmm.export()
def waveOutGetID(stream: Stream, result: Ptr[UINT]) -> None:
    result.write(stream.device)


@winmm.export()
def waveOutGetVolume(waves: WaveOut, device: UINT, result: Ptr[DWORD]) -> None:
    _check_device(waves, device)
    result.write(waves.volume)


@winmm.export()
def waveOutSetVolume(waves: WaveOut, device: UINT, volume: DWORD) -> None:
    _check_device(waves, device)
    waves.volume = volume
    for voice in (*(stream.voice for stream in waves.streams.values()), *filter(None, [waves.sound])):
        voice.gain = waves.gain


@winmm.export("waveOutGetPitch")
@winmm.export("waveOutSetPitch")
@winmm.export("waveOutGetPlaybackRate")
@winmm.export()
def waveOutSetPlaybackRate(stream: Stream, value: DWORD) -> None:
    raise WinError(MMSYSERR.NOTSUPPORTED)  # as the device's capabilities say


@winmm.export()
def waveOutMessage(waves: WaveOut, device: UINT, message: UINT, first: Pointer, second: Pointer) -> None:
    _check_device(waves, device)
    raise WinError(MMSYSERR.NOTSUPPORTED)
