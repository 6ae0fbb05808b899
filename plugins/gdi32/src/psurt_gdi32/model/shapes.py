"""Sets of pixels, kept as Windows keeps regions: in bands from the top, each with spans from the left."""

import itertools
import operator
from collections.abc import Callable, Iterable, Iterator

import attrs

from psurt_display.api import Rect

NULLREGION, SIMPLEREGION, COMPLEXREGION = 1, 2, 3
#: Top, bottom, and the x at which the shape starts, stops, starts again and so on.
Band = tuple[int, int, tuple[int, ...]]
Rule = Callable[[bool, bool], bool]


@attrs.frozen
class Shape:
    bands: tuple[Band, ...] = ()

    @classmethod
    def of(cls, area: Rect) -> "Shape":
        return cls() if area.empty else cls(((area.top, area.bottom, (area.left, area.right)),))

    @classmethod
    def from_bands(cls, bands: Iterable[Band]) -> "Shape":
        merged: list[Band] = []
        for top, bottom, edges in bands:
            if merged and merged[-1][1:] == (top, edges):
                merged[-1] = (merged[-1][0], bottom, edges)
            elif edges and top < bottom:
                merged.append((top, bottom, edges))
        return cls(tuple(merged))

    @classmethod
    def union(cls, areas: list[Rect]) -> "Shape":
        if len(areas) < 2:
            return cls.of(areas[0]) if areas else cls()
        return cls.union(areas[: len(areas) // 2]) | cls.union(areas[len(areas) // 2 :])

    def __iter__(self) -> Iterator[Rect]:
        for top, bottom, edges in self.bands:
            for left, right in zip(edges[::2], edges[1::2], strict=True):
                yield Rect(left, top, right, bottom)

    @property
    def bounds(self) -> Rect:
        if not self.bands:
            return Rect()
        left, right = min(band[2][0] for band in self.bands), max(band[2][-1] for band in self.bands)
        return Rect(left, self.bands[0][0], right, self.bands[-1][1])

    @property
    def complexity(self) -> int:
        return NULLREGION + len(list(itertools.islice(self, 2)))

    def moved(self, x: int, y: int) -> "Shape":
        return Shape(tuple((top + y, end + y, tuple(edge + x for edge in edges)) for top, end, edges in self.bands))

    def __and__(self, other: "Shape") -> "Shape":
        return self._combine(other, operator.and_)

    def __or__(self, other: "Shape") -> "Shape":
        return self._combine(other, operator.or_)

    def __xor__(self, other: "Shape") -> "Shape":
        return self._combine(other, operator.xor)

    def __sub__(self, other: "Shape") -> "Shape":
        return self._combine(other, operator.gt)

    def _combine(self, other: "Shape", rule: Rule) -> "Shape":
        rows = sorted({y for band in self.bands + other.bands for y in band[:2]})
        parts = zip(itertools.pairwise(rows), self._edges_at(rows), other._edges_at(rows), strict=False)
        return Shape.from_bands((top, end, _combine_edges(ours, theirs, rule)) for (top, end), ours, theirs in parts)

    def _edges_at(self, rows: list[int]) -> Iterator[tuple[int, ...]]:
        index = 0
        for y in rows:
            while index < len(self.bands) and self.bands[index][1] <= y:
                index += 1
            yield self.bands[index][2] if index < len(self.bands) and self.bands[index][0] <= y else ()


def _combine_edges(first: tuple[int, ...], second: tuple[int, ...], rule: Rule) -> tuple[int, ...]:
    edges: list[int] = []
    ours, theirs, in_ours, in_theirs = set(first), set(second), False, False
    for x in sorted(ours | theirs):
        in_ours ^= x in ours
        in_theirs ^= x in theirs
        if rule(in_ours, in_theirs) != len(edges) % 2:
            edges.append(x)
    return tuple(edges)
