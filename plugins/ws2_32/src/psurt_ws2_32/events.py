"""Notification by window message and by event object."""

from typing import Any

from psurt.sdk import DWORD, HANDLE, UINT, Error, Event, Process, Ptr, Thread, Waitable, WinError, timeout_seconds
from psurt_ws2_32.base import Socket
from psurt_ws2_32.dll import FALSE_ON_FAILURE, ws2_32
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.notifier import FD_ALL_EVENTS, FD_MAX_EVENTS, Notifier
from psurt_ws2_32.structs import WSANETWORKEVENTS

WSA_MAXIMUM_WAIT_EVENTS = 64


def messages_for(process: Process, window: int) -> Any:
    """user32's message service, without importing it: a program that has a window has loaded it."""
    messages = process.find("messages")
    if not (messages and messages.is_window(window)):
        raise WinError(Wsa.EINVAL)
    return messages


def _checked(mask: int) -> int:
    if mask & ~FD_ALL_EVENTS:
        raise WinError(Wsa.EINVAL)
    return mask


@ws2_32.export()
def WSAAsyncSelect(process: Process, handle: HANDLE, window: HANDLE, message: UINT, mask: DWORD) -> None:
    sock = Socket.from_guest(process, handle)
    messages = messages_for(process, window) if _checked(mask) else None
    post = lambda wparam, lparam: messages and messages.post(window, message, wparam, lparam)
    sock.set_notifier(Notifier(mask, post=post, handle=handle))


@ws2_32.export()
def WSAEventSelect(process: Process, sock: Socket, event: HANDLE, mask: DWORD) -> None:
    try:
        target = process.handles.get(event, Event) if _checked(mask) and event else None
    except WinError:
        raise WinError(Wsa.EINVAL) from None
    sock.set_notifier(Notifier(mask, event=target))


@ws2_32.export()
def WSAEnumNetworkEvents(sock: Socket, event: Event | None, events: Ptr[WSANETWORKEVENTS]) -> None:
    before = events.read()
    sock.refresh()
    recorded = sock.notifier.recorded if sock.notifier else {}
    errors = [recorded.get(1 << bit, before.iErrorCode[bit]) for bit in range(FD_MAX_EVENTS)]
    events.write(WSANETWORKEVENTS(sum(recorded), errors))
    recorded.clear()
    if event:
        event.reset()


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSACreateEvent() -> Event:
    return Event(manual_reset=True)


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSACloseEvent(process: Process, event: HANDLE) -> None:
    process.handles.close(event)


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSASetEvent(event: Event) -> None:
    event.set()


@ws2_32.export(errors=FALSE_ON_FAILURE)
def WSAResetEvent(event: Event) -> None:
    event.reset()


@ws2_32.export()
async def WSAWaitForMultipleEvents(
    thread: Thread, count: DWORD, handles: Ptr[HANDLE], wait_all: bool, milliseconds: DWORD, alertable: bool
) -> DWORD:
    if not 0 < count <= WSA_MAXIMUM_WAIT_EVENTS:
        raise WinError(Error.INVALID_PARAMETER)
    objects = [Waitable.from_guest(thread.process, handle) for handle in handles.read_array(count)]
    return await thread.wait(objects, timeout_seconds(milliseconds), wait_all=wait_all, alertable=alertable)
