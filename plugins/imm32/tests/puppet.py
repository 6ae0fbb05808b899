"""A plugin with which a guest plays the host's input method, by pushing SDL's own events."""

from psurt.sdk import Dll, DllEntry, Process, hookimpl

puppet = Dll("puppet")


@hookimpl
def psurt_dlls():
    return [DllEntry("puppet", puppet)]


@puppet.export(wide=True)
def Type(process: Process, text: str, finished: bool) -> None:
    def push():
        import sdl2

        event = sdl2.SDL_Event(type=sdl2.SDL_TEXTINPUT if finished else sdl2.SDL_TEXTEDITING)
        event.edit.windowID = sdl2.SDL_GetWindowID(sdl2.SDL_GetKeyboardFocus())
        event.edit.text, event.edit.start = text.encode(), len(text)
        sdl2.SDL_PushEvent(event)

    process.run.main_thread.post(push)


@puppet.export()
def HostState(process: Process) -> int:
    """0 until the window has the focus, then 1, or 2 while text input is on."""

    def ask():
        import sdl2

        return bool(sdl2.SDL_GetKeyboardFocus()) and 1 + sdl2.SDL_IsTextInputActive()

    return process.run.main_thread.call(ask)
