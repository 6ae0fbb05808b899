"""Moving, sizing, stacking and showing windows, with Windows' order of messages."""

from psurt.sdk import POINT, RECT, Thread, pack
from psurt_display.api import Rect
from psurt_user32.constants import CS, HWND, SW, SWP, WM, WS, WS_EX, make_long
from psurt_user32.model.activation import activate, activate_another, move_focus
from psurt_user32.model.frame import SMALLEST_WINDOW
from psurt_user32.model.hooks import HCBT_MINMAX, Hooks
from psurt_user32.model.painting import erase, invalidate, validate
from psurt_user32.model.sending import run_on, send, send_struct
from psurt_user32.model.window import Window
from psurt_user32.structs import MINMAXINFO, NCCALCSIZE_PARAMS, WINDOWPOS

SIZE_RESTORED, SIZE_MINIMIZED, SIZE_MAXIMIZED = range(3)
_MINIMIZED_RECT = Rect.at(-32000, -32000, 160, 28)
_MINIMIZING = (SW.SHOWMINIMIZED, SW.MINIMIZE, SW.SHOWMINNOACTIVE, SW.FORCEMINIMIZE)
_QUIET = (SW.SHOWNOACTIVATE, SW.SHOWNA, SW.HIDE, *_MINIMIZING)


def short_rect(x: int, y: int, width: int, height: int) -> Rect:
    """Windows keeps positions and sizes within 16 bits."""
    x, y = (max(-0x8000, min(value, 0x7FFF)) for value in (x, y))
    return Rect.at(x, y, max(0, min(width, 0x7FFF)), max(0, min(height, 0x7FFF)))


def has_size_limits(window: Window) -> bool:
    return bool(window.style & WS.THICKFRAME or not window.style & (WS.POPUP | WS.CHILD))


async def size_limits(thread: Thread, window: Window) -> MINMAXINFO:
    assert window.parent
    (width, height), side = window.parent.client_size, window.frame.right
    screen = window.desktop.screen.mode
    smallest = SMALLEST_WINDOW if window.style & WS.CAPTION else (2 * side, 2 * side)
    limits = MINMAXINFO(
        ptMaxSize=POINT(width + 2 * side, height + 2 * side),
        ptMaxPosition=POINT(-side, -side),
        ptMinTrackSize=POINT(*smallest),
        # The host's screen may well be larger than the guest's.
        ptMaxTrackSize=POINT(max(screen.width + 20, 8192), max(screen.height + 20, 8192)),
    )
    return await send_struct(thread, window, WM.GETMINMAXINFO, 0, limits)


async def limited_size(thread: Thread, window: Window, width: int, height: int) -> tuple[int, int]:
    if not has_size_limits(window) or window.minimized:
        return width, height
    limits = await size_limits(thread, window)
    least, most = limits.ptMinTrackSize, limits.ptMaxTrackSize
    return max(min(width, most.x), least.x), max(min(height, most.y), least.y)


async def send_size(thread: Thread, window: Window) -> None:
    state = SIZE_MINIMIZED if window.minimized else SIZE_MAXIMIZED if window.style & WS.MAXIMIZE else SIZE_RESTORED
    await send(thread, window, WM.SIZE, state, make_long(*window.client_size))


async def send_move(thread: Thread, window: Window) -> None:
    await send(thread, window, WM.MOVE, 0, make_long(window.client.left, window.client.top))


def client_from(proposed: RECT, rect: Rect) -> Rect:
    """A window's answer to `WM_NCCALCSIZE`, kept inside it."""
    client = Rect.of(proposed) & rect
    return Rect.at(rect.left, rect.top, 0, 0) if client.empty else client


def restack(window: Window, after: int) -> None:
    assert window.parent
    siblings = window.parent.children
    other = next((each for each in siblings if each.handle == after), None)
    if window.is_top_level and after in (HWND.TOPMOST, HWND.NOTOPMOST, HWND.BOTTOM):
        window.ex_style = window.ex_style & ~WS_EX.TOPMOST | WS_EX.TOPMOST * (after == HWND.TOPMOST)
    if other is not window:
        siblings.remove(window)
        siblings.insert(siblings.index(other) + 1 if other else len(siblings) * (after == HWND.BOTTOM), window)
    siblings.sort(key=lambda each: not each.ex_style & WS_EX.TOPMOST)


