"""user32 as guests see it, with no display."""

import subprocess
import sys

import pytest

from psurt.sdk import Struct
from psurt.testing import check_exports, check_structs


@pytest.mark.reference
@pytest.mark.parametrize("subject", ["windows", "queues", "input"])
def test_behaves_as_windows_does(guest, subject):
    guest.check(f"{subject}.c", "-lgdi32")


@pytest.mark.reference
def test_strings_monitors_menus_and_the_clipboard(guest):
    subprocess.run(
        ["i686-w64-mingw32-windres", guest.sources / "services.rc", guest.folder / "resources.o"], check=True
    )
    guest.check("services.c", "resources.o")


def test_declarations_match_the_headers():
    from psurt_user32.exports import user32

    check_exports(user32)
    kinds = [*Struct.__subclasses__(), *(each for kind in Struct.__subclasses__() for each in kind.__subclasses__())]
    check_structs([kind for kind in kinds if kind.__module__.startswith("psurt_user32")])


def test_a_headless_message_box_is_printed_and_never_retries(guest):
    source = '#include <windows.h>\nint main(void) { return MessageBoxA(0, "No disc", "Game", MB_RETRYCANCEL); }'
    outcome = guest.run(guest.build(source))
    assert outcome.code == 2
    assert "Game: No disc [answered Cancel]" in outcome.stderr


@pytest.mark.linux("macOS always has a display")
def test_without_a_display_it_says_so_once_and_carries_on(guest):
    guest.environment |= {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    assert guest.check("windows.c", "-lgdi32", headless=False).stderr.count("there is no display") == 1


def test_importing_it_loads_nothing_heavy():
    code = "import sys, psurt_user32.exports; print(sys.modules.keys() & {'sdl2', 'numpy', 'freetype'})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
