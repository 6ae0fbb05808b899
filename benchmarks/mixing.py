"""What mixing costs with 126 buffers, 32 of them playing, and how long a sound takes to be heard.

The device is a thread that takes a period's frames on time, as a sound card does. A latency runs from
`play` until that thread has the sound, plus the whole buffer that psurt asks a real device for.
"""

import random
import statistics
import threading
import time
from types import SimpleNamespace
from typing import cast

import numpy as np

from psurt.sdk import HEADLESS, Run
from psurt_audio.api import BufferVoice, Format, Mixer
from psurt_audio.backlog import Backlog
from psurt_audio.device import PERIOD_MILLISECONDS, PERIODS
from psurt_audio.formats import RATE

BUFFERS, PLAYING, SECONDS, TRIALS = 126, 32, 4, 60
FORMATS = (Format(44100, 2, 16), Format(44100, 1, 16), Format(22050, 1, 16), Format(11025, 1, 8))
#: The 32 sounds together stay below this, and the one that is timed is above it.
LOUD = 20_000


class SoundCard:
    def __init__(self) -> None:
        self.heard = threading.Event()
        self.heard_at = 0.0
        self._backlog = Backlog()
        threading.Thread(target=self._play, daemon=True).start()

    def write(self, block: bytes) -> None:
        self._backlog.put(block)

    def rest(self, frames: int) -> None:
        self._backlog.rest()

    def _play(self) -> None:
        due = time.monotonic()
        while True:
            due += PERIOD_MILLISECONDS / 1000
            time.sleep(max(due - time.monotonic(), 0))
            last_sample = self._backlog.take(RATE * PERIOD_MILLISECONDS // 1000)[-2:]
            if int.from_bytes(last_sample, "little", signed=True) > LOUD and not self.heard.is_set():
                self.heard_at = time.monotonic()
                self.heard.set()


def start_sounds(mixer: Mixer) -> None:
    noise = np.random.default_rng(1)
    for index in range(BUFFERS):
        sample_format = FORMATS[index % len(FORMATS)]
        voice = BufferVoice(
            mixer, sample_format, memoryview(noise.bytes(sample_format.rate * sample_format.frame_size))
        )
        voice.gain, voice.rate = (0.004, 0.005), sample_format.rate * noise.uniform(0.95, 1.05)
        if index < PLAYING:
            voice.play(looping=True)


def processor_share() -> float:
    started, used = time.monotonic(), time.process_time()
    time.sleep(SECONDS)
    return (time.process_time() - used) / (time.monotonic() - started)


def latency(mixer: Mixer, card: SoundCard) -> float:
    """In milliseconds."""
    time.sleep(random.uniform(0.06, 0.07))
    voice = BufferVoice(mixer, Format(RATE, 1, 16), memoryview(np.full(RATE // 50, 30_000, "<i2").tobytes()))
    card.heard.clear()
    started = time.monotonic()
    voice.play()
    card.heard.wait()
    return (card.heard_at - started) * 1000 + PERIOD_MILLISECONDS * PERIODS


def main() -> None:
    mixer = Mixer(cast(Run, SimpleNamespace(options={HEADLESS: True}, find=lambda _: None)))
    start_sounds(mixer)
    print(f"mixing {100 * processor_share():.1f} %")
    card = SoundCard()
    mixer.outputs.append(card)
    print(f"mixing_with_device {100 * processor_share():.1f} %")
    latencies = [latency(mixer, card) for _ in range(TRIALS)]
    print(f"sound_latency {statistics.median(latencies):.1f} ms")
    print(f"sound_latency_worst {max(latencies):.1f} ms")
    mixer.close()


if __name__ == "__main__":
    main()
