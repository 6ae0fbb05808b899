"""Menus, as data. The host's window shows none."""

import struct
from collections.abc import Iterator

import attrs

from psurt.sdk import Error, Process, WinError
from psurt_kernel32.api.system import Resources
from psurt_user32.constants import UserError
from psurt_user32.model.handles import UserObject

MF_GRAYED, MF_DISABLED, MF_CHECKED, MF_POPUP, MF_END, MF_BYPOSITION, MF_SEPARATOR = (
    0x1,
    0x2,
    0x8,
    0x10,
    0x80,
    0x400,
    0x800,
)
#: Of an item's flags, those that `MENUITEMINFO` calls its state. The others are its type.
STATE_FLAGS = 0x108B
RT_MENU = 4
_DEEPEST = 30


@attrs.define(eq=False)
class Item:
    flags: int = 0
    identifier: int = 0
    text: str = ""
    submenu: "Menu | None" = None
    data: int = 0


class Menu(UserObject):
    invalid = UserError.INVALID_MENU_HANDLE

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.items: list[Item] = []

    def walk(self) -> Iterator["Menu"]:
        """Itself and its submenus, each once."""
        found = [self]
        for menu in found:
            yield menu
            found += {item.submenu: 0 for item in menu.items if item.submenu and item.submenu not in found}

    def locate(self, key: int, flags: int) -> tuple["Menu", int]:
        """The menu that has the item of that position or command, and its position there."""
        if flags & MF_BYPOSITION:
            places = [(self, key)] if key < len(self.items) else []
        else:
            places = [
                (menu, at) for menu in self.walk() for at, item in enumerate(menu.items) if item.identifier == key
            ]
        if not places:
            raise WinError(UserError.MENU_ITEM_NOT_FOUND)
        return places[0]

    def item(self, key: int, flags: int) -> Item:
        menu, position = self.locate(key, flags)
        return menu.items[position]

    def is_disabled(self, command: int) -> bool:
        items = (item for menu in self.walk() for item in menu.items if item.identifier == command)
        return any(item.flags & (MF_GRAYED | MF_DISABLED) for item in items)

    def destroy(self) -> None:
        for menu in self.walk():
            menu.release()


def load_menu(process: Process, resources: Resources, name: str | int) -> Menu:
    """From a `MENU` or a `MENUEX` resource."""
    data = resources.read(RT_MENU, name)
    extended, at = data[:1] == b"\1", 4 + int.from_bytes(data[2:4], "little")

    def take(codes: str) -> tuple[int, ...]:
        nonlocal at
        at += struct.calcsize(codes)
        if at > len(data):
            raise WinError(Error.INVALID_DATA)
        return struct.unpack_from(codes, data, at - struct.calcsize(codes))

    def take_text() -> str:
        return "".join(map(chr, iter(lambda: take("<H")[0], 0)))

    def take_menu(depth: int) -> Menu:
        nonlocal at
        if depth > _DEEPEST:
            raise WinError(Error.INVALID_DATA)
        menu, marks = Menu(process), 0
        while not marks & MF_END:
            if extended:
                kind, state, identifier, marks = take("<3IH")
                item, is_popup = Item(kind | state, identifier, take_text()), marks & 1
                at = (at + 3 & ~3) + 4 * is_popup
            else:
                (marks,) = take("<H")
                is_popup = marks & MF_POPUP
                item = Item(marks & ~(MF_END | MF_POPUP), 0 if is_popup else take("<H")[0], take_text())
                item.flags |= MF_SEPARATOR * (not is_popup and not item.text)
            item.submenu = take_menu(depth + 1) if is_popup else None
            menu.items.append(item)
        return menu

    return take_menu(0)
