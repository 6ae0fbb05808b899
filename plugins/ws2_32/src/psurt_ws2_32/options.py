"""`getsockopt` and `setsockopt`. Only the options that are named here ever reach the host."""

import contextlib
import socket as host
import struct
import sys
import time
from collections.abc import Callable

import attrs

from psurt.sdk import Memory, Pointer, Ptr, WinError, pack
from psurt_ws2_32.addresses import AF_INET, AF_INET6, SOCK_DGRAM, SOCK_STREAM, Protocol, adapters_of
from psurt_ws2_32.base import (
    SO_BROADCAST,
    SO_EXCLUSIVEADDRUSE,
    SO_OOBINLINE,
    SO_RCVTIMEO,
    SO_REUSEADDR,
    SO_SNDTIMEO,
    SOL_SOCKET,
    Socket,
)
from psurt_ws2_32.datagram import LARGEST_MESSAGES
from psurt_ws2_32.dll import ws2_32
from psurt_ws2_32.errors import Wsa, host_errors
from psurt_ws2_32.lifetime import protocol_info
from psurt_ws2_32.stream import State, StreamSocket

Key = tuple[int, int]

SO_ACCEPTCONN, SO_KEEPALIVE, SO_LINGER = (SOL_SOCKET, 0x2), (SOL_SOCKET, 0x8), (SOL_SOCKET, 0x80)
SO_DEBUG, SO_DONTROUTE, SO_DONTLINGER = (SOL_SOCKET, 0x1), (SOL_SOCKET, 0x10), (SOL_SOCKET, ~0x80)
SO_SNDBUF, SO_RCVBUF, SO_ERROR = (SOL_SOCKET, 0x1001), (SOL_SOCKET, 0x1002), (SOL_SOCKET, 0x1007)
SO_TYPE, SO_MAX_MSG_SIZE, SO_CONNECT_TIME = (SOL_SOCKET, 0x1008), (SOL_SOCKET, 0x2003), (SOL_SOCKET, 0x700C)
SO_PROTOCOL_INFOA, SO_PROTOCOL_INFOW = (SOL_SOCKET, 0x2004), (SOL_SOCKET, 0x2005)
SO_UPDATE_ACCEPT_CONTEXT, SO_UPDATE_CONNECT_CONTEXT = (SOL_SOCKET, 0x700B), (SOL_SOCKET, 0x7010)
TCP_NODELAY = (Protocol.TCP, 1)
# IPv4 and IPv6 number these alike.
IP_TOS, IP_TTL, MULTICAST_IF, MULTICAST_TTL, MULTICAST_LOOP, ADD_MEMBERSHIP, DROP_MEMBERSHIP = 3, 4, 9, 10, 11, 12, 13
IP_DONTFRAGMENT, IPV6_V6ONLY = 14, 27

_LINUX = sys.platform == "linux"
_IP_MTU_DISCOVER, _IP_PMTUDISC_DO, _IP_DONTFRAG = 10, 2, 28  # Linux's, and then macOS's
# A host counts its own overhead against a buffer, so a size that suits Windows would lose datagrams.
_SMALLEST_BUFFER, _LARGEST_BUFFER = 0x10000, 0x400000
_LINGER_ON = 0xFFFF


@attrs.frozen
class Setting:
    """An option that is one number. The guest reads back what it set."""

    apply: Callable[[Socket, int], object] | None = None
    default: int = 0
    switch: bool = False
    #: The one type of socket that has it, if not both.
    kind: int = 0
    limit: int = 0xFFFF_FFFF


def _to_host(level: int, name: int, convert: Callable[[int], int | bytes] = int) -> Callable[[Socket, int], None]:
    return lambda sock, value: sock.set_host_option(level, name, convert(value))


def _buffer_size(name: int) -> Callable[[Socket, int], None]:
    def apply(sock: Socket, size: int) -> None:
        with contextlib.suppress(WinError):  # it is a hint
            sock.set_host_option(host.SOL_SOCKET, name, min(max(size, _SMALLEST_BUFFER), _LARGEST_BUFFER))

    return apply


def _unless(other: Key) -> Callable[[Socket, int], None]:
    def apply(sock: Socket, value: int) -> None:
        if value and sock.options.get(other):
            raise WinError(Wsa.EINVAL)

    return apply


def _dont_fragment(sock: Socket, value: int) -> None:
    if sock.kind == SOCK_DGRAM:
        name, value = (_IP_MTU_DISCOVER, value * _IP_PMTUDISC_DO) if _LINUX else (_IP_DONTFRAG, value)
        sock.set_host_option(host.IPPROTO_IP, name, value)


