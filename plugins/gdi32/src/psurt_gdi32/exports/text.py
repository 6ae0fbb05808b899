"""Drawing and measuring text, and single glyphs."""

import itertools
import struct

from psurt.sdk import (
    DWORD,
    POINT,
    RECT,
    SIZE,
    UINT,
    WORD,
    Charset,
    Error,
    Memory,
    Pointer,
    Private,
    Ptr,
    TextBuffer,
    WinError,
    pack,
)
from psurt_display.api import Rect
from psurt_gdi32.dll import GDI_ERROR, gdi32
from psurt_gdi32.model import lettering, outlines
from psurt_gdi32.model.context import DeviceContext
from psurt_gdi32.model.stock import SHIFTJIS_CHARSET
from psurt_gdi32.model.typeface import Typeface
from psurt_gdi32.structs import GCP_RESULTS, GLYPHMETRICS, LOGFONT, MAT2, TEXTMETRICA, TEXTMETRICW

ETO_OPAQUE, ETO_CLIPPED, ETO_GLYPH_INDEX, ETO_PDY = 0x2, 0x4, 0x10, 0x2000
GGO_METRICS, GGO_BITMAP, GGO_NATIVE, GGO_BEZIER, GGO_GLYPH_INDEX, GGO_UNHINTED = 0, 1, 2, 3, 0x80, 0x100
GGI_MARK_NONEXISTING_GLYPHS = 1
_LEVELS = {GGO_BITMAP: 1, 4: 4, 5: 16, 6: 64}
_LONGEST_LINE = 1 << 16
# TMPF_VECTOR and TMPF_TRUETYPE, with FF_MODERN, or with FF_SWISS and the bit that means variable pitch.
_FIXED_FAMILY, _VARIABLE_FAMILY = 0x36, 0x27


def _read(dc: DeviceContext, charset: Charset, address: int, length: int) -> tuple[str, list[int]]:
    """The text, and how many units each of its characters takes."""
    if not 0 <= length <= _LONGEST_LINE:
        raise WinError(Error.INVALID_PARAMETER)
    charset = dc.text_charset(charset)
    text = charset.read(dc.process.memory, address, length)
    return text, [1] * length if len(text) == length else [charset.length(each) for each in text]


def _character(dc: DeviceContext, charset: Charset, code: int) -> str:
    """In 8-bit text, a double-byte character has its lead byte above its trail byte."""
    code &= 0xFFFF
    return chr(code) if charset.wide else dc.text_charset(charset).decode(code.to_bytes(1 + (code > 0xFF), "big"))[0]


def metrics_of(typeface: Typeface, font: LOGFONT, charset: Charset) -> bytes:
    height, ascent = typeface.height, typeface.ascent
    heights = height, ascent, height - ascent, max(height - typeface.em, 0), 0
    sizes = *heights, typeface.average_width, typeface.largest_width, 700 if typeface.bold else 400, 0, 96, 96
    characters = 0x20, 0xFFFC if charset.wide else 0xFF, 0x1F, 0x20
    styles = 0xFF * typeface.italic, 0xFF * bool(font.lfUnderline), 0xFF * bool(font.lfStrikeOut)
    kind = _FIXED_FAMILY if typeface.fixed else _VARIABLE_FAMILY, _character_set(typeface, font)
    return pack((TEXTMETRICW if charset.wide else TEXTMETRICA)(*sizes, *characters, *styles, *kind))


def _character_set(typeface: Typeface, font: LOGFONT) -> int:
    return font.lfCharSet if font.lfCharSet > 2 else SHIFTJIS_CHARSET * (typeface.japanese and font.lfCharSet == 1)


@gdi32.export(text_variants=True)
def GetTextMetrics(memory: Memory, charset: Charset, dc: DeviceContext, result: Pointer) -> None:
    memory.write(result, metrics_of(dc.typeface, dc.state.font.description, charset))


