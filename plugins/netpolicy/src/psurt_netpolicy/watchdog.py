"""Watches the time cap and the kill file, on a host thread that needs nothing from the guest."""

import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

_INTERVAL = 0.2
_LONGEST_WARNING = 60
# `time.monotonic` stands still while the machine sleeps. These do not.
_CLOCK = getattr(time, "CLOCK_BOOTTIME") if sys.platform == "linux" else time.CLOCK_MONOTONIC  # noqa: B009


def stopwatch(started: float) -> Callable[[], float]:
    """Gives the seconds since `started`, which is by `time.monotonic`, with the machine's sleep included.

    The calendar is consulted too, since a paused virtual machine misses its pause on every other
    clock. Setting it back gains no time.
    """
    spent = time.monotonic() - started
    steady, calendar = time.clock_gettime(_CLOCK), time.time()
    return lambda: spent + max(time.clock_gettime(_CLOCK) - steady, time.time() - calendar)


def _duration(seconds: float) -> str:
    return f"{seconds:.10g} second{'' if seconds == 1 else 's'}"


class Watchdog:
    def __init__(
        self,
        cap: float | None,
        kill_file: Path | None,
        elapsed: Callable[[], float],
        warn: Callable[[str], object],
        trip: Callable[[str], object],
    ) -> None:
        self._cap = cap
        self._kill_file = kill_file
        self._elapsed = elapsed
        self._warn = warn
        self._trip = trip
        self._warned = False
        self._stopped = threading.Event()

    def start(self) -> None:
        """The first check is made at once, so that nothing slips out past a kill file that is already there."""
        if self.check() and (self._cap is not None or self._kill_file):
            threading.Thread(target=self._watch, name="network guard", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def check(self) -> bool:
        """Trips or warns if it is time to, and returns whether there is more to watch for."""
        if self._kill_file and os.path.lexists(self._kill_file):
            self._trip(f"the kill file {self._kill_file} exists")
            return False
        if self._cap is None:
            return True
        left = self._cap - self._elapsed()
        if left <= 0:
            self._trip(f"the time cap of {_duration(self._cap)} ran out")
            return False
        if not self._warned and left <= min(self._cap / 2, _LONGEST_WARNING):
            self._warned = True
            self._warn(f"warning: the network's time cap runs out in {_duration(max(round(left), 1))}.")
        return True

    def _watch(self) -> None:
        while not self._stopped.wait(_INTERVAL) and self.check():
            pass
