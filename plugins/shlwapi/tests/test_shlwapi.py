import pytest

from psurt.testing import check_exports
from psurt_shlwapi.exports import shlwapi

FIND_NAME = r"""
#include <shlwapi.h>
int main(void) { const char *path = "\x83\x41\\\x95\x5cx"; return PathFindFileNameA(path) - path; }
"""


@pytest.mark.reference
def test_paths_strings_and_registry_helpers_behave_as_documented(guest):
    guest.check("helpers.c", "-lshlwapi")


def test_a_trail_byte_is_not_taken_for_a_backslash(guest):
    assert guest.run(guest.build(FIND_NAME, "-lshlwapi"), options=("--code-page", "932")).code == 3


def test_declarations_match_the_import_library():
    check_exports(shlwapi)
