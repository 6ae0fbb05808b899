"""The conversions that a stream can make."""

import math

import numpy as np
from numpy.typing import NDArray

from psurt_audio.api import WAVE_FORMAT_PCM, Adpcm, Format

_MOST_RATE = 384_000
_PIECE = 1 << 16  # frames at a time, to bound the memory that a large buffer takes


def simple_pcm(wave_format: bytes) -> Format | None:
    """Windows' converter knows only 8 and 16 bits, in mono and stereo."""
    found = Format.parse(wave_format)
    plain = found and int.from_bytes(wave_format[:2], "little") == WAVE_FORMAT_PCM
    return found if found and plain and found.bits <= 16 and found.channels <= 2 and found.rate <= _MOST_RATE else None


class Conversion:
    """Sizes are in bytes. Each side is made of units, a frame or a block, that hold so many frames."""

    def __init__(self, source: tuple[int, float], destination: tuple[int, float]) -> None:
        (self._in_size, self._in_frames), (self._out_size, self._out_frames) = source, destination

    def output_size(self, size: int) -> int:
        """Enough for all of `size` bytes."""
        if size < self._in_size:
            return 0
        return math.ceil(math.ceil(size / self._in_size) * self._in_frames / self._out_frames) * self._out_size

    def input_size(self, size: int) -> int:
        """The most that is sure to fit in `size` bytes."""
        return int(size // self._out_size * self._out_frames / self._in_frames) * self._in_size

    def convert(self, data: bytes, room: int, *, whole_blocks: bool) -> tuple[int, bytes]:
        """How much of `data` was used, and what it became."""
        raise NotImplementedError

    def restart(self) -> None:
        """Forgets what was carried over from earlier data."""


class PcmConversion(Conversion):
    """Rates are changed by linear interpolation, as by Windows' converter."""

    def __init__(self, source: Format, destination: Format) -> None:
        super().__init__((source.frame_size, destination.rate), (destination.frame_size, source.rate))
        self._source, self._destination = source, destination
        self.restart()

    def restart(self) -> None:
        self._last = np.zeros((0, self._source.channels))
        self._taken = self._made = 0

    def convert(self, data: bytes, room: int, *, whole_blocks: bool) -> tuple[int, bytes]:
        source = self._source
        used = min(len(data) - len(data) % source.frame_size, self.input_size(room))
        step = max(_PIECE * source.rate // max(source.rate, self._destination.rate), 1) * source.frame_size
        return used, b"".join(self._convert_piece(data[at : min(at + step, used)]) for at in range(0, used, step))

    def _convert_piece(self, data: bytes) -> bytes:
        source, destination = self._source, self._destination
        samples = np.frombuffer(data, "<i2" if source.bits == 16 else "u1").astype(np.float64)
        frames = (samples if source.bits == 16 else (samples - 128) * 256).reshape(-1, source.channels)
        if source.rate != destination.rate:
            frames = self._resample(frames)
        if source.channels != destination.channels:
            frames = frames.mean(axis=1, keepdims=True).repeat(destination.channels, axis=1)
        result = np.rint(frames).astype("<i2") if destination.bits == 16 else (frames // 256 + 128).astype("u1")
        return result.tobytes()

    def _resample(self, frames: NDArray[np.float64]) -> NDArray[np.float64]:
        """The output is one frame late, so that each call has all that it needs."""
        old_rate, new_rate = self._source.rate, self._destination.rate
        known = np.concatenate((self._last if self._taken else frames[:1], frames))
        end = -(-(self._taken + len(frames)) * new_rate // old_rate)
        places = (np.arange(self._made, end) * old_rate - self._taken * new_rate) / new_rate
        self._last, self._taken, self._made = frames[-1:], self._taken + len(frames), end
        return np.stack([np.interp(places, np.arange(len(known)), channel) for channel in known.T], axis=1)


class Decoding(Conversion):
    def __init__(self, codec: Adpcm, destination: Format) -> None:
        super().__init__((codec.block_size, codec.frames_per_block), (destination.frame_size, 1))
        self._codec, self._frame_size = codec, destination.frame_size
        self._narrow = PcmConversion(codec.pcm, destination) if destination != codec.pcm else None

    def convert(self, data: bytes, room: int, *, whole_blocks: bool) -> tuple[int, bytes]:
        codec, used = self._codec, len(data)
        if whole_blocks or codec.frames_in(used) * self._frame_size > room:
            used = min(used - used % codec.block_size, self.input_size(room))
        pcm = codec.decode(data[:used])
        return used, self._narrow.convert(pcm, room, whole_blocks=False)[1] if self._narrow else pcm


class Encoding(Conversion):
    def __init__(self, source: Format, codec: Adpcm) -> None:
        super().__init__((source.frame_size, 1), (codec.block_size, codec.frames_per_block))
        self._codec, self._frame_size = codec, source.frame_size
        self._widen = PcmConversion(source, codec.pcm)

    def convert(self, data: bytes, room: int, *, whole_blocks: bool) -> tuple[int, bytes]:
        unit = self._frame_size * (self._codec.frames_per_block if whole_blocks else 1)
        used = min(len(data) - len(data) % unit, self.input_size(room))
        return used, self._codec.encode(self._widen.convert(data[:used], 2 * used, whole_blocks=False)[1])


def find_conversion(source: bytes, destination: bytes) -> Conversion | None:
    """Between two `WAVEFORMATEX`s. A codec changes neither the rate nor the channels."""
    from_pcm, to_pcm = simple_pcm(source), simple_pcm(destination)
    if from_pcm and to_pcm:
        return PcmConversion(from_pcm, to_pcm)
    pcm, codec = (from_pcm, Adpcm.parse(destination)) if from_pcm else (to_pcm, Adpcm.parse(source))
    if not (pcm and codec) or (pcm.rate, pcm.channels) != (codec.rate, codec.channels):
        return None
    return Encoding(pcm, codec) if from_pcm else Decoding(codec, pcm)
