"""Socket addresses: the guest's structures, the host's tuples, and Windows' spellings of them."""

import re
import socket
import struct
from enum import IntEnum
from ipaddress import IPv4Address, IPv6Address
from typing import TYPE_CHECKING

from psurt.sdk import Memory, Process, Ptr, WinError
from psurt_netpolicy.api import Endpoint
from psurt_ws2_32.errors import Wsa

if TYPE_CHECKING:
    from psurt_iphlpapi.api import Adapters

AF_UNSPEC, AF_INET, AF_INET6 = 0, 2, 23
SOCK_STREAM, SOCK_DGRAM, SOCK_RAW = 1, 2, 3
HOST_FAMILIES = {AF_INET: socket.AF_INET, AF_INET6: socket.AF_INET6}
SIZES = {AF_INET: 16, AF_INET6: 28}
WILDCARDS = {AF_INET: "0.0.0.0", AF_INET6: "::"}
LOOPBACKS = {AF_INET: "127.0.0.1", AF_INET6: "::1"}
BROADCAST = "255.255.255.255"

_OLD_IPV6_SIZE = 24  # with no scope
_PART = re.compile(r"0[xX][0-9a-fA-F]{1,16}|0[0-7]{0,16}|[1-9][0-9]{0,9}")


class Protocol(IntEnum):
    """`IPPROTO_*`, which are option levels too."""

    IP = 0
    TCP = 6
    UDP = 17
    IPV6 = 41


def adapters_of(process: Process) -> "Adapters":
    from psurt_iphlpapi.api import Adapters  # late, since most programs never need it

    return process.service(Adapters)


def family_of(host: str) -> int:
    return AF_INET6 if ":" in host else AF_INET


def packed(host: str) -> bytes:
    return socket.inet_pton(HOST_FAMILIES[family_of(host)], host.partition("%")[0])


def unpacked(address: bytes) -> str:
    return socket.inet_ntop(socket.AF_INET if len(address) == 4 else socket.AF_INET6, address)


def endpoint_of(host: str, port: int, scope: int = 0) -> Endpoint:
    return (host, port, 0, scope) if ":" in host else (host, port)


def read_address(memory: Memory, address: int, length: int, family: int | None = None) -> Endpoint:
    """A `sockaddr` of `family`, or of its own. Its scope is still the guest's number for an adapter."""
    if length < SIZES[AF_INET]:
        raise WinError(Wsa.EFAULT)
    data = memory.read(address, SIZES[AF_INET])
    stated, port = data[0] | data[1] << 8, data[2] << 8 | data[3]
    if stated != (family or stated) or stated not in SIZES:
        raise WinError(Wsa.EAFNOSUPPORT)
    if stated == AF_INET:
        return socket.inet_ntoa(data[4:8]), port
    if length < _OLD_IPV6_SIZE:
        raise WinError(Wsa.EFAULT)
    scope = memory.u32(address + _OLD_IPV6_SIZE) if length >= SIZES[AF_INET6] else 0
    return unpacked(memory.read(address + 8, 16)), port, 0, scope


def pack_address(endpoint: Endpoint) -> bytes:
    port = socket.htons(endpoint[1])
    if len(endpoint) == 2:
        return struct.pack("<HH4s8x", AF_INET, port, socket.inet_aton(endpoint[0]))
    return struct.pack("<HH4x16sI", AF_INET6, port, packed(endpoint[0]), endpoint[3])


def to_host(process: Process, endpoint: Endpoint) -> Endpoint:
    return (*endpoint[:3], adapters_of(process).host_index(endpoint[3])) if endpoint[3:] > (0,) else endpoint


def to_guest(process: Process, endpoint: Endpoint) -> bytes:
    scoped = endpoint[3:] > (0,)
    return pack_address((*endpoint[:3], adapters_of(process).guest_index(endpoint[3])) if scoped else endpoint)


def check_room(family: int, address: int, length: Ptr[int]) -> None:
    """For an optional result, before anything is consumed."""
    if address and length.read() < SIZES[family]:
        raise WinError(Wsa.EFAULT)


def write_address(process: Process, endpoint: Endpoint, address: int, length: Ptr[int]) -> None:
    data = to_guest(process, endpoint)
    if length.read() < len(data):
        raise WinError(Wsa.EFAULT)
    process.memory.write(address, data)
    length.write(len(data))


def parse_loose_ipv4(text: str) -> bytes | None:
    """As `inet_addr` reads one: up to four numbers, in any of C's bases, the last of which fills the rest."""
    parts = text.split(".")
    if len(parts) > 4 or not all(map(_PART.fullmatch, parts)):
        return None
    *first, last = (int(part, 16 if part[1:2] in ("x", "X") else 8 if part[0] == "0" else 10) for part in parts)
    try:
        return bytes(first) + last.to_bytes(4 - len(first), "big")
    except (ValueError, OverflowError):
        return None


def parse_strict(family: int, text: str) -> bytes | None:
    """As `inet_pton` reads one."""
    try:
        return None if "%" in text else (IPv4Address if family == AF_INET else IPv6Address)(text).packed
    except ValueError:
        return None


def parse_endpoint(family: int, text: str) -> Endpoint | None:
    """Reads `1.2.3.4:80` or `[fe80::1%2]:80`, whose port, scope and brackets may be left out."""
    if family == AF_INET:
        found = re.fullmatch(r"(?P<host>[^:]+)(:(?P<port>[0-9]{1,5}))?", text)
    else:
        host = r"(?P<host>[^%\[\]]+)(%(?P<scope>[0-9]{1,9}))?"
        found = re.fullmatch(host, text) or re.fullmatch(rf"\[{host}\](:(?P<port>[0-9]{{1,5}}))?", text)
    if not found:
        return None
    port, scope = (int(found.groupdict().get(part) or 0) for part in ("port", "scope"))
    address = parse_loose_ipv4(found["host"]) if family == AF_INET else parse_strict(family, found["host"])
    return endpoint_of(unpacked(address), port, scope) if address and port <= 0xFFFF else None


def spell_host(endpoint: Endpoint) -> str:
    return f"{endpoint[0]}%{endpoint[3]}" if endpoint[3:] > (0,) else str(endpoint[0])


def spell_endpoint(endpoint: Endpoint) -> str:
    host, port = spell_host(endpoint), endpoint[1]
    return host if not port else f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
