import pytest

from psurt.testing import check_exports, check_structs
from psurt_snmpapi import values
from psurt_snmpapi.snmpapi import snmpapi


def test_declarations_match_the_headers():
    check_exports(snmpapi)
    declared = [values.AsnObjectIdentifier, values.AsnOctetString, values.AsnAny, values.SnmpVarBind]
    check_structs([*declared, values.SnmpVarBindList], ["windows.h", "snmp.h"])


@pytest.mark.reference
def test_a_game_that_calls_the_agent_unchecked_gets_the_main_adapter(guest):
    outcome = guest.check("hardware_address.c", "-lsnmpapi", "-liphlpapi")
    assert not outcome.summary.get("imports", {}).get("failed_lookups")


@pytest.mark.reference
def test_structures_are_copied_compared_and_freed(guest):
    guest.check("utilities.c", "-lsnmpapi")
