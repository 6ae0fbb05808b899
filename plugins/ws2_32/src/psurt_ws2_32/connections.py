"""Binding, connecting, accepting and shutting down."""

import contextlib
import socket

from psurt.sdk import DWORD, HANDLE, Pointer, Process, Ptr, Thread, WinError, pack
from psurt_kernel32.api.files import WRITING
from psurt_netpolicy.api import Endpoint
from psurt_ws2_32.addresses import SIZES, check_room, read_address, to_guest, to_host, write_address
from psurt_ws2_32.base import SD_BOTH, SD_RECEIVE, SD_SEND, Socket
from psurt_ws2_32.dll import ws2_32
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.notifier import FD_ACCEPT
from psurt_ws2_32.stream import ABORT, ACCEPTING, StreamSocket
from psurt_ws2_32.structs import WSABUF

CF_ACCEPT, CF_REJECT, CF_DEFER = 0, 1, 2


def address_for(sock: Socket, address: int, length: int) -> Endpoint:
    process = sock.process
    return to_host(process, read_address(process.memory, address, length, sock.family))


@ws2_32.export()
async def bind(thread: Thread, sock: Socket, address: Pointer, length: int) -> None:
    wanted = address_for(sock, address, length)
    await sock.net.learn_names(thread)
    sock.bind(wanted)


@ws2_32.export()
def listen(sock: StreamSocket, backlog: int) -> None:
    sock.listen(backlog)


@ws2_32.export()
async def connect(thread: Thread, sock: Socket, address: Pointer, length: int) -> None:
    target = address_for(sock, address, length)
    await sock.net.learn_names(thread, target)
    sock.connect(target)
    if isinstance(sock, StreamSocket):
        if not sock.blocking:  # even if the outcome is known already: programs count on it
            raise WinError(Wsa.EWOULDBLOCK)
        await sock.perform(thread, WRITING, sock.connection)


@ws2_32.export()
async def WSAConnect(
    thread: Thread,
    sock: Socket,
    address: Pointer,
    length: int,
    caller_data: Pointer,
    callee_data: Ptr[DWORD],
    quality: Pointer,
    group_quality: Pointer,
) -> None:
    await connect(thread, sock, address, length)
    callee_data.write_optional(0)  # its length: TCP carries no data in a handshake


async def _await_visitor(thread: Thread, listener: StreamSocket) -> Endpoint:
    while True:  # another thread may take the one that this was woken for
        await listener.run(thread, ACCEPTING, lambda: 0 if listener.visitor() else None)
        if visitor := listener.visitor():
            return visitor


async def _ask(thread: Thread, listener: StreamSocket, visitor: Endpoint, condition: int, data: int) -> int:
    size = SIZES[listener.family]
    both = to_guest(thread.process, visitor) + to_guest(thread.process, listener.local_address())
    with (
        thread.scratch(both + bytes(4)) as at,
        thread.scratch(pack(WSABUF(size, at)) + pack(WSABUF(size, at + size))) as ids,
    ):
        return await thread.call(condition, ids, 0, 0, 0, ids + 8, 0, at + 2 * size, data)


@ws2_32.export()
async def WSAAccept(
    thread: Thread, listener: StreamSocket, address: Pointer, length: Ptr[int], condition: Pointer, data: Pointer
) -> HANDLE:
    check_room(listener.family, address if length else 0, length)
    try:
        visitor = await _await_visitor(thread, listener)
        verdict = await _ask(thread, listener, visitor, condition, data) if condition else CF_ACCEPT
        if verdict not in (CF_ACCEPT, CF_REJECT) or listener.visitor() != visitor:
            raise WinError(Wsa.TRY_AGAIN if verdict in (CF_DEFER, CF_ACCEPT, CF_REJECT) else Wsa.EINVAL)
        if address and length:
            write_address(thread.process, visitor, address, length)
        accepted = listener.accept()
    finally:
        listener.enable(FD_ACCEPT)
    if verdict == CF_REJECT:
        with contextlib.suppress(WinError):
            accepted.set_host_option(socket.SOL_SOCKET, socket.SO_LINGER, ABORT)
        accepted.close()
        raise WinError(Wsa.ECONNREFUSED)
    handle = accepted.to_guest(thread.process)
    if listener.notifier:
        accepted.set_notifier(listener.notifier.inherited(handle))
    return handle


@ws2_32.export()
async def accept(thread: Thread, listener: StreamSocket, address: Pointer, length: Ptr[int]) -> HANDLE:
    return await WSAAccept(thread, listener, address, length, 0, 0)


@ws2_32.export()
def shutdown(sock: Socket, how: int) -> None:
    if how not in (SD_RECEIVE, SD_SEND, SD_BOTH):
        raise WinError(Wsa.EINVAL)
    sock.shutdown(how)


@ws2_32.export()
def WSASendDisconnect(sock: Socket, data: Pointer) -> None:
    sock.shutdown(SD_SEND)


@ws2_32.export()
def WSARecvDisconnect(sock: Socket, data: Pointer) -> None:
    sock.shutdown(SD_RECEIVE)


@ws2_32.export()
def getsockname(process: Process, sock: Socket, address: Pointer, length: Ptr[int]) -> None:
    write_address(process, sock.local_address(), address, length)


@ws2_32.export()
def getpeername(process: Process, sock: Socket, address: Pointer, length: Ptr[int]) -> None:
    if isinstance(sock, StreamSocket):
        sock.require_connected()
    if sock.peer is None:
        raise WinError(Wsa.ENOTCONN)
    write_address(process, sock.peer, address, length)
