"""The structures of iptypes.h, iprtrmib.h and netioapi.h."""

from typing import Annotated

from psurt.sdk import BYTE, DWORD, GUID, ULONGLONG, WORD, AnsiStr, Length, Pointer, Struct, WideStr

#: An IPv4 address or mask, in network order.
IPAddr = Annotated[bytes, Length(4)]


class IP_ADDR_STRING(Struct):
    Next: Pointer
    IpAddress: Annotated[AnsiStr, Length(16)]
    IpMask: Annotated[AnsiStr, Length(16)]
    Context: DWORD


class IP_ADAPTER_INFO(Struct):
    Next: Pointer
    ComboIndex: DWORD
    AdapterName: Annotated[AnsiStr, Length(260)]
    Description: Annotated[AnsiStr, Length(132)]
    AddressLength: DWORD
    Address: Annotated[bytes, Length(8)]
    Index: DWORD
    Type: DWORD
    DhcpEnabled: DWORD
    CurrentIpAddress: Pointer
    IpAddressList: IP_ADDR_STRING
    GatewayList: IP_ADDR_STRING
    DhcpServer: IP_ADDR_STRING
    HaveWins: DWORD
    PrimaryWinsServer: IP_ADDR_STRING
    SecondaryWinsServer: IP_ADDR_STRING
    LeaseObtained: DWORD
    LeaseExpires: DWORD


class IP_PER_ADAPTER_INFO(Struct):
    AutoconfigEnabled: DWORD
    AutoconfigActive: DWORD
    CurrentDnsServer: Pointer
    DnsServerList: IP_ADDR_STRING


class FIXED_INFO(Struct):
    HostName: Annotated[AnsiStr, Length(132)]
    DomainName: Annotated[AnsiStr, Length(132)]
    CurrentDnsServer: Pointer
    DnsServerList: IP_ADDR_STRING
    NodeType: DWORD
    ScopeId: Annotated[AnsiStr, Length(260)]
    EnableRouting: DWORD
    EnableProxy: DWORD
    EnableDns: DWORD


class IP_ADAPTER_INDEX_MAP(Struct):
    Index: DWORD
    Name: Annotated[WideStr, Length(128)]


class SOCKET_ADDRESS(Struct):
    lpSockaddr: Pointer
    iSockaddrLength: DWORD


class IP_ADAPTER_DNS_SERVER_ADDRESS(Struct):
    """A gateway's entry is the same."""

    Length: DWORD
    Reserved: DWORD
    Next: Pointer
    Address: SOCKET_ADDRESS
    _padding: DWORD


class IP_ADAPTER_PREFIX(Struct):
    Length: DWORD
    Flags: DWORD
    Next: Pointer
    Address: SOCKET_ADDRESS
    PrefixLength: DWORD


class IP_ADAPTER_UNICAST_ADDRESS(Struct):
    Length: DWORD
    Flags: DWORD
    Next: Pointer
    Address: SOCKET_ADDRESS
    PrefixOrigin: DWORD
    SuffixOrigin: DWORD
    DadState: DWORD
    ValidLifetime: DWORD
    PreferredLifetime: DWORD
    LeaseLifetime: DWORD
    OnLinkPrefixLength: BYTE


class IP_ADAPTER_ADDRESSES(Struct):
    Length: DWORD
    IfIndex: DWORD
    Next: Pointer
    AdapterName: Pointer
    FirstUnicastAddress: Pointer
    FirstAnycastAddress: Pointer
    FirstMulticastAddress: Pointer
    FirstDnsServerAddress: Pointer
    DnsSuffix: Pointer
    Description: Pointer
    FriendlyName: Pointer
    PhysicalAddress: Annotated[bytes, Length(8)]
    PhysicalAddressLength: DWORD
    Flags: DWORD
    Mtu: DWORD
    IfType: DWORD
    OperStatus: DWORD
    Ipv6IfIndex: DWORD
    ZoneIndices: Annotated[list[DWORD], Length(16)]
    FirstPrefix: Pointer
    TransmitLinkSpeed: ULONGLONG
    ReceiveLinkSpeed: ULONGLONG
    FirstWinsServerAddress: Pointer
    FirstGatewayAddress: Pointer
    Ipv4Metric: DWORD
    Ipv6Metric: DWORD
    Luid: ULONGLONG
    Dhcpv4Server: SOCKET_ADDRESS
    CompartmentId: DWORD
    NetworkGuid: GUID
    ConnectionType: DWORD
    TunnelType: DWORD
    Dhcpv6Server: SOCKET_ADDRESS
    Dhcpv6ClientDuid: Annotated[bytes, Length(130)]
    Dhcpv6ClientDuidLength: DWORD
    Dhcpv6Iaid: DWORD
    FirstDnsSuffix: Pointer


