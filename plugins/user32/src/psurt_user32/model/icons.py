"""Icons and cursors, which differ only in having a hot spot."""

import struct
from collections.abc import Callable
from functools import cached_property

from psurt.sdk import Error, Process, WinError
from psurt_display.api import Picture
from psurt_gdi32.api import decode_icon
from psurt_user32.constants import UserError
from psurt_user32.model.handles import UserObject

#: SDL's names for the `IDC_*` cursors.
SYSTEM_CURSORS = {
    32512: "ARROW",
    32513: "IBEAM",
    32514: "WAIT",
    32515: "CROSSHAIR",
    32516: "ARROW",
    32642: "SIZENWSE",
    32643: "SIZENESW",
    32644: "SIZEWE",
    32645: "SIZENS",
    32646: "SIZEALL",
    32648: "NO",
    32649: "HAND",
    32650: "WAITARROW",
    32651: "ARROW",
    32640: "SIZEALL",
    32641: "ARROW",
}
SYSTEM_ICONS = range(32512, 32519)
_ENTRY = struct.Struct("<4B2HI")


class Icon(UserObject):
    """Its picture is decoded when first needed. One of the system's has none."""

    invalid = UserError.INVALID_CURSOR_HANDLE

    def __init__(self, process: Process, decode: Callable[[], Picture | None], *, is_cursor: bool) -> None:
        super().__init__(process)
        self._decode = decode
        self.is_cursor = is_cursor
        self.system_name: str | None = None
        self.shared = False

    @cached_property
    def picture(self) -> Picture | None:
        return self._decode()

    @classmethod
    def from_resource(cls, process: Process, data: bytes, *, is_cursor: bool) -> "Icon":
        """The data of an `RT_ICON`, or of an `RT_CURSOR`, which starts with its hot spot."""
        if len(data) < 16:
            raise WinError(Error.INVALID_DATA)
        hot_spot, image = (struct.unpack_from("<2H", data), data[4:]) if is_cursor else (None, data)
        return cls(process, lambda: decode_icon(image, hot_spot), is_cursor=is_cursor)

    @classmethod
    def from_file(cls, process: Process, data: bytes, width: int) -> "Icon":
        """An .ico or .cur file, or the first frame of an .ani."""
        if data[:4] == b"RIFF":
            data = data[data.find(b"icon", data.find(b"fram")) + 8 :]
        entry = best_entry(data, _ENTRY.size + 4, width)
        *_, x, y, size = _ENTRY.unpack_from(entry)
        start, is_cursor = int.from_bytes(entry[_ENTRY.size :], "little"), data[2] == 2
        image = struct.pack("<2H", x, y) * is_cursor + data[start : start + size]
        return cls.from_resource(process, image, is_cursor=is_cursor)


def best_entry(directory: bytes, entry_size: int, width: int) -> bytes:
    """The entry of an icon directory that is nearest in size, and of those the most colourful."""
    count = int.from_bytes(directory[4:6], "little")
    entries = [directory[at : at + entry_size] for at in range(6, 6 + count * entry_size, entry_size)]
    if directory[:4] not in (b"\0\0\1\0", b"\0\0\2\0") or not entries or len(entries[-1]) < entry_size:
        raise WinError(Error.INVALID_DATA)
    return min(entries, key=lambda entry: (abs((entry[0] or 256) - width), -_ENTRY.unpack_from(entry)[6]))
