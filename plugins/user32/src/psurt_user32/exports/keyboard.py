"""Key state, layouts, characters, accelerators and made-up input."""

import struct
from typing import Annotated

from psurt.sdk import (
    BYTE,
    DWORD,
    HANDLE,
    LONG,
    SHORT,
    UINT,
    WORD,
    Charset,
    Error,
    Length,
    Memory,
    Name,
    NameOrId,
    Pointer,
    Private,
    Process,
    Ptr,
    Struct,
    TextBuffer,
    Thread,
    WinError,
    sizeof,
)
from psurt_display.api import KeyEvent
from psurt_kernel32.api.system import Resources
from psurt_user32.constants import QS, VK, WM, UserError, make_long
from psurt_user32.dll import CHECKED, user32
from psurt_user32.exports.mouse import mouse_event
from psurt_user32.model.clock import ticks
from psurt_user32.model.composition import utf16_units
from psurt_user32.model.handles import UserObject
from psurt_user32.model.layouts import EXTENDED, Layout, either_side, left_side, message_scan
from psurt_user32.model.menus import Menu
from psurt_user32.model.queue import DOWN, Message, Messages
from psurt_user32.model.routing import KF_ALTDOWN, Router
from psurt_user32.model.sending import send
from psurt_user32.model.window import Window
from psurt_user32.structs import MSG

MAPVK_VK_TO_VSC, MAPVK_VSC_TO_VK, MAPVK_VK_TO_CHAR, MAPVK_VSC_TO_VK_EX, MAPVK_VK_TO_VSC_EX = range(5)
KEYEVENTF_EXTENDEDKEY, KEYEVENTF_KEYUP, KEYEVENTF_UNICODE, KEYEVENTF_SCANCODE = 1, 2, 4, 8
INPUT_MOUSE, INPUT_KEYBOARD = 0, 1
FVIRTKEY, FSHIFT, FCONTROL, FALT = 0x1, 0x4, 0x8, 0x10
RT_ACCELERATOR = 9
_E0, _MODIFIER_BITS = 0xE000, 0xF
_EITHER_SIDE = 1 << 25  # for GetKeyNameText


class ACCEL(Struct):
    fVirt: BYTE
    key: WORD
    cmd: WORD


class INPUT(Struct):
    type: DWORD
    _details: Annotated[bytes, Length(24)]


class Accelerators(UserObject):
    invalid = UserError.INVALID_ACCEL_HANDLE

    def __init__(self, process: Process, entries: list[ACCEL]) -> None:
        super().__init__(process)
        self.entries = entries


@user32.export()
def GetKeyState(thread: Thread, messages: Messages, key: Private[BYTE]) -> Private[SHORT]:
    state = messages.queue_of(thread).keys[key]
    return state & 1 | -DOWN * (state >= DOWN)


@user32.export()
def GetAsyncKeyState(router: Router, key: Private[UINT]) -> Private[SHORT]:
    if key > 0xFF:
        raise WinError(Error.INVALID_PARAMETER)
    router.process.loop.poll()
    pressed = key in router.pressed
    router.pressed.discard(key)
    return pressed | -0x8000 * (router.desktop.messages.keys[key] >= DOWN)


@user32.export(errors=CHECKED)
def GetKeyboardState(thread: Thread, messages: Messages, result: Pointer) -> None:
    thread.process.memory.write(result, messages.queue_of(thread).keys)


@user32.export(errors=CHECKED)
def SetKeyboardState(thread: Thread, messages: Messages, keys: Pointer) -> None:
    messages.queue_of(thread).keys[:] = thread.process.memory.read(keys, 256)


@user32.export()
def TranslateMessage(thread: Thread, messages: Messages, layout: Layout, message: MSG) -> bool:
    if message.message not in (WM.KEYDOWN, WM.SYSKEYDOWN):
        return message.message in (WM.KEYUP, WM.SYSKEYUP)
    queue, last = messages.queue_of(thread), messages.queue_of(thread).last
    text = last.text if (last.wparam, last.lparam) == (message.wParam, message.lParam) else ""
    window, number = Window.find(thread.process, message.hwnd), message.message + WM.CHAR - WM.KEYDOWN
    for unit in utf16_units(text or layout.typed(message.wParam, queue.keys)):
        # On a Mac, Option types characters.
        queue.post(Message(window, WM.CHAR if text > "~" else number, unit, message.lParam, QS.POSTED | QS.KEY))
    return True


@user32.export(text_variants=True)
def MapVirtualKey(layout: Layout, code: Private[UINT], kind: UINT) -> Private[UINT]:
    if kind in (MAPVK_VK_TO_VSC, MAPVK_VK_TO_VSC_EX):
        scan = layout.scan_of(code)
        return scan & ~EXTENDED | _E0 * (scan >= EXTENDED and kind == MAPVK_VK_TO_VSC_EX)
    if kind == MAPVK_VK_TO_CHAR:
        return ord(layout.label(code) or "\0")
    if kind not in (MAPVK_VSC_TO_VK, MAPVK_VSC_TO_VK_EX) or code & ~0x7F not in (0, _E0):
        return 0
    key = layout.key_of(code & 0x7F | EXTENDED * (code >= _E0))
    return either_side(key) if kind == MAPVK_VSC_TO_VK else key


