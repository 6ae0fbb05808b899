"""Taking messages from a queue, in Windows' order: sent, posted, quit, input, paint, timers."""

import struct
import time
from collections import deque
from typing import NamedTuple

import attrs

from psurt.sdk import Thread
from psurt_user32.constants import HT, QS, WH, WM, make_long
from psurt_user32.model.activation import WA_CLICKACTIVE, activate
from psurt_user32.model.clock import ticks
from psurt_user32.model.handles import handle_of
from psurt_user32.model.hooks import Hooks
from psurt_user32.model.queue import MSG_LAYOUT, Message, MessageQueue, press
from psurt_user32.model.sending import send
from psurt_user32.model.translation import CHARACTER_MESSAGES, to_ansi
from psurt_user32.model.window import Window

PM_REMOVE = 1
_HC_ACTION, _HC_NOREMOVE = 0, 3
_MA_ACTIVATEANDEAT, _MA_NOACTIVATE, _MA_NOACTIVATEANDEAT = 2, 3, 4


class Filter(NamedTuple):
    window: Window | None = None
    #: Only messages for no window.
    threads_only: bool = False
    first: int = 0
    last: int = 0
    kinds: int = QS.ALLINPUT

    def takes(self, message: Message) -> bool:
        return bool(message.kind & self.kinds) and self.passes(message.window, message.number)

    def passes(self, window: Window | None, number: int) -> bool:
        if (self.threads_only and window) or (self.window and not self.window.contains(window)):
            return False
        if self.first > self.last:  # then the range is what to leave out
            return not self.last < number < self.first
        return not self.last or self.first <= number <= self.last


def _first(messages: deque[Message], wanted: Filter) -> Message | None:
    return next((each for each in messages if each.job or wanted.takes(each)), None)


async def peek(thread: Thread, queue: MessageQueue, wanted: Filter, remove: bool) -> Message | None:
    while True:
        if queue.sent:
            await queue.serve()
        queue.arrived &= ~wanted.kinds & ~(0 if wanted.last else QS.ALLPOSTMESSAGE)
        if message := _first(queue.posted, wanted):
            if remove:
                queue.posted.remove(message)
            return message
        if queue.quit_code is not None and wanted.kinds & QS.POSTMESSAGE and not wanted.window:
            message = Message(None, WM.QUIT, queue.quit_code)
            queue.quit_code = None if remove else queue.quit_code
            return message
        if not (message := _first(queue.input, wanted)):
            return _generated(queue, wanted, remove)
        if message.job:
            queue.input.remove(message)
            await message.job(thread)
            continue
        if remove:
            queue.input.remove(message)
            if message.key:
                press(queue.keys, *message.key)
            if message.on_removal:
                message.on_removal()
        if await _admit(thread, message, remove):
            return message
        if message in queue.input:
            queue.input.remove(message)


def _generated(queue: MessageQueue, wanted: Filter, remove: bool) -> Message | None:
    point = queue.pointer
    if wanted.kinds & QS.PAINT and (due := [each for each in queue.unpainted if wanted.passes(each, WM.PAINT)]):
        return Message(min(due, key=lambda each: (len(list(each.lineage())), each.handle)), WM.PAINT, point=point)
    for timer in queue.expired if wanted.kinds & QS.TIMER else ():
        if wanted.passes(timer.window, WM.TIMER):
            if remove:
                queue.expired.remove(timer)
                queue.wind(timer)
            return Message(timer.window, WM.TIMER, timer.identifier, timer.procedure, point=point)
    return None


async def _admit(thread: Thread, message: Message, remove: bool) -> bool:
    """Shows input to the hooks, and sends what precedes a mouse message. It is false if that is swallowed."""
    window, hooks = message.window, thread.process.service(Hooks)
    if not window:
        return True
    code = _HC_ACTION if remove else _HC_NOREMOVE
    if message.kind == QS.KEY and message.key:
        return not await hooks.call(thread, WH.KEYBOARD, code, message.wparam, message.lparam)
    if not message.kind & (QS.MOUSEMOVE | QS.MOUSEBUTTON):
        return True
    details = struct.pack("<2i4I", *message.point, window.handle, HT.CLIENT, 0, message.wparam & 0xFFFF_0000)
    if await hooks.call_with(thread, WH.MOUSE, code, message.number, details):
        return False
    desktop, where, answer = window.desktop, make_long(HT.CLIENT, message.number), 0
    if not remove or desktop.capture or message.number in (WM.MOUSEWHEEL, WM.MOUSEHWHEEL):
        return True
    if message.key and message.key[1] and desktop.foreground is not window:
        answer = await send(thread, window, WM.MOUSEACTIVATE, window.root.handle, where)
        if answer not in (_MA_NOACTIVATE, _MA_NOACTIVATEANDEAT):
            await activate(thread, desktop, window.root, WA_CLICKACTIVE)
    await send(thread, window, WM.SETCURSOR, window.handle, where)
    return answer not in (_MA_ACTIVATEANDEAT, _MA_NOACTIVATEANDEAT) and not window.destroyed


async def fetch(
    thread: Thread, queue: MessageQueue, wanted: Filter, remove: bool, address: int, wide: bool
) -> int | None:
    """Stores the next message as a `MSG`, and returns its number, or None if there is none."""
    process = thread.process
    queue.looked = time.monotonic()
    if queue.trail and wanted.passes(queue.trail.window, queue.trail.number):
        message: Message | None = queue.trail
        queue.trail = None if remove else queue.trail
    elif (message := await peek(thread, queue, wanted, remove)) and not wide and message.number in CHARACTER_MESSAGES:
        first, *rest = to_ansi(process.ansi, message.number, message.wparam)
        queue.trail = attrs.evolve(message, wparam=rest[0]) if rest and remove else queue.trail
        message = attrs.evolve(message, wparam=first)
    if not message:
        return None
    queue.last = message
    words = handle_of(message.window), message.number, message.wparam, message.lparam, ticks(process, message.time)
    process.memory.write(address, MSG_LAYOUT.pack(*words, *message.point))
    hooks = process.service(Hooks)
    if WH.GETMESSAGE in hooks.chains:
        await hooks.call(thread, WH.GETMESSAGE, _HC_ACTION, remove, address)
        return process.memory.u32(address + 4)
    return message.number
