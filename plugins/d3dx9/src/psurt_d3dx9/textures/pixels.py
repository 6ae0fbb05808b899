"""A block of pixels in one of Direct3D's formats, and its conversion to the others."""

from typing import Any, NamedTuple

import attrs
import numpy as np
import numpy.typing as npt

from psurt_d3d9.api import FORMATS, Colours, Format, decode, encode, to_bgra
from psurt_d3dx9.dll import require

Bytes = npt.NDArray[np.uint8]
#: Width, height and depth.
Size = tuple[int, int, int]
NAMED = {each.name: each for each in FORMATS.values()}
ARGB, XRGB, FLOATS = NAMED["A8R8G8B8"], NAMED["X8R8G8B8"], NAMED["A32B32G32R32F"]
#: Bounds the host memory that one call can take.
MOST_PIXELS = 1 << 26
PALETTE_BYTES = 1024
LUMINANCE = np.array([0.2125, 0.7154, 0.0721], np.float32)
_PREMULTIPLIED = ("DXT2", "DXT4")
_RGBA_TO_BGRA = [2, 1, 0, 3]
_E_NOTIMPL = 0x80004001


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    front: int = 0
    back: int = 1

    @classmethod
    def of(cls, size: Size) -> "Box":
        return cls(0, 0, size[0], size[1], 0, size[2])

    @property
    def size(self) -> Size:
        return self.right - self.left, self.bottom - self.top, self.back - self.front

    def lies_in(self, size: Size) -> bool:
        ends = (self.right, self.bottom, self.back)
        inside = all(end <= limit for end, limit in zip(ends, size, strict=True))
        return inside and min(self.left, self.top, self.front, *self.size) >= 0

    def in_blocks(self, form: Format, size: Size) -> "Box":
        """Grown to whole blocks, but not past the edge."""
        mask = -form.block
        right, bottom = min(-(-self.right & mask), size[0]), min(-(-self.bottom & mask), size[1])
        return Box(self.left & mask, self.top & mask, right, bottom, self.front, self.back)

    def inside(self, outer: "Box") -> "Box":
        """As seen from the corner of `outer`."""
        shifts = (outer.left, outer.top, outer.left, outer.top, outer.front, outer.front)
        return Box(*(value - shift for value, shift in zip(self, shifts, strict=True)))

    @property
    def slices(self) -> tuple[slice, slice, slice]:
        return slice(self.front, self.back), slice(self.top, self.bottom), slice(self.left, self.right)


def colour_format(code: int) -> Format:
    require(code in FORMATS and not FORMATS[code].depth_bits, _E_NOTIMPL)
    return FORMATS[code]


def is_paletted(form: Format) -> bool:
    return "P8" in form.name


def is_luminance(form: Format) -> bool:
    return not form.signed and any(each.name == "L" for each in form.channels)


def shape_of(form: Format, size: Size) -> tuple[int, int, int]:
    """Slices, rows, and the bytes of a row."""
    return size[2], form.rows(size[1]), form.rows(size[0]) * form.size


def halved(size: Size, times: int = 1) -> Size:
    return max(size[0] >> times, 1), max(size[1] >> times, 1), max(size[2] >> times, 1)


def most_levels(size: Size) -> int:
    return max(size).bit_length()


