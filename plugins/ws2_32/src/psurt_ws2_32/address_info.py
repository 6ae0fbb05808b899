"""`getaddrinfo` and `getnameinfo`."""

from psurt.sdk import Charset, Pointer, Process, Ptr, TextBuffer, Thread, WinError, offsetof, pack, sizeof
from psurt_netpolicy.api import Endpoint
from psurt_ws2_32.addresses import (
    AF_INET,
    AF_INET6,
    AF_UNSPEC,
    LOOPBACKS,
    SOCK_DGRAM,
    SOCK_RAW,
    SOCK_STREAM,
    WILDCARDS,
    Protocol,
    endpoint_of,
    family_of,
    pack_address,
    parse_endpoint,
    parse_strict,
    read_address,
    spell_host,
)
from psurt_ws2_32.dll import RETURNS_CODE, ws2_32
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.hosts import Host, find_host, name_of_address
from psurt_ws2_32.structs import ADDRINFOA
from psurt_ws2_32.well_known import find_service
from psurt_ws2_32.winsock import Winsock

AI_PASSIVE, AI_CANONNAME, AI_NUMERICHOST, AI_NUMERICSERV, AI_ALL, AI_V4MAPPED = 0x1, 0x2, 0x4, 0x8, 0x100, 0x800
NI_NOFQDN, NI_NUMERICHOST, NI_NAMEREQD, NI_NUMERICSERV, NI_DGRAM = 0x1, 0x2, 0x4, 0x8, 0x10
_TRANSPORTS = {SOCK_STREAM: "tcp", SOCK_DGRAM: "udp"}
_KINDS: dict[int, int] = {Protocol.TCP: SOCK_STREAM, Protocol.UDP: SOCK_DGRAM}


def _ports(service: str | None, hints: ADDRINFOA) -> list[tuple[int, int]]:
    """Each socket type that the service has, with its port. A number suits any type, which is 0."""
    if not service or (service.isascii() and service.isdecimal() and len(service) <= 5 and int(service) <= 0xFFFF):
        return [(hints.ai_socktype, int(service or 0))]
    if hints.ai_flags & AI_NUMERICSERV:
        raise WinError(Wsa.HOST_NOT_FOUND)
    wanted = hints.ai_socktype or _KINDS.get(hints.ai_protocol)
    found = {kind: find_service(service, name) for kind, name in _TRANSPORTS.items() if wanted in (None, kind)}
    if ports := [(kind, entry.number) for kind, entry in found.items() if entry]:
        return ports
    raise WinError(Wsa.TYPE_NOT_FOUND)


async def _addresses(thread: Thread, net: Winsock, node: str | None, hints: ADDRINFOA, port: int) -> list[Endpoint]:
    if node is None:
        local = WILDCARDS if hints.ai_flags & AI_PASSIVE else LOOPBACKS
        return [endpoint_of(local[family], 0) for family in (AF_INET6, AF_INET)]
    if numeric := parse_endpoint(AF_INET6, node) or (parse_strict(AF_INET, node) and (node, 0)):
        return [numeric]
    if hints.ai_flags & AI_NUMERICHOST:
        raise WinError(Wsa.HOST_NOT_FOUND)
    found = find_host(net, node, port)
    host = found if isinstance(found, Host) else await thread.in_background("a name to be looked up", found)
    return [endpoint_of(each, 0) for each in host.addresses]


def _of_family(addresses: list[Endpoint], hints: ADDRINFOA) -> list[Endpoint]:
    chosen = [each for each in addresses if hints.ai_family in (AF_UNSPEC, family_of(each[0]))]
    if hints.ai_family == AF_INET6 and hints.ai_flags & AI_V4MAPPED and (hints.ai_flags & AI_ALL or not chosen):
        chosen += [endpoint_of(f"::ffff:{each[0]}", 0) for each in addresses if family_of(each[0]) == AF_INET]
    if not chosen:
        raise WinError(Wsa.HOST_NOT_FOUND)
    return chosen


