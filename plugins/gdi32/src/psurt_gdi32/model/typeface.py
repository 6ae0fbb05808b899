"""A logical font as the host can draw it: a face, a size, and other faces for the glyphs that it lacks."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import freetype
import numpy as np
from numpy.typing import NDArray

from psurt.sdk import Error, Process, PsurtError, Service, WinError
from psurt_gdi32.model import host_fonts
from psurt_gdi32.model.host_fonts import FontFile, HostFonts, key_of
from psurt_gdi32.model.stock import SHIFTJIS_CHARSET
from psurt_gdi32.structs import LOGFONT

Matrix = tuple[float, float, float, float]
IDENTITY: Matrix = (1, 0, 0, 1)
NONANTIALIASED_QUALITY, FIXED_PITCH, FF_ROMAN, FF_MODERN = 3, 1, 0x10, 0x30
_LARGEST, _DEFAULT_HEIGHT, _BOLD, _SLANT = 2048, 16, 550, 0.21
# Windows' Japanese fonts, whose cell is one em. Games count on half-width glyphs being half of that in the first set.
_CELL_FONTS = {key_of(name) for name in ("MS Gothic", "MS Mincho", "MS ゴシック", "MS 明朝")}
_PROPORTIONAL_CELL_FONTS = {
    key_of(name) for name in ("MS PGothic", "MS PMincho", "MS UI Gothic", "MS Pゴシック", "MS P明朝")
}
_CELL_ASCENT = 0.86
_FIXED_NAMES = {
    key_of(name) for name in ("Courier", "Courier New", "Consolas", "Lucida Console", "Fixedsys", "Terminal")
}
_SERIF_NAMES = {key_of(name) for name in ("Times New Roman", "Times", "Georgia", "MS Serif")}


def is_japanese_stand_in(name: str) -> bool:
    return key_of(name) in _CELL_FONTS | _PROPORTIONAL_CELL_FONTS


class Glyph(NamedTuple):
    #: From 0 to 255, in rows from the top.
    coverage: NDArray[np.uint8]
    left: int
    top: int


class Typeface:
    """Glyph indices are its own, given out as characters are met, so that 16 bits reach every face. 0 is missing."""

    def __init__(self, library: "Typefaces", wanted: LOGFONT) -> None:
        self._library = library
        name = wanted.lfFaceName.lstrip("@")
        key, fixed = key_of(name), wanted.lfPitchAndFamily & 3 == FIXED_PITCH
        self.bold, self.italic = wanted.lfWeight > _BOLD, bool(wanted.lfItalic)
        self.smooth = wanted.lfQuality != NONANTIALIASED_QUALITY
        family = library.family(name)
        substitute = not family and (wanted.lfCharSet == SHIFTJIS_CHARSET or is_japanese_stand_in(name))
        self._halves = substitute and (key in _CELL_FONTS or (fixed and key not in _PROPORTIONAL_CELL_FONTS))
        if not family:
            style = wanted.lfPitchAndFamily & 0xF0
            generic = host_fonts.SERIF if style == FF_ROMAN or key in _SERIF_NAMES else host_fonts.SANS
            generic = host_fonts.FIXED if fixed or style == FF_MODERN or key in _FIXED_NAMES else generic
            family = (substitute and library.host.japanese()) or library.first_of(generic)
        self._file = min(family, key=lambda each: (each.italic != self.italic, each.bold != self.bold, each.oddness))
        self.name = name or self._file.family
        self.fixed = self._halves or self._file.fixed
        self.japanese = substitute or wanted.lfCharSet == SHIFTJIS_CHARSET

        face = library.face(self._file)
        above, below = face.ascender / face.units_per_EM, abs(face.descender) / face.units_per_EM
        above, below = (_CELL_ASCENT, 1 - _CELL_ASCENT) if substitute or above + below < 0.5 else (above, below)
        size = min(abs(wanted.lfHeight) or _DEFAULT_HEIGHT, _LARGEST)
        self.em = size if wanted.lfHeight < 0 else max(round(size / (above + below)), 1)
        self.height = min(round(self.em * (above + below)), 2 * _LARGEST) if wanted.lfHeight < 0 else size
        self.ascent = round(self.height * above / (above + below))
        self._characters = ["\uffff"]
        self._indices: dict[str, int] = {}
        self._places: list[tuple[FontFile, int]] = [(self._file, 0)]
        self._stretch = 1.0
        if wanted.lfWidth:
            self._stretch = min(abs(wanted.lfWidth) / max(self._advance(self.indices("x")[0]), 1), _LARGEST / self.em)
        self.advance = lru_cache(maxsize=None)(self._advance)
        self.glyph = lru_cache(maxsize=max((1 << 21) // (self.em * round(self.em * self._stretch + 1)), 1))(self._glyph)

    @cached_property
    def average_width(self) -> int:
        return self.advances("x")[0]

    @cached_property
    def largest_width(self) -> int:
        return max(round(self.em * self._stretch), *self.advances("W@"))

    def indices(self, text: str) -> list[int]:
        return [self._indices[each] if each in self._indices else self._meet(each) for each in text]

    def known(self, index: int) -> int:
        return index if index < len(self._places) else 0

    def advances(self, text: str) -> list[int]:
        return [self.advance(index) for index in self.indices(text)]

    def load(self, index: int, matrix: Matrix = IDENTITY, *, smooth: bool = True) -> Any:
        """FreeType's slot with the glyph's outline, valid until the next load."""
        file, number = self._places[index]
        face, squeeze = self._library.face(file), self._stretch
        if self._halves:
            squeeze = min(squeeze, self._advance(index) / max(self._natural_advance(index), 1))
        slant = _SLANT * (self.italic and not file.italic)
        xx, xy, yx, yy = matrix
        if max(map(abs, matrix)) * self.em * max(squeeze, 1) > 2 * _LARGEST:
            raise WinError(Error.INVALID_PARAMETER)
        terms = (xx * squeeze, xx * slant + xy, yx * squeeze, yx * slant + yy)
        hinting = freetype.FT_LOAD_TARGET_LIGHT if smooth else freetype.FT_LOAD_TARGET_MONO
        try:
            face.set_pixel_sizes(0, self.em)
            face.set_transform(freetype.Matrix(*(round(term * 0x10000) for term in terms)), freetype.Vector(0, 0))
            face.load_glyph(number, freetype.FT_LOAD_NO_BITMAP | hinting)
        except freetype.FT_Exception:
            raise WinError(Error.INVALID_DATA) from None
        return face.glyph

    def _glyph(self, index: int, smooth: bool, matrix: Matrix = IDENTITY) -> Glyph:
        slot = self.load(index, matrix, smooth=smooth)
        try:
            slot.render(freetype.FT_RENDER_MODE_NORMAL if smooth else freetype.FT_RENDER_MODE_MONO)
        except freetype.FT_Exception:
            raise WinError(Error.INVALID_DATA) from None
        bitmap = slot.bitmap
        if not (bitmap.rows and bitmap.width):
            return Glyph(np.zeros((0, 0), np.uint8), 0, 0)
        rows = np.array(bitmap.buffer, np.uint8).reshape(bitmap.rows, -1)
        rows = (rows if smooth else np.unpackbits(rows, axis=1) * np.uint8(255))[:, : bitmap.width]
        if self._needs_emboldening(index):  # as Windows does it: drawn twice, a pixel apart
            rows = np.maximum(np.pad(rows, ((0, 0), (0, 1))), np.pad(rows, ((0, 0), (1, 0))))
        return Glyph(rows, slot.bitmap_left, slot.bitmap_top)

    def _needs_emboldening(self, index: int) -> bool:
        return self.bold and not self._places[index][0].bold

    def _natural_advance(self, index: int) -> float:
        file, number = self._places[index]
        face = self._library.face(file)
        try:
            return min(float(face.get_advance(number, freetype.FT_LOAD_NO_SCALE)) / face.units_per_EM, 8) * self.em
        except freetype.FT_Exception:
            return 0

    def _advance(self, index: int) -> int:
        if self._halves:
            full = unicodedata.east_asian_width(self._characters[index]) in "WFA" and self._characters[index] > "\xff"
            return int(self.em * self._stretch / 2 + 0.5) * (1 + full)
        return round(self._natural_advance(index) * self._stretch) + self._needs_emboldening(index)

    def _meet(self, character: str) -> int:
        index = 0
        shown = " " if character in "\t\r\n" else character
        for file in self._library.fallbacks(self._file, shown):
            if len(self._places) < 0xFFFF and (number := self._library.face(file).get_char_index(ord(shown))):
                index = len(self._places)
                self._places.append((file, number))
                self._characters.append(character)
                break
        self._indices[character] = index
        return index


class Typefaces(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.host = process.run.service(HostFonts)
        #: The fonts that the guest has added, by its name or handle for each.
        self.added: dict[object, list[FontFile]] = {}
        self.face = lru_cache(maxsize=32)(lambda file: host_fonts.open_face(file.source, file.face_index))
        self._realized = lru_cache(maxsize=64)(lambda fields: Typeface(self, LOGFONT(*fields)))

    def realize(self, wanted: LOGFONT) -> Typeface:
        return self._realized(tuple(getattr(wanted, name) for name in LOGFONT.__annotations__))

    def add(self, key: object, data: bytes) -> int:
        if found := host_fonts.describe(data):
            self.added[key] = found
            self._realized.cache_clear()
        return len(found)

    def family(self, name: str) -> list[FontFile]:
        own = [each for files in self.added.values() for each in files if key_of(each.family) == key_of(name)]
        return own or self.host.family(name)

    def first_of(self, names: tuple[str, ...]) -> list[FontFile]:
        if found := next(filter(None, map(self.host.family, names + host_fonts.SANS)), None) or self.host.starting_with(
            ""
        ):
            return found
        raise PsurtError(
            "the program draws text, and this computer has no fonts. Install one, such as fonts-dejavu-core."
        )

    def fallbacks(self, first: FontFile, character: str) -> Iterator[FontFile]:
        yield first
        if character.isprintable():
            japanese = self.host.japanese()
            if not (japanese or self.host.warned) and unicodedata.east_asian_width(character) in "WF":
                self.host.warned = True
                self.process.run.tell(
                    "no font has Japanese glyphs. Install one, such as fonts-noto-cjk or fonts-vlgothic."
                )
            yield from japanese
            yield min(self.first_of(()), key=lambda each: each.oddness)
