"""The host's pointer over one window: its shape, its confinement and its position in the content."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from psurt_display.geometry import to_content, to_space
from psurt_display.sdl.library import sdl
from psurt_display.window import Picture

if TYPE_CHECKING:
    from psurt_display.sdl.window import NativeWindow


@contextmanager
def surface_of(picture: Picture, pixel_format: int = sdl.SDL_PIXELFORMAT_ARGB8888) -> Iterator[Any]:
    width, height = picture.width, picture.height
    surface = sdl.SDL_CreateRGBSurfaceWithFormatFrom(picture.pixels, width, height, 32, 4 * width, pixel_format)
    try:
        yield surface
    finally:
        sdl.SDL_FreeSurface(surface)


class Pointer:
    def __init__(self, window: "NativeWindow") -> None:
        self._window = window
        self._shape: Picture | str | None = None
        self._cursor: Any = None
        #: Where the guest last put it, in points and in its own pixels, until the player moves it.
        self._placed: tuple[tuple[int, int], tuple[int, int]] | None = None

    def apply(self) -> None:
        window, wanted = self._window, self._window.host.appearance
        area = None
        if wanted.confined:
            left, top = self._to_points(*wanted.confined[:2])
            right, bottom = self._to_points(wanted.confined.right - 1, wanted.confined.bottom - 1)
            area = sdl.SDL_Rect(left, top, max(right - left, 0) + 1, max(bottom - top, 0) + 1)
        sdl.SDL_SetWindowMouseRect(window.handle, area)
        if window.focused:
            sdl.SDL_SetRelativeMouseMode(wanted.relative)
        if window.focused or window.hovered:
            self._set_shape(wanted.cursor)

    def locate(self, x: int, y: int) -> tuple[int, int]:
        """The content's pixel at that point of the window."""
        # Scaling there and back can be a pixel off, which would turn a camera that re-centres the pointer.
        if self._placed and self._placed[0] == (x, y):
            return self._placed[1]
        return to_content(x, y, self._window.host.appearance.content, self._window.size)

    def move(self, x: int, y: int) -> None:
        if self._window.focused and not self._window.host.appearance.relative:
            self._placed = (self._to_points(x, y), (x, y))
            sdl.SDL_WarpMouseInWindow(self._window.handle, *self._placed[0])

    def close(self) -> None:
        if self._window.focused:
            sdl.SDL_SetRelativeMouseMode(False)
        if self._cursor:
            sdl.SDL_FreeCursor(self._cursor)

    def _to_points(self, x: int, y: int) -> tuple[int, int]:
        return to_space(x, y, self._window.host.appearance.content, self._window.size)

    def _set_shape(self, shape: Picture | str | None) -> None:
        sdl.SDL_ShowCursor(shape is not None)
        previous = None
        if shape is not None and shape != self._shape:
            previous, self._shape = self._cursor, shape
            if isinstance(shape, str):
                self._cursor = sdl.SDL_CreateSystemCursor(getattr(sdl, f"SDL_SYSTEM_CURSOR_{shape}"))
            else:
                with surface_of(shape) as surface:
                    self._cursor = sdl.SDL_CreateColorCursor(surface, *shape.hot_spot)
        if self._cursor:
            sdl.SDL_SetCursor(self._cursor)
        if previous:
            sdl.SDL_FreeCursor(previous)
