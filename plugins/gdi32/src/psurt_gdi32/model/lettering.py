"""Drawing a line of glyphs."""

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from psurt_display.api import Rect
from psurt_gdi32.model import painting, raster
from psurt_gdi32.model.context import OPAQUE, DeviceContext
from psurt_gdi32.model.raster import Pixels

TA_UPDATECP, TA_RIGHT, TA_CENTER, TA_BOTTOM, TA_BASELINE = 1, 2, 6, 8, 24


def clear(dc: DeviceContext, area: Rect) -> None:
    painting.paint(dc, area, lambda _old, _part: painting.solid(dc, dc.state.background_color))


def draw(
    dc: DeviceContext,
    x: int,
    y: int,
    indices: Sequence[int],
    *,
    align: int,
    clip: Rect | None = None,
    advances: Sequence[int] = (),
) -> None:
    state, typeface, wanted = dc.state, dc.typeface, dc.state.font.description
    starts = list(
        itertools.accumulate(
            advances or (typeface.advance(each) + state.character_extra for each in indices), initial=0
        )
    )
    width, height, ascent = starts[-1], typeface.height, typeface.ascent
    left = {TA_RIGHT: -width, TA_CENTER: -width // 2}.get(align & TA_CENTER, 0)
    baseline = {TA_BOTTOM: ascent - height, TA_BASELINE: 0}.get(align & TA_BASELINE, ascent)
    if align & TA_UPDATECP:
        x, y = state.position
        state.position = (x + width + 2 * left, y)
    limit = dc.clip_box() if clip is None else dc.clip_box() & clip
    angle = math.radians(wanted.lfEscapement % 3600 / 10)
    cos, sin = math.cos(angle), math.sin(angle)
    if state.background_mode == OPAQUE and not angle:
        clear(dc, Rect.at(x + left, y + baseline - ascent, width, height) & limit)

    smooth = typeface.smooth and dc.view.surface.format.bits > 8
    marks = []
    for index, start in zip(indices, starts, strict=False):
        glyph = typeface.glyph(index, smooth, (cos, -sin, sin, cos))
        at = x + round((left + start) * cos + baseline * sin), y + round(baseline * cos - (left + start) * sin)
        area = Rect.at(at[0] + glyph.left, at[1] - glyph.top, *glyph.coverage.shape[::-1])
        if not (area & limit).empty:
            marks.append((area, glyph.coverage))
    thickness = max(typeface.em // 14, 1)
    for ruled, drop in ((wanted.lfUnderline, thickness), (wanted.lfStrikeOut, -ascent // 3)):
        if ruled and not angle and not (area := Rect.at(x + left, y + baseline + drop, width, thickness) & limit).empty:
            marks.append((area, np.full(area.size[::-1], 255, np.uint8)))
    ink = raster.channels(painting.solid(dc, state.text_color)).astype(np.int32)

    def painter(old: Pixels, part: Rect) -> Pixels:
        cover = np.zeros((part.height, part.width), np.uint8)
        for area, coverage in marks:
            if not (common := area & part).empty:
                to, of = common.moved(-part.left, -part.top), common.moved(-area.left, -area.top)
                target = cover[to.top : to.bottom, to.left : to.right]
                np.maximum(target, coverage[of.top : of.bottom, of.left : of.right], out=target)
        under = raster.channels(old).astype(np.int32)
        mixed = raster.pack(under + ((ink - under) * cover[..., None] + 127) // 255)
        return np.where(cover, mixed & raster.WHITE, old)  # GDI zeroes the alpha of what it touches

    painting.paint(dc, functools.reduce(Rect.__or__, (area for area, _ in marks), Rect()) & limit, painter)
