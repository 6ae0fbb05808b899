"""Sounds that the mixer plays, and how far each has got.

A voice takes every frame from its source exactly once, a little ahead of the clock, and keeps the
filter's history itself. So a game may overwrite whatever is behind the play cursor.
"""

import time
from collections import deque
from typing import TYPE_CHECKING

from psurt_audio.batch import FRACTION_BITS, JOB, MOST_STEP, MOST_TAPS, ONE, Batch
from psurt_audio.formats import BLOCK, RATE, Format

if TYPE_CHECKING:
    from psurt_audio.kernel import Kernel
    from psurt_audio.mixer import Mixer

_HISTORY = MOST_TAPS // 2
_WRITE_LEAD = 0.015  # seconds: more than a block, and the time by which it is mixed early
_LOOK_AHEAD = 16  # frames, of the usual filter
_SOONEST = 0.001


class Voice:
    """`gain` and `rate` may be set at any time. The methods may be called from any host thread."""

    def __init__(self, mixer: "Mixer", sample_format: Format) -> None:
        self.format = sample_format
        #: Left and right, as shares of the sound's own amplitude. A change is spread over one block.
        self.gain = (1.0, 1.0)
        self._mixer = mixer
        self._frame_size = sample_format.frame_size
        self._channels = [
            (index * sample_format.bits // 8, *shares) for index, shares in enumerate(sample_format.stereo_shares())
        ]
        self.rate = sample_format.rate
        self._rewind()

    @property
    def rate(self) -> float:
        """Frames of the sound to a second."""
        return self._step * RATE / ONE

    @rate.setter
    def rate(self, rate: float) -> None:
        self._step = round(min(max(rate, 1) / RATE, MOST_STEP) * ONE)

    def played(self) -> int:
        """Frames that the clock has passed. It never goes back, and moves evenly between blocks."""
        with self._mixer.lock:
            early = max(self._mixed_until - time.monotonic(), 0) * self._mixed_rate
            reached = int(self._position / ONE - early) - self._skipped
            if reached > self._played:
                self._played = min(reached, self._fetched)
            return self._played

    def seconds_until(self, frames: int) -> float:
        """When to look again for `played` to have reached `frames`."""
        return max((frames - self.played()) / self.rate, _SOONEST)

    def stop(self) -> None:
        self._mixer.remove(self)

    def render(self, kernel: "Kernel", batch: Batch, until: float) -> bool:
        """For the mixer: adds the block that ends at time `until`, and returns whether more follows."""
        step, size, fraction = self._step, self._frame_size, self._position & ONE - 1
        address, taps = kernel.filter_for(step, fraction)
        count = (fraction + step * (BLOCK - 1) >> FRACTION_BITS) + taps
        first = (_HISTORY + 1 - taps // 2) * size
        end = first + count * size
        window = self._window
        if end > len(window):
            self._extend((end - len(window)) // size)
        gain, (old_left, old_right) = self.gain, self._last_gain or self.gain
        left, right = self._last_gain = gain
        if left or right or old_left or old_right:
            offset, bits, floating = len(batch.samples), self.format.bits, self.format.floating
            batch.samples += window[first:end]
            for at, to_left, to_right in self._channels:
                ramp = old_left * to_left, old_right * to_right, left * to_left, right * to_right
                batch.jobs.append(
                    JOB.pack(address, fraction, step, taps, offset + at, count, size, bits, floating, *ramp)
                )
        del window[: (fraction + step * BLOCK >> FRACTION_BITS) * size]
        self._position += step * BLOCK
        self._mixed_until, self._mixed_rate = until, step * RATE / ONE
        return self._padding <= taps

    def _read(self, size: int) -> bytes:
        """The source's next `size` bytes, or fewer if it runs out."""
        raise NotImplementedError

    def _extend(self, frames: int) -> None:
        data = self._read(frames * self._frame_size)
        got = len(data) // self._frame_size
        self._window += data
        if got:
            self._fetched += got
            self._skipped += self._padding
            self._padding = 0
        if got < frames:
            self._window += self.format.silence * (frames - got)
            self._padding += frames - got

    def _rewind(self) -> None:
        """Forgets what has been played, and what was fetched for it."""
        self._window = bytearray(self.format.silence * _HISTORY)  # starts that far before `_position`
        self._position = 0  # of the next output, in frames with a fraction, silence included
        self._fetched = self._played = 0
        self._padding = 0  # silence since the source ran out
        self._skipped = 0  # silence from earlier times that it did
        self._mixed_until = self._mixed_rate = 0.0
        self._last_gain: tuple[float, float] | None = None


class BufferVoice(Voice):
    """Plays memory, once or round and round, while its owner may be rewriting it."""

    def __init__(self, mixer: "Mixer", sample_format: Format, data: memoryview) -> None:
        super().__init__(mixer, sample_format)
        self.length = len(data) // self._frame_size
        self.looping = False
        #: The frame from which `played` counts.
        self.origin = 0
        self._data = data[: self.length * self._frame_size]
        self._next = 0

    def play(self, *, looping: bool = False) -> None:
        with self._mixer.lock:
            self.looping = looping
            self._mixer.add(self)

    def stop(self) -> None:
        """Stops after what has been mixed, which `played` then includes."""
        with self._mixer.lock:
            super().stop()
            self._mixed_until = 0

    def seek(self, frame: int) -> None:
        with self._mixer.lock:
            self._rewind()
            self.origin, self._next = frame, frame * self._frame_size

    def end(self) -> int | None:
        """What `played` will be at the end, unless it loops."""
        with self._mixer.lock:
            return None if self.looping else self._fetched + self.length - self._next // self._frame_size

    def safe_from(self, played: int) -> int:
        """The first frame, counted as `played` is, that can still be changed."""
        lead = max(int(self.rate * _WRITE_LEAD) + _LOOK_AHEAD, self._fetched - played)
        return played + min(lead, self.length - 1)

    def _read(self, size: int) -> bytes:
        data = bytes(self._data[self._next : self._next + size])
        self._next += len(data)
        if len(data) < size and self.looping and self._data:
            turns, rest = divmod(size - len(data) - 1, len(self._data))
            self._next = rest + 1
            data += (bytes(self._data) * turns if turns else b"") + self._data[: self._next]
        return data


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
            self._pieces.clear()
            self.queued = 0

    def _read(self, size: int) -> bytes:
        parts = []
        while size and self._pieces:
            piece = self._pieces.popleft()
            if len(piece) > size:
                self._pieces.appendleft(piece[size:])
            parts.append(piece[:size])
            size -= len(parts[-1])
        return b"".join(parts)
