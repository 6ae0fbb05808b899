import pytest

from psurt.testing import check_exports
from psurt_setupapi.exports import setupapi


@pytest.mark.reference
def test_a_scan_for_devices_ends_at_once(guest):
    guest.check("scan.c", "-lsetupapi")


def test_declarations_match_the_import_library():
    check_exports(setupapi)
