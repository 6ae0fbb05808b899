"""Raw input: who has registered for it, and the records behind `WM_INPUT`."""

import struct
from typing import NamedTuple

from psurt.sdk import Process, Service
from psurt_user32.constants import QS, WM
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.queue import Message
from psurt_user32.model.window import Window

RIM_TYPEMOUSE, RIM_TYPEKEYBOARD = 0, 1
RIDEV_REMOVE, RIDEV_NOLEGACY, RIDEV_INPUTSINK = 0x1, 0x30, 0x100
HEADER_SIZE = 16
#: By type: each device's handle, and its HID page and usage.
DEVICES = {RIM_TYPEMOUSE: 0x10003, RIM_TYPEKEYBOARD: 0x10005}
_USAGES = {RIM_TYPEMOUSE: (1, 2), RIM_TYPEKEYBOARD: (1, 6)}
_KEPT = 4096


class Registration(NamedTuple):
    flags: int
    window: Window | None


class RawInput(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._desktop = process.service(Desktop)
        self.registrations: dict[tuple[int, int], Registration] = {}
        #: The latest `RAWINPUT` structures, by handle.
        self.records: dict[int, bytes] = {}
        self._last = 0

    def registration(self, kind: int) -> Registration | None:
        return self.registrations.get(_USAGES[kind]) or self.registrations.get((1, 0))

    def silences(self, kind: int) -> bool:
        """Whether the device's ordinary messages are turned off."""
        found = self.registration(kind)
        return bool(found and found.flags & RIDEV_NOLEGACY == RIDEV_NOLEGACY)

    def key(self, scan: int, key: int, number: int) -> None:
        flags = (number in (WM.KEYUP, WM.SYSKEYUP)) | (scan >= 0x80) << 1
        self._queue(RIM_TYPEKEYBOARD, struct.pack("<4H2I", scan & 0x7F, flags, 0, key, number, 0))

    def mouse(self, *, dx: int = 0, dy: int = 0, buttons: int = 0, wheel: int = 0) -> None:
        words = dx & 0xFFFF_FFFF, dy & 0xFFFF_FFFF
        self._queue(RIM_TYPEMOUSE, struct.pack("<H2x2H4I", 0, buttons, wheel & 0xFFFF, 0, *words, 0))

    def _queue(self, kind: int, data: bytes) -> None:
        if not (found := self.registration(kind)):
            return
        window, in_background = found.window or self._desktop.focus, self._desktop.foreground is None
        if not window or window.destroyed or (in_background and not found.flags & RIDEV_INPUTSINK):
            return
        self._last += 1
        self.records.pop(self._last - _KEPT, None)
        header = struct.pack("<4I", kind, HEADER_SIZE + len(data), DEVICES[kind], in_background)
        self.records[self._last] = header + data
        window.queue.add_input(Message(window, WM.INPUT, int(in_background), self._last, QS.RAWINPUT))
