"""The `[display]` and `[input]` sections of a profile."""

import re
from collections.abc import Callable
from typing import Any

from psurt.sdk import Option


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x(\d+)", text)
    if not (match and 640 <= int(match[1]) <= 7680 and 480 <= int(match[2]) <= 4320):
        raise ValueError("write it as WIDTHxHEIGHT, from 640x480 to 7680x4320")
    return int(match[1]), int(match[2])


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            raise ValueError(f"choose one of {', '.join(choices)}")
        return text

    return parse


FULL_SCREEN = Option("full-screen", False, "Start with the window filling the screen.", section="display", flag=True)
DESKTOP = Option("desktop", (1920, 1080), "The size of the screen that the program sees.", _size, section="display")
LAYOUT = Option("layout", "us", "The keyboard layout that the program sees.", _one_of("us", "jp"), section="input")
TEXT = Option(
    "text", "auto", "When the host's input method is on.", _one_of("auto", "always", "never"), section="input"
)
KEYS = Option[dict[str, str]]("keys", {}, "What each key acts as.", section="input")
BUTTONS = Option[dict[str, str]]("buttons", {}, "What each mouse button acts as.", section="input")
PAD = Option[dict[str, str]]("pad", {}, "What each pad button or trigger acts as.", section="input")

ALL: list[Option[Any]] = [FULL_SCREEN, DESKTOP, LAYOUT, TEXT, KEYS, BUTTONS, PAD]