def _store_node(process: Process, node: ADDRINFOA, address: bytes, name: bytes) -> int:
    """One block for each node, since a caller may free the end of a list by itself."""
    at = process.heap.alloc(sizeof(ADDRINFOA) + len(address) + len(name))
    node.ai_addrlen, node.ai_addr = len(address), at + sizeof(ADDRINFOA)
    node.ai_canonname = node.ai_addr + len(address) if name else 0
    process.memory.write(at, pack(node) + address + name)
    process.service(Winsock).address_nodes.add(at)
    return at


@ws2_32.export("GetAddrInfoW", wide=True, errors=RETURNS_CODE)
@ws2_32.export(errors=RETURNS_CODE)
async def getaddrinfo(
    thread: Thread,
    net: Winsock,
    charset: Charset,
    node: str | None,
    service: str | None,
    given: ADDRINFOA | None,
    result: Ptr[Pointer],
) -> None:
    result.write(0)
    net.require_started()
    hints = given or ADDRINFOA()
    if node is None and service is None:
        raise WinError(Wsa.HOST_NOT_FOUND)
    if hints.ai_addrlen or hints.ai_canonname or hints.ai_addr or hints.ai_next:
        raise WinError(Wsa.NO_RECOVERY)
    if hints.ai_flags & AI_CANONNAME and node is None:
        raise WinError(Wsa.EINVAL)
    if hints.ai_family not in (AF_UNSPEC, AF_INET, AF_INET6):
        raise WinError(Wsa.EAFNOSUPPORT)
    if hints.ai_socktype not in (0, SOCK_STREAM, SOCK_DGRAM, SOCK_RAW):
        raise WinError(Wsa.ESOCKTNOSUPPORT)
    ports = _ports(service, hints)
    addresses = _of_family(await _addresses(thread, net, node, hints, ports[0][1]), hints)
    answers: list[tuple[int, Endpoint]] = [
        (kind, (host, port, *rest)) for host, _, *rest in addresses for kind, port in ports
    ]
    following = 0
    for index, (kind, endpoint) in reversed(list(enumerate(answers))):
        name = charset.terminated(node or "") if hints.ai_flags & AI_CANONNAME and not index else b""
        entry = ADDRINFOA(0, family_of(endpoint[0]), kind, hints.ai_protocol, ai_next=following)
        following = _store_node(net.process, entry, pack_address(endpoint), name)
    result.write(following)
    thread.last_error = 0


@ws2_32.export("FreeAddrInfoW")
@ws2_32.export()
def freeaddrinfo(process: Process, net: Winsock, node: Pointer) -> None:
    while node in net.address_nodes:
        net.address_nodes.remove(node)
        following = process.memory.u32(node + offsetof(ADDRINFOA, "ai_next"))
        process.heap.free(node)
        node = following


def _store_text(buffer: TextBuffer, text: str) -> None:
    if not buffer.fits(text):
        raise WinError(Wsa.EFAULT)
    buffer.write(text)


@ws2_32.export("GetNameInfoW", wide=True, errors=RETURNS_CODE)
@ws2_32.export(errors=RETURNS_CODE)
def getnameinfo(net: Winsock, address: Pointer, length: int, host: TextBuffer, service: TextBuffer, flags: int) -> None:
    net.require_started()
    endpoint = read_address(net.process.memory, address, length)
    if flags & NI_NUMERICHOST and flags & NI_NAMEREQD:
        raise WinError(Wsa.EINVAL)
    if not (host.address or service.address):
        raise WinError(Wsa.HOST_NOT_FOUND)
    if host.address and host.capacity:
        name = None if flags & NI_NUMERICHOST else name_of_address(net, endpoint[0])
        if name is None and flags & NI_NAMEREQD:
            raise WinError(Wsa.HOST_NOT_FOUND)
        _store_text(host, (name.partition(".")[0] if flags & NI_NOFQDN else name) if name else spell_host(endpoint))
    if service.address and service.capacity:
        entry = None if flags & NI_NUMERICSERV else find_service(endpoint[1], "udp" if flags & NI_DGRAM else "tcp")
        _store_text(service, entry.name if entry else str(endpoint[1]))