@gdi32.export(text_variants=True)
def GetTextFace(charset: Charset, dc: DeviceContext, capacity: int, result: Pointer) -> int:
    if not result:
        return charset.length(dc.typeface.name) + 1
    return TextBuffer(dc.process.memory, charset, result, capacity).write(dc.typeface.name) + (
        charset.wide and capacity > 0
    )


@gdi32.export()
def GetTextCharset(dc: DeviceContext) -> int:
    return _character_set(dc.typeface, dc.state.font.description)


@gdi32.export(inert="the fonts are never reordered, shaped or kerned")
def GetFontLanguageInfo(dc: DeviceContext) -> DWORD:
    return 0


@gdi32.export(text_variants=True)
def GetKerningPairs(dc: DeviceContext, capacity: DWORD, result: Pointer) -> DWORD:
    return 0


@gdi32.export(text_variants=True)
def TextOut(charset: Charset, dc: DeviceContext, x: int, y: int, text: Pointer, length: int) -> None:
    lettering.draw(dc, x, y, dc.typeface.indices(_read(dc, charset, text, length)[0]), align=dc.state.text_align)


@gdi32.export(text_variants=True)
def ExtTextOut(
    charset: Charset,
    dc: DeviceContext,
    x: int,
    y: int,
    options: UINT,
    area: RECT | None,
    text: Ptr[WORD],
    length: int,
    spacing: Ptr[int],
) -> None:
    if options & ETO_GLYPH_INDEX:
        indices = [dc.typeface.known(index) for index in text.read_array(min(length, _LONGEST_LINE))]
        units = [1] * len(indices)
    else:
        characters, units = _read(dc, charset, text.address, length)
        indices = dc.typeface.indices(characters) if characters else []
    advances = []
    if spacing:
        step = 2 if options & ETO_PDY else 1
        given = spacing.read_array(length * step)[::step]
        advances = [sum(given[start:end]) for start, end in itertools.pairwise(itertools.accumulate(units, initial=0))]
    if area and options & ETO_OPAQUE:
        lettering.clear(dc, Rect.of(area).ordered())
    if indices:
        clip = Rect.of(area).ordered() if area and options & ETO_CLIPPED else None
        lettering.draw(dc, x, y, indices, align=dc.state.text_align, clip=clip, advances=advances)


@gdi32.export(text_variants=True)
@gdi32.export("GetTextExtentPoint", text_variants=True)
def GetTextExtentPoint32(charset: Charset, dc: DeviceContext, text: Pointer, length: int, result: Ptr[SIZE]) -> None:
    result.write(SIZE(dc.text_width(_read(dc, charset, text, length)[0]), dc.typeface.height if length else 0))


@gdi32.export(text_variants=True)
def GetTextExtentExPoint(
    charset: Charset,
    dc: DeviceContext,
    text: Pointer,
    length: int,
    limit: UINT,
    fitting: Ptr[int],
    ends: Ptr[int],
    result: Ptr[SIZE],
) -> None:
    characters, units = _read(dc, charset, text, length)
    edges = itertools.accumulate(width + dc.state.character_extra for width in dc.typeface.advances(characters))
    fitted = [
        edge for edge, count in zip(edges, units, strict=True) for _ in range(count) if not fitting or edge <= limit
    ]
    for index, edge in enumerate(fitted[:length] if ends else ()):
        ends[index].write(edge)
    fitting.write_optional(min(len(fitted), length))
    GetTextExtentPoint32(charset, dc, text, length, result)


def _range(dc: DeviceContext, charset: Charset, first: int, last: int) -> list[int]:
    if not first <= last <= 0xFFFF:
        raise WinError(Error.INVALID_PARAMETER)
    return dc.typeface.indices("".join(_character(dc, charset, code) for code in range(first, last + 1)))


@gdi32.export(text_variants=True)
@gdi32.export("GetCharWidth", text_variants=True)
def GetCharWidth32(
    charset: Charset, dc: DeviceContext, first: Private[UINT], last: Private[UINT], result: Ptr[int]
) -> None:
    for at, index in enumerate(_range(dc, charset, first, last)):
        result[at].write(dc.typeface.advance(index))


