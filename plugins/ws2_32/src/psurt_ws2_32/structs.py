"""The structures of winsock2.h and ws2tcpip.h."""

from typing import Annotated

from psurt.sdk import DWORD, GUID, SHORT, WORD, AnsiStr, Length, Pointer, Struct


class WSADATA(Struct):
    wVersion: WORD
    wHighVersion: WORD
    szDescription: Annotated[AnsiStr, Length(257)]
    szSystemStatus: Annotated[AnsiStr, Length(129)]
    iMaxSockets: WORD
    iMaxUdpDg: WORD
    lpVendorInfo: Pointer


class WSABUF(Struct):
    len: DWORD
    buf: Pointer


class WSAMSG(Struct):
    name: Pointer
    namelen: int
    lpBuffers: Pointer
    dwBufferCount: DWORD
    Control: WSABUF
    dwFlags: DWORD


class WSAPOLLFD(Struct):
    fd: DWORD
    events: WORD
    revents: WORD


class WSANETWORKEVENTS(Struct):
    lNetworkEvents: DWORD
    iErrorCode: Annotated[list[int], Length(10)]


class HOSTENT(Struct):
    h_name: Pointer
    h_aliases: Pointer
    h_addrtype: SHORT
    h_length: SHORT
    h_addr_list: Pointer


class SERVENT(Struct):
    s_name: Pointer
    s_aliases: Pointer
    s_port: WORD
    s_proto: Pointer


class PROTOENT(Struct):
    p_name: Pointer
    p_aliases: Pointer
    p_proto: SHORT


class ADDRINFOA(Struct):
    """The wide form is laid out alike."""

    ai_flags: int
    ai_family: int
    ai_socktype: int
    ai_protocol: int
    ai_addrlen: DWORD
    ai_canonname: Pointer
    ai_addr: Pointer
    ai_next: Pointer


class INTERFACE_INFO(Struct):
    iiFlags: DWORD
    iiAddress: Annotated[bytes, Length(24)]
    iiBroadcastAddress: Annotated[bytes, Length(24)]
    iiNetmask: Annotated[bytes, Length(24)]


class TRANSMIT_FILE_BUFFERS(Struct):
    Head: Pointer
    HeadLength: DWORD
    Tail: Pointer
    TailLength: DWORD


class WSAPROTOCOLCHAIN(Struct):
    ChainLen: int
    ChainEntries: Annotated[list[DWORD], Length(7)]


class WSAPROTOCOL_INFO(Struct):
    dwServiceFlags1: DWORD
    dwServiceFlags2: DWORD
    dwServiceFlags3: DWORD
    dwServiceFlags4: DWORD
    dwProviderFlags: DWORD
    ProviderId: GUID
    dwCatalogEntryId: DWORD
    ProtocolChain: WSAPROTOCOLCHAIN
    iVersion: int
    iAddressFamily: int
    iMaxSockAddr: int
    iMinSockAddr: int
    iSocketType: int
    iProtocol: int
    iProtocolMaxOffset: int
    iNetworkByteOrder: int
    iSecurityScheme: int
    dwMessageSize: DWORD
    dwProviderReserved: DWORD
    szProtocol: Annotated[str, Length(256)]