@user32.export(text_variants=True)
def MapVirtualKeyEx(layout: Layout, code: Private[UINT], kind: UINT, handle: HANDLE) -> Private[UINT]:
    return MapVirtualKey(layout, code, kind)


@user32.export(wide=True)
def ToUnicode(
    layout: Layout,
    memory: Memory,
    key: Private[UINT],
    scan: Private[UINT],
    keys: Pointer,
    buffer: TextBuffer,
    flags: UINT,
) -> int:
    text = layout.typed(key, memory.read(keys, 256)) if keys and not scan & 0x8000 else ""
    if not buffer.address or not buffer.capacity:
        return 0
    memory.write(buffer.address, buffer.charset.terminated(text)[: 2 * buffer.capacity])
    return len(text)


@user32.export(wide=True)
def ToUnicodeEx(
    layout: Layout,
    memory: Memory,
    key: Private[UINT],
    scan: Private[UINT],
    keys: Pointer,
    buffer: TextBuffer,
    flags: UINT,
    handle: HANDLE,
) -> int:
    return ToUnicode(layout, memory, key, scan, keys, buffer, flags)


@user32.export()
def ToAscii(
    layout: Layout,
    memory: Memory,
    key: Private[UINT],
    scan: Private[UINT],
    keys: Pointer,
    result: Ptr[WORD],
    flags: UINT,
) -> int:
    if text := layout.typed(key, memory.read(keys, 256)) if keys and not scan & 0x8000 else "":
        result.write(ord(text))
    return len(text)


@user32.export()
def ToAsciiEx(
    layout: Layout,
    memory: Memory,
    key: Private[UINT],
    scan: Private[UINT],
    keys: Pointer,
    result: Ptr[WORD],
    flags: UINT,
    handle: HANDLE,
) -> int:
    return ToAscii(layout, memory, key, scan, keys, result, flags)


@user32.export(text_variants=True)
def VkKeyScan(layout: Layout, charset: Charset, character: Private[WORD]) -> Private[SHORT]:
    return layout.stroke_for(chr(character if charset.wide else character & 0xFF))


@user32.export(text_variants=True)
def VkKeyScanEx(layout: Layout, charset: Charset, character: Private[WORD], handle: HANDLE) -> Private[SHORT]:
    return VkKeyScan(layout, charset, character)


@user32.export(text_variants=True)
def GetKeyNameText(layout: Layout, lparam: Private[LONG], buffer: TextBuffer) -> Private[int]:
    scan = message_scan(lparam >> 16 & 0x7F | EXTENDED * (lparam >> 24 & 1))
    if lparam & _EITHER_SIDE and (key := either_side(layout.key_of(scan))) in (VK.SHIFT, VK.CONTROL):
        scan = layout.scan_of(key)
    return buffer.write(layout.name_of(scan))


@user32.export()
def GetKeyboardType(layout: Layout, what: int) -> int:
    return {0: 7, 1: 2, 2: 12}.get(what, 0) if layout.language == 0x411 else {0: 4, 2: 12}.get(what, 0)


@user32.export()
def GetKeyboardLayout(layout: Layout, thread_id: DWORD) -> HANDLE:
    return layout.handle


@user32.export()
def GetKeyboardLayoutList(layout: Layout, capacity: int, result: Ptr[HANDLE]) -> int:
    if capacity > 0:
        result.write_optional(layout.handle)
    return 1


@user32.export(text_variants=True, errors=CHECKED)
def GetKeyboardLayoutName(layout: Layout, memory: Memory, charset: Charset, result: Pointer) -> None:
    charset.write(memory, result, f"{layout.language:08X}")


@user32.export(text_variants=True)
def LoadKeyboardLayout(layout: Layout, name: Name, flags: UINT) -> HANDLE:
    return layout.handle  # as for any layout that is not installed


@user32.export()
def ActivateKeyboardLayout(layout: Layout, handle: HANDLE, flags: UINT) -> HANDLE:
    if handle not in (0, 1, layout.handle, layout.language):  # the first two are the previous and the next
        raise WinError(Error.INVALID_HANDLE)
    return layout.handle


