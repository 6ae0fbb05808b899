"""Device contexts: where drawing goes, and with what. Logical units are always pixels."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import attrs

from psurt.sdk import Charset, Process
from psurt_display.api import Rect
from psurt_gdi32.model import stock
from psurt_gdi32.model.objects import BS_NULL, OBJ_DC, Bitmap, Brush, Font, GdiObject, Palette, Pen
from psurt_gdi32.model.shapes import Shape
from psurt_gdi32.model.surface import RGB555_MASKS, RGB_MASKS, Format, Surface, swap_red_blue

if TYPE_CHECKING:
    from psurt_gdi32.model.typeface import Typeface

TRANSPARENT, OPAQUE = 1, 2
PATCOPY, DSTINVERT, SRCCOPY = 0xF00021, 0x550009, 0xCC0020
R2_COPYPEN = 13
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 186: 1257, 204: 1251, 238: 1250}
_PALETTE_INDEX, _DIB_INDEX = 0x0100, 0x10FF


class View(NamedTuple):
    """A surface, where on it the device's origin is, and the part of it that may be drawn on."""

    surface: Surface
    x: int
    y: int
    visible: Rect


@attrs.define
class State:
    """What `SaveDC` saves."""

    bitmap: Bitmap
    brush: Brush
    pen: Pen
    font: Font
    palette: Palette
    text_color: int = 0
    background_color: int = 0xFFFFFF
    brush_color: int = 0xFFFFFF
    pen_color: int = 0
    background_mode: int = OPAQUE
    text_align: int = 0
    character_extra: int = 0
    mix: int = R2_COPYPEN
    stretch_mode: int = 1
    fill_mode: int = 1
    position: tuple[int, int] = (0, 0)
    viewport_origin: tuple[int, int] = (0, 0)
    window_origin: tuple[int, int] = (0, 0)
    brush_origin: tuple[int, int] = (0, 0)
    #: In the device's coordinates.
    clip: Shape | None = None


class DeviceContext(GdiObject):
    """`locate` says where it draws now. Without one it is a memory context, which draws on its bitmap."""

    kind = OBJ_DC

    def __init__(self, process: Process, locate: Callable[[], View] | None = None) -> None:
        objects = process.service(stock.Stock)
        self.state = State(
            objects.typed(stock.DEFAULT_BITMAP, Bitmap),
            objects.typed(stock.WHITE_BRUSH, Brush),
            objects.typed(stock.BLACK_PEN, Pen),
            objects.typed(stock.SYSTEM_FONT, Font),
            objects.typed(stock.DEFAULT_PALETTE, Palette),
        )
        super().__init__(process)
        self.locate = locate
        self.saved: list[State] = []
        #: Between `BeginPaint` and `EndPaint`: what is to be painted.
        self.paint_area: Rect | None = None

    @property
    def view(self) -> View:
        if self.locate:
            return self.locate()
        surface = self.state.bitmap.surface
        return View(surface, 0, 0, Rect() if self.state.bitmap.stock else surface.area)

    @property
    def shift(self) -> tuple[int, int]:
        """From logical coordinates to the device's."""
        (x, y), (window_x, window_y) = self.state.viewport_origin, self.state.window_origin
        return x - window_x, y - window_y

    def drawable(self, view: View) -> Shape:
        """In logical coordinates."""
        visible = view.visible.moved(-view.x, -view.y)
        shape = Shape.of(visible if self.paint_area is None else visible & self.paint_area)
        x, y = self.shift
        return (shape if self.state.clip is None else shape & self.state.clip).moved(-x, -y)

    def clip_box(self) -> Rect:
        return self.drawable(self.view).bounds

    def select_bitmap(self, bitmap: Bitmap) -> None:
        previous, self.state.bitmap = self.state.bitmap, bitmap
        previous.user = None
        bitmap.user = None if bitmap.stock else self
        if previous.doomed:
            previous.release()

    def pixel_of(self, color: int) -> int:
        """A COLORREF as 0xRRGGBB."""
        index = color & 0xFFFF
        if color >> 16 == _PALETTE_INDEX:
            entries = self.state.palette.entries
            color = entries[index if index < len(entries) else 0]
        elif color >> 16 == _DIB_INDEX:
            palette = self.view.surface.format.palette
            return palette[index] if index < len(palette) else 0
        return swap_red_blue(color)

    def fill(self, area: Rect, brush: Brush, operation: int = PATCOPY) -> None:
        from psurt_gdi32.model import painting

        if brush.style != BS_NULL or operation != PATCOPY:
            painting.fill(self, area, brush, operation)

    @property
    def typeface(self) -> "Typeface":
        """The selected font, as the host can draw it."""
        from psurt_gdi32.model.typeface import Typefaces

        return self.process.service(Typefaces).realize(self.state.font.description)

    def text_charset(self, charset: Charset) -> Charset:
        """8-bit text is in the selected font's character set."""
        code_page = _CODE_PAGES.get(self.state.font.description.lfCharSet)
        return Charset(code_page) if code_page and not charset.wide else charset

    def text_width(self, text: str) -> int:
        return sum(self.typeface.advances(text)) + self.state.character_extra * len(text)

    def draw_text(self, x: int, y: int, text: str, clip: Rect | None = None) -> None:
        """With the top left corner of its first cell there."""
        from psurt_gdi32.model import lettering

        lettering.draw(self, x, y, self.typeface.indices(text), clip=clip, align=0)

    def release(self) -> None:
        self.select_bitmap(self.process.service(stock.Stock).typed(stock.DEFAULT_BITMAP, Bitmap))
        super().release()


def guest_surface(process: Process, address: int, width: int, height: int, pitch: int, kind: Format) -> Surface:
    """The memory is checked at each use, since the guest may free it."""
    memory, size = process.memory, pitch * height
    return Surface(width, height, kind, pitch, lambda write: (memory.writable if write else memory.view)(address, size))


def wrap_memory(
    process: Process, address: int, width: int, height: int, pitch: int, bits: int, masks: tuple[int, ...] | None = None
) -> DeviceContext:
    """A context that draws on top-down rows of guest memory, until its `release`.

    `bits` is 16, 24 or 32. `masks` are those of red, green and blue; at 16 bits the default is 555.
    """
    kind = Format(bits, tuple(masks or (RGB555_MASKS if bits == 16 else RGB_MASKS))[:3])
    surface = guest_surface(process, address, width, height, pitch, kind)
    return DeviceContext(process, lambda: View(surface, 0, 0, surface.area))
