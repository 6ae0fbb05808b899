"""Finds hosts. Only a name on the allow list is ever asked about, and no address is."""

import socket
from collections.abc import Callable
from typing import NamedTuple

from psurt.sdk import WinError
from psurt_ws2_32.addresses import AF_INET, LOOPBACKS, adapters_of, family_of, parse_loose_ipv4, unpacked
from psurt_ws2_32.errors import Wsa, code_of
from psurt_ws2_32.winsock import Winsock


class Host(NamedTuple):
    name: str
    addresses: list[str]

    def of_family(self, family: int) -> "Host":
        if addresses := [each for each in self.addresses if family_of(each) == family]:
            return Host(self.name, addresses)
        raise WinError(Wsa.NO_DATA)


def own_name(net: Winsock) -> str:
    from psurt_iphlpapi.api import host_name

    return host_name(net.process)


def _own_host(net: Winsock) -> Host:
    adapters = [each for each in adapters_of(net.process) if each.up and not each.loopback]
    ipv4 = [str(own.ip) for each in adapters for own in each.ipv4] or [LOOPBACKS[AF_INET]]
    ipv6 = [str(own.ip) for each in adapters for own in each.ipv6 if not own.ip.is_link_local]
    return Host(own_name(net), ipv4 + ipv6)


def find_host(net: Winsock, name: str, port: int = 0) -> Host | Callable[[], Host]:
    """The answer if it is known here, or else a function that blocks to get it."""
    if address := parse_loose_ipv4(name):
        return Host(name, [unpacked(address)])
    if not name or name.lower() == own_name(net).lower():
        return _own_host(net)
    try:
        net.gate.admit_name(name, port)
    except OSError as error:
        raise _failure(error) from None

    def ask() -> Host:
        try:
            return Host(name, net.gate.resolve(name))
        except OSError as error:
            raise _failure(error) from None

    return ask


def name_of_address(net: Winsock, address: str) -> str | None:
    if listed := net.gate.policy.name_of(address):
        return listed
    return own_name(net) if address in (*LOOPBACKS.values(), *_own_host(net).addresses) else None


def _failure(error: OSError) -> WinError:
    if isinstance(error, socket.gaierror):
        return WinError(Wsa.TRY_AGAIN if error.errno == socket.EAI_AGAIN else Wsa.HOST_NOT_FOUND)
    return WinError(Wsa.ENETDOWN if code_of(error) == Wsa.ENETDOWN else Wsa.HOST_NOT_FOUND)
