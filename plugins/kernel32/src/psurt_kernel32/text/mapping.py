"""Comparing, searching, classifying and mapping strings."""

import struct
import unicodedata
from collections.abc import Callable
from typing import Literal

from psurt.sdk import DWORD, Charset, Error, Memory, Name, Pointer, Thread, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.text import characters, collation
from psurt_kernel32.text.characters import code_units, lower, upper
from psurt_kernel32.text.collation import COMPARISON_FLAGS, NORM_IGNORENONSPACE, NORM_IGNORESYMBOLS
from psurt_kernel32.text.conversion import UTF16, deliver, read_counted
from psurt_kernel32.text.locale_info import LOCALE_USE_CP_ACP, charset_of, encode
from psurt_kernel32.text.locales import Locale, Locales

CSTR_EQUAL = 2
LCMAP_LOWERCASE, LCMAP_UPPERCASE, LCMAP_TITLECASE, LCMAP_SORTKEY, LCMAP_BYTEREV = 0x100, 0x200, 0x300, 0x400, 0x800
LCMAP_HIRAGANA, LCMAP_KATAKANA, LCMAP_HALFWIDTH, LCMAP_FULLWIDTH, LCMAP_LINGUISTIC_CASING = (
    1 << n for n in range(20, 25)
)
MAP_FOLDCZONE, MAP_PRECOMPOSED, MAP_COMPOSITE, MAP_FOLDDIGITS, MAP_EXPAND_LIGATURES = 0x10, 0x20, 0x40, 0x80, 0x2000
FIND_STARTSWITH, FIND_ENDSWITH, FIND_FROMSTART, FIND_FROMEND = (1 << bit for bit in range(20, 24))
_KANA, _WIDTHS = LCMAP_HIRAGANA | LCMAP_KATAKANA, LCMAP_HALFWIDTH | LCMAP_FULLWIDTH
_REMOVALS = NORM_IGNORENONSPACE | NORM_IGNORESYMBOLS
_MAPPINGS = LCMAP_TITLECASE | LCMAP_BYTEREV | _KANA | _WIDTHS | LCMAP_LINGUISTIC_CASING | _REMOVALS
_FOLDINGS = MAP_FOLDCZONE | MAP_PRECOMPOSED | MAP_COMPOSITE | MAP_FOLDDIGITS | MAP_EXPAND_LIGATURES
_RIGHT_TO_LEFT_HINT = 0x1000_0000
_LIGATURES = str.maketrans(
    dict(zip("ÆæŒœßÞþĲĳﬀﬁﬂﬃﬄ", "AE ae OE oe ss TH th IJ ij ff fi fl ffi ffl".split(), strict=True))
)
_CLASSIFIERS: dict[int, Callable[[str], int]] = {
    1: characters.character_type,
    2: characters.direction_type,
    4: characters.processing_type,
}
_NORMAL_FORMS: dict[int, Literal["NFC", "NFD", "NFKC", "NFKD"]] = {1: "NFC", 2: "NFD", 5: "NFKC", 6: "NFKD"}


def _text(memory: Memory, charset: Charset, address: int, length: int) -> str:
    if not address:
        raise WinError(Error.INVALID_PARAMETER)
    return charset.read(memory, address, length)


def _source(memory: Memory, charset: Charset, address: int, length: int) -> str:
    """Text to be mapped, which includes the terminator if the length is negative."""
    if not (address and length):
        raise WinError(Error.INVALID_PARAMETER)
    return charset.decode(read_counted(memory, address, length, charset.unit))


def _check_target(target: int, capacity: int) -> None:
    if capacity < 0 or (capacity and not target):
        raise WinError(Error.INSUFFICIENT_BUFFER if capacity > 0 else Error.INVALID_PARAMETER)


def _compare(flags: int, left: str, right: str) -> int:
    if flags & ~(COMPARISON_FLAGS | LOCALE_USE_CP_ACP | _RIGHT_TO_LEFT_HINT):
        raise WinError(Error.INVALID_FLAGS)
    return CSTR_EQUAL + collation.compare(left, right, flags)


@kernel32.export(text_variants=True)
def CompareString(
    memory: Memory,
    charset: Charset,
    locales: Locales,
    lcid: DWORD,
    flags: DWORD,
    left: Pointer,
    left_length: int,
    right: Pointer,
    right_length: int,
) -> int:
    charset = charset_of(locales.by_id(lcid), charset, flags)
    return _compare(flags, _text(memory, charset, left, left_length), _text(memory, charset, right, right_length))


