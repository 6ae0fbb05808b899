"""Finds the host's font files. Only those whose names suggest a match are opened."""

import os
import re
import unicodedata
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import freetype

from psurt.sdk import Run, RunService
from psurt_gdi32.options import FONT_FOLDERS

_FOLDERS = (
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
)
_SUFFIXES = (".ttf", ".otf", ".ttc")
SANS = ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans", "Noto Sans")
SERIF = ("Times New Roman", "Liberation Serif", "Times", "DejaVu Serif", "Noto Serif")
FIXED = ("Courier New", "Liberation Mono", "Menlo", "DejaVu Sans Mono", "Noto Sans Mono")
# How the names of files with Japanese glyphs start, best first.
_JAPANESE_FILES = (
    *("ヒラギノ角ゴシック W3", "NotoSansCJK-Regular", "NotoSansCJKjp-Regular", "NotoSansJP", "SourceHanSans"),
    *("ipag", "ipaexg", "TakaoGothic", "VL-Gothic", "fonts-japanese-gothic", "Arial Unicode", "Hiragino Sans GB"),
    *("DroidSansFallback", "wqy", "unifont"),
)


def key_of(name: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name)).casefold()


class FontFile(NamedTuple):
    #: A path, or a font that the guest gave.
    source: str | bytes
    face_index: int
    family: str
    bold: bool
    italic: bool
    fixed: bool
    japanese: bool
    #: The length of its style's name, which is longer for condensed and light faces.
    oddness: int


def open_face(source: str | bytes, index: int) -> freetype.Face:
    return freetype.Face(source, index) if isinstance(source, str) else freetype.Face.from_bytes(source, index)


def describe(source: str | bytes) -> list[FontFile]:
    """The scalable faces of a file; none if it is damaged."""
    found: list[FontFile] = []
    try:
        for index in range(min(open_face(source, 0).num_faces, 64)):
            face = open_face(source, index)
            if face.is_scalable and face.family_name and face.units_per_EM:
                style = (face.style_name or b"").replace(b"Regular", b"")
                bold, italic = bool(face.style_flags & 2), bool(face.style_flags & 1)
                family, japanese = face.family_name.decode(errors="replace"), bool(face.get_char_index("あ"))
                found.append(FontFile(source, index, family, bold, italic, face.is_fixed_width, japanese, len(style)))
    except (freetype.FT_Exception, OSError):
        pass
    return found


class HostFonts(RunService):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._described: dict[str, list[FontFile]] = {}
        self.warned = False

    @cached_property
    def _files(self) -> list[tuple[str, str]]:
        folders = [os.path.expanduser(str(folder)) for folder in (*self.run.options[FONT_FOLDERS], *_FOLDERS)]
        paths = [
            Path(parent, name) for folder in folders for parent, _, names in os.walk(folder) for name in sorted(names)
        ]
        return [(key_of(path.stem), str(path)) for path in paths if path.suffix.lower() in _SUFFIXES]

    def starting_with(self, prefix: str) -> list[FontFile]:
        paths = [path for key, path in self._files if key.startswith(key_of(prefix))]
        for path in paths:
            if path not in self._described:
                self._described[path] = describe(path)
        return [each for path in paths for each in self._described[path]]

    def family(self, name: str) -> list[FontFile]:
        key = key_of(name)
        candidates = self.starting_with(key[:8] if key.startswith("noto") else key[:4]) if key else []
        return [each for each in candidates if key_of(each.family) == key]

    def japanese(self) -> list[FontFile]:
        for prefix in _JAPANESE_FILES:
            if found := [each for each in self.starting_with(prefix) if each.japanese]:
                return found[:1]
        return [each for each in self.starting_with("") if each.japanese][:1]
