import queue
import time

import numpy as np
import pytest

from psurt.sdk import HEADLESS
from psurt_audio import AUDIO_OUT
from psurt_audio.api import Mixer


class SmallRun:
    """As much of a run as the mixer needs."""

    def __init__(self, *, headless=True, recording=None):
        self.options = {HEADLESS: headless, AUDIO_OUT: recording}
        self.services = {}
        self.told = queue.Queue()
        self.tell = self.told.put

    def service(self, kind):
        if kind not in self.services:
            self.services[kind] = kind(self)
        return self.services[kind]

    def find(self, name):
        return next((each for each in self.services.values() if each.name == name), None)


class Tap:
    """An output that keeps the mix."""

    def __init__(self):
        self.blocks = []

    def write(self, block):
        self.blocks.append(block)

    def rest(self, frames):
        pass

    def frames(self, blocks):
        deadline = time.monotonic() + 20
        while len(self.blocks) < blocks and time.monotonic() < deadline:
            time.sleep(0.01)
        return np.frombuffer(b"".join(self.blocks[:blocks]), "<i2").reshape(-1, 2)


@pytest.fixture
def new_run():
    runs = []
    yield lambda **settings: runs.append(SmallRun(**settings)) or runs[-1]
    for run in runs:
        for service in reversed(run.services.values()):
            service.close()


@pytest.fixture
def mixer(new_run):
    return new_run().service(Mixer)


@pytest.fixture
def tap(mixer):
    mixer.outputs.append(Tap())
    return mixer.outputs[-1]
