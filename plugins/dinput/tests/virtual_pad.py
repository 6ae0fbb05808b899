"""A plugin whose DLL lets a guest plug in and work one of SDL's virtual controllers."""

import ctypes
import warnings

from psurt import sdk

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import sdl2

dll = sdk.Dll("virtualpad", calling="cdecl")


class Virtual(sdk.RunService):
    joystick = index = None
    motors = 0

    def plug(self):
        def rumble(_, heavy, light):
            self.motors = heavy << 16 | light
            return 0

        self.description = wanted = sdl2.SDL_VirtualJoystickDesc()
        wanted.version, wanted.type = sdl2.SDL_VIRTUAL_JOYSTICK_DESC_VERSION, sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER
        wanted.naxes, wanted.nbuttons, wanted.name = 6, 15, b"Test pad"
        wanted.Rumble = type(wanted.Rumble)(rumble)
        self.index = sdl2.SDL_JoystickAttachVirtualEx(ctypes.byref(wanted))
        self.joystick = sdl2.SDL_JoystickOpen(self.index)
        for trigger in (4, 5):
            sdl2.SDL_JoystickSetVirtualAxis(self.joystick, trigger, -32768)


@dll.export()
def plug(pad: Virtual) -> None:
    pad.run.main_thread.call(pad.plug)


@dll.export()
def unplug(pad: Virtual) -> None:
    pad.run.main_thread.call(lambda: sdl2.SDL_JoystickDetachVirtual(pad.index))


@dll.export()
def press(pad: Virtual, button: int, down: int) -> None:
    pad.run.main_thread.call(lambda: sdl2.SDL_JoystickSetVirtualButton(pad.joystick, button, down))


@dll.export()
def push(pad: Virtual, axis: int, value: int) -> None:
    pad.run.main_thread.call(lambda: sdl2.SDL_JoystickSetVirtualAxis(pad.joystick, axis, value))


@dll.export()
def motors(pad: Virtual) -> sdk.DWORD:
    return pad.motors


@sdk.hookimpl
def psurt_dlls():
    return [sdk.DllEntry("virtualpad", dll)]
