"""Sending and receiving, plain and overlapped."""

from collections.abc import Sequence

from psurt.sdk import (
    DWORD,
    OVERLAPPED,
    Error,
    Event,
    InBytes,
    Memory,
    Pointer,
    Ptr,
    Thread,
    WinError,
    offsetof,
    pointer_to,
)
from psurt_kernel32.api.files import READING, WRITING, Attempt, Truncated, error_of
from psurt_netpolicy.api import Endpoint
from psurt_ws2_32.addresses import check_room, write_address
from psurt_ws2_32.base import (
    MSG_DONTROUTE,
    MSG_OOB,
    MSG_PEEK,
    MSG_PUSH_IMMEDIATE,
    MSG_WAITALL,
    SO_RCVTIMEO,
    SO_SNDTIMEO,
    Socket,
)
from psurt_ws2_32.connections import address_for
from psurt_ws2_32.datagram import DatagramSocket
from psurt_ws2_32.dll import FALSE_ON_FAILURE, ws2_32
from psurt_ws2_32.errors import Wsa, from_system
from psurt_ws2_32.structs import WSABUF, WSAMSG

MSG_TRUNC = 0x100
_RECEIVE_FLAGS = MSG_OOB | MSG_PEEK | MSG_WAITALL | MSG_PUSH_IMMEDIATE
_MOST_BUFFERS = 4096
_LARGEST_COPY = 64 << 20  # of several buffers, which are gathered or scattered through one
_SCATTERED_AT_ONCE = 1 << 20


def sending(sock: Socket, data: bytes | memoryview, flags: int, target: Endpoint | None, *, whole: bool) -> Attempt:
    """An attempt to send all of `data`, or else as much as there is room for."""
    if flags & ~(MSG_OOB | MSG_DONTROUTE):
        raise WinError(Wsa.EOPNOTSUPP)
    rest, done = memoryview(data), 0

    def attempt() -> int | None:
        nonlocal done
        while (count := sock.transmit(rest[done:], flags, target)) is not None:
            done += count
            if done == len(rest):
                return done
        return done if done and not whole else None

    return attempt


def receiving(sock: Socket, address: int, size: int, flags: int) -> Attempt:
    """The guest may free a buffer while its thread waits, so each try checks it again."""
    writable = sock.process.memory.writable
    if not flags:
        return lambda: sock.receive(writable(address, size), 0)
    return _scattering(sock, [WSABUF(size, address)], flags)


def _scattering(sock: Socket, buffers: Sequence[WSABUF], flags: int) -> Attempt:
    whole = flags & MSG_WAITALL
    if flags & ~_RECEIVE_FLAGS or (
        whole and (flags & (MSG_PEEK | MSG_OOB) or not sock.blocking or _has_messages(sock))
    ):
        raise WinError(Wsa.EOPNOTSUPP)
    memory, total, done = sock.process.memory, sum(each.len for each in buffers), 0

    def attempt() -> int | None:
        nonlocal done
        views = [memory.writable(each.buf, each.len) for each in buffers]
        while True:
            staging = memoryview(bytearray(min(total - done, _SCATTERED_AT_ONCE)))
            try:
                count = sock.receive(staging, flags)
            except Truncated:
                _scatter(staging, views, done)
                raise
            if count is None:
                return None
            _scatter(staging[:count], views, done)
            done += count
            if not (whole and count and done < total):
                return done

    return attempt


def _scatter(data: memoryview, views: Sequence[memoryview], skip: int) -> None:
    for view in views:
        part = data[: max(len(view) - skip, 0)]
        view[skip : skip + len(part)] = part
        data, skip = data[len(part) :], max(skip - len(view), 0)


def _has_messages(sock: Socket) -> bool:
    return isinstance(sock, DatagramSocket)


def _with_sender(sock: Socket, attempt: Attempt, address: int, length: Ptr[int]) -> Attempt:
    """Also stores who sent the datagram, or whose port was closed. A stream's caller is told nothing."""
    if not (address and isinstance(sock, DatagramSocket)):
        return attempt
    check_room(sock.family, address, length)

    def attempt_and_store() -> int | None:
        sock.sender = ()
        try:
            return attempt()
        finally:
            if sock.sender:
                write_address(sock.process, sock.sender, address, length)

    return attempt_and_store


async def _target(thread: Thread, sock: Socket, address: int, length: int) -> Endpoint | None:
    if not (address and _has_messages(sock)):
        return None
    target = address_for(sock, address, length)
    if not sock.net.names_known:
        await sock.net.learn_names(thread, target)
    return target


def _buffers(memory: Memory, address: int, count: int) -> list[WSABUF]:
    if not 0 < count <= _MOST_BUFFERS:
        raise WinError(Wsa.ENOBUFS if count else Wsa.EINVAL)
    buffers = pointer_to(WSABUF, memory, address).read_array(count)
    if count > 1 and sum(each.len for each in buffers) > _LARGEST_COPY:
        raise WinError(Wsa.ENOBUFS)
    return buffers


async def _transfer(
    thread: Thread, sock: Socket, queue: str, attempt: Attempt, count: Ptr[DWORD], overlapped: int, routine: int
) -> None:
    try:
        if overlapped and sock.asynchronous:
            count.write_optional(sock.start(thread, queue, attempt, overlapped, routine))
        else:
            count.write(count.read())  # a bad pointer must cost no data
            count.write(await sock.run(thread, queue, attempt, SO_RCVTIMEO if queue == READING else SO_SNDTIMEO))
    except Truncated as error:
        count.write_optional(error.count)
        raise


