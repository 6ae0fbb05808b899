import pytest

from psurt.testing import check_exports
from psurt_comctl32.exports import comctl32


@pytest.mark.reference
def test_subclasses_run_newest_first(guest):
    guest.check("subclass.c", "-lcomctl32")


def test_declarations_match_the_import_library():
    check_exports(comctl32)
