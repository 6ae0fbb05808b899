"""The clocks. All that count from start-up come from one source, so they agree with one another."""

import time

from psurt.sdk import DWORD, LONGLONG, ULONGLONG, Error, LastError, Memory, Pointer, Ptr, Run, RunService, WinError
from psurt_kernel32.dll import kernel32

#: `FILETIME` and the performance counter both count in units of 100 ns.
TICKS_PER_SECOND = 10_000_000
#: 1970 as a `FILETIME`.
UNIX_EPOCH = 116_444_736_000_000_000
#: The period of Windows' clock interrupt.
INTERRUPT_PERIOD = 156_250
_UPTIME_AT_START = 600  # seconds; programs take a tick count of zero to mean "never"


def system_time() -> int:
    """Now, in UTC, as a `FILETIME`."""
    return time.time_ns() // 100 + UNIX_EPOCH


def seconds_until(due: int) -> float:
    """A timer's due time: relative if it is negative, or else a `FILETIME`."""
    return max(-due if due < 0 else due - system_time(), 0) / TICKS_PER_SECOND


class Clock(RunService):
    """The time since the imagined machine started, which was shortly before the run."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._boot = int((run.started - _UPTIME_AT_START) * 1e9)

    def counter(self) -> int:
        """As `QueryPerformanceCounter`."""
        return (time.monotonic_ns() - self._boot) // 100

    def milliseconds(self) -> int:
        """As `GetTickCount64`."""
        return (time.monotonic_ns() - self._boot) // 1_000_000


@kernel32.export()
def GetTickCount(clock: Clock) -> DWORD:
    return clock.milliseconds()


@kernel32.export()
def GetTickCount64(clock: Clock) -> ULONGLONG:
    return clock.milliseconds()


@kernel32.export(errors=LastError(bad_pointer=Error.NOACCESS))
def QueryPerformanceCounter(clock: Clock, memory: Memory, counter: Pointer) -> None:
    memory.set_u64(counter, clock.counter())


@kernel32.export(errors=LastError(bad_pointer=Error.NOACCESS))
def QueryPerformanceFrequency(frequency: Ptr[LONGLONG]) -> None:
    frequency.write(TICKS_PER_SECOND)


@kernel32.export()
def QueryUnbiasedInterruptTime(clock: Clock, ticks: Ptr[ULONGLONG]) -> None:
    if not ticks:
        raise WinError(Error.INVALID_PARAMETER)
    ticks.write(clock.counter())


@kernel32.export("GetSystemTimePreciseAsFileTime")
@kernel32.export()
def GetSystemTimeAsFileTime(memory: Memory, now: Pointer) -> None:
    memory.set_u64(now, system_time())


@kernel32.export()
def GetSystemTimeAdjustment(adjustment: Ptr[DWORD], increment: Ptr[DWORD], disabled: Ptr[bool]) -> None:
    adjustment.write(INTERRUPT_PERIOD)
    increment.write(INTERRUPT_PERIOD)
    disabled.write(True)
