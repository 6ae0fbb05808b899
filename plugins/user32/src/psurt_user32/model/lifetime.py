"""Creating and destroying windows."""

import struct
from functools import partial

from psurt.sdk import RECT, Error, Thread, WinError, pack, pointer_to
from psurt_display.api import Rect
from psurt_user32.constants import CW_USEDEFAULT, HWND, SW, SWP, WH, WM, WS, WS_EX, UserError, make_long
from psurt_user32.model import placement
from psurt_user32.model.activation import activate_another, set_capture
from psurt_user32.model.classes import WindowClass
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.hooks import HCBT_CREATEWND, HCBT_DESTROYWND, Hooks
from psurt_user32.model.routing import Router
from psurt_user32.model.sending import run_on, send, send_struct
from psurt_user32.model.window import Window
from psurt_user32.structs import CREATESTRUCT

DEEPEST = 50  # Windows' limit on nesting


def with_edges(style: int, ex_style: int) -> int:
    """Windows sets `WS_EX_WINDOWEDGE` itself, by the frame."""
    framed = style & (WS.DLGFRAME | WS.THICKFRAME) and not ex_style & WS_EX.STATICEDGE
    return ex_style & ~WS_EX.WINDOWEDGE | WS_EX.WINDOWEDGE * bool(framed or ex_style & WS_EX.DLGMODALFRAME)


def _parent_and_owner(desktop: Desktop, given: int, style: int) -> tuple[Window, Window | None]:
    is_child = style & (WS.CHILD | WS.POPUP) == WS.CHILD
    if given == HWND.MESSAGE:
        return desktop.message_parent, None
    if not given:
        if is_child:
            raise WinError(UserError.TLW_WITH_WSCHILD)
        return desktop.window, None
    window = Window.from_guest(desktop.process, given)
    if window.dying or len(list(window.lineage())) > DEEPEST:
        raise WinError(Error.INVALID_PARAMETER)
    if is_child or not window.parent:
        return window, None
    return desktop.window, window.root


def _apply_defaults(desktop: Desktop, details: CREATESTRUCT) -> int:
    """Replaces `CW_USEDEFAULT`, and returns how a visible window is to be shown."""
    overlapped, command = not details.style & (WS.POPUP | WS.CHILD), SW.SHOW
    width, height = desktop.screen.area.size
    if details.x in (CW_USEDEFAULT, 0x8000):
        # Then `y` is a command. Programs pass 0 without meaning SW_HIDE, and Windows 7 shows them.
        command = details.y if overlapped and SW.HIDE < details.y <= SW.FORCEMINIMIZE else command
        details.x = details.y = 0
    if details.cx in (CW_USEDEFAULT, 0x8000):
        details.cx, details.cy = (width * 3 // 4, height * 3 // 4) if overlapped else (0, 0)
    elif details.cy == CW_USEDEFAULT:
        details.cy = height * 3 // 4 if overlapped else 0
    return command


async def create(thread: Thread, kind: WindowClass, details: CREATESTRUCT, wide: bool) -> Window | None:
    process = thread.process
    desktop = process.service(Router).desktop
    style = details.style & 0xFFFF_FFFF
    parent, owner = _parent_and_owner(desktop, details.hwndParent, style)
    command = _apply_defaults(desktop, details)
    window = Window(desktop, kind, desktop.messages.queue_of(thread), parent)
    kind.window_count += 1
    window.owner, window.instance, window.menu = owner, details.hInstance, details.hMenu
    window.style = style & ~(WS.VISIBLE | WS.MINIMIZE | WS.MAXIMIZE)
    if not window.is_child:
        window.style |= WS.CLIPSIBLINGS | (0 if style & WS.POPUP else WS.CAPTION)
    window.ex_style = with_edges(window.style, details.dwExStyle)
    window.owes_size = not style & (WS.POPUP | WS.CHILD)
    parent.children.append(window)
    placement.restack(window, HWND.BOTTOM if window.is_child else HWND.TOP)

    with thread.scratch(pack(details)) as address:
        hooks, request = process.service(Hooks), struct.pack("<2I", address, 0)
        if await hooks.call_with(thread, WH.CBT, HCBT_CREATEWND, window.handle, request):
            desktop.remove(window)
            return None
        details = pointer_to(CREATESTRUCT, process.memory, address).read()
        size = await placement.limited_size(thread, window, details.cx, details.cy)
        window.rect = window.client = window.normal_rect = placement.short_rect(details.x, details.y, *size)
        if not await send(thread, window, WM.NCCREATE, 0, address, wide):
            await _finish(thread, window)
            return None
        proposed = await send_struct(thread, window, WM.NCCALCSIZE, 0, RECT(*window.rect))
        window.client = placement.client_from(proposed, window.rect)
        if await send(thread, window, WM.CREATE, 0, address, wide) == 0xFFFF_FFFF:
            await destroy(thread, window)
            return None

    if not window.owes_size:
        await placement.send_size(thread, window)
        await placement.send_move(thread, window)
    if state := style & WS.MINIMIZE or style & WS.MAXIMIZE:
        rect = await placement.enter_state(thread, window, state)
        await placement.place(thread, window, rect, SWP.NOZORDER | SWP.NOACTIVATE | SWP.FRAMECHANGED | SWP.STATECHANGED)
    await _notify_parent(thread, window, WM.CREATE)
    if style & WS.VISIBLE and not window.destroyed:
        await placement.show(thread, window, command)
    return None if window.destroyed else window


async def destroy(thread: Thread, window: Window) -> bool:
    if window.dying:
        return True
    if await thread.process.service(Hooks).vetoes(thread, HCBT_DESTROYWND, window.handle):
        return False
    desktop, window.dying = window.desktop, True
    await _notify_parent(thread, window, WM.DESTROY)
    if window.is_child:
        await placement.show(thread, window, SW.HIDE)
    elif window.style & WS.VISIBLE:
        await placement.place(thread, window, Rect(), SWP.IN_PLACE | SWP.HIDEWINDOW)
    for other in tuple(desktop.window.children):
        if other.owner is window and other.queue is window.queue:
            await destroy(thread, other)
    await activate_another(thread, window)
    if window.contains(desktop.capture):
        await set_capture(thread, desktop, None)
    for each in (window, *window.descendants()):
        if each is window or not each.dying:
            each.dying = True
            await send(thread, each, WM.DESTROY)
    await _finish(thread, window)
    return True


async def _finish(thread: Thread, window: Window) -> None:
    window.dying = True
    for child in tuple(window.children):
        await run_on(thread, child, partial(_finish, window=child))
    await send(thread, window, WM.NCDESTROY)
    window.desktop.remove(window)


async def _notify_parent(thread: Thread, window: Window, event: int) -> None:
    if window.is_child and window.parent and not window.ex_style & WS_EX.NOPARENTNOTIFY:
        await send(thread, window.parent, WM.PARENTNOTIFY, make_long(event, window.menu), window.handle)