def _ipv4_interface(sock: Socket, address: bytes) -> bytes:
    """Windows takes 0.0.0.N for the adapter of index N."""
    if address[0] or not any(address):
        return address
    adapter = adapters_of(sock.process).numbered(int.from_bytes(address, "big"))
    if not (adapter and adapter.ipv4):
        raise WinError(Wsa.EADDRNOTAVAIL)
    return adapter.ipv4[0].ip.packed


def _ipv4_multicast_interface(sock: Socket, value: int) -> None:
    sock.set_host_option(host.IPPROTO_IP, host.IP_MULTICAST_IF, _ipv4_interface(sock, value.to_bytes(4, "little")))


def _ipv6_multicast_interface(sock: Socket, index: int) -> None:
    sock.set_host_option(host.IPPROTO_IPV6, host.IPV6_MULTICAST_IF, adapters_of(sock.process).host_index(index))


def _one_byte(value: int) -> bytes:
    return bytes([value])


_IP, _IPV6 = host.IPPROTO_IP, host.IPPROTO_IPV6
_SETTINGS: dict[Key, Setting] = {
    # Microsoft's providers ignore the first two, and IP_TOS.
    SO_DEBUG: Setting(switch=True),
    SO_DONTROUTE: Setting(switch=True),
    (Protocol.IP, IP_TOS): Setting(limit=255),
    SO_REUSEADDR: Setting(_unless(SO_EXCLUSIVEADDRUSE), switch=True),
    SO_EXCLUSIVEADDRUSE: Setting(_unless(SO_REUSEADDR), switch=True),
    SO_KEEPALIVE: Setting(_to_host(host.SOL_SOCKET, host.SO_KEEPALIVE), switch=True, kind=SOCK_STREAM),
    SO_OOBINLINE: Setting(_to_host(host.SOL_SOCKET, host.SO_OOBINLINE), switch=True, kind=SOCK_STREAM),
    SO_BROADCAST: Setting(_to_host(host.SOL_SOCKET, host.SO_BROADCAST), switch=True, kind=SOCK_DGRAM),
    SO_SNDBUF: Setting(_buffer_size(host.SO_SNDBUF), 8192),
    SO_RCVBUF: Setting(_buffer_size(host.SO_RCVBUF), 8192),
    SO_SNDTIMEO: Setting(),
    SO_RCVTIMEO: Setting(),
    TCP_NODELAY: Setting(_to_host(host.IPPROTO_TCP, host.TCP_NODELAY), switch=True, kind=SOCK_STREAM),
    (Protocol.IP, IP_TTL): Setting(_to_host(_IP, host.IP_TTL, lambda hops: max(hops, 1)), 128, limit=255),
    (Protocol.IP, IP_DONTFRAGMENT): Setting(_dont_fragment, switch=True),
    (Protocol.IP, MULTICAST_IF): Setting(_ipv4_multicast_interface, kind=SOCK_DGRAM),
    (Protocol.IP, MULTICAST_TTL): Setting(_to_host(_IP, host.IP_MULTICAST_TTL, _one_byte), 1, False, SOCK_DGRAM, 255),
    (Protocol.IP, MULTICAST_LOOP): Setting(_to_host(_IP, host.IP_MULTICAST_LOOP, _one_byte), 1, True, SOCK_DGRAM),
    (Protocol.IPV6, IP_TTL): Setting(_to_host(_IPV6, host.IPV6_UNICAST_HOPS), 128, limit=255),
    (Protocol.IPV6, MULTICAST_IF): Setting(_ipv6_multicast_interface, kind=SOCK_DGRAM),
    (Protocol.IPV6, MULTICAST_TTL): Setting(_to_host(_IPV6, host.IPV6_MULTICAST_HOPS), 1, False, SOCK_DGRAM, 255),
    (Protocol.IPV6, MULTICAST_LOOP): Setting(_to_host(_IPV6, host.IPV6_MULTICAST_LOOP), 1, True, SOCK_DGRAM),
    (Protocol.IPV6, IPV6_V6ONLY): Setting(_to_host(_IPV6, host.IPV6_V6ONLY), 1, switch=True),
}
_LEVELS = (SOL_SOCKET, *Protocol)
_MEMBERSHIPS: dict[Key, Key] = {
    (Protocol.IP, ADD_MEMBERSHIP): (_IP, host.IP_ADD_MEMBERSHIP),
    (Protocol.IP, DROP_MEMBERSHIP): (_IP, host.IP_DROP_MEMBERSHIP),
    (Protocol.IPV6, ADD_MEMBERSHIP): (_IPV6, host.IPV6_JOIN_GROUP),
    (Protocol.IPV6, DROP_MEMBERSHIP): (_IPV6, host.IPV6_LEAVE_GROUP),
}


