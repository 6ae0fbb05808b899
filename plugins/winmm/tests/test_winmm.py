import subprocess
import sys
import wave

import numpy as np
import pytest

from psurt.testing import check_exports, check_structs
from psurt_winmm.dll import MMTIME
from psurt_winmm.exports import joysticks, mmio, timers, wave_out, winmm


def test_declarations_match_the_headers():
    check_structs([MMTIME, timers.TIMECAPS, wave_out.WAVEHDR, wave_out.WAVEOUTCAPS, mmio.MMIOINFO, mmio.MMCKINFO])
    check_structs([joysticks.JOYCAPS, joysticks.JOYINFO, joysticks.JOYINFOEX])
    check_exports(winmm)


def test_loading_the_dll_imports_nothing_heavy():
    code = "import sys, psurt_winmm.exports; print({'numpy', 'miniaudio', 'llvmlite', 'sdl2'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.reference
def test_timers_call_back_on_their_own_thread_and_start_no_mixer(guest):
    assert "sound" not in guest.check("timers.c", "-lwinmm").summary


@pytest.mark.reference
def test_riff_files_work_on_disk_in_memory_and_through_a_procedure(guest):
    guest.check("mmio.c", "-lwinmm")


@pytest.mark.reference
def test_wave_out_and_play_sound_play_every_sample_once(guest, tmp_path):
    guest.check("wave.c", "-lwinmm", options=["--audio-out", str(tmp_path / "mix.wav")])
    if guest.wine:
        return
    with wave.open(str(tmp_path / "mix.wav")) as file:
        rate = file.getframerate()
        frames = np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, 2) / 32768
    loud = np.flatnonzero(np.abs(frames[:, 0]) > 0.01)
    tones = [frames[each[0] : each[-1]] for each in np.split(loud, np.flatnonzero(np.diff(loud) > 1000) + 1)]
    assert [len(tone) / rate for tone in tones] == pytest.approx([0.4, 0.3, 0.1], abs=0.001)
    assert np.concatenate([tone.max(axis=0) for tone in tones]) == pytest.approx([0.5] * 4 + [0.25, 0], abs=0.01)
    for left in (tone[100:-100, 0] for tone in tones):
        assert np.abs(left[2:] + left[:-2] - 2 * np.cos(2 * np.pi * 500 / rate) * left[1:-1]).max() < 0.001
