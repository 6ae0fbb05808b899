"""A real window under Xvfb and a window manager, driven as a player would drive it."""

import os
import queue
import subprocess
import threading
import time

import pytest
from PIL import ImageGrab

PATIENCE = 30


class Player:
    def __init__(self, guest, display):
        self.guest, self.display = guest, display
        self.running = None
        self.lines = queue.SimpleQueue()
        guest.environment["DISPLAY"] = display

    def start(self, variation="plain", profile=""):
        (self.guest.folder / "game.toml").write_text(profile)
        program = self.guest.build("reporter.c", "-lgdi32")
        self.running = self.guest.start(program, variation, headless=False, options=["--profile", "game.toml"])
        self.reader = threading.Thread(target=lambda: [self.lines.put(line) for line in self.running.stdout])
        self.reader.start()
        self.sees("painted")
        self.until(lambda: self.does("getactivewindow", "getwindowname").startswith("reporter"))
        self.window = self.does("getactivewindow")

    def does(self, *arguments):
        command, environment = ["xdotool", *map(str, arguments)], os.environ | {"DISPLAY": self.display}
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE).stdout.strip()

    def sees(self, *starts):
        """Waits for the guest to print lines that start so, in order, and returns the last."""
        seen = []
        for start in starts:
            while not seen or not seen[-1].startswith(start):
                try:
                    seen.append(self.lines.get(timeout=PATIENCE).decode().strip())
                except queue.Empty:
                    pytest.fail(f"the guest printed {seen}, and not {start!r}")
        return seen[-1]

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.1)

    def shows(self, colors):
        self.until(lambda: list(map(ImageGrab.grab(xdisplay=self.display).getpixel, colors)) == list(colors.values()))

    def finish(self):
        self.running.wait(PATIENCE)
        self.reader.join()
        return self.guest.finish(self.running)


@pytest.fixture(scope="module")
def managed_display(x_display):
    command = ["openbox", "--sm-disable", "--startup", "echo ready"]
    environment = os.environ | {"DISPLAY": x_display}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as manager:
        assert b"ready\n" in manager.stdout
        yield x_display
        manager.terminate()


@pytest.fixture
def player(guest, managed_display):
    player = Player(guest, managed_display)
    yield player
    if player.running and player.running.returncode is None:
        player.running.kill()
        print(player.finish())
