"""`gethostbyname` and its kin, in their blocking forms and in those that answer with a message."""

import socket
import struct
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial

from psurt.sdk import (
    HANDLE,
    UINT,
    WORD,
    GuestFault,
    InBytes,
    Name,
    Pointer,
    Struct,
    TextBuffer,
    Thread,
    WinError,
    pack,
)
from psurt_ws2_32.addresses import AF_INET, SIZES, family_of, packed, unpacked
from psurt_ws2_32.dll import FALSE_ON_FAILURE, ws2_32
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.events import messages_for
from psurt_ws2_32.hosts import Host, find_host, name_of_address, own_name
from psurt_ws2_32.structs import HOSTENT, PROTOENT, SERVENT
from psurt_ws2_32.well_known import find_protocol, find_service
from psurt_ws2_32.winsock import Winsock

_LARGEST_HEAD = 16
_MOST_ADDRESSES = 32  # so that an answer fits in MAXGETHOSTSTRUCT
_MOST_REQUESTS = 256


class Record:
    """A structure followed by what it points to, laid out for a buffer at `base`."""

    def __init__(self, base: int) -> None:
        self._base = base
        self._tail = b""

    def add(self, data: bytes) -> int:
        address = self._base + _LARGEST_HEAD + len(self._tail)
        self._tail += data + bytes(-len(data) % 4)
        return address & 0xFFFF_FFFF

    def text(self, text: str) -> int:
        return self.add(text.encode("ascii", "replace") + b"\0")

    def array(self, addresses: Iterable[int]) -> int:
        return self.add(b"".join(struct.pack("<I", each) for each in (*addresses, 0)))

    def finish(self, head: Struct) -> bytes:
        return pack(head).ljust(_LARGEST_HEAD, b"\0") + self._tail


#: Gives a result's structure, having added what that points to.
Answer = Callable[[Record], Struct]


def _host_entry(host: Host, record: Record) -> HOSTENT:
    addresses = [packed(each) for each in host.addresses[:_MOST_ADDRESSES]]
    listed = record.array(map(record.add, addresses))
    return HOSTENT(record.text(host.name), record.array(()), family_of(host.addresses[0]), len(addresses[0]), listed)


def _host_by_address(net: Winsock, address: memoryview, family: int) -> Answer:
    if family not in SIZES:
        raise WinError(Wsa.EAFNOSUPPORT)
    size = 4 if family == AF_INET else 16
    if len(address) < size:
        raise WinError(Wsa.EFAULT)
    text = unpacked(bytes(address[:size]))
    if name := name_of_address(net, text):
        return partial(_host_entry, Host(name, [text]))
    raise WinError(Wsa.NO_DATA)


def _service(key: str | int, transport: str | None) -> Answer:
    """A number is a port in network order."""
    found = find_service(key if isinstance(key, str) else socket.ntohs(key), transport)
    if found is None:
        raise WinError(Wsa.NO_DATA)
    port, transport = socket.htons(found.number), (transport or found.transports[0]).lower()
    return lambda at: SERVENT(at.text(found.name), at.array(map(at.text, found.aliases)), port, at.text(transport))


def _protocol(key: str | int) -> Answer:
    found = find_protocol(key)
    if found is None:
        raise WinError(Wsa.NO_DATA)
    return lambda at: PROTOENT(at.text(found.name), at.array(map(at.text, found.aliases)), found.number)


def _leave(thread: Thread, net: Winsock, kind: str, find: Callable[[], Answer]) -> int:
    net.require_started()
    record = Record(buffer := net.result_buffer(thread, kind))
    net.process.memory.write(buffer, record.finish(find()(record)))
    return buffer


