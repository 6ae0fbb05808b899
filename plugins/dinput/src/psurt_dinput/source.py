"""What every input device does, apart from COM: acquisition, the caller's state, and buffered events."""

import contextlib
import itertools
import struct
import time
from collections import deque
from collections.abc import Iterable, Sequence
from uuid import UUID

from psurt.sdk import Event, Process, Service, WinError
from psurt_dinput.controls import DIDFT_AXIS, DIDFT_BUTTON, ID_MASK, Control, Wanted, lay_out
from psurt_dinput.dll import DIERR
from psurt_display import api as display
from psurt_kernel32.api.system import Clock
from psurt_user32.api import Desktop, Window

DIPH_DEVICE, DIPH_BYOFFSET, DIPH_BYID, DIPH_BYUSAGE = range(4)
#: `DIDEVICEOBJECTDATA`, whose last field came with DirectX 8.
RECORD = struct.Struct("<5I")
_WORD = struct.Struct("<I")
_MASK = 0xFFFF_FFFF
_MOST_BUFFERED = 0x4000

Changes = Iterable[tuple[Control, int]]


class Sequencer(Service):
    """Numbers the events of all devices, so that a game can put them in order."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.numbers = itertools.count(1)


class Source:
    """A subclass lists its controls, and says how the player's events change them."""

    instance_guid: UUID
    product_guid: UUID
    name: str
    #: `dwDevType` before DirectX 8, and since.
    types: tuple[int, int]
    usage = (0, 0)
    has_rumble = False

    def __init__(self, process: Process) -> None:
        self.process = process
        self.input = process.service(display.Input)
        self.controls: list[Control] = []
        self.acquired = self.exclusive = self.relative = False
        self.buffer_size = 0
        #: The window that must be in the foreground, if any.
        self.window: Window | None = None
        self.event_handle = 0
        self._state: bytearray | None = None
        self._axes: list[Control] = []
        self._records: deque[bytes] = deque()
        self._overflowed = self._lost = False
        self._clock = process.service(Clock)
        self._numbers = process.service(Sequencer).numbers

    @property
    def attached(self) -> bool:
        return True

    def current(self) -> Changes:
        """Every control's value now."""
        raise NotImplementedError

    def changes(self, event: display.Event) -> Changes:
        raise NotImplementedError

    def find(self, how: int, key: int) -> Control:
        """A control by its offset, its type or its HID usage."""
        if how not in (DIPH_BYOFFSET, DIPH_BYID, DIPH_BYUSAGE):
            raise WinError(DIERR.INVALIDPARAM)
        for control in self.controls:
            if how == DIPH_BYOFFSET:
                found = key == control.offset
            elif how == DIPH_BYID:
                found = (key & ID_MASK) >> 8 == control.instance and bool(key & control.kind)
            else:
                found = key != 0 and divmod(key, 0x10000) == control.usage
            if found:
                return control
        raise WinError(DIERR.NOTFOUND)

    def set_format(self, wanted: Sequence[Wanted], size: int) -> None:
        self._state = lay_out(self.controls, wanted, size)
        self._axes = [each for each in self.controls if each.kind & DIDFT_AXIS and each.offset is not None]
        self._records.clear()

    def acquire(self) -> None:
        if self._state is None:
            raise WinError(DIERR.INVALIDPARAM)
        desktop = self.process.service(Desktop)
        if self.window and self.window.root is not desktop.foreground:
            raise WinError(DIERR.OTHERAPPHASPRIO)
        if not self.attached:
            raise WinError(DIERR.UNPLUGGED)
        self.acquired, self._lost = True, False
        self.input.listeners.append(self._hear)
        desktop.focus_listeners.append(self._foreground_changed)
        self.resample()

    def unacquire(self) -> None:
        self._lost = False
        if self.acquired:
            self.acquired = False
            self.input.listeners.remove(self._hear)
            self.process.service(Desktop).focus_listeners.remove(self._foreground_changed)

    def lose(self) -> None:
        self.unacquire()
        self._lost = True
        self._signal()

    def resample(self) -> None:
        """Takes the controls' values afresh, without events."""
        for control, value in self.current() if self.acquired else ():
            control.value = control.reported = value
            self._store(control, value)

    def catch_up(self) -> None:
        """Hears what the player has done, and fails unless the device is still acquired."""
        self.process.loop.poll()
        if not self.acquired:
            lost, self._lost = self._lost, False
            raise WinError(DIERR.INPUTLOST if lost else DIERR.NOTACQUIRED)

    def read_state(self, size: int) -> bytearray:
        self.catch_up()
        if self._state is None or size != len(self._state):
            raise WinError(DIERR.INVALIDPARAM)
        for axis in self._axes if self.relative else ():
            self._store(axis, axis.value - axis.reported)
            axis.reported = axis.value
        return self._state

    def peek(self, count: int) -> tuple[list[bytes], bool]:
        """The oldest records, and whether any have been lost."""
        if not self.buffer_size:
            raise WinError(DIERR.NOTBUFFERED)
        self.catch_up()
        return list(itertools.islice(self._records, count)), self._overflowed

    def consume(self, count: int) -> None:
        for _ in range(count):
            self._records.popleft()
        self._overflowed = False

    def set_buffer_size(self, size: int) -> None:
        self.buffer_size, self._overflowed = size, False
        self._records.clear()

    def _hear(self, event: display.Event) -> None:
        changed = [(control, value) for control, value in self.changes(event) if value != control.value]
        if not (changed and self.acquired):
            return
        waited = int((time.monotonic() - event.time) * 1000)
        stamp, number = self._clock.milliseconds() - waited & _MASK, next(self._numbers) & _MASK
        for control, value in changed:
            data = value - control.value if self.relative and control.kind & DIDFT_AXIS else value
            control.value = value
            self._store(control, value)
            if control.offset is None or not self.buffer_size:
                continue
            # The buffer is a ring, which holds one record fewer than its size.
            if len(self._records) < max(min(self.buffer_size, _MOST_BUFFERED) - 1, 1):
                self._records.append(RECORD.pack(control.offset, data & _MASK, stamp, number, control.application_data))
            else:
                self._overflowed = True
        self._signal()

    def _store(self, control: Control, value: int) -> None:
        if control.offset is None or self._state is None:
            return
        if control.kind & DIDFT_BUTTON:
            self._state[control.offset] = value
        else:
            _WORD.pack_into(self._state, control.offset, value & _MASK)

    def _foreground_changed(self, foreground: Window | None) -> None:
        if self.window and self.window.root is not foreground:
            self.lose()

    def _signal(self) -> None:
        if self.event_handle:
            with contextlib.suppress(WinError):  # the game has closed it
                self.process.handles.get(self.event_handle, Event).set()
