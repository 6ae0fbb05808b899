"""Breaks text into lines, and places their characters."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

DT_CENTER, DT_RIGHT, DT_VCENTER, DT_BOTTOM, DT_WORDBREAK, DT_SINGLELINE, DT_EXPANDTABS = (1 << n for n in range(7))
DT_NOCLIP, DT_CALCRECT = 0x100, 0x400
# Chinese and Japanese have no spaces, and may break between any two characters.
_WORD = re.compile(r"[ \t]*(?:[\u2e80-\u9fff\uff00-\uffef]|[^ \t\u2e80-\u9fff\uff00-\uffef]+|$)")


class Line(NamedTuple):
    #: Each character, with its distance from the line's start.
    characters: list[tuple[str, int]]
    width: int


def lay_out(text: str, flags: int, limit: int, advance: Callable[[str], int], tab: int) -> Iterator[Line]:
    def extent(characters: str, start: int) -> Line:
        placed = []
        for character in characters:
            if character == "\t" and flags & DT_EXPANDTABS:
                start += tab - start % tab
            else:
                placed.append((character, start))
                start += advance(character)
        return Line(placed, start)

    text = text.replace("\r", "")
    paragraphs = [text.replace("\n", "")] if flags & DT_SINGLELINE else text.removesuffix("\n").split("\n")
    wraps = flags & DT_WORDBREAK and not flags & DT_SINGLELINE
    for paragraph in paragraphs:
        placed, width = extent("", 0)
        for word in _WORD.findall(paragraph) if wraps else [paragraph]:
            more = extent(word, width)
            if wraps and more.width > limit and placed and word.strip():
                yield Line(placed, width)
                placed, more = [], extent(word.lstrip(" \t"), 0)
            if not wraps or more.width <= limit or word.strip():
                placed += more.characters
                width = more.width
        yield Line(placed, width)
