"""Conversion between a locale's code page and UTF-16. An `mbstate_t` holds the bytes of an unfinished character."""

from psurt.sdk import DWORD, WORD, Pointer, Ptr, pointer_to
from psurt_kernel32.api.text import CodePage
from psurt_msvcrt.declarations import export
from psurt_msvcrt.errors import EILSEQ, ERANGE, STRUNCATE, CrtError, InvalidParameter, require
from psurt_msvcrt.locales import LC_CTYPE, chosen, decode_one, encode_exactly
from psurt_msvcrt.runtime import Runtime
from psurt_msvcrt.secure import TRUNCATE

_INCOMPLETE = -2
_LONGEST_CHARACTER = 4


def _page(crt: Runtime, handle: int = 0) -> CodePage:
    return chosen(crt, LC_CTYPE, handle).page


def _widened(page: CodePage, data: bytes, room: int) -> tuple[bytes, int]:
    """Up to `room` units, and the number of bytes that they took."""
    if data.isascii() or page.longest == 1:
        return page.decode(data[:room]).encode("utf-16-le"), min(len(data), room)
    result, at = bytearray(), 0
    while at < len(data) and len(result) < 2 * room:
        letter, size = decode_one(page, data[at : at + _LONGEST_CHARACTER])
        if size < 0:
            raise CrtError(EILSEQ)
        if len(result) + len(units := letter.encode("utf-16-le")) > 2 * room:
            break
        result += units
        at += size
    return bytes(result), at


def _narrowed(page: CodePage, data: bytes, room: int) -> tuple[bytes, int]:
    """Up to `room` bytes of whole characters, and the number of UTF-16 bytes that they took."""
    text = data.decode("utf-16-le", "surrogatepass")
    if text.isascii():
        return text[:room].encode(), min(len(data), 2 * room)
    result, at = bytearray(), 0
    for letter in text:
        encoded = encode_exactly(page, letter) if len(result) < room else b"?"
        if encoded is None:
            raise CrtError(EILSEQ)
        if len(result) + len(encoded) > room:
            break
        result += encoded
        at += 4 if ord(letter) > 0xFFFF else 2
    return bytes(result), at


def _convert(crt: Runtime, source: int, room: int, handle: int, *, widen: bool) -> tuple[bytes, int | None]:
    """The result, and where the source goes on, or None if it was all converted."""
    require(source)
    data = crt.memory.string(source, 1 if widen else 2, min(room * _LONGEST_CHARACTER + 1, TRUNCATE))
    result, used = (_widened if widen else _narrowed)(_page(crt, handle), data, room)
    return result, source + used if used < len(data) else None


def _store(crt: Runtime, target: int, source: int, room: int, handle: int, *, widen: bool) -> tuple[int, int]:
    """As `mbsrtowcs`: the length, and the new source pointer."""
    result, rest = _convert(crt, source, room if target else TRUNCATE, handle, widen=widen)
    length = len(result) >> widen
    if not target:
        return length, source
    ends = rest is None and length < room
    crt.memory.write(target, result + bytes(ends << widen))
    return length, 0 if ends else rest or source + len(crt.memory.string(source, 2 - widen))


def _store_securely(
    crt: Runtime,
    converted: Ptr[DWORD],
    target: int,
    capacity: int,
    source: int,
    count: int,
    handle: int,
    *,
    widen: bool,
) -> tuple[int, int]:
    """As `mbsrtowcs_s`: errno, and the new source pointer."""
    converted.write_optional(0)
    require(bool(target) == bool(capacity))
    if target:
        crt.memory.write(target, bytes(1 << widen))
    result, rest = _convert(crt, source, count if target else TRUNCATE, handle, widen=widen)
    too_long = target and len(result) >> widen >= capacity
    if too_long:
        if count != TRUNCATE:
            raise InvalidParameter(ERANGE)
        result, rest = _convert(crt, source, capacity - 1, handle, widen=widen)
    if target:
        crt.memory.write(target, result + bytes(1 << widen))
    converted.write_optional((len(result) >> widen) + 1)
    return STRUNCATE if too_long else 0, (rest or 0) if target else source


@export(checked=True, fails=-1)
def _mbstowcs_l(crt: Runtime, target: Pointer, source: Pointer, count: DWORD, locale: Pointer) -> DWORD:
    return _store(crt, target, source, count, locale, widen=True)[0]


@export(checked=True, fails=-1)
def _wcstombs_l(crt: Runtime, target: Pointer, source: Pointer, count: DWORD, locale: Pointer) -> DWORD:
    return _store(crt, target, source, count, locale, widen=False)[0]


