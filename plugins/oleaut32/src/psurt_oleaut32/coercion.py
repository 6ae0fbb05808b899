"""Converting a value from one Automation type to another, with no guest memory involved."""

import datetime
import math
import re
import struct
from decimal import ROUND_HALF_EVEN, Context, Decimal

from psurt.sdk import WinError
from psurt_kernel32.api.text import Locale, format_date, format_time
from psurt_ole32.api import Vt
from psurt_oleaut32 import dates
from psurt_oleaut32.dll import DispError

#: A string as text, and anything else as the bytes that the guest stores.
Raw = bytes | str
_INTEGER_CODES: dict[int, str] = {
    Vt.I1: "b",
    Vt.UI1: "B",
    Vt.I2: "h",
    Vt.UI2: "H",
    Vt.I4: "i",
    Vt.UI4: "I",
    Vt.INT: "i",
    Vt.UINT: "I",
    Vt.I8: "q",
    Vt.UI8: "Q",
}
STRUCT_CODES: dict[int, str] = _INTEGER_CODES | {Vt.BOOL: "h", Vt.CY: "q", Vt.R4: "f", Vt.R8: "d", Vt.DATE: "d"}
_SIGNIFICANT_DIGITS: dict[int, int] = {Vt.R4: 7, Vt.R8: 15, Vt.DATE: 15}
_DECIMAL = struct.Struct("<HBBIQ")
_CURRENCY_PLACES, _MOST_PLACES, _NEGATIVE = 4, 28, 0x80
_EXACT = Context(prec=1200, rounding=ROUND_HALF_EVEN)
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]{1,9})?", re.IGNORECASE)
_RADIX = re.compile(r"&(h[0-9a-f]+|o?[0-7]+)", re.IGNORECASE)
_TIME = re.compile(r"\b([0-9]{1,2}):([0-9]{1,2})(?::([0-9]{1,2}))?")


def coerce(source: int, raw: Raw, target: int, locale: Locale, *, as_word: bool = False) -> Raw:
    """With `as_word`, a Boolean is written as True or False. Failures are `WinError`s with `DISP_E_*` codes."""
    if source == target:
        return raw
    if target in (Vt.EMPTY, Vt.NULL) and source not in (Vt.NULL, Vt.ERROR):
        return b""
    if not ({source, target} - {Vt.EMPTY, Vt.BSTR, Vt.DECIMAL} <= STRUCT_CODES.keys() and target != Vt.EMPTY):
        raise WinError(DispError.TYPEMISMATCH)
    if isinstance(raw, str):
        return _from_text(raw, target, locale)
    value = _number(source, raw)
    if target == Vt.BSTR:
        return _to_text(source, value, locale, as_word)
    if source == Vt.BOOL and target in _INTEGER_CODES:  # true is all ones, signed or not
        return int(value).to_bytes(8, "little", signed=True)[: struct.calcsize(STRUCT_CODES[target])]
    if target == Vt.DECIMAL and source in _SIGNIFICANT_DIGITS:
        value = Decimal(f"{float(value):.{_SIGNIFICANT_DIGITS[source]}g}")
    return _store(target, value)


def _number(kind: int, data: bytes) -> Decimal:
    if kind == Vt.EMPTY:
        return Decimal(0)
    if kind == Vt.DECIMAL:
        _, places, sign, high, low = _DECIMAL.unpack(data)
        return Decimal((high << 64 | low) * (-1 if sign else 1)).scaleb(-places, _EXACT)
    value = Decimal(struct.unpack_from("<" + STRUCT_CODES[kind], data)[0])
    return value.scaleb(-_CURRENCY_PLACES, _EXACT) if kind == Vt.CY else value


def _scaled(value: Decimal, places: int) -> int:
    if not value.is_finite() or (value and value.adjusted() > 30):
        raise WinError(DispError.OVERFLOW)
    return 0 if value.adjusted() < -40 else int(value.scaleb(places, _EXACT).to_integral_value(ROUND_HALF_EVEN))


