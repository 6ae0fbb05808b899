"""Sounds that the mixer plays, and how far each has got.

A voice takes every frame from its source exactly once, a little ahead of the clock, and keeps the
filter's history itself. So a game may overwrite whatever is behind the play cursor.
"""

import ctypes
import time
from collections import deque
from typing import TYPE_CHECKING

from psurt_audio.formats import BLOCK, RATE, Format
from psurt_audio.state import KEPT, MOST_STEP, MOST_TAPS, ONE, VoiceState

if TYPE_CHECKING:
    from psurt_audio.mixer import Mixer

_WRITE_LEAD = 0.015  # seconds: more than a block, and the time by which it is mixed early
_LOOK_AHEAD = 17  # frames, of the usual filter
_SOONEST = 0.001


class Voice:
    """It may be used from any host thread, at any time."""

    def __init__(self, mixer: "Mixer", sample_format: Format) -> None:
        self.format = sample_format
        self._mixer = mixer
        self._frame_size = sample_format.frame_size
        channels, bits = sample_format.channels, sample_format.bits
        full_scale = 1 if sample_format.floating else 1 << bits - 1
        shares = (share / full_scale for pair in sample_format.stereo_shares() for share in pair)
        self._shares = (ctypes.c_float * (2 * channels))(*shares)
        self._kept = (ctypes.c_float * (KEPT * channels))()
        #: For the mixer, and only under its lock.
        self.state = state = VoiceState(channels=channels, width=bits // 8, floating=sample_format.floating)
        state.shares, state.kept = ctypes.addressof(self._shares), ctypes.addressof(self._kept)
        self._data: memoryview | bytes = b""
        self._played = self._step = 0
        self._gain = (0.0, 0.0)
        self.gain, self.rate = (1.0, 1.0), sample_format.rate

    @property
    def gain(self) -> tuple[float, float]:
        """Left and right, as shares of the sound's own amplitude. A change is spread over one block."""
        return self._gain

    @gain.setter
    def gain(self, gain: tuple[float, float]) -> None:
        if gain != self._gain:
            with self._mixer.lock:
                self.state.gain = self._gain = gain
                if not self.state.mixed_step:
                    self.state.last_gain = gain

    @property
    def rate(self) -> float:
        """Frames of the sound to a second."""
        return self._step * RATE / ONE

    @rate.setter
    def rate(self, rate: float) -> None:
        step = round(min(max(rate, 1) / RATE, MOST_STEP) * ONE)
        if step != self._step:
            with self._mixer.lock:
                self.state.filter, self.state.taps = self._mixer.kernel.filter_for(step)
                self.state.step = self._step = step

    def played(self) -> int:
        """Frames that the clock has passed. It never goes back, and moves evenly between blocks."""
        state = self.state
        with self._mixer.lock:
            early = max(state.mixed_until - time.monotonic(), 0) * state.mixed_step * RATE
            reached = state.whole + int((state.fraction - early) // ONE) - state.skipped
            if reached > self._played:
                self._played = min(reached, state.fetched)
            return self._played

    def seconds_until(self, frames: int) -> float:
        """When to look again for `played` to have reached `frames`."""
        return max((frames - self.played()) / self.rate, _SOONEST)

    def stop(self) -> None:
        self._mixer.remove(self)

    def _use(self, data: memoryview | bytes) -> None:
        self._data, state = data, self.state
        state.data, state.length, state.next = self._mixer.kernel.address_of(data), len(data) // self._frame_size, 0

    def _rewind(self) -> None:
        """Forgets what has been played, and what was fetched for it."""
        state = self.state
        ctypes.memset(self._kept, 0, ctypes.sizeof(self._kept))
        state.ahead = state.whole = state.fraction = state.fetched = state.padding = state.skipped = 0
        state.last_gain, state.mixed_step, self._played = self._gain, 0, 0


class BufferVoice(Voice):
    """Plays memory, once or round and round, while its owner may be rewriting it."""

    def __init__(self, mixer: "Mixer", sample_format: Format, data: memoryview) -> None:
        super().__init__(mixer, sample_format)
        self.length = len(data) // self._frame_size
        self.looping = False
        #: The frame from which `played` counts.
        self.origin = 0
        self._use(data)

    def play(self, *, looping: bool = False) -> None:
        with self._mixer.lock:
            self.state.looping = self.looping = looping and self.length > 0
            self._mixer.add(self)

    def stop(self) -> None:
        """Stops after what has been mixed, which `played` then includes."""
        with self._mixer.lock:
            super().stop()
            self.state.mixed_until = 0

    def seek(self, frame: int) -> None:
        with self._mixer.lock:
            self._rewind()
            self.state.next = self.origin = max(0, min(frame, self.length))

    def end(self) -> int | None:
        """What `played` will be at the end, unless it loops."""
        if self.looping:
            return None
        with self._mixer.lock:
            return int(self.state.fetched + self.length - self.state.next)

    def safe_from(self, played: int) -> int:
        """The first frame, counted as `played` is, that can still be changed."""
        lead: int = max(int(self.rate * _WRITE_LEAD) + _LOOK_AHEAD, self.state.fetched - played)
        return played + min(lead, self.length - 1)


class QueueVoice(Voice):
    """Plays pieces one after another with no gap, and waits in silence when it has none."""

    def __init__(self, mixer: "Mixer", sample_format: Format) -> None:
        super().__init__(mixer, sample_format)
        #: What `played` will be when every piece has been heard.
        self.queued = 0
        self._pieces: deque[memoryview] = deque()

    def append(self, data: memoryview) -> None:
        """`data` is read when its turn comes. Follow it with `play`, in case the voice had run dry."""
        frames = len(data) // self._frame_size
        with self._mixer.lock:
            self._pieces.append(data[: frames * self._frame_size])
            self.queued += frames

    def play(self) -> None:
        self._mixer.add(self)

    def clear(self) -> None:
        """Stops, drops every piece, and counts from zero again."""
        with self._mixer.lock:
            self.stop()
            self._rewind()
            self._use(b"")
            self._pieces.clear()
            self.queued = 0

    def refill(self) -> None:
        """For the mixer: lays out at least a block's worth in one piece."""
        parts = [self._data[self.state.next * self._frame_size :]]
        size = (self._step * BLOCK // ONE + MOST_TAPS) * self._frame_size - len(parts[0])
        while size > 0 and self._pieces:
            piece = self._pieces.popleft()
            if len(piece) > size:
                self._pieces.appendleft(piece[size:])
            parts.append(piece[:size])
            size -= len(piece)
        self._use(b"".join(parts))
