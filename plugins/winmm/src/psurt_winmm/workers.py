"""The guest threads on which winmm calls a program back."""

from collections.abc import Awaitable, Callable

from psurt.sdk import Process, Thread

_THREAD_PRIORITY_TIME_CRITICAL = 15


class Worker:
    """Awaits `step` again and again. That returns the seconds until it has more to do, or None for no time."""

    def __init__(self, process: Process, reason: str, step: Callable[[Thread], Awaitable[float | None]]) -> None:
        self.thread: Thread | None = None
        self._process = process
        self._reason = reason
        self._step = step

    def wake(self) -> None:
        if self.thread is None or self.thread.exit_code is not None:
            self.thread = self._process.threads.start(self._work)
            self.thread.daemon, self.thread.priority = True, _THREAD_PRIORITY_TIME_CRITICAL
        elif self.thread.waiting_for is self._reason:  # and not inside a callback
            self.thread.wake()

    async def _work(self, thread: Thread) -> int:
        while True:
            if (seconds := await self._step(thread)) != 0:
                await thread.block(self._reason, seconds)
