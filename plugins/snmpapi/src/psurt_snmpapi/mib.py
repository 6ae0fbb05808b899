"""The parts of MIB-II (RFC 1213) that describe the machine, its interfaces, its addresses and its routes."""

from collections.abc import Iterable, Iterator

from psurt_iphlpapi.api import Adapter, Adapters
from psurt_snmpapi.values import Asn, Oid, Value

MIB_2 = (1, 3, 6, 1, 2, 1)
SYSTEM, INTERFACES, IP = ((*MIB_2, group) for group in (1, 2, 4))

_WINDOWS_WORKSTATION = (1, 3, 6, 1, 4, 1, 311, 1, 1, 3, 1, 1)
_DESCRIPTION = b"Hardware: x86 - Software: Windows Version 6.1 (Build 7601 Multiprocessor Free)"
_UP, _DOWN, _NOT_FORWARDING = 1, 2, 2
_ROUTE_DIRECT, _ROUTE_INDIRECT, _PROTO_LOCAL, _PROTO_NETMGMT = 3, 4, 2, 3
_DEFAULT_TTL, _SERVICES, _REASSEMBLY_SIZE = 128, 76, 0xFFFF


def _integers(*numbers: int) -> list[Value]:
    return [Value(Asn.INTEGER, each) for each in numbers]


def _row(entry: Oid, index: Iterable[int], columns: Iterable[Value]) -> Iterator[tuple[Oid, Value]]:
    index = tuple(index)
    return (((*entry, column, *index), value) for column, value in enumerate(columns, 1))


def _interface(adapter: Adapter) -> list[Value]:
    seen = adapter.traffic()
    incoming = (seen.bytes_received, seen.packets_received, 0, seen.dropped_in, seen.errors_in, 0)
    outgoing = (seen.bytes_sent, seen.packets_sent, 0, seen.dropped_out, seen.errors_out)
    return [
        *_integers(adapter.index),
        Value(Asn.OCTETSTRING, adapter.description.encode(errors="replace") + b"\0"),
        *_integers(adapter.kind, adapter.mtu),
        Value(Asn.GAUGE32, min(adapter.bits_per_second, 0xFFFF_FFFF)),
        Value(Asn.OCTETSTRING, adapter.hardware),
        *_integers(_UP, _UP if adapter.up else _DOWN),
        Value(Asn.TIMETICKS, 0),
        *(Value(Asn.COUNTER32, each) for each in (*incoming, *outgoing)),
        Value(Asn.GAUGE32, 0),
        Value(Asn.OBJECTIDENTIFIER, (0, 0)),
    ]


def variables(adapters: Adapters, host_name: str, uptime: int) -> dict[Oid, Value]:
    text = [Value(Asn.OCTETSTRING, each) for each in (_DESCRIPTION, b"", host_name.encode(errors="replace"), b"")]
    identity = [Value(Asn.OBJECTIDENTIFIER, _WINDOWS_WORKSTATION), Value(Asn.TIMETICKS, uptime)]
    found = dict(_row(SYSTEM, [0], [text[0], *identity, *text[1:], *_integers(_SERVICES)]))
    found.update(_row(INTERFACES, [0], _integers(len(adapters))))
    found.update(_row(IP, [0], _integers(_NOT_FORWARDING, _DEFAULT_TTL)))
    for adapter in adapters:
        found.update(_row((*INTERFACES, 2, 1), [adapter.index], _interface(adapter)))
        for own in adapter.ipv4:
            address, mask = (Value(Asn.IPADDRESS, each.packed) for each in (own.ip, own.netmask))
            columns = [address, *_integers(adapter.index), mask, *_integers(1, _REASSEMBLY_SIZE)]
            found.update(_row((*IP, 20, 1), own.ip.packed, columns))
    # A destination has one row, so the best route is written last.
    for route in sorted(adapters.routes, key=lambda each: -each.metric):
        if route.network.version == 4 and (through := adapters.named(route.interface)) and through.ipv4:
            places = (route.network.network_address, route.gateway or through.ipv4[0].ip, route.network.netmask)
            destination, hop, mask = (Value(Asn.IPADDRESS, each.packed) for each in places)
            kind = (_ROUTE_INDIRECT, _PROTO_NETMGMT) if route.gateway else (_ROUTE_DIRECT, _PROTO_LOCAL)
            metrics = _integers(through.index, route.metric + through.metric, -1, -1, -1)
            columns = [destination, *metrics, hop, *_integers(*kind, 0), mask]
            found.update(_row((*IP, 21, 1), places[0].packed, columns))
    return found
