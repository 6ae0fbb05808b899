"""Asking about locales: their facts, identifiers and names, and lists of them."""

from collections.abc import Iterable

from psurt.sdk import DWORD, WORD, Charset, Error, Memory, Name, Pointer, Ptr, TextBuffer, Thread, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.text.code_pages import NAMES, code_page
from psurt_kernel32.text.conversion import UTF16, deliver
from psurt_kernel32.text.lctypes import LCTYPES
from psurt_kernel32.text.locales import LOCALE_INVARIANT, Locale, Locales, all_locales, find_locale, locale_with_id

LOCALE_NOUSEROVERRIDE, LOCALE_USE_CP_ACP = 0x8000_0000, 0x4000_0000
LOCALE_RETURN_NUMBER, LOCALE_RETURN_GENITIVE_NAMES = 0x2000_0000, 0x1000_0000
MUI_LANGUAGE_ID, MUI_LANGUAGE_NAME = 4, 8
GEOCLASS_NATION, GEOID_NOT_AVAILABLE = 16, -1
CAL_GREGORIAN, CAL_ICALINTVALUE, CAL_ITWODIGITYEARMAX = 1, 1, 0x30
_HEXADECIMAL_FACTS = ("ILANGUAGE", "IDEFAULTLANGUAGE")
_LONGEST_OVERRIDE = 80
# GEO_NATION, GEO_ISO2, GEO_ISO3, GEO_FRIENDLYNAME and GEO_OFFICIALNAME.
_GEO_FACTS = {1: "IGEOID", 4: "SISO3166CTRYNAME", 5: "SISO3166CTRYNAME2", 8: "SCOUNTRY", 9: "SENGCOUNTRY"}
_CALENDAR_FACTS = {5: "SSHORTDATE", 6: "SLONGDATE", 0x2F: "SYEARMONTH", 0x38: "SMONTHDAY"} | dict(
    enumerate(
        (
            f"{series}{index}"
            for series, count in (("SDAYNAME", 7), ("SABBREVDAYNAME", 7), ("SMONTHNAME", 13), ("SABBREVMONTHNAME", 13))
            for index in range(1, count + 1)
        ),
        7,
    )
)


def charset_of(locale: Locale, called: Charset, flags: int = 0) -> Charset:
    """An A function that takes a locale uses that locale's code page."""
    own = called.wide or flags & LOCALE_USE_CP_ACP or called.code_page == 65001
    return called if own else Charset(locale.ansi_code_page)


def encode(charset: Charset, text: str) -> bytes:
    return charset.encode(text) if charset.wide else code_page(charset.code_page).encode(text)[0]


def answer(memory: Memory, buffer: TextBuffer, text: str, charset: Charset = UTF16) -> int:
    """The length with the terminator. With no capacity, it only measures."""
    if buffer.capacity >> 31 or (buffer.capacity and not buffer.address):
        raise WinError(Error.INVALID_PARAMETER)
    return deliver(memory, encode(charset, text + "\0"), buffer.address, buffer.capacity, charset.unit)


def _info(memory: Memory, locales: Locales, locale: Locale, kind: int, buffer: TextBuffer) -> int:
    name = LCTYPES.get(kind & 0xFFFF)
    if name is None or (kind & LOCALE_RETURN_NUMBER and name[0] != "I"):
        raise WinError(Error.INVALID_FLAGS)
    facts = (locale if kind & LOCALE_NOUSEROVERRIDE else locales.customised(locale)).facts
    value = facts[name]
    if kind & LOCALE_RETURN_NUMBER:
        number = int(value, 16 if name in _HEXADECIMAL_FACTS else 10).to_bytes(4, "little")
        return deliver(memory, number, buffer.address, buffer.capacity, buffer.charset.unit)
    if kind & LOCALE_RETURN_GENITIVE_NAMES:
        value = facts.get(name.replace("SMONTHNAME", "GENITIVE"), value)
    return answer(memory, buffer, value, charset_of(locale, buffer.charset, kind))


@kernel32.export(text_variants=True)
def GetLocaleInfo(memory: Memory, locales: Locales, lcid: DWORD, kind: DWORD, buffer: TextBuffer) -> int:
    return _info(memory, locales, locales.by_id(lcid), kind, buffer)


@kernel32.export(wide=True)
def GetLocaleInfoEx(memory: Memory, locales: Locales, name: Name | None, kind: DWORD, buffer: TextBuffer) -> int:
    return _info(memory, locales, locales.by_name(name), kind, buffer)


