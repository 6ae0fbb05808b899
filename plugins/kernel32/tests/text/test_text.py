import struct

import pytest

from psurt.testing import check_structs
from psurt.toolchain.mingw import run_tool
from psurt_kernel32.text import conversion, formats
from psurt_kernel32.text.lctypes import LCTYPES
from psurt_kernel32.text.locales import all_locales

SHOW_LOCALE = """
#include <windows.h>
#include <stdio.h>
int main(void) { printf("%u %u %lx", GetACP(), GetOEMCP(), GetUserDefaultLCID()); }
"""


@pytest.mark.reference
def test_code_pages_convert_with_windows_defaults_and_errors(guest):
    guest.check("conversion.c")


@pytest.mark.reference
def test_strings_compare_and_map_in_word_order(guest):
    guest.check("strings.c")


@pytest.mark.reference
def test_dates_numbers_and_messages_are_formatted(guest):
    entries = struct.pack("<HH4sHH8s", 8, 0, b"one", 12, 1, "two".encode("utf-16-le"))
    (guest.folder / "table.bin").write_bytes(struct.pack("<4I", 1, 7, 8, 16) + entries)
    (guest.folder / "table.rc").write_text('1 MESSAGETABLE "table.bin"\n')
    run_tool("windres", "table.rc", "table.o", folder=guest.folder)
    guest.check("formats.c", "table.o")


@pytest.mark.parametrize(
    ("options", "expected"),
    [((), "1252 437 409"), (("--code-page", "932"), "932 932 411"), (("--locale", "de_de"), "1252 850 407")],
)
def test_the_locale_follows_the_options_and_never_the_host(guest, options, expected):
    guest.environment |= {"LANG": "fr_FR.UTF-8"}
    assert guest.run(guest.build(SHOW_LOCALE), options=options).stdout == expected


def test_an_unknown_locale_is_refused_with_the_choices(guest):
    outcome = guest.run(guest.build(SHOW_LOCALE), options=("--locale", "xx"))
    assert outcome.code and "ja-JP" in outcome.stderr


def test_every_locale_has_every_fact():
    assert all(set(LCTYPES.values()) <= locale.facts.keys() for locale in all_locales())


def test_structures_match_the_headers():
    check_structs([conversion.CPINFO, conversion.CPINFOEX, formats.NUMBERFMT, formats.CURRENCYFMT])
