"""The US and Japanese keyboard layouts: scan codes, virtual keys and characters.

Scan codes are DirectInput's here, with 0x80 standing for the E0 prefix.
"""

from collections.abc import Sequence

from psurt.sdk import Process, Service
from psurt_display.api import LAYOUT
from psurt_user32.constants import VK

EXTENDED = 0x80
_NUM_LOCK, _PAUSE = 0x45, 0xC5


def _pairs(text: str) -> dict[int, int]:
    return {int(pair[:2], 16): int(pair[3:], 16) for pair in text.split()}


# Where two keys share a virtual key, the first is the one that it maps back to.
_COMMON = _pairs(
    """01:1b 0e:08 0f:09 1c:0d 1d:a2 2a:a0 36:a1 37:6a 38:a4 39:20 3a:14 45:90 46:91 47:24 48:26 49:21 4a:6d
    4b:25 4c:0c 4d:27 4e:6b 4f:23 50:28 51:22 52:2d 53:2e 57:7a 58:7b 64:7c 65:7d 66:7e 9c:0d 9d:a3 b5:6f b7:2c
    b8:a5 c5:13 c7:24 c8:26 c9:21 cb:25 cd:27 cf:23 d0:28 d1:22 d2:2d d3:2e db:5b dc:5c dd:5d
    33:bc 34:be 35:bf 0c:bd"""
)
_COMMON |= {0x3B + index: 0x70 + index for index in range(10)}
_ROWS = {0x02: "1234567890", 0x10: "QWERTYUIOP", 0x1E: "ASDFGHJKL", 0x2C: "ZXCVBNM"}
_COMMON |= {first + index: ord(key) for first, row in _ROWS.items() for index, key in enumerate(row)}
_NUMBER_PAD = _pairs("52:60 4f:61 50:62 51:63 4b:64 4c:65 4d:66 47:67 48:68 49:69 53:6e")
_SCANS = {
    "us": _COMMON | _pairs("0d:bb 1a:db 1b:dd 27:ba 28:de 29:c0 2b:dc 56:e2"),
    "jp": _COMMON | _pairs("0d:de 1a:c0 1b:db 27:bb 28:ba 29:f3 2b:dd 70:f2 73:e2 79:1c 7b:1d 7d:dc"),
}

# What each virtual key types: plain, then with Shift.
_PLAIN = {0x08: "\b\b", 0x09: "\t\t", 0x0D: "\r\r", 0x1B: "\x1b\x1b", 0x20: "  ", 0xBC: ",<", 0xBE: ".>", 0xBF: "/?"}
_PLAIN |= {key: chr(key).lower() + chr(key) for key in range(ord("A"), ord("Z") + 1)}
_PLAIN |= {0xDB: "[{", 0xDC: "\\|", 0xDD: "]}"}
_KEYPAD = {0x60 + digit: str(digit) for digit in range(10)} | {
    0x6A: "**",
    0x6B: "++",
    0x6D: "--",
    0x6E: "..",
    0x6F: "//",
}
_CHARACTERS = {
    "us": _PLAIN
    | {ord(pair[0]): pair for pair in "1! 2@ 3# 4$ 5% 6^ 7& 8* 9( 0)".split()}
    | {0xBA: ";:", 0xBB: "=+", 0xBD: "-_", 0xC0: "`~", 0xDE: "'\"", 0xE2: "\\|"}
    | _KEYPAD,
    "jp": _PLAIN
    | {ord(pair[0]): pair for pair in "1! 2\" 3# 4$ 5% 6& 7' 8( 9) 0".split()}
    | {0xBA: ":*", 0xBB: ";+", 0xBD: "-=", 0xC0: "@`", 0xDE: "^~", 0xE2: "\\_"}
    | _KEYPAD,
}
_CONTROLLED = {0x08: "\x7f", 0x0D: "\n", 0x1B: "\x1b", 0x20: " ", 0xDB: "\x1b", 0xDC: "\x1c", 0xDD: "\x1d"}
_NAMES = {
    int(entry[:2], 16): entry[3:].replace("_", " ")
    for entry in """01:Esc 0e:Backspace 0f:Tab 1c:Enter 1d:Ctrl 2a:Shift 36:Right_Shift 37:Num_* 38:Alt 39:Space
    3a:Caps_Lock 45:Num_Lock 46:Scroll_Lock 47:Num_7 48:Num_8 49:Num_9 4a:Num_- 4b:Num_4 4c:Num_5 4d:Num_6 4e:Num_+
    4f:Num_1 50:Num_2 51:Num_3 52:Num_0 53:Num_Del 9c:Num_Enter 9d:Right_Ctrl b5:Num_/ b7:Prnt_Scrn b8:Right_Alt
    c5:Pause c7:Home c8:Up c9:Page_Up cb:Left cd:Right cf:End d0:Down d1:Page_Down d2:Insert d3:Delete
    db:Left_Windows dc:Right_Windows dd:Application""".split()
}
_LANGUAGES = {"us": 0x0409, "jp": 0x0411}


