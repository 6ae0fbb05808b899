"""What `DefWindowProc` does."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from psurt.sdk import RECT, Charset, Thread, pointer_to
from psurt_display.api import Rect
from psurt_gdi32.api import DeviceContext
from psurt_user32.constants import CS, HT, SC, SW, SWP, VK, WM, WS, make_long, split_long
from psurt_user32.model import lifetime, painting, placement
from psurt_user32.model.activation import set_capture, set_focus
from psurt_user32.model.colors import SystemBrushes
from psurt_user32.model.composition import GCS_RESULTSTR, Composer, utf16_units
from psurt_user32.model.cursor import IDC_ARROW, Cursor
from psurt_user32.model.frame import within
from psurt_user32.model.hooks import HCBT_SYSCOMMAND, Hooks
from psurt_user32.model.icons import Icon
from psurt_user32.model.routing import KF_ALTDOWN
from psurt_user32.model.sending import send
from psurt_user32.model.translation import to_unicode
from psurt_user32.model.window import Window
from psurt_user32.structs import CREATESTRUCT, WINDOWPOS

_MA_ACTIVATE = 1
_SYSTEM_COMMANDS = {SC.MINIMIZE: SW.MINIMIZE, SC.MAXIMIZE: SW.MAXIMIZE, SC.RESTORE: SW.RESTORE}


class Call(NamedTuple):
    thread: Thread
    charset: Charset
    window: Window
    number: int
    wparam: int
    lparam: int

    async def to_parent(self) -> int:
        if self.window.is_child and self.window.parent:
            return await send(self.thread, self.window.parent, self.number, self.wparam, self.lparam)
        return 0


async def _create(call: Call) -> int:
    memory = call.thread.process.memory
    if call.lparam and (name := pointer_to(CREATESTRUCT, memory, call.lparam).read().lpszName) > 0xFFFF:
        call.window.text = call.charset.read(memory, name)
    return 1


async def _set_text(call: Call) -> int:
    if 0 < call.lparam <= 0xFFFF:
        return 0
    call.window.text = call.charset.read(call.thread.process.memory, call.lparam) if call.lparam else ""
    call.window.desktop.refresh(call.window)
    return 1


async def _get_text(call: Call) -> int:
    return call.lparam and call.charset.write(call.thread.process.memory, call.lparam, call.window.text, call.wparam)


async def _get_text_length(call: Call) -> int:
    return call.charset.length(call.window.text)


async def _calculate_client(call: Call) -> None:
    area = pointer_to(RECT, call.thread.process.memory, call.lparam)
    if area:
        outer = Rect.of(area.read())
        area.write(RECT(*(Rect.at(*outer[:2], 0, 0) if call.window.minimized else within(outer, call.window.frame))))


async def _hit_test(call: Call) -> int:
    window, (x, y) = call.window, split_long(call.lparam)
    if window.screen_client.holds(x, y):
        return HT.CLIENT
    if not window.screen_rect.holds(x, y):
        return HT.NOWHERE
    inside_frame = window.screen_rect.grown(-window.frame.right, -window.frame.right).holds(x, y)
    return HT.CAPTION if inside_frame else HT.BORDER


async def _position_changing(call: Call) -> None:
    pointer = pointer_to(WINDOWPOS, call.thread.process.memory, call.lparam)
    position = pointer.read()
    if not position.flags & SWP.NOSIZE:
        position.cx, position.cy = await placement.limited_size(call.thread, call.window, position.cx, position.cy)
        pointer.write(position)


async def _position_changed(call: Call) -> None:
    flags = pointer_to(WINDOWPOS, call.thread.process.memory, call.lparam).read().flags
    if not flags & SWP.NOCLIENTMOVE:
        await placement.send_move(call.thread, call.window)
    if not flags & SWP.NOCLIENTSIZE or flags & SWP.STATECHANGED:
        await placement.send_size(call.thread, call.window)


async def _activate(call: Call) -> None:
    if call.wparam & 0xFFFF and not call.window.minimized:
        await set_focus(call.thread, call.window.desktop, call.window)


async def _mouse_activate(call: Call) -> int:
    return await call.to_parent() or _MA_ACTIVATE


async def _paint(call: Call) -> None:
    await painting.erase(call.thread, call.window)
    painting.validate(call.window)


async def _erase(call: Call) -> int:
    process = call.thread.process
    brush = process.service(SystemBrushes).resolve(call.window.kind.background)
    dc, host = DeviceContext.find(process, call.wparam), call.window.host
    if dc and brush and not (host and host.accelerated):
        dc.fill(dc.clip_box(), brush)
    return brush is not None


async def _set_redraw(call: Call) -> None:
    if not call.window.is_top_level:
        call.window.style = call.window.style & ~WS.VISIBLE | WS.VISIBLE * bool(call.wparam)
    if not call.wparam:
        painting.validate(call.window)


async def _close(call: Call) -> None:
    if call.window.queue.thread is call.thread and call.window.parent:
        await lifetime.destroy(call.thread, call.window)


async def _system_command(call: Call) -> None:
    command = call.wparam & 0xFFF0
    if await call.thread.process.service(Hooks).vetoes(call.thread, HCBT_SYSCOMMAND, call.wparam, call.lparam):
        return
    if command == SC.CLOSE:
        await send(call.thread, call.window, WM.CLOSE)
    elif command in _SYSTEM_COMMANDS:
        await placement.show(call.thread, call.window, _SYSTEM_COMMANDS[command])


async def _system_key(call: Call) -> None:
    root = call.window.root
    if call.wparam == VK.F4 and call.lparam & KF_ALTDOWN and not root.kind.style & CS.NOCLOSE:
        root.desktop.messages.post(root.handle, WM.SYSCOMMAND, SC.CLOSE, 0)


async def _set_cursor(call: Call) -> int:
    if await call.to_parent():
        return 1
    process = call.thread.process
    cursor, target = process.service(Cursor), Window.find(process, call.wparam)
    if call.lparam & 0xFFFF != HT.CLIENT:
        cursor.set_shape(cursor.system_shape(IDC_ARROW, is_cursor=True))
    elif target and (shape := Icon.find(process, target.kind.cursor)):
        cursor.set_shape(shape)
    return 0


async def _right_click(call: Call) -> None:
    point = make_long(*call.window.to_screen(*split_long(call.lparam)))
    await send(call.thread, call.window, WM.CONTEXTMENU, call.window.handle, point)


async def _cancel_mode(call: Call) -> None:
    if call.window.desktop.capture is call.window:
        await set_capture(call.thread, call.window.desktop, None)


async def _get_icon(call: Call) -> int:
    return call.window.icons[call.wparam == 1]


async def _set_icon(call: Call) -> int:
    previous, call.window.icons[call.wparam == 1] = await _get_icon(call), call.lparam
    call.window.desktop.refresh(call.window)
    return previous


async def _composition(call: Call) -> None:
    composer = call.thread.process.service(Composer)
    if context := composer.context_of(call.window):
        composer.show_in_title(context.text)
        for unit in utf16_units(context.result) if call.lparam & GCS_RESULTSTR else ():
            await send(call.thread, call.window, WM.IME_CHAR, unit, 1)


async def _composed_character(call: Call) -> None:
    character = call.wparam if call.charset.wide else to_unicode(call.window.queue, WM.IME_CHAR, call.wparam)
    call.window.desktop.messages.post(call.window.handle, WM.CHAR, character or 0, call.lparam)


async def _agree(call: Call) -> int:
    return 1


async def _character_set(call: Call) -> int:
    return 1 + call.window.procedure.wide


HANDLERS: dict[int, Callable[[Call], Awaitable[int | None]]] = {
    WM.NCCREATE: _create,
    WM.SETTEXT: _set_text,
    WM.GETTEXT: _get_text,
    WM.GETTEXTLENGTH: _get_text_length,
    WM.NCCALCSIZE: _calculate_client,
    WM.NCHITTEST: _hit_test,
    WM.WINDOWPOSCHANGING: _position_changing,
    WM.WINDOWPOSCHANGED: _position_changed,
    WM.ACTIVATE: _activate,
    WM.MOUSEACTIVATE: _mouse_activate,
    WM.PAINT: _paint,
    WM.ERASEBKGND: _erase,
    WM.SETREDRAW: _set_redraw,
    WM.CLOSE: _close,
    WM.SYSCOMMAND: _system_command,
    WM.SYSKEYDOWN: _system_key,
    WM.SETCURSOR: _set_cursor,
    WM.RBUTTONUP: _right_click,
    WM.CANCELMODE: _cancel_mode,
    WM.GETICON: _get_icon,
    WM.SETICON: _set_icon,
    WM.IME_COMPOSITION: _composition,
    WM.IME_CHAR: _composed_character,
    WM.NOTIFYFORMAT: _character_set,
    **dict.fromkeys((WM.NCACTIVATE, WM.QUERYOPEN, WM.QUERYENDSESSION), _agree),
    **dict.fromkeys((WM.MOUSEWHEEL, WM.MOUSEHWHEEL, WM.CONTEXTMENU), Call.to_parent),
}
