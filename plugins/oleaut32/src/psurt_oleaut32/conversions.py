"""`VarI4FromStr` and its family: one function for each pair of types."""

import struct
from collections.abc import Callable
from itertools import permutations
from typing import Any

from psurt.sdk import (
    BYTE,
    CHAR,
    DOUBLE,
    DWORD,
    FLOAT,
    LONG,
    LONGLONG,
    SHORT,
    ULONGLONG,
    WORD,
    Pointer,
    Process,
    WideStr,
    WinError,
)
from psurt_ole32.api import ELEMENT_SIZES, Vt
from psurt_oleaut32.coercion import STRUCT_CODES, Raw, coerce
from psurt_oleaut32.dll import DispError, oleaut32
from psurt_oleaut32.variants import locale_or_default, stored

# Each type's name in the functions' names, and how an argument of it is passed.
_TYPES: dict[str, tuple[Vt, object]] = {
    "I1": (Vt.I1, CHAR),
    "UI1": (Vt.UI1, BYTE),
    "I2": (Vt.I2, SHORT),
    "UI2": (Vt.UI2, WORD),
    "I4": (Vt.I4, LONG),
    "UI4": (Vt.UI4, DWORD),
    "I8": (Vt.I8, LONGLONG),
    "UI8": (Vt.UI8, ULONGLONG),
    "R4": (Vt.R4, FLOAT),
    "R8": (Vt.R8, DOUBLE),
    "Cy": (Vt.CY, LONGLONG),
    "Date": (Vt.DATE, DOUBLE),
    "Bool": (Vt.BOOL, SHORT),
    "Dec": (Vt.DECIMAL, Pointer),
    "Str": (Vt.BSTR, WideStr | None),
}
_NOT_IN_WINDOWS = ("VarI8FromI4", "VarUI8FromI4")


def _converter(source: Vt, target: Vt, passed_as: object) -> Callable[..., None]:
    def with_locale(process: Process, value: Any, lcid: DWORD, flags: DWORD, result: Pointer) -> None:
        if value is None:
            raise WinError(DispError.TYPEMISMATCH)
        raw: Raw = value
        if source == Vt.DECIMAL:
            raw = process.memory.read(value, ELEMENT_SIZES[source])
        elif source != Vt.BSTR:
            raw = struct.pack("<" + STRUCT_CODES[source], value)
        data = stored(process, coerce(source, raw, target, locale_or_default(process, lcid), as_word=True))
        # A DECIMAL's first word is the type of the variant that it may lie in.
        skipped = 2 * (target == Vt.DECIMAL)
        process.memory.write(result + skipped, data[skipped:])

    def plain(process: Process, value: Any, result: Pointer) -> None:
        with_locale(process, value, 0, 0, result)

    body: Callable[..., None] = with_locale if Vt.BSTR in (source, target) else plain
    body.__annotations__["value"] = passed_as
    return body


def _export_all() -> None:
    for source, target in permutations(_TYPES, 2):
        name = f"Var{'Bstr' if target == 'Str' else target}From{source}"
        if name not in _NOT_IN_WINDOWS:
            oleaut32.export(name)(_converter(_TYPES[source][0], _TYPES[target][0], _TYPES[source][1]))


_export_all()