def _setting(sock: Socket, key: Key) -> Setting:
    if key[0] not in _LEVELS or (key[0] == Protocol.IPV6 and sock.family != AF_INET6):
        raise WinError(Wsa.EINVAL)
    setting = _SETTINGS.get(key)
    if setting is None or setting.kind not in (0, sock.kind):
        raise WinError(Wsa.ENOPROTOOPT)
    return setting


def _stream(sock: Socket) -> StreamSocket:
    if not isinstance(sock, StreamSocket):
        raise WinError(Wsa.ENOPROTOOPT)
    sock.settle()
    return sock


def _number(sock: Socket, key: Key) -> int:
    if key == SO_ERROR:
        return sock.take_error()
    if key == SO_TYPE:
        return sock.kind
    if key == SO_MAX_MSG_SIZE:
        return LARGEST_MESSAGES[sock.family] if sock.kind == SOCK_DGRAM else 0x3FFF_FFFF
    if key == SO_ACCEPTCONN:
        return _stream(sock).state is State.LISTENING
    if key == SO_CONNECT_TIME:
        return int(time.monotonic() - _stream(sock).connected_at) if _stream(sock).state is State.CONNECTED else -1
    if key == SO_DONTLINGER:
        return not _stream(sock).options.get(SO_LINGER, 0) & _LINGER_ON
    if key == SO_LINGER:
        return _stream(sock).options.get(key, 0)
    return sock.options.get(key, _setting(sock, key).default)


def _set_linger(sock: Socket, linger: int) -> None:
    """Only a timeout of zero reaches the host, whose `close` would block every guest thread for any other."""
    aborts = bool(linger & _LINGER_ON) and not linger >> 16
    _stream(sock).set_host_option(host.SOL_SOCKET, host.SO_LINGER, struct.pack("ii", aborts, 0))
    sock.options[SO_LINGER] = linger


def _set_membership(memory: Memory, sock: Socket, key: Key, address: int, size: int) -> None:
    group_size = 4 if key[0] == Protocol.IP else 16
    if size < group_size + 4:
        raise WinError(Wsa.EFAULT)
    if sock.kind != SOCK_DGRAM or (sock.family == AF_INET and key[0] == Protocol.IPV6):
        raise WinError(Wsa.ENOPROTOOPT)
    group, interface = memory.read(address, group_size), memory.read(address + group_size, 4)
    if key[0] == Protocol.IP:
        interface = _ipv4_interface(sock, interface)
    else:
        interface = struct.pack("I", adapters_of(sock.process).host_index(int.from_bytes(interface, "little")))
    with host_errors():
        sock.link.setsockopt(*_MEMBERSHIPS[key], group + interface)


@ws2_32.export()
def getsockopt(memory: Memory, sock: Socket, level: int, name: int, buffer: Pointer, size: Ptr[int]) -> None:
    key, room = (level, name), size.read()
    if key in (SO_PROTOCOL_INFOA, SO_PROTOCOL_INFOW):
        data = pack(protocol_info(sock.family, sock.kind), sock.process.ansi.variant(wide=key == SO_PROTOCOL_INFOW))
    else:
        data = (_number(sock, key) & 0xFFFF_FFFF).to_bytes(4, "little")
        if 0 < room < 4 and key in _SETTINGS and (_SETTINGS[key].switch or _SETTINGS[key].limit < 0x100):
            data = data[:1]
    if room < len(data):
        raise WinError(Wsa.EFAULT)
    memory.write(buffer, data)
    size.write(len(data))


@ws2_32.export()
def setsockopt(memory: Memory, sock: Socket, level: int, name: int, buffer: Pointer, size: int) -> None:
    key = (level, name)
    if key in (SO_UPDATE_ACCEPT_CONTEXT, SO_UPDATE_CONNECT_CONTEXT):  # such a socket is ready for anything already
        return _stream(sock).require_connected()
    if key in _MEMBERSHIPS:
        return _set_membership(memory, sock, key, buffer, size)
    if size < (4 if key == SO_LINGER else 1):
        raise WinError(Wsa.EFAULT)
    value = int.from_bytes(memory.read(buffer, min(size, 4)), "little")
    if key == SO_LINGER:
        return _set_linger(sock, value)
    if key == SO_DONTLINGER:
        return _set_linger(sock, sock.options.get(SO_LINGER, 0) & ~_LINGER_ON | (not value))
    setting = _setting(sock, key)
    value = int(bool(value)) if setting.switch else value
    if value > setting.limit:
        raise WinError(Wsa.EINVAL)
    if setting.apply:
        setting.apply(sock, value)
    sock.options[key] = value
    return None
