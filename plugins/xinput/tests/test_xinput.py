import pytest

from psurt.testing import check_exports, check_structs
from psurt_display.api import PadButton, PadState
from psurt_xinput import VERSIONS, exports
from psurt_xinput.keystrokes import KEYDOWN, KEYUP, REPEAT, Keystrokes

VK_PAD_A, VK_PAD_LTHUMB_UP, VK_PAD_LTHUMB_UPRIGHT = 0x5800, 0x5820, 0x5825


def test_declarations_match_the_headers():
    check_structs(
        [kind for name, kind in vars(exports).items() if name.startswith("XINPUT") and callable(kind)], ["xinput.h"]
    )
    for name in VERSIONS:
        check_exports(getattr(exports, name))


@pytest.mark.reference
def test_every_version_loads_with_its_ordinals(guest):
    guest.check("unplugged.c")


def test_a_held_button_repeats_after_a_delay():
    strokes = Keystrokes()
    strokes.update(PadState(PadButton.A), 0)
    taken = [strokes.take(time) for time in (0, 0.1, 0.5, 0.51)]
    assert taken == [(VK_PAD_A, KEYDOWN), None, (VK_PAD_A, KEYDOWN | REPEAT), None]


def test_a_stick_that_turns_releases_one_direction_and_presses_the_next():
    strokes = Keystrokes()
    strokes.update(PadState(left_y=32767), 0)
    strokes.update(PadState(left_x=23000, left_y=23000), 0)
    expected = [(VK_PAD_LTHUMB_UP, KEYDOWN), (VK_PAD_LTHUMB_UP, KEYUP), (VK_PAD_LTHUMB_UPRIGHT, KEYDOWN), None]
    assert [strokes.take(0) for _ in expected] == expected
