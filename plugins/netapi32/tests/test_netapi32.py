import pytest

from psurt.testing import check_exports, check_structs
from psurt_netapi32.exports import netapi32
from psurt_netapi32.netbios import ADAPTER_STATUS, NCB


def test_declarations_match_the_headers():
    check_exports(netapi32)
    check_structs([NCB, ADAPTER_STATUS], ["windows.h", "nb30.h"])


def test_netbios_gives_the_main_adapter_s_address(guest):
    """Not for the reference, whose NetBIOS may use the real network."""
    guest.check("netbios.c", "-DUNICODE", "-lnetapi32", "-liphlpapi")


@pytest.mark.reference
def test_the_workstation_describes_itself(guest):
    guest.check("workstation.c", "-lnetapi32")
