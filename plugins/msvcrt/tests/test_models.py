"""The parts that need no guest."""

import random
import struct

import pytest

from psurt_msvcrt import command_line, real_text
from psurt_msvcrt.real_conversion import parse
from psurt_msvcrt.type_names import readable


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        (r'"a b c" d e', ["a b c", "d", "e"]),
        (r'"ab\"c" "\\" d', ['ab"c', "\\", "d"]),
        (r'a\\\b d"e f"g h', [r"a\\\b", "de fg", "h"]),
        (r"a\\\"b c d", [r"a\"b", "c", "d"]),
        (r'a\\\\"b c" d e', [r"a\\b c", "d", "e"]),
        (r'a"b"" c d', ['ab" c d']),
    ],
)
def test_a_command_line_splits_as_in_microsofts_examples(line, arguments):
    split = command_line.split(f'"C:\\my game\\x.exe" {line}', modern=True)
    assert [text for text, _ in split] == ["C:\\my game\\x.exe", *arguments]


def test_older_runtimes_end_the_quotes_at_a_doubled_one():
    assert [text for text, _ in command_line.split('x a"b"" c d', modern=False)] == ["x", 'ab"', "c", "d"]


def test_standard_rounding_gives_the_correctly_rounded_digits():
    numbers = random.Random(1)
    for _ in range(3000):
        value = numbers.choice([numbers.uniform(-1, 1) * 10.0 ** numbers.randint(-30, 30), numbers.randint(0, 999) / 8])
        kind, precision = numbers.choice("efg"), numbers.randint(0, 25)
        bits = struct.unpack("<Q", struct.pack("<d", value))[0]
        assert real_text.formatted(bits, kind, precision, real_text.STANDARD_ROUNDING) == f"{value:.{precision}{kind}}"


def test_only_the_old_runtimes_take_d_for_an_exponent():
    assert parse("1d2", c99=False, single=False) == (100, 3, 0)
    assert parse("1d2", c99=True, single=False) == (1, 1, 0)


@pytest.mark.parametrize(
    ("decorated", "name"),
    [
        (".H", "int"),
        (".PBD", "char const *"),
        (".?AW4Colour@ui@@", "enum ui::Colour"),
        (".?AV?$vector@HV?$allocator@H@std@@@std@@", "class std::vector<int,class std::allocator<int> >"),
        (".P6AHH@Z", "int (__cdecl*)(int)"),
        (".?AV?$", ".?AV?$"),
    ],
)
def test_type_names_are_undecorated(decorated, name):
    assert readable(decorated) == name
