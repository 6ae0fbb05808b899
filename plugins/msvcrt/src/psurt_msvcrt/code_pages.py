"""The multibyte code page of the _mbs functions, which starts as the ANSI one whatever the locale."""

import unicodedata
from functools import cache

from psurt.sdk import DWORD, Private, WinError
from psurt_kernel32.api.text import CodePage, Locales, character_type, code_page, lower, upper
from psurt_msvcrt.declarations import export, internal
from psurt_msvcrt.errors import EINVAL, CrtError
from psurt_msvcrt.locales import LC_CTYPE, chosen, encode_exactly
from psurt_msvcrt.runtime import Runtime

_MS, _MP, _M1, _M2, _SBUP, _SBLOW = (1 << bit for bit in range(6))
MB_CP_OEM, MB_CP_ANSI, MB_CP_LOCALE = -2, -3, -4
_SHIFT_JIS = 932
_TRAIL_RANGES = {
    932: ((0x40, 0x7E), (0x80, 0xFC)),
    936: ((0x40, 0xFE),),
    949: ((0x41, 0xFE),),
    950: ((0x40, 0x7E), (0xA1, 0xFE)),
}


def _tables(page: CodePage) -> tuple[bytes, bytes]:
    """`_mbctype` and `_mbcasemap`."""
    flags, other_case = bytearray(256), bytearray(256)
    letters = page.decode(bytes(range(256 if page.longest == 1 else 128)))
    for byte, letter in enumerate(letters):
        if (other := letter.swapcase()) != letter and len(other) == 1 and other in letters:
            flags[byte], other_case[byte] = _SBUP if letter.isupper() else _SBLOW, letters.index(other)
    trails = _TRAIL_RANGES.get(page.number, ((1, 0xFE),) if page.lead_ranges else ())
    marked = [(_M1, page.lead_ranges), (_M2, trails)]
    if page.number == _SHIFT_JIS:  # half-width katakana, and their punctuation
        marked += [(_MS, ((0xA6, 0xDF),)), (_MP, ((0xA1, 0xA5),))]
    for flag, ranges in marked:
        for first, last in ranges:
            flags[first : last + 1] = (each | flag for each in flags[first : last + 1])
    return b"\0" + flags, bytes(other_case)


@export(fails=-1)
def _setmbcp(crt: Runtime, number: int) -> None:
    if number == MB_CP_LOCALE:
        number = chosen(crt, LC_CTYPE).code_page
    elif number in (MB_CP_OEM, MB_CP_ANSI):
        number = crt.process.ansi.code_page if number == MB_CP_ANSI else crt.process.service(Locales).oem_code_page
    try:
        types, cases = _tables(code_page(number or 20127))
    except WinError:
        raise CrtError(EINVAL) from None
    crt.set("multibyte_code_page", number)
    crt.memory.write(crt.address("_mbctype"), types)
    crt.memory.write(crt.address("_mbcasemap"), cases)


def start_with_ansi(crt: Runtime) -> None:
    _setmbcp(crt, MB_CP_ANSI)


@export()
def _getmbcp(crt: Runtime) -> int:
    number = crt.get("multibyte_code_page")
    return number if number and code_page(number).lead_ranges else 0


@cache
def _full_width() -> dict[int, int]:
    """Shift JIS's double-byte character for each single-byte one."""
    special = {" ": "　", '"': "”", "'": "’", "\\": "￥", "`": "‘", "~": "￣", "ﾞ": "゛", "ﾟ": "゜"}
    pairs = {}
    for byte in (*range(0x20, 0x7F), *range(0xA1, 0xE0)):
        letter = bytes([byte]).decode("cp932")
        full = special.get(letter) or (chr(byte + 0xFEE0) if byte < 0x80 else unicodedata.normalize("NFKC", letter))
        pairs[byte] = int.from_bytes(full.encode("cp932"), "big")
    return pairs


@export("_mbbtombc", "_mbbtombc_l")
def _mbbtombc(crt: Runtime, byte: Private[DWORD]) -> Private[DWORD]:
    return _full_width().get(byte, byte) if _getmbcp(crt) == _SHIFT_JIS else byte


@export("_mbctombb", "_mbctombb_l")
def _mbctombb(crt: Runtime, pair: Private[DWORD]) -> Private[DWORD]:
    return next((byte for byte, full in _full_width().items() if full == pair and _getmbcp(crt) == _SHIFT_JIS), pair)


def _letter(page: CodePage, pair: int) -> str:
    return page.decode((pair & 0xFFFF).to_bytes(2, "big"))[0]


@internal
def classify_pair(number: DWORD, pair: Private[DWORD]) -> DWORD:
    return character_type(_letter(code_page(number), pair))


@internal
def change_pair_case(number: DWORD, pair: Private[DWORD], to_upper: bool) -> Private[DWORD]:
    page = code_page(number or 20127)
    letter = _letter(page, pair)
    changed = (upper if to_upper else lower)(letter)
    data = encode_exactly(page, changed) if changed != letter and page.lead_ranges else None
    return int.from_bytes(data, "big") if data and len(data) == 2 else pair
