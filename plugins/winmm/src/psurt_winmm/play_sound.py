"""`PlaySound`. A process plays one such sound at a time. No sound is assigned to any system event."""

import struct

from psurt.sdk import DWORD, UINT, Charset, Error, LastError, Pointer, Process, Thread, WinError
from psurt_audio.api import BufferVoice, Mixer
from psurt_kernel32.api.system import Resources
from psurt_winmm.dll import winmm
from psurt_winmm.wave_out import playable
from psurt_winmm.wave_stream import WaveOut

SND_ASYNC, SND_MEMORY, SND_LOOP, SND_NOSTOP, SND_PURGE = 0x1, 0x4, 0x8, 0x10, 0x40
SND_ALIAS, SND_FILENAME, SND_RESOURCE = 0x1_0000, 0x2_0000, 0x4_0004
_OLD_FLAGS = 0x1F
_CHUNK = struct.Struct("<4sI")
_FIRST_CHUNK = 12
_LONGEST_WAIT = 0.02
_RETURNS_BOOL = LastError(bad_pointer=Error.NOACCESS)


def _chunks(image: bytes) -> dict[bytes, bytes]:
    """A WAV file's chunks. One that claims more than there is has what there is."""
    found: dict[bytes, bytes] = {}
    at = _FIRST_CHUNK if image[:4] == b"RIFF" and image[8:_FIRST_CHUNK] == b"WAVE" else len(image)
    while at + _CHUNK.size <= len(image) and not (b"fmt " in found and b"data" in found):
        name, size = _CHUNK.unpack_from(image, at)
        at += _CHUNK.size
        found.setdefault(name, image[at : at + size])
        at += size + size % 2
    return found


def _read_file(process: Process, name: str) -> bytes:
    program_folder = process.launch.program.parent
    for spelling in (name, name + ".wav"):
        for path in (process.path(spelling), program_folder.resolve(spelling)):
            if process.files.exists(path):
                return process.files.read(path)
    raise WinError(Error.FILE_NOT_FOUND)


def _load(process: Process, charset: Charset, sound: int, module: int, flags: int) -> bytes:
    memory = process.memory
    if flags & SND_RESOURCE == SND_RESOURCE:
        name = charset.read(memory, sound) if sound > 0xFFFF else sound
        return Resources.from_guest(process, module).read("WAVE", name)
    if flags & SND_MEMORY:
        size = memory.u32(sound + 4) if memory.read(sound, 4) == b"RIFF" else 0
        return memory.read(sound, _CHUNK.size + size)
    if flags & SND_ALIAS and not flags & SND_FILENAME:
        raise WinError(Error.FILE_NOT_FOUND)
    return _read_file(process, charset.read(memory, sound))


def _is_playing(voice: BufferVoice | None) -> bool:
    return voice is not None and voice.played() != voice.end()


@winmm.export("PlaySound", ordinal=2, errors=_RETURNS_BOOL)
@winmm.export(text_variants=True, errors=_RETURNS_BOOL)
async def PlaySound(
    waves: WaveOut, thread: Thread, charset: Charset, sound: Pointer, module: Pointer, flags: DWORD
) -> bool:
    if flags & SND_NOSTOP and _is_playing(waves.sound):
        return False
    if waves.sound:
        waves.sound.stop()
        waves.sound = None
    if not sound or flags & SND_PURGE:
        return True
    chunks = _chunks(_load(thread.process, charset, sound, module, flags))
    if b"fmt " not in chunks or b"data" not in chunks:
        raise WinError(Error.BAD_FORMAT)
    sample_format, codec = playable(chunks[b"fmt "])
    mixer = thread.process.service(Mixer)
    mixer.buffers += 1
    data = codec.decode(chunks[b"data"]) if codec else chunks[b"data"]
    voice = waves.sound = BufferVoice(mixer, sample_format, memoryview(data))
    voice.gain = waves.gain
    voice.play(looping=bool(flags & SND_LOOP and flags & SND_ASYNC))
    while not flags & SND_ASYNC and waves.sound is voice and _is_playing(voice):
        await thread.block("a sound to end", min(voice.seconds_until(voice.length), _LONGEST_WAIT))
    return True


@winmm.export(text_variants=True, errors=_RETURNS_BOOL)
async def sndPlaySound(waves: WaveOut, thread: Thread, charset: Charset, sound: Pointer, flags: UINT) -> bool:
    return await PlaySound(waves, thread, charset, sound, 0, flags & _OLD_FLAGS)
