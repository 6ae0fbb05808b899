"""Rectangles of pixels, in the host's memory or the guest's."""

from collections.abc import Callable

import attrs

from psurt.sdk import Error, WinError
from psurt_display.api import Picture, Rect

RGB_MASKS, RGB555_MASKS = (0xFF0000, 0xFF00, 0xFF), (0x7C00, 0x3E0, 0x1F)
BLACK_AND_WHITE = (0, 0xFFFFFF)
_MOST_BYTES = 1 << 28


def swap_red_blue(color: int) -> int:
    """Between a COLORREF and a pixel's 0xRRGGBB."""
    return (color & 0xFF) << 16 | color & 0xFF00 | color >> 16 & 0xFF


@attrs.frozen
class Format:
    bits: int = 32
    #: Of red, green and blue, above 8 bits.
    masks: tuple[int, ...] = RGB_MASKS
    #: 0xRRGGBB for each index, at 8 bits or fewer.
    palette: tuple[int, ...] = ()

    def pitch(self, width: int, alignment: int = 4) -> int:
        return -(-width * self.bits // (8 * alignment)) * alignment


@attrs.define(eq=False)
class Surface:
    width: int
    height: int
    format: Format
    pitch: int
    #: Gives the bytes. Its argument says whether they will be written.
    data: Callable[[bool], memoryview]
    bottom_up: bool = False
    on_change: Callable[[], object] = lambda: None

    @classmethod
    def allocate(cls, width: int, height: int, pixel_format: Format, alignment: int = 4) -> "Surface":
        pitch = pixel_format.pitch(width, alignment)
        if pitch * height > _MOST_BYTES:
            raise WinError(Error.NOT_ENOUGH_MEMORY)
        view = memoryview(bytearray(pitch * height))
        return cls(width, height, pixel_format, pitch, lambda _: view)

    @classmethod
    def blank(cls, width: int, height: int, previous: "Surface | None" = None) -> "Surface":
        """A black one of 32 bits, with as much of an earlier one as fits."""
        surface = cls.allocate(width, height, Format())
        if previous:
            old, new, size = previous.data(False), surface.data(True), min(previous.pitch, surface.pitch)
            for y in range(min(height, previous.height)):
                new[y * surface.pitch :][:size] = old[y * previous.pitch :][:size]
        return surface

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def picture(self) -> Picture:
        """A copy of one that `blank` made."""
        return Picture(self.width, self.height, bytes(self.data(False)))
