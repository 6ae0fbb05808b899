"""One window, and its place in the tree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from psurt_display.api import HostWindow, Rect
from psurt_user32.constants import WS, UserError
from psurt_user32.model.classes import WindowClass
from psurt_user32.model.frame import frame_of
from psurt_user32.model.handles import UserObject

if TYPE_CHECKING:
    from psurt_gdi32.api import DeviceContext, Surface
    from psurt_user32.model.desktop import Desktop
    from psurt_user32.model.queue import MessageQueue


class Window(UserObject):
    """As a parameter it is an `HWND`. Use `Window.find(process, hwnd)` for another error code.

    Other plugins may use `handle`, `destroyed`, `client_size`, `offset`, `root`, `host`, `visible`,
    `minimized` and `to_screen`.
    """

    invalid = UserError.INVALID_WINDOW_HANDLE

    def __init__(self, desktop: "Desktop", kind: WindowClass, queue: "MessageQueue", parent: "Window | None") -> None:
        super().__init__(desktop.process)
        self.desktop = desktop
        self.kind = kind
        self.queue = queue
        #: Only the desktop window and the parent of message-only windows have none.
        self.parent = parent
        self.owner: Window | None = None
        #: The topmost first.
        self.children: list[Window] = []
        self.procedure = kind.procedure
        self.style = self.ex_style = self.instance = self.user_data = 0
        #: A top-level window's menu, or a child's identifier.
        self.menu = 0
        self.text = ""
        self.extra = bytearray(kind.window_extra)
        self.properties: dict[str | int, int] = {}
        #: A layered window's colour key, opacity and `LWA_*` flags.
        self.layering: tuple[int, int, int] | None = None
        #: By `ICON_SMALL` and `ICON_BIG`.
        self.icons = [0, 0]
        #: Both are in the parent's client coordinates.
        self.rect = self.client = Rect()
        self.normal_rect = Rect()
        self.restores_to_maximized = False
        #: An overlapped window hears of its first size only when it is first shown.
        self.owes_size = False
        self.invalid_area = Rect()
        self.needs_erasing = False
        self.surface: Surface | None = None
        self.own_dc: DeviceContext | None = None
        self.host_window: HostWindow | None = None
        self.dying = self.destroyed = False

    @property
    def client_size(self) -> tuple[int, int]:
        return self.client.size

    @property
    def root(self) -> "Window":
        """The top-level window that it is, or is in."""
        window = self
        while window.parent and window.parent.parent:
            window = window.parent
        return window

    @property
    def host(self) -> HostWindow | None:
        """What shows the root's client area: None until that is first shown, and with no display."""
        return self.root.host_window

    @property
    def offset(self) -> tuple[int, int]:
        """Where its client area starts in the root's."""
        return self.root.from_screen(*self.to_screen(0, 0))

    @property
    def is_child(self) -> bool:
        return self.style & (WS.CHILD | WS.POPUP) == WS.CHILD

    @property
    def is_top_level(self) -> bool:
        return self.parent is not None and self.parent.parent is None

    @property
    def visible(self) -> bool:
        return all(each.style & WS.VISIBLE for each in self.lineage())

    @property
    def minimized(self) -> bool:
        return bool(self.style & WS.MINIMIZE)

    @property
    def frame(self) -> Rect:
        if self.desktop.exclusive is self:
            return Rect()
        return frame_of(self.style, self.ex_style, bool(self.menu) and not self.is_child)

    @property
    def client_area(self) -> Rect:
        return Rect(0, 0, *self.client.size)

    @property
    def screen_rect(self) -> Rect:
        return self.rect.moved(*self.parent.to_screen(0, 0)) if self.parent else self.rect

    @property
    def screen_client(self) -> Rect:
        return self.client_area.moved(*self.to_screen(0, 0))

    def to_screen(self, x: int, y: int) -> tuple[int, int]:
        for each in self.lineage():
            x, y = x + each.client.left, y + each.client.top
        return x, y

    def from_screen(self, x: int, y: int) -> tuple[int, int]:
        left, top = self.to_screen(0, 0)
        return x - left, y - top

    def lineage(self) -> Iterator["Window"]:
        """Itself, then its ancestors."""
        window: Window | None = self
        while window:
            yield window
            window = window.parent

    def owners(self) -> Iterator["Window"]:
        """Itself, its owner, and so on."""
        window: Window | None = self
        while window:
            yield window
            window = window.owner

    def descendants(self) -> Iterator["Window"]:
        for child in tuple(self.children):
            yield child
            yield from child.descendants()

    def contains(self, other: "Window | None") -> bool:
        return other is not None and self in other.lineage()

    def window_at(self, x: int, y: int) -> "Window":
        """The deepest visible and enabled window at that point of its client area."""
        for child in self.children:
            if child.style & (WS.VISIBLE | WS.DISABLED) == WS.VISIBLE and child.rect.holds(x, y):
                inside = child.client.holds(x, y)
                return child.window_at(x - child.client.left, y - child.client.top) if inside else child
        return self
