"""The system mouse."""

from uuid import UUID

from psurt.sdk import Process
from psurt_dinput.controls import AXIS_GUIDS, DIDFT_PSHBUTTON, DIDFT_RELAXIS, Control, GUID_Button
from psurt_dinput.source import Changes, Source
from psurt_display.api import ButtonEvent, Event, MotionEvent, WheelEvent

GUID_SysMouse = UUID("6f1d2b60-d5a0-11cf-bfc7-444553540000")
WHEEL_DELTA = 120
_NO_LIMITS = (-0x8000_0000, 0x7FFF_FFFF)
_BUTTONS, _BUTTONS_OFFSET = 8, 12


class Mouse(Source):
    instance_guid = product_guid = GUID_SysMouse
    name = "Mouse"
    types = 0x0202, 0x0212  # a traditional mouse

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.relative = True
        axes = [
            Control(AXIS_GUIDS[index], DIDFT_RELAXIS, index, 4 * index, name, range=_NO_LIMITS, granularity=step)
            for index, (name, step) in enumerate((("X-axis", 1), ("Y-axis", 1), ("Wheel", WHEEL_DELTA)))
        ]
        self.controls = axes + [
            Control(GUID_Button, DIDFT_PSHBUTTON, len(axes) + index, _BUTTONS_OFFSET + index, f"Button {index}")
            for index in range(_BUTTONS)
        ]

    def current(self) -> Changes:
        return zip(self.controls, (self.input.x, self.input.y, self.input.wheel, *self.input.buttons), strict=True)

    def changes(self, event: Event) -> Changes:
        return self.current() if isinstance(event, MotionEvent | ButtonEvent | WheelEvent) else ()

    def acquire(self) -> None:
        super().acquire()
        self.input.set_relative(self, self.exclusive)

    def unacquire(self) -> None:
        super().unacquire()
        self.input.set_relative(self, False)
