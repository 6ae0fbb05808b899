"""Starting Winsock, its catalogue of protocols, and making and closing sockets."""

import contextlib
from uuid import UUID

from psurt.sdk import (
    DWORD,
    HANDLE,
    WORD,
    Charset,
    Memory,
    Pointer,
    Process,
    Ptr,
    WinError,
    offsetof,
    pack,
    pointer_to,
)
from psurt_ws2_32.addresses import AF_INET, AF_INET6, AF_UNSPEC, SIZES, SOCK_DGRAM, SOCK_RAW, SOCK_STREAM, Protocol
from psurt_ws2_32.base import Socket
from psurt_ws2_32.datagram import LARGEST_MESSAGES, DatagramSocket
from psurt_ws2_32.dll import FALSE_ON_FAILURE, RETURNS_CODE, ws2_32
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.stream import StreamSocket
from psurt_ws2_32.structs import WSADATA, WSAPROTOCOL_INFO, WSAPROTOCOLCHAIN
from psurt_ws2_32.winsock import Winsock

WSA_FLAG_OVERLAPPED = 0x1
FROM_PROTOCOL_INFO = -1
_HIGHEST_VERSION = 0x0202
_PROTOCOLS = {SOCK_STREAM: Protocol.TCP, SOCK_DGRAM: Protocol.UDP}
_CATALOGUE = [(family, kind) for family in (AF_INET, AF_INET6) for kind in _PROTOCOLS]
_PROVIDERS = {AF_INET: "e70f1aa0-ab8b-11cf-8ca3-00805f48a192", AF_INET6: "f9eab0c0-26d4-11d0-bbbf-00aa006c34e4"}
_SERVICE_FLAGS = {SOCK_STREAM: 0x20066, SOCK_DGRAM: 0x20609}  # XP1_*
_PFL_MATCHES_PROTOCOL_ZERO = 0x8
_FIRST_CATALOGUE_ID = 1001


def protocol_info(family: int, kind: int) -> WSAPROTOCOL_INFO:
    layer = "IP" if family == AF_INET else "IPv6"
    return WSAPROTOCOL_INFO(
        dwServiceFlags1=_SERVICE_FLAGS[kind],
        dwProviderFlags=_PFL_MATCHES_PROTOCOL_ZERO,
        ProviderId=UUID(_PROVIDERS[family]),
        dwCatalogEntryId=_FIRST_CATALOGUE_ID + _CATALOGUE.index((family, kind)),
        ProtocolChain=WSAPROTOCOLCHAIN(ChainLen=1),
        iVersion=2,
        iAddressFamily=family,
        iMaxSockAddr=SIZES[family],
        iMinSockAddr=SIZES[family],
        iSocketType=kind,
        iProtocol=_PROTOCOLS[kind],
        dwMessageSize=LARGEST_MESSAGES[family] if kind == SOCK_DGRAM else 0,
        szProtocol=f"MSAFD Tcpip [{_PROTOCOLS[kind].name}/{layer}]",
    )


def _open(net: Winsock, family: int, kind: int, protocol: int, *, asynchronous: bool) -> Socket:
    net.require_started()
    if family == AF_UNSPEC and not protocol:
        raise WinError(Wsa.EAFNOSUPPORT if kind else Wsa.EINVAL)
    family = family or AF_INET
    if family not in SIZES:
        raise WinError(Wsa.EAFNOSUPPORT)
    if kind == SOCK_RAW:  # as for a user who is no administrator
        raise WinError(Wsa.EACCES)
    kind = kind or (SOCK_DGRAM if protocol == Protocol.UDP else SOCK_STREAM)
    if kind not in _PROTOCOLS:
        raise WinError(Wsa.ESOCKTNOSUPPORT)
    if protocol not in (0, _PROTOCOLS[kind]):
        raise WinError(Wsa.EPROTONOSUPPORT)
    net.process.threads.current.last_error = 0
    if kind == SOCK_STREAM:
        return StreamSocket(net, family, net.stream_link(family), asynchronous=asynchronous)
    return DatagramSocket(net, family, net.datagram_link(family), asynchronous=asynchronous)


