"""Formatting dates, times, numbers and amounts of money."""

import datetime
from collections.abc import Sequence

from psurt.sdk import DWORD, UINT, Charset, Error, Memory, Name, Pointer, Struct, TextBuffer, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.dates import SYSTEMTIME, local_time
from psurt_kernel32.text.locale_info import LOCALE_NOUSEROVERRIDE, answer, charset_of
from psurt_kernel32.text.locales import Locale, Locales
from psurt_kernel32.text.pictures import (
    NEGATIVE_AMOUNTS,
    NEGATIVE_NUMBERS,
    POSITIVE_AMOUNTS,
    NumberStyle,
    format_date,
    format_time,
)

DATE_SHORTDATE, DATE_LONGDATE, DATE_YEARMONTH = 1, 2, 8
_DATE_PICTURES = {
    0: "SSHORTDATE",
    DATE_SHORTDATE: "SSHORTDATE",
    DATE_LONGDATE: "SLONGDATE",
    DATE_YEARMONTH: "SYEARMONTH",
}
_DATE_CHOICES = DATE_SHORTDATE | DATE_LONGDATE | DATE_YEARMONTH
_FIRST_YEAR, _MOST_DIGITS = 1601, 9


class NUMBERFMT(Struct):
    NumDigits: UINT
    LeadingZero: UINT
    Grouping: UINT
    lpDecimalSep: Pointer
    lpThousandSep: Pointer
    NegativeOrder: UINT


class CURRENCYFMT(NUMBERFMT):
    PositiveOrder: UINT
    lpCurrencySymbol: Pointer


def _settings(locales: Locales, locale: Locale, flags: int, own_format: object) -> Locale:
    if flags & LOCALE_NOUSEROVERRIDE and own_format is not None:
        raise WinError(Error.INVALID_FLAGS)
    return locale if flags & LOCALE_NOUSEROVERRIDE else locales.customised(locale)


def _date(locales: Locales, locale: Locale, flags: int, fields: SYSTEMTIME | None, picture: str | None) -> str:
    locale, fields = _settings(locales, locale, flags, picture), fields or local_time()
    if flags & _DATE_CHOICES not in _DATE_PICTURES or (flags & _DATE_CHOICES and picture is not None):
        raise WinError(Error.INVALID_FLAGS)
    try:
        date = datetime.date(fields.wYear if fields.wYear >= _FIRST_YEAR else 0, fields.wMonth, fields.wDay)
    except ValueError:
        raise WinError(Error.INVALID_PARAMETER) from None
    return format_date(locale, locale[_DATE_PICTURES[flags & _DATE_CHOICES]] if picture is None else picture, date)


def _time(locales: Locales, locale: Locale, flags: int, fields: SYSTEMTIME | None, picture: str | None) -> str:
    locale, fields = _settings(locales, locale, flags, picture), fields or local_time()
    try:
        time = datetime.time(fields.wHour, fields.wMinute, fields.wSecond, fields.wMilliseconds * 1000)
    except ValueError:
        raise WinError(Error.INVALID_PARAMETER) from None
    return format_time(locale, locale["STIMEFORMAT"] if picture is None else picture, time, flags)


def _choose(patterns: Sequence[str], index: int | str) -> str:
    if int(index) >= len(patterns):
        raise WinError(Error.INVALID_PARAMETER)
    return patterns[int(index)]


def _locale_style(locale: Locale, *, money: bool) -> NumberStyle:
    prefix = "SMON" if money else "S"
    return NumberStyle(
        digits=int(locale["ICURRDIGITS" if money else "IDIGITS"]),
        leading_zero=locale["ILZERO"] != "0",
        groups=[int(size) for size in locale[prefix + "GROUPING"].split(";")],
        decimal=locale["SMONDECIMALSEP" if money else "SDECIMAL"],
        thousand=locale["SMONTHOUSANDSEP" if money else "STHOUSAND"],
        positive=_choose(POSITIVE_AMOUNTS, locale["ICURRENCY"]) if money else "n",
        negative=_choose(NEGATIVE_AMOUNTS, locale["INEGCURR"])
        if money
        else _choose(NEGATIVE_NUMBERS, locale["INEGNUMBER"]),
        negative_sign=locale["SNEGATIVESIGN"],
        symbol=locale["SCURRENCY"],
    )