@gdi32.export(text_variants=True)
def GetCharABCWidths(
    charset: Charset, dc: DeviceContext, first: Private[UINT], last: Private[UINT], result: Ptr[int]
) -> None:
    typeface = dc.typeface
    for at, index in enumerate(_range(dc, charset, first, last)):
        glyph = typeface.glyph(index, typeface.smooth)
        black = max(glyph.coverage.shape[1], 1)
        for field, width in enumerate((glyph.left, black, typeface.advance(index) - glyph.left - black)):
            result[3 * at + field].write(width)


@gdi32.export(text_variants=True, fails=GDI_ERROR)
def GetGlyphIndices(
    charset: Charset, dc: DeviceContext, text: Pointer, length: int, result: Ptr[WORD], flags: DWORD
) -> DWORD:
    indices = dc.typeface.indices(_read(dc, charset, text, length)[0])
    for at, index in enumerate(indices):
        result[at].write(index or 0xFFFF * (flags & GGI_MARK_NONEXISTING_GLYPHS))
    return len(indices)


@gdi32.export(text_variants=True)
def GetCharacterPlacement(
    charset: Charset, dc: DeviceContext, text: Pointer, length: int, limit: int, pointer: Ptr[GCP_RESULTS], flags: DWORD
) -> DWORD:
    characters, typeface = _read(dc, charset, text, length)[0], dc.typeface
    if pointer:
        results, memory = pointer.read(), dc.process.memory
        shown = characters[: results.nGlyphs]
        widths, count = typeface.advances(shown), len(shown)
        arrays = (
            (results.lpOutString, dc.text_charset(charset).encode(shown)),
            (results.lpOrder, struct.pack(f"<{count}I", *range(count))),
            (results.lpDx, struct.pack(f"<{count}i", *widths)),
            (results.lpCaretPos, struct.pack(f"<{count}i", *[0, *itertools.accumulate(widths)][:count])),
            (results.lpClass, b"\1" * count),  # GCPCLASS_LATIN: left to right
            (results.lpGlyphs, struct.pack(f"<{count}H", *typeface.indices(shown))),
        )
        for address, data in arrays:
            memory.write(address, data if address else b"")
        results.nGlyphs = results.nMaxFit = count
        pointer.write(results)
    return dc.text_width(characters) & 0xFFFF | typeface.height << 16


@gdi32.export(text_variants=True, fails=GDI_ERROR)
def GetGlyphOutline(
    charset: Charset,
    dc: DeviceContext,
    code: Private[UINT],
    kind: UINT,
    metrics: Ptr[GLYPHMETRICS],
    size: Private[DWORD],
    result: Pointer,
    given: MAT2,
) -> Private[DWORD]:
    typeface = dc.typeface
    index = typeface.known(code) if kind & GGO_GLYPH_INDEX else typeface.indices(_character(dc, charset, code))[0]
    kind &= ~(GGO_GLYPH_INDEX | GGO_UNHINTED)
    matrix = (given.eM11 / 0x10000, given.eM21 / 0x10000, given.eM12 / 0x10000, given.eM22 / 0x10000)
    glyph, advance = typeface.glyph(index, kind != GGO_BITMAP, matrix), typeface.advance(index)
    if kind in (GGO_NATIVE, GGO_BEZIER):
        data = outlines.as_polygons(typeface.load(index, matrix).outline, cubic=kind == GGO_BEZIER)
    elif kind in _LEVELS:
        data = outlines.as_bitmap(glyph.coverage, _LEVELS[kind])
    elif kind != GGO_METRICS:
        raise WinError(Error.INVALID_PARAMETER)
    height, width = glyph.coverage.shape  # a blank glyph's box is one pixel, though it has no data
    step = round(advance * matrix[0]), -round(advance * matrix[2])
    metrics.write(GLYPHMETRICS(width or 1, height or 1, POINT(glyph.left, glyph.top), *step))
    if kind == GGO_METRICS:
        return 1
    if result and size:
        if size < len(data):
            raise WinError(Error.INSUFFICIENT_BUFFER)
        dc.process.memory.write(result, data)
    return len(data)
