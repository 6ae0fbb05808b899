"""Reads and writes image files. The contents tell the format, never the name."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile

from psurt.sdk import WinError
from psurt_d3d9.api import Format
from psurt_d3dx9.dll import D3DXERR_INVALIDDATA
from psurt_d3dx9.textures import dds, radiance
from psurt_d3dx9.textures.picture import Faces, FileFormat, Picture
from psurt_d3dx9.textures.pixels import ARGB, NAMED, PALETTE_BYTES, XRGB, Pixels, is_luminance, is_paletted

# TGA has no signature, so it is tried last.
_PILLOW = {
    "BMP": FileFormat.BMP,
    "PNG": FileFormat.PNG,
    "JPEG": FileFormat.JPG,
    "PPM": FileFormat.PPM,
    "DIB": FileFormat.DIB,
    "TGA": FileFormat.TGA,
}
_BITMAPS = (FileFormat.BMP, FileFormat.DIB)
_TGA_DEPTH, _TGA_FLAGS, _TGA_ALPHA_BITS = 16, 17, 0xF
# By the name of Pillow's unpacker.
_STORED = {"BGR": "R8G8B8", "BGR;15": "X1R5G5B5", "BGR;16": "R5G6B5", "BGRA;15Z": "A1R5G5B5"}
_MODES = {"P": "P8", "L": "L8", "1": "L8", "LA": "A8L8", "I;16": "L16", "I": "L16", "RGBA": "A8R8G8B8"}


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SyntaxError, EOFError, IndexError, struct.error, Image.DecompressionBombError):
        raise WinError(D3DXERR_INVALIDDATA) from None


def read(data: bytes) -> Picture:
    if data.startswith(dds.MAGIC):
        return dds.read(data)
    if picture := radiance.read_hdr(data) or radiance.read_pfm(data):
        return picture
    with _decoding(), warnings.catch_warnings(action="ignore"):
        image = Image.open(io.BytesIO(data), formats=tuple(_PILLOW))
    file_format = _PILLOW.get(image.format or "", FileFormat.JPG)  # a JPEG may open as "MPO"
    if file_format in _BITMAPS and _has_undeclared_alpha(image, data):
        tile = image.tile[0]
        image._mode, image.tile = "RGBA", [tile._replace(args=("BGRA", *tuple(tile.args or ())[1:]))]
    form = _format(image, data, file_format)

    def load() -> Faces:
        with _decoding():
            return [[_pixels(image, form)]]

    return Picture(file_format, form, (*image.size, 1), load)


def _unpacker(image: ImageFile) -> str:
    arguments = next((tile.args for tile in image.tile), "")
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _has_undeclared_alpha(image: ImageFile, data: bytes) -> bool:
    """D3DX takes a 32-bit bitmap's spare bytes for alpha, unless all of them are zero."""
    if _unpacker(image) != "BGRX":
        return False
    start = image.tile[0].offset
    return bool(data[start + 3 : start + 4 * image.width * image.height : 4].strip(b"\0"))


def _format(image: ImageFile, data: bytes, file_format: FileFormat) -> Format:
    if file_format in _BITMAPS and image.mode in ("1", "L"):
        return NAMED["P8"]
    if file_format == FileFormat.TGA and data[_TGA_DEPTH] == 16 and image.mode == "RGBA":
        return NAMED["A1R5G5B5" if data[_TGA_FLAGS] & _TGA_ALPHA_BITS else "X1R5G5B5"]
    if "transparency" in image.info and image.mode != "P":
        return ARGB
    return NAMED[_STORED.get(_unpacker(image)) or _MODES.get(image.mode, XRGB.name)]


def _pixels(image: Image.Image, form: Format) -> Pixels:
    size = (*image.size, 1)
    if is_paletted(form):
        indexed = image if image.mode == "P" else image.convert("L").convert("P")
        indexed.load()
        indexed.apply_transparency()
        palette = bytes(indexed.getpalette("RGBA") or ()).ljust(PALETTE_BYTES, b"\xff")[:PALETTE_BYTES]
        return Pixels.packed(form, size, indexed.tobytes(), palette)
    if form.name == "L16":
        return Pixels.shaped(form, np.asarray(image).astype("<u2")[None])
    if is_luminance(form):
        return Pixels.packed(form, size, image.convert("LA" if form.has_alpha else "L").tobytes())
    if form.name == "R8G8B8":
        return Pixels.packed(form, size, image.tobytes("raw", "BGR"))
    pixels = Pixels.packed(ARGB, size, image.convert("RGBA").tobytes("raw", "BGRA"))
    if form.name == "A1R5G5B5":
        # Pillow takes a set bit for transparent.
        pixels = Pixels.shaped(ARGB, pixels.texels ^ np.array([0, 0, 0, 255], np.uint8))
    return pixels.converted(form)


def write(file_format: FileFormat, faces: Faces) -> bytes:
    """Only DDS holds more than the first slice of the first level of the first face."""
    if file_format == FileFormat.DDS:
        return dds.write(faces)
    top = faces[0][0]
    if file_format in (FileFormat.HDR, FileFormat.PFM):
        return radiance.write_hdr(top) if file_format == FileFormat.HDR else radiance.write_pfm(top)
    image = Image.frombytes("RGBA", top.size[:2], top.converted(ARGB).data[0].tobytes(), "raw", "BGRA")
    if not top.expanded().format.has_alpha or file_format in (FileFormat.JPG, FileFormat.PPM):
        image = image.convert("RGB")
    encoded = io.BytesIO()
    with _decoding():
        image.save(encoded, next(name for name, each in _PILLOW.items() if each == file_format))
    return encoded.getvalue()
