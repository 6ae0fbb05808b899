"""Sending messages, within a thread and between threads."""

import struct
import time
from typing import TypeVar

from psurt.sdk import Error, Struct, Thread, WinError, pack, pointer_to
from psurt_user32.constants import QS, WH
from psurt_user32.model.hooks import Hooks
from psurt_user32.model.queue import Job
from psurt_user32.model.translation import call_procedure
from psurt_user32.model.window import Window

S = TypeVar("S", bound=Struct)


async def send(thread: Thread, window: Window, number: int, wparam: int = 0, lparam: int = 0, wide: bool = True) -> int:
    if window.destroyed or not window.parent:
        return 0
    if window.queue.thread is not thread:
        return await run_on(thread, window, lambda owner: send(owner, window, number, wparam, lparam, wide))
    hooks = thread.process.service(Hooks)
    if not hooks.chains:
        return await call_procedure(thread, window.procedure, window.handle, number, wparam, lparam, wide)
    details = struct.pack("<4I", lparam & 0xFFFF_FFFF, wparam & 0xFFFF_FFFF, number, window.handle)
    await hooks.call_with(thread, WH.CALLWNDPROC, 0, 1, details)
    result = await call_procedure(thread, window.procedure, window.handle, number, wparam, lparam, wide)
    await hooks.call_with(thread, WH.CALLWNDPROCRET, 0, 1, struct.pack("<I", result) + details)
    return result


async def send_struct(thread: Thread, window: Window, number: int, wparam: int, value: S) -> S:
    """Returns the structure as the window left it."""
    with thread.scratch(pack(value)) as address:
        await send(thread, window, number, wparam, address)
        return pointer_to(type(value), thread.process.memory, address).read()


async def notify(thread: Thread, window: Window, number: int, wparam: int = 0, lparam: int = 0) -> None:
    """Like `send`, but it does not wait for another thread."""
    if window.queue.thread is thread:
        await send(thread, window, number, wparam, lparam)
    else:
        send_later(window, number, wparam, lparam)


def send_later(window: Window, number: int, wparam: int = 0, lparam: int = 0) -> None:
    window.queue.defer(lambda owner: send(owner, window, number, wparam, lparam))


async def run_on(thread: Thread, window: Window, job: Job, timeout: float | None = None, serve: bool = True) -> int:
    """Has the window's thread do a job. The waiting thread handles what is sent to it meanwhile."""
    if window.queue.thread is thread:
        result = await job(thread)
        return result if isinstance(result, int) else 0
    queue = window.desktop.messages.queue_of(thread)
    results: list[int] = []

    def on_reply(result: int) -> None:
        results.append(result)
        queue.announce(QS.SENDMESSAGE)

    sent = window.queue.defer(job, on_reply)
    deadline = None if timeout is None else time.monotonic() + timeout
    try:
        while not results:
            left = None if deadline is None else deadline - time.monotonic()
            if left is not None and left <= 0:
                raise WinError(Error.TIMEOUT)
            if serve:
                await queue.serve()
            queue.arrived &= ~QS.SENDMESSAGE
            if not results:
                await queue.wait_for(QS.SENDMESSAGE, left)
    finally:
        # What the message points to may be gone once this returns.
        if sent in window.queue.sent:
            window.queue.sent.remove(sent)
        queue.arrived = queue.arrived & ~QS.SENDMESSAGE | QS.SENDMESSAGE * bool(queue.sent)
    return results[0]