@attrs.frozen(eq=False)
class Pixels:
    format: Format
    size: Size
    #: In the shape that `shape_of` gives.
    data: Bytes
    #: 256 `PALETTEENTRY`s, whose flags are alpha.
    palette: bytes | None = None

    @classmethod
    def packed(cls, form: Format, size: Size, data: bytes | memoryview, palette: bytes | None = None) -> "Pixels":
        return cls(form, size, np.frombuffer(data, np.uint8).reshape(shape_of(form, size)), palette)

    @classmethod
    def shaped(cls, form: Format, texels: npt.NDArray[Any], palette: bytes | None = None) -> "Pixels":
        """From an array by slice, row and column, in a format that is not compressed."""
        depth, height, width = texels.shape[:3]
        data = np.ascontiguousarray(texels).reshape(depth, height, -1).view(np.uint8)
        return cls(form, (width, height, depth), data, palette)

    @property
    def count(self) -> int:
        return self.size[0] * self.size[1] * self.size[2]

    @property
    def texels(self) -> Bytes:
        """By slice, row, column and byte."""
        return self.data.reshape(*self.data.shape[:2], -1, self.format.size)

    def expanded(self) -> "Pixels":
        """With no compression or palette."""
        if is_paletted(self.format):
            entries = np.frombuffer(self.palette or b"\xff" * PALETTE_BYTES, np.uint8).reshape(-1, 4)
            texels = entries[:, _RGBA_TO_BGRA][self.texels[..., 0]]
            if self.format.has_alpha:
                texels[..., 3] = self.texels[..., 1]
            return Pixels.shaped(ARGB, texels)
        if not self.format.compression:
            return self
        width, height, _ = self.size
        texels = self._bgra()[:, :height, :width]
        if self.format.name in _PREMULTIPLIED:
            alpha = texels[..., 3:].astype(np.uint16)
            colour = np.minimum((texels[..., :3] * np.uint16(255) + alpha // 2) // np.maximum(alpha, 1), 255)
            texels = np.concatenate((colour, alpha), -1).astype(np.uint8)
        return Pixels.shaped(ARGB, texels)

    def cropped(self, box: Box) -> "Pixels":
        if box == Box.of(self.size):
            return self
        if box.in_blocks(self.format, self.size) != box:
            return self.expanded().cropped(box)
        form = self.format
        blocks = Box(form.rows(box.left), form.rows(box.top), form.rows(box.right), form.rows(box.bottom), *box[4:])
        return Pixels(form, box.size, self.texels[blocks.slices].reshape(shape_of(form, box.size)), self.palette)

    def colours(self) -> Colours:
        """RGBA by slice, row and column. Signed channels run from -1 to 1."""
        plain = self.expanded()
        if plain.format in (ARGB, XRGB):
            return np.multiply(plain._bgra()[..., _RGBA_TO_BGRA], np.float32(1 / 255), dtype=np.float32)
        return decode(plain.format, plain._rows()).reshape(*self.size[::-1], 4)

    def keyed(self, key: int) -> "Pixels":
        """With transparent black wherever the colour, as A8R8G8B8, is `key`."""
        plain = self.expanded()
        texels = plain._bgra()
        matches = np.ascontiguousarray(texels).view("<u4") == key
        if plain.format.narrow:
            return Pixels.shaped(ARGB, np.where(matches, np.uint8(0), texels))
        return Pixels.shaped(FLOATS, np.where(matches, np.float32(0), plain.converted(FLOATS).colours()))

    def converted(self, form: Format, palette: bytes | None = None) -> "Pixels":
        same_palette = not is_paletted(form) or palette is None or palette == self.palette
        if form is self.format and same_palette:
            return self
        plain = self.expanded()
        if form.compression:
            return Pixels(form, self.size, _compress(form, plain.converted(ARGB).texels))
        if is_paletted(form):
            return Pixels.shaped(form, _indices(form, plain.converted(ARGB).texels, palette), palette)
        if form in (ARGB, XRGB) and not plain.format.signed:
            return Pixels.shaped(form, plain._bgra())
        colours = plain.colours()
        # A signed format's whole range stands for an unsigned one's.
        if plain.format.signed and not form.floating:
            colours[..., _signed_places(plain.format)] = colours[..., _signed_places(plain.format)] / 2 + 0.5
        if form.signed and not plain.format.floating:
            colours[..., _signed_places(form)] = colours[..., _signed_places(form)] * 2 - 1
        if is_luminance(form):
            colours[..., 0] = colours[..., :3] @ LUMINANCE
        return Pixels(
            form, self.size, encode(form, colours.reshape(-1, self.size[0], 4)).reshape(*colours.shape[:2], -1)
        )

    def _rows(self) -> Bytes:
        return self.data.reshape(-1, self.data.shape[2])

    def _bgra(self) -> Bytes:
        rows = to_bgra(self.format, self._rows())
        return rows.reshape(self.size[2], -1, rows.shape[1] // 4, 4)


def _signed_places(form: Format) -> list[int]:
    return ["UVWQ".index(each.name) for each in form.channels if each.name in "UVWQ"]


def _compress(form: Format, bgra: Bytes) -> Bytes:
    from PIL import Image

    depth, height, width, _ = bgra.shape
    padded = np.pad(bgra, ((0, 0), (0, -height % 4), (0, -width % 4), (0, 0)), "edge")
    if form.name in _PREMULTIPLIED:
        padded[..., :3] = (padded[..., :3] * padded[..., 3:].astype(np.uint16) + 127) // 255
    size = (padded.shape[2], depth * padded.shape[1])
    blocks = Image.frombytes("RGBA", size, padded.tobytes(), "raw", "BGRA").tobytes("bcn", form.compression)
    return np.frombuffer(blocks, np.uint8).reshape(shape_of(form, (width, height, depth)))


def _indices(form: Format, bgra: Bytes, palette: bytes | None) -> Bytes:
    """The nearest entry of the palette to each pixel."""
    used = 3 if form.has_alpha else 4
    entries = np.frombuffer(palette or b"\xff" * PALETTE_BYTES, np.uint8).reshape(-1, 4)[:, _RGBA_TO_BGRA]
    points = entries[:, :used].astype(np.float32)
    squares = (points * points).sum(1)
    rows = bgra.reshape(-1, *bgra.shape[2:])[..., :used]
    nearest = np.array([(squares - 2 * (row @ points.T)).argmin(1) for row in rows], np.uint8).reshape(bgra.shape[:3])
    return np.stack((nearest, bgra[..., 3]), -1) if form.has_alpha else nearest
