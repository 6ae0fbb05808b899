"""Lines, rectangles, ellipses and polygons. Every pen draws solid lines."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from psurt.sdk import POINT, Ptr
from psurt_display.api import Rect
from psurt_gdi32.dll import gdi32
from psurt_gdi32.model import painting, raster, stock
from psurt_gdi32.model.context import DeviceContext
from psurt_gdi32.model.objects import BS_NULL, PS_NULL
from psurt_gdi32.model.raster import Mask, Pixels

Point = tuple[int, int]
Test = Callable[[Rect], Mask]
WINDING = 2


def _grid(part: Rect) -> "tuple[np.ndarray[tuple[int, ...], np.dtype[np.float64]], ...]":
    return np.arange(part.left, part.right, dtype=float)[None], np.arange(part.top, part.bottom, dtype=float)[:, None]


def _pen_width(dc: DeviceContext) -> int:
    return 0 if dc.state.pen.style == PS_NULL else max(dc.state.pen.width, 1)


def _stroke(dc: DeviceContext, area: Rect, inside: Test) -> None:
    is_dc_pen = dc.state.pen is dc.process.service(stock.Stock).get(stock.DC_PEN)
    color = painting.solid(dc, dc.state.pen_color if is_dc_pen else dc.state.pen.color)

    def painter(old: Pixels, part: Rect) -> Pixels:
        return np.where(inside(part), raster.combine(painting.mixed(dc), color, old, old), old)

    if _pen_width(dc):
        painting.paint(dc, area, painter)


def _fill(dc: DeviceContext, area: Rect, inside: Test) -> None:
    if dc.state.brush.style != BS_NULL:
        painting.fill(dc, area, dc.state.brush, painting.mixed(dc), inside)


def _line(dc: DeviceContext, start: Point, end: Point) -> None:
    """A thin line leaves out its last point. A wide one has round ends."""
    width, dx, dy = _pen_width(dc), end[0] - start[0], end[1] - start[1]

    def inside(part: Rect) -> Mask:
        xs, ys = _grid(part.moved(-start[0], -start[1]))
        if width > 1:
            along = np.clip((xs * dx + ys * dy) / float(dx * dx + dy * dy), 0, 1)
            return np.asarray(np.hypot(xs - along * dx + 0.25, ys - along * dy + 0.25) <= width / 2)
        major, minor, run, rise = (xs, ys, dx, dy) if abs(dx) >= abs(dy) else (ys, xs, dy, dx)
        return np.asarray((major / run >= 0) & (major / run < 1) & (np.ceil(major * rise / run - 0.5) == minor))

    if dx or dy:
        _stroke(dc, Rect(*start, *end).ordered().grown(width, width), inside)


def _lines(dc: DeviceContext, points: Sequence[Point]) -> None:
    reach = dc.clip_box().grown(_pen_width(dc) + 1, _pen_width(dc) + 1)
    for start, end in itertools.pairwise(points):
        if start != end and not (Rect(*start, *end).ordered().grown(1, 1) & reach).empty:
            _line(dc, start, end)


def _rounded(area: Rect, corner_width: int, corner_height: int) -> Test:
    across, down = min(corner_width, area.width) / 2, min(corner_height, area.height) / 2

    def inside(part: Rect) -> Mask:
        xs, ys = _grid(part)
        x = np.abs(xs + 0.5 - (area.left + area.right) / 2) - area.width / 2
        y = np.abs(ys + 0.5 - (area.top + area.bottom) / 2) - area.height / 2
        within = (x < 0) & (y < 0)
        if across > 0 and down > 0:
            within &= np.hypot(np.maximum(x + across, 0) / across, np.maximum(y + down, 0) / down) <= 1
        return np.asarray(within)

    return inside


@gdi32.export()
def LineTo(dc: DeviceContext, x: int, y: int) -> None:
    _line(dc, dc.state.position, (x, y))
    dc.state.position = (x, y)


@gdi32.export()
def Polyline(dc: DeviceContext, points: Ptr[POINT], count: int) -> bool:
    _lines(dc, [(point.x, point.y) for point in points.read_array(count)])
    return count >= 2


@gdi32.export()
def Polygon(dc: DeviceContext, points: Ptr[POINT], count: int) -> bool:
    if count < 2:
        return False
    corners = [(point.x, point.y) for point in points.read_array(count)]
    corners.append(corners[0])

    def inside(part: Rect) -> Mask:
        xs, ys = _grid(part)
        turns = np.zeros((part.height, part.width), np.int32)
        for (x0, y0), (x1, y1) in itertools.pairwise(corners):
            if y0 != y1 and min(y0, y1) < part.bottom and max(y0, y1) > part.top:
                crossed = ((ys >= y0) != (ys >= y1)) & (xs >= x0 + (ys - y0) * (x1 - x0) / (y1 - y0))
                turns += crossed * (1 if y1 > y0 else -1)
        return np.asarray(turns != 0 if dc.state.fill_mode == WINDING else turns % 2 == 1)

    lefts, tops = zip(*corners, strict=True)
    _fill(dc, Rect(min(lefts), min(tops), max(lefts), max(tops)), inside)
    _lines(dc, corners)
    return True


@gdi32.export()
def RoundRect(dc: DeviceContext, left: int, top: int, right: int, bottom: int, across: int, down: int) -> None:
    area, width = Rect(left, top, right, bottom).ordered(), _pen_width(dc)
    outer = area.grown(width // 2, width // 2) if width else area._replace(right=area.right - 1, bottom=area.bottom - 1)
    whole = _rounded(outer, abs(across), abs(down))
    interior = _rounded(outer.grown(-width, -width), abs(across) - 2 * width, abs(down) - 2 * width)
    _fill(dc, outer, interior)
    _stroke(dc, outer, lambda part: whole(part) & ~interior(part))


@gdi32.export()
def Rectangle(dc: DeviceContext, left: int, top: int, right: int, bottom: int) -> None:
    RoundRect(dc, left, top, right, bottom, 0, 0)


@gdi32.export()
def Ellipse(dc: DeviceContext, left: int, top: int, right: int, bottom: int) -> None:
    RoundRect(dc, left, top, right, bottom, 1 << 33, 1 << 33)
