import signal
import time
import wave
from pathlib import Path

import numpy as np
import pytest

LIBRARIES = ("-ldsound", "-ldxguid", "-luuid")
RATE = 48_000

#: Each scene's pitch in hertz, and its left and right levels in decibels against the tone's own.
SCENES = {
    "plain": (1000, 0, 0),
    "8-bit": (1000, 0, 0),
    "24-bit": (1000, 0, 0),
    "float": (1000, 0, 0),
    "stereo": (1000, 0, 0),
    "quiet": (1000, -12, -12),
    "panned": (1000, -20, 0),
    "faster": (1500, 0, 0),
    "primary volume": (1000, -6, -6),
    "far": (1000, -12, -12),
    "beyond the maximum": (1000, -6, -6),
    "steep": (1000, -12, -12),
    "right": (1000, -20, 0),
    "turned round": (1000, 0, -20),
    "head-relative": (1000, 0, 0),
    "disabled": (1000, 0, 0),
    "facing away": (1000, -18, -18),
    "facing the listener": (1000, 0, 0),
    "approaching": (1111, 0, 0),
    "listener leaving": (900, 0, 0),
    "deferred": (1000, 0, 0),
    "committed": (1000, -18, -18),
}


def read(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (2, 2, RATE)
        frames = np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, 2) / 32768
        assert len(frames) == file.getnframes()
    return frames


def sounds(frames):
    """The stretches between silences, without their edges."""
    loud = np.flatnonzero(frames.any(axis=1))
    return [frames[each[200] : each[-200]] for each in np.split(loud, np.flatnonzero(np.diff(loud) > 1000) + 1)]


def pitch(samples):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)), RATE)).argmax()


def decibels(samples):
    return 10 * np.log10(np.mean(samples**2) / 0.125)


def assert_unbroken(frames, seconds):
    """Each sample of a pure tone follows from the two before it, so any gap or repeat stands out."""
    (tone,) = sounds(frames)
    left = tone[:, 0]
    assert len(left) > (seconds - 0.1) * RATE
    assert np.abs(left[2:] + left[:-2] - 2 * np.cos(2 * np.pi * 500 / RATE) * left[1:-1]).max() < 0.001


def test_pitch_level_pan_distance_cones_and_doppler_are_heard(guest, tmp_path):
    outcome = guest.check("scenes.c", *LIBRARIES, options=["--audio-out", str(tmp_path / "mix.wav")])
    names = [line.removeprefix("scene ") for line in outcome.stdout.splitlines() if line.startswith("scene ")]
    heard = dict(zip(names, sounds(read(tmp_path / "mix.wav")), strict=True))
    assert heard.keys() == SCENES.keys()
    for name, (hertz, *levels) in SCENES.items():
        assert pitch(heard[name][:, 0]) == pytest.approx(hertz, abs=2), name
        assert [decibels(side) for side in heard[name].T] == pytest.approx(levels, abs=0.2), name
    assert pitch(heard["stereo"][:, 1]) == 2000
    assert outcome.summary["sound"] == {"buffers": 21, "peak": pytest.approx(0.5, abs=0.06)}


def test_streamed_sound_has_no_gap_while_the_game_is_busy(guest, tmp_path):
    started = time.monotonic()
    guest.check("stream.c", *LIBRARIES, arguments=["3"], options=["--audio-out", str(tmp_path / "mix.wav")])
    frames = read(tmp_path / "mix.wav")
    assert_unbroken(frames, 3)
    assert len(frames) / RATE < time.monotonic() - started


@pytest.mark.slow
def test_a_minute_of_streamed_sound_has_no_gap_under_the_lobby(guest, tmp_path):
    lobby = Path(__file__).parents[3] / "benchmarks" / "guests" / "lobby.c"
    flags = ("-DSECONDS=60", str(lobby), "-ld3d9", *LIBRARIES)
    options = ["--audio-out", str(tmp_path / "mix.wav")]
    outcome = guest.check("stream.c", *flags, arguments=["1000000", "640", "480", "0"], options=options)
    assert outcome.summary["graphics"]["frames"] > 60
    assert_unbroken(read(tmp_path / "mix.wav"), 60)


def test_the_recording_and_the_summary_survive_a_crash(guest, tmp_path):
    program = guest.build("stream.c", *LIBRARIES)
    outcome = guest.run(program, "1", "crash", options=["--audio-out", str(tmp_path / "mix.wav")])
    assert outcome.code != 0 and outcome.summary["sound"]["buffers"] == 1
    assert_unbroken(read(tmp_path / "mix.wav"), 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_recording_is_whole_after_a_signal(guest, tmp_path, number):
    running = guest.start(
        guest.build("stream.c", *LIBRARIES), "100", options=["--audio-out", str(tmp_path / "mix.wav")]
    )
    assert running.stdout.readline().strip() == b"playing"
    time.sleep(1)
    running.send_signal(number)
    guest.finish(running)
    assert_unbroken(read(tmp_path / "mix.wav"), 0.3)
