"""The thread that mixes by the wall clock, whatever the guest and the sound device do."""

import itertools
import threading
import time
from typing import Protocol

from psurt.sdk import HEADLESS, Run, RunService
from psurt_audio.formats import BLOCK, RATE
from psurt_audio.voices import QueueVoice, Voice

_PERIOD = BLOCK / RATE
_EARLY = 0.002  # a block is mixed this long before its time, so that cursors do not wait for it
#: After a longer stall the clock slips. Catching up would rush through sound that the game has had no time to write.
_MOST_DEBT = 0.06


class Output(Protocol):
    """Where the mix goes. Its methods run on the mixer's thread, and must not wait."""

    def write(self, block: bytes) -> None: ...

    def rest(self, frames: int) -> None:
        """Nothing has played for this long."""


class Mixer(RunService):
    name = "mixer"

    def __init__(self, run: Run) -> None:
        from psurt_audio.kernel import Kernel

        super().__init__(run)
        #: For the summary: how many buffers and streams the DLLs have made, and the loudest sample.
        self.buffers = 0
        self.peak = 0.0
        #: Held while a block is mixed, and while a voice is changed.
        self.lock = threading.RLock()
        self.outputs: list[Output] = [recording] if (recording := run.find("sound recording")) else []
        if not run.options[HEADLESS]:
            from psurt_audio.device import Speaker

            self.outputs.append(run.service(Speaker))
        self.kernel = Kernel()
        self._voices: dict[Voice, None] = {}
        self._chosen: list[Voice] | None = None  # what the kernel has, unless that is out of date
        self._queues: list[QueueVoice] = []
        self._changed = threading.Condition(self.lock)
        self._closing = False
        self._thread = threading.Thread(target=self._keep_time, name="mixer", daemon=True)
        self._thread.start()

    def add(self, voice: Voice) -> None:
        with self.lock:
            if voice not in self._voices:
                self._voices[voice] = self._chosen = None
                self._changed.notify()

    def remove(self, voice: Voice) -> None:
        with self.lock:
            if voice in self._voices:
                del self._voices[voice]
                self._chosen = None

    def close(self) -> None:
        with self.lock:
            self._closing = True
            self._changed.notify()
        self._thread.join()

    def _keep_time(self) -> None:
        due = time.monotonic()  # when the next block starts
        while not self._closing:
            due = self._mix_block(due) if self._voices else self._rest(due)
            time.sleep(max(due - _EARLY - time.monotonic(), 0))

    def _rest(self, due: float) -> float:
        with self.lock:
            self._changed.wait_for(lambda: self._voices or self._closing)
        frames = max(int((time.monotonic() - due) * RATE), 0)
        for output in self.outputs if frames else ():
            output.rest(frames)
        return due + frames / RATE

    def _mix_block(self, due: float) -> float:
        until = max(due, time.monotonic() - _MOST_DEBT) + _PERIOD
        with self.lock:
            if (voices := self._chosen) is None:
                voices = self._chosen = list(self._voices)
                self._queues = [each for each in voices if isinstance(each, QueueVoice)]
                self.kernel.choose([each.state for each in voices])
            for queue in self._queues:
                queue.refill()
            block, peak, run_out = self.kernel.mix(until)
            for voice in itertools.compress(voices, run_out) if 1 in run_out else ():
                self.remove(voice)
        self.peak = max(self.peak, peak)
        for output in self.outputs:
            output.write(block)
        return until
