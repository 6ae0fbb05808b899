"""Closing the window, Cmd-Q and Ctrl-C: the guest is asked, and is forced only if it hangs."""

import threading
import time

from psurt.sdk import Process, Service
from psurt_display.api import CloseEvent
from psurt_user32.constants import WM
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.queue import MessageQueue

_HUNG_SECONDS = 5.0  # as for Windows' "not responding"
_DECLINED_SECONDS = 2.0  # a guest that still takes messages this much later has chosen to go on
_TICK_SECONDS = 0.25


class Closing(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._desktop = process.service(Desktop)
        self._ended = threading.Event()
        self._watching = self._quitting = False
        self._desktop.input.on_close_request = self._start_watching
        process.interrupt_handlers.append(self.ask_all)

    def ask(self, event: CloseEvent) -> None:
        window = self._desktop.shown_by(event.window)
        if window and (not event.quit or (window.visible and not window.owner)):
            self._desktop.messages.post(window.handle, WM.CLOSE, 0, 0)

    def ask_all(self) -> bool:
        windows = [each for each in self._desktop.window.children if each.visible and not each.owner]
        for window in windows:
            self._desktop.messages.post(window.handle, WM.CLOSE, 0, 0)
        return bool(windows)

    def close(self) -> None:
        if self._watching and self._quitting and not self.process.run.stopping:
            self.process.run.request_exit()  # so that it is not restarted
        self._ended.set()

    def _start_watching(self, event: CloseEvent) -> None:
        """Runs on the main thread."""
        self._quitting = event.quit
        owners = (each.queue for each in tuple(self._desktop.window.children) if each.host_window is event.window)
        if not self._watching and (queue := next(owners, None)):
            self._watching = True
            threading.Thread(target=self._watch, args=(queue,), name="closing", daemon=True).start()

    def _watch(self, queue: MessageQueue) -> None:
        asked, run = time.monotonic(), self.process.run
        while not self._ended.wait(_TICK_SECONDS):
            now = time.monotonic()
            seen = now if queue.idle else queue.looked
            if seen > asked + _DECLINED_SECONDS:
                break
            if now > max(seen, asked) + _HUNG_SECONDS:
                run.tell("the program was asked to close and has stopped answering, so it is being ended.")
                run.request_exit()
                run.request_exit()  # repeating it skips the grace, which the guest has had
                break
        self._watching = False
