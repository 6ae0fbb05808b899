"""mswsock: Microsoft's extensions.

Windows gives out some of them only through `WSAIoctl`. Here they are exported too, which is how that finds them.
"""

import struct
from collections.abc import Iterator

from psurt.sdk import DWORD, OVERLAPPED, Error, Memory, Pointer, Ptr, Thread, WinError
from psurt_kernel32.api.files import WRITING, Attempt, DiskFile, Truncated
from psurt_ws2_32 import transfers
from psurt_ws2_32.addresses import SIZES, to_guest
from psurt_ws2_32.base import READABLE, SD_BOTH, SD_SEND, Socket
from psurt_ws2_32.connections import address_for
from psurt_ws2_32.dll import WinsockError, mswsock
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.notifier import FD_ACCEPT
from psurt_ws2_32.stream import ACCEPTING, State, StreamSocket
from psurt_ws2_32.structs import TRANSMIT_FILE_BUFFERS

TF_DISCONNECT, TF_REUSE_SOCKET = 0x1, 0x2
MSG_PARTIAL = 0x8000
_ADDRESS_SLACK = 4  # each of AcceptEx's addresses follows its length
_FILE_CHUNK = 0x40000

mswsock.export(errors=WinsockError())(transfers.WSARecvMsg)


async def _complete(thread: Thread, sock: Socket, attempt: Attempt, overlapped: int) -> None:
    if overlapped:
        sock.start(thread, WRITING, attempt, overlapped)
    else:
        await sock.perform(thread, WRITING, attempt)


def _disconnect(sock: StreamSocket, flags: int) -> int:
    sock.shutdown(SD_BOTH if flags & TF_REUSE_SOCKET else SD_SEND)
    if flags & TF_REUSE_SOCKET:
        sock.disconnect_for_reuse()
    return 0


@mswsock.export()
def AcceptEx(
    thread: Thread,
    listener: StreamSocket,
    sock: StreamSocket,
    buffer: Pointer,
    data_size: DWORD,
    local_size: DWORD,
    remote_size: DWORD,
    received: Ptr[DWORD],
    overlapped: Pointer,
) -> None:
    process, queue = thread.process, f"{ACCEPTING} for {overlapped:#x} on"
    if listener.state is not State.LISTENING or sock.state is not State.NEW or sock.binding or not overlapped:
        raise WinError(Wsa.EINVAL)
    needed = SIZES[listener.family] + _ADDRESS_SLACK
    if remote_size < needed or 0 < local_size < needed:
        raise WinError(Wsa.EFAULT)
    process.memory.writable(buffer, data_size + local_size + remote_size)
    receive = transfers.receiving(sock, buffer, data_size, 0)

    def store(address: bytes, at: int) -> None:
        process.memory.write(at, struct.pack("<I", len(address)) + address)

    def attempt() -> int | None:
        if sock.closed:
            raise WinError(Error.OPERATION_ABORTED)
        if sock.state is State.NEW and (visitor := listener.visitor()):
            listener.accept(into=sock)
            listener.served_queues.add(queue)
            listener.enable(FD_ACCEPT)
            if local_size:
                store(to_guest(process, sock.local_address()), buffer + data_size)
            store(to_guest(process, visitor), buffer + data_size + local_size)
        count = None if sock.state is State.NEW else receive() if data_size else 0
        if count is None:
            sock.observe(listener.refresh, READABLE)
        return count

    listener.served_queues.discard(queue)
    received.write_optional(listener.start(thread, queue, attempt, overlapped, pend=True))


@mswsock.export()
def GetAcceptExSockaddrs(
    memory: Memory,
    buffer: Pointer,
    data_size: DWORD,
    local_size: DWORD,
    remote_size: DWORD,
    local: Ptr[Pointer],
    local_length: Ptr[DWORD],
    remote: Ptr[Pointer],
    remote_length: Ptr[DWORD],
) -> None:
    at = buffer + data_size
    local.write(at + _ADDRESS_SLACK if local_size else 0)
    local_length.write(memory.u32(at) if local_size else 0)
    remote.write(at + local_size + _ADDRESS_SLACK)
    remote_length.write(memory.u32(at + local_size))


@mswsock.export()
async def ConnectEx(
    thread: Thread,
    sock: StreamSocket,
    address: Pointer,
    length: int,
    data: Pointer,
    size: DWORD,
    sent: Ptr[DWORD],
    overlapped: Pointer,
) -> None:
    if not (sock.binding and overlapped):
        raise WinError(Wsa.EINVAL)
    target = address_for(sock, address, length)
    first = thread.process.memory.view(data, size if data else 0)
    send = transfers.sending(sock, first, 0, None, whole=True)
    await sock.net.learn_names(thread, target)
    sock.connect(target)
    attempt = lambda: None if sock.connection() is None else send() if first else 0
    sent.write_optional(sock.start(thread, WRITING, attempt, overlapped, pend=True))


@mswsock.export()
async def DisconnectEx(thread: Thread, sock: StreamSocket, overlapped: Pointer, flags: DWORD, reserved: DWORD) -> None:
    if reserved or flags & ~TF_REUSE_SOCKET:
        raise WinError(Wsa.EINVAL)
    sock.require_connected()
    await _complete(thread, sock, lambda: _disconnect(sock, flags), overlapped)


@mswsock.export()
async def TransmitFile(
    thread: Thread,
    sock: StreamSocket,
    file: DiskFile | None,
    size: DWORD,
    size_of_each_send: DWORD,
    overlapped: Ptr[OVERLAPPED],
    around: TRANSMIT_FILE_BUFFERS | None,
    flags: DWORD,
) -> None:
    sock.require_connected()
    memory, around = thread.process.memory, around or TRANSMIT_FILE_BUFFERS()
    head, tail = memory.view(around.Head, around.HeadLength), memory.view(around.Tail, around.TailLength)
    start = (given := overlapped.read()).OffsetHigh << 32 | given.Offset if overlapped else None

    def pieces() -> Iterator[memoryview]:
        yield head
        done = 0
        while file and (not size or done < size):
            chunk = memoryview(bytearray(min(size - done, _FILE_CHUNK) if size else _FILE_CHUNK))
            position = None if start is None else start + done
            if position is not None and position >= file.size():
                break
            if not (count := file.read_into(chunk, position)):
                break
            done += count
            yield chunk[:count]
        yield tail

    sends = (transfers.sending(sock, piece, 0, None, whole=True) for piece in pieces())
    current, total = next(sends, None), 0

    def attempt() -> int | None:
        nonlocal current, total
        while current:
            if (count := current()) is None:
                return None
            current, total = next(sends, None), total + count
        if flags & (TF_DISCONNECT | TF_REUSE_SOCKET):
            _disconnect(sock, flags)
        return total

    await _complete(thread, sock, attempt, overlapped.address)


@mswsock.export(errors=WinsockError())
async def WSARecvEx(thread: Thread, sock: Socket, buffer: Pointer, size: int, flags: Ptr[int]) -> int:
    wanted = flags.read() & ~MSG_PARTIAL
    flags.write(0)
    try:
        return await transfers.recv(thread, sock, buffer, size, wanted)
    except Truncated as error:
        flags.write(MSG_PARTIAL)
        return error.count
