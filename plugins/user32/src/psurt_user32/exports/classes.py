"""Registering window classes, and the words that classes and windows keep."""

import struct

from psurt.sdk import (
    DWORD,
    HANDLE,
    UINT,
    WORD,
    Charset,
    Error,
    Name,
    NameOrId,
    Pointer,
    Process,
    Ptr,
    Struct,
    TextBuffer,
    Thread,
    WinError,
    sizeof,
)
from psurt_user32.constants import WM, WS, WS_EX, UserError
from psurt_user32.dll import user32
from psurt_user32.exports.windows import SetParent
from psurt_user32.model.classes import Atoms, Classes, WindowClass
from psurt_user32.model.handles import handle_of
from psurt_user32.model.lifetime import with_edges
from psurt_user32.model.sending import send
from psurt_user32.model.window import Window

GWL_WNDPROC, GWL_HINSTANCE, GWL_HWNDPARENT, GWL_ID, GWL_STYLE, GWL_EXSTYLE, GWL_USERDATA = (
    -4,
    -6,
    -8,
    -12,
    -16,
    -20,
    -21,
)
GCL_MENUNAME, GCL_CBCLSEXTRA, GCL_WNDPROC, GCW_ATOM = -8, -20, -24, -32
_WINDOW_WORDS = {GWL_HINSTANCE: "instance", GWL_ID: "menu", GWL_USERDATA: "user_data"}
_STYLES = {GWL_STYLE: "style", GWL_EXSTYLE: "ex_style"}
_CLASS_WORDS = {
    -10: "background",
    -12: "cursor",
    -14: "icon",
    -16: "instance",
    -18: "window_extra",
    -26: "style",
    -34: "small_icon",
}
_MOST_EXTRA_BYTES = 1 << 16


class WNDCLASS(Struct):
    style: UINT
    lpfnWndProc: Pointer
    cbClsExtra: int
    cbWndExtra: int
    hInstance: HANDLE
    hIcon: HANDLE
    hCursor: HANDLE
    hbrBackground: HANDLE
    lpszMenuName: Pointer
    lpszClassName: Pointer


class WNDCLASSEX(Struct):
    cbSize: UINT
    _basic: WNDCLASS
    hIconSm: HANDLE


def _name_at(process: Process, charset: Charset, address: int) -> str | int:
    return charset.read(process.memory, address) if address > 0xFFFF else address


def _register(classes: Classes, charset: Charset, given: WNDCLASS, small_icon: int) -> int:
    process = classes.process
    if not (0 <= given.cbClsExtra <= _MOST_EXTRA_BYTES and 0 <= given.cbWndExtra <= _MOST_EXTRA_BYTES):
        raise WinError(Error.INVALID_PARAMETER)
    name = _name_at(process, charset, given.lpszClassName)
    atom = classes.atoms.add(name)
    kind = WindowClass(
        name if isinstance(name, str) else classes.atoms.text(atom) or f"#{atom}",
        atom,
        classes.resolve(given.lpfnWndProc, charset.wide),
        style=given.style,
        instance=given.hInstance or process.modules.program.base,
        window_extra=given.cbWndExtra,
        icon=given.hIcon,
        small_icon=small_icon,
        cursor=given.hCursor,
        background=given.hbrBackground,
        menu_name=_name_at(process, charset, given.lpszMenuName),
        extra=bytearray(given.cbClsExtra),
    )
    classes.register(kind)
    return atom


@user32.export(text_variants=True)
def RegisterClass(classes: Classes, charset: Charset, given: WNDCLASS) -> WORD:
    return _register(classes, charset, given, 0)


@user32.export(text_variants=True)
def RegisterClassEx(classes: Classes, charset: Charset, given: WNDCLASSEX) -> WORD:
    if given.cbSize != sizeof(WNDCLASSEX):
        raise WinError(Error.INVALID_PARAMETER)
    return _register(classes, charset, given._basic, given.hIconSm)


@user32.export(text_variants=True)
def UnregisterClass(classes: Classes, name: NameOrId, instance: HANDLE) -> None:
    classes.unregister(name, instance)


def _menu_name(process: Process, charset: Charset, kind: WindowClass) -> int:
    if isinstance(kind.menu_name, int):
        return kind.menu_name
    if charset.wide not in kind.menu_strings:
        kind.menu_strings[charset.wide] = process.heap.store(charset.terminated(kind.menu_name))
    return kind.menu_strings[charset.wide]


def _describe(classes: Classes, charset: Charset, instance: int, name: int) -> tuple[WindowClass, WNDCLASS]:
    if not (kind := classes.find(_name_at(classes.process, charset, name), instance)):
        raise WinError(UserError.CLASS_DOES_NOT_EXIST)
    procedure, menu = classes.reveal(kind.procedure, charset.wide), _menu_name(classes.process, charset, kind)
    sizes = len(kind.extra), kind.window_extra
    return kind, WNDCLASS(kind.style, procedure, *sizes, instance, kind.icon, kind.cursor, kind.background, menu, name)


@user32.export(text_variants=True)
def GetClassInfo(classes: Classes, charset: Charset, instance: HANDLE, name: Pointer, result: Ptr[WNDCLASS]) -> WORD:
    kind, description = _describe(classes, charset, instance, name)
    result.write(description)
    return kind.atom


@user32.export(text_variants=True)
def GetClassInfoEx(
    classes: Classes, charset: Charset, instance: HANDLE, name: Pointer, result: Ptr[WNDCLASSEX]
) -> WORD:
    kind, description = _describe(classes, charset, instance, name)
    result.write(WNDCLASSEX(result.read().cbSize, description, kind.small_icon))
    return kind.atom


