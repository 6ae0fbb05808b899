"""The multimedia clock and timers."""

import contextlib
import itertools
import time

import attrs

from psurt.sdk import DWORD, UINT, Event, Pointer, Process, Ptr, Service, Struct, Thread, WinError, sizeof
from psurt_kernel32.api.system import Clock
from psurt_winmm.dll import MMSYSERR, MMTIME, TIME_MS, winmm
from psurt_winmm.workers import Worker

TIMERR_NOCANDO = 97
TIME_PERIODIC, TIME_CALLBACK_EVENT_SET, TIME_CALLBACK_EVENT_PULSE, TIME_KILL_SYNCHRONOUS = 0x1, 0x10, 0x20, 0x100
_SHORTEST, _LONGEST = 1, 1_000_000  # milliseconds
_MOST_TIMERS = 1024
#: Games count ticks to tell the time, so late ones are made up for, but no further back than this.
_MOST_DEBT = 0.25


class TIMECAPS(Struct):
    wPeriodMin: UINT
    wPeriodMax: UINT


@attrs.define
class _Timer:
    period: float
    due: float
    target: int
    user: int
    flags: int
    idle: Event = attrs.Factory(lambda: Event(manual_reset=True, signalled=True))


class Timers(Service):
    """As on Windows, one thread of the highest priority runs all callbacks."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._timers: dict[int, _Timer] = {}
        self._numbers = itertools.count(16)
        self._worker = Worker(process, "a multimedia timer", self._fire_next)

    def add(self, seconds: float, target: int, user: int, flags: int) -> int:
        if len(self._timers) >= _MOST_TIMERS:
            raise WinError(TIMERR_NOCANDO)
        number = next(self._numbers)
        self._timers[number] = _Timer(seconds, time.monotonic() + seconds, target, user, flags)
        self._worker.wake()
        return number

    async def kill(self, thread: Thread, number: int) -> None:
        if (timer := self._timers.pop(number, None)) is None:
            raise WinError(MMSYSERR.INVALPARAM)
        if timer.flags & TIME_KILL_SYNCHRONOUS and thread is not self._worker.thread:
            await thread.wait([timer.idle])

    async def _fire_next(self, thread: Thread) -> float | None:
        if not self._timers:
            return None
        number, timer = min(self._timers.items(), key=lambda item: item[1].due)
        now = time.monotonic()
        if timer.due > now:
            return timer.due - now
        timer.due = max(timer.due + timer.period, now - _MOST_DEBT)
        if timer.flags & (TIME_CALLBACK_EVENT_SET | TIME_CALLBACK_EVENT_PULSE):
            with contextlib.suppress(WinError):  # the game has closed it
                event = Event.from_guest(self.process, timer.target)
                event.set()
                if timer.flags & TIME_CALLBACK_EVENT_PULSE:
                    event.reset()
        else:
            timer.idle.reset()
            try:
                await thread.call(timer.target, number, 0, timer.user, 0, 0)
            finally:
                timer.idle.set()
        if not timer.flags & TIME_PERIODIC:
            self._timers.pop(number, None)
        await thread.pause()
        return 0


@winmm.export()
def timeGetTime(clock: Clock) -> DWORD:
    return clock.milliseconds()


@winmm.export()
def timeGetSystemTime(clock: Clock, result: Ptr[MMTIME], size: UINT) -> None:
    if size >= sizeof(MMTIME):
        result.write(MMTIME(TIME_MS, clock.milliseconds()))


@winmm.export()
def timeGetDevCaps(result: Ptr[TIMECAPS], size: UINT) -> None:
    if not result or size < sizeof(TIMECAPS):
        raise WinError(TIMERR_NOCANDO)
    result.write(TIMECAPS(_SHORTEST, _LONGEST))


@winmm.export(inert="clocks and waits always have a resolution of 1 ms")
@winmm.export("timeEndPeriod", inert="clocks and waits always have a resolution of 1 ms")
def timeBeginPeriod(period: UINT) -> None:
    if not _SHORTEST <= period <= _LONGEST:
        raise WinError(TIMERR_NOCANDO)


@winmm.export(fails=0)
def timeSetEvent(timers: Timers, delay: UINT, resolution: UINT, target: Pointer, user: DWORD, flags: UINT) -> UINT:
    if not (target and _SHORTEST <= delay <= _LONGEST):
        raise WinError(MMSYSERR.INVALPARAM)
    return timers.add(delay / 1000, target, user, flags)


@winmm.export()
async def timeKillEvent(timers: Timers, thread: Thread, number: UINT) -> None:
    await timers.kill(thread, number)
