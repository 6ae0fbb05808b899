"""Converting between UTF-16 and the code pages, and describing those."""

import unicodedata
from typing import Annotated

from psurt.sdk import (
    BYTE,
    DWORD,
    UINT,
    WORD,
    Charset,
    Error,
    Length,
    Memory,
    Pointer,
    Private,
    Process,
    Ptr,
    Struct,
    WinError,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.text.code_pages import CP_GB18030, CP_SYMBOL, CP_UTF7, CP_UTF8, NAMES, CodePage
from psurt_kernel32.text.locales import Locales

MB_PRECOMPOSED, MB_COMPOSITE, MB_USEGLYPHCHARS, MB_ERR_INVALID_CHARS = 1, 2, 4, 8
WC_DISCARDNS, WC_SEPCHARS, WC_DEFAULTCHAR, WC_ERR_INVALID_CHARS = 0x10, 0x20, 0x40, 0x80
WC_COMPOSITECHECK, WC_NO_BEST_FIT_CHARS = 0x200, 0x400
_COMPOSITE_CHOICES = WC_DISCARDNS | WC_SEPCHARS | WC_DEFAULTCHAR
_MB_FLAGS = {CP_SYMBOL: 0, CP_UTF7: 0, CP_GB18030: MB_ERR_INVALID_CHARS}
_WC_FLAGS = {CP_SYMBOL: 0, CP_UTF7: 0, CP_GB18030: WC_ERR_INVALID_CHARS, CP_UTF8: 0x6F0}
_WC_TABLE_FLAGS = _COMPOSITE_CHOICES | WC_COMPOSITECHECK | WC_NO_BEST_FIT_CHARS
_GLYPHS = dict(enumerate("☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼", 1)) | {0x7F: "⌂"}
_OEM_PAGES = range(437, 870)
UTF16 = Charset(wide=True)


class CPINFO(Struct):
    MaxCharSize: UINT
    DefaultChar: Annotated[bytes, Length(2)]
    LeadByte: Annotated[bytes, Length(12)]


class CPINFOEX(CPINFO):
    UnicodeDefaultChar: WORD
    CodePage: UINT
    CodePageName: Annotated[str, Length(260)]


def read_counted(memory: Memory, address: int, length: int, unit: int) -> bytes:
    """`length` characters, or if it is negative, all of them with the terminator."""
    return memory.read(address, length * unit) if length >= 0 else memory.string(address, unit) + bytes(unit)


def deliver(memory: Memory, data: bytes, address: int, capacity: int, unit: int) -> int:
    """Measures when there is no capacity. A buffer that is too small is filled before the call fails."""
    if capacity:
        memory.write(address, data[: capacity * unit])
        if len(data) > capacity * unit:
            raise WinError(Error.INSUFFICIENT_BUFFER)
    return len(data) // unit


def _check_buffers(source: int, length: int, target: int, capacity: int) -> None:
    if not source or not length or capacity < 0 or (capacity and (not target or source == target)):
        raise WinError(Error.INVALID_PARAMETER)


@kernel32.export(fast_path="widen_ascii")
def MultiByteToWideChar(
    memory: Memory,
    locales: Locales,
    number: UINT,
    flags: DWORD,
    source: Pointer,
    length: int,
    target: Pointer,
    capacity: int,
) -> int:
    _check_buffers(source, length, target, capacity)
    page = locales.code_page(number)
    if flags & ~_MB_FLAGS.get(page.number, 0xF) or (flags & MB_PRECOMPOSED and flags & MB_COMPOSITE):
        raise WinError(Error.INVALID_FLAGS)
    text = page.decode(read_counted(memory, source, length, 1), strict=bool(flags & MB_ERR_INVALID_CHARS))
    if flags & MB_COMPOSITE and not page.covers_unicode:
        text = unicodedata.normalize("NFD", text)
    if flags & MB_USEGLYPHCHARS and page.number in _OEM_PAGES:
        text = text.translate(_GLYPHS)
    return deliver(memory, UTF16.encode(text), target, capacity, 2)


@kernel32.export(fast_path="narrow_ascii")
def WideCharToMultiByte(
    memory: Memory,
    locales: Locales,
    number: UINT,
    flags: DWORD,
    source: Pointer,
    length: int,
    target: Pointer,
    capacity: int,
    default: Pointer,
    used_default: Ptr[bool],
) -> int:
    _check_buffers(source, length, target, capacity)
    page = locales.code_page(number)
    # Programs pass these with CP_ACP, and cannot know that it stands for UTF-8.
    if number in (CP_UTF7, CP_UTF8, CP_SYMBOL) and (default or used_default):
        raise WinError(Error.INVALID_PARAMETER)
    if flags & ~_WC_FLAGS.get(page.number, _WC_TABLE_FLAGS):
        raise WinError(Error.INVALID_FLAGS)
    text = UTF16.decode(read_counted(memory, source, length, 2))
    if flags & (WC_COMPOSITECHECK | _COMPOSITE_CHOICES) and not page.covers_unicode:
        text = _compose(text, flags)
    stand_in = memory.read(default, 1) if default else None
    if stand_in and page.is_lead_byte(stand_in[0]):
        stand_in = memory.read(default, 2)
    data, replaced = page.encode(text, best_fit=not flags & WC_NO_BEST_FIT_CHARS, default=stand_in)
    if replaced and (flags & WC_ERR_INVALID_CHARS or page.number == CP_SYMBOL):
        raise WinError(Error.NO_UNICODE_TRANSLATION)
    used_default.write_optional(replaced)
    if 0 < capacity < len(data):  # no character is cut in two
        memory.write(
            target,
            Charset(page.number).terminated(page.decode(data), capacity + 1)[:-1]
            if page.longest > 1
            else data[:capacity],
        )
        raise WinError(Error.INSUFFICIENT_BUFFER)
    return deliver(memory, data, target, capacity, 1)


def _compose(text: str, flags: int) -> str:
    if not flags & WC_COMPOSITECHECK:
        raise WinError(Error.INVALID_FLAGS)
    letters: list[str] = []
    for letter in unicodedata.normalize("NFC", text):
        if not (letters and unicodedata.combining(letter) and flags & (WC_DISCARDNS | WC_DEFAULTCHAR)):
            letters.append(letter)
        elif flags & WC_DEFAULTCHAR:
            letters[-1] = "\uffff"  # which no code page has
    return "".join(letters)


@kernel32.export()
def GetACP(process: Process) -> UINT:
    return process.ansi.code_page


@kernel32.export()
def GetOEMCP(locales: Locales) -> UINT:
    return locales.oem_code_page


@kernel32.export()
def IsValidCodePage(process: Process, number: UINT) -> bool:
    return number in NAMES or number == process.ansi.code_page


@kernel32.export()
def IsDBCSLeadByte(locales: Locales, byte: Private[BYTE]) -> bool:
    return locales.code_page(0).is_lead_byte(byte)


@kernel32.export()
def IsDBCSLeadByteEx(locales: Locales, number: UINT, byte: Private[BYTE]) -> bool:
    return locales.code_page(number).is_lead_byte(byte)


def _describe(page: CodePage) -> CPINFO:
    if page.number == CP_SYMBOL:
        raise WinError(Error.INVALID_PARAMETER)
    return CPINFO(page.longest, page.encode("?")[0], bytes(byte for pair in page.lead_ranges for byte in pair))


@kernel32.export()
def GetCPInfo(locales: Locales, number: UINT, info: Ptr[CPINFO]) -> None:
    if not info:
        raise WinError(Error.INVALID_PARAMETER)
    info.write(_describe(locales.code_page(number)))


@kernel32.export(text_variants=True)
def GetCPInfoEx(locales: Locales, number: UINT, flags: DWORD, info: Ptr[CPINFOEX]) -> None:
    if flags or not info:
        raise WinError(Error.INVALID_FLAGS if flags else Error.INVALID_PARAMETER)
    page = locales.code_page(number)
    name = f"{page.number:<5} ({NAMES.get(page.number, 'Unnamed')})"
    info.write(CPINFOEX(*vars(_describe(page)).values(), ord(page.replacement), page.number, name))
