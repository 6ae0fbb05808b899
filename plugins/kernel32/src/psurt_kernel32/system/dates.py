"""Windows' calendar, and its description of a time zone, taken from the host."""

import calendar
import datetime
import time
from bisect import bisect_left
from functools import cache
from itertools import pairwise
from typing import Annotated

from psurt.sdk import LONG, WORD, Error, Length, Struct, WideStr, WinError
from psurt_kernel32.system.clock import TICKS_PER_SECOND, UNIX_EPOCH, system_time

TIME_ZONE_ID_UNKNOWN, TIME_ZONE_ID_STANDARD, TIME_ZONE_ID_DAYLIGHT = range(3)
TICKS_PER_MINUTE = 60 * TICKS_PER_SECOND

_FIRST_YEAR, _LAST_YEAR = 1601, 30827
_EPOCH = datetime.datetime(_FIRST_YEAR, 1, 1)
_DAY = 86400
# The calendar repeats after 400 years, which lets `datetime` serve for years beyond its own last.
_CYCLE_YEARS, _CYCLE_TICKS = 400, 146097 * _DAY * TICKS_PER_SECOND
_MILLISECOND = datetime.timedelta(milliseconds=1)
_LAST_WEEK = 5


class SYSTEMTIME(Struct):
    wYear: WORD
    wMonth: WORD
    wDayOfWeek: WORD
    wDay: WORD
    wHour: WORD
    wMinute: WORD
    wSecond: WORD
    wMilliseconds: WORD


class TIME_ZONE_INFORMATION(Struct):
    Bias: LONG
    StandardName: Annotated[WideStr, Length(32)]
    StandardDate: SYSTEMTIME
    StandardBias: LONG
    DaylightName: Annotated[WideStr, Length(32)]
    DaylightDate: SYSTEMTIME
    DaylightBias: LONG