@user32.export(text_variants=True)
@user32.export("RealGetWindowClass", text_variants=True)
def GetClassName(window: Window, buffer: TextBuffer) -> int:
    if buffer.capacity < 2:
        raise WinError(Error.INSUFFICIENT_BUFFER)
    return buffer.write(window.kind.name)


def _extra(data: bytearray, index: int, size: int, value: int | None = None) -> int:
    if not 0 <= index <= len(data) - size:
        raise WinError(UserError.INVALID_INDEX)
    previous = int.from_bytes(data[index : index + size], "little")
    if value is not None:
        data[index : index + size] = value.to_bytes(size, "little")
    return previous


@user32.export(text_variants=True)
def GetClassLong(classes: Classes, charset: Charset, window: Window, index: int) -> DWORD:
    kind = window.kind
    if index in _CLASS_WORDS:
        return int(getattr(kind, _CLASS_WORDS[index]))
    if index == GCL_WNDPROC:
        return classes.reveal(kind.procedure, charset.wide)
    if index == GCL_MENUNAME:
        return _menu_name(classes.process, charset, kind)
    return (
        kind.atom if index == GCW_ATOM else len(kind.extra) if index == GCL_CBCLSEXTRA else _extra(kind.extra, index, 4)
    )


@user32.export(text_variants=True)
def SetClassLong(classes: Classes, charset: Charset, window: Window, index: int, value: DWORD) -> DWORD:
    kind, previous = window.kind, GetClassLong(classes, charset, window, index)
    if index in (GCW_ATOM, GCL_CBCLSEXTRA) or (_CLASS_WORDS.get(index) == "window_extra" and value > _MOST_EXTRA_BYTES):
        raise WinError(Error.INVALID_PARAMETER)
    if index in _CLASS_WORDS:
        setattr(kind, _CLASS_WORDS[index], value)
        window.desktop.refresh_all()
    elif index == GCL_WNDPROC:
        kind.procedure = classes.resolve(value, charset.wide)
    elif index == GCL_MENUNAME:
        kind.menu_name, kind.menu_strings = _name_at(classes.process, charset, value), {}
    else:
        _extra(kind.extra, index, 4, value)
    return previous


@user32.export()
def GetClassWord(window: Window, index: int) -> WORD:
    return window.kind.atom if index == GCW_ATOM else _extra(window.kind.extra, index, 2)


@user32.export()
def SetClassWord(window: Window, index: int, value: WORD) -> WORD:
    return _extra(window.kind.extra, index, 2, value)


@user32.export(text_variants=True)
def GetWindowLong(classes: Classes, charset: Charset, window: Window, index: int) -> DWORD:
    if name := _WINDOW_WORDS.get(index) or _STYLES.get(index):
        return int(getattr(window, name))
    if index == GWL_WNDPROC:
        return classes.reveal(window.procedure, charset.wide)
    if index == GWL_HWNDPARENT:
        return handle_of(window.owner if window.parent is window.desktop.window else window.parent)
    return _extra(window.extra, index, 4)


@user32.export(text_variants=True)
async def SetWindowLong(
    thread: Thread, classes: Classes, charset: Charset, window: Window, index: int, value: DWORD
) -> DWORD:
    previous = GetWindowLong(classes, charset, window, index)
    if not window.parent:
        raise WinError(Error.ACCESS_DENIED)
    if index in _WINDOW_WORDS:
        setattr(window, _WINDOW_WORDS[index], value)
    elif index in _STYLES:
        await _restyle(thread, window, index, previous, value)
    elif index == GWL_WNDPROC:
        window.procedure = classes.resolve(value, charset.wide) if value else window.procedure
    elif index == GWL_HWNDPARENT:
        other = Window.from_guest(thread.process, value) if value else None
        if not window.is_top_level:
            await SetParent(thread, window, value)
        elif other and window in other.root.owners():
            raise WinError(Error.INVALID_PARAMETER)
        else:
            window.owner = other and other.root
    else:
        _extra(window.extra, index, 4, value)
    return previous


async def _restyle(thread: Thread, window: Window, index: int, old: int, new: int) -> None:
    memory = thread.process.memory
    with thread.scratch(struct.pack("<2I", old, new)) as address:
        await send(thread, window, WM.STYLECHANGING, index, address)
        new = memory.u32(address + 4)
        if index == GWL_STYLE:
            window.style = new = new | WS.CLIPSIBLINGS * window.is_top_level
            window.ex_style = with_edges(new, window.ex_style)
        else:  # only SetWindowPos changes whether a window is topmost
            window.ex_style = new = with_edges(window.style, new & ~WS_EX.TOPMOST | old & WS_EX.TOPMOST)
        window.desktop.refresh(window.root)
        memory.set_u32(address + 4, new)
        await send(thread, window, WM.STYLECHANGED, index, address)


@user32.export()
def GetWindowWord(window: Window, index: int) -> WORD:
    return getattr(window, _WINDOW_WORDS[index]) & 0xFFFF if index in _WINDOW_WORDS else _extra(window.extra, index, 2)


@user32.export()
def SetWindowWord(window: Window, index: int, value: WORD) -> WORD:
    return _extra(window.extra, index, 2, value)


@user32.export(text_variants=True)
@user32.export("RegisterClipboardFormat", text_variants=True)
def RegisterWindowMessage(atoms: Atoms, name: Name) -> UINT:
    return atoms.add(name)