@kernel32.export(text_variants=True)
def SetLocaleInfo(locales: Locales, lcid: DWORD, kind: DWORD, value: str | None) -> None:
    name = LCTYPES.get(kind & 0xFFFF, "")
    locales.by_id(lcid)
    if not name or any(fixed in name for fixed in ("NAME", "LANG", "COUNTRY", "CODEPAGE", "GEOID")):
        raise WinError(Error.INVALID_FLAGS)
    if value is None or len(value) >= _LONGEST_OVERRIDE or not _is_valid_setting(name, value):
        raise WinError(Error.INVALID_PARAMETER)
    locales.overrides[name] = value


def _is_valid_setting(name: str, value: str) -> bool:
    parts = value.split(";") if name.endswith("GROUPING") else [value] if name[0] == "I" else []
    return all(part.isascii() and part.isdecimal() and len(part) <= 2 for part in parts)


@kernel32.export()
@kernel32.export("GetSystemDefaultLCID")
@kernel32.export("GetUserDefaultLangID")
@kernel32.export("GetSystemDefaultLangID")
@kernel32.export("GetUserDefaultUILanguage")
@kernel32.export("GetSystemDefaultUILanguage")
def GetUserDefaultLCID(locales: Locales) -> DWORD:
    return locales.user.lcid


@kernel32.export(wide=True)
@kernel32.export("GetSystemDefaultLocaleName", wide=True)
def GetUserDefaultLocaleName(memory: Memory, locales: Locales, buffer: TextBuffer) -> int:
    return answer(memory, buffer, locales.user.name)


@kernel32.export()
def GetThreadLocale(thread: Thread, locales: Locales) -> DWORD:
    return locales.of_thread(thread).lcid


@kernel32.export()
def SetThreadLocale(thread: Thread, locales: Locales, lcid: DWORD) -> None:
    locales.of_threads[thread] = locales.by_id(lcid)


@kernel32.export()
def GetThreadUILanguage(thread: Thread, locales: Locales) -> WORD:
    return locales.interface_of_threads.get(thread) or locales.user.lcid


@kernel32.export()
def SetThreadUILanguage(thread: Thread, locales: Locales, language: WORD) -> WORD:
    locales.interface_of_threads[thread] = chosen = locales.by_id(language).lcid
    return chosen


@kernel32.export()
@kernel32.export("GetSystemPreferredUILanguages")
@kernel32.export("GetThreadPreferredUILanguages")
@kernel32.export("GetProcessPreferredUILanguages")
def GetUserPreferredUILanguages(
    memory: Memory, locales: Locales, flags: DWORD, count: Ptr[DWORD], buffer: Pointer, capacity: Ptr[DWORD]
) -> None:
    if flags & MUI_LANGUAGE_ID and flags & MUI_LANGUAGE_NAME:
        raise WinError(Error.INVALID_PARAMETER)
    names = (f"{locales.user.lcid:04X}" if flags & MUI_LANGUAGE_ID else locales.user.name) + "\0\0"
    room = capacity.read() if buffer else 0
    capacity.write(len(names))
    deliver(memory, UTF16.encode(names), buffer, room, 2)
    count.write(1)


@kernel32.export()
def IsValidLocale(lcid: DWORD, flags: DWORD) -> bool:
    return lcid != 0 and locale_with_id(lcid) is not None


@kernel32.export(wide=True)
def IsValidLocaleName(name: Name | None) -> bool:
    return name is not None and find_locale(name) is not None


@kernel32.export()
def ConvertDefaultLocale(locales: Locales, lcid: DWORD) -> DWORD:
    try:
        return lcid & ~0xFFFF | locales.by_id(lcid).lcid
    except WinError:
        return lcid


@kernel32.export(wide=True)
def LCIDToLocaleName(memory: Memory, locales: Locales, lcid: DWORD, buffer: TextBuffer, flags: DWORD) -> int:
    return answer(memory, buffer, locales.by_id(lcid).name)


@kernel32.export(wide=True)
def LocaleNameToLCID(locales: Locales, name: Name | None, flags: DWORD) -> DWORD:
    return locales.by_name(name).lcid


@kernel32.export(wide=True)
def ResolveLocaleName(memory: Memory, locales: Locales, name: Name | None, buffer: TextBuffer) -> int:
    found = locales.user if name is None else find_locale(name) or find_locale(name.partition("-")[0])
    return answer(memory, buffer, (found or locales.by_id(LOCALE_INVARIANT)).name)


@kernel32.export(text_variants=True)
def VerLanguageName(language: DWORD, buffer: TextBuffer) -> DWORD:
    locale = locale_with_id(language)
    name = locale["SLANGUAGE"] if locale else "Language Neutral"
    buffer.write(name)
    return len(name)


