"""Tables that give case-blind names 16-bit numbers."""

import re
import threading

import attrs

from psurt.sdk import Error, Process, Run, RunService, Service, WinError
from psurt_kernel32.text.characters import upper

MAXINTATOM = 0xC000
_LONGEST_NAME = 255
_INTEGER = re.compile(r"#([0-9]{1,9})")


@attrs.define
class _Entry:
    name: str
    references: int = 1


class AtomTable:
    """A name is a string, or an integer atom as a number or as `#123`. Failures are `WinError`s."""

    def __init__(self) -> None:
        self._atoms: dict[str, int] = {}
        self._entries: dict[int, _Entry] = {}
        self._free = list(range(0xFFFF, MAXINTATOM, -1))
        self._lock = threading.Lock()

    def add(self, name: str | int) -> int:
        key = _key(name)
        if isinstance(key, int):
            return key
        with self._lock:
            if key in self._atoms:
                self._entries[self._atoms[key]].references += 1
            elif self._free:
                self._atoms[key] = atom = self._free.pop()
                self._entries[atom] = _Entry(str(name))
            else:
                raise WinError(Error.NOT_ENOUGH_MEMORY)
            return self._atoms[key]

    def find(self, name: str | int) -> int:
        key = _key(name)
        atom = key if isinstance(key, int) else self._atoms.get(key)
        if atom is None:
            raise WinError(Error.FILE_NOT_FOUND)
        return atom

    def name(self, atom: int) -> str:
        return f"#{_key(atom)}" if atom < MAXINTATOM else self._entry(atom).name

    def delete(self, atom: int) -> None:
        if atom < MAXINTATOM:
            return
        with self._lock:
            entry = self._entry(atom)
            entry.references -= 1
            if not entry.references:
                del self._entries[atom], self._atoms[upper(entry.name)]
                self._free.append(atom)

    def _entry(self, atom: int) -> _Entry:
        entry = self._entries.get(atom)
        if entry is None:
            raise WinError(Error.INVALID_HANDLE)
        return entry


def _key(name: str | int) -> str | int:
    if isinstance(name, str) and (number := _INTEGER.fullmatch(name)):
        name = int(number[1])
    if name == "":
        raise WinError(Error.INVALID_NAME)
    if not (0 < name < MAXINTATOM if isinstance(name, int) else len(name) <= _LONGEST_NAME):
        raise WinError(Error.INVALID_PARAMETER)
    return name if isinstance(name, int) else upper(name)


class LocalAtoms(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.table = AtomTable()


class GlobalAtoms(RunService):
    """`table` is what `GlobalAddAtom` uses."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.table = AtomTable()
