"""Moving the activation, the focus and the capture."""

import struct

from psurt.sdk import Thread
from psurt_user32.constants import WH, WM, WS, WS_EX
from psurt_user32.model.composition import Composer
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.handles import handle_of
from psurt_user32.model.hooks import HCBT_ACTIVATE, HCBT_SETFOCUS, Hooks
from psurt_user32.model.sending import notify
from psurt_user32.model.window import Window

WA_INACTIVE, WA_ACTIVE, WA_CLICKACTIVE = range(3)
_MINIMIZED = 0x200000
_ISC_SHOWUIALL = 0xC000000F


async def activate(thread: Thread, desktop: Desktop, window: Window | None, how: int = WA_ACTIVE) -> bool:
    previous = desktop.foreground
    if window is previous:
        return True
    if window:
        details = struct.pack("<2I", how == WA_CLICKACTIVE, handle_of(previous))
        if await thread.process.service(Hooks).call_with(thread, WH.CBT, HCBT_ACTIVATE, window.handle, details):
            return False
    if previous:
        await notify(thread, previous, WM.NCACTIVATE, 0, handle_of(window))
        await notify(thread, previous, WM.ACTIVATE, _MINIMIZED * previous.minimized, handle_of(window))
    if window and window.destroyed:
        window = None
    desktop.set_foreground(window)
    old_queue, new_queue = (each.queue if each else None for each in (previous, window))
    if old_queue is not new_queue:
        for queue, other, active in ((old_queue, new_queue, 0), (new_queue, old_queue, 1)):
            for each in tuple(desktop.window.children):
                if each.queue is queue:
                    await notify(thread, each, WM.ACTIVATEAPP, active, other.thread.id if other else 0)
    if window:
        await notify(thread, window, WM.NCACTIVATE, 1, handle_of(previous))
        await notify(thread, window, WM.ACTIVATE, how | _MINIMIZED * window.minimized, handle_of(previous))
    if desktop.foreground is window and not (window and window.contains(desktop.focus)):
        await move_focus(thread, desktop, window if window and not window.minimized else None)
    if not window and not desktop.foreground:
        await set_capture(thread, desktop, None)
    return window is None or desktop.foreground is window


async def activate_another(thread: Thread, window: Window) -> None:
    """For a window that is going out of sight."""
    desktop = window.desktop
    if desktop.foreground is window:
        usable = (
            other
            for other in (window.owner, *desktop.window.children)
            if other and other is not window and not other.dying and not other.ex_style & WS_EX.NOACTIVATE
            if other.style & (WS.VISIBLE | WS.DISABLED | WS.MINIMIZE) == WS.VISIBLE
        )
        await activate(thread, desktop, next(usable, None))
    elif window.contains(desktop.focus):
        await move_focus(thread, desktop, None if window.is_top_level else window.parent)


async def set_focus(thread: Thread, desktop: Desktop, window: Window | None) -> Window | None:
    """Returns the window that had it, or None if it could not be moved."""
    previous = desktop.focus
    if window is previous:
        return previous
    if window and any(each.style & (WS.MINIMIZE | WS.DISABLED) for each in window.lineage()):
        return None
    if await thread.process.service(Hooks).vetoes(thread, HCBT_SETFOCUS, handle_of(window), handle_of(previous)):
        return None
    if window and not await activate(thread, desktop, window.root):
        return None
    previous = desktop.focus
    await move_focus(thread, desktop, window)
    return previous


async def move_focus(thread: Thread, desktop: Desktop, window: Window | None) -> None:
    previous = desktop.focus
    if window is previous or (window and window.destroyed):
        return
    composer = thread.process.service(Composer)
    desktop.focus = window
    if previous:
        await notify(thread, previous, WM.KILLFOCUS, handle_of(window))
        if composer.context_of(previous):
            await notify(thread, previous, WM.IME_SETCONTEXT, 0, _ISC_SHOWUIALL)
    if window and desktop.focus is window:
        if composer.context_of(window):
            await notify(thread, window, WM.IME_SETCONTEXT, 1, _ISC_SHOWUIALL)
        await notify(thread, window, WM.SETFOCUS, handle_of(previous))
    desktop.refresh_all()


async def set_capture(thread: Thread, desktop: Desktop, window: Window | None) -> Window | None:
    previous, desktop.capture = desktop.capture, window
    if previous:
        await notify(thread, previous, WM.CAPTURECHANGED, 0, handle_of(window))
    return previous