def _store(kind: int, value: Decimal) -> bytes:
    if kind == Vt.DECIMAL:
        wanted = -exponent if isinstance(exponent := value.as_tuple().exponent, int) else 0
        for places in range(min(max(wanted, 0), _MOST_PLACES), -1, -1):
            if (digits := abs(_scaled(value, places))) < 1 << 96:
                return _DECIMAL.pack(0, places, _NEGATIVE * (value < 0), digits >> 64, digits % (1 << 64))
        raise WinError(DispError.OVERFLOW)
    number: float
    if kind in _SIGNIFICANT_DIGITS:
        number = float(value)
        if (math.isinf(number) and value.is_finite()) or (kind == Vt.DATE and not dates.is_valid(number)):
            raise WinError(DispError.OVERFLOW)
    else:
        number = -bool(value) if kind == Vt.BOOL else _scaled(value, _CURRENCY_PLACES * (kind == Vt.CY))
    try:
        return struct.pack("<" + STRUCT_CODES[kind], number)
    except (struct.error, OverflowError):
        raise WinError(DispError.OVERFLOW) from None


def _to_text(kind: int, value: Decimal, locale: Locale, as_word: bool) -> str:
    if kind == Vt.EMPTY:
        return ""
    if kind == Vt.BOOL and as_word:
        return str(bool(value))
    if kind == Vt.DATE:
        at = dates.to_datetime(float(value))
        day = "" if at.date() == dates.EPOCH.date() else format_date(locale, locale["SSHORTDATE"], at.date())
        time = "" if day and at.time() == datetime.time() else format_time(locale, locale["STIMEFORMAT"], at.time())
        return f"{day} {time}".strip()
    digits = _SIGNIFICANT_DIGITS.get(kind)
    text = f"{float(value) + 0:.{digits}G}" if digits else f"{value.normalize(_EXACT):f}"
    return text.replace(".", locale["SDECIMAL"])


def _from_text(text: str, kind: int, locale: Locale) -> bytes:
    text = text.strip()
    if kind == Vt.DATE:
        return struct.pack("<d", dates.from_datetime(_parse_date(text, locale)))
    if kind == Vt.BOOL and text.strip("#").lower() in ("true", "false"):
        return _store(kind, Decimal(text.strip("#").lower() == "true"))
    if radix := _RADIX.fullmatch(text):
        number = int(radix[1].lstrip("hHoO"), 16 if radix[1][0] in "hH" else 8)
        size = struct.calcsize(_INTEGER_CODES.get(kind, ""))
        return number.to_bytes(size, "little") if number < 1 << 8 * size and size else _store(kind, Decimal(number))
    negative = "-" in (text[:1], text[-1:]) or text[:1] + text[-1:] == "()"
    text = re.sub(r"^[-+]|[-+]$|^\((.*)\)$", r"\1", text, count=1).replace(locale["SCURRENCY"], "", 1).strip()
    text = text.replace(locale["STHOUSAND"], "").replace(locale["SDECIMAL"], ".")
    if not _NUMBER.fullmatch(text):
        raise WinError(DispError.TYPEMISMATCH)
    return _store(kind, Decimal("-" * negative + text))


def _parse_date(text: str, locale: Locale) -> datetime.datetime:
    """A day in the locale's order or with the year first, a time, or both."""
    clock = _TIME.search(text)
    hour, minute, second = (int(each or 0) for each in clock.groups()) if clock else (0, 0, 0)
    words = re.findall(r"[0-9]{1,9}|[^\W\d]+", _TIME.sub(" ", text, count=1).lower())
    months = {locale[f"S{form}MONTHNAME{n}"].lower(): n for n in range(1, 13) for form in ("", "ABBREV")}
    markers = {"am": 0, "pm": 12, locale["S1159"].lower(): 0, locale["S2359"].lower(): 12}
    numbers, month = [], 0
    for word in words:
        if word.isdecimal():
            numbers.append(int(word))
        elif word in markers and clock:
            hour = hour % 12 + markers[word] if hour <= 12 else hour
        elif word in months and not month:
            month = months[word]
        else:
            raise WinError(DispError.TYPEMISMATCH)
    own_order = {"1": "dmy", "2": "ymd"}.get(locale["IDATE"], "mdy")
    for order in ("ymd",) if numbers and numbers[0] > 31 else (own_order, "mdy", "dmy"):
        try:
            if not (numbers or month) and clock:
                return dates.EPOCH.replace(hour=hour, minute=minute, second=second)
            parts = {"m": month} | dict(zip(order.replace("m", "") if month else order, numbers, strict=True))
            return datetime.datetime(dates.full_year(parts["y"]), parts["m"], parts["d"], hour, minute, second)
        except ValueError:
            continue
    raise WinError(DispError.TYPEMISMATCH)
