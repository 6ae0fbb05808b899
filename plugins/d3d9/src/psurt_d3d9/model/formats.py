"""The surface formats that are offered, and how each lies in memory."""

import re

import attrs


def _four_cc(text: str) -> int:
    return int.from_bytes(text.encode(), "little")


A8R8G8B8, X8R8G8B8, R5G6B5, X1R5G5B5, A1R5G5B5, A2R10G10B10 = 21, 22, 23, 24, 25, 35
VERTEXDATA, INDEX16, INDEX32 = 100, 101, 102


@attrs.frozen
class Channel:
    name: str  # one of RGBA, L for luminance, or UVWQ for signed values
    shift: int
    bits: int


@attrs.frozen(eq=False)
class Format:
    code: int
    name: str
    #: The bytes of a pixel, or of a block of four by four.
    size: int
    channels: tuple[Channel, ...] = ()
    floating: bool = False
    #: Its number among the BC formats, if it is compressed.
    compression: int = 0
    depth_bits: int = 0
    stencil: bool = False
    #: Whether it can be a render target.
    target: bool = False
    #: Whether it can be on the GPU at all.
    drawable: bool = True

    @property
    def block(self) -> int:
        return 4 if self.compression else 1

    @property
    def has_alpha(self) -> bool:
        return bool(self.compression) or any(each.name in "AQ" for each in self.channels)

    @property
    def signed(self) -> bool:
        return any(each.name == "U" for each in self.channels)

    @property
    def narrow(self) -> bool:
        """Whether eight unsigned bits a channel hold it exactly."""
        return not self.signed and not self.depth_bits and all(each.bits <= 8 for each in self.channels)

    def pitch(self, width: int) -> int:
        return (-(-width // self.block) * self.size + 3) & ~3

    def rows(self, height: int) -> int:
        return -(-height // self.block)


def _colour(code: int, name: str, *, target: bool = False, drawable: bool = True) -> Format:
    channels, shift = [], 0
    for letter, bits in reversed(re.findall(r"([A-Z])(\d+)", name)):
        if letter not in "XP":
            channels.append(Channel(letter, shift, int(bits)))
        shift += int(bits)
    return Format(code, name, shift // 8, tuple(channels), name.endswith("F"), target=target, drawable=drawable)


def _numbered(table: str) -> list[tuple[int, str]]:
    return [(int(code), name) for name, code in re.findall(r"(\w+)=(\d+)", table)]


_TARGETS = """A8R8G8B8=21 X8R8G8B8=22 R5G6B5=23 X1R5G5B5=24 A1R5G5B5=25 A4R4G4B4=26 X4R4G4B4=30 A2B10G10R10=31
    A8B8G8R8=32 X8B8G8R8=33 G16R16=34 A2R10G10B10=35 A16B16G16R16=36 R16F=111 G16R16F=112 A16B16G16R16F=113 R32F=114
    G32R32F=115 A32B32G32R32F=116"""
_TEXTURES = """R8G8B8=20 R3G3B2=27 A8=28 A8R3G3B2=29 L8=50 A8L8=51 A4L4=52 V8U8=60 L6V5U5=61 X8L8V8U8=62 Q8W8V8U8=63
    V16U16=64 A2W10V10U10=67 L16=81 Q16W16V16U16=110"""
_PALETTED = "A8P8=40 P8=41"

FORMATS = {
    each.code: each
    for each in (
        *(_colour(code, name, target=True) for code, name in _numbered(_TARGETS)),
        *(_colour(code, name) for code, name in _numbered(_TEXTURES)),
        *(_colour(code, name, drawable=False) for code, name in _numbered(_PALETTED)),
        *(Format(_four_cc(f"DXT{n}"), f"DXT{n}", 8 if n == 1 else 16, compression=n // 2 + 1) for n in (1, 2, 3, 4, 5)),
        Format(71, "D32", 4, depth_bits=32),
        Format(75, "D24S8", 4, depth_bits=24, stencil=True),
        Format(77, "D24X8", 4, depth_bits=24),
        Format(80, "D16", 2, depth_bits=16),
    )
}
