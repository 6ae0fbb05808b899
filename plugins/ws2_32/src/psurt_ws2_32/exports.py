"""Gathers the exports, and numbers them. Games import Winsock 1.1's functions by ordinal."""

from psurt.sdk import Dll, Memory, Pointer, Ptr
from psurt_ws2_32 import (
    address_info,
    connections,
    controls,
    conversions,
    database,
    events,
    extensions,
    lifetime,
    options,
    readiness,
    transfers,
)
from psurt_ws2_32.addresses import Protocol
from psurt_ws2_32.base import Socket
from psurt_ws2_32.dll import WinsockError, mswsock, ws2_32

__all__ = [
    "address_info",
    "connections",
    "controls",
    "conversions",
    "database",
    "events",
    "extensions",
    "lifetime",
    "mswsock",
    "readiness",
    "transfers",
    "ws2_32",
    "wsock32",
]


def _numbered(first: int, names: str) -> dict[str, int]:
    return {name: ordinal for ordinal, name in enumerate(names.split(), first)}


_ORDINALS = (
    _numbered(1, "accept bind closesocket connect getpeername getsockname getsockopt htonl htons")
    | _numbered(10, "ioctlsocket inet_addr inet_ntoa")
    | _numbered(13, "listen ntohl ntohs recv recvfrom select send sendto setsockopt shutdown socket")
    | _numbered(51, "gethostbyaddr gethostbyname getprotobyname getprotobynumber getservbyname getservbyport")
    | _numbered(57, "gethostname")
    | _numbered(101, "WSAAsyncSelect WSAAsyncGetHostByAddr WSAAsyncGetHostByName WSAAsyncGetProtoByNumber")
    | _numbered(105, "WSAAsyncGetProtoByName WSAAsyncGetServByPort WSAAsyncGetServByName WSACancelAsyncRequest")
    | _numbered(109, "WSASetBlockingHook WSAUnhookBlockingHook WSAGetLastError WSASetLastError")
    | _numbered(113, "WSACancelBlockingCall WSAIsBlocking WSAStartup WSACleanup")
    | _numbered(151, "__WSAFDIsSet")
)
_EXTENSION_ORDINALS = _numbered(1107, "WSARecvEx") | _numbered(1140, "TransmitFile AcceptEx GetAcceptExSockaddrs")
# winsock.h numbers the IP options differently from ws2tcpip.h.
_OLD_IP_OPTIONS = {
    2: options.MULTICAST_IF,
    3: options.MULTICAST_TTL,
    4: options.MULTICAST_LOOP,
    5: options.ADD_MEMBERSHIP,
    6: options.DROP_MEMBERSHIP,
    7: options.IP_TTL,
    8: options.IP_TOS,
    9: options.IP_DONTFRAGMENT,
}

ws2_32.number(_ORDINALS)
wsock32 = Dll("wsock32", errors=WinsockError(), depends=["ws2_32"])
wsock32.number(_ORDINALS | _numbered(10, "inet_addr inet_ntoa ioctlsocket") | _EXTENSION_ORDINALS)


def _option(level: int, name: int) -> int:
    return _OLD_IP_OPTIONS.get(name, name) if level == Protocol.IP else name


@wsock32.export()
def getsockopt(memory: Memory, sock: Socket, level: int, name: int, buffer: Pointer, size: Ptr[int]) -> None:
    options.getsockopt(memory, sock, level, _option(level, name), buffer, size)


@wsock32.export()
def setsockopt(memory: Memory, sock: Socket, level: int, name: int, buffer: Pointer, size: int) -> None:
    options.setsockopt(memory, sock, level, _option(level, name), buffer, size)


for _name in wsock32.ordinals:
    if _name not in wsock32.exports:
        wsock32.forward(_name, f"{'mswsock' if _name in _EXTENSION_ORDINALS else 'ws2_32'}.{_name}")