def to_fields(ticks: int) -> SYSTEMTIME:
    """As `FileTimeToSystemTime`."""
    if not 0 <= ticks < 1 << 63:
        raise WinError(Error.INVALID_PARAMETER)
    cycles, rest = divmod(ticks, _CYCLE_TICKS)
    at = _EPOCH + rest // 10_000 * _MILLISECOND
    year, weekday = at.year + cycles * _CYCLE_YEARS, at.isoweekday() % 7
    return SYSTEMTIME(year, at.month, weekday, at.day, at.hour, at.minute, at.second, at.microsecond // 1000)


def to_ticks(fields: SYSTEMTIME) -> int:
    """As `SystemTimeToFileTime`."""
    f = fields
    if not _FIRST_YEAR <= f.wYear <= _LAST_YEAR:
        raise WinError(Error.INVALID_PARAMETER)
    cycles, years = divmod(f.wYear - _FIRST_YEAR, _CYCLE_YEARS)
    try:
        at = datetime.datetime(
            _FIRST_YEAR + years, f.wMonth, f.wDay, f.wHour, f.wMinute, f.wSecond, f.wMilliseconds * 1000
        )
    except ValueError:
        raise WinError(Error.INVALID_PARAMETER) from None
    return cycles * _CYCLE_TICKS + (at - _EPOCH) // _MILLISECOND * 10_000


def current_bias() -> int:
    """UTC less local time, now, in ticks."""
    return -time.localtime().tm_gmtoff * TICKS_PER_SECOND


def local_time() -> SYSTEMTIME:
    """As `GetLocalTime`."""
    return to_fields(system_time() - current_bias())


def host_zone(year: int | None = None) -> TIME_ZONE_INFORMATION:
    """The host's time zone in that year, or in this one. Do not change the result."""
    return _host_zone(min(max(year or time.localtime().tm_year, 1971), 2999))


def zone_state(zone: TIME_ZONE_INFORMATION, ticks: int, *, local: bool = False) -> int:
    """The `TIME_ZONE_ID_*` of a moment, which is in UTC unless it is `local`."""
    if not (zone.StandardDate.wMonth and zone.DaylightDate.wMonth):
        return TIME_ZONE_ID_UNKNOWN
    # Each change is given in the local time that holds before it.
    standard, daylight = (
        ticks if local else ticks - (zone.Bias + bias) * TICKS_PER_MINUTE
        for bias in (zone.StandardBias, zone.DaylightBias)
    )
    year = to_fields(max(standard, 0)).wYear
    begins, ends = _change(zone.DaylightDate, year), _change(zone.StandardDate, year)
    begun, ended = standard >= begins, daylight >= ends
    summer = begun and not ended if begins < ends else begun or not ended
    return TIME_ZONE_ID_DAYLIGHT if summer else TIME_ZONE_ID_STANDARD


def zone_bias(zone: TIME_ZONE_INFORMATION, ticks: int, *, local: bool = False) -> int:
    """UTC less local time at that moment, in ticks."""
    added = (0, zone.StandardBias, zone.DaylightBias)[zone_state(zone, ticks, local=local)]
    return (zone.Bias + added) * TICKS_PER_MINUTE


def _change(rule: SYSTEMTIME, year: int) -> int:
    """A rule without a year names the n-th such weekday of its month."""
    day = rule.wDay
    if not rule.wYear:
        if not (1 <= rule.wMonth <= 12 and 1 <= rule.wDay <= _LAST_WEEK):
            raise WinError(Error.INVALID_PARAMETER)
        first, length = calendar.monthrange(2000 + year % _CYCLE_YEARS, rule.wMonth)
        day = 1 + (rule.wDayOfWeek - first - 1) % 7 + 7 * (rule.wDay - 1)
        day -= 7 * (day > length)
    clock = (rule.wHour, rule.wMinute, rule.wSecond, rule.wMilliseconds)
    return to_ticks(SYSTEMTIME(rule.wYear or year, rule.wMonth, 0, day, *clock))


@cache
def _host_zone(year: int) -> TIME_ZONE_INFORMATION:
    start = calendar.timegm((year, 1, 1, 0, 0, 0))
    weeks = range(start, start + 365 * _DAY, 7 * _DAY)
    changes = [_find_change(early, late) for early, late in pairwise(weeks) if _offset(early) != _offset(late)]
    if len(changes) != 2 or _offset(changes[0] - 1) != _offset(changes[1]):
        steady = time.localtime() if time.localtime().tm_year == year else time.localtime(weeks[-1])
        return TIME_ZONE_INFORMATION(-steady.tm_gmtoff // 60, steady.tm_zone, DaylightName=steady.tm_zone)
    to_standard, to_daylight = sorted(changes, key=_offset)
    standard, daylight = time.localtime(to_standard), time.localtime(to_daylight)
    return TIME_ZONE_INFORMATION(
        Bias=-standard.tm_gmtoff // 60,
        StandardName=standard.tm_zone,
        StandardDate=_rule(to_standard + daylight.tm_gmtoff),
        DaylightName=daylight.tm_zone,
        DaylightDate=_rule(to_daylight + standard.tm_gmtoff),
        DaylightBias=(standard.tm_gmtoff - daylight.tm_gmtoff) // 60,
    )


def _offset(moment: int) -> int:
    return time.localtime(moment).tm_gmtoff


def _find_change(early: int, late: int) -> int:
    return early + bisect_left(range(early, late), True, key=lambda moment: _offset(moment) != _offset(early))


def _rule(local_seconds: int) -> SYSTEMTIME:
    rule = to_fields(local_seconds * TICKS_PER_SECOND + UNIX_EPOCH)
    is_last = rule.wDay + 7 > calendar.monthrange(rule.wYear, rule.wMonth)[1]
    rule.wYear, rule.wDay = 0, _LAST_WEEK if is_last else (rule.wDay + 6) // 7
    return rule
