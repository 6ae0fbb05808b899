"""The interface, address and route tables."""

import struct
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address

from psurt.sdk import DWORD, Error, Memory, Pointer, Process, Ptr, Struct, WideStr, WinError, pack
from psurt_iphlpapi.adapters import Adapter, Adapters
from psurt_iphlpapi.dll import (
    IF_OPER_STATUS_DOWN,
    IF_OPER_STATUS_UP,
    NET_IF_CONNECTION_DEDICATED,
    deliver,
    iphlpapi,
    required,
)
from psurt_iphlpapi.listings import AF_INET, AF_INET6
from psurt_iphlpapi.routes import Address, Route
from psurt_iphlpapi.structs import IP_ADAPTER_INDEX_MAP, MIB_IF_ROW2, MIB_IFROW, MIB_IPADDRROW, MIB_IPFORWARDROW

ERROR_NETWORK_UNREACHABLE = 1231
_ADMIN_STATUS_UP = 1
_NON_OPERATIONAL, _OPERATIONAL = 0, 5
_MIB_IPADDR_PRIMARY, _MIB_IPADDR_DISCONNECTED = 0x1, 0x8
_ROUTE_DIRECT, _ROUTE_INDIRECT, _PROTO_LOCAL, _PROTO_NETMGMT = 3, 4, 2, 3
_ACCESS_LOOPBACK, _ACCESS_BROADCAST = 1, 2
_HARDWARE_INTERFACE, _CONNECTOR_PRESENT = 0x1, 0x4
_MEDIUM_802_3 = 14
_UNUSED = _LARGEST = 0xFFFF_FFFF


def _table(rows: Sequence[Struct], header: str = "<I") -> bytes:
    return struct.pack(header, len(rows)) + b"".join(map(pack, rows))


def _device_name(adapter: Adapter) -> str:
    return f"\\DEVICE\\TCPIP_{adapter.guid_text}"


def _interface_row(adapter: Adapter) -> MIB_IFROW:
    traffic, description = adapter.traffic(), adapter.description.encode(errors="replace") + b"\0"
    return MIB_IFROW(
        wszName=_device_name(adapter),
        dwIndex=adapter.index,
        dwType=adapter.kind,
        dwMtu=adapter.mtu,
        dwSpeed=min(adapter.bits_per_second, _LARGEST),
        dwPhysAddrLen=len(adapter.hardware),
        bPhysAddr=adapter.hardware,
        dwAdminStatus=_ADMIN_STATUS_UP,
        dwOperStatus=_OPERATIONAL if adapter.up else _NON_OPERATIONAL,
        dwInOctets=traffic.bytes_received,
        dwInUcastPkts=traffic.packets_received,
        dwInDiscards=traffic.dropped_in,
        dwInErrors=traffic.errors_in,
        dwOutOctets=traffic.bytes_sent,
        dwOutUcastPkts=traffic.packets_sent,
        dwOutDiscards=traffic.dropped_out,
        dwOutErrors=traffic.errors_out,
        dwDescrLen=len(description),
        bDescr=description,
    )


def _interface_row2(adapter: Adapter) -> MIB_IF_ROW2:
    traffic, status = adapter.traffic(), IF_OPER_STATUS_UP if adapter.up else IF_OPER_STATUS_DOWN
    return MIB_IF_ROW2(
        InterfaceLuid=adapter.luid,
        InterfaceIndex=adapter.index,
        InterfaceGuid=adapter.guid,
        Alias=adapter.name,
        Description=adapter.description,
        PhysicalAddressLength=len(adapter.hardware),
        PhysicalAddress=adapter.hardware,
        PermanentPhysicalAddress=adapter.hardware,
        Mtu=adapter.mtu,
        Type=adapter.kind,
        PhysicalMediumType=_MEDIUM_802_3 if adapter.hardware else 0,
        AccessType=_ACCESS_LOOPBACK if adapter.loopback else _ACCESS_BROADCAST,
        InterfaceAndOperStatusFlags=_HARDWARE_INTERFACE | _CONNECTOR_PRESENT if adapter.hardware else 0,
        OperStatus=status,
        AdminStatus=_ADMIN_STATUS_UP,
        MediaConnectState=status,
        ConnectionType=NET_IF_CONNECTION_DEDICATED,
        TransmitLinkSpeed=adapter.bits_per_second,
        ReceiveLinkSpeed=adapter.bits_per_second,
        InOctets=traffic.bytes_received,
        InUcastOctets=traffic.bytes_received,
        InUcastPkts=traffic.packets_received,
        InDiscards=traffic.dropped_in,
        InErrors=traffic.errors_in,
        OutOctets=traffic.bytes_sent,
        OutUcastOctets=traffic.bytes_sent,
        OutUcastPkts=traffic.packets_sent,
        OutDiscards=traffic.dropped_out,
        OutErrors=traffic.errors_out,
    )


def _route_row(adapters: Adapters, route: Route) -> MIB_IPFORWARDROW:
    adapter = required(adapters.named(route.interface), Error.NOT_FOUND)
    # A direct route's next hop is the adapter's own address.
    hop = route.gateway or next((own.ip for own in adapter.ipv4), IPv4Address(0))
    kind, protocol = (_ROUTE_INDIRECT, _PROTO_NETMGMT) if route.gateway else (_ROUTE_DIRECT, _PROTO_LOCAL)
    destination, mask = route.network.network_address.packed, route.network.netmask.packed
    metrics = [route.metric + adapter.metric, *[_UNUSED] * 4]
    return MIB_IPFORWARDROW(destination, mask, 0, hop.packed, adapter.index, kind, protocol, 0, 0, *metrics)


