"""State that plugins keep. There is none at module level: a process or a run owns all of it."""

from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from psurt.process import Process
    from psurt.run import Run
    from psurt.threads.thread import Thread


class Service:
    """One instance for each process, made on first use. A parameter of its class receives it."""

    #: Lets `Process.find` reach it without importing its module.
    name: ClassVar[str | None] = None

    def __init__(self, process: "Process") -> None:
        self.process = process

    def thread_ended(self, thread: "Thread") -> None:
        """Runs when a thread exits or is killed."""

    def close(self) -> None:
        """Runs as the process ends, however it ends, latest service first. It cannot call the guest."""


class RunService:
    """Like a `Service`, but one for the whole run: it outlasts restarts, and child processes share it."""

    #: Lets `Run.find` reach it without importing its module.
    name: ClassVar[str | None] = None

    def __init__(self, run: "Run") -> None:
        self.run = run

    def close(self) -> None:
        """Runs on the main thread, before the summary is made."""
