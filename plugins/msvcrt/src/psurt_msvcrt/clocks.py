"""<time.h>, but for strftime. A name with no width has the 32-bit `time_t` of the runtimes that export it."""

import struct
import time

from psurt.sdk import DOUBLE, DWORD, LONGLONG, Charset, Pointer, Ptr, TextBuffer, pack, sizeof
from psurt_kernel32.api.system import TICKS_PER_SECOND, UNIX_EPOCH, system_time
from psurt_msvcrt import secure
from psurt_msvcrt.calendar_time import LATEST, LATEST_32, Zone, join, split, tm
from psurt_msvcrt.declarations import export
from psurt_msvcrt.errors import EINVAL, ERANGE, CrtError, require
from psurt_msvcrt.runtime import Runtime
from psurt_msvcrt.time_text import DAYS, MONTHS, check_fields

_TIME_UTC = 1
_EARLIEST_IN_UTC = -12 * 3600


def _now() -> tuple[int, int]:
    """Seconds and nanoseconds."""
    seconds, ticks = divmod(system_time() - UNIX_EPOCH, TICKS_PER_SECOND)
    return seconds, ticks * 100


@export("_time32", "time")
def _time32(result: Ptr[int]) -> int:
    result.write_optional(seconds := _now()[0])
    return seconds


@export()
def _time64(result: Ptr[LONGLONG]) -> LONGLONG:
    result.write_optional(seconds := _now()[0])
    return seconds


@export()
def clock(crt: Runtime) -> int:
    """Milliseconds of wall-clock time, unlike C's."""
    return int((time.monotonic() - crt.started) * 1000)


@export("_difftime32", "difftime")
def _difftime32(end: int, start: int) -> DOUBLE:
    return float(end - start)


@export()
def _difftime64(end: LONGLONG, start: LONGLONG) -> DOUBLE:
    return float(end - start)


def _write_timeb(crt: Runtime, address: int, code: str) -> None:
    require(address)
    zone, (seconds, nanoseconds) = crt.part(Zone), _now()
    fields = nanoseconds // 1_000_000, zone.offset // 60, zone.is_daylight(seconds - zone.offset)
    crt.memory.write(address, struct.pack(f"<{code}Hhh", seconds, *fields))


@export("_ftime32", "_ftime", "_ftime32_s", secure=True)
def _ftime32(crt: Runtime, result: Pointer) -> None:
    _write_timeb(crt, result, "I")


@export("_ftime64", "_ftime64_s", secure=True)
def _ftime64(crt: Runtime, result: Pointer) -> None:
    _write_timeb(crt, result, "q")


def _write_timespec(crt: Runtime, address: int, base: int, code: str) -> int:
    require(address)
    if base == _TIME_UTC:
        crt.memory.write(address, struct.pack(f"<{code}i", *_now()))
    return base if base == _TIME_UTC else 0


@export(checked=True)
def _timespec32_get(crt: Runtime, result: Pointer, base: int) -> int:
    return _write_timespec(crt, result, base, "I")


@export(checked=True)
def _timespec64_get(crt: Runtime, result: Pointer, base: int) -> int:
    return _write_timespec(crt, result, base, "q")


@export()
def _tzset(crt: Runtime) -> None:
    crt.part(Zone).reset()


@export(secure=True)
def _get_tzname(crt: Runtime, size: Ptr[DWORD], buffer: TextBuffer, index: DWORD) -> int:
    require(size and index <= 1 and bool(buffer.address) == bool(buffer.capacity))
    name = crt.part(Zone).names[index]
    size.write(buffer.charset.length(name) + 1)
    buffer.write(name if buffer.fits(name) else "")
    return ERANGE if buffer.address and not buffer.fits(name) else 0


def _fields(crt: Runtime, seconds: Ptr[int], *, local: bool) -> tm:
    require(seconds)
    value = seconds.read()
    if not (0 if local else _EARLIEST_IN_UTC) <= value <= LATEST:
        raise CrtError(EINVAL)
    return crt.part(Zone).local(value) if local else split(value)


def _fill(crt: Runtime, result: Ptr[tm], seconds: Ptr[int], *, local: bool) -> None:
    require(result)
    crt.memory.fill(result.address, sizeof(tm), 0xFF)
    result.write(_fields(crt, seconds, local=local))


@export("_gmtime32", "gmtime", checked=True)
def _gmtime32(crt: Runtime, seconds: Ptr[int]) -> Pointer:
    return crt.thread_buffer("tm", pack(_fields(crt, seconds, local=False)))


@export(checked=True)
def _gmtime64(crt: Runtime, seconds: Ptr[LONGLONG]) -> Pointer:
    return _gmtime32(crt, seconds)


@export("_localtime32", "localtime", checked=True)
def _localtime32(crt: Runtime, seconds: Ptr[int]) -> Pointer:
    return crt.thread_buffer("tm", pack(_fields(crt, seconds, local=True)))


@export(checked=True)
def _localtime64(crt: Runtime, seconds: Ptr[LONGLONG]) -> Pointer:
    return _localtime32(crt, seconds)


