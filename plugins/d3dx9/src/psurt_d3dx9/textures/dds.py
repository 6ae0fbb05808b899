"""DirectDraw Surface files."""

import math
import struct

from psurt_d3d9.api import FORMATS, Format, ResourceType
from psurt_d3dx9.dll import well_formed
from psurt_d3dx9.textures.picture import CUBE_FACES, Faces, FileFormat, Picture
from psurt_d3dx9.textures.pixels import (
    PALETTE_BYTES,
    Pixels,
    halved,
    is_luminance,
    is_paletted,
    most_levels,
    shape_of,
)

MAGIC = b"DDS "
_HEADER = struct.Struct("<4s7I44x8I2I12x")
_PIXEL_FORMAT_SIZE = 32
_DDSD_REQUIRED, _DDSD_MIPMAPCOUNT, _DDSD_DEPTH = 0x1007, 0x20000, 0x800000
_ALPHAPIXELS, _ALPHA, _FOURCC, _PALETTE, _RGB, _LUMINANCE = 0x1, 0x2, 0x4, 0x20, 0x40, 0x20000
_BUMPLUMINANCE, _BUMPDUDV = 0x40000, 0x80000
_KINDS = _ALPHA | _PALETTE | _RGB | _LUMINANCE | _BUMPLUMINANCE | _BUMPDUDV
_CAPS_COMPLEX, _CAPS_TEXTURE, _CAPS_MIPMAP = 0x8, 0x1000, 0x400000
_CUBE, _ALL_FACES, _VOLUME = 0x200, 0xFC00, 0x200000


def _pixel_format(form: Format) -> tuple[int, ...]:
    """Flags, a four-character code, a bit count and four masks."""
    if form.compression or form.floating or form.size > 4:
        return _FOURCC, form.code, 0, 0, 0, 0, 0
    masks = {each.name: (1 << each.bits) - 1 << each.shift for each in form.channels}
    if form.signed:
        flags, order = (_BUMPLUMINANCE, "UVLA") if "L" in masks else (_BUMPDUDV, "UVWA" if "A" in masks else "UVWQ")
    elif is_luminance(form):
        flags, order = _LUMINANCE, "LGBA"
    else:
        flags = _PALETTE if is_paletted(form) else _RGB if "R" in masks else _ALPHA
        # D3DX swaps red and blue in the masks of the 10-bit formats, and games' files were made with it.
        order = "BGRA" if "R10" in form.name else "RGBA"
    if "A" in masks and flags != _ALPHA:
        flags |= _ALPHAPIXELS
    return flags, 0, 8 * form.size, *(masks.get(name, 0) for name in order)


_WRITTEN = {form: _pixel_format(form) for form in FORMATS.values() if not form.depth_bits}


def _format(flags: int, code: int, bits: int, *masks: int) -> Format:
    """Writers leave rubbish in the fields that their flags do not call for."""
    if flags & _FOURCC:
        found = [form for form in _WRITTEN if form.code == code]
    else:
        colour = (0, 0, 0) if flags & _PALETTE or flags & _KINDS == _ALPHA else masks[:3]
        colour = (masks[0], 0, 0) if flags & _LUMINANCE else colour
        wanted = (bits, *colour, masks[3] if flags & (_ALPHAPIXELS | _ALPHA | _BUMPDUDV) else 0)
        found = [form for form, own in _WRITTEN.items() if own[0] & flags & _KINDS and own[2:] == wanted]
    well_formed(found)
    return found[0]


def read(data: bytes) -> Picture:
    well_formed(len(data) >= _HEADER.size)
    _, _, flags, height, width, _, depth, levels, format_size, *pixel_format, _, caps = _HEADER.unpack_from(data)
    well_formed(format_size == _PIXEL_FORMAT_SIZE)
    form, kind, faces = _format(*pixel_format), ResourceType.TEXTURE, 1
    if caps & _CUBE:
        well_formed(caps & _ALL_FACES == _ALL_FACES and width == height)
        kind, faces = ResourceType.CUBETEXTURE, CUBE_FACES
    elif caps & _VOLUME or (flags & _DDSD_DEPTH and depth > 1):
        kind = ResourceType.VOLUMETEXTURE
    size = (width, height, max(depth, 1) if kind == ResourceType.VOLUMETEXTURE else 1)
    sizes = [halved(size, level) for level in range(min(max(levels, 1), most_levels(size)))]
    lengths = [math.prod(shape_of(form, each)) for each in sizes]
    start = _HEADER.size + PALETTE_BYTES * is_paletted(form)
    well_formed(start + faces * sum(lengths) <= len(data))

    def level(face: int, index: int) -> Pixels:
        at = start + face * sum(lengths) + sum(lengths[:index])
        palette = data[_HEADER.size : start] or None
        return Pixels.packed(form, sizes[index], memoryview(data)[at : at + lengths[index]], palette)

    def load() -> Faces:
        return [[level(face, index) for index in range(len(sizes))] for face in range(faces)]

    return Picture(FileFormat.DDS, form, size, load, len(sizes), kind)


def write(faces: Faces) -> bytes:
    top, levels = faces[0][0], len(faces[0])
    width, height, depth = top.size
    flags = _DDSD_REQUIRED | _DDSD_MIPMAPCOUNT * (levels > 1) | _DDSD_DEPTH * (depth > 1)
    shape = _CUBE | _ALL_FACES if len(faces) > 1 else _VOLUME * (depth > 1)
    caps = _CAPS_TEXTURE | _CAPS_MIPMAP * (levels > 1) | _CAPS_COMPLEX * bool(shape or levels > 1)
    counts = (height, width, 0, depth * (depth > 1), levels * (levels > 1))
    pixel_format = (_PIXEL_FORMAT_SIZE, *_WRITTEN[top.format])
    header = _HEADER.pack(MAGIC, _HEADER.size - len(MAGIC), flags, *counts, *pixel_format, caps, shape)
    palette = (top.palette or b"\xff" * PALETTE_BYTES) if is_paletted(top.format) else b""
    return b"".join((header, palette, *(level.data.tobytes() for face in faces for level in face)))
