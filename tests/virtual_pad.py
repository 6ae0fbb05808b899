"""A plugin that plugs in SDL's virtual pad. Ctrl-Shift-P pushes its left stick forward, or lets it go."""

import itertools

from psurt.sdk import hookimpl
from psurt_display.api import Pads


@hookimpl
def psurt_run_started(run):
    assert None in run.service(Pads).slots  # which starts SDL
    import sdl2

    stick = sdl2.SDL_JoystickOpen(sdl2.SDL_JoystickAttachVirtual(sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0))
    axis, positions = sdl2.SDL_CONTROLLER_AXIS_LEFTY, itertools.cycle((-32768, 0))
    run.hot_keys["ctrl+shift+p"] = lambda: sdl2.SDL_JoystickSetVirtualAxis(stick, axis, next(positions))