@kernel32.export(wide=True)
def CompareStringEx(
    memory: Memory,
    locales: Locales,
    locale: Name | None,
    flags: DWORD,
    left: Pointer,
    left_length: int,
    right: Pointer,
    right_length: int,
    version: Pointer,
    reserved: Pointer,
    handle: DWORD,
) -> int:
    locales.by_name(locale)
    return _compare(flags, _text(memory, UTF16, left, left_length), _text(memory, UTF16, right, right_length))


def _ordinal(memory: Memory, address: int, length: int, ignore_case: bool) -> str:
    text = code_units(_text(memory, UTF16, address, length))
    return upper(text) if ignore_case else text


@kernel32.export()
def CompareStringOrdinal(
    memory: Memory, left: Pointer, left_length: int, right: Pointer, right_length: int, ignore_case: bool
) -> int:
    first, second = _ordinal(memory, left, left_length, ignore_case), _ordinal(memory, right, right_length, ignore_case)
    return CSTR_EQUAL + (first > second) - (first < second)


def _find(flags: int, text: str, wanted: str) -> int:
    if flags & FIND_STARTSWITH:
        return 0 if text.startswith(wanted) else -1
    if flags & FIND_ENDSWITH:
        return len(text) - len(wanted) if text.endswith(wanted) else -1
    return text.rfind(wanted) if flags & FIND_FROMEND else text.find(wanted)


@kernel32.export(fails=-1)
def FindStringOrdinal(
    thread: Thread,
    memory: Memory,
    flags: DWORD,
    text: Pointer,
    length: int,
    wanted: Pointer,
    wanted_length: int,
    ignore_case: bool,
) -> int:
    thread.last_error = Error.SUCCESS
    return _find(
        flags, _ordinal(memory, text, length, ignore_case), _ordinal(memory, wanted, wanted_length, ignore_case)
    )


def _strip(text: str, categories: tuple[str, ...]) -> str:
    return "".join(letter for letter in text if not unicodedata.category(letter).startswith(categories))


def _convert(locale: Locale, flags: int, text: str) -> str:
    if flags & NORM_IGNORENONSPACE:
        text = unicodedata.normalize("NFC", _strip(unicodedata.normalize("NFD", text), ("Mn",)))
    if flags & NORM_IGNORESYMBOLS:
        text = _strip(text, ("P", "S", "Z"))
    if flags & LCMAP_FULLWIDTH:
        text = characters.to_full_width(text)
    if flags & _KANA:
        text = characters.to_katakana(text) if flags & LCMAP_KATAKANA else characters.to_hiragana(text)
    if flags & LCMAP_HALFWIDTH:
        text = characters.to_half_width(text)
    case = flags & LCMAP_TITLECASE
    if flags & LCMAP_LINGUISTIC_CASING and locale["SISO639LANGNAME"] == "tr":
        text = text.translate(str.maketrans("iı", "İI") if case == LCMAP_UPPERCASE else str.maketrans("İI", "iı"))
    if case == LCMAP_TITLECASE:
        return " ".join(upper(word[:1]) + word[1:] for word in text.split(" "))
    return upper(text) if case == LCMAP_UPPERCASE else lower(text) if case else text


def _map(
    memory: Memory, charset: Charset, locale: Locale, flags: int, source: int, length: int, target: int, capacity: int
) -> int:
    charset = charset_of(locale, charset, flags)
    text, flags = _source(memory, charset, source, length), flags & ~LOCALE_USE_CP_ACP
    _check_target(target, capacity)
    allowed = LCMAP_SORTKEY | LCMAP_BYTEREV | COMPARISON_FLAGS if flags & LCMAP_SORTKEY else _MAPPINGS
    contradictory = flags & _KANA == _KANA or flags & _WIDTHS == _WIDTHS or flags == LCMAP_LINGUISTIC_CASING
    in_place = capacity and source == target and flags & ~(LCMAP_TITLECASE | LCMAP_LINGUISTIC_CASING)
    if not flags or flags & ~allowed or contradictory or in_place:
        raise WinError(Error.INVALID_FLAGS)
    if flags & LCMAP_SORTKEY:
        data, unit = collation.sort_key(text, flags) + b"\0", 1
    else:
        data, unit = encode(charset, _convert(locale, flags, text)), charset.unit
        if unit == 1 and not flags & ~LCMAP_TITLECASE:
            data = _keep_unmappable(read_counted(memory, source, length, 1), data)
    if flags & LCMAP_BYTEREV:
        data = b"".join(data[at : at + 2][::-1] for at in range(0, len(data), 2))
    return deliver(memory, data, target, capacity, unit)


