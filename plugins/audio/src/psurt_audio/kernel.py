"""Resamples and sums a block in one native call.

Each numpy operation on a block's worth of samples gives up the GIL, and then waits a whole switch
interval for it whenever the engine's thread is busy in Python. One call waits once.
"""

import ctypes
import math
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from psurt_audio.batch import MOST_STEP, MOST_TAPS, ONE, Batch, Filter
from psurt_audio.formats import BLOCK, FRAME_BYTES

_PHASES = 128  # as in kernel.ll
_LANES = 8
_TAPS = MOST_TAPS // MOST_STEP
_CUTOFF = 0.91  # of the lower rate's Nyquist frequency
_WINDOW_STEEPNESS = 7.5
_BANDS_PER_OCTAVE = 4
_BAND_SLACK = 0.2  # so that a little Doppler shift keeps the widest filter
_FULL_SCALE = 32768


def _low_pass(step: float) -> NDArray[np.float32]:
    """A windowed sinc for each fraction of a frame. The window is a cheap near twin of Kaiser's."""
    half = math.ceil(_TAPS * step / _LANES) * _LANES // 2
    distance = np.arange(1 - half, half + 1) - np.linspace(0, 1, _PHASES + 1)[:, None]
    rows = np.sinc(distance * _CUTOFF / step) * np.exp(_WINDOW_STEEPNESS * np.sqrt(1 - (distance / half) ** 2))
    return np.ascontiguousarray(rows / rows.sum(axis=1, keepdims=True), np.float32)


def _pass_through() -> NDArray[np.float32]:
    rows = np.zeros((2, _LANES), np.float32)
    rows[:, _LANES // 2 - 1] = 1
    return rows


class Kernel:
    def __init__(self) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_default_triple().create_target_machine(features=_host_features(), jit=True)
        self._context = llvm.create_context()
        module = llvm.parse_assembly(Path(__file__).with_suffix(".ll").read_text(), self._context)
        self._compiled = llvm.create_mcjit_compiler(module, machine)
        self._compiled.finalize_object()
        pointer, number = ctypes.c_void_p, ctypes.c_int32
        prototype = ctypes.CFUNCTYPE(number, pointer, number, pointer, pointer, pointer, pointer, number)
        self._mix = prototype(self._compiled.get_function_address("mix"))

        bands = range(round(math.log2(MOST_STEP)) * _BANDS_PER_OCTAVE + 1)
        self._tables = [_pass_through(), *(_low_pass(2 ** (band / _BANDS_PER_OCTAVE)) for band in bands)]
        self._exact, *self._bands = (Filter(table.ctypes.data, table.shape[1]) for table in self._tables)
        self._floats = (ctypes.c_float * (BLOCK * MOST_STEP + MOST_TAPS + 1))()
        self._sums = (ctypes.c_float * (2 * BLOCK))()
        self._output = ctypes.create_string_buffer(BLOCK * FRAME_BYTES)

    def filter_for(self, step: int, fraction: int) -> Filter:
        """Sound that is already at the mix's rate passes unchanged."""
        if step <= ONE:
            return self._exact if step == ONE and not fraction else self._bands[0]
        return self._bands[math.ceil(math.log2(step / ONE) * _BANDS_PER_OCTAVE - _BAND_SLACK)]

    def mix(self, batch: Batch) -> tuple[bytes, float]:
        """The block, and its peak as a share of full scale."""
        samples = b"".join((batch.samples, bytes(3)))  # the last sample is loaded as four bytes too
        jobs = b"".join(batch.jobs)
        peak: int = self._mix(jobs, len(batch.jobs), samples, self._floats, self._sums, self._output, BLOCK)
        return self._output.raw, peak / _FULL_SCALE

    def close(self) -> None:
        self._compiled.close()  # before its context goes


def _host_features() -> str:
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot ask on Apple Silicon, whose baseline has all that is needed
        return ""
