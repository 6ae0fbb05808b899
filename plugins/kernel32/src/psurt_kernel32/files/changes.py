"""Tells those who watch a folder what the run's processes do in it. Changes made on the host are not seen."""

from collections import deque
from collections.abc import Callable
from enum import Enum

from psurt.sdk import GuestPath, Process, Run, RunService

_MOST_KEPT = 4096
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


class Watch:
    """Collects one folder's changes for one process, on whose own thread it calls `on_change`."""

    def __init__(
        self, process: Process, folder: GuestPath, deep: bool, wanted: int, on_change: Callable[[], None]
    ) -> None:
        self._process = process
        self._folder = folder
        self._deep = deep
        self._wanted = wanted
        self._on_change = on_change
        self._changes: deque[tuple[int, str]] = deque(maxlen=_MOST_KEPT)
        self._watchers = process.service(Changes).watchers
        self._watchers.append(self._note)

    @property
    def overflowed(self) -> bool:
        return len(self._changes) == _MOST_KEPT

    def take(self) -> list[tuple[int, str]]:
        """The action and the relative name of each change since the last time."""
        return [self._changes.popleft() for _ in range(len(self._changes))]

    def close(self) -> None:
        self._watchers.remove(self._note)

    def _note(self, changes: list[tuple[GuestPath, int, int]]) -> None:
        depth = len(self._folder.parts)
        seen = [
            (action, "\\".join(path.parts[depth:]))
            for path, action, kinds in changes
            if kinds & self._wanted and path.parent.is_within(self._folder)
            if self._deep or len(path.parts) == depth + 1
        ]
        if seen:
            self._changes.extend(seen)
            self._process.loop.post(self._on_change)
