import pytest

from psurt.testing import check_exports
from psurt_bcrypt.exports import bcrypt


@pytest.mark.reference
def test_hashes_and_random_numbers_behave_as_documented(guest):
    guest.check("hashes.c", "-lbcrypt")


def test_declarations_match_the_import_library():
    check_exports(bcrypt)
