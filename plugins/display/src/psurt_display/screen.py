"""The one monitor that a program sees. The host's own mode is never changed."""

from typing import NamedTuple

from psurt.sdk import Process, Service
from psurt_display.geometry import Rect
from psurt_display.options import DESKTOP

_USUAL_SIZES = (
    *((640, 480), (720, 480), (800, 600), (1024, 768), (1152, 864), (1280, 720), (1280, 768), (1280, 800)),
    *((1280, 960), (1280, 1024), (1360, 768), (1366, 768), (1440, 900), (1600, 900), (1600, 1200), (1680, 1050)),
    *((1920, 1080), (1920, 1200), (2560, 1440), (2560, 1600), (3840, 2160)),
)


class Mode(NamedTuple):
    width: int
    height: int
    bits: int = 32
    refresh: int = 60


class Screen(Service):
    """`modes` lists each size at 16 and at 32 bits, smallest first. user32 changes `mode`."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.desktop_mode = self.mode = Mode(*process.options[DESKTOP])
        widest, tallest = process.options[DESKTOP]
        sizes = {size for size in _USUAL_SIZES if size[0] <= widest and size[1] <= tallest} | {(widest, tallest)}
        self.modes = [Mode(width, height, bits) for bits in (16, 32) for width, height in sorted(sizes)]

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.mode.width, self.mode.height)
