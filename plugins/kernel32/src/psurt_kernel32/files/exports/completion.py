"""The results of overlapped transfers, cancelling them, and completion ports."""

from psurt.sdk import (
    BYTE,
    DWORD,
    HANDLE,
    INVALID_HANDLE_VALUE,
    OVERLAPPED,
    WAIT_IO_COMPLETION,
    WAIT_OBJECT_0,
    WAIT_TIMEOUT,
    Error,
    KernelObject,
    Pointer,
    Process,
    Ptr,
    Service,
    Struct,
    Thread,
    ThreadHandle,
    Waitable,
    WinError,
    timeout_seconds,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.files.base import SKIP_EVENT_ON_HANDLE, SKIP_PORT_ON_SUCCESS, File
from psurt_kernel32.files.ports import STATUS_PENDING, CompletionPort, Packet, error_of, status_of

_ERROR_ABANDONED_WAIT_0 = 735


class OVERLAPPED_ENTRY(Struct):
    lpCompletionKey: DWORD
    lpOverlapped: Pointer
    Internal: DWORD
    dwNumberOfBytesTransferred: DWORD


@kernel32.export()
async def GetOverlappedResult(
    thread: Thread, handle: HANDLE, overlapped: Ptr[OVERLAPPED], count: Ptr[DWORD], wait: bool
) -> None:
    process = thread.process
    if overlapped.read().Internal == STATUS_PENDING:
        process.loop.poll()
    if (state := overlapped.read()).Internal == STATUS_PENDING:
        if not wait:
            raise WinError(Error.IO_INCOMPLETE)
        event = state.hEvent & ~1
        await thread.wait([process.handles.get(event, Waitable) if event else File.from_guest(process, handle)])
        state = overlapped.read()
    count.write(state.InternalHigh)
    if error := error_of(state.Internal):
        raise WinError(Error.IO_INCOMPLETE if error == Error.IO_PENDING else error)


@kernel32.export()
def CancelIo(thread: Thread, file: File) -> None:
    file.cancel(thread=thread)


@kernel32.export()
def CancelIoEx(file: File, overlapped: Pointer) -> None:
    if not file.cancel(overlapped=overlapped or None):
        raise WinError(Error.NOT_FOUND)


@kernel32.export()
def CancelSynchronousIo(process: Process, target: ThreadHandle) -> None:
    objects = (process.handles.get(handle, KernelObject) for handle in process.handles.handles())
    if not any(isinstance(each, File) and each.cancel(thread=target, overlapped=0) for each in objects):
        raise WinError(Error.NOT_FOUND)


@kernel32.export()
def SetFileCompletionNotificationModes(file: File, modes: BYTE) -> None:
    if modes & ~(SKIP_PORT_ON_SUCCESS | SKIP_EVENT_ON_HANDLE) or not file.asynchronous:
        raise WinError(Error.INVALID_PARAMETER)
    file.notification_modes |= modes


@kernel32.export()
def CreateIoCompletionPort(process: Process, handle: HANDLE, existing: HANDLE, key: DWORD, threads: DWORD) -> HANDLE:
    if handle == INVALID_HANDLE_VALUE:
        if existing:
            raise WinError(Error.INVALID_PARAMETER)
        return process.handles.open(CompletionPort())
    file = File.from_guest(process, handle)
    if file.port or not file.asynchronous:
        raise WinError(Error.INVALID_PARAMETER)
    file.port, file.port_key = process.handles.get(existing, CompletionPort) if existing else CompletionPort(), key
    return existing or process.handles.open(file.port)


@kernel32.export()
def PostQueuedCompletionStatus(port: CompletionPort, count: DWORD, key: DWORD, overlapped: Pointer) -> None:
    port.check_room()
    port.post(Packet(key, overlapped, 0, count))


async def _take(thread: Thread, port: CompletionPort, most: int, milliseconds: int, alertable: bool) -> list[Packet]:
    result = await thread.wait([port], timeout_seconds(milliseconds), alertable=alertable)
    if result != WAIT_OBJECT_0:
        raise WinError(WAIT_IO_COMPLETION if result == WAIT_IO_COMPLETION else WAIT_TIMEOUT)
    if thread not in port.handed:
        raise WinError(_ERROR_ABANDONED_WAIT_0)
    return [port.handed.pop(thread), *(port.packets.popleft() for _ in range(min(most - 1, len(port.packets))))]


@kernel32.export()
async def GetQueuedCompletionStatus(
    thread: Thread, handle: HANDLE, count: Ptr[DWORD], key: Ptr[DWORD], overlapped: Ptr[Pointer], milliseconds: DWORD
) -> None:
    overlapped.write(0)
    (packet,) = await _take(thread, CompletionPort.from_guest(thread.process, handle), 1, milliseconds, False)
    count.write(packet.transferred)
    key.write(packet.key)
    overlapped.write(packet.overlapped)
    if packet.error:
        raise WinError(packet.error)


@kernel32.export()
async def GetQueuedCompletionStatusEx(
    thread: Thread,
    port: CompletionPort,
    entries: Ptr[OVERLAPPED_ENTRY],
    most: DWORD,
    count: Ptr[DWORD],
    milliseconds: DWORD,
    alertable: bool,
) -> None:
    if not most:
        raise WinError(Error.INVALID_PARAMETER)
    packets = await _take(thread, port, most, milliseconds, alertable)
    for index, packet in enumerate(packets):
        entries[index].write(
            OVERLAPPED_ENTRY(packet.key, packet.overlapped, status_of(packet.error), packet.transferred)
        )
    count.write(len(packets))


@kernel32.export()
def BindIoCompletionCallback(process: Process, file: File, callback: Pointer, flags: DWORD) -> None:
    if flags or file.port or not file.asynchronous:
        raise WinError(Error.INVALID_PARAMETER)
    file.port, file.port_key = process.service(_Callbacks).start(), callback


class _Callbacks(Service):
    """A thread that calls the function that each packet has as its key."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.port = CompletionPort()
        self._worker: Thread | None = None

    def start(self) -> CompletionPort:
        if self._worker is None:
            self._worker = self.process.threads.start(self._serve)
            self._worker.daemon = True
        return self.port

    async def _serve(self, thread: Thread) -> int:
        while True:
            (packet,) = await _take(thread, self.port, 1, 0xFFFF_FFFF, False)
            await thread.call(packet.key, packet.error, packet.transferred, packet.overlapped)
