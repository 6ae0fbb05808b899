"""Ordering strings by a locale. In the C locale, the guest code compares them itself."""

from psurt.sdk import DWORD, Charset, Pointer
from psurt_kernel32.api.text import NORM_IGNORECASE, SORT_STRINGSORT, compare, sort_key
from psurt_msvcrt.declarations import export, internal
from psurt_msvcrt.errors import ERANGE, require
from psurt_msvcrt.locales import LC_COLLATE, chosen
from psurt_msvcrt.runtime import Runtime

_NOT_COLLATED = 2


@internal
def collate(
    crt: Runtime, left: Pointer, right: Pointer, count: DWORD, wide: bool, any_case: bool, locale: Pointer
) -> int:
    choice = chosen(crt, LC_COLLATE, locale)
    if choice.locale is None:
        return _NOT_COLLATED
    charset = Charset(choice.code_page, wide)
    first, second = (charset.decode(crt.memory.string(each, charset.unit, count)) for each in (left, right))
    return compare(first, second, SORT_STRINGSORT | NORM_IGNORECASE * any_case)


@export(wide="_wcsxfrm_l", checked=True, fails=0x7FFF_FFFF)
def _strxfrm_l(
    crt: Runtime, charset: Charset, target: Pointer, source: Pointer, capacity: DWORD, locale: Pointer
) -> DWORD:
    require(source and (target or not capacity))
    choice, data = chosen(crt, LC_COLLATE, locale), crt.memory.string(source, charset.unit)
    if choice.locale:
        key = sort_key(Charset(choice.code_page, charset.wide).decode(data), SORT_STRINGSORT).rstrip(b"\0")
        data = key.decode("latin-1").encode("utf-16-le") if charset.wide else key
    if len(data) < capacity * charset.unit:
        crt.memory.write(target, data + bytes(charset.unit))
    elif capacity:
        crt.errno = ERANGE
    return len(data) // charset.unit


@export(wide="wcsxfrm", checked=True, fails=0x7FFF_FFFF)
def strxfrm(crt: Runtime, charset: Charset, target: Pointer, source: Pointer, capacity: DWORD) -> DWORD:
    return _strxfrm_l(crt, charset, target, source, capacity, 0)
