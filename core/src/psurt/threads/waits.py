"""Objects that threads can wait for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from psurt.handles import KernelObject

if TYPE_CHECKING:
    from psurt.threads.thread import Thread

WAIT_OBJECT_0, WAIT_ABANDONED, WAIT_IO_COMPLETION, WAIT_TIMEOUT = 0, 0x80, 0xC0, 0x102
INFINITE = 0xFFFF_FFFF


def timeout_seconds(milliseconds: int) -> float | None:
    """A Windows timeout as psurt takes one."""
    return None if milliseconds == INFINITE else milliseconds / 1000


class Waitable(KernelObject):
    """A subclass says when it is signalled, and calls `notify` when it may have become so."""

    def __init__(self) -> None:
        self.waits: list[Wait] = []

    def is_signalled(self, thread: "Thread") -> bool:
        raise NotImplementedError

    def acquire(self, thread: "Thread") -> bool:
        """Applies a satisfied wait's side effect, and returns whether the object was abandoned."""
        return False

    def notify(self) -> None:
        for wait in tuple(self.waits):
            wait.retry()


class Event(Waitable):
    def __init__(self, *, manual_reset: bool = False, signalled: bool = False) -> None:
        super().__init__()
        self.manual_reset = manual_reset
        self.signalled = signalled

    def is_signalled(self, thread: "Thread") -> bool:
        return self.signalled

    def acquire(self, thread: "Thread") -> bool:
        self.signalled = self.manual_reset
        return False

    def set(self) -> None:
        self.signalled = True
        self.notify()

    def reset(self) -> None:
        self.signalled = False


class Wait:
    def __init__(self, thread: "Thread", objects: Sequence[Waitable], wait_all: bool) -> None:
        self.thread = thread
        self.objects = objects
        self.wait_all = wait_all

    def __str__(self) -> str:
        return (" and " if self.wait_all else " or ").join(map(str, self.objects)) or "time to pass"

    def retry(self) -> None:
        """Wakes the thread if it can. A suspended thread takes no signal until it is resumed."""
        if self.thread.waiting_for and not self.thread.suspensions and (result := self.attempt()) is not None:
            self.thread.wake(result)

    def attempt(self) -> int | None:
        """Acquires what the wait needs, and returns its result, if it can be satisfied now."""
        if self.wait_all:
            if not all(each.is_signalled(self.thread) for each in self.objects):
                return None
            abandoned = [each.acquire(self.thread) for each in self.objects]
            return WAIT_ABANDONED if any(abandoned) else WAIT_OBJECT_0
        for index, each in enumerate(self.objects):
            if each.is_signalled(self.thread):
                return index + (WAIT_ABANDONED if each.acquire(self.thread) else WAIT_OBJECT_0)
        return None
