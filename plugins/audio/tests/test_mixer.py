import time

import numpy as np
import pytest

from psurt.sdk import pack
from psurt.testing import check_structs
from psurt_audio.api import WAVEFORMATEX, BufferVoice, Format, QueueVoice
from psurt_audio.formats import BLOCK, RATE


def loop(mixer, sample_format, samples):
    voice = BufferVoice(mixer, sample_format, memoryview(samples.tobytes()))
    voice.play(looping=True)
    return voice


def spectrum(mixer, tap, rate, hertz):
    """Of a tone at half scale, in decibels against it, with 10 Hz to a bin."""
    loop(
        mixer,
        Format(rate, 1, 32, floating=True),
        (np.sin(2 * np.pi * hertz * np.arange(rate) / rate) / 2).astype("<f4"),
    )
    left = tap.frames(15)[5 * BLOCK :, 0] / 32768
    return 20 * np.log10(np.abs(np.fft.rfft(left)) / len(left) * 4 + 1e-9)


def test_the_format_structure_matches_the_header():
    check_structs([WAVEFORMATEX])


@pytest.mark.parametrize(
    ("rate", "hertz"), [(8000, 3000), (22050, 8000), (44100, 16000), (96000, 15000), (200000, 9000)]
)
def test_a_high_tone_keeps_its_level_and_gains_no_other_tone(mixer, tap, rate, hertz):
    levels = spectrum(mixer, tap, rate, hertz)
    assert levels[hertz // 10] == pytest.approx(0, abs=0.2)
    assert np.delete(levels, hertz // 10).max() < -70


@pytest.mark.parametrize(("rate", "hertz"), [(60000, 28000), (96000, 30000), (200000, 70000)])
def test_a_tone_above_the_mix_rate_is_removed_and_not_folded_down(mixer, tap, rate, hertz):
    assert spectrum(mixer, tap, rate, hertz).max() < -70


def test_sound_at_the_mix_rate_passes_bit_for_bit_round_a_short_loop(mixer, tap):
    samples = np.random.default_rng(1).integers(-32768, 32768, (101, 2)).astype("<i2")
    loop(mixer, Format(RATE, 2, 16), samples)
    assert (tap.frames(3) == np.resize(samples, (3 * BLOCK, 2))).all()


def test_loud_sums_clip_and_bad_floats_are_silent(mixer, tap):
    with mixer.lock:
        for _ in range(2):
            loop(mixer, Format(RATE, 2, 16), np.array([30000, -30000], "<i2"))
        loop(mixer, Format(RATE, 1, 32, floating=True), np.array([np.nan, np.inf, 1e30], "<f4"))
    assert (tap.frames(2) == [32767, -32768]).all() and mixer.peak == 1


def test_surround_sound_is_folded_to_stereo(mixer, tap):
    loop(mixer, Format(RATE, 6, 16), np.array([1000, 0, 2000, 0, 0, 4000], "<i2"))
    assert list(tap.frames(1)[0]) == [2414, 4243]


def test_a_change_of_volume_makes_no_click(mixer, tap):
    voice = loop(mixer, Format(RATE, 1, 16), np.array([20000], "<i2"))
    tap.frames(2)
    voice.gain = (0, 0)
    left = tap.frames(len(tap.blocks) + 3)[:, 0]
    assert left[-1] == 0 and np.abs(np.diff(left)).max() < 50


def test_a_queue_that_ran_dry_counts_only_its_own_frames(mixer, tap):
    voice = QueueVoice(mixer, Format(RATE, 1, 16))
    for total in (700, 1400):
        voice.append(memoryview(np.full(700, 9, "<i2").tobytes()))
        voice.play()
        while voice.played() < total:
            time.sleep(voice.seconds_until(total))
        time.sleep(0.05)
        assert voice.played() == total
    assert np.count_nonzero(tap.frames(len(tap.blocks))[:, 0]) == 1400


def test_the_mixer_sleeps_when_nothing_plays(mixer, tap):
    voice = BufferVoice(mixer, Format(RATE, 1, 8), memoryview(bytes(100)))
    voice.play()
    tap.frames(1)
    time.sleep(0.2)
    assert len(tap.blocks) == 1 and voice.played() == voice.end() == 100


@pytest.mark.parametrize(
    "fields",
    [
        (1, 0, 8000, 0, 0, 16),
        (1, 1, 0, 0, 2, 16),
        (1, 1, 8000, 0, 3, 16),
        (3, 1, 8000, 0, 2, 16),
        (0xFFFE, 1, 8000, 0, 2, 16),
    ],
)
def test_a_senseless_format_is_refused(fields):
    assert Format.parse(pack(WAVEFORMATEX(*fields))) is None
