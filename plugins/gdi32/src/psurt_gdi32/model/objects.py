"""GDI's objects and their handles."""

from typing import ClassVar, Self

from psurt.sdk import Error, Process, Service, WinError
from psurt_gdi32.model.shapes import Shape
from psurt_gdi32.model.surface import Surface
from psurt_gdi32.structs import LOGFONT

OBJ_PEN, OBJ_BRUSH, OBJ_DC, OBJ_PAL, OBJ_FONT, OBJ_BITMAP, OBJ_REGION, OBJ_MEMDC = 1, 2, 3, 5, 6, 7, 8, 10
BS_SOLID, BS_NULL, BS_HATCHED, BS_PATTERN = range(4)
PS_SOLID, PS_NULL = 0, 5
_QUOTA = 10_000  # Windows' own, for each process
_MOST_BITMAP_BYTES = 1 << 30


class GdiObjects(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.by_handle: dict[int, GdiObject] = {}
        self.bitmap_bytes = 0
        self._serial = 0

    def add(self, target: "GdiObject") -> int:
        if len(self.by_handle) >= _QUOTA:
            raise WinError(Error.NOT_ENOUGH_MEMORY)
        while True:
            self._serial = (self._serial + 1) % (1 << 22)
            handle = (self._serial >> 16) + 1 << 24 | target.kind << 16 | self._serial & 0xFFFF
            if self.by_handle.setdefault(handle, target) is target:
                return handle


class GdiObject:
    """As a parameter it is looked up by its handle, and as a result it is that handle."""

    kind: ClassVar[int]
    #: One of the system's, which cannot be deleted.
    stock = False

    def __init__(self, process: Process) -> None:
        self.process = process
        self.handle = process.service(GdiObjects).add(self)

    def release(self) -> None:
        """Ends its handle. A device context that has it selected goes on using it."""
        self.process.service(GdiObjects).by_handle.pop(self.handle, None)

    @classmethod
    def find(cls, process: Process, handle: int) -> Self | None:
        found = process.service(GdiObjects).by_handle.get(handle)
        return found if isinstance(found, cls) else None

    @classmethod
    def from_guest(cls, process: Process, value: int) -> Self:
        if (found := cls.find(process, value)) is None:
            raise WinError(Error.INVALID_HANDLE)
        return found

    def to_guest(self, process: Process) -> int:
        return self.handle


class Brush(GdiObject):
    kind = OBJ_BRUSH

    def __init__(self, process: Process, color: int, style: int = BS_SOLID, pattern: Surface | None = None) -> None:
        super().__init__(process)
        self.color = color
        self.style = style
        self.pattern = pattern
        self.hatch = 0


class Pen(GdiObject):
    kind = OBJ_PEN

    def __init__(self, process: Process, color: int, style: int = PS_SOLID, width: int = 0) -> None:
        super().__init__(process)
        self.color = color
        self.style = style
        self.width = width


class Font(GdiObject):
    kind = OBJ_FONT

    def __init__(self, process: Process, description: LOGFONT) -> None:
        super().__init__(process)
        self.description = description


class Region(GdiObject):
    kind = OBJ_REGION

    def __init__(self, process: Process, shape: Shape) -> None:
        super().__init__(process)
        self.shape = shape


class Palette(GdiObject):
    kind = OBJ_PAL

    def __init__(self, process: Process, entries: list[int]) -> None:
        super().__init__(process)
        #: `PALETTEENTRY` structures, which read as COLORREFs.
        self.entries = entries


class Bitmap(GdiObject):
    """A DIB section has an `address`."""

    kind = OBJ_BITMAP

    def __init__(self, process: Process, surface: Surface, address: int = 0) -> None:
        objects = process.service(GdiObjects)
        self._cost = 0 if address else surface.pitch * surface.height
        if objects.bitmap_bytes + self._cost > _MOST_BITMAP_BYTES:
            raise WinError(Error.NOT_ENOUGH_MEMORY)
        super().__init__(process)
        objects.bitmap_bytes += self._cost
        self.surface = surface
        self.address = address
        self.compression = 0
        #: The device context that it is selected into. Deleting it then takes effect when it leaves.
        self.user: GdiObject | None = None
        self.doomed = False

    def release(self) -> None:
        self.doomed = True
        if not self.user and self.find(self.process, self.handle):
            super().release()
            self.process.service(GdiObjects).bitmap_bytes -= self._cost
            if self.address:
                self.process.space.release(self.address)
