"""What the player does, as the engine's thread hears of it. Times are those of `time.monotonic`."""

import enum
import time
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from psurt_display.pads import Pad, PadState
    from psurt_display.window import HostWindow


class Button(enum.IntEnum):
    """In DirectInput's order."""

    LEFT, RIGHT, MIDDLE, X1, X2 = range(5)


@attrs.frozen
class Event:
    #: Where it happened, if in a window.
    window: "HostWindow | None" = attrs.field(default=None, kw_only=True)
    time: float = attrs.field(factory=time.monotonic, kw_only=True)


@attrs.frozen
class KeyEvent(Event):
    """`scan` is DirectInput's code: set 1, plus 0x80 for a key with the E0 prefix."""

    scan: int
    down: bool
    repeat: bool = False
    #: The letter that the host's layout has on this key, in lower case, if any.
    letter: str = ""
    #: What the host typed for it, while text input is on.
    text: str = ""
    #: Whether the host's input method took it.
    composing: bool = False
    #: The virtual key, if a guest made the event up and named one.
    key: int = 0


@attrs.frozen
class MotionEvent(Event):
    """`position` is in the window's content, and None in relative mode. The deltas are in the host's units."""

    position: tuple[int, int] | None
    dx: int
    dy: int


@attrs.frozen
class ButtonEvent(Event):
    button: Button
    down: bool


@attrs.frozen
class WheelEvent(Event):
    """A notch is 120. Away from the player and to the right are positive."""

    vertical: int
    horizontal: int = 0


@attrs.frozen
class LeaveEvent(Event):
    """The pointer has left the window."""


@attrs.frozen
class FocusEvent(Event):
    """Before focus is lost, every key and button is released by an event of its own."""

    focused: bool


@attrs.frozen
class CompositionEvent(Event):
    """The input method's unfinished text, which is empty when it gives up."""

    text: str
    cursor: int


@attrs.frozen
class TextEvent(Event):
    """Finished text that no single key typed."""

    text: str


@attrs.frozen
class ResizeEvent(Event):
    """The player has given a resizable window this size."""

    size: tuple[int, int]


@attrs.frozen
class CloseEvent(Event):
    """The player wants the window closed or, with `quit`, the whole program."""

    quit: bool = False


@attrs.frozen
class PadEvent(Event):
    """A pad was plugged in, or its state changed. `state` is None when it was unplugged."""

    pad: "Pad"
    state: "PadState | None"
