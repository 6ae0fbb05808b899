"""The pytest plugin: the `guest` and `x_display` fixtures, the markers, and `--wine`."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs
import pytest

from psurt.testing.guests import Guest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--wine", action="store_true", help="run the tests marked `reference` under Wine, not psurt")
    parser.addoption("--full", action="store_true", help="also run the tests marked `slow`")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "reference: its guests must pass under Wine too")
    config.addinivalue_line("markers", "slow: left out unless --full is given")
    config.addinivalue_line("markers", "linux(reason): skipped on other systems")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    def wanted(item: pytest.Item) -> bool:
        if config.getoption("wine") and not item.get_closest_marker("reference"):
            return False
        return bool(config.getoption("full")) or not item.get_closest_marker("slow")

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if (marker := item.get_closest_marker("linux")) and sys.platform != "linux":
        pytest.skip(f"needs Linux: {marker.args[0]}")


@pytest.fixture(scope="session")
def x_display() -> Iterator[str]:
    """The name of a private X display of 1024 by 768 pixels."""
    if sys.platform != "linux":
        pytest.skip("needs Linux: it drives a window under Xvfb")
    if not shutil.which("Xvfb"):
        pytest.fail("Xvfb is not installed. Install Debian's xvfb.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        yield ":" + server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="session")
def wine_environment(x_display: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[dict[str, str]]:
    """Wine as the reference: its own prefix and display, no sound card, and 256 MB of video memory."""
    prefix = platformdirs.user_cache_path("psurt-tests", ensure_exists=True) / os.environ.get(
        "PSURT_WINE_PREFIX", "wine"
    )
    sound = tmp_path_factory.mktemp("wine") / "asound.conf"
    sound.write_text("pcm.!default { type null }\nctl.!default { type null }\n")
    added = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",
        "ALSA_CONFIG_PATH": str(sound),
        "DISPLAY": x_display,
        "LC_ALL": "C.UTF-8",
        "PSURT_TEST_WINE": "1",
    }

    def run(*command: str) -> None:
        subprocess.run(
            command, env=os.environ | added, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False
        )

    prefix.mkdir(exist_ok=True)
    run("wineserver", "-p")
    run("wine", "reg", "add", r"HKCU\Software\Wine\Direct3D", "/v", "VideoMemorySize", "/d", "256", "/f")
    yield added
    run("wineserver", "-k")


@pytest.fixture
def guest(request: pytest.FixtureRequest, tmp_path: Path) -> Guest:
    """Builds C guests from the `guests` folder beside the test, and runs them."""
    folder = tmp_path / "program"
    folder.mkdir()
    wine = bool(request.config.getoption("wine"))
    cache = platformdirs.user_cache_path("psurt-tests") / "guests"
    cache.mkdir(parents=True, exist_ok=True)
    environment = dict(request.getfixturevalue("wine_environment")) if wine else {}
    return Guest(folder, tmp_path / "data", request.path.parent / "guests", cache, wine, environment)
