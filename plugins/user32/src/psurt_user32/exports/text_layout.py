"""`DrawText`: breaking text into lines, and placing them in a rectangle."""

import bisect
import re
from collections.abc import Iterator

from psurt.sdk import RECT, UINT, Charset, Pointer, Ptr
from psurt_display.api import Rect
from psurt_gdi32.api import DeviceContext
from psurt_user32.dll import user32

DT_CENTER, DT_RIGHT, DT_VCENTER, DT_BOTTOM, DT_WORDBREAK, DT_SINGLELINE, DT_EXPANDTABS = 1, 2, 4, 8, 0x10, 0x20, 0x40
DT_NOCLIP, DT_CALCRECT, DT_NOPREFIX, DT_END_ELLIPSIS, DT_WORD_ELLIPSIS = 0x100, 0x400, 0x800, 0x8000, 0x40000
# A line may break after spaces, and around any East Asian character except before a full stop or a comma.
_WORDS = re.compile(r"[\u2e80-\uffef][、。]* *|[^ \u2e80-\uffef]+ *| +")
_LONGEST = 1 << 16


def _wrapped(dc: DeviceContext, paragraph: str, width: int) -> Iterator[str]:
    line, used = "", 0
    for word in _WORDS.findall(paragraph):
        if line and used + dc.text_width(word.rstrip(" ")) > width:
            yield line.rstrip(" ")
            line, used = "", 0
        line, used = line + word, used + dc.text_width(word)
    yield line


def _shortened(dc: DeviceContext, line: str, width: int) -> str:
    if dc.text_width(line) <= width:
        return line
    fitting = bisect.bisect(range(len(line)), width, key=lambda count: dc.text_width(line[:count] + "..."))
    return line[: max(fitting - 1, 0)] + "..."


@user32.export(text_variants=True)
def DrawText(
    charset: Charset, dc: DeviceContext, address: Pointer, length: int, pointer: Ptr[RECT], flags: UINT
) -> int:
    area, height = Rect.of(pointer.read()), dc.typeface.height
    text = dc.text_charset(charset).read(dc.process.memory, address, length)[:_LONGEST] if address else ""
    text = text if flags & DT_NOPREFIX else re.sub("&(.?)", r"\1", text)
    text = text.expandtabs() if flags & DT_EXPANDTABS else text
    if flags & DT_SINGLELINE:
        lines = [text]
    else:
        lines = re.split("\r\n|\n|\r", text)
        lines = lines if lines[-1] else lines[:-1]
        if flags & DT_WORDBREAK:
            lines = [line for paragraph in lines for line in _wrapped(dc, paragraph, area.width)]
    if flags & (DT_END_ELLIPSIS | DT_WORD_ELLIPSIS):
        lines = [_shortened(dc, line, area.width) for line in lines]
    spare = area.height - height if flags & DT_SINGLELINE else 0
    top = area.top + (spare // 2 if flags & DT_VCENTER else spare if flags & DT_BOTTOM else 0)
    if flags & DT_CALCRECT:
        pointer.write(
            RECT(*Rect.at(area.left, area.top, max(map(dc.text_width, lines), default=0), height * len(lines)))
        )
    else:
        for row, line in enumerate(lines):
            spare = area.width - dc.text_width(line)
            left = area.left + (spare // 2 if flags & DT_CENTER else spare if flags & DT_RIGHT else 0)
            dc.draw_text(left, top + row * height, line, None if flags & DT_NOCLIP else area)
    return top - area.top + height * len(lines)


@user32.export(text_variants=True)
def DrawTextEx(
    charset: Charset,
    dc: DeviceContext,
    address: Pointer,
    length: int,
    pointer: Ptr[RECT],
    flags: UINT,
    options: Pointer,
) -> int:
    return DrawText(charset, dc, address, length, pointer, flags)
