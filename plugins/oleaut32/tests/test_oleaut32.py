import pytest

from psurt.testing import check_exports, check_interfaces
from psurt_oleaut32.exports import oleaut32


@pytest.mark.reference
def test_strings_variants_and_arrays_behave_as_documented(guest):
    guest.check("automation.c", "-loleaut32", "-luuid")


def test_every_export_has_its_ordinal():
    assert oleaut32.exports.keys() == oleaut32.ordinals.keys()


def test_declarations_match_the_headers():
    check_exports(oleaut32)
    check_interfaces(oleaut32, ["oleauto.h"])