@export(secure=True)
def _gmtime32_s(crt: Runtime, result: Ptr[tm], seconds: Ptr[int]) -> None:
    _fill(crt, result, seconds, local=False)


@export(secure=True)
def _gmtime64_s(crt: Runtime, result: Ptr[tm], seconds: Ptr[LONGLONG]) -> None:
    _fill(crt, result, seconds, local=False)


@export(secure=True)
def _localtime32_s(crt: Runtime, result: Ptr[tm], seconds: Ptr[int]) -> None:
    _fill(crt, result, seconds, local=True)


@export(secure=True)
def _localtime64_s(crt: Runtime, result: Ptr[tm], seconds: Ptr[LONGLONG]) -> None:
    _fill(crt, result, seconds, local=True)


def _normalise(crt: Runtime, fields: Ptr[tm], latest: int, *, local: bool) -> int:
    require(fields)
    seconds = crt.part(Zone).universal(fields.read()) if local else join(fields.read())
    if seconds is None or not 0 <= seconds <= latest:
        raise CrtError(EINVAL)
    fields.write(crt.part(Zone).local(seconds) if local else split(seconds))
    return seconds


@export("_mktime32", "mktime", checked=True, fails=-1)
def _mktime32(crt: Runtime, fields: Ptr[tm]) -> int:
    return _normalise(crt, fields, LATEST_32, local=True)


@export(checked=True, fails=-1)
def _mktime64(crt: Runtime, fields: Ptr[tm]) -> LONGLONG:
    return _normalise(crt, fields, LATEST, local=True)


@export("_mkgmtime32", "_mkgmtime", checked=True, fails=-1)
def _mkgmtime32(crt: Runtime, fields: Ptr[tm]) -> int:
    return _normalise(crt, fields, LATEST_32, local=False)


@export(checked=True, fails=-1)
def _mkgmtime64(crt: Runtime, fields: Ptr[tm]) -> LONGLONG:
    return _normalise(crt, fields, LATEST, local=False)


def _sentence(crt: Runtime, fields: tm | None) -> str:
    require(fields)
    assert fields
    check_fields(fields, "tm_sec tm_min tm_hour tm_mday tm_mon tm_year tm_wday")
    day = f"{fields.tm_mday:2}" if crt.universal else f"{fields.tm_mday:02}"
    clock = f"{fields.tm_hour:02}:{fields.tm_min:02}:{fields.tm_sec:02}"
    return f"{DAYS[fields.tm_wday][:3]} {MONTHS[fields.tm_mon][:3]} {day} {clock} {fields.tm_year + 1900:04}\n"


@export(wide="_wasctime", checked=True)
def asctime(crt: Runtime, charset: Charset, fields: tm | None) -> Pointer:
    return crt.thread_buffer(f"asctime {charset.unit}", charset.terminated(_sentence(crt, fields)))


@export(wide="_wasctime_s", secure=True)
def asctime_s(crt: Runtime, buffer: TextBuffer, fields: tm | None) -> None:
    secure.clear(buffer)
    require(buffer.fits(text := _sentence(crt, fields)))
    buffer.write(text)


@export("_ctime32", "ctime", wide="_wctime32 _wctime", checked=True)
def _ctime32(crt: Runtime, charset: Charset, seconds: Ptr[int]) -> Pointer:
    return asctime(crt, charset, _fields(crt, seconds, local=True))


@export(wide="_wctime64", checked=True)
def _ctime64(crt: Runtime, charset: Charset, seconds: Ptr[LONGLONG]) -> Pointer:
    return _ctime32(crt, charset, seconds)


@export(wide="_wctime32_s", secure=True)
def _ctime32_s(crt: Runtime, buffer: TextBuffer, seconds: Ptr[int]) -> None:
    secure.clear(buffer)
    asctime_s(crt, buffer, _fields(crt, seconds, local=True))


@export(wide="_wctime64_s", secure=True)
def _ctime64_s(crt: Runtime, buffer: TextBuffer, seconds: Ptr[LONGLONG]) -> None:
    _ctime32_s(crt, buffer, seconds)


@export(wide="_wstrdate_s", secure=True)
def _strdate_s(crt: Runtime, buffer: TextBuffer) -> None:
    now = crt.part(Zone).local(_now()[0])
    secure.fill(buffer, f"{now.tm_mon + 1:02}/{now.tm_mday:02}/{now.tm_year % 100:02}")


@export(wide="_wstrtime_s", secure=True)
def _strtime_s(crt: Runtime, buffer: TextBuffer) -> None:
    now = crt.part(Zone).local(_now()[0])
    secure.fill(buffer, f"{now.tm_hour:02}:{now.tm_min:02}:{now.tm_sec:02}")


@export(wide="_wstrdate", checked=True)
def _strdate(crt: Runtime, charset: Charset, buffer: Pointer) -> Pointer:
    _strdate_s(crt, secure.unbounded(crt.memory, charset, buffer))
    return buffer


@export(wide="_wstrtime", checked=True)
def _strtime(crt: Runtime, charset: Charset, buffer: Pointer) -> Pointer:
    _strtime_s(crt, secure.unbounded(crt.memory, charset, buffer))
    return buffer
