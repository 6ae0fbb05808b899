"""IDirect3DDevice9: its swap chain, full screen, loss and `Reset`."""

from psurt.sdk import DWORD, HANDLE, RECT, ComObject, Pointer, Private, Ptr, Thread, com_method
from psurt_d3d9 import DEVICE_LOSS
from psurt_d3d9.constants import Failure, Pool, Render, Usage
from psurt_d3d9.device.copying import CopyingMethods
from psurt_d3d9.dll import d3d9, require
from psurt_d3d9.interfaces import IDirect3DDevice9
from psurt_d3d9.model.formats import A8R8G8B8
from psurt_d3d9.model.images import Image
from psurt_d3d9.objects.child import give
from psurt_d3d9.objects.surface import Surface
from psurt_d3d9.objects.swap_chain import IDENTITY_RAMP, SwapChain, complete, full_screen_mode
from psurt_d3d9.state import layout
from psurt_d3d9.structs import D3DDEVICE_CREATION_PARAMETERS, D3DDISPLAYMODE, D3DPRESENT_PARAMETERS, D3DRASTER_STATUS
from psurt_user32.api import Desktop, Window


@d3d9.com_class(IDirect3DDevice9)
class Device(CopyingMethods):
    def __init__(
        self, direct3d: ComObject, creation: D3DDEVICE_CREATION_PARAMETERS, parameters: D3DPRESENT_PARAMETERS
    ) -> None:
        super().__init__(direct3d, creation)
        self._desktop = self.process.service(Desktop)
        self._desktop.focus_listeners.append(self._focus_moved)
        self._full_screen: Window | None = None
        self._in_background = False
        self._chain = SwapChain(self, parameters, implicit=True)
        self._auto_depth: Surface | None = None
        self._start()

    def _start(self) -> None:
        """Sets the state and the screen as the swap chain's parameters ask."""
        wanted = self._chain.parameters
        self.reset_state()
        self.in_scene = self.lost = False
        self.targets = [None] * layout.TARGETS
        if wanted.EnableAutoDepthStencil:
            size, code = (wanted.BackBufferWidth, wanted.BackBufferHeight), wanted.AutoDepthStencilFormat
            self._auto_depth = self.new_surface(size, code, Usage.DEPTHSTENCIL, Pool.DEFAULT, wanted.MultiSampleType)
            self._auto_depth.implicit = True
        self.SetRenderTarget(0, self._chain.back_buffers[0])
        self.SetDepthStencilSurface(self._auto_depth)
        self.set_words(Render.ZENABLE, bool(self._auto_depth))
        self.sweep()
        window = None if wanted.Windowed else Window.find(self.process, wanted.hDeviceWindow)
        if window:
            self._desktop.enter_full_screen(window, full_screen_mode(wanted))
        elif self._full_screen:
            self._desktop.leave_full_screen()
        self._full_screen = window

    def _focus_moved(self, foreground: Window | None) -> None:
        self._in_background = foreground is None
        if self._in_background and self._full_screen and self.process.options[DEVICE_LOSS]:
            self.lost = True

    def _swap_chain(self, index: int) -> SwapChain:
        require(index == 0)
        return self._chain

    def last_released(self) -> None:
        self._desktop.focus_listeners.remove(self._focus_moved)
        super().last_released()
        if self._full_screen:
            self._desktop.leave_full_screen()

    def TestCooperativeLevel(self) -> None:
        away = self._in_background and self._full_screen
        require(not self.lost, Failure.DEVICELOST if away else Failure.DEVICENOTRESET)

    def Reset(self, parameters: Ptr[D3DPRESENT_PARAMETERS]) -> None:
        """If it fails, the device stays lost until one succeeds."""
        require(not (self.lost and self._in_background and self._full_screen), Failure.DEVICELOST)
        wanted = parameters.read()
        self.lost = True
        require(not any(child.references and child.blocks_reset for child in self.children.values()))
        parameters.write(wanted := complete(self.process, wanted, self.creation.hFocusWindow))
        self._chain.drop_buffers()
        if self._auto_depth:
            self._auto_depth.destroy()
            self._auto_depth = None
        self._chain.configure(wanted)
        self._start()

    async def Present(
        self, thread: Thread, source: RECT | None, target: RECT | None, window: HANDLE, dirty: Pointer
    ) -> None:
        await self._chain.Present(thread, source, target, window, dirty, 0)

    def CreateAdditionalSwapChain(self, parameters: Ptr[D3DPRESENT_PARAMETERS], result: Ptr[Pointer]) -> None:
        result.write(0)
        wanted = complete(self.process, parameters.read(), self.creation.hFocusWindow)
        require(wanted.Windowed and not self._full_screen)
        self.require_memory(4 * wanted.BackBufferWidth * wanted.BackBufferHeight * wanted.BackBufferCount, Pool.DEFAULT)
        parameters.write(wanted)
        give(result, SwapChain(self, wanted, implicit=False))

    def GetSwapChain(self, index: DWORD, result: Ptr[Pointer]) -> None:
        result.write(0)
        give(result, self._swap_chain(index))

    def GetNumberOfSwapChains(self) -> DWORD:
        return 1

    def GetBackBuffer(self, chain: DWORD, index: DWORD, kind: DWORD, result: Ptr[Pointer]) -> None:
        result.write(0)
        self._swap_chain(chain).GetBackBuffer(index, kind, result)

    async def GetFrontBufferData(self, thread: Thread, chain: DWORD, target: Surface) -> None:
        await self._swap_chain(chain).GetFrontBufferData(thread, target)

    def GetDisplayMode(self, chain: DWORD, result: Ptr[D3DDISPLAYMODE]) -> None:
        self._swap_chain(chain).GetDisplayMode(result)

    def GetRasterStatus(self, chain: DWORD, result: Ptr[D3DRASTER_STATUS]) -> None:
        self._swap_chain(chain).GetRasterStatus(result)

    def SetGammaRamp(self, chain: DWORD, flags: DWORD, ramp: Pointer) -> None:
        self._swap_chain(chain).gamma = self.process.memory.read(ramp, len(IDENTITY_RAMP))

    def GetGammaRamp(self, chain: DWORD, ramp: Pointer) -> None:
        self.process.memory.write(ramp, self._swap_chain(chain).gamma)

    @com_method(inert="message boxes show over a full-screen window in any case")
    def SetDialogBoxMode(self, enable: bool) -> None: ...

    def SetCursorProperties(self, x: DWORD, y: DWORD, surface: Surface) -> None:
        level = surface.level
        require(level.image.format.code == A8R8G8B8 and level.width.bit_count() == level.height.bit_count() == 1)
        picture = Image(self.process, level.image.format, (level.width, level.height, 1)).top
        picture.pixels(picture.box)[:] = level.pixels(level.box)
        picture.touch(picture.box)
        if self.cursor.picture:
            self.cursor.picture.image.free()
        self.cursor.picture, self.cursor.hot_spot = picture, (x, y)

    def SetCursorPosition(self, x: Private[int], y: Private[int], flags: DWORD) -> None:
        self.cursor.position = (x, y)

    def ShowCursor(self, show: bool) -> bool:
        before, self.cursor.shown = self.cursor.shown, show and bool(self.cursor.picture)
        return before
