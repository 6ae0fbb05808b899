"""The pointer's shape, position and confinement, and the icon of the host's window."""

from psurt.sdk import Process, Service
from psurt_display.api import HostWindow, Picture, Rect
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.icons import SYSTEM_CURSORS, Icon
from psurt_user32.model.raw_input import RIM_TYPEMOUSE, RawInput
from psurt_user32.model.window import Window

IDC_ARROW = 32512


class Cursor(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._desktop = desktop = process.service(Desktop)
        #: The icons and cursors that are loaded once: by module, whether it is a cursor, and name.
        self.shared: dict[tuple[int, bool, str | int], Icon] = {}
        self.shape: Icon | None = self.system_shape(IDC_ARROW, is_cursor=True)
        #: It is visible unless this is negative.
        self.show_count = 0
        self._clip: Rect | None = None
        desktop.decorators.append(self._decorate)
        desktop.focus_listeners.append(lambda window: None if window else self.confine(None))

    def system_shape(self, number: int, *, is_cursor: bool) -> Icon:
        if (key := (0, is_cursor, number)) not in self.shared:
            icon = self.shared[key] = Icon(self.process, lambda: None, is_cursor=is_cursor)
            icon.shared, icon.system_name = True, SYSTEM_CURSORS[number] if is_cursor else None
        return self.shared[key]

    @property
    def bounds(self) -> Rect:
        return self._desktop.screen.area if self._clip is None else self._clip

    def set_shape(self, shape: Icon | None) -> Icon | None:
        previous, self.shape = self.shape, shape
        if shape is not previous:
            self._desktop.refresh_all()
        return previous

    def show(self, shown: bool) -> int:
        self.show_count += 1 if shown else -1
        if self.show_count == (0 if shown else -1):
            self._desktop.refresh_all()
        return self.show_count

    def confine(self, area: Rect | None) -> None:
        if area is not None:
            screen = self._desktop.screen.area
            # A window may reach beyond the guest's screen and yet be wholly on the host's.
            limit = screen | self._desktop.foreground.client if self._desktop.foreground else screen
            area = area & limit if not (area & limit).empty else Rect.at(*limit.nearest(*area[:2]), 0, 0)
        if area != self._clip:
            self._clip = area
            self._desktop.refresh_all()
            if area and not area.holds(*self._desktop.messages.pointer):
                self.warp(*self._desktop.messages.pointer)

    def place(self, x: int, y: int) -> None:
        """Notes where the pointer is, without moving the host's."""
        self._desktop.messages.pointer = self._clip.nearest(x, y) if self._clip else (x, y)

    def warp(self, x: int, y: int) -> None:
        window = self._desktop.foreground
        self.place(*((x, y) if window and window.client.holds(x, y) else self.bounds.nearest(x, y)))
        if window and window.host:
            window.host.move_pointer(*window.client_area.nearest(*window.from_screen(*self._desktop.messages.pointer)))

    def _decorate(self, window: Window, host: HostWindow) -> None:
        shape: Picture | str | None = None
        if self.shape and self.show_count >= 0:
            shape = self.shape.picture or self.shape.system_name or "ARROW"
        confined = None
        if self._clip and self._desktop.foreground is window and self._clip & window.rect == self._clip:
            confined = (self._clip & window.client).moved(-window.client.left, -window.client.top)
        handles = (*reversed(window.icons), window.kind.icon, window.kind.small_icon)
        icons = (icon.picture for handle in handles if (icon := Icon.find(self.process, handle)))
        host.update(cursor=shape, confined=confined, icon=next(filter(None, icons), None))
        if self._desktop.foreground in (window, None):
            raw = self.process.service(RawInput).registration(RIM_TYPEMOUSE)
            self._desktop.input.set_relative(self, bool(raw and confined and shape is None))