@ws2_32.export()
async def send(thread: Thread, sock: Socket, data: InBytes, flags: int) -> int:
    return await sock.run(thread, WRITING, sending(sock, data, flags, None, whole=sock.blocking), SO_SNDTIMEO)


@ws2_32.export()
async def sendto(thread: Thread, sock: Socket, data: InBytes, flags: int, address: Pointer, length: int) -> int:
    attempt = sending(sock, data, flags, await _target(thread, sock, address, length), whole=sock.blocking)
    return await sock.run(thread, WRITING, attempt, SO_SNDTIMEO)


@ws2_32.export()
async def recv(thread: Thread, sock: Socket, buffer: Pointer, size: int, flags: int) -> int:
    return await sock.run(thread, READING, receiving(sock, buffer, size, flags), SO_RCVTIMEO)


@ws2_32.export()
async def recvfrom(
    thread: Thread, sock: Socket, buffer: Pointer, size: int, flags: int, address: Pointer, length: Ptr[int]
) -> int:
    attempt = _with_sender(sock, receiving(sock, buffer, size, flags), address, length)
    return await sock.run(thread, READING, attempt, SO_RCVTIMEO)


@ws2_32.export()
async def WSASendTo(
    thread: Thread,
    sock: Socket,
    buffers: Pointer,
    buffer_count: DWORD,
    sent: Ptr[DWORD],
    flags: DWORD,
    address: Pointer,
    length: int,
    overlapped: Pointer,
    routine: Pointer,
) -> None:
    memory = thread.process.memory
    views = [memory.view(each.buf, each.len) for each in _buffers(memory, buffers, buffer_count)]
    data = views[0] if len(views) == 1 else b"".join(views)
    whole = sock.blocking or bool(overlapped and sock.asynchronous)
    attempt = sending(sock, data, flags, await _target(thread, sock, address, length), whole=whole)
    await _transfer(thread, sock, WRITING, attempt, sent, overlapped, routine)


@ws2_32.export()
async def WSASend(
    thread: Thread,
    sock: Socket,
    buffers: Pointer,
    buffer_count: DWORD,
    sent: Ptr[DWORD],
    flags: DWORD,
    overlapped: Pointer,
    routine: Pointer,
) -> None:
    await WSASendTo(thread, sock, buffers, buffer_count, sent, flags, 0, 0, overlapped, routine)


@ws2_32.export()
async def WSASendMsg(
    thread: Thread,
    sock: DatagramSocket,
    message: WSAMSG,
    flags: DWORD,
    sent: Ptr[DWORD],
    overlapped: Pointer,
    routine: Pointer,
) -> None:
    if message.Control.len:
        raise WinError(Wsa.EOPNOTSUPP)
    buffers, count = message.lpBuffers, message.dwBufferCount
    await WSASendTo(thread, sock, buffers, count, sent, flags, message.name, message.namelen, overlapped, routine)


@ws2_32.export()
async def WSARecvFrom(
    thread: Thread,
    sock: Socket,
    buffers: Pointer,
    buffer_count: DWORD,
    received: Ptr[DWORD],
    flags: Ptr[DWORD],
    address: Pointer,
    length: Ptr[int],
    overlapped: Pointer,
    routine: Pointer,
) -> None:
    first, *others = listed = _buffers(thread.process.memory, buffers, buffer_count)
    attempt = _scattering(sock, listed, flags.read()) if others else receiving(sock, first.buf, first.len, flags.read())
    await _transfer(thread, sock, READING, _with_sender(sock, attempt, address, length), received, overlapped, routine)
    flags.write(flags.read() & MSG_OOB)


@ws2_32.export()
async def WSARecv(
    thread: Thread,
    sock: Socket,
    buffers: Pointer,
    buffer_count: DWORD,
    received: Ptr[DWORD],
    flags: Ptr[DWORD],
    overlapped: Pointer,
    routine: Pointer,
) -> None:
    await WSARecvFrom(thread, sock, buffers, buffer_count, received, flags, 0, flags, overlapped, routine)


async def WSARecvMsg(
    thread: Thread,
    sock: DatagramSocket,
    message: Ptr[WSAMSG],
    received: Ptr[DWORD],
    overlapped: Pointer,
    routine: Pointer,
) -> None:
    """It gives no control data, since no option that asks for any can be set."""

    def field(name: str) -> Ptr[int]:
        return pointer_to(int, thread.process.memory, message.address + offsetof(WSAMSG, name))

    given = message.read()
    field("Control").write(0)
    buffers, count, length = given.lpBuffers, given.dwBufferCount, field("namelen")
    try:
        await WSARecvFrom(
            thread, sock, buffers, count, received, field("dwFlags"), given.name, length, overlapped, routine
        )
    except Truncated:
        field("dwFlags").write(MSG_TRUNC)
        raise


@ws2_32.export(errors=FALSE_ON_FAILURE)
async def WSAGetOverlappedResult(
    thread: Thread, sock: Socket, overlapped: Ptr[OVERLAPPED], count: Ptr[DWORD], wait: bool, flags: Ptr[DWORD]
) -> None:
    process = thread.process
    process.loop.poll()
    while error_of((state := overlapped.read()).Internal) == Error.IO_PENDING:
        if not wait:
            raise WinError(Error.IO_INCOMPLETE)
        await thread.wait([process.handles.get(state.hEvent, Event) if state.hEvent else sock])
        wait = False
    count.write(state.InternalHigh)
    flags.write(0)
    if error := error_of(state.Internal):
        raise WinError(from_system(error))
