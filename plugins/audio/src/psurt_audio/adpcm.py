"""Microsoft's and the IMA's 4-bit ADPCM, as WAV files hold them: in blocks that each stand alone."""

import struct
from array import array
from collections.abc import Sequence
from functools import cache
from typing import ClassVar

import attrs

from psurt import sdk
from psurt_audio.formats import WAVEFORMATEX, Format

WAVE_FORMAT_ADPCM, WAVE_FORMAT_IMA_ADPCM = 0x2, 0x11
_LOWEST, _HIGHEST = -32768, 32767
_HIGH_NIBBLES, _LOW_NIBBLES = bytes(value >> 4 for value in range(256)), bytes(value & 15 for value in range(256))

_COEFFICIENTS = ((256, 0), (512, -256), (0, 0), (192, 64), (240, 0), (460, -208), (392, -232))
_ADAPTATION = (230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230)
_SMALLEST_DELTA, _LARGEST_DELTA = 16, 1 << 24

_STEPS = tuple(
    map(
        int,
        """7 8 9 10 11 12 13 14 16 17 19 21 23 25 28 31 34 37 41 45 50 55 60 66 73 80 88 97 107 118 130 143 157 173
        190 209 230 253 279 307 337 371 408 449 494 544 598 658 724 796 876 963 1060 1166 1282 1411 1552 1707 1878
        2066 2272 2499 2749 3024 3327 3660 4026 4428 4871 5358 5894 6484 7132 7845 8630 9493 10442 11487 12635 13899
        15289 16818 18500 20350 22385 24623 27086 29794 32767""".split(),
    )
)
_INDEX_CHANGES = (-1, -1, -1, -1, 2, 4, 6, 8)


