"""Between addresses and their text. The plain byte-order functions are guest code."""

import re

from psurt.sdk import DWORD, WORD, Charset, Error, Memory, Pointer, Private, Ptr, TextBuffer, Thread, WinError
from psurt_ws2_32.addresses import (
    AF_INET,
    SIZES,
    pack_address,
    parse_endpoint,
    parse_loose_ipv4,
    parse_strict,
    read_address,
    spell_endpoint,
    unpacked,
)
from psurt_ws2_32.base import Socket
from psurt_ws2_32.dll import FALSE_ON_FAILURE, ws2_32
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.winsock import Winsock

INADDR_NONE = 0xFFFF_FFFF


@ws2_32.export("WSAHtonl")
@ws2_32.export()
def WSANtohl(sock: Socket, value: Private[DWORD], result: Ptr[DWORD]) -> None:
    result.write(int.from_bytes(value.to_bytes(4, "big"), "little"))


@ws2_32.export("WSAHtons")
@ws2_32.export()
def WSANtohs(sock: Socket, value: Private[WORD], result: Ptr[WORD]) -> None:
    result.write(value >> 8 | value << 8)


@ws2_32.export()
def inet_addr(text: str) -> Private[DWORD]:
    if text == " ":
        return 0
    address = parse_loose_ipv4(re.split(r"\s", text, maxsplit=1)[0])
    return int.from_bytes(address, "little") if address else INADDR_NONE


@ws2_32.export(errors=FALSE_ON_FAILURE)
def inet_ntoa(thread: Thread, net: Winsock, address: Private[DWORD]) -> Pointer:
    buffer = net.result_buffer(thread, "text")
    net.process.ansi.write(net.process.memory, buffer, unpacked(address.to_bytes(4, "little")))
    return buffer


@ws2_32.export("InetPtonW", wide=True)
@ws2_32.export()
def inet_pton(memory: Memory, family: int, text: str, address: Pointer) -> int:
    if family not in SIZES:
        raise WinError(Wsa.EAFNOSUPPORT)
    if parsed := parse_strict(family, text):
        memory.write(address, parsed)
    return bool(parsed)


@ws2_32.export("InetNtopW", wide=True, errors=FALSE_ON_FAILURE)
@ws2_32.export(errors=FALSE_ON_FAILURE)
def inet_ntop(memory: Memory, family: int, address: Pointer, buffer: TextBuffer) -> Pointer:
    if family not in SIZES:
        raise WinError(Wsa.EAFNOSUPPORT)
    text = unpacked(memory.read(address, 4 if family == AF_INET else 16))
    if not (buffer.address and buffer.fits(text)):
        raise WinError(Error.INVALID_PARAMETER)
    buffer.write(text)
    return buffer.address


@ws2_32.export(text_variants=True)
def WSAAddressToString(
    memory: Memory,
    charset: Charset,
    address: Pointer,
    length: int,
    protocol: Pointer,
    buffer: Pointer,
    size: Ptr[DWORD],
) -> None:
    if not address or memory.u16(address) not in SIZES or length < SIZES[memory.u16(address)]:
        raise WinError(Wsa.EINVAL)
    text, room = spell_endpoint(read_address(memory, address, length)), size.read()
    size.write(len(text) + 1)
    if room <= len(text):
        raise WinError(Wsa.EFAULT)
    charset.write(memory, buffer, text)


@ws2_32.export(text_variants=True)
def WSAStringToAddress(
    memory: Memory, text: str | None, family: int, protocol: Pointer, address: Pointer, size: Ptr[int]
) -> None:
    if text is None or family not in SIZES:
        raise WinError(Wsa.EINVAL)
    if size.read() < SIZES[family]:
        size.write(SIZES[family])
        raise WinError(Wsa.EFAULT)
    endpoint = parse_endpoint(family, text)
    if endpoint is None:
        raise WinError(Wsa.EINVAL)
    memory.write(address, pack_address(endpoint))
    size.write(SIZES[family])
