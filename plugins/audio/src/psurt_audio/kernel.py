"""Fetches, resamples and sums a block in one native call.

Python work for each voice in each block would cost more than the resampling does. And each numpy
operation of this size gives up the GIL, then waits a switch interval for it while the engine is in Python.
"""

import ctypes
import math
from collections.abc import Sequence
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from psurt_audio.formats import BLOCK, FRAME_BYTES
from psurt_audio.state import KEPT, MOST_STEP, MOST_TAPS, ONE, VoiceState

_PHASES, _SUM_LANES = 64, 8  # as in kernel.ll
_TAPS = MOST_TAPS // MOST_STEP
_CUTOFF = 0.91  # of the lower rate's Nyquist frequency
_WINDOW_STEEPNESS = 7.5
_BANDS_PER_OCTAVE = 4
_BAND_SLACK = 0.2  # so that a little Doppler shift keeps the widest filter
_FULL_SCALE = 32768
_CACHE_LINE = 64


def _aligned(count: int) -> NDArray[np.float32]:
    room = np.zeros(count + _CACHE_LINE, np.float32)
    return room[-room.ctypes.data % _CACHE_LINE // room.itemsize :][:count]


def _low_pass(step: float, cutoff: float) -> NDArray[np.float32]:
    """A windowed sinc for each fraction of a frame. The window is a cheap near twin of Kaiser's."""
    half = math.ceil(step) * _TAPS // 2
    distance = np.arange(1 - half, half + 1) - np.linspace(0, 1, _PHASES + 1)[:, None]
    rows = np.sinc(distance * cutoff / step) * np.exp(_WINDOW_STEEPNESS * np.sqrt(1 - (distance / half) ** 2))
    rows /= rows.sum(axis=1, keepdims=True)
    table = _aligned(_PHASES * 4 * half).reshape(_PHASES, 2, -1)
    table[:, 0], table[:, 1] = rows[:-1], np.diff(rows, axis=0) * _PHASES / ONE
    return table


def _host_features() -> str:
    """Not AVX-512, with which the kernel is slower."""
    try:
        features = llvm.get_host_cpu_features()
    except RuntimeError:  # where LLVM cannot ask, the baseline will do
        return ""
    return ",".join(f"+{name}" for name in ("avx2", "fma") if features.get(name))


class Kernel:
    def __init__(self) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(features=_host_features())
        module = llvm.parse_assembly(Path(__file__).with_suffix(".ll").read_text())
        module.data_layout = str(machine.target_data)
        self._compiled = llvm.create_mcjit_compiler(module, machine)
        self._compiled.finalize_object()
        pointer, number = ctypes.c_void_p, ctypes.c_int64
        prototype = ctypes.CFUNCTYPE(
            number, pointer, pointer, number, pointer, pointer, pointer, number, ctypes.c_double
        )
        self._mix = prototype(self._compiled.get_function_address("mix"))

        bands = range(round(math.log2(MOST_STEP)) * _BANDS_PER_OCTAVE + 1)
        self._tables = [_low_pass(1, 1), *(_low_pass(2 ** (band / _BANDS_PER_OCTAVE), _CUTOFF) for band in bands)]
        self._exact, *self._bands = ((table.ctypes.data, table.shape[2]) for table in self._tables)
        self._scratch = _aligned(BLOCK * MOST_STEP + KEPT), _aligned(BLOCK * _SUM_LANES)
        self._floats, self._sums = (each.ctypes.data for each in self._scratch)
        self._output = ctypes.create_string_buffer(BLOCK * FRAME_BYTES)
        self.choose([])

    @staticmethod
    def address_of(data: memoryview | bytes) -> int:
        return np.frombuffer(data, np.uint8).ctypes.data

    def filter_for(self, step: int) -> tuple[int, int]:
        """Its address and its taps. Sound that is already at the mix's rate passes unchanged."""
        if step <= ONE:
            return self._exact if step == ONE else self._bands[0]
        return self._bands[math.ceil(math.log2(step / ONE) * _BANDS_PER_OCTAVE - _BAND_SLACK)]

    def choose(self, voices: Sequence[VoiceState]) -> None:
        """Sets the voices that `mix` works on. The caller keeps them alive."""
        self._voices = (ctypes.c_void_p * len(voices))(*map(ctypes.addressof, voices))
        self._run_out = ctypes.create_string_buffer(len(voices))

    def mix(self, until: float) -> tuple[bytes, float, bytes]:
        """The block that ends at that time, its peak as a share of full scale, and whether each voice has run out."""
        voices = self._voices
        peak: int = self._mix(voices, self._run_out, len(voices), self._floats, self._sums, self._output, BLOCK, until)
        return self._output.raw, peak / _FULL_SCALE, self._run_out.raw