class Request:
    """One `WSAAsyncGet*` call."""

    def __init__(self, net: Winsock, window: int, message: int, buffer: int, size: int) -> None:
        net.require_started()
        if len(net.requests) >= _MOST_REQUESTS:
            raise WinError(Wsa.ENOBUFS)
        self._net, self._buffer, self._size = net, buffer, size
        self.handle = next(net.request_numbers)
        self._post = partial(messages_for(net.process, window).post, window, message, self.handle)
        net.requests.add(self.handle)

    def answer(self, find: Callable[[], Answer]) -> int:
        """Posts the result, unless the request was cancelled, and returns the request's handle."""
        if self.handle in self._net.requests:
            self._net.requests.remove(self.handle)
            record, data = Record(self._buffer), b""
            try:
                data = record.finish(find()(record))
                if len(data) > self._size:
                    raise WinError(Wsa.ENOBUFS)
                self._net.process.memory.write(self._buffer, data)
                error = 0
            except (WinError, GuestFault) as failure:
                self._net.count_error(error := failure.code if isinstance(failure, WinError) else Wsa.EFAULT)
            self._post(error << 16 | len(data))
        return self.handle

    def answer_later(self, ask: Callable[[], Host]) -> int:
        outcome: Future[Host] = Future()

        def work() -> None:
            try:
                outcome.set_result(ask().of_family(AF_INET))
            except WinError as error:
                outcome.set_exception(error)
            self._net.process.loop.post(lambda: self.answer(lambda: partial(_host_entry, outcome.result())))

        threading.Thread(target=work, name="name look-up", daemon=True).start()
        return self.handle


@ws2_32.export("GetHostNameW", wide=True)
@ws2_32.export()
def gethostname(net: Winsock, buffer: TextBuffer) -> None:
    net.require_started()
    if not buffer.fits(name := own_name(net)):
        raise WinError(Wsa.EFAULT)
    buffer.write(name)


@ws2_32.export(errors=FALSE_ON_FAILURE)
async def gethostbyname(thread: Thread, net: Winsock, name: str | None) -> Pointer:
    net.require_started()
    found = find_host(net, name or "")
    host = found if isinstance(found, Host) else await thread.in_background("a name to be looked up", found)
    return _leave(thread, net, "host", lambda: partial(_host_entry, host.of_family(AF_INET)))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def gethostbyaddr(thread: Thread, net: Winsock, address: InBytes, family: int) -> Pointer:
    return _leave(thread, net, "host", lambda: _host_by_address(net, address, family))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def getservbyname(thread: Thread, net: Winsock, name: Name, transport: Name | None) -> Pointer:
    return _leave(thread, net, "service", lambda: _service(name, transport))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def getservbyport(thread: Thread, net: Winsock, port: WORD, transport: Name | None) -> Pointer:
    return _leave(thread, net, "service", lambda: _service(port, transport))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def getprotobyname(thread: Thread, net: Winsock, name: Name) -> Pointer:
    return _leave(thread, net, "protocol", lambda: _protocol(name))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def getprotobynumber(thread: Thread, net: Winsock, number: int) -> Pointer:
    return _leave(thread, net, "protocol", lambda: _protocol(number))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSAAsyncGetHostByName(
    net: Winsock, window: HANDLE, message: UINT, name: str | None, buffer: Pointer, size: int
) -> HANDLE:
    request = Request(net, window, message, buffer, size)
    try:
        found = find_host(net, name or "")
    except WinError as error:
        return request.answer(partial(_fail, error))
    return request.answer_later((lambda: found) if isinstance(found, Host) else found)


def _fail(error: WinError) -> Answer:
    raise error


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSAAsyncGetHostByAddr(
    net: Winsock, window: HANDLE, message: UINT, address: InBytes, family: int, buffer: Pointer, size: int
) -> HANDLE:
    return Request(net, window, message, buffer, size).answer(lambda: _host_by_address(net, address, family))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSAAsyncGetServByName(
    net: Winsock, window: HANDLE, message: UINT, name: Name, transport: Name | None, buffer: Pointer, size: int
) -> HANDLE:
    return Request(net, window, message, buffer, size).answer(lambda: _service(name, transport))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSAAsyncGetServByPort(
    net: Winsock, window: HANDLE, message: UINT, port: WORD, transport: Name | None, buffer: Pointer, size: int
) -> HANDLE:
    return Request(net, window, message, buffer, size).answer(lambda: _service(port, transport))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSAAsyncGetProtoByName(
    net: Winsock, window: HANDLE, message: UINT, name: Name, buffer: Pointer, size: int
) -> HANDLE:
    return Request(net, window, message, buffer, size).answer(lambda: _protocol(name))


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSAAsyncGetProtoByNumber(
    net: Winsock, window: HANDLE, message: UINT, number: int, buffer: Pointer, size: int
) -> HANDLE:
    return Request(net, window, message, buffer, size).answer(lambda: _protocol(number))


@ws2_32.export()
def WSACancelAsyncRequest(net: Winsock, request: HANDLE) -> None:
    net.require_started()
    if request not in net.requests:
        raise WinError(Wsa.EINVAL)
    net.requests.remove(request)
