"""Reads and writes any surface as 0xAARRGGBB, and applies raster operations."""

import numpy as np
from numpy.typing import NDArray

from psurt_display.api import Rect
from psurt_gdi32.model.surface import RGB_MASKS, Surface

Pixels = NDArray[np.uint32]
Mask = NDArray[np.bool_]
WHITE = 0xFFFFFF


def _rows(surface: Surface, area: Rect, *, writing: bool = False) -> NDArray[np.uint8]:
    rows = np.frombuffer(surface.data(writing), np.uint8).reshape(surface.height, surface.pitch)
    return (rows[::-1] if surface.bottom_up else rows)[area.top : area.bottom]


def _indices(rows: NDArray[np.uint8], bits: int) -> NDArray[np.uint8]:
    """Whole rows of pixels that are smaller than a byte."""
    if bits == 1:
        return np.unpackbits(rows, axis=1)
    return np.stack((rows >> 4, rows & 15), axis=2).reshape(len(rows), -1)


def _field(mask: int) -> tuple[int, int]:
    """Where a channel's top eight bits, or all of them if it has fewer, start; and how many they are."""
    width = min(mask.bit_count(), 8)
    return mask.bit_length() - width, width


def read(surface: Surface, area: Rect) -> Pixels:
    """The area must lie within the surface. The result may be the surface's own memory."""
    kind, rows = surface.format, _rows(surface, area)
    size = kind.bits // 8
    if kind.bits <= 8:
        palette = np.array([*kind.palette, *[0] * 256][:256], np.uint32)
        return palette[(rows if size else _indices(rows, kind.bits))[:, area.left : area.right]]
    rows = rows[:, area.left * size : area.right * size]
    if size == 3:
        return pack(rows.reshape(area.height, area.width, 3))
    values: Pixels = rows.view(f"<u{size}").astype(np.uint32, copy=False)
    if kind.masks == RGB_MASKS:
        return values
    result = np.zeros_like(values)
    for mask, place in zip(kind.masks, (16, 8, 0), strict=True):
        start, width = _field(mask)
        channel = (values & mask) >> start << 8 - width
        result |= (channel | channel >> width) << place
    return result


def write(surface: Surface, area: Rect, values: Pixels) -> None:
    kind, rows = surface.format, _rows(surface, area, writing=True)
    size, values = kind.bits // 8, np.broadcast_to(values, (area.height, area.width))
    if kind.bits < 8:
        whole = _indices(rows, kind.bits)
        whole[:, area.left : area.right] = nearest(values, kind.palette)
        rows[:] = np.packbits(whole, axis=1) if kind.bits == 1 else whole[:, ::2] << 4 | whole[:, 1::2]
    elif size == 1:
        rows[:, area.left : area.right] = nearest(values, kind.palette)
    elif size == 3:
        rows[:, area.left * 3 : area.right * 3] = channels(values)[..., :3].reshape(area.height, -1)
    else:
        if kind.masks != RGB_MASKS:
            fields = zip(map(_field, kind.masks), (16, 8, 0), strict=True)
            red, green, blue = ((values >> at & 0xFF) >> 8 - width << start for (start, width), at in fields)
            values = np.asarray(red | green | blue, np.uint32)
        rows[:, area.left * size : area.right * size].view(f"<u{size}")[:] = values
    surface.on_change()


def channels(values: Pixels) -> NDArray[np.uint8]:
    """With a last axis of blue, green, red and alpha."""
    return np.ascontiguousarray(values).view(np.uint8).reshape(*values.shape, 4)


def pack(parts: NDArray[np.integer]) -> Pixels:
    """The reverse of `channels`. Alpha may be left out."""
    whole = np.zeros((*parts.shape[:-1], 4), np.uint8)
    whole[..., : parts.shape[-1]] = parts
    return whole.view(np.uint32)[..., 0]


def nearest(values: Pixels, palette: tuple[int, ...]) -> NDArray[np.uint8]:
    colors, places = np.unique(values & np.uint32(WHITE), return_inverse=True)
    wanted, offered = channels(colors).astype(np.int32), channels(np.array(palette or [0], np.uint32)).astype(np.int32)
    blocks = (wanted[at : at + 4096, None] - offered for at in range(0, len(wanted), 4096))
    best = np.concatenate([(block * block).sum(axis=2).argmin(axis=1) for block in blocks])
    return best.astype(np.uint8)[places].reshape(values.shape)


def uses_source(operation: int) -> bool:
    return bool((operation >> 18 ^ operation >> 16) & 0x33)


def combine(operation: int, pattern: Pixels, source: Pixels, target: Pixels) -> Pixels:
    """A ternary raster operation, whose third byte is its truth table."""
    table = operation >> 16 & 0xFF
    if table in (0xCC, 0xF0):
        return source if table == 0xCC else pattern
    result = np.zeros_like(target)
    for row in range(8):
        if table >> row & 1:
            result |= (
                (pattern if row & 4 else ~pattern) & (source if row & 2 else ~source) & (target if row & 1 else ~target)
            )
    return result
