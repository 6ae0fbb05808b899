"""Glyphs in the formats of `GetGlyphOutline`."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

TT_POLYGON_TYPE, TT_PRIM_LINE, TT_PRIM_QSPLINE, TT_PRIM_CSPLINE = 24, 1, 2, 3
Point = tuple[float, float]


def as_bitmap(coverage: NDArray[np.uint8], levels: int) -> bytes:
    """Rows padded to four bytes, of bits if `levels` is 1, or else of bytes from 0 to `levels`."""
    rows = (
        np.packbits(coverage > 0, axis=1)
        if levels == 1
        else ((coverage.astype(int) * levels + 127) // 255).astype(np.uint8)
    )
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))).tobytes()


def _toward(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _fixed(*points: Point) -> bytes:
    return b"".join(struct.pack("<2i", round(x * 1024), round(y * 1024)) for x, y in points)  # 26.6 to 16.16


def as_polygons(outline: Any, *, cubic: bool) -> bytes:
    """A `TTPOLYGONHEADER` and its curves for each contour, of quadratic splines or of cubic ones."""
    contours: list[bytearray] = []
    last: Point = (0, 0)

    def add(kind: int, *points: Point) -> None:
        nonlocal last
        contours[-1] += struct.pack("<2H", kind, len(points)) + _fixed(*points)
        last = points[-1]

    def move(to: Any, _: object) -> None:
        nonlocal last
        last = (to.x, to.y)
        contours.append(bytearray(struct.pack("<I", TT_POLYGON_TYPE) + _fixed(last)))

    def conic(control: Any, to: Any, _: object) -> None:
        middle, end = (control.x, control.y), (to.x, to.y)
        if cubic:
            add(TT_PRIM_CSPLINE, _toward(last, middle, 2 / 3), _toward(end, middle, 2 / 3), end)
        else:
            add(TT_PRIM_QSPLINE, middle, end)

    def curve(first: Any, second: Any, to: Any, _: object) -> None:
        one, two, end = (first.x, first.y), (second.x, second.y), (to.x, to.y)
        if cubic:
            add(TT_PRIM_CSPLINE, one, two, end)
        else:  # two quadratic halves
            add(TT_PRIM_QSPLINE, _toward(last, one, 0.75), _toward(end, two, 0.75), end)

    outline.decompose(None, move, lambda to, _: add(TT_PRIM_LINE, (to.x, to.y)), conic, curve)
    return b"".join(struct.pack("<I", 4 + len(contour)) + contour for contour in contours)
