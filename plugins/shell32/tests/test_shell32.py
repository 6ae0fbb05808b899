import pytest

from psurt.testing import check_exports, check_interfaces, check_structs
from psurt_shell32.exports import desktop, items, launching, operations, shell32

OPEN_ADDRESS = r"""
#include <windows.h>
int main(void) { return (int)ShellExecuteA(NULL, "open", "http://game.invalid/\x1b[2J", NULL, NULL, SW_SHOW); }
"""


@pytest.mark.reference
def test_folders_command_lines_and_file_operations_behave_as_documented(guest):
    guest.check("shell.c", "-luuid")


def test_an_address_is_shown_to_the_player_and_not_opened(guest):
    outcome = guest.run(guest.build(OPEN_ADDRESS))
    assert outcome.code == launching.SE_ERR_NOASSOC
    assert "http://game.invalid/?[2J" in outcome.stderr


def test_declarations_match_the_headers():
    check_exports(shell32)
    check_interfaces(shell32, ["shlobj.h"])
    structs = [desktop.DROPFILES, items.SHFILEINFO, launching.SHELLEXECUTEINFO, operations.SHFILEOPSTRUCT]
    check_structs(structs, ["windows.h", "shlobj.h"])
