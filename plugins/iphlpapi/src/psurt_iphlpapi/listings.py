"""The functions that describe adapters as linked lists inside the caller's buffer."""

import struct
from collections.abc import Callable, Iterable, Sequence
from enum import IntFlag
from functools import partial
from ipaddress import IPv4Interface, IPv6Interface
from typing import Any

from psurt.sdk import DWORD, Error, Memory, Pointer, Process, Ptr, Struct, WinError, pack, sizeof
from psurt_iphlpapi.adapters import Adapter, Adapters, host_name
from psurt_iphlpapi.dll import (
    IF_OPER_STATUS_DOWN,
    IF_OPER_STATUS_UP,
    NET_IF_CONNECTION_DEDICATED,
    deliver,
    iphlpapi,
    required,
)
from psurt_iphlpapi.routes import Address
from psurt_iphlpapi.structs import (
    FIXED_INFO,
    IP_ADAPTER_ADDRESSES,
    IP_ADAPTER_DNS_SERVER_ADDRESS,
    IP_ADAPTER_INFO,
    IP_ADAPTER_PREFIX,
    IP_ADAPTER_UNICAST_ADDRESS,
    IP_ADDR_STRING,
    IP_PER_ADAPTER_INFO,
    SOCKET_ADDRESS,
)

AF_UNSPEC, AF_INET, AF_INET6 = 0, 2, 23
_VERSIONS = {AF_UNSPEC: (4, 6), AF_INET: (4,), AF_INET6: (6,)}
_HYBRID_NODETYPE = 8
_IP_ADAPTER_IPV4_ENABLED, _IP_ADAPTER_IPV6_ENABLED = 0x80, 0x100
_ORIGIN_MANUAL, _ORIGIN_WELL_KNOWN, _DAD_PREFERRED = 1, 2, 4
_FOR_EVER = 0xFFFF_FFFF
_NO_ADDRESS = ("0.0.0.0", "0.0.0.0")


class GaaFlag(IntFlag):
    SKIP_UNICAST = 0x1
    SKIP_DNS_SERVER = 0x8
    INCLUDE_PREFIX = 0x10
    INCLUDE_GATEWAYS = 0x80
    INCLUDE_ALL_INTERFACES = 0x100


class Listing:
    """Structures that point to one another, laid out for a buffer at `base`."""

    def __init__(self, base: int) -> None:
        self._base = base
        self.data = bytearray()

    def add(self, data: bytes) -> int:
        self.data += bytes(-len(self.data) % 8)
        address = self._base + len(self.data)
        self.data += data
        return address

    def chain(self, kind: type[Struct], items: Iterable[Any], make: Callable[[Any], Struct]) -> int:
        """The address of a list of `make(item)`, or 0. Its nodes come before whatever `make` adds."""
        places = [(self.add(bytes(sizeof(kind))), item) for item in items]
        links = [*(place for place, _ in places), 0]
        for (place, item), following in zip(places, links[1:], strict=True):
            node = make(item)
            vars(node).update(Next=following, Length=sizeof(kind))  # whichever of them it has
            self.data[place - self._base : place - self._base + sizeof(kind)] = pack(node)
        return links[0]

    def strings(self, pairs: Sequence[tuple[str, str]]) -> IP_ADDR_STRING:
        """A list of addresses and masks, whose first node is part of another structure."""
        rest = self.chain(IP_ADDR_STRING, pairs[1:], lambda pair: IP_ADDR_STRING(0, *pair))
        return IP_ADDR_STRING(rest, *pairs[0]) if pairs else IP_ADDR_STRING()

    def wide(self, text: str) -> int:
        return self.add((text + "\0").encode("utf-16-le", "replace"))

    def socket_address(self, address: Address, adapter: Adapter) -> SOCKET_ADDRESS:
        if address.version == 4:
            data = struct.pack("<H2x4s8x", AF_INET, address.packed)
        else:
            data = struct.pack("<H6x16sI", AF_INET6, address.packed, adapter.index if address.is_link_local else 0)
        return SOCKET_ADDRESS(self.add(data), len(data))


def _adapter_info(listing: Listing, adapter: Adapter) -> IP_ADAPTER_INFO:
    gateways = [(str(each), "255.255.255.255") for each in adapter.gateways if each.version == 4]
    return IP_ADAPTER_INFO(
        ComboIndex=adapter.index,
        AdapterName=adapter.guid_text,
        Description=adapter.description,
        AddressLength=len(adapter.hardware),
        Address=adapter.hardware,
        Index=adapter.index,
        Type=adapter.kind,
        IpAddressList=listing.strings([(str(own.ip), str(own.netmask)) for own in adapter.ipv4] or [_NO_ADDRESS]),
        GatewayList=listing.strings(gateways or [_NO_ADDRESS]),
    )


@iphlpapi.export()
def GetAdaptersInfo(memory: Memory, adapters: Adapters, buffer: Pointer, size: Ptr[DWORD]) -> None:
    size.read()
    listing = Listing(buffer)
    listed = [each for each in adapters if not each.loopback and (each.hardware or each.ipv4)]
    if not listed:
        raise WinError(Error.NO_DATA)
    listing.chain(IP_ADAPTER_INFO, listed, partial(_adapter_info, listing))
    deliver(memory, buffer, size, listing.data, Error.BUFFER_OVERFLOW)