@export(checked=True, fails=-1)
def mbstowcs(crt: Runtime, target: Pointer, source: Pointer, count: DWORD) -> DWORD:
    return _mbstowcs_l(crt, target, source, count, 0)


@export(checked=True, fails=-1)
def wcstombs(crt: Runtime, target: Pointer, source: Pointer, count: DWORD) -> DWORD:
    return _wcstombs_l(crt, target, source, count, 0)


@export(secure=True)
def _mbstowcs_s_l(
    crt: Runtime, done: Ptr[DWORD], to: Pointer, size: DWORD, text: Pointer, count: DWORD, locale: Pointer
) -> int:
    return _store_securely(crt, done, to, size, text, count, locale, widen=True)[0]


@export(secure=True)
def _wcstombs_s_l(
    crt: Runtime, done: Ptr[DWORD], to: Pointer, size: DWORD, text: Pointer, count: DWORD, locale: Pointer
) -> int:
    return _store_securely(crt, done, to, size, text, count, locale, widen=False)[0]


@export(secure=True)
def mbstowcs_s(crt: Runtime, done: Ptr[DWORD], to: Pointer, size: DWORD, text: Pointer, count: DWORD) -> int:
    return _mbstowcs_s_l(crt, done, to, size, text, count, 0)


@export(secure=True)
def wcstombs_s(crt: Runtime, done: Ptr[DWORD], to: Pointer, size: DWORD, text: Pointer, count: DWORD) -> int:
    return _wcstombs_s_l(crt, done, to, size, text, count, 0)


def _advance(source: Ptr[int], outcome: tuple[int, int]) -> int:
    source.write(outcome[1])
    return outcome[0]


@export(checked=True, fails=-1)
def mbsrtowcs(crt: Runtime, target: Pointer, source: Ptr[Pointer], count: DWORD, state: Pointer) -> DWORD:
    require(source)
    return _advance(source, _store(crt, target, source.read(), count, 0, widen=True))


@export(checked=True, fails=-1)
def wcsrtombs(crt: Runtime, target: Pointer, source: Ptr[Pointer], count: DWORD, state: Pointer) -> DWORD:
    require(source)
    return _advance(source, _store(crt, target, source.read(), count, 0, widen=False))


@export(secure=True)
def mbsrtowcs_s(crt: Runtime, done: Ptr[DWORD], to: Pointer, size: DWORD, source: Ptr[Pointer], count: DWORD) -> int:
    require(source)
    return _advance(source, _store_securely(crt, done, to, size, source.read(), count, 0, widen=True))


@export(secure=True)
def wcsrtombs_s(crt: Runtime, done: Ptr[DWORD], to: Pointer, size: DWORD, source: Ptr[Pointer], count: DWORD) -> int:
    require(source)
    return _advance(source, _store_securely(crt, done, to, size, source.read(), count, 0, widen=False))


@export(fails=-1)
def _mbstrlen_l(crt: Runtime, text: bytes, locale: Pointer) -> DWORD:
    return len(_widened(_page(crt, locale), text, len(text))[0]) // 2


@export(fails=-1)
def _mbstrlen(crt: Runtime, text: bytes) -> DWORD:
    return _mbstrlen_l(crt, text, 0)


@export(fails=-1)
def _mbstrnlen(crt: Runtime, text: Pointer, size: DWORD) -> DWORD:
    data = crt.memory.string(text, 1, size)
    return _mbstrlen_l(crt, data, 0) if len(data) < size else size


@export(fails=-1)
def mbrtowc(crt: Runtime, result: Ptr[WORD], text: Pointer, size: DWORD, state: Pointer) -> int:
    state = state or crt.address("own_conversion_state")
    held = crt.memory.read(state, 4).rstrip(b"\0")
    if text and not size:
        return _INCOMPLETE
    crt.memory.set_u32(state, 0)
    limit = min(size, _LONGEST_CHARACTER)
    data = crt.memory.string(text, 1, limit) if text else b""
    data += b"\0" * (len(data) < limit or not text)
    letter, used = decode_one(_page(crt), held + data)
    if used == _INCOMPLETE and not data.endswith(b"\0"):
        crt.memory.write(state, held + data)
        return _INCOMPLETE
    if used < 0:
        raise CrtError(EILSEQ)
    if text:
        result.write_optional(ord(letter) if ord(letter) <= 0xFFFF else 0xFFFD)
    return 0 if letter == "\0" else used - len(held)


@export(fails=-1)
def mbrlen(crt: Runtime, text: Pointer, size: DWORD, state: Pointer) -> int:
    return mbrtowc(crt, pointer_to(WORD, crt.memory, 0), text, size, state)
