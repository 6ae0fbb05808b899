"""Tells those who watch a folder what the run's processes do in it. Changes made on the host are not seen."""

from collections.abc import Callable
from enum import Enum

from psurt.sdk import GuestPath, Run, RunService

# FILE_NOTIFY_CHANGE_*
_FILE_NAME, _DIR_NAME, _ATTRIBUTES, _SIZE, _LAST_WRITE, _LAST_ACCESS, _CREATION = (1 << bit for bit in range(7))


class Change(Enum):
    """The `FILE_ACTION_*` that it is reported as, and the filter bits that select it if it is no change of name."""

    ADDED = 1, 0
    REMOVED = 2, 0
    WRITTEN = 3, _SIZE | _LAST_WRITE
    ATTRIBUTES = 3, _ATTRIBUTES
    TIMES = 3, _LAST_WRITE | _LAST_ACCESS | _CREATION
    RENAMED_FROM = 4, 0
    RENAMED_TO = 5, 0


#: Called on any host thread, with the path, the action and the filter bits of each change in one step.
Watcher = Callable[[list[tuple[GuestPath, int, int]]], None]


class Changes(RunService):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.watchers: list[Watcher] = []

    def report(self, path: GuestPath, change: Change, *, folder: bool = False) -> None:
        self._send([(path, change)], folder)

    def report_move(self, old: GuestPath, new: GuestPath, *, folder: bool) -> None:
        if old.parent == new.parent:
            self._send([(old, Change.RENAMED_FROM), (new, Change.RENAMED_TO)], folder)
        else:
            self._send([(old, Change.REMOVED), (new, Change.ADDED)], folder)

    def _send(self, changes: list[tuple[GuestPath, Change]], folder: bool) -> None:
        naming = _DIR_NAME if folder else _FILE_NAME
        for watcher in tuple(self.watchers):
            watcher([(path, change.value[0], change.value[1] or naming) for path, change in changes])
