"""Arithmetic on rectangles. Windows returns false for a null pointer."""

from psurt.sdk import POINT, RECT, ByValue, Ptr
from psurt_display.api import Rect
from psurt_gdi32.api import Shape
from psurt_user32.dll import user32


def _store(target: Ptr[RECT], area: Rect) -> bool:
    target.write_optional(RECT(*area))
    return bool(target)


@user32.export()
def SetRect(target: Ptr[RECT], left: int, top: int, right: int, bottom: int) -> bool:
    return _store(target, Rect(left, top, right, bottom))


@user32.export()
def SetRectEmpty(target: Ptr[RECT]) -> bool:
    return _store(target, Rect())


@user32.export()
def CopyRect(target: Ptr[RECT], source: RECT | None) -> bool:
    return source is not None and _store(target, Rect.of(source))


@user32.export()
def IsRectEmpty(area: RECT | None) -> bool:
    return area is None or Rect.of(area).empty


@user32.export()
def EqualRect(first: RECT | None, second: RECT | None) -> bool:
    return first is not None and first == second


@user32.export()
def PtInRect(area: RECT | None, point: ByValue[POINT]) -> bool:
    return area is not None and Rect.of(area).holds(point.x, point.y)


@user32.export()
def OffsetRect(area: Ptr[RECT], x: int, y: int) -> bool:
    return bool(area) and _store(area, Rect.of(area.read()).moved(x, y))


@user32.export()
def InflateRect(area: Ptr[RECT], x: int, y: int) -> bool:
    return bool(area) and _store(area, Rect.of(area.read()).grown(x, y))


@user32.export()
def IntersectRect(target: Ptr[RECT], first: RECT | None, second: RECT | None) -> bool:
    return bool(first and second and _store(target, area := Rect.of(first) & Rect.of(second)) and not area.empty)


@user32.export()
def UnionRect(target: Ptr[RECT], first: RECT | None, second: RECT | None) -> bool:
    return bool(first and second and _store(target, area := Rect.of(first) | Rect.of(second)) and not area.empty)


@user32.export()
def SubtractRect(target: Ptr[RECT], first: RECT | None, second: RECT | None) -> bool:
    if not (first and second):
        return False
    area = (Shape.of(Rect.of(first)) - Shape.of(Rect.of(second))).bounds
    return _store(target, area) and not area.empty