def _adapter_addresses(
    listing: Listing, adapters: Adapters, versions: Sequence[int], flags: GaaFlag, adapter: Adapter
) -> IP_ADAPTER_ADDRESSES:
    def unicast(own: IPv4Interface | IPv6Interface) -> Struct:
        origin = _ORIGIN_WELL_KNOWN if own.ip.is_loopback or own.ip.is_link_local else _ORIGIN_MANUAL
        place, lifetimes = listing.socket_address(own.ip, adapter), [_FOR_EVER] * 3
        length = own.network.prefixlen
        return IP_ADAPTER_UNICAST_ADDRESS(0, 0, 0, place, origin, origin, _DAD_PREFERRED, *lifetimes, length)

    def prefix(own: IPv4Interface | IPv6Interface) -> Struct:
        place = listing.socket_address(own.network.network_address, adapter)
        return IP_ADAPTER_PREFIX(Address=place, PrefixLength=own.network.prefixlen)

    def server(address: Address) -> Struct:
        return IP_ADAPTER_DNS_SERVER_ADDRESS(Address=listing.socket_address(address, adapter))

    def chain(wanted: object, kind: type[Struct], items: Iterable[Any], make: Callable[[Any], Struct]) -> int:
        return listing.chain(kind, [each for each in items if wanted and each.version in versions], make)

    own, has_ipv4 = (*adapter.ipv6, *adapter.ipv4), bool(adapter.ipv4 or adapter.hardware)
    with_servers = not (flags & GaaFlag.SKIP_DNS_SERVER or adapter.loopback)
    servers = IP_ADAPTER_DNS_SERVER_ADDRESS
    return IP_ADAPTER_ADDRESSES(
        IfIndex=adapter.index * has_ipv4,
        AdapterName=listing.add(adapter.guid_text.encode() + b"\0"),
        FirstUnicastAddress=chain(not flags & GaaFlag.SKIP_UNICAST, IP_ADAPTER_UNICAST_ADDRESS, own, unicast),
        FirstDnsServerAddress=chain(with_servers, servers, adapters.name_servers, server),
        DnsSuffix=listing.wide(""),
        Description=listing.wide(adapter.description),
        FriendlyName=listing.wide(adapter.name),
        PhysicalAddress=adapter.hardware,
        PhysicalAddressLength=len(adapter.hardware),
        Flags=_IP_ADAPTER_IPV4_ENABLED * has_ipv4 | _IP_ADAPTER_IPV6_ENABLED * bool(adapter.ipv6),
        Mtu=adapter.mtu,
        IfType=adapter.kind,
        OperStatus=IF_OPER_STATUS_UP if adapter.up else IF_OPER_STATUS_DOWN,
        Ipv6IfIndex=adapter.index * bool(adapter.ipv6),
        ZoneIndices=[adapter.index] * 4 + [1] * 10 + [0, 1],
        FirstPrefix=chain(flags & GaaFlag.INCLUDE_PREFIX, IP_ADAPTER_PREFIX, own, prefix),
        TransmitLinkSpeed=adapter.bits_per_second,
        ReceiveLinkSpeed=adapter.bits_per_second,
        FirstGatewayAddress=chain(flags & GaaFlag.INCLUDE_GATEWAYS, servers, adapter.gateways, server),
        Ipv4Metric=adapter.metric,
        Ipv6Metric=adapter.metric,
        Luid=adapter.luid,
        CompartmentId=1,
        ConnectionType=NET_IF_CONNECTION_DEDICATED,
    )


@iphlpapi.export()
def GetAdaptersAddresses(
    memory: Memory,
    adapters: Adapters,
    family: DWORD,
    flags: GaaFlag,
    reserved: Pointer,
    buffer: Pointer,
    size: Ptr[DWORD],
) -> None:
    if family not in _VERSIONS or not size:
        raise WinError(Error.INVALID_PARAMETER)
    everything = family == AF_UNSPEC or flags & GaaFlag.INCLUDE_ALL_INTERFACES
    listed = [
        each for each in adapters if everything or (each.ipv6 if family == AF_INET6 else each.ipv4 or each.hardware)
    ]
    if not listed:
        raise WinError(Error.NO_DATA)
    listing = Listing(buffer)
    listing.chain(
        IP_ADAPTER_ADDRESSES, listed, partial(_adapter_addresses, listing, adapters, _VERSIONS[family], flags)
    )
    deliver(memory, buffer, size, listing.data, Error.BUFFER_OVERFLOW)


def _name_servers(listing: Listing, adapters: Adapters) -> IP_ADDR_STRING:
    return listing.strings([(str(each), "") for each in adapters.name_servers if each.version == 4])


@iphlpapi.export()
def GetNetworkParams(process: Process, adapters: Adapters, buffer: Pointer, size: Ptr[DWORD]) -> None:
    def describe(name: str) -> FIXED_INFO:
        servers = _name_servers(listing, adapters)
        return FIXED_INFO(HostName=name, DnsServerList=servers, NodeType=_HYBRID_NODETYPE, EnableDns=True)

    listing = Listing(buffer)
    listing.chain(FIXED_INFO, [host_name(process)], describe)
    deliver(process.memory, buffer, size, listing.data, Error.BUFFER_OVERFLOW)


@iphlpapi.export()
def GetPerAdapterInfo(memory: Memory, adapters: Adapters, index: DWORD, buffer: Pointer, size: Ptr[DWORD]) -> None:
    adapter, listing = required(adapters.numbered(index), Error.INVALID_PARAMETER), Listing(buffer)
    describe = lambda _: IP_PER_ADAPTER_INFO(DnsServerList=_name_servers(listing, adapters))
    listing.chain(IP_PER_ADAPTER_INFO, [adapter], describe)
    deliver(memory, buffer, size, listing.data, Error.BUFFER_OVERFLOW)