@ws2_32.export(errors=RETURNS_CODE)
def WSAStartup(net: Winsock, wanted: WORD, data: Ptr[WSADATA]) -> None:
    major, minor = wanted & 0xFF, wanted >> 8
    version = _HIGHEST_VERSION if major not in (1, 2) else min(minor, major) << 8 | major
    described = WSADATA(version, _HIGHEST_VERSION, "WinSock 2.0", "Running")
    if major == 1:
        described.iMaxSockets, described.iMaxUdpDg = 32767, 65467
    if major or data:
        data.write(described, offsetof(WSADATA, "lpVendorInfo"))
    if not major:
        raise WinError(Wsa.VERNOTSUPPORTED)
    net.startups += 1


@ws2_32.export()
def WSACleanup(process: Process, net: Winsock) -> None:
    net.require_started()
    net.startups -= 1
    if not net.startups:
        net.requests.clear()
        for handle in process.handles.handles():
            with contextlib.suppress(WinError):
                process.handles.get(handle, Socket)
                process.handles.close(handle)


@ws2_32.export()
def socket(net: Winsock, family: int, kind: int, protocol: int) -> Socket:
    return _open(net, family, kind, protocol, asynchronous=True)


@ws2_32.export(text_variants=True)
def WSASocket(
    net: Winsock, family: int, kind: int, protocol: int, info: WSAPROTOCOL_INFO | None, group: DWORD, flags: DWORD
) -> HANDLE:
    if info and info.dwProviderReserved:
        Socket.from_guest(net.process, info.dwProviderReserved)
        return info.dwProviderReserved
    if info:
        pairs = ((family, info.iAddressFamily), (kind, info.iSocketType), (protocol, info.iProtocol))
        family, kind, protocol = (listed if given in (FROM_PROTOCOL_INFO, 0) else given for given, listed in pairs)
    return _open(net, family, kind, protocol, asynchronous=bool(flags & WSA_FLAG_OVERLAPPED)).to_guest(net.process)


@ws2_32.export(text_variants=True)
def WSADuplicateSocket(process: Process, sock: Socket, process_id: DWORD, info: Ptr[WSAPROTOCOL_INFO]) -> None:
    if process_id != process.id:  # a socket belongs to one process's event loop
        raise WinError(Wsa.EINVAL)
    described = protocol_info(sock.family, sock.kind)
    info.write(described)
    described.dwProviderReserved = sock.to_guest(process)
    info.write(described)


@ws2_32.export()
def closesocket(process: Process, handle: HANDLE) -> None:
    Socket.from_guest(process, handle).net.last_selection = None  # it may have other handles, and stay open
    process.handles.close(handle)


@ws2_32.export(text_variants=True)
def WSAEnumProtocols(
    memory: Memory, net: Winsock, charset: Charset, protocols: Pointer, buffer: Pointer, size: Ptr[DWORD]
) -> int:
    net.require_started()
    wanted: set[int] = set() if protocols else set(_PROTOCOLS.values())
    while protocols and (protocol := pointer_to(int, memory, protocols).read()):
        wanted.add(protocol)
        protocols += 4
    entries = [pack(protocol_info(family, kind), charset) for family, kind in _CATALOGUE if _PROTOCOLS[kind] in wanted]
    data = b"".join(entries)
    if size.read() < len(data) or (data and not buffer):
        size.write(len(data))
        raise WinError(Wsa.ENOBUFS)
    memory.write(buffer, data)
    return len(entries)


# Winsock 1's blocking hooks let a 16-bit task pump messages while it waited. A blocked thread runs no guest code
# here, so it can never find itself inside a blocking call.


@ws2_32.export()
def WSAIsBlocking() -> bool:
    return False


@ws2_32.export()
def WSACancelBlockingCall(net: Winsock) -> None:
    net.require_started()
    raise WinError(Wsa.EINVAL)


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSASetBlockingHook(net: Winsock, hook: Pointer) -> Pointer:
    net.require_started()
    raise WinError(Wsa.EOPNOTSUPP)


@ws2_32.export()
def WSAUnhookBlockingHook(net: Winsock) -> None:
    net.require_started()
    raise WinError(Wsa.EOPNOTSUPP)
