"""Reading the date, and converting between its forms and between time zones."""

from typing import Annotated

from psurt.sdk import BYTE, DWORD, ULONGLONG, WORD, Error, Length, Pointer, Ptr, WideStr, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system import dates
from psurt_kernel32.system.clock import system_time
from psurt_kernel32.system.dates import SYSTEMTIME, TIME_ZONE_INFORMATION

FileTime = Ptr[ULONGLONG]
_DOS_YEARS = range(1980, 2108)


class DYNAMIC_TIME_ZONE_INFORMATION(TIME_ZONE_INFORMATION):
    TimeZoneKeyName: Annotated[WideStr, Length(128)]
    DynamicDaylightTimeDisabled: BYTE


@kernel32.export()
def GetSystemTime(now: Ptr[SYSTEMTIME]) -> None:
    now.write(dates.to_fields(system_time()))


@kernel32.export()
def GetLocalTime(now: Ptr[SYSTEMTIME]) -> None:
    now.write(dates.local_time())


@kernel32.export("SetTimeZoneInformation")
@kernel32.export("SetLocalTime")
@kernel32.export()
def SetSystemTime(value: Pointer) -> None:
    raise WinError(Error.PRIVILEGE_NOT_HELD)


@kernel32.export()
def FileTimeToSystemTime(ticks: FileTime, fields: Ptr[SYSTEMTIME]) -> None:
    fields.write(dates.to_fields(ticks.read()))


@kernel32.export()
def SystemTimeToFileTime(fields: SYSTEMTIME, ticks: FileTime) -> None:
    ticks.write(dates.to_ticks(fields))


@kernel32.export()
def FileTimeToLocalFileTime(utc: FileTime, local: FileTime) -> None:
    """Like its inverse, it uses today's bias for any date."""
    local.write(utc.read() - dates.current_bias())


@kernel32.export()
def LocalFileTimeToFileTime(local: FileTime, utc: FileTime) -> None:
    utc.write(local.read() + dates.current_bias())


@kernel32.export()
def CompareFileTime(first: FileTime, second: FileTime) -> int:
    difference = first.read() - second.read()
    return (difference > 0) - (difference < 0)


@kernel32.export()
def FileTimeToDosDateTime(ticks: FileTime, date: Ptr[WORD], clock: Ptr[WORD]) -> None:
    at = dates.to_fields(ticks.read())
    if at.wYear not in _DOS_YEARS:
        raise WinError(Error.INVALID_PARAMETER)
    date.write_optional(at.wYear - _DOS_YEARS.start << 9 | at.wMonth << 5 | at.wDay)
    clock.write_optional(at.wHour << 11 | at.wMinute << 5 | at.wSecond // 2)


@kernel32.export()
def DosDateTimeToFileTime(date: WORD, clock: WORD, ticks: FileTime) -> None:
    day = (_DOS_YEARS.start + (date >> 9), date >> 5 & 15, 0, date & 31)
    ticks.write(dates.to_ticks(SYSTEMTIME(*day, clock >> 11, clock >> 5 & 63, 2 * (clock & 31), 0)))


@kernel32.export()
def GetTimeZoneInformation(zone: Ptr[TIME_ZONE_INFORMATION]) -> DWORD:
    zone.write(dates.host_zone())
    return dates.zone_state(dates.host_zone(), system_time())


@kernel32.export()
def GetDynamicTimeZoneInformation(zone: Ptr[DYNAMIC_TIME_ZONE_INFORMATION]) -> DWORD:
    host = dates.host_zone()
    zone.write(DYNAMIC_TIME_ZONE_INFORMATION(**vars(host), TimeZoneKeyName=host.StandardName))
    return dates.zone_state(host, system_time())


@kernel32.export()
def GetTimeZoneInformationForYear(
    year: WORD, given: TIME_ZONE_INFORMATION | None, zone: Ptr[TIME_ZONE_INFORMATION]
) -> None:
    is_host = given is None or given.StandardName == dates.host_zone().StandardName
    zone.write(dates.host_zone(year) if is_host or given is None else given)


@kernel32.export("SystemTimeToTzSpecificLocalTimeEx")
@kernel32.export()
def SystemTimeToTzSpecificLocalTime(
    zone: TIME_ZONE_INFORMATION | None, utc: SYSTEMTIME, local: Ptr[SYSTEMTIME]
) -> None:
    ticks = dates.to_ticks(utc)
    local.write(dates.to_fields(ticks - dates.zone_bias(zone or dates.host_zone(utc.wYear), ticks)))


@kernel32.export("TzSpecificLocalTimeToSystemTimeEx")
@kernel32.export()
def TzSpecificLocalTimeToSystemTime(
    zone: TIME_ZONE_INFORMATION | None, local: SYSTEMTIME, utc: Ptr[SYSTEMTIME]
) -> None:
    ticks = dates.to_ticks(local)
    utc.write(dates.to_fields(ticks + dates.zone_bias(zone or dates.host_zone(local.wYear), ticks, local=True)))
