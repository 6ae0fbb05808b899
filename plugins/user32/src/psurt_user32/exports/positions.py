"""Where windows are, whether they are shown, and which is active."""

from psurt.sdk import DWORD, HANDLE, POINT, RECT, UINT, WORD, Error, Process, Ptr, Struct, Thread, WinError, sizeof
from psurt_display.api import Rect
from psurt_user32.constants import HWND, SW, SWP, WS, UserError, make_long
from psurt_user32.dll import user32
from psurt_user32.model import activation, placement
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.frame import around, frame_of
from psurt_user32.model.handles import UserObject
from psurt_user32.model.routing import Router
from psurt_user32.model.window import Window

SWP_ASYNCWINDOWPOS = 0x4000
WPF_RESTORETOMAXIMIZED = 2
_RELATIVE_PLACES = (HWND.TOP, HWND.BOTTOM, HWND.TOPMOST, HWND.NOTOPMOST)


class WINDOWPLACEMENT(Struct):
    length: UINT
    flags: UINT
    showCmd: UINT
    ptMinPosition: POINT
    ptMaxPosition: POINT
    rcNormalPosition: RECT


class WINDOWINFO(Struct):
    cbSize: DWORD
    rcWindow: RECT
    rcClient: RECT
    dwStyle: DWORD
    dwExStyle: DWORD
    dwWindowStatus: DWORD
    cxWindowBorders: UINT
    cyWindowBorders: UINT
    atomWindowType: WORD
    wCreatorVersion: WORD


class Deferred(UserObject):
    invalid = UserError.INVALID_DWP_HANDLE

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.moves: list[tuple[Window, Rect, int, int]] = []


@user32.export()
async def SetWindowPos(
    thread: Thread, window: Window, after: HANDLE, x: int, y: int, width: int, height: int, flags: UINT
) -> None:
    if not flags & SWP.NOZORDER and after not in _RELATIVE_PLACES:
        Window.from_guest(thread.process, after)
    rect = placement.short_rect(x, y, width, height)
    if flags & SWP_ASYNCWINDOWPOS and window.queue.thread is not thread:
        window.queue.defer(lambda owner: placement.place(owner, window, rect, flags, after))
    else:
        await placement.place(thread, window, rect, flags, after)


@user32.export()
async def MoveWindow(thread: Thread, window: Window, x: int, y: int, width: int, height: int, repaint: bool) -> None:
    await SetWindowPos(
        thread, window, 0, x, y, width, height, SWP.NOZORDER | SWP.NOACTIVATE | SWP.NOREDRAW * (not repaint)
    )


@user32.export()
async def BringWindowToTop(thread: Thread, window: Window) -> None:
    await placement.place(thread, window, Rect(), SWP.NOMOVE | SWP.NOSIZE)


@user32.export()
def BeginDeferWindowPos(process: Process, count: int) -> Deferred:
    if count < 0:
        raise WinError(Error.INVALID_PARAMETER)
    return Deferred(process)


@user32.export()
def DeferWindowPos(
    batch: Deferred, window: Window, after: HANDLE, x: int, y: int, width: int, height: int, flags: UINT
) -> Deferred:
    batch.moves.append((window, placement.short_rect(x, y, width, height), flags, after))
    return batch


@user32.export()
async def EndDeferWindowPos(thread: Thread, batch: Deferred) -> None:
    batch.release()
    for move in batch.moves:
        await placement.place(thread, *move)


@user32.export()
async def ShowWindow(thread: Thread, window: Window, command: UINT) -> bool:
    if command > SW.FORCEMINIMIZE:
        raise WinError(Error.INVALID_PARAMETER)
    return await placement.show(thread, window, command)


@user32.export()
def ShowWindowAsync(window: Window, command: UINT) -> None:
    window.queue.defer(lambda owner: placement.show(owner, window, command))


@user32.export()
async def CloseWindow(thread: Thread, window: Window) -> None:
    await placement.show(thread, window, SW.MINIMIZE)


@user32.export()
async def OpenIcon(thread: Thread, window: Window) -> bool:
    return window.minimized and await placement.show(thread, window, SW.SHOWNORMAL)


@user32.export()
def IsIconic(window: Window) -> bool:
    return window.minimized


@user32.export()
def IsZoomed(window: Window) -> bool:
    return bool(window.style & WS.MAXIMIZE)


@user32.export()
def GetWindowPlacement(window: Window, result: Ptr[WINDOWPLACEMENT]) -> None:
    command = SW.SHOWMINIMIZED if window.minimized else SW.MAXIMIZE if IsZoomed(window) else SW.SHOWNORMAL
    flags = WPF_RESTORETOMAXIMIZED * (window.restores_to_maximized or IsZoomed(window))
    unset = POINT(-1, -1)
    result.write(WINDOWPLACEMENT(sizeof(WINDOWPLACEMENT), flags, command, unset, unset, RECT(*window.normal_rect)))