def _given_style(memory: Memory, charset: Charset, locale: Locale, given: NUMBERFMT) -> NumberStyle:
    money = given if isinstance(given, CURRENCYFMT) else None
    texts = (given.lpDecimalSep, given.lpThousandSep, money.lpCurrencySymbol if money else given.lpDecimalSep)
    if not all(texts) or given.NumDigits > _MOST_DIGITS:
        raise WinError(Error.INVALID_PARAMETER)
    decimal, thousand, symbol = (charset.read(memory, address) for address in texts)
    # Here a final zero means the opposite of what it does in a locale: that the last size is not repeated.
    groups = [int(size) for size in str(given.Grouping)]
    return NumberStyle(
        digits=given.NumDigits,
        leading_zero=bool(given.LeadingZero),
        groups=[*groups, 0] if groups[-1] else groups[:-1],
        decimal=decimal,
        thousand=thousand,
        positive=_choose(POSITIVE_AMOUNTS, money.PositiveOrder) if money else "n",
        negative=_choose(NEGATIVE_AMOUNTS if money else NEGATIVE_NUMBERS, given.NegativeOrder),
        negative_sign=locale["SNEGATIVESIGN"],
        symbol=symbol,
    )


def _number(
    locales: Locales,
    locale: Locale,
    flags: int,
    value: str | None,
    given: NUMBERFMT | None,
    buffer: TextBuffer,
    *,
    money: bool,
) -> int:
    memory, charset = locales.process.memory, charset_of(locale, buffer.charset, flags)
    locale = _settings(locales, locale, flags, given)
    style = _given_style(memory, charset, locale, given) if given else _locale_style(locale, money=money)
    return answer(memory, buffer, style.format(value or ""), charset)


@kernel32.export(text_variants=True)
def GetDateFormat(
    memory: Memory,
    locales: Locales,
    lcid: DWORD,
    flags: DWORD,
    date: SYSTEMTIME | None,
    picture: str | None,
    buffer: TextBuffer,
) -> int:
    locale = locales.by_id(lcid)
    return answer(
        memory, buffer, _date(locales, locale, flags, date, picture), charset_of(locale, buffer.charset, flags)
    )


@kernel32.export(wide=True)
def GetDateFormatEx(
    memory: Memory,
    locales: Locales,
    name: Name | None,
    flags: DWORD,
    date: SYSTEMTIME | None,
    picture: str | None,
    buffer: TextBuffer,
    calendar: Pointer,
) -> int:
    return answer(memory, buffer, _date(locales, locales.by_name(name), flags, date, picture))


@kernel32.export(text_variants=True)
def GetTimeFormat(
    memory: Memory,
    locales: Locales,
    lcid: DWORD,
    flags: DWORD,
    time: SYSTEMTIME | None,
    picture: str | None,
    buffer: TextBuffer,
) -> int:
    locale = locales.by_id(lcid)
    return answer(
        memory, buffer, _time(locales, locale, flags, time, picture), charset_of(locale, buffer.charset, flags)
    )


@kernel32.export(wide=True)
def GetTimeFormatEx(
    memory: Memory,
    locales: Locales,
    name: Name | None,
    flags: DWORD,
    time: SYSTEMTIME | None,
    picture: str | None,
    buffer: TextBuffer,
) -> int:
    return answer(memory, buffer, _time(locales, locales.by_name(name), flags, time, picture))


@kernel32.export(text_variants=True)
def GetNumberFormat(
    locales: Locales, lcid: DWORD, flags: DWORD, value: str | None, given: NUMBERFMT | None, buffer: TextBuffer
) -> int:
    return _number(locales, locales.by_id(lcid), flags, value, given, buffer, money=False)


@kernel32.export(wide=True)
def GetNumberFormatEx(
    locales: Locales, name: Name | None, flags: DWORD, value: str | None, given: NUMBERFMT | None, buffer: TextBuffer
) -> int:
    return _number(locales, locales.by_name(name), flags, value, given, buffer, money=False)


@kernel32.export(text_variants=True)
def GetCurrencyFormat(
    locales: Locales, lcid: DWORD, flags: DWORD, value: str | None, given: CURRENCYFMT | None, buffer: TextBuffer
) -> int:
    return _number(locales, locales.by_id(lcid), flags, value, given, buffer, money=True)


@kernel32.export(wide=True)
def GetCurrencyFormatEx(
    locales: Locales, name: Name | None, flags: DWORD, value: str | None, given: CURRENCYFMT | None, buffer: TextBuffer
) -> int:
    return _number(locales, locales.by_name(name), flags, value, given, buffer, money=True)
