"""A private X display, and Wine as the reference that tests and benchmarks compare with."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import platformdirs

from psurt.errors import PsurtError


@contextmanager
def virtual_display() -> Iterator[str]:
    """The name of a display of 1024 by 768 pixels."""
    if not shutil.which("Xvfb"):
        raise PsurtError("Xvfb is not installed. Install Debian's xvfb.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def reference_wine(display: str) -> Iterator[dict[str, str]]:
    """The variables for a running Wine with no sound card and 256 MB of video memory.

    PSURT_WINE_PREFIX names another prefix, so that two test runs do not share one.
    """
    if not shutil.which("wine"):
        raise PsurtError("Wine is not installed. Install Debian's wine and wine32:i386.")
    prefix = platformdirs.user_cache_path("psurt-tests") / os.environ.get("PSURT_WINE_PREFIX", "wine")
    prefix.mkdir(parents=True, exist_ok=True)
    (prefix / "asound.conf").write_text("pcm.!default { type null }\nctl.!default { type null }\n")
    added = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",
        "ALSA_CONFIG_PATH": str(prefix / "asound.conf"),
        "DISPLAY": display,
        "LC_ALL": "C.UTF-8",
        "PSURT_TEST_WINE": "1",
    }

    def run(*command: str) -> None:
        silent = subprocess.DEVNULL
        subprocess.run(command, env=os.environ | added, stdout=silent, stderr=silent, check=False)

    run("wineserver", "-p")
    try:
        run("wine", "reg", "add", r"HKCU\Software\Wine\Direct3D", "/v", "VideoMemorySize", "/d", "256", "/f")
        yield added
    finally:
        run("wineserver", "-k")
