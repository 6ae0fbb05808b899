"""Force-feedback effects, played on a pad's two motors. A motor has a strength, but no direction or waveform."""

import math
import time
from collections.abc import Callable

import attrs

from psurt.sdk import Process, Service, Timer
from psurt_dinput.controls import FULL
from psurt_dinput.structs import DIENVELOPE

INFINITE = 0xFFFF_FFFF
#: Times are in microseconds.
SECOND = 1_000_000
UPDATE_PERIOD = 20_000
_STRONGEST = 0xFFFF


@attrs.define(eq=False)
class Force:
    #: The magnitude at the start and at the end, and what is added to it outside the envelope.
    levels: tuple[int, int, int] = (0, 0, 0)
    duration: int = INFINITE
    delay: int = 0
    gain: int = FULL
    envelope: DIENVELOPE | None = None
    iterations: int = 1

    def strength(self, elapsed: float) -> float | None:
        """From 0 to 1, or None once it is over."""
        duration = math.inf if self.duration == INFINITE else self.duration
        elapsed -= self.delay
        if elapsed < 0:
            return 0
        if not duration or (self.iterations != INFINITE and elapsed / duration >= self.iterations):
            return None
        elapsed %= duration
        first, last, offset = self.levels
        level = abs(first + (last - first) * elapsed / duration)
        if envelope := self.envelope:
            if elapsed < envelope.dwAttackTime:
                level += (envelope.dwAttackLevel - level) * (1 - elapsed / envelope.dwAttackTime)
            elif duration - elapsed < envelope.dwFadeTime:
                level += (envelope.dwFadeLevel - level) * (1 - (duration - elapsed) / envelope.dwFadeTime)
        return min(level + abs(offset), FULL) * min(self.gain, FULL) / FULL**2


class Running(Service):
    """The motors that are turning, which must stop when the process ends."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.motors: set[Motors] = set()

    def close(self) -> None:
        for motors in tuple(self.motors):
            motors.reset()


class Motors:
    def __init__(self, process: Process, rumble: Callable[[int, int], None]) -> None:
        self.gain = FULL
        self.enabled = True
        self.downloaded: set[Force] = set()
        #: When each effect started.
        self.playing: dict[Force, float] = {}
        self.paused_at: float | None = None
        self._process = process
        self._rumble = rumble
        self._strength = 0
        self._timer: Timer | None = None

    def start(self, force: Force) -> None:
        self.playing[force] = self._now()
        self.update()

    def stop(self, *forces: Force) -> None:
        for force in forces:
            self.playing.pop(force, None)
        self.update()

    def pause(self) -> None:
        self.paused_at = self._now()
        self.update()

    def resume(self) -> None:
        lost, self.paused_at = time.monotonic() - self._now(), None
        self.playing = {force: started + lost for force, started in self.playing.items()}
        self.update()

    def reset(self) -> None:
        self.downloaded.clear()
        self.enabled, self.paused_at = True, None
        self.stop(*self.playing)

    def update(self) -> None:
        if self._timer:
            self._timer.cancel()
        now, total = self._now(), 0.0
        for force, started in tuple(self.playing.items()):
            share = force.strength((now - started) * SECOND)
            if share is None:
                del self.playing[force]
            else:
                total += share
        strength = round(min(total, 1) * self.gain / FULL * _STRONGEST) if self.enabled and not self.paused_at else 0
        if strength != self._strength:
            self._strength = strength
            self._rumble(strength, strength)
            running = self._process.service(Running).motors
            (running.add if strength else running.discard)(self)
        if self.playing and not self.paused_at:
            self._timer = self._process.loop.call_later(UPDATE_PERIOD / SECOND, self.update)

    def _now(self) -> float:
        return self.paused_at or time.monotonic()