async def place(thread: Thread, window: Window, rect: Rect, flags: int, after: int = HWND.TOP) -> None:
    """`SetWindowPos`."""
    if window.queue.thread is not thread and window.parent:
        await run_on(thread, window, lambda owner: place(owner, window, rect, flags, after))
        return
    if window.destroyed or not window.parent:
        return
    position = WINDOWPOS(window.handle, after, rect.left, rect.top, *rect.size, flags)
    if not flags & SWP.NOSENDCHANGING:
        position = await send_struct(thread, window, WM.WINDOWPOSCHANGING, 0, position)
    flags, old, old_client = position.flags, window.rect, window.client
    corner = old[:2] if flags & SWP.NOMOVE else (position.x, position.y)
    new = short_rect(*corner, *(old.size if flags & SWP.NOSIZE else (position.cx, position.cy)))
    flags |= SWP.NOSIZE * (new.size == old.size) | SWP.NOMOVE * (new[:2] == old[:2])
    flags &= ~(SWP.SHOWWINDOW if window.style & WS.VISIBLE else SWP.HIDEWINDOW)
    position = WINDOWPOS(window.handle, position.hwndInsertAfter, new.left, new.top, *new.size, flags)

    client = old_client.moved(new.left - old.left, new.top - old.top)
    if flags & (SWP.NOSIZE | SWP.FRAMECHANGED) != SWP.NOSIZE:
        with thread.scratch(pack(position)) as address:
            sizes = NCCALCSIZE_PARAMS(RECT(*new), RECT(*old), RECT(*old_client), address)
            client = client_from((await send_struct(thread, window, WM.NCCALCSIZE, 1, sizes))._proposed, new)
    if window.destroyed:
        return
    flags |= SWP.NOCLIENTSIZE * (client.size == old_client.size) | SWP.NOCLIENTMOVE * (client[:2] == old_client[:2])
    if not flags & SWP.NOZORDER:
        before = list(window.parent.children), window.ex_style
        restack(window, position.hwndInsertAfter)
        flags |= SWP.NOZORDER * (before == (window.parent.children, window.ex_style))
    _commit(window, new, client, flags)

    if window.is_top_level and window.visible and not flags & SWP.NOACTIVATE and not window.is_child:
        await activate(thread, window.desktop, window)
    if window.visible and window.is_top_level and flags & SWP.SHOWWINDOW and not flags & SWP.NOREDRAW:
        await send(thread, window, WM.NCPAINT, 1)
        window.needs_erasing = await erase(thread, window)
    unchanged = SWP.NOSIZE | SWP.NOMOVE | SWP.NOZORDER | SWP.NOCLIENTSIZE | SWP.NOCLIENTMOVE
    if flags & (unchanged | SWP.SHOWWINDOW | SWP.HIDEWINDOW | SWP.FRAMECHANGED) != unchanged:
        position.flags = flags
        await send_struct(thread, window, WM.WINDOWPOSCHANGED, 0, position)
    if flags & SWP.HIDEWINDOW:
        await activate_another(thread, window)


