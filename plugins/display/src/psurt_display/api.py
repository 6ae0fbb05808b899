"""The display and input, for other plugins. Importing this loads no SDL.

`Screen` (the virtual monitor) and `Input` (keyboard, mouse, events) are services of a process.
`Pads` and `Display` (message boxes, the clipboard) are services of the run.
"""

from psurt_display.display import Display
from psurt_display.events import (
    Button,
    ButtonEvent,
    CloseEvent,
    CompositionEvent,
    Event,
    FocusEvent,
    KeyEvent,
    LeaveEvent,
    MotionEvent,
    PadEvent,
    ResizeEvent,
    TextEvent,
    WheelEvent,
)
from psurt_display.geometry import Rect, letterbox
from psurt_display.input import Input
from psurt_display.keys import KEY_NAMES
from psurt_display.options import LAYOUT, TEXT
from psurt_display.pads import Pad, PadButton, Pads, PadState
from psurt_display.screen import Mode, Screen
from psurt_display.window import HostWindow, Picture

__all__ = [
    "KEY_NAMES",
    "LAYOUT",
    "TEXT",
    "Button",
    "ButtonEvent",
    "CloseEvent",
    "CompositionEvent",
    "Display",
    "Event",
    "FocusEvent",
    "HostWindow",
    "Input",
    "KeyEvent",
    "LeaveEvent",
    "Mode",
    "MotionEvent",
    "Pad",
    "PadButton",
    "PadEvent",
    "PadState",
    "Pads",
    "Picture",
    "Rect",
    "ResizeEvent",
    "Screen",
    "TextEvent",
    "WheelEvent",
    "letterbox",
]
