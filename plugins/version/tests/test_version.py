import pytest

from psurt.testing import check_exports
from psurt.toolchain.mingw import run_tool
from psurt_version.exports import version


@pytest.mark.reference
def test_a_files_version_is_read_in_both_forms(guest):
    run_tool("windres", guest.sources / "version.rc", guest.folder / "version.o")
    guest.check("query.c", "version.o", "-lversion")


def test_declarations_match_the_import_library():
    check_exports(version)