@iphlpapi.export()
def GetNumberOfInterfaces(adapters: Adapters, count: Ptr[DWORD]) -> None:
    count.write(len(adapters))


@iphlpapi.export()
def GetIfTable(memory: Memory, adapters: Adapters, buffer: Pointer, size: Ptr[DWORD], ordered: bool) -> None:
    listed = sorted(adapters, key=lambda each: each.index) if ordered else adapters
    deliver(memory, buffer, size, _table([_interface_row(each) for each in listed]), Error.INSUFFICIENT_BUFFER)


@iphlpapi.export()
def GetIfEntry(adapters: Adapters, row: Ptr[MIB_IFROW]) -> None:
    row.write(_interface_row(required(adapters.numbered(row.read().dwIndex), Error.INVALID_DATA)))


@iphlpapi.export()
def GetIfTable2(process: Process, adapters: Adapters, table: Ptr[Pointer]) -> None:
    table.write(0)
    table.write(process.heap.store(_table([_interface_row2(each) for each in adapters], "<I4x")))


@iphlpapi.export()
def GetIfTable2Ex(process: Process, adapters: Adapters, level: DWORD, table: Ptr[Pointer]) -> None:
    if level > 1:  # MibIfTableRaw, which differs only where there are filter drivers
        raise WinError(Error.INVALID_PARAMETER)
    GetIfTable2(process, adapters, table)


@iphlpapi.export()
def FreeMibTable(process: Process, table: Pointer) -> None:
    process.heap.free(table)


@iphlpapi.export()
def GetIfEntry2(adapters: Adapters, row: Ptr[MIB_IF_ROW2]) -> None:
    luid, index = (given := row.read()).InterfaceLuid, given.InterfaceIndex
    if not (luid or index):
        raise WinError(Error.INVALID_PARAMETER)
    found = next((each for each in adapters if each.luid == luid), None) if luid else adapters.numbered(index)
    row.write(_interface_row2(required(found, Error.FILE_NOT_FOUND)))


@iphlpapi.export()
def GetInterfaceInfo(memory: Memory, adapters: Adapters, buffer: Pointer, size: Ptr[DWORD]) -> None:
    rows = [IP_ADAPTER_INDEX_MAP(each.index, _device_name(each)) for each in adapters if not each.loopback]
    if size and not rows:
        raise WinError(Error.NO_DATA)
    deliver(memory, buffer, size, _table(rows), Error.INSUFFICIENT_BUFFER)


@iphlpapi.export()
def GetAdapterIndex(adapters: Adapters, name: WideStr, index: Ptr[DWORD]) -> None:
    found = next((each for each in adapters if _device_name(each) == name.upper()), None)
    index.write(required(found, Error.INVALID_PARAMETER).index)


@iphlpapi.export()
def GetFriendlyIfIndex(index: DWORD) -> DWORD:
    return index & 0xFF_FFFF


@iphlpapi.export()
def GetIpAddrTable(memory: Memory, adapters: Adapters, buffer: Pointer, size: Ptr[DWORD], ordered: bool) -> None:
    rows = []
    for adapter in adapters:
        for position, own in enumerate(adapter.ipv4):
            kind = _MIB_IPADDR_PRIMARY * (not position) | _MIB_IPADDR_DISCONNECTED * (not adapter.up)
            # dwBCastAddr holds only the lowest bit of the broadcast address.
            rows.append(MIB_IPADDRROW(own.ip.packed, adapter.index, own.netmask.packed, 1, 0xFFFF, 0, kind))
    if ordered:
        rows.sort(key=lambda row: row.dwAddr)
    deliver(memory, buffer, size, _table(rows), Error.INSUFFICIENT_BUFFER)


@iphlpapi.export()
def GetIpForwardTable(memory: Memory, adapters: Adapters, buffer: Pointer, size: Ptr[DWORD], ordered: bool) -> None:
    rows = [_route_row(adapters, route) for route in adapters.routes if route.network.version == 4]
    if ordered:
        rows.sort(key=lambda row: (row.dwForwardDest, row.dwForwardProto, row.dwForwardNextHop))
    deliver(memory, buffer, size, _table(rows), Error.INSUFFICIENT_BUFFER)


@iphlpapi.export()
def GetBestRoute(adapters: Adapters, destination: DWORD, source: DWORD, row: Ptr[MIB_IPFORWARDROW]) -> None:
    route = adapters.route_to(IPv4Address(destination.to_bytes(4, "little")))
    if route is None:
        raise WinError(ERROR_NETWORK_UNREACHABLE)
    row.write(_route_row(adapters, route))


def _best_index(adapters: Adapters, destination: Address) -> int:
    return required(adapters.adapter_for(destination), ERROR_NETWORK_UNREACHABLE).index


@iphlpapi.export()
def GetBestInterface(adapters: Adapters, destination: DWORD, index: Ptr[DWORD]) -> None:
    index.write(_best_index(adapters, IPv4Address(destination.to_bytes(4, "little"))))


@iphlpapi.export()
def GetBestInterfaceEx(memory: Memory, adapters: Adapters, destination: Pointer, index: Ptr[DWORD]) -> None:
    family = memory.u16(destination)
    if family == AF_INET:
        index.write(_best_index(adapters, IPv4Address(memory.read(destination + 4, 4))))
    elif family == AF_INET6:
        index.write(_best_index(adapters, IPv6Address(memory.read(destination + 8, 16))))
    else:
        raise WinError(Error.INVALID_PARAMETER)
