"""One process's view of the keyboard and the mouse."""

from collections.abc import Callable

from psurt.sdk import Process, Service
from psurt_display.display import Display
from psurt_display.events import Button, ButtonEvent, CloseEvent, Event, FocusEvent, KeyEvent, MotionEvent, WheelEvent
from psurt_display.window import HostWindow

PRESSED = 0x80


class Input(Service):
    """It belongs to the engine's thread. Call `process.loop.poll()` before reading it, to be up to date."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        #: 0x80 for each key that is down, by DirectInput scan code.
        self.keys = bytearray(256)
        #: Likewise by `Button`.
        self.buttons = bytearray(8)
        #: All motion so far. A reader subtracts what it saw last.
        self.x = self.y = self.wheel = 0
        #: Each is called with every event, after the state above has changed.
        self.listeners: list[Callable[[Event], object]] = []
        #: Called on the main thread, and so even if the guest hangs, when the player wants out.
        self.on_close_request: Callable[[CloseEvent], object] = lambda _: None
        self._display = process.run.service(Display)
        self._display.inputs.append(self)
        self._windows: list[HostWindow] = []
        self._wanting_relative: set[object] = set()

    def open_window(self, title: str, size: tuple[int, int]) -> HostWindow | None:
        """A window, still hidden, whose events come here. It is None when there is no display."""
        window = self._display.open_window(self, title, size)
        if window:
            self._windows = [*(each for each in self._windows if not each.closed), window]
            window.update(relative=bool(self._wanting_relative))
        return window

    def set_relative(self, owner: object, wanted: bool) -> None:
        """While any owner wants it, the pointer is hidden and held, and the screen's edges do not stop motion."""
        (self._wanting_relative.add if wanted else self._wanting_relative.discard)(owner)
        for window in self._windows:
            window.update(relative=bool(self._wanting_relative))

    def post(self, event: Event) -> None:
        """Delivers an event from any host thread."""
        if isinstance(event, CloseEvent):
            self.on_close_request(event)
        self.process.loop.post(lambda: self.deliver(event))

    def deliver(self, event: Event) -> None:
        match event:
            case MotionEvent():
                self.x += event.dx
                self.y += event.dy
            case KeyEvent():
                if not (event.down or self.keys[event.scan]):
                    return
                self.keys[event.scan] = PRESSED * event.down
            case ButtonEvent():
                if event.down == bool(self.buttons[event.button]):
                    return
                self.buttons[event.button] = PRESSED * event.down
            case WheelEvent():
                self.wheel += event.vertical
            case FocusEvent(focused=False):
                self._release_all(event.window)
        for listener in tuple(self.listeners):
            listener(event)

    def close(self) -> None:
        self._display.inputs.remove(self)
        for window in self._windows:
            window.close()

    def _release_all(self, window: HostWindow | None) -> None:
        for scan, state in enumerate(self.keys):
            if state:
                self.deliver(KeyEvent(scan, False, window=window))
        for button in Button:
            self.deliver(ButtonEvent(button, False, window=window))
