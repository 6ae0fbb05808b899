"""`DATE`s: days since 30 December 1899. The fraction is the time of day, also when the days are negative."""

import datetime
import math

from psurt.sdk import DOUBLE, DWORD, WORD, HResult, Ptr, Struct, WinError
from psurt_kernel32.api.system import SYSTEMTIME
from psurt_oleaut32.dll import oleaut32

EPOCH = datetime.datetime(1899, 12, 30)
VAR_TIMEVALUEONLY, VAR_DATEVALUEONLY = 1, 2
_FIRST, _END, _DAY = -657434, 2958466, 86400
_DOS_YEARS = range(1980, 2100)


class UDATE(Struct):
    st: SYSTEMTIME
    wDayOfYear: WORD


def is_valid(date: float) -> bool:
    return _FIRST - 1 < date < _END


def to_datetime(date: float) -> datetime.datetime:
    """To the nearest second."""
    if not is_valid(date):
        raise WinError(HResult.E_INVALIDARG)
    fraction, days = math.modf(date)
    seconds = min(int(days) * _DAY + math.floor(abs(fraction) * _DAY + 0.5), _END * _DAY - 1)
    return EPOCH + datetime.timedelta(seconds=seconds)


def from_datetime(moment: datetime.datetime) -> float:
    since = moment - EPOCH
    return since.days + math.copysign(since.seconds / _DAY, since.days)


def full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 30 else 1900)


def _from_fields(fields: SYSTEMTIME) -> float:
    """A day past its month's end runs on into the next month."""
    try:
        start = datetime.datetime(full_year(fields.wYear), fields.wMonth, 1)
        moment = start + datetime.timedelta(fields.wDay - 1, fields.wSecond, 0, 0, fields.wMinute, fields.wHour)
    except (ValueError, OverflowError):
        raise WinError(HResult.E_INVALIDARG) from None
    return from_datetime(moment)


def _to_fields(at: datetime.datetime) -> SYSTEMTIME:
    return SYSTEMTIME(at.year, at.month, at.isoweekday() % 7, at.day, at.hour, at.minute, at.second, 0)


@oleaut32.export(fails=0)
def SystemTimeToVariantTime(fields: SYSTEMTIME, result: Ptr[DOUBLE]) -> bool:
    if fields.wDay > 31:
        return False
    result.write(_from_fields(fields))
    return True


@oleaut32.export(fails=0)
def VariantTimeToSystemTime(date: DOUBLE, result: Ptr[SYSTEMTIME]) -> bool:
    result.write(_to_fields(to_datetime(date)))
    return True


@oleaut32.export(fails=0)
def DosDateTimeToVariantTime(date: WORD, time: WORD, result: Ptr[DOUBLE]) -> bool:
    fields = SYSTEMTIME(
        _DOS_YEARS[0] + (date >> 9), date >> 5 & 15, 0, date & 31, time >> 11, time >> 5 & 63, time % 32 * 2, 0
    )
    is_sound = fields.wYear in _DOS_YEARS and fields.wHour < 24 and max(fields.wMinute, fields.wSecond) < 60
    return is_sound and SystemTimeToVariantTime(fields, result)


@oleaut32.export(fails=0)
def VariantTimeToDosDateTime(value: DOUBLE, date: Ptr[WORD], time: Ptr[WORD]) -> bool:
    at = to_datetime(value)
    if at.year in _DOS_YEARS:
        date.write(at.year - _DOS_YEARS[0] << 9 | at.month << 5 | at.day)
        time.write(at.hour << 11 | at.minute << 5 | at.second // 2)
    return at.year in _DOS_YEARS


@oleaut32.export()
def VarDateFromUdate(fields: UDATE, flags: DWORD, result: Ptr[DOUBLE]) -> None:
    fraction, days = math.modf(_from_fields(fields.st))
    result.write(abs(fraction) if flags & VAR_TIMEVALUEONLY else days if flags & VAR_DATEVALUEONLY else days + fraction)


@oleaut32.export()
def VarUdateFromDate(date: DOUBLE, flags: DWORD, result: Ptr[UDATE]) -> None:
    at = to_datetime(date)
    result.write(UDATE(_to_fields(at), at.timetuple().tm_yday))
