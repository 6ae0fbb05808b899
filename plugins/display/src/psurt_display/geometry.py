"""Rectangles, and fitting a picture into a window of another shape."""

from typing import NamedTuple

from psurt.sdk import RECT

Size = tuple[int, int]


class Rect(NamedTuple):
    """As in Windows, the right and bottom edges lie outside it."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0

    @classmethod
    def at(cls, x: int, y: int, width: int, height: int) -> "Rect":
        return cls(x, y, x + width, y + height)

    @classmethod
    def of(cls, area: RECT) -> "Rect":
        return cls(area.left, area.top, area.right, area.bottom)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def size(self) -> Size:
        return self.right - self.left, self.bottom - self.top

    @property
    def empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top

    def ordered(self) -> "Rect":
        left, top, right, bottom = self
        return Rect(min(left, right), min(top, bottom), max(left, right), max(top, bottom))

    def moved(self, x: int, y: int) -> "Rect":
        return Rect(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, x: int, y: int) -> "Rect":
        return Rect(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def holds(self, x: int, y: int) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def nearest(self, x: int, y: int) -> tuple[int, int]:
        """The point inside that is closest to this one."""
        return max(self.left, min(x, self.right - 1)), max(self.top, min(y, self.bottom - 1))

    def __and__(self, other: "Rect") -> "Rect":
        common = Rect(max(self[0], other[0]), max(self[1], other[1]), min(self[2], other[2]), min(self[3], other[3]))
        return Rect() if common.empty else common

    def __or__(self, other: "Rect") -> "Rect":
        if self.empty or other.empty:
            return self if not self.empty else Rect() if other.empty else other
        return Rect(min(self[0], other[0]), min(self[1], other[1]), max(self[2], other[2]), max(self[3], other[3]))


def letterbox(content: Size, space: Size) -> Rect:
    """The largest rectangle of the content's shape that fits, centred."""
    width, height = max(content[0], 1), max(content[1], 1)
    scale = min(space[0] / width, space[1] / height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    return Rect.at((space[0] - width) // 2, (space[1] - height) // 2, width, height)


def to_content(x: int, y: int, content: Size, space: Size) -> tuple[int, int]:
    """The content's pixel under the centre of that one of the space. It lies outside for a point on the bars."""
    box = letterbox(content, space)
    return (
        (2 * (x - box.left) + 1) * content[0] // (2 * box.width),
        (2 * (y - box.top) + 1) * content[1] // (2 * box.height),
    )


def to_space(x: int, y: int, content: Size, space: Size) -> tuple[int, int]:
    box = letterbox(content, space)
    return (
        box.left + (2 * x + 1) * box.width // (2 * max(content[0], 1)),
        box.top + (2 * y + 1) * box.height // (2 * max(content[1], 1)),
    )