@kernel32.export()
def GetUserGeoID(locales: Locales, kind: DWORD) -> int:
    return int(locales.user["IGEOID"]) if kind == GEOCLASS_NATION else GEOID_NOT_AVAILABLE


@kernel32.export(text_variants=True)
def GetGeoInfo(memory: Memory, place: int, kind: DWORD, buffer: TextBuffer, language: WORD) -> int:
    locale = next((each for each in all_locales() if each["IGEOID"] == str(place)), None)
    if locale is None or kind not in _GEO_FACTS:
        raise WinError(Error.INVALID_FLAGS if locale else Error.INVALID_PARAMETER)
    return answer(memory, buffer, locale[_GEO_FACTS[kind]], buffer.charset)


def _calendar_fact(locale: Locale, calendar: int, kind: int) -> str:
    """Every locale here uses the Gregorian calendar."""
    fixed = {CAL_ICALINTVALUE: "1", 2: "Gregorian Calendar", 3: "1", 4: "A.D.", CAL_ITWODIGITYEARMAX: "2029"}
    if calendar not in (CAL_GREGORIAN, 0xFFFF_FFFF):
        raise WinError(Error.INVALID_PARAMETER)
    if (kind := kind & 0xFFFF) not in fixed.keys() | _CALENDAR_FACTS:
        raise WinError(Error.INVALID_FLAGS)
    return fixed.get(kind) or locale[_CALENDAR_FACTS[kind]]


@kernel32.export(text_variants=True)
def GetCalendarInfo(
    memory: Memory, locales: Locales, lcid: DWORD, calendar: DWORD, kind: DWORD, buffer: TextBuffer, number: Ptr[DWORD]
) -> int:
    locale = locales.by_id(lcid)
    fact = _calendar_fact(locale, calendar, kind)
    if not kind & LOCALE_RETURN_NUMBER:
        return answer(memory, buffer, fact, charset_of(locale, buffer.charset, kind))
    if not (number and fact.isdecimal()):
        raise WinError(Error.INVALID_PARAMETER)
    number.write(int(fact))
    return 4 // buffer.charset.unit


async def _enumerate(thread: Thread, charset: Charset, callback: int, items: Iterable[str], *more: int) -> None:
    if not callback:
        raise WinError(Error.INVALID_PARAMETER)
    for item in items:
        with thread.scratch(encode(charset, item + "\0")) as text:
            if not await thread.call(callback, text, *more):
                return


@kernel32.export(text_variants=True)
async def EnumSystemLocales(thread: Thread, charset: Charset, callback: Pointer, flags: DWORD) -> None:
    await _enumerate(thread, charset, callback, [f"{each.lcid:08x}" for each in all_locales()])


@kernel32.export()
async def EnumSystemLocalesEx(
    thread: Thread, callback: Pointer, flags: DWORD, context: DWORD, reserved: Pointer
) -> None:
    windows_and_specific = 0x21
    await _enumerate(thread, UTF16, callback, [each.name for each in all_locales()], windows_and_specific, context)


@kernel32.export(text_variants=True)
async def EnumSystemCodePages(thread: Thread, charset: Charset, callback: Pointer, flags: DWORD) -> None:
    await _enumerate(thread, charset, callback, map(str, NAMES))


@kernel32.export(text_variants=True)
async def EnumUILanguages(
    thread: Thread, charset: Charset, locales: Locales, callback: Pointer, flags: DWORD, context: DWORD
) -> None:
    name = locales.user.name if flags & MUI_LANGUAGE_NAME else f"{locales.user.lcid:04x}"
    await _enumerate(thread, charset, callback, [name], context)


@kernel32.export(text_variants=True)
async def EnumCalendarInfo(
    thread: Thread, charset: Charset, locales: Locales, callback: Pointer, lcid: DWORD, calendar: DWORD, kind: DWORD
) -> None:
    await _enumerate(thread, charset, callback, [_calendar_fact(locales.by_id(lcid), calendar, kind)])


@kernel32.export(text_variants=True)
async def EnumDateFormats(
    thread: Thread, charset: Charset, locales: Locales, callback: Pointer, lcid: DWORD, flags: DWORD
) -> None:
    name = {2: "SLONGDATE", 8: "SYEARMONTH"}.get(flags & 0xF, "SSHORTDATE")
    await _enumerate(thread, charset, callback, [locales.by_id(lcid)[name]])


@kernel32.export(text_variants=True)
async def EnumTimeFormats(
    thread: Thread, charset: Charset, locales: Locales, callback: Pointer, lcid: DWORD, flags: DWORD
) -> None:
    await _enumerate(thread, charset, callback, [locales.by_id(lcid)["STIMEFORMAT"]])
