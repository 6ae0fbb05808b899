"""The work for one block: each audible channel's samples, and how to resample them."""

import struct
from typing import NamedTuple

#: Positions and steps are in frames, with this many bits of fraction.
FRACTION_BITS = 32
ONE = 1 << FRACTION_BITS
#: The most source frames to one output frame, and the taps of the filter for that.
MOST_STEP, MOST_TAPS = 8, 256
#: `%Job` of kernel.ll.
JOB = struct.Struct("<3Q6I4f")


class Filter(NamedTuple):
    address: int
    taps: int


class Batch:
    def __init__(self) -> None:
        self.jobs: list[bytes] = []
        self.samples = bytearray()