def _commit(window: Window, rect: Rect, client: Rect, flags: int) -> None:
    assert window.parent
    old, old_size = window.rect, window.client_size
    window.rect, window.client = rect, client
    if not window.style & (WS.MINIMIZE | WS.MAXIMIZE):
        window.normal_rect = rect
    window.style = (window.style | WS.VISIBLE * bool(flags & SWP.SHOWWINDOW)) & ~(
        WS.VISIBLE * bool(flags & SWP.HIDEWINDOW)
    )
    window.invalid_area &= window.client_area
    for each in (window, *window.descendants()):
        if not each.visible or window.minimized or each.invalid_area.empty:
            validate(each)
    window.desktop.refresh(window.root)
    if flags & SWP.NOREDRAW:
        return
    wider, taller = client.width - old_size[0], client.height - old_size[1]
    redraws = (wider and window.kind.style & CS.HREDRAW) or (taller and window.kind.style & CS.VREDRAW)
    moved_in_parent = rect != old and not window.is_top_level
    if flags & (SWP.SHOWWINDOW | SWP.FRAMECHANGED) or redraws or wider > 0 or taller > 0 or moved_in_parent:
        invalidate(window)
    if not window.is_top_level and (flags & SWP.HIDEWINDOW or (moved_in_parent and window.visible)):
        invalidate(window.parent, old)


async def show(thread: Thread, window: Window, command: int) -> bool:
    """`ShowWindow`. It returns whether the window was visible."""
    was_visible = bool(window.style & WS.VISIBLE)
    if window.queue.thread is not thread and window.parent:
        return bool(await run_on(thread, window, lambda owner: show(owner, window, command)))
    state = old_state = window.style & (WS.MINIMIZE | WS.MAXIMIZE)
    if command in _MINIMIZING:
        state = WS.MINIMIZE
    elif command == SW.MAXIMIZE:
        state = WS.MAXIMIZE
    elif command in (SW.SHOWNORMAL, SW.RESTORE, SW.SHOWDEFAULT, SW.SHOWNOACTIVATE):
        state = WS.MAXIMIZE if window.minimized and window.restores_to_maximized else 0
    showing = command != SW.HIDE
    if not window.parent or (showing == was_visible and state == old_state):
        return was_visible

    rect, flags = window.rect, SWP.NOSIZE | SWP.NOMOVE
    if state != old_state and not await thread.process.service(Hooks).vetoes(
        thread, HCBT_MINMAX, window.handle, command
    ):
        if window.minimized and not await send(thread, window, WM.QUERYOPEN):
            return was_visible
        rect, flags = await enter_state(thread, window, state), SWP.FRAMECHANGED | SWP.STATECHANGED
    if showing != was_visible and not flags & SWP.STATECHANGED:
        await send(thread, window, WM.SHOWWINDOW, showing)
    if command in _QUIET or window.is_child:
        flags |= SWP.NOACTIVATE | SWP.NOZORDER
    if window.ex_style & WS_EX.NOACTIVATE:
        flags |= SWP.NOACTIVATE
    await place(thread, window, rect, flags | (SWP.SHOWWINDOW if showing else SWP.HIDEWINDOW))
    if window.minimized:
        await activate_another(thread, window)
    elif old_state & WS.MINIMIZE and window.desktop.foreground is window:
        await move_focus(thread, window.desktop, window)
    if showing and window.owes_size:
        window.owes_size = False
        await send_size(thread, window)
        await send_move(thread, window)
    return was_visible


async def enter_state(thread: Thread, window: Window, state: int) -> Rect:
    """Marks it minimized, maximized or neither, and returns where it then belongs."""
    window.restores_to_maximized = state == WS.MINIMIZE and bool(window.style & WS.MAXIMIZE)
    window.style = window.style & ~(WS.MINIMIZE | WS.MAXIMIZE) | state
    if state == WS.MINIMIZE:
        return _MINIMIZED_RECT
    if window.desktop.exclusive is window:
        return window.desktop.screen.area
    if state == WS.MAXIMIZE:
        limits = await size_limits(thread, window)
        return short_rect(limits.ptMaxPosition.x, limits.ptMaxPosition.y, limits.ptMaxSize.x, limits.ptMaxSize.y)
    return window.normal_rect


async def report_position(thread: Thread, window: Window) -> None:
    """Tells a window of a change that was made without asking it."""
    position = WINDOWPOS(window.handle, 0, *window.rect[:2], *window.rect.size, SWP.NOZORDER | SWP.NOACTIVATE)
    invalidate(window)
    await send_struct(thread, window, WM.WINDOWPOSCHANGED, 0, position)
