"""Filling and copying rectangles through a device context."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from psurt_display.api import Rect
from psurt_gdi32.model import raster, stock
from psurt_gdi32.model.context import PATCOPY, SRCCOPY, TRANSPARENT, DeviceContext, View
from psurt_gdi32.model.objects import BS_HATCHED, Brush
from psurt_gdi32.model.raster import WHITE, Mask, Pixels
from psurt_gdi32.model.surface import BLACK_AND_WHITE

#: Takes the pixels of a part of the target, and that part in logical coordinates, and returns the new pixels.
Painter = Callable[[Pixels, Rect], Pixels]
#: Takes the target's pixels, the source's, and the part.
Mixer = Callable[[Pixels, Pixels, Rect], Pixels]


def paint(dc: DeviceContext, area: Rect, painter: Painter) -> None:
    view = dc.view
    x, y = view.x + dc.shift[0], view.y + dc.shift[1]
    for clip in dc.drawable(view):
        if not (part := clip & area).empty:
            raster.write(view.surface, part.moved(x, y), painter(raster.read(view.surface, part.moved(x, y)), part))


def solid(dc: DeviceContext, color: int) -> Pixels:
    return np.full((1, 1), dc.pixel_of(color), np.uint32)


def pattern_of(dc: DeviceContext, brush: Brush, old: Pixels, part: Rect) -> Pixels:
    state = dc.state
    if brush.style != BS_HATCHED and not brush.pattern:
        is_dc_brush = brush is dc.process.service(stock.Stock).get(stock.DC_BRUSH)
        return solid(dc, state.brush_color if is_dc_brush else brush.color)
    part = part.moved(*dc.shift).moved(-state.brush_origin[0], -state.brush_origin[1])
    ys, xs = np.ogrid[part.top : part.bottom, part.left : part.right]
    if brush.pattern:
        tile = colorize(dc, brush.pattern.format.palette, raster.read(brush.pattern, brush.pattern.area))
        return np.asarray(tile[ys % brush.pattern.height, xs % brush.pattern.width])
    across, down, falling, rising = ys % 8 == 3, xs % 8 == 4, (xs - ys) % 8 == 0, (xs + ys) % 8 == 7
    lines = (across, down, falling, rising, across | down, falling | rising)[brush.hatch]
    gaps = old if state.background_mode == TRANSPARENT else solid(dc, state.background_color)
    return np.where(lines, solid(dc, brush.color), gaps)


def colorize(dc: DeviceContext, palette: tuple[int, ...], pixels: Pixels) -> Pixels:
    """A monochrome bitmap has no colours of its own: it takes the target's text and background ones."""
    if palette is not BLACK_AND_WHITE:
        return pixels
    return np.where(pixels, solid(dc, dc.state.background_color), solid(dc, dc.state.text_color))


def fill(
    dc: DeviceContext, area: Rect, brush: Brush, operation: int = PATCOPY, inside: Callable[[Rect], Mask] | None = None
) -> None:
    def painter(old: Pixels, part: Rect) -> Pixels:
        new = raster.combine(operation, pattern_of(dc, brush, old, part), old, old)
        return np.where(inside(part), new, old) if inside else new

    paint(dc, area, painter)


def _samples(part: range, target: tuple[int, int], source: tuple[int, int]) -> NDArray[np.int64]:
    """The source coordinate for each of the target's. A range that runs backwards is mirrored."""
    steps = np.arange(part.start, part.stop) - min(target)
    span, count = abs(source[1] - source[0]), abs(target[1] - target[0])
    offsets = ((steps + 0.5) * (span / count)).astype(np.int64)
    return min(source) + (span - 1 - offsets if (target[1] < target[0]) != (source[1] < source[0]) else offsets)


def transfer(dc: DeviceContext, target: Rect, source: View, origin: Rect, mixer: Mixer) -> None:
    """Stretches `origin`, in the source device's coordinates, over `target`. What the source lacks is left alone."""
    origin = origin.moved(source.x, source.y)
    held = origin.ordered() & source.surface.area
    if held.empty or target.ordered().empty:
        return
    pixels = raster.read(source.surface, held)
    pixels = pixels.copy() if source.surface is dc.view.surface else pixels
    if target.size == origin.size and not target.empty:
        placed = held.moved(target.left - origin.left, target.top - origin.top)

        def unscaled(old: Pixels, part: Rect) -> Pixels:
            left, top, right, bottom = part.moved(-placed.left, -placed.top)
            return mixer(old, pixels[top:bottom, left:right], part)

        paint(dc, placed, unscaled)
        return

    def scaled(old: Pixels, part: Rect) -> Pixels:
        xs = (
            _samples(range(part.left, part.right), (target.left, target.right), (origin.left, origin.right)) - held.left
        )
        ys = _samples(range(part.top, part.bottom), (target.top, target.bottom), (origin.top, origin.bottom)) - held.top
        new = mixer(old, pixels.take(ys, axis=0, mode="clip").take(xs, axis=1, mode="clip"), part)
        if held == origin.ordered():
            return new
        return np.where(((ys >= 0) & (ys < held.height))[:, None] & (xs >= 0) & (xs < held.width), new, old)

    paint(dc, target.ordered(), scaled)


def blit(
    dc: DeviceContext, target: Rect, source: View, origin: Rect, operation: int = SRCCOPY, background: int | None = None
) -> None:
    """`background` is the source's background pixel, which alone becomes white in a monochrome target."""
    palette, to_monochrome = source.surface.format.palette, dc.view.surface.format.palette is BLACK_AND_WHITE

    def mixer(old: Pixels, new: Pixels, part: Rect) -> Pixels:
        if not to_monochrome:
            new = colorize(dc, palette, new)
        elif palette is not BLACK_AND_WHITE and background is not None:
            new = (new & WHITE == background).astype(np.uint32) * np.uint32(WHITE)
        if operation == SRCCOPY:
            return new
        return raster.combine(operation, pattern_of(dc, dc.state.brush, old, part), new, old)

    transfer(dc, target, source, origin, mixer)


def blend(old: Pixels, new: Pixels, opacity: int, *, own_alpha: bool) -> Pixels:
    """As `AlphaBlend`, for which a source with its own alpha is premultiplied."""
    over = (raster.channels(new).astype(np.int32) * opacity + 127) // 255
    kept = 255 - (over[..., 3:] if own_alpha else opacity)
    return raster.pack(np.minimum(over + (raster.channels(old).astype(np.int32) * kept + 127) // 255, 255))


def mixed(dc: DeviceContext) -> int:
    """The context's `SetROP2` mode, as a ternary operation on the pattern."""
    table = dc.state.mix - 1
    return ((table & 3) * 5 | (table >> 2) * 5 << 4) << 16
