"""A plugin whose exports try the display service from inside a run. Each asserts, and a guest only calls it."""

import subprocess
import sys

from psurt.sdk import Dll, DllEntry, Thread, hookimpl
from psurt_display.api import CloseEvent, FocusEvent, Input, PadButton, PadEvent, Pads, PadState

puppet = Dll("puppet")


@hookimpl
def psurt_dlls():
    return [DllEntry("puppet", puppet)]


async def until(thread, condition):
    for _ in range(3000):
        if condition():
            return
        await thread.wait([], 0.01)
    raise AssertionError("it never happened")


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout


@puppet.export()
async def LatePad(thread: Thread, keyboard: Input, pads: Pads) -> None:
    events, rumbles, on_main = [], [], thread.process.run.main_thread.call
    keyboard.listeners.append(events.append)
    assert "sdl2" not in sys.modules
    slot = pads.slots.index(None)
    import sdl2

    description = sdl2.SDL_VirtualJoystickDesc(1, sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15)
    description.Rumble = type(description.Rumble)(lambda _, heavy, light: rumbles.append((heavy, light)) or 0)
    index = on_main(lambda: sdl2.SDL_JoystickAttachVirtualEx(description))
    await until(thread, lambda: pads.slots[slot])
    pad, stick = pads.slots[slot], on_main(lambda: sdl2.SDL_JoystickOpen(index))
    for axis, value in enumerate((0, -32768, 0, 0, -32768, 32767)):
        on_main(lambda axis=axis, value=value: sdl2.SDL_JoystickSetVirtualAxis(stick, axis, value))
    on_main(lambda: sdl2.SDL_JoystickSetVirtualButton(stick, sdl2.SDL_CONTROLLER_BUTTON_A, 1))
    # The profile makes A act as B, and the right trigger as Y.
    await until(thread, lambda: pad.state == PadState(PadButton.B | PadButton.Y, left_y=32767))
    pad.rumble(1000, 2000)
    await until(thread, lambda: (1000, 2000) in rumbles)
    on_main(lambda: sdl2.SDL_JoystickDetachVirtual(index))
    await until(thread, lambda: isinstance(events[-1], PadEvent) and events[-1].state is None)
    assert pads.slots[slot] is None


@puppet.export()
async def Window(thread: Thread, keyboard: Input) -> None:
    run, events, pressed = thread.process.run, [], []
    keyboard.listeners.append(events.append)
    run.hot_keys["ctrl+shift+k"] = lambda: pressed.append(True)
    run.tell("the network is off")
    window = keyboard.open_window("Game", (320, 240))
    window.update(shown=True)
    await until(thread, lambda: any(isinstance(each, FocusEvent) for each in events))
    assert window.visible and window.pixel_size == (320, 240)
    await until(thread, lambda: xdotool("getwindowfocus", "getwindowname") == "Game [psurt: the network is off]\n")
    xdotool("key", "ctrl+shift+k", "key", "j")
    await until(thread, lambda: pressed and any(getattr(each, "letter", "") == "j" for each in events))
    assert not any(getattr(each, "letter", "") == "k" for each in events)

    keyboard.set_relative(window, True)
    await until(thread, lambda: not xdotool("mousemove_relative", "90", "0") and keyboard.x > 2000)
    import sdl2

    sdl2.SDL_PushEvent(sdl2.SDL_Event(type=sdl2.SDL_QUIT))  # as Cmd-Q does
    await until(thread, lambda: any(isinstance(each, CloseEvent) and each.quit for each in events))


@puppet.export()
async def ShortLivedWindows(thread: Thread, keyboard: Input) -> None:
    for _ in range(100):
        window = keyboard.open_window("Game", (64, 64))
        thread.process.run.main_thread.call(lambda: None)
        await thread.wait([], 0.005)  # so that closing has to wake the main thread
        window.close()