@attrs.frozen
class Adpcm:
    """One stream's parameters. The other side is always 16-bit PCM with the same rate and channels."""

    tag: ClassVar[int]
    #: What a block's header takes for each channel, and the frames that it holds.
    header_size: ClassVar[int]
    header_frames: ClassVar[int]
    #: The bytes of one channel that a block is made up of, after its header.
    grain: ClassVar[int]

    rate: int
    channels: int
    block_size: int
    coefficients: tuple[tuple[int, int], ...] = _COEFFICIENTS

    @staticmethod
    def parse(wave_format: bytes) -> "Adpcm | None":
        """The codec that a `WAVEFORMATEX` describes, if it is either kind of ADPCM and makes sense."""
        header = sdk.unpack(WAVEFORMATEX, wave_format)
        kind = _KINDS.get(header.wFormatTag)
        if not kind or header.wBitsPerSample != 4 or header.nChannels not in (1, 2) or not header.nSamplesPerSec:
            return None
        table = wave_format[sdk.sizeof(WAVEFORMATEX) + 4 :]
        given = tuple(struct.iter_unpack("<hh", table[: len(table) & ~3]))
        found = kind(header.nSamplesPerSec, header.nChannels, header.nBlockAlign, given or _COEFFICIENTS)
        return found if found.frames_per_block > kind.header_frames else None

    @staticmethod
    def usual(tag: int, rate: int, channels: int) -> "Adpcm":
        """With the block size that Windows' own codec chooses."""
        return _KINDS[tag](rate, channels, 256 * channels * min(max(rate // 11_000, 1), 32))

    @property
    def pcm(self) -> Format:
        return Format(self.rate, self.channels, 16)

    @property
    def frames_per_block(self) -> int:
        return self._frames_in_block(self.block_size)

    def frames_in(self, size: int) -> int:
        """What `size` bytes decode to. A last, short block counts for what it has."""
        blocks, rest = divmod(size, self.block_size)
        return blocks * self.frames_per_block + self._frames_in_block(rest)

    def wave_format(self) -> bytes:
        extra = struct.pack("<H", self.frames_per_block)
        if self.tag == WAVE_FORMAT_ADPCM:
            extra += struct.pack("<H", len(self.coefficients))
            extra += b"".join(struct.pack("<hh", *pair) for pair in self.coefficients)
        average = self.rate * self.block_size // self.frames_per_block
        return (
            sdk.pack(WAVEFORMATEX(self.tag, self.channels, self.rate, average, self.block_size, 4, len(extra))) + extra
        )

    def decode(self, data: bytes) -> bytes:
        decoded = []
        for start in range(0, len(data), self.block_size):
            block = data[start : start + self.block_size]
            frames = self._frames_in_block(len(block))
            samples = array("h", bytes(frames * self.pcm.frame_size))
            for channel in range(self.channels if frames else 0):
                samples[channel :: self.channels] = array("h", self._decode_channel(block, channel)[:frames])
            decoded.append(samples.tobytes())
        return b"".join(decoded)

    def encode(self, pcm: bytes) -> bytes:
        """The last block is filled with silence."""
        size, blocks = self.frames_per_block * self.pcm.frame_size, []
        for start in range(0, len(pcm), size):
            samples = array("h", pcm[start : start + size].ljust(size, b"\0"))
            block = self._encode_block([samples[channel :: self.channels] for channel in range(self.channels)])
            blocks.append(block.ljust(self.block_size, b"\0"))
        return b"".join(blocks)

    def _frames_in_block(self, size: int) -> int:
        body = size // self.channels - self.header_size
        return 0 if body < 0 else self.header_frames + body // self.grain * self.grain * 2

    def _decode_channel(self, block: bytes, channel: int) -> list[int]:
        raise NotImplementedError

    def _encode_block(self, channels: Sequence[Sequence[int]]) -> bytes:
        raise NotImplementedError


def _interleave(first: bytes, second: bytes) -> bytearray:
    both = bytearray(2 * len(first))
    both[0::2], both[1::2] = first, second
    return both


def _clip(sample: int) -> int:
    return _LOWEST if sample < _LOWEST else _HIGHEST if sample > _HIGHEST else sample


class MicrosoftAdpcm(Adpcm):
    tag, header_size, header_frames, grain = WAVE_FORMAT_ADPCM, 7, 2, 1

    def _decode_channel(self, block: bytes, channel: int) -> list[int]:
        count = self.channels
        predictor, delta, last, before = struct.unpack_from(f"<{count}B{3 * count}h", block)[channel::count]
        weight, older_weight = self.coefficients[min(predictor, len(self.coefficients) - 1)]
        body, samples = block[self.header_size * count :], [before, last]
        for code in _interleave(body.translate(_HIGH_NIBBLES), body.translate(_LOW_NIBBLES))[channel::count]:
            sample = (last * weight + before * older_weight >> 8) + ((code ^ 8) - 8) * delta
            before, last = last, sample if _LOWEST <= sample <= _HIGHEST else _clip(sample)
            samples.append(last)
            delta = delta * _ADAPTATION[code] >> 8
            if not _SMALLEST_DELTA <= delta <= _LARGEST_DELTA:
                delta = _SMALLEST_DELTA if delta < _SMALLEST_DELTA else _LARGEST_DELTA
        return samples

    def _encode_block(self, channels: Sequence[Sequence[int]]) -> bytes:
        headers, codes = zip(*map(self._encode_channel, channels), strict=True)
        fields = [value for field in zip(*headers, strict=True) for value in field]
        nibbles = _interleave(*codes) if len(codes) == 2 else codes[0]
        body = bytes(high << 4 | low for high, low in zip(nibbles[0::2], nibbles[1::2], strict=True))
        return struct.pack(f"<{self.channels}B{3 * self.channels}h", *fields) + body

    def _encode_channel(self, samples: Sequence[int]) -> tuple[tuple[int, int, int, int], bytes]:
        trial = range(2, len(samples), max(len(samples) // 32, 1))
        error, predictor = min(
            (sum(abs(samples[n] - (samples[n - 1] * a + samples[n - 2] * b >> 8)) for n in trial), index)
            for index, (a, b) in enumerate(self.coefficients[:256])
        )
        weight, older_weight = self.coefficients[predictor]
        delta, last, before = _clip(max(error // len(trial) // 2, _SMALLEST_DELTA)), samples[1], samples[0]
        header, codes = (predictor, delta, last, before), bytearray()
        for sample in samples[2:]:
            predicted = last * weight + before * older_weight >> 8
            step = max(-8, min(round((sample - predicted) / delta), 7))
            before, last = last, _clip(predicted + step * delta)
            codes.append(step & 15)
            delta = max(_SMALLEST_DELTA, min(delta * _ADAPTATION[step & 15] >> 8, _LARGEST_DELTA))
        return header, bytes(codes)


@cache
def _ima_moves() -> tuple[tuple[tuple[int, int], ...], ...]:
    """For each step index and code: what is added to the sample, and the next index."""

    def move(index: int, code: int) -> tuple[int, int]:
        step = _STEPS[index]
        size = (step >> 3) + sum(step >> shift for shift in range(3) if code & 4 >> shift)
        return -size if code & 8 else size, max(0, min(index + _INDEX_CHANGES[code & 7], len(_STEPS) - 1))

    return tuple(tuple(move(index, code) for code in range(16)) for index in range(len(_STEPS)))


class ImaAdpcm(Adpcm):
    tag, header_size, header_frames, grain = WAVE_FORMAT_IMA_ADPCM, 4, 1, 4

    def _decode_channel(self, block: bytes, channel: int) -> list[int]:
        own = array("I", block[: len(block) & ~3])[channel :: self.channels].tobytes()
        sample, index = struct.unpack_from("<hB", own)
        body, samples, moves = own[self.header_size :], [sample], _ima_moves()
        index = min(index, len(_STEPS) - 1)
        for code in _interleave(body.translate(_LOW_NIBBLES), body.translate(_HIGH_NIBBLES)):
            change, index = moves[index][code]
            sample += change
            if not _LOWEST <= sample <= _HIGHEST:
                sample = _clip(sample)
            samples.append(sample)
        return samples

    def _encode_block(self, channels: Sequence[Sequence[int]]) -> bytes:
        words = [array("I", self._encode_channel(samples)) for samples in channels]
        return array("I", [word for group in zip(*words, strict=True) for word in group]).tobytes()

    def _encode_channel(self, samples: Sequence[int]) -> bytes:
        last, jump, moves = samples[0], abs(samples[1] - samples[0]), _ima_moves()
        index = next((index for index, step in enumerate(_STEPS) if step >= jump), len(_STEPS) - 1)
        header, codes = struct.pack("<hBx", last, index), []
        for sample in samples[1:]:
            code = min(abs(sample - last) * 4 // _STEPS[index], 7) | 8 * (sample < last)
            change, index = moves[index][code]
            last = _clip(last + change)
            codes.append(code)
        return header + bytes(low | high << 4 for low, high in zip(codes[0::2], codes[1::2], strict=True))


_KINDS: dict[int, type[Adpcm]] = {kind.tag: kind for kind in (MicrosoftAdpcm, ImaAdpcm)}
