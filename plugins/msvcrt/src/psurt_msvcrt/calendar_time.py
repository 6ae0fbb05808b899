"""Seconds since 1970 and `struct tm`, in UTC and in a runtime's time zone."""

import datetime
import re

from psurt.sdk import Struct
from psurt_kernel32.api.system import (
    SYSTEMTIME,
    TICKS_PER_SECOND,
    TIME_ZONE_INFORMATION,
    UNIX_EPOCH,
    host_zone,
    zone_bias,
)
from psurt_msvcrt.environment import Variables
from psurt_msvcrt.runtime import Runtime

#: The last second of 3000, and of 18 January 2038.
LATEST, LATEST_32 = 32_535_215_999, 0x7FFFD27F
_DAY = 86_400
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_ZONE_NAME_SIZE = 64
_TZ = re.compile(r"(.{0,3})([+-]?)(\d{0,2})(?::(\d{1,2}))?(?::\d{1,2})?(.{0,3})")


class tm(Struct):
    tm_sec: int
    tm_min: int
    tm_hour: int
    tm_mday: int
    tm_mon: int
    tm_year: int
    tm_wday: int
    tm_yday: int
    tm_isdst: int


def split(seconds: int, *, daylight: bool = False) -> tm:
    days, rest = divmod(seconds, _DAY)
    date = datetime.date.fromordinal(_EPOCH + days)
    day_of_year = date.toordinal() - datetime.date(date.year, 1, 1).toordinal()
    clock = rest % 60, rest // 60 % 60, rest // 3600
    return tm(*clock, date.day, date.month - 1, date.year - 1900, date.isoweekday() % 7, day_of_year, daylight)


def join(fields: tm) -> int | None:
    """Any field may be out of its range. None if the result is far out of `time_t`'s."""
    years, month = divmod(fields.tm_mon, 12)
    year = 1900 + fields.tm_year + years
    if not 1969 <= year <= 3001:
        return None
    days = datetime.date(year, month + 1, 1).toordinal() - _EPOCH + fields.tm_mday - 1
    seconds = days * _DAY + fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec
    return seconds if -_DAY <= seconds <= LATEST + _DAY else None


def _american_rules(year: int) -> tuple[SYSTEMTIME, SYSTEMTIME]:
    """A zone from `TZ` changes when the United States do. Each rule is a month, and which Sunday in it."""
    changes = ((3, 2), (11, 1)) if year >= 2007 else ((4, 1), (10, 5)) if year >= 1987 else ((4, 5), (10, 5))
    start, end = (SYSTEMTIME(wMonth=month, wDay=sunday, wHour=2) for month, sunday in changes)
    return start, end


class Zone:
    """The zone that `TZ` names, or else the system's. Offsets are UTC less local time, in seconds."""

    def __init__(self, crt: Runtime) -> None:
        self._crt = crt
        self._named: dict[int, TIME_ZONE_INFORMATION] = {}
        self.reset()

    def reset(self) -> None:
        """As `_tzset`."""
        crt = self._crt
        self._setting = crt.part(Variables).values.get("TZ")
        if self._setting and (named := _TZ.match(self._setting)):
            self.names = named[1], named[5]
            self.offset = (int(named[3] or 0) * 3600 + int(named[4] or 0) * 60) * (-1 if named[2] == "-" else 1)
            self.has_daylight, self.daylight_offset = bool(named[5]), -3600
        else:
            zone = host_zone()
            self.names = zone.StandardName, zone.DaylightName
            self.offset, self.has_daylight = (zone.Bias + zone.StandardBias) * 60, bool(zone.DaylightDate.wMonth)
            self.daylight_offset = (zone.DaylightBias - zone.StandardBias) * 60 * self.has_daylight
        self._named.clear()
        crt.set("_timezone", self.offset)
        crt.set("_daylight", self.has_daylight)
        crt.set("_dstbias", self.daylight_offset)
        for index, name in enumerate(self.names):
            crt.process.ansi.write(
                crt.memory, crt.memory.u32(crt.address("_tzname") + 4 * index), name, _ZONE_NAME_SIZE
            )

    def is_daylight(self, standard_time: int) -> bool:
        if not self.has_daylight:
            return False
        zone = self._rules(split(standard_time).tm_year + 1900)
        standard = (zone.Bias + zone.StandardBias) * 60 * TICKS_PER_SECOND
        return zone_bias(zone, UNIX_EPOCH + standard_time * TICKS_PER_SECOND + standard) != standard

    def local(self, seconds: int) -> tm:
        daylight = self.is_daylight(seconds - self.offset)
        return split(seconds - self.offset - daylight * self.daylight_offset, daylight=daylight)

    def universal(self, fields: tm) -> int | None:
        """As `mktime`. A negative `tm_isdst` leaves it to the date."""
        seconds = join(fields)
        if seconds is None:
            return None
        daylight = self.is_daylight(seconds) if fields.tm_isdst < 0 else fields.tm_isdst > 0
        return seconds + self.offset + daylight * self.daylight_offset

    def _rules(self, year: int) -> TIME_ZONE_INFORMATION:
        if not self._setting:
            return host_zone(year)
        if year not in self._named:
            start, end = _american_rules(year)
            self._named[year] = TIME_ZONE_INFORMATION(self.offset // 60, "", end, 0, "", start, -60)
        return self._named[year]
