"""Building, changing and reading menus."""

from psurt.sdk import (
    DWORD,
    HANDLE,
    UINT,
    Charset,
    Error,
    NameOrId,
    Pointer,
    Process,
    Ptr,
    Service,
    Struct,
    TextBuffer,
    Thread,
    WinError,
)
from psurt_display.api import Rect
from psurt_kernel32.api.system import Resources
from psurt_user32.constants import SC, SWP, UserError
from psurt_user32.dll import user32
from psurt_user32.model import placement
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.handles import handle_of
from psurt_user32.model.menus import (
    MF_BYPOSITION,
    MF_CHECKED,
    MF_DISABLED,
    MF_GRAYED,
    MF_POPUP,
    MF_SEPARATOR,
    STATE_FLAGS,
    Item,
    Menu,
    load_menu,
)
from psurt_user32.model.window import Window

MIIM_STATE, MIIM_ID, MIIM_SUBMENU, MIIM_TYPE, MIIM_DATA, MIIM_STRING, MIIM_FTYPE = (
    0x1,
    0x2,
    0x4,
    0x10,
    0x20,
    0x40,
    0x100,
)
_NOT_TEXT = MF_SEPARATOR | 0x104  # or a bitmap, or drawn by its owner
_MOST_ITEMS = 0x1000
_SYSTEM_ITEMS = {
    SC.RESTORE: "&Restore",
    0xF010: "&Move",
    0xF000: "&Size",
    SC.MINIMIZE: "Mi&nimize",
    SC.MAXIMIZE: "Ma&ximize",
    0: "",
    SC.CLOSE: "&Close",
}


class MENUITEMINFO(Struct):
    cbSize: UINT
    fMask: UINT
    fType: UINT
    fState: UINT
    wID: UINT
    hSubMenu: HANDLE
    hbmpChecked: HANDLE
    hbmpUnchecked: HANDLE
    dwItemData: DWORD
    dwTypeData: Pointer
    cch: UINT
    hbmpItem: HANDLE


