"""inetmib1: the SNMP extension agent for MIB-II, which programs load and query by themselves."""

from psurt.sdk import BYTE, DWORD, HANDLE, Dll, Error, LastError, Pointer, Process, Ptr, Service, WinError
from psurt_iphlpapi.api import Adapters, host_name
from psurt_snmpapi import mib
from psurt_snmpapi.snmpapi import bindings_of, uptime
from psurt_snmpapi.values import AsnObjectIdentifier, Oid, SnmpVarBind, SnmpVarBindList, Store

inetmib1 = Dll("inetmib1", errors=LastError(bad_pointer=Error.INVALID_PARAMETER), depends=["snmpapi"])

SNMP_PDU_GET, SNMP_PDU_GETNEXT, SNMP_PDU_SET = 0xA0, 0xA1, 0xA3
NOERROR, NOSUCHNAME, READONLY, GENERR = 0, 2, 4, 5


class Regions(Service):
    """The subtrees that the agent has yet to announce."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.remaining: list[Oid] = []


@inetmib1.export()
def SnmpExtensionInit(
    store: Store, regions: Regions, started: DWORD, trap_event: Ptr[HANDLE], region: Ptr[AsnObjectIdentifier]
) -> None:
    trap_event.write_optional(0)  # it has no traps to send
    region.write_optional(store.new_oid(mib.SYSTEM))
    regions.remaining = [mib.INTERFACES, mib.IP]


@inetmib1.export()
def SnmpExtensionInitEx(store: Store, regions: Regions, region: Ptr[AsnObjectIdentifier]) -> bool:
    if not regions.remaining:
        return False
    region.write(store.new_oid(regions.remaining.pop(0)))
    return True


@inetmib1.export(inert="the agent never has a trap to send")
def SnmpExtensionTrap(
    enterprise: Pointer, generic: Pointer, specific: Pointer, time_stamp: Pointer, bindings: Pointer
) -> bool:
    return False


@inetmib1.export()
def SnmpExtensionQuery(
    process: Process,
    store: Store,
    adapters: Adapters,
    request: BYTE,
    bindings: SnmpVarBindList,
    status: Ptr[int],
    position: Ptr[int],
) -> None:
    if request not in (SNMP_PDU_GET, SNMP_PDU_GETNEXT, SNMP_PDU_SET):
        status.write(GENERR)
        raise WinError(Error.INVALID_PARAMETER)
    variables = mib.variables(adapters, host_name(process), uptime(process))
    for number, binding in enumerate(bindings_of(process.memory, bindings), 1):
        name = binding.read().name
        oid = store.read_oid(name)
        if request == SNMP_PDU_GETNEXT:
            oid = min((each for each in variables if each > oid), default=())
        if oid not in variables or request == SNMP_PDU_SET:
            status.write(READONLY if oid in variables else NOSUCHNAME)
            position.write(number)
            return
        if request == SNMP_PDU_GETNEXT:
            store.free(name.ids)
            name = store.new_oid(oid)
        binding.write(SnmpVarBind(name, store.new_value(variables[oid])))
    status.write(NOERROR)
    position.write(0)