@user32.export()
def keybd_event(
    router: Router, layout: Layout, key: Private[BYTE], code: Private[WORD], flags: DWORD, extra: DWORD
) -> None:
    deliver, down = router.desktop.input.deliver, not flags & KEYEVENTF_KEYUP
    extended = EXTENDED * (flags & KEYEVENTF_EXTENDEDKEY)
    if flags & KEYEVENTF_UNICODE:
        if down and (focus := router.desktop.focus):
            focus.queue.add_input(Message(focus, WM.KEYDOWN, VK.PACKET, 1, QS.KEY, text=chr(code)))
            focus.queue.add_input(Message(focus, WM.KEYUP, VK.PACKET, 0xC000_0001, QS.KEY))
    elif flags & KEYEVENTF_SCANCODE:
        deliver(KeyEvent(message_scan(code & 0x7F | extended), down))
    else:
        key = left_side(key) + (key in (VK.CONTROL, VK.MENU) and bool(extended))
        deliver(
            KeyEvent(
                message_scan(code & 0x7F | extended) if code & 0x7F else layout.scan_of(key) | extended, down, key=key
            )
        )


@user32.export(errors=CHECKED)
def SendInput(router: Router, layout: Layout, count: UINT, inputs: Ptr[INPUT], size: int) -> UINT:
    if size != sizeof(INPUT) or not count:
        raise WinError(Error.INVALID_PARAMETER)
    for each in inputs.read_array(count):
        if each.type == INPUT_MOUSE:
            x, y, data, flags = struct.unpack_from("<3iI", each._details)
            mouse_event(router, flags, x, y, data, 0)
        elif each.type == INPUT_KEYBOARD:
            key, code, flags = struct.unpack_from("<BxHI", each._details)
            keybd_event(router, layout, key, code, flags, 0)
        else:
            raise WinError(Error.CALL_NOT_IMPLEMENTED)
    return count


@user32.export(errors=CHECKED)
def GetLastInputInfo(router: Router, memory: Memory, result: Pointer) -> None:
    if memory.u32(result) != 8:
        raise WinError(Error.INVALID_PARAMETER)
    memory.set_u32(result + 4, ticks(router.process, router.last_input or router.process.run.started))


@user32.export()
def RegisterHotKey(
    thread: Thread, router: Router, window: Window | None, identifier: UINT, modifiers: UINT, key: BYTE
) -> None:
    if (modifiers & _MODIFIER_BITS, key) in router.hot_keys:
        raise WinError(UserError.HOTKEY_ALREADY_REGISTERED)
    router.hot_keys[modifiers & _MODIFIER_BITS, key] = (router.desktop.messages.queue_of(thread), window, identifier)


@user32.export()
def UnregisterHotKey(thread: Thread, router: Router, window: Window | None, identifier: UINT) -> None:
    wanted = (router.desktop.messages.queue_of(thread), window, identifier)
    if wanted not in router.hot_keys.values():
        raise WinError(UserError.HOTKEY_NOT_REGISTERED)
    router.hot_keys = {chord: each for chord, each in router.hot_keys.items() if each != wanted}


@user32.export(text_variants=True)
def CreateAcceleratorTable(process: Process, entries: Ptr[ACCEL], count: int) -> Accelerators:
    if not 0 < count <= 0x7FFF:
        raise WinError(Error.INVALID_PARAMETER)
    return Accelerators(process, entries.read_array(count))


@user32.export(text_variants=True)
def LoadAccelerators(process: Process, resources: Resources, name: NameOrId) -> Accelerators:
    data = resources.read(RT_ACCELERATOR, name)
    rows = struct.iter_unpack("<4H", data[: len(data) & ~7])
    return Accelerators(process, [ACCEL(flags & 0x7F, key, command) for flags, key, command, _ in rows])


@user32.export(text_variants=True)
def CopyAcceleratorTable(table: Accelerators, result: Ptr[ACCEL], capacity: int) -> int:
    if not result:
        return len(table.entries)
    entries = table.entries[: max(capacity, 0)]
    for index, entry in enumerate(entries):
        result[index].write(entry)
    return len(entries)


@user32.export()
def DestroyAcceleratorTable(table: Accelerators) -> None:
    table.release()


@user32.export(text_variants=True)
@user32.export("TranslateAccelerator")
async def TranslateAccelerator(
    thread: Thread, messages: Messages, window: Window, table: Accelerators, message: MSG
) -> bool:
    keys = messages.queue_of(thread).keys
    if message.message in (WM.KEYDOWN, WM.SYSKEYDOWN):
        modifiers = {VK.SHIFT: FSHIFT, VK.CONTROL: FCONTROL, VK.MENU: FALT}
        tested = FVIRTKEY | FSHIFT | FCONTROL | FALT
        wanted = FVIRTKEY | sum(bit for key, bit in modifiers.items() if keys[key] >= DOWN)
    elif message.message in (WM.CHAR, WM.SYSCHAR):
        tested, wanted = FVIRTKEY | FALT, FALT * bool(message.lParam & KF_ALTDOWN)
    else:
        return False
    for entry in table.entries:
        if entry.key == message.wParam and entry.fVirt & tested == wanted:
            menu = Menu.find(thread.process, window.menu)
            if not (menu and menu.is_disabled(entry.cmd)):
                await send(thread, window, WM.COMMAND, make_long(entry.cmd, 1))
            return True
    return False
