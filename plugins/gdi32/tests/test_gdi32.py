"""gdi32 as guests see it, and the arithmetic of regions."""

import operator
import random

import pytest

from psurt.sdk import Struct
from psurt.testing import check_exports, check_structs
from psurt_display.api import Rect
from psurt_gdi32 import structs
from psurt_gdi32.api import Shape, decode_bitmap, decode_icon
from psurt_gdi32.exports import gdi32


@pytest.mark.reference
def test_bitmaps_blits_and_regions(guest):
    guest.check("drawing.c", "-lgdi32", "-lmsimg32")


@pytest.mark.reference
def test_text_is_drawn_where_it_is_measured(guest):
    guest.check("text.c", "-lgdi32")


def test_japanese_comes_from_a_host_font_with_ms_gothics_widths(guest):
    assert "no font has Japanese" not in guest.check("text.c", "-lgdi32", arguments=["japanese"]).stderr


def test_declarations_match_the_headers():
    check_exports(gdi32)
    declared = [each for each in vars(structs).values() if getattr(each, "__module__", "") == structs.__name__]
    check_structs([kind for kind in declared if issubclass(kind, Struct) and kind.__name__[0] != "_"])


@pytest.mark.parametrize("operation", [operator.and_, operator.or_, operator.xor, operator.sub])
def test_regions_combine_as_sets_of_pixels_do(operation):
    def pixels(shape):
        return {(x, y) for area in shape for x in range(area.left, area.right) for y in range(area.top, area.bottom)}

    chance = random.Random(1)
    for _ in range(100):
        first, second = (Shape.union([Rect.at(*chance.choices(range(8), k=4)) for _ in range(4)]) for _ in range(2))
        assert pixels(operation(first, second)) == operation(pixels(first), pixels(second))


def _header(width, height, bits, compression=0, size=0):
    return b"".join(
        word.to_bytes(4, "little") for word in (40, width, height, bits << 16 | 1, compression, size, 0, 0, 2, 0)
    )


def test_run_length_bitmaps_are_expanded_within_their_bounds():
    runs = bytes([9, 1, 0, 0, 0, 3, 1, 0, 1, 0, 0, 2, 200, 200, 5, 1])
    assert bytes(decode_bitmap(_header(4, 2, 8, 1, len(runs)) + bytes(8) + runs).data(False)) == b"\1\1\1\1\1\0\1\0"


def test_an_icons_mask_becomes_its_alpha_and_a_damaged_one_has_no_picture():
    icon = _header(2, 2, 8) + b"\0\0\0\0\x10\x20\x30\0" + b"\1\0\0\0" + b"\x40\0\0\0"
    assert decode_icon(icon).pixels == b"\x10\x20\x30\xff\0\0\0\0"
    assert decode_icon(icon[:44]) is None