class MIB_IFROW(Struct):
    wszName: Annotated[WideStr, Length(256)]
    dwIndex: DWORD
    dwType: DWORD
    dwMtu: DWORD
    dwSpeed: DWORD
    dwPhysAddrLen: DWORD
    bPhysAddr: Annotated[bytes, Length(8)]
    dwAdminStatus: DWORD
    dwOperStatus: DWORD
    dwLastChange: DWORD
    dwInOctets: DWORD
    dwInUcastPkts: DWORD
    dwInNUcastPkts: DWORD
    dwInDiscards: DWORD
    dwInErrors: DWORD
    dwInUnknownProtos: DWORD
    dwOutOctets: DWORD
    dwOutUcastPkts: DWORD
    dwOutNUcastPkts: DWORD
    dwOutDiscards: DWORD
    dwOutErrors: DWORD
    dwOutQLen: DWORD
    dwDescrLen: DWORD
    bDescr: Annotated[bytes, Length(256)]


class MIB_IF_ROW2(Struct):
    InterfaceLuid: ULONGLONG
    InterfaceIndex: DWORD
    InterfaceGuid: GUID
    Alias: Annotated[WideStr, Length(257)]
    Description: Annotated[WideStr, Length(257)]
    PhysicalAddressLength: DWORD
    PhysicalAddress: Annotated[bytes, Length(32)]
    PermanentPhysicalAddress: Annotated[bytes, Length(32)]
    Mtu: DWORD
    Type: DWORD
    TunnelType: DWORD
    MediaType: DWORD
    PhysicalMediumType: DWORD
    AccessType: DWORD
    DirectionType: DWORD
    InterfaceAndOperStatusFlags: BYTE
    OperStatus: DWORD
    AdminStatus: DWORD
    MediaConnectState: DWORD
    NetworkGuid: GUID
    ConnectionType: DWORD
    TransmitLinkSpeed: ULONGLONG
    ReceiveLinkSpeed: ULONGLONG
    InOctets: ULONGLONG
    InUcastPkts: ULONGLONG
    InNUcastPkts: ULONGLONG
    InDiscards: ULONGLONG
    InErrors: ULONGLONG
    InUnknownProtos: ULONGLONG
    InUcastOctets: ULONGLONG
    InMulticastOctets: ULONGLONG
    InBroadcastOctets: ULONGLONG
    OutOctets: ULONGLONG
    OutUcastPkts: ULONGLONG
    OutNUcastPkts: ULONGLONG
    OutDiscards: ULONGLONG
    OutErrors: ULONGLONG
    OutUcastOctets: ULONGLONG
    OutMulticastOctets: ULONGLONG
    OutBroadcastOctets: ULONGLONG
    OutQLen: ULONGLONG


class MIB_IPADDRROW(Struct):
    dwAddr: IPAddr
    dwIndex: DWORD
    dwMask: IPAddr
    dwBCastAddr: DWORD
    dwReasmSize: DWORD
    unused1: WORD
    wType: WORD


class MIB_IPFORWARDROW(Struct):
    dwForwardDest: IPAddr
    dwForwardMask: IPAddr
    dwForwardPolicy: DWORD
    dwForwardNextHop: IPAddr
    dwForwardIfIndex: DWORD
    dwForwardType: DWORD
    dwForwardProto: DWORD
    dwForwardAge: DWORD
    dwForwardNextHopAS: DWORD
    dwForwardMetric1: DWORD
    dwForwardMetric2: DWORD
    dwForwardMetric3: DWORD
    dwForwardMetric4: DWORD
    dwForwardMetric5: DWORD
