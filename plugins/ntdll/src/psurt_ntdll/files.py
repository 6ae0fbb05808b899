"""Reading and writing, which Rust's library does here instead of in kernel32. Each call waits for its transfer."""

from psurt.sdk import DWORD, LONGLONG, Error, Event, InBytes, Memory, Pointer, Ptr, Struct, Thread, WinError
from psurt_kernel32.api.files import READING, WRITING, Attempt, DiskFile, File, Truncated
from psurt_ntdll.dll import ntdll
from psurt_ntdll.status import STATUS_BUFFER_OVERFLOW

FILE_USE_FILE_POINTER_POSITION = -2  # and -1 is the end of the file


class IO_STATUS_BLOCK(Struct):
    Status: DWORD
    Information: DWORD


def _position(file: File, offset: Ptr[LONGLONG]) -> int | None:
    wanted = offset.read() if offset and isinstance(file, DiskFile) else FILE_USE_FILE_POINTER_POSITION
    if wanted < FILE_USE_FILE_POINTER_POSITION:
        raise WinError(Error.INVALID_PARAMETER)
    return None if wanted == FILE_USE_FILE_POINTER_POSITION else file.size() if wanted < 0 else wanted


async def _transfer(thread: Thread, file: File, queue: str, attempt: Attempt) -> IO_STATUS_BLOCK:
    try:
        return IO_STATUS_BLOCK(0, await file.perform(thread, queue, attempt))
    except Truncated as error:
        return IO_STATUS_BLOCK(STATUS_BUFFER_OVERFLOW, error.count)


def _complete(
    thread: Thread, outcome: IO_STATUS_BLOCK, result: Ptr[IO_STATUS_BLOCK], event: Event | None, apc: int, context: int
) -> int:
    result.write(outcome)
    if event:
        event.set()
    if apc:
        thread.queue_apc(lambda own: own.call(apc, context, result.address, 0))
    return outcome.Status


@ntdll.export()
async def NtReadFile(
    thread: Thread,
    memory: Memory,
    file: File,
    event: Event | None,
    apc: Pointer,
    context: Pointer,
    result: Ptr[IO_STATUS_BLOCK],
    buffer: Pointer,
    size: DWORD,
    offset: Ptr[LONGLONG],
    key: Pointer,
) -> DWORD:
    position = _position(file, offset)
    outcome = await _transfer(thread, file, READING, lambda: file.read_into(memory.writable(buffer, size), position))
    if size and not outcome.Information and isinstance(file, DiskFile):
        raise WinError(Error.HANDLE_EOF)
    return _complete(thread, outcome, result, event, apc, context)


@ntdll.export()
async def NtWriteFile(
    thread: Thread,
    file: File,
    event: Event | None,
    apc: Pointer,
    context: Pointer,
    result: Ptr[IO_STATUS_BLOCK],
    data: InBytes,
    offset: Ptr[LONGLONG],
    key: Pointer,
) -> DWORD:
    outcome = await _transfer(thread, file, WRITING, file.writer(data, _position(file, offset)))
    return _complete(thread, outcome, result, event, apc, context)
