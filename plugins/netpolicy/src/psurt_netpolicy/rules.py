"""The entries of the allow list, and the one spelling in which names and addresses are compared."""

import ipaddress
import re
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import NamedTuple

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_MAPPED_PREFIX = 96
_NAME = r"(?=.{1,253}$)[a-z0-9_][a-z0-9_-]{0,62}(\.[a-z0-9_][a-z0-9_-]{0,62})*"
# Resolvers take these for addresses: 2130706433, 0x7f.1, 127.1.
_ENDS_IN_NUMBER = r"(.*\.)?(\d+|0x[0-9a-f]*)"


class Rule(NamedTuple):
    target: str | Network
    ports: range


def canonical_address(text: str) -> Address:
    """An IPv4-mapped address is the IPv4 one, and a zone is dropped. Raises `ValueError` for a name."""
    address = ipaddress.ip_address(text.partition("%")[0])
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def canonical_name(text: str) -> str | None:
    """In lower case and ASCII, with no final dot. None if it is no host name."""
    try:
        name = (text if text.isascii() else text.encode("idna").decode()).lower().removesuffix(".")
    except UnicodeError:
        return None
    return name if re.fullmatch(_NAME, name) and not re.fullmatch(_ENDS_IN_NUMBER, name) else None


def spell(host: str, port: int) -> str:
    """An address and a port as `--allow` takes them."""
    address = canonical_address(host)
    return f"[{address}]:{port}" if address.version == 6 else f"{address}:{port}"


def parse_ports(text: str) -> range:
    found = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", text.strip())
    first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 1 <= first <= last <= 0xFFFF:
        raise ValueError("give a port from 1 to 65535, or a rising range such as 12000-12010")
    return range(first, last + 1)


def parse_rule(text: str) -> Rule:
    """Reads `HOST:PORT[-PORT]`. Raises `ValueError` with the remedy."""
    host, colon, ports = text.strip().rpartition(":")
    if "://" in text or not (host and colon) or "]" in ports:
        raise ValueError("write it as HOST:PORT, such as game.example:12000, 10.0.0.0/8:1-65535 or [::1]:12000")
    if bracketed := re.fullmatch(r"\[([^\]]*:[^\]]*)\](/\d+)?", host):
        return Rule(_network(bracketed[1] + (bracketed[2] or "")), parse_ports(ports))
    if ":" in host:
        raise ValueError("put an IPv6 address in brackets before the port, as in [::1]:12000")
    return Rule(canonical_name(host) or _network(host), parse_ports(ports))


def _network(text: str) -> Network:
    try:
        network = ipaddress.ip_network(re.sub(r"%[^/]*", "", text), strict=False)
    except ValueError:
        raise ValueError(
            f"{text} is not a name, an address or a range. Write an IPv4 address as four decimal numbers, "
            "and a range as in 192.168.1.0/24"
        ) from None
    if isinstance(network, IPv6Network) and (mapped := network.network_address.ipv4_mapped):
        network = IPv4Network((mapped, network.prefixlen - _MAPPED_PREFIX))
    if network.num_addresses == 1 and network.network_address.is_unspecified:
        raise ValueError(f"{text} is no host's address. For this machine write 127.0.0.1; to take visitors use --serve")
    return network