def either_side(key: int) -> int:
    """`VK_SHIFT` for `VK_LSHIFT` and `VK_RSHIFT`, and so on."""
    return VK.SHIFT + (key - VK.LSHIFT) // 2 if VK.LSHIFT <= key <= VK.RMENU else key


def left_side(key: int) -> int:
    return VK.LSHIFT + 2 * (key - VK.SHIFT) if VK.SHIFT <= key <= VK.MENU else key


def message_scan(scan: int) -> int:
    """Between DirectInput's code and a message's, which disagree on which of Num Lock and Pause is extended."""
    return scan ^ EXTENDED if scan in (_NUM_LOCK, _PAUSE) else scan


class Layout(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        name = process.options[LAYOUT]
        self.language = _LANGUAGES[name]
        self.handle = self.language << 16 | self.language
        self._keys = dict(_SCANS[name])
        self._characters = _CHARACTERS[name]

    def learn(self, scan: int, letter: str) -> None:
        """Follows a host layout that has its letters elsewhere, by swapping two keys."""
        key = ord(letter.upper())
        if scan in self._keys and self._keys[scan] != key:
            self._keys[self.scan_of(key)], self._keys[scan] = self._keys[scan], key

    def key_of(self, scan: int, number_pad: bool = False) -> int:
        return _NUMBER_PAD[scan] if number_pad and scan in _NUMBER_PAD else self._keys.get(scan, 0)

    def scan_of(self, key: int) -> int:
        key = left_side(key)
        return next((scan for scan, each in (*self._keys.items(), *_NUMBER_PAD.items()) if each == key), 0)

    def label(self, key: int) -> str:
        """The character on the key's cap, if any."""
        return self._characters.get(key, "")[:1].upper()

    def name_of(self, scan: int) -> str:
        key = self.key_of(scan)
        return _NAMES.get(scan) or (f"F{key - 0x6F}" if 0x70 <= key <= 0x87 else self.label(key))

    def typed(self, key: int, keys: Sequence[int]) -> str:
        """The character for a key, given the state of the others."""
        shift, control, alt = (keys[each] >= 0x80 for each in (VK.SHIFT, VK.CONTROL, VK.MENU))
        is_letter = ord("A") <= key <= ord("Z")
        if control:
            return "" if alt else chr(key - 0x40) if is_letter else "" if shift else _CONTROLLED.get(key, "")
        index = int(shift != bool(is_letter and keys[VK.CAPITAL] & 1))
        return self._characters.get(key, "")[index : index + 1]

    def stroke_for(self, character: str) -> int:
        """As `VkKeyScan`: a key, with 0x100 for Shift and 0x200 for Ctrl, or -1."""
        for key, characters in self._characters.items():
            if character in characters:
                return key | characters.index(character) << 8
        if character == "\n":
            return 0x20D
        return ord(character) + 0x240 if "\x01" <= character <= "\x1a" else -1
