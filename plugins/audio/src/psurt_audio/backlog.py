"""The queue between the mixer, which follows the wall clock, and a device, which follows its own."""

import threading

import numpy as np

from psurt_audio.formats import FRAME_BYTES, RATE

_MILLISECOND = RATE // 1000 * FRAME_BYTES
_FIRST_CUSHION, _CUSHION_STEP, _MOST_CUSHION = 2 * _MILLISECOND, 4 * _MILLISECOND, 30 * _MILLISECOND
_DRIFT = 2 * _MILLISECOND  # from the cushion, before frames are slipped
_EXCESS = 12 * _MILLISECOND  # over the cushion, before the surplus is dropped at once
_LIMIT = 100 * _MILLISECOND
_REVIEW = 50  # blocks
_CALM = 60  # reviews without a shortage, after which the cushion shrinks


class Backlog:
    """Keeps a small cushion: the least that is ever queued. It grows when the device runs dry."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._lock = threading.Lock()
        self._cushion = _FIRST_CUSHION
        self._dry = True
        self._lowest = _LIMIT
        self._blocks = self._calm_reviews = 0
        self._slips = 0  # frames still to add, or if negative to remove

    def __len__(self) -> int:
        """In frames."""
        return len(self._data) // FRAME_BYTES

    def put(self, block: bytes) -> None:
        if self._slips:
            block = _slip(block, add=self._slips > 0)
            self._slips -= 1 if self._slips > 0 else -1
        with self._lock:
            if self._dry:
                self._dry = False
                self._data += bytes(self._cushion)
                self._cushion = min(self._cushion + _CUSHION_STEP, _MOST_CUSHION)
                self._calm_reviews = 0
            self._data += block
            del self._data[:-_LIMIT]
            self._blocks += 1
            if self._blocks % _REVIEW == 0:
                self._review()

    def rest(self) -> None:
        """The mixer had nothing to play, so running dry was no shortage."""
        with self._lock:
            self._cushion = max(self._cushion - _CUSHION_STEP * self._dry, _FIRST_CUSHION)

    def take(self, frames: int) -> bytes:
        """Never waits, since it runs on the device's own thread. What is missing is silence."""
        size = frames * FRAME_BYTES
        with self._lock:
            data = bytes(self._data[:size])
            del self._data[:size]
            self._lowest = min(self._lowest, len(self._data))
            self._dry |= len(data) < size
        return data.ljust(size, b"\0")

    def _review(self) -> None:
        surplus, self._lowest = min(self._lowest, len(self._data)) - self._cushion, _LIMIT
        if surplus > _EXCESS:
            del self._data[:surplus]
        self._slips = -surplus // FRAME_BYTES if abs(surplus) > _DRIFT and surplus <= _EXCESS else 0
        self._calm_reviews += 1
        if self._calm_reviews % _CALM == 0:
            self._cushion = max(self._cushion - _CUSHION_STEP, _FIRST_CUSHION + _CUSHION_STEP)


def _slip(block: bytes, *, add: bool) -> bytes:
    """Repeats or removes the frame where the wave is flattest, which cannot be heard."""
    # numpy keeps the GIL for arrays as short as this.
    frames = np.frombuffer(block, "<i2", 400).reshape(-1, 2).astype(np.int32)
    at = int(np.abs(frames[1:] - frames[:-1]).sum(axis=1).argmin()) * FRAME_BYTES
    return block[: at + FRAME_BYTES] + block[at:] if add else block[:at] + block[at + FRAME_BYTES :]