class SystemMenus(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.by_window: dict[Window, Menu] = {}
        process.service(Desktop).mourners.append(self.forget)

    def forget(self, window: Window) -> None:
        if menu := self.by_window.pop(window, None):
            menu.destroy()


@user32.export()
@user32.export("CreatePopupMenu")
def CreateMenu(process: Process) -> Menu:
    return Menu(process)


@user32.export(text_variants=True)
def LoadMenu(process: Process, resources: Resources, name: NameOrId) -> Menu:
    return load_menu(process, resources, name)


@user32.export()
def DestroyMenu(menu: Menu) -> None:
    menu.destroy()


@user32.export()
def IsMenu(menu: Menu) -> bool:
    return True


@user32.export()
def GetMenu(window: Window) -> HANDLE:
    return window.menu


@user32.export()
async def SetMenu(thread: Thread, window: Window, menu: Menu | None) -> None:
    if window.is_child:
        raise WinError(UserError.INVALID_WINDOW_HANDLE)
    window.menu = handle_of(menu)
    await placement.place(thread, window, Rect(), SWP.IN_PLACE | SWP.FRAMECHANGED)


@user32.export(inert="the host's window has no menu bar")
def DrawMenuBar(window: Window) -> None:
    pass


@user32.export()
def GetSystemMenu(menus: SystemMenus, window: Window, revert: bool) -> Menu | None:
    if revert:
        menus.forget(window)
    elif window not in menus.by_window:
        menu = menus.by_window[window] = Menu(menus.process)
        menu.items = [Item(MF_SEPARATOR * (not text), command, text) for command, text in _SYSTEM_ITEMS.items()]
    return menus.by_window.get(window)


def _make_item(process: Process, charset: Charset, flags: int, identifier: int, content: int) -> Item:
    text = charset.read(process.memory, content) if content and not flags & _NOT_TEXT else ""
    submenu = Menu.from_guest(process, identifier) if flags & MF_POPUP else None
    return Item(flags & ~(MF_POPUP | MF_BYPOSITION), identifier, text, submenu)


def _insert(menu: Menu, key: int, flags: int, item: Item) -> None:
    try:
        menu, position = menu.locate(key, flags)
    except WinError:
        position = len(menu.items)
    if len(menu.items) >= _MOST_ITEMS:
        raise WinError(Error.NOT_ENOUGH_MEMORY)
    menu.items.insert(position, item)


@user32.export(text_variants=True)
def AppendMenu(charset: Charset, menu: Menu, flags: UINT, identifier: UINT, content: Pointer) -> None:
    InsertMenu(charset, menu, len(menu.items), flags | MF_BYPOSITION, identifier, content)


@user32.export(text_variants=True)
def InsertMenu(charset: Charset, menu: Menu, key: UINT, flags: UINT, identifier: UINT, content: Pointer) -> None:
    _insert(menu, key, flags, _make_item(menu.process, charset, flags, identifier, content))


@user32.export(text_variants=True)
def ModifyMenu(charset: Charset, menu: Menu, key: UINT, flags: UINT, identifier: UINT, content: Pointer) -> None:
    menu, position = menu.locate(key, flags)
    menu.items[position] = _make_item(menu.process, charset, flags, identifier, content)


@user32.export()
def RemoveMenu(menu: Menu, key: UINT, flags: UINT) -> None:
    menu, position = menu.locate(key, flags)
    del menu.items[position]


@user32.export()
def DeleteMenu(menu: Menu, key: UINT, flags: UINT) -> None:
    submenu = menu.item(key, flags).submenu
    RemoveMenu(menu, key, flags)
    if submenu:
        submenu.destroy()


def _change_state(item: Item, mask: int, flags: int) -> int:
    previous, item.flags = item.flags & mask, item.flags & ~mask | flags & mask
    return previous


@user32.export(fails=-1)
def CheckMenuItem(menu: Menu, key: UINT, flags: UINT) -> DWORD:
    return _change_state(menu.item(key, flags), MF_CHECKED, flags)


@user32.export(fails=-1)
def EnableMenuItem(menu: Menu, key: UINT, flags: UINT) -> DWORD:
    return _change_state(menu.item(key, flags), MF_GRAYED | MF_DISABLED, flags)


@user32.export()
def CheckMenuRadioItem(menu: Menu, first: UINT, last: UINT, chosen: UINT, flags: UINT) -> None:
    for position, item in enumerate(menu.locate(chosen, flags)[0].items):
        if first <= (key := position if flags & MF_BYPOSITION else item.identifier) <= last:
            _change_state(item, MF_CHECKED, MF_CHECKED * (key == chosen))


@user32.export(fails=-1)
def GetMenuState(menu: Menu, key: UINT, flags: UINT) -> UINT:
    item = menu.item(key, flags)
    return len(item.submenu.items) << 8 | item.flags & 0xFF | MF_POPUP if item.submenu else item.flags


@user32.export(fails=-1)
def GetMenuItemCount(menu: Menu) -> int:
    return len(menu.items)


@user32.export(fails=-1)
def GetMenuItemID(menu: Menu, position: UINT) -> UINT:
    item = menu.item(position, MF_BYPOSITION)
    return -1 if item.submenu else item.identifier


@user32.export()
def GetSubMenu(menu: Menu, position: UINT) -> Menu | None:
    return menu.item(position, MF_BYPOSITION).submenu


@user32.export(text_variants=True)
def GetMenuString(menu: Menu, key: UINT, buffer: TextBuffer, flags: UINT) -> int:
    text = menu.item(key, flags).text
    return buffer.write(text) if buffer.address and buffer.capacity else buffer.charset.length(text)


def _apply(process: Process, charset: Charset, item: Item, details: MENUITEMINFO) -> Item:
    if details.fMask & (MIIM_TYPE | MIIM_FTYPE):
        _change_state(item, ~STATE_FLAGS, details.fType)
    if details.fMask & MIIM_STATE:
        _change_state(item, STATE_FLAGS, details.fState)
    if details.fMask & MIIM_STRING or (details.fMask & MIIM_TYPE and not details.fType & _NOT_TEXT):
        item.text = charset.read(process.memory, details.dwTypeData) if details.dwTypeData else ""
    item.identifier = details.wID if details.fMask & MIIM_ID else item.identifier
    item.submenu = Menu.find(process, details.hSubMenu) if details.fMask & MIIM_SUBMENU else item.submenu
    item.data = details.dwItemData if details.fMask & MIIM_DATA else item.data
    return item


@user32.export(text_variants=True)
def InsertMenuItem(charset: Charset, menu: Menu, key: UINT, by_position: bool, details: MENUITEMINFO) -> None:
    _insert(menu, key, MF_BYPOSITION * by_position, _apply(menu.process, charset, Item(), details))


@user32.export(text_variants=True)
def SetMenuItemInfo(charset: Charset, menu: Menu, key: UINT, by_position: bool, details: MENUITEMINFO) -> None:
    _apply(menu.process, charset, menu.item(key, MF_BYPOSITION * by_position), details)


@user32.export(text_variants=True)
def GetMenuItemInfo(charset: Charset, menu: Menu, key: UINT, by_position: bool, pointer: Ptr[MENUITEMINFO]) -> None:
    item, details = menu.item(key, MF_BYPOSITION * by_position), pointer.read()
    details.fType, details.fState = item.flags & ~STATE_FLAGS, item.flags & STATE_FLAGS
    details.wID, details.hSubMenu, details.dwItemData = item.identifier, handle_of(item.submenu), item.data
    if details.fMask & (MIIM_STRING | MIIM_TYPE):
        buffer = TextBuffer(menu.process.memory, charset, details.dwTypeData, details.cch)
        details.cch = GetMenuString(menu, key, buffer, MF_BYPOSITION * by_position)
    pointer.write(details, details.cbSize)