@user32.export()
async def SetWindowPlacement(thread: Thread, window: Window, wanted: WINDOWPLACEMENT) -> None:
    if wanted.length != sizeof(WINDOWPLACEMENT):
        raise WinError(Error.INVALID_PARAMETER)
    area = Rect.of(wanted.rcNormalPosition)
    window.normal_rect = placement.short_rect(area.left, area.top, *area.size)
    if not window.style & (WS.MINIMIZE | WS.MAXIMIZE):
        await placement.place(thread, window, window.normal_rect, SWP.NOZORDER | SWP.NOACTIVATE)
    await placement.show(thread, window, wanted.showCmd)


@user32.export()
def GetWindowInfo(window: Window, result: Ptr[WINDOWINFO]) -> None:
    areas, side = (RECT(*window.screen_rect), RECT(*window.screen_client)), window.frame.right
    styles = window.style, window.ex_style, window.desktop.foreground is window
    result.write(WINDOWINFO(result.read().cbSize, *areas, *styles, side, side, window.kind.atom, 0x400))


@user32.export()
def GetWindowRect(window: Window, result: Ptr[RECT]) -> bool:
    result.write_optional(RECT(*window.screen_rect))
    return bool(result)


@user32.export()
def GetClientRect(window: Window, result: Ptr[RECT]) -> bool:
    result.write_optional(RECT(*window.client_area))
    return bool(result)


@user32.export()
def ClientToScreen(window: Window, point: Ptr[POINT]) -> None:
    MapWindowPoints(window, None, point, 1)


@user32.export()
def ScreenToClient(window: Window, point: Ptr[POINT]) -> None:
    MapWindowPoints(None, window, point, 1)


@user32.export()
def MapWindowPoints(source: Window | None, target: Window | None, points: Ptr[POINT], count: UINT) -> DWORD:
    x, y = source.to_screen(0, 0) if source else (0, 0)
    x, y = target.from_screen(x, y) if target else (x, y)
    for index, point in enumerate(points.read_array(count)):
        points[index].write(POINT(point.x + x, point.y + y))
    return make_long(x, y)


@user32.export()
def AdjustWindowRect(area: Ptr[RECT], style: DWORD, has_menu: bool) -> None:
    AdjustWindowRectEx(area, style, has_menu, 0)


@user32.export()
def AdjustWindowRectEx(area: Ptr[RECT], style: DWORD, has_menu: bool, ex_style: DWORD) -> None:
    area.write(RECT(*around(Rect.of(area.read()), frame_of(style, ex_style, has_menu))))


def _if_ours(thread: Thread, window: Window | None) -> Window | None:
    """A thread sees only the focus and the capture of its own windows, and those of threads attached to it."""
    return window if window and window.desktop.messages.queue_of(thread) in window.queue.attached else None


@user32.export()
def GetForegroundWindow(desktop: Desktop) -> Window | None:
    return desktop.foreground


@user32.export()
async def SetForegroundWindow(thread: Thread, window: Window) -> bool:
    return not window.is_child and window.is_top_level and await activation.activate(thread, window.desktop, window)


@user32.export()
async def SwitchToThisWindow(thread: Thread, window: Window, by_keyboard: bool) -> None:
    await OpenIcon(thread, window)
    await SetForegroundWindow(thread, window)


@user32.export(inert="a process's own windows may always come to the front")
def AllowSetForegroundWindow(process_id: DWORD) -> None:
    pass


@user32.export(inert="no other program can take the foreground from inside psurt")
def LockSetForegroundWindow(code: UINT) -> None:
    pass


@user32.export()
def GetActiveWindow(thread: Thread, desktop: Desktop) -> Window | None:
    return _if_ours(thread, desktop.foreground)


@user32.export()
async def SetActiveWindow(thread: Thread, desktop: Desktop, window: Window | None) -> Window | None:
    previous = GetActiveWindow(thread, desktop)
    if window and (window.is_child or not window.is_top_level):
        return previous
    if not _if_ours(thread, window or previous):
        return None
    return previous if await activation.activate(thread, desktop, window) else None


@user32.export()
def GetFocus(thread: Thread, desktop: Desktop) -> Window | None:
    return _if_ours(thread, desktop.focus)


@user32.export()
async def SetFocus(thread: Thread, desktop: Desktop, window: Window | None) -> Window | None:
    if window and not (window.parent and _if_ours(thread, window)):
        raise WinError(Error.ACCESS_DENIED)
    return await activation.set_focus(thread, desktop, window) if window or GetFocus(thread, desktop) else None


@user32.export()
def GetCapture(thread: Thread, desktop: Desktop) -> Window | None:
    return _if_ours(thread, desktop.capture)


@user32.export()
async def SetCapture(thread: Thread, desktop: Desktop, window: Window | None) -> Window | None:
    if not _if_ours(thread, window or desktop.capture):
        return None
    return await activation.set_capture(thread, desktop, window)


@user32.export()
async def ReleaseCapture(thread: Thread, router: Router) -> None:
    await SetCapture(thread, router.desktop, None)


@user32.export()
def AttachThreadInput(desktop: Desktop, first_id: DWORD, second_id: DWORD, attach: bool) -> None:
    first, second = map(desktop.messages.queue_by_id, (first_id, second_id))
    if not (first and second) or first is second or not (attach or second in first.attached):
        raise WinError(Error.INVALID_PARAMETER)
    if attach:
        group = first.attached | second.attached
        for queue in group:
            queue.attached = group
    else:
        first.attached.discard(first)
        first.attached = {first}
