"""The parts that only macOS needs."""

import ctypes
from typing import Any

from psurt_display.sdl.library import sdl


class MetalView:
    """A view with a `CAMetalLayer`, made here because only the main thread may make one."""

    def __init__(self, window: Any) -> None:
        self._view = sdl.SDL_Metal_CreateView(window)

    def present_info(self) -> dict[str, Any]:
        # Given a window, wgpu would replace its content view's layer, off the main thread. Given a
        # view, it uses the layer of the first subview, which is this one. SDL keeps its size and scale.
        objc = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
        objc.sel_registerName.restype = objc.objc_msgSend.restype = ctypes.c_void_p
        objc.objc_msgSend.argtypes = [ctypes.c_void_p, ctypes.c_void_p]
        content_view = objc.objc_msgSend(self._view, objc.sel_registerName(b"superview"))
        return {"method": "screen", "platform": "cocoa", "window": content_view}

    def close(self) -> None:
        sdl.SDL_Metal_DestroyView(self._view)
