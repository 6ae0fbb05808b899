"""Sample formats: the mix's own, and those that a `WAVEFORMATEX` describes."""

import struct
from typing import Self
from uuid import UUID

import attrs

from psurt import sdk
from psurt.sdk import DWORD, WORD

#: The mix is 16-bit stereo at this rate, made a block of frames at a time.
RATE, BLOCK, FRAME_BYTES = 48_000, 480, 4

WAVE_FORMAT_PCM, WAVE_FORMAT_IEEE_FLOAT, WAVE_FORMAT_EXTENSIBLE = 1, 3, 0xFFFE
_PCM_SIZE, _HEADER_SIZE = 16, 18
_EXTENSION = struct.Struct("<HI16s")  # valid bits, speaker mask, subtype
_SUBTYPE_SUFFIX = UUID("00000000-0000-0010-8000-00aa00389b71").bytes_le[4:]

_HALF_POWER = 0.5**0.5
_LEFT, _RIGHT, _MIDDLE = (_HALF_POWER, 0.0), (0.0, _HALF_POWER), (_HALF_POWER, _HALF_POWER)
#: Each `SPEAKER_*` bit's share of the left and right outputs. The fourth is the subwoofer.
_SPEAKERS = ((1.0, 0.0), (0.0, 1.0), _MIDDLE, (0.5, 0.5), _LEFT, _RIGHT, _LEFT, _RIGHT, _MIDDLE, _LEFT, _RIGHT)
_USUAL_MASKS = {2: 0x3, 3: 0x7, 4: 0x33, 5: 0x37, 6: 0x3F, 7: 0x13F, 8: 0x63F}


class WAVEFORMATEX(sdk.Struct, pack=1):
    wFormatTag: WORD
    nChannels: WORD
    nSamplesPerSec: DWORD
    nAvgBytesPerSec: DWORD
    nBlockAlign: WORD
    wBitsPerSample: WORD
    cbSize: WORD


def read_wave_format(memory: sdk.Memory, address: int) -> bytes:
    """A guest's `WAVEFORMATEX` with what follows it. PCM may come without `cbSize`, which is ignored."""
    if memory.u16(address) == WAVE_FORMAT_PCM:
        return memory.read(address, _PCM_SIZE).ljust(_HEADER_SIZE, b"\0")
    return memory.read(address, _HEADER_SIZE + memory.u16(address + _PCM_SIZE))


@attrs.frozen
class Format:
    """Interleaved little-endian samples. Those of 8 bits are unsigned."""

    rate: int
    channels: int
    bits: int
    floating: bool = False
    speaker_mask: int = 0

    @classmethod
    def parse(cls, wave_format: bytes) -> Self | None:
        """The format that a `WAVEFORMATEX` describes, or None if it is compressed or makes no sense."""
        header = sdk.unpack(WAVEFORMATEX, wave_format)
        tag, mask = header.wFormatTag, 0
        if tag == WAVE_FORMAT_EXTENSIBLE:
            if len(wave_format) < _HEADER_SIZE + _EXTENSION.size:
                return None
            valid_bits, mask, subtype = _EXTENSION.unpack_from(wave_format, _HEADER_SIZE)
            if subtype[4:] != _SUBTYPE_SUFFIX or valid_bits > header.wBitsPerSample:
                return None
            tag = int.from_bytes(subtype[:4], "little")
        depths = {WAVE_FORMAT_PCM: (8, 16, 24, 32), WAVE_FORMAT_IEEE_FLOAT: (32,)}.get(tag, ())
        found = cls(header.nSamplesPerSec, header.nChannels, header.wBitsPerSample, tag != WAVE_FORMAT_PCM, mask)
        sensible = found.bits in depths and 1 <= found.channels <= 8 and found.rate > 0
        return found if sensible and header.nBlockAlign == found.frame_size else None

    @property
    def frame_size(self) -> int:
        return self.channels * self.bits // 8

    @property
    def silence(self) -> bytes:
        """One silent frame."""
        return (b"\x80" if self.bits == 8 else b"\0") * self.frame_size

    def stereo_shares(self) -> list[tuple[float, float]]:
        """How much of each channel goes to the left and to the right."""
        if self.channels == 1:
            return [(1.0, 1.0)]
        mask = self.speaker_mask or _USUAL_MASKS[self.channels]
        placed = [share for bit, share in enumerate(_SPEAKERS) if mask >> bit & 1]
        return (placed + [_MIDDLE] * self.channels)[: self.channels]
