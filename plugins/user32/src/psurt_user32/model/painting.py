"""What needs painting, and the pictures that GDI draws for windows."""

from functools import partial

from psurt.sdk import Process, Service, Thread
from psurt_display.api import Rect
from psurt_gdi32.api import DeviceContext, Shape, Surface, View
from psurt_user32.constants import CS, QS, WM
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.sending import send
from psurt_user32.model.window import Window

_FRAME_SECONDS = 1 / 120  # drawing that follows within this time is shown together
_LARGEST_SIDE = 8192


def invalidate(window: Window, area: Rect | None = None, *, erase: bool = True, children: bool = True) -> None:
    """The update region is kept as its bounding rectangle."""
    if not (window.visible and window.parent) or window.root.minimized or window.dying:
        return
    area = window.client_area if area is None else area & window.client_area
    if area.empty:
        return
    window.invalid_area |= area
    window.needs_erasing |= erase
    window.queue.unpainted.add(window)
    window.queue.announce(QS.PAINT)
    for child in window.children if children else ():
        invalidate(child, area.moved(-child.client.left, -child.client.top), erase=erase)


def validate(window: Window, area: Rect | None = None) -> None:
    left = Rect() if area is None else (Shape.of(window.invalid_area) - Shape.of(area)).bounds
    window.invalid_area = left
    if left.empty:
        window.needs_erasing = False
        window.queue.unpainted.discard(window)


async def erase(thread: Thread, window: Window, dc: DeviceContext | None = None) -> bool:
    """Sends `WM_ERASEBKGND` if it is due, and returns whether the background still needs erasing."""
    if not window.needs_erasing:
        return False
    window.needs_erasing = False
    painter = thread.process.service(Painter)
    lent = dc or painter.open_dc(window)
    lent.paint_area = lent.paint_area if dc else window.invalid_area
    try:
        return not await send(thread, window, WM.ERASEBKGND, lent.handle)
    finally:
        if not dc:
            painter.close_dc(lent)


async def paint_now(thread: Thread, window: Window) -> None:
    for each in (window, *window.descendants()):
        if each in each.queue.unpainted:
            await send(thread, each, WM.PAINT)


class Painter(Service):
    """A top-level window has one picture, of its client area, which its children share."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.windows: dict[DeviceContext, Window] = {}
        self._changed: set[Window] = set()
        process.service(Desktop).mourners.append(self._forget)

    def open_dc(self, window: Window, *, with_frame: bool = False) -> DeviceContext:
        private = window.kind.style & (CS.OWNDC | CS.CLASSDC) and not with_frame
        if private and window.own_dc:
            return window.own_dc
        dc = DeviceContext(self.process, partial(self._view, window, with_frame))
        self.windows[dc] = window
        if private:
            window.own_dc = dc
        return dc

    def close_dc(self, dc: DeviceContext) -> bool:
        window = self.windows.get(dc)
        dc.paint_area = None
        if window and window.own_dc is not dc:
            del self.windows[dc]
            dc.release()
        return window is not None

    def _view(self, window: Window, with_frame: bool) -> View:
        root = window.root
        size = min(root.client.width, _LARGEST_SIDE), min(root.client.height, _LARGEST_SIDE)
        if not root.surface or (root.surface.size != size and not root.minimized):
            root.surface = Surface.blank(*size, root.surface)
            root.surface.on_change = partial(self._schedule, root)
        visible = root.client_area if window.visible and not root.minimized else Rect()
        for each in window.lineage():
            if each is root:
                break
            visible &= each.client_area.moved(*each.offset)
        x, y = window.offset
        if with_frame:
            x, y = x + window.rect.left - window.client.left, y + window.rect.top - window.client.top
        return View(root.surface, x, y, visible)

    def _schedule(self, root: Window) -> None:
        if root.host_window and not root.host_window.accelerated:
            if not self._changed:
                self.process.loop.call_later(_FRAME_SECONDS, self._show)
            self._changed.add(root)

    def _show(self) -> None:
        while self._changed:
            root = self._changed.pop()
            if root.host_window and root.surface and all(root.surface.size):
                root.host_window.show_picture(root.surface.picture())

    def _forget(self, window: Window) -> None:
        window.own_dc = window.surface = None
        for dc in [dc for dc, owner in self.windows.items() if owner is window]:
            self.close_dc(dc)
