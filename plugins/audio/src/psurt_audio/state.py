"""A voice as the native kernel sees it."""

import ctypes
from ctypes import c_double, c_float, c_int64, c_void_p

#: Positions and steps are in frames, with 32 bits of fraction.
ONE = 1 << 32
#: The most source frames to one output frame, and the taps of the filter for that.
MOST_STEP, MOST_TAPS = 8, 256
#: The floats that each channel keeps from block to block, as in kernel.ll.
KEPT = 272


class VoiceState(ctypes.Structure):
    """`%Voice` of kernel.ll, which says what each field is."""

    _fields_ = [
        ("filter", c_void_p),
        ("taps", c_int64),
        ("step", c_int64),
        ("data", c_void_p),
        ("length", c_int64),
        ("looping", c_int64),
        ("channels", c_int64),
        ("width", c_int64),
        ("floating", c_int64),
        ("shares", c_void_p),
        ("kept", c_void_p),
        ("gain", c_float * 2),
        ("last_gain", c_float * 2),
        ("next", c_int64),
        ("ahead", c_int64),
        ("whole", c_int64),
        ("fraction", c_int64),
        ("fetched", c_int64),
        ("padding", c_int64),
        ("skipped", c_int64),
        ("mixed_step", c_int64),
        ("mixed_until", c_double),
    ]
