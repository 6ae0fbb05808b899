"""The stock objects, made when first asked for."""

from typing import TypeVar

from psurt.sdk import Process, Service
from psurt_gdi32.model.objects import BS_NULL, PS_NULL, Bitmap, Brush, Font, GdiObject, Palette, Pen
from psurt_gdi32.model.surface import BLACK_AND_WHITE, Format, Surface
from psurt_gdi32.structs import LOGFONT

G = TypeVar("G", bound=GdiObject)
WHITE_BRUSH, NULL_BRUSH, BLACK_PEN, NULL_PEN, SYSTEM_FONT, DEFAULT_PALETTE = 0, 5, 7, 8, 13, 15
DC_BRUSH, DC_PEN, DEFAULT_BITMAP = 18, 19, 21
MONOCHROME = Format(1, palette=BLACK_AND_WHITE)
#: The twenty static colours, as COLORREFs.
SYSTEM_PALETTE = [
    int(color, 16)
    for color in """000000 000080 008000 008080 800000 800080 808000 c0c0c0 c0dcc0 f0caa6
    f0fbff a4a0a0 808080 0000ff 00ff00 00ffff ff0000 ff00ff ffff00 ffffff""".split()
]
_BRUSHES = {0: 0xFFFFFF, 1: 0xC0C0C0, 2: 0x808080, 3: 0x404040, 4: 0, NULL_BRUSH: 0, DC_BRUSH: 0xFFFFFF}
_PENS = {6: 0xFFFFFF, BLACK_PEN: 0, NULL_PEN: 0, DC_PEN: 0}
# Name, height, weight, and pitch and family.
_FONTS = {
    10: ("Terminal", 12, 400, 0x31),
    11: ("Courier", 12, 400, 0x31),
    12: ("MS Sans Serif", 12, 400, 0x22),
    SYSTEM_FONT: ("System", 16, 700, 0x22),
    14: ("System", 16, 700, 0x22),
    16: ("Fixedsys", 15, 400, 0x31),
    17: ("MS Shell Dlg", -11, 400, 0x22),
}
SHIFTJIS_CHARSET = 128


class Stock(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._made: dict[int, GdiObject] = {}

    def get(self, index: int) -> GdiObject | None:
        if index not in self._made and (made := self._make(index)):
            made.stock = True
            self._made[index] = made
        return self._made.get(index)

    def typed(self, index: int, kind: type[G]) -> G:
        found = self.get(index)
        assert isinstance(found, kind)
        return found

    def _make(self, index: int) -> GdiObject | None:
        process = self.process
        if index in _BRUSHES:
            return Brush(process, _BRUSHES[index], BS_NULL * (index == NULL_BRUSH))
        if index in _PENS:
            return Pen(process, _PENS[index], PS_NULL * (index == NULL_PEN))
        if index in _FONTS:
            name, height, weight, pitch = _FONTS[index]
            description = LOGFONT(lfHeight=height, lfWeight=weight, lfPitchAndFamily=pitch, lfFaceName=name)
            description.lfCharSet = SHIFTJIS_CHARSET * (process.ansi.code_page == 932)
            return Font(process, description)
        if index == DEFAULT_PALETTE:
            return Palette(process, list(SYSTEM_PALETTE))
        return Bitmap(process, Surface.allocate(1, 1, MONOCHROME, 2)) if index == DEFAULT_BITMAP else None
