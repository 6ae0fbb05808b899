"""strerror and its kin, and the host's side of errno."""

from typing import NoReturn

from psurt.sdk import DWORD, Charset, Pointer, TextBuffer
from psurt_msvcrt import secure
from psurt_msvcrt.declarations import export, internal
from psurt_msvcrt.errors import MESSAGES, errno_of
from psurt_msvcrt.runtime import Runtime

_LONGEST_PREFIX = 94
_STANDARD_ERROR = 2


def _message(errno: int) -> str:
    return MESSAGES[errno if 0 <= errno < len(MESSAGES) else -1]


def _report(crt: Runtime, prefix: str | None) -> str:
    return (f"{prefix}: " if prefix else "") + _message(crt.errno) + "\n"


def publish_messages(crt: Runtime) -> None:
    """Fills `_sys_errlist`."""
    texts = [message.encode() + b"\0" for message in MESSAGES]
    address, table = crt.process.heap.store(b"".join(texts)), crt.address("_sys_errlist")
    for index, text in enumerate(texts):
        crt.memory.set_u32(table + 4 * index, address)
        address += len(text)


@internal
def errno_for(windows_code: DWORD) -> int:
    return errno_of(windows_code)


@internal
def new_thread_data(crt: Runtime) -> Pointer:
    return crt.thread_data()


@internal
def stop_for_invalid_parameter(crt: Runtime, code: DWORD) -> NoReturn:
    crt.process.fail(f"the program passed an invalid parameter to {crt.dll}.dll, which ends it on Windows too.", code)


@export(wide="_wcserror")
def strerror(crt: Runtime, charset: Charset, errno: int) -> Pointer:
    return crt.thread_buffer(f"strerror {charset.unit}", charset.terminated(_message(errno)))


@export(wide="__wcserror")
def _strerror(crt: Runtime, charset: Charset, prefix: str | None) -> Pointer:
    text = _report(crt, prefix and prefix[:_LONGEST_PREFIX])
    return crt.thread_buffer(f"strerror {charset.unit}", charset.terminated(text))


@export(wide="_wcserror_s", secure=True)
def strerror_s(crt: Runtime, buffer: TextBuffer, errno: int) -> None:
    secure.clear(buffer)
    buffer.write(_message(errno))


@export(wide="__wcserror_s", secure=True)
def _strerror_s(crt: Runtime, buffer: TextBuffer, prefix: str | None) -> None:
    secure.fill(buffer, _report(crt, prefix))


@export(wide="_wperror")
async def perror(crt: Runtime, prefix: str | None) -> None:
    data = crt.process.ansi.encode(_report(crt, prefix))
    await crt.call("_write", _STANDARD_ERROR, crt.thread_buffer("perror", data), len(data))
