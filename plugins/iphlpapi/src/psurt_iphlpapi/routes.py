"""Reads the host's routing table and name servers, without sending anything."""

import contextlib
import re
import subprocess
import sys
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from pathlib import Path

import attrs

Address = IPv4Address | IPv6Address

_RTF_UP, _RTF_REJECT = 0x1, 0x200


@attrs.frozen
class Route:
    network: IPv4Network | IPv6Network
    gateway: Address | None
    interface: str
    metric: int = 0


def parse_linux_ipv4(table: str) -> list[Route]:
    """Reads /proc/net/route."""

    def address(digits: str) -> IPv4Address:
        return IPv4Address(int(digits, 16).to_bytes(4, sys.byteorder))

    routes = []
    for row in map(str.split, table.splitlines()[1:]):
        if len(row) >= 8 and int(row[3], 16) & (_RTF_UP | _RTF_REJECT) == _RTF_UP:
            network = IPv4Network((address(row[1]), int(row[7], 16).bit_count()), strict=False)
            routes.append(Route(network, address(row[2]) if int(row[2], 16) else None, row[0], int(row[6])))
    return routes


def parse_linux_ipv6(table: str) -> list[Route]:
    """Reads /proc/net/ipv6_route."""
    routes = []
    for row in map(str.split, table.splitlines()):
        if len(row) >= 10 and int(row[8], 16) & (_RTF_UP | _RTF_REJECT) == _RTF_UP:
            network, gateway = IPv6Network((int(row[0], 16), int(row[1], 16)), strict=False), int(row[4], 16)
            routes.append(Route(network, IPv6Address(gateway) if gateway else None, row[9], int(row[5], 16)))
    return routes


def parse_bsd_default(answer: str, everything: str) -> list[Route]:
    """Reads what `route -n get default` prints. `everything` is the default route's network."""
    facts = dict(re.findall(r"^\s*(gateway|interface): (\S+)", answer, re.MULTILINE))
    if "interface" not in facts:
        return []
    return [Route(ip_network(everything), _address(facts.get("gateway", "")), facts["interface"])]


def host_routes() -> list[Route]:
    """On macOS, only the default routes."""
    if sys.platform == "linux":
        return parse_linux_ipv4(_read("/proc/net/route")) + parse_linux_ipv6(_read("/proc/net/ipv6_route"))
    return parse_bsd_default(_ask_route("-inet"), "0.0.0.0/0") + parse_bsd_default(_ask_route("-inet6"), "::/0")


def name_servers() -> list[Address]:
    listed = re.findall(r"^nameserver\s+(\S+)", _read("/etc/resolv.conf"), re.MULTILINE)
    return [address for address in map(_address, listed) if address]


def _address(text: str) -> Address | None:
    try:
        return ip_address(text.partition("%")[0])
    except ValueError:
        return None


def _read(path: str) -> str:
    with contextlib.suppress(OSError):
        return Path(path).read_text(errors="replace")
    return ""


def _ask_route(family: str) -> str:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = ["/sbin/route", "-n", "get", family, "default"]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=2).stdout
    return ""
