"""The two file formats whose pixels are floats: Radiance HDR and PFM."""

import re

import numpy as np

from psurt_d3dx9.dll import well_formed
from psurt_d3dx9.textures.picture import Faces, FileFormat, Picture
from psurt_d3dx9.textures.pixels import FLOATS, Bytes, Pixels

_HDR = re.compile(rb"#\?(?:[^\n]+\n)+\n-Y (\d{1,9}) \+X (\d{1,9})\n")
_PFM = re.compile(rb"P([Ff])\s+(\d{1,9})\s+(\d{1,9})\s+(-?)[\d.]+\s")
_BIAS, _MANTISSA_BITS, _RUN = 128, 8, 128


def _runs(data: bytes, at: int, width: int, height: int) -> Bytes:
    """Each row is stored either plainly, or channel by channel in runs."""
    rows = []
    for _ in range(height):
        if not 8 <= width < 0x8000 or data[at : at + 4] != b"\2\2" + width.to_bytes(2, "big"):
            well_formed(at + 4 * width <= len(data))
            rows.append(np.frombuffer(data, np.uint8, 4 * width, at).reshape(width, 4))
            at += 4 * width
            continue
        at, planes = at + 4, bytearray()
        while len(planes) < 4 * width:
            well_formed(at + 1 < len(data) and data[at])
            count = data[at]
            planes += data[at + 1 : at + 2] * (count - _RUN) if count > _RUN else data[at + 1 : at + 1 + count]
            at += 2 if count > _RUN else 1 + count
        well_formed(len(planes) == 4 * width)
        rows.append(np.frombuffer(planes, np.uint8).reshape(4, width).T)
    return np.array(rows)


def read_hdr(data: bytes) -> Picture | None:
    if not (header := _HDR.match(data)):
        return None
    height, width, start = int(header[1]), int(header[2]), header.end()

    def load() -> Faces:
        rgbe = _runs(data, start, width, height)
        colours, exponents = np.ones((1, height, width, 4), np.float32), rgbe[..., 3:].astype(np.int32)
        colours[..., :3] = np.ldexp(rgbe[..., :3].astype(np.float32), exponents - _BIAS - _MANTISSA_BITS)
        return [[Pixels.shaped(FLOATS, colours)]]

    return Picture(FileFormat.HDR, FLOATS, (width, height, 1), load)


def write_hdr(pixels: Pixels) -> bytes:
    colours = np.nan_to_num(pixels.converted(FLOATS).colours()[0, ..., :3]).clip(0, 1e38)
    exponents = np.frexp(colours.max(-1, keepdims=True))[1].clip(-_BIAS)
    rgbe = np.concatenate((np.ldexp(colours, _MANTISSA_BITS - exponents), exponents + _BIAS), -1).astype(np.uint8)
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % rgbe.shape[:2] + rgbe.tobytes()


def read_pfm(data: bytes) -> Picture | None:
    if not (header := _PFM.match(data)):
        return None
    channels, width, height = 3 if header[1] == b"F" else 1, int(header[2]), int(header[3])
    start, count, number = header.end(), channels * width * height, "<f4" if header[4] else ">f4"
    well_formed(start + 4 * count <= len(data))

    def load() -> Faces:
        colours = np.ones((1, height, width, 4), np.float32)
        colours[..., :3] = np.frombuffer(data, number, count, start).reshape(height, width, channels)[::-1]
        return [[Pixels.shaped(FLOATS, colours)]]

    return Picture(FileFormat.PFM, FLOATS, (width, height, 1), load)


def write_pfm(pixels: Pixels) -> bytes:
    return b"PF\n%d %d\n-1.0\n" % pixels.size[:2] + pixels.converted(FLOATS).colours()[0, ::-1, :, :3].tobytes()
