"""Shows one message box, as a program of its own: JSON in, and the chosen button's index out.

SDL holds its caller's thread until the box is closed. In psurt's own process that would freeze
its windows, the hot keys and Ctrl-C.
"""

import ctypes
import json
import sys

from psurt_display.sdl.library import sdl


def show(title: str, text: str, kind: str, buttons: list[str], default: int) -> int | None:
    flags = [sdl.SDL_MESSAGEBOX_BUTTON_RETURNKEY_DEFAULT * (index == default) for index in range(len(buttons))]
    labels = [label.encode() for label in buttons]
    entries = (sdl.SDL_MessageBoxButtonData * len(buttons))(*zip(flags, range(len(buttons)), labels, strict=True))
    style = getattr(sdl, f"SDL_MESSAGEBOX_{kind.upper()}") | sdl.SDL_MESSAGEBOX_BUTTONS_LEFT_TO_RIGHT
    words = title.encode(errors="replace"), text.encode(errors="replace")
    box = sdl.SDL_MessageBoxData(style, None, *words, len(buttons), entries, None)
    chosen = ctypes.c_int(-1)
    return None if sdl.SDL_ShowMessageBox(box, chosen) else chosen.value


if __name__ == "__main__":
    print(show(*json.load(sys.stdin)))
