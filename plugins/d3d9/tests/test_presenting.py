"""Frames, their pace, and the options."""

import os
import subprocess
import time

import pytest
from PIL import Image, ImageGrab


def test_frames_are_paced_and_the_last_is_saved_and_pipelines_are_remembered(draws, tmp_path):
    first = draws("presenting.c", arguments=["paced"], options=["--screenshot", str(tmp_path / "last.png")])
    picture = Image.open(tmp_path / "last.png")
    assert (picture.getpixel((4, 4)), picture.getpixel((16, 16))) == ((255, 255, 255), (0, 255, 0))
    assert first.summary["graphics"].items() >= {"frames": 16, "pipelines": 1, "pipelines_built_ahead": 0}.items()
    assert "XDG_RUNTIME_DIR" not in first.stderr
    assert draws("presenting.c", arguments=["paced"]).summary["graphics"]["pipelines_built_ahead"] == 1


@pytest.mark.linux("it hides the Vulkan drivers")
def test_a_missing_driver_is_explained_and_no_render_needs_none(guest, draws):
    guest.environment |= dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], str(guest.folder / "none.json"))
    assert draws("presenting.c", arguments=["paced"], options=["--no-render"]).summary["graphics"]["frames"] == 16
    outcome = guest.run(guest.folder / "presenting.exe", "paced")
    assert outcome.code and "no GPU driver was found" in outcome.stderr and "--no-render" in outcome.stderr


def test_the_device_is_lost_only_if_the_profile_says_so(draws, profile):
    draws("presenting.c", arguments=["away"], options=["--no-render"])
    draws("presenting.c", arguments=["away", "loses"], options=["--no-render", *profile("device-loss = true")])


def test_threads_that_preempt_one_another_lose_no_call(draws):
    draws("presenting.c", arguments=["threads"], options=["--no-render"])


def test_wild_arguments_are_refused_or_draw_nothing(draws):
    draws("presenting.c", arguments=["misuse"])


def test_traced_methods_do_what_the_queued_ones_do(draws):
    assert "SetRenderState" in draws("objects.c", options=["--trace", "d3d9"]).stderr


@pytest.fixture
def x_desktop(x_display):
    """X gives a window the whole screen only through a window manager."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(["openbox"], env={**os.environ, "DISPLAY": x_display}, stdout=quiet, stderr=quiet) as manager:
        yield x_display
        manager.terminate()


def test_full_screen_is_letterboxed_with_gamma_and_cursor_and_the_hot_key_saves_a_frame(guest, x_desktop):
    guest.environment["DISPLAY"] = x_desktop
    running = guest.start(guest.build("presenting.c", "-ld3d9", "-w"), "shown", headless=False)
    seen, deadline = [], time.monotonic() + 120
    try:
        while not list(guest.data_dir.glob("screenshots/*.png")) and time.monotonic() < deadline:
            assert running.poll() is None
            time.sleep(1)
            screen = ImageGrab.grab(xdisplay=x_desktop)
            green = screen.getchannel("G").point(lambda value: 255 * (120 < value < 136)).getbbox()
            if green and green[2] - green[0] > 700:
                seen = [green, screen.getpixel(((green[0] + green[2]) // 2, (green[1] + green[3]) // 2))]
                keys = ["xdotool", "mousemove", "300", "300", "key", "ctrl+shift+s"]
                subprocess.run(keys, env={"DISPLAY": x_desktop, "PATH": os.environ["PATH"]}, check=True)
    finally:
        (guest.folder / "stop").touch()
        outcome = guest.finish(running)
    assert outcome.code == 0 and seen, str(outcome)
    (left, top, right, bottom), middle = seen
    assert (right - left) / (bottom - top) == pytest.approx(720 / 480, abs=0.02)
    assert middle == (255, 0, 0)
    assert Image.open(next(guest.data_dir.glob("screenshots/*.png"))).size == (720, 480)