def _keep_unmappable(before: bytes, after: bytes) -> bytes:
    """A letter whose other case is not in the code page stays as it is."""
    if len(before) != len(after):
        return after
    return bytes(old if new == ord("?") else new for old, new in zip(before, after, strict=True))


@kernel32.export(text_variants=True)
def LCMapString(
    memory: Memory,
    charset: Charset,
    locales: Locales,
    lcid: DWORD,
    flags: DWORD,
    source: Pointer,
    length: int,
    target: Pointer,
    capacity: int,
) -> int:
    return _map(memory, charset, locales.by_id(lcid), flags, source, length, target, capacity)


@kernel32.export(wide=True)
def LCMapStringEx(
    memory: Memory,
    locales: Locales,
    locale: Name | None,
    flags: DWORD,
    source: Pointer,
    length: int,
    target: Pointer,
    capacity: int,
    version: Pointer,
    reserved: Pointer,
    handle: DWORD,
) -> int:
    return _map(memory, UTF16, locales.by_name(locale), flags, source, length, target, capacity)


@kernel32.export(text_variants=True)
def FoldString(
    memory: Memory, charset: Charset, flags: DWORD, source: Pointer, length: int, target: Pointer, capacity: int
) -> int:
    text = _source(memory, charset, source, length)
    _check_target(target, capacity)
    if not flags or flags & ~_FOLDINGS or (flags & MAP_PRECOMPOSED and flags & (MAP_COMPOSITE | MAP_EXPAND_LIGATURES)):
        raise WinError(Error.INVALID_FLAGS)
    if flags & MAP_EXPAND_LIGATURES:
        text = text.translate(_LIGATURES)
    if flags & MAP_FOLDDIGITS:
        text = "".join(str(unicodedata.digit(letter, letter)) for letter in text)
    if flags & MAP_FOLDCZONE:
        text = unicodedata.normalize("NFKC", text)
    if flags & (MAP_PRECOMPOSED | MAP_COMPOSITE):
        text = unicodedata.normalize("NFC" if flags & MAP_PRECOMPOSED else "NFD", text)
    return deliver(memory, encode(charset, text), target, capacity, charset.unit)


def _normalise(form: int, text: str) -> str:
    if form not in _NORMAL_FORMS:
        raise WinError(Error.INVALID_PARAMETER)
    return unicodedata.normalize(_NORMAL_FORMS[form], text)


@kernel32.export()
def NormalizeString(memory: Memory, form: int, source: Pointer, length: int, target: Pointer, capacity: int) -> int:
    data = UTF16.encode(_normalise(form, _source(memory, UTF16, source, length)))
    if 0 < capacity < len(data) // 2:
        raise WinError(Error.INSUFFICIENT_BUFFER, result=-(len(data) // 2))
    return deliver(memory, data, target, max(capacity, 0), 2)


@kernel32.export()
def IsNormalizedString(memory: Memory, form: int, source: Pointer, length: int) -> bool:
    text = _text(memory, UTF16, source, length)
    return _normalise(form, text) == text


def _classify(memory: Memory, kind: int, text: str, types: int) -> None:
    if kind not in _CLASSIFIERS:
        raise WinError(Error.INVALID_FLAGS)
    if not types:
        raise WinError(Error.INVALID_PARAMETER)
    units = code_units(text)
    memory.write(types, struct.pack(f"<{len(units)}H", *map(_CLASSIFIERS[kind], units)))


@kernel32.export()
def GetStringTypeW(memory: Memory, kind: DWORD, source: Pointer, length: int, types: Pointer) -> None:
    _classify(memory, kind, _source(memory, UTF16, source, length), types)


@kernel32.export(text_variants=True)
@kernel32.export("GetStringTypeA")
def GetStringTypeEx(
    memory: Memory,
    charset: Charset,
    locales: Locales,
    lcid: DWORD,
    kind: DWORD,
    source: Pointer,
    length: int,
    types: Pointer,
) -> None:
    charset = charset if charset.wide else charset_of(locales.by_id(lcid), charset)
    _classify(memory, kind, _source(memory, charset, source, length), types)
