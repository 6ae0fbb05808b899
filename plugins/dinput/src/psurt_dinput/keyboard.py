"""The system keyboard."""

from uuid import UUID

from psurt.sdk import Process
from psurt_dinput.controls import DIDFT_PSHBUTTON, Control, GUID_Key
from psurt_dinput.source import Changes, Source
from psurt_display.api import KEY_NAMES, LAYOUT, Event, KeyEvent

GUID_SysKeyboard = UUID("6f1d2b61-d5a0-11cf-bfc7-444553540000")
DIDEVTYPE_KEYBOARD, DI8DEVTYPE_KEYBOARD = 0x03, 0x13
DIDEVTYPEKEYBOARD_PCENH, DIDEVTYPEKEYBOARD_JAPAN106 = 4, 10

#: Windows' names, where they are not a profile's in capitals.
_NAMES = {
    "escape": "Esc",
    "left-ctrl": "Ctrl",
    "left-shift": "Shift",
    "left-alt": "Alt",
    "left-win": "Left Windows",
    "right-win": "Right Windows",
    "menu": "Application",
    "print-screen": "Prnt Scrn",
    "num-period": "Num Del",
}
_SIGNS = dict(
    zip(
        "minus equals left-bracket right-bracket backslash semicolon apostrophe grave comma period slash "
        "divide multiply plus".split(),
        "-=[]\\;'`,.//*+",
        strict=True,
    )
)


def _key_name(scan: int) -> str:
    name = KEY_NAMES.get(scan, "")
    return _NAMES.get(name) or _SIGNS.get(name) or " ".join(_SIGNS.get(word, word.title()) for word in name.split("-"))


class Keyboard(Source):
    instance_guid = product_guid = GUID_SysKeyboard
    name = "Keyboard"

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        subtype = (DIDEVTYPEKEYBOARD_JAPAN106 if process.options[LAYOUT] == "jp" else DIDEVTYPEKEYBOARD_PCENH) << 8
        self.types = DIDEVTYPE_KEYBOARD | subtype, DI8DEVTYPE_KEYBOARD | subtype
        self.controls = [Control(GUID_Key, DIDFT_PSHBUTTON, scan, scan, _key_name(scan)) for scan in range(256)]

    def current(self) -> Changes:
        return zip(self.controls, self.input.keys, strict=True)

    def changes(self, event: Event) -> Changes:
        return [(self.controls[event.scan], self.input.keys[event.scan])] if isinstance(event, KeyEvent) else ()
