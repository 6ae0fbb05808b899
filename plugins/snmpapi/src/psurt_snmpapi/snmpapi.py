"""snmpapi: copying, comparing and freeing SNMP's structures."""

import time
from collections.abc import Sequence

from psurt.sdk import (
    DWORD,
    Dll,
    Error,
    LastError,
    Memory,
    Pointer,
    Process,
    Ptr,
    Service,
    WinError,
    pack,
    pointer_to,
)
from psurt_snmpapi.values import (
    SNMP_MAX_OID_LEN,
    Asn,
    AsnAny,
    AsnObjectIdentifier,
    AsnOctetString,
    SnmpVarBind,
    SnmpVarBindList,
    Store,
)

snmpapi = Dll("snmpapi", errors=LastError(bad_pointer=Error.INVALID_PARAMETER))

SNMP_BERAPI_OVERFLOW = 12
MOST_BINDINGS = 0x10000
_TEXT_SIZE = 512


class OidText(Service):
    """Where `SnmpUtilOidToA` leaves its result."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.address = process.heap.alloc(_TEXT_SIZE)


def uptime(process: Process) -> int:
    """In hundredths of a second."""
    return int((time.monotonic() - process.run.started) * 100)


def bindings_of(memory: Memory, bindings: SnmpVarBindList) -> list[Ptr[SnmpVarBind]]:
    if bindings.len > MOST_BINDINGS:
        raise WinError(Error.INVALID_PARAMETER)
    return [pointer_to(SnmpVarBind, memory, bindings.list)[index] for index in range(bindings.len)]


def _order(left: Sequence[int], right: Sequence[int]) -> int:
    return (list(left) > list(right)) - (list(left) < list(right))


@snmpapi.export()
def SnmpUtilMemAlloc(store: Store, size: DWORD) -> Pointer:
    return store.blocks.alloc(size)


@snmpapi.export()
def SnmpUtilMemReAlloc(store: Store, block: Pointer, size: DWORD) -> Pointer:
    return store.blocks.realloc(block, size) if block else store.blocks.alloc(size)


@snmpapi.export()
def SnmpUtilMemFree(store: Store, block: Pointer) -> None:
    store.free(block)


@snmpapi.export()
def SnmpUtilOidCpy(store: Store, target: Ptr[AsnObjectIdentifier], source: AsnObjectIdentifier | None) -> None:
    target.read()
    target.write(store.new_oid(store.read_oid(source) if source else ()))


@snmpapi.export()
def SnmpUtilOidAppend(store: Store, target: Ptr[AsnObjectIdentifier], source: AsnObjectIdentifier | None) -> None:
    before = target.read()
    if source and before.idLength + source.idLength > SNMP_MAX_OID_LEN:
        raise WinError(SNMP_BERAPI_OVERFLOW)
    if source:
        target.write(store.new_oid(store.read_oid(before) + store.read_oid(source)))
        store.free(before.ids)


@snmpapi.export()
def SnmpUtilOidFree(store: Store, oid: Ptr[AsnObjectIdentifier]) -> None:
    store.free(oid.read().ids)
    oid.write(AsnObjectIdentifier())


@snmpapi.export()
def SnmpUtilOidCmp(store: Store, left: AsnObjectIdentifier, right: AsnObjectIdentifier) -> int:
    return _order(store.read_oid(left), store.read_oid(right))


@snmpapi.export()
def SnmpUtilOidNCmp(store: Store, left: AsnObjectIdentifier, right: AsnObjectIdentifier, count: DWORD) -> int:
    return _order(store.read_oid(left)[:count], store.read_oid(right)[:count])


@snmpapi.export()
def SnmpUtilIdsToA(process: Process, store: Store, text: OidText, ids: Pointer, count: DWORD) -> Pointer:
    oid = store.read_oid(AsnObjectIdentifier(count, ids))
    process.ansi.write(process.memory, text.address, ".".join(map(str, oid)) or "<null oid>", _TEXT_SIZE)
    return text.address


@snmpapi.export()
def SnmpUtilOidToA(process: Process, store: Store, text: OidText, oid: AsnObjectIdentifier | None) -> Pointer:
    return SnmpUtilIdsToA(process, store, text, *((oid.ids, oid.idLength) if oid else (0, 0)))


@snmpapi.export()
def SnmpUtilOctetsCpy(store: Store, target: Ptr[AsnOctetString], source: AsnOctetString | None) -> None:
    target.read()
    target.write(store.copy_string(source or AsnOctetString()))


@snmpapi.export()
def SnmpUtilOctetsFree(store: Store, string: Ptr[AsnOctetString]) -> None:
    if string.read().dynamic:
        store.free(string.read().stream)
    string.write(AsnOctetString())


@snmpapi.export()
def SnmpUtilOctetsNCmp(memory: Memory, left: AsnOctetString, right: AsnOctetString, count: DWORD) -> int:
    return _order(*(memory.read(each.stream, min(each.length, count)) for each in (left, right)))


@snmpapi.export()
def SnmpUtilOctetsCmp(memory: Memory, left: AsnOctetString, right: AsnOctetString) -> int:
    return SnmpUtilOctetsNCmp(memory, left, right, max(left.length, right.length))


@snmpapi.export()
def SnmpUtilAsnAnyCpy(store: Store, target: Ptr[AsnAny], source: AsnAny) -> None:
    target.read()
    target.write(store.copy_value(source))


@snmpapi.export()
def SnmpUtilAsnAnyFree(store: Store, value: Ptr[AsnAny]) -> None:
    store.free_value(value.read())
    value.write(AsnAny(Asn.NULL))


@snmpapi.export()
def SnmpUtilVarBindCpy(store: Store, target: Ptr[SnmpVarBind], source: SnmpVarBind | None) -> None:
    target.read()
    target.write(store.copy_binding(source or SnmpVarBind(value=AsnAny(Asn.NULL))))


@snmpapi.export()
def SnmpUtilVarBindFree(store: Store, binding: Ptr[SnmpVarBind]) -> None:
    store.free(binding.read().name.ids)
    store.free_value(binding.read().value)
    binding.write(SnmpVarBind(value=AsnAny(Asn.NULL)))


@snmpapi.export()
def SnmpUtilVarBindListCpy(
    memory: Memory, store: Store, target: Ptr[SnmpVarBindList], source: SnmpVarBindList | None
) -> None:
    target.read()
    copies = [pack(store.copy_binding(each.read())) for each in bindings_of(memory, source or SnmpVarBindList())]
    target.write(SnmpVarBindList(store.blocks.store(b"".join(copies)) if copies else 0, len(copies)))


@snmpapi.export()
def SnmpUtilVarBindListFree(memory: Memory, store: Store, bindings: Ptr[SnmpVarBindList]) -> None:
    for each in bindings_of(memory, bindings.read()):
        SnmpUtilVarBindFree(store, each)
    store.free(bindings.read().list)
    bindings.write(SnmpVarBindList())


@snmpapi.export()
def SnmpSvcGetUptime(process: Process) -> DWORD:
    return uptime(process)
