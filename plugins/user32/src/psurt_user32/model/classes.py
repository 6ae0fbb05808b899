"""Window classes, window procedures, and the atoms of classes, messages and clipboard formats."""

from typing import NamedTuple

import attrs

from psurt.sdk import Error, Process, Service, WinError
from psurt_user32.constants import CS, UserError

_FIRST_ATOM, _LONGEST_NAME = 0xC000, 255
_PROCEDURE_HANDLES = 0xFFFF_0000
DESKTOP_CLASS = 0x8001


class Procedure(NamedTuple):
    address: int
    wide: bool


@attrs.define(eq=False)
class WindowClass:
    name: str
    atom: int
    procedure: Procedure
    style: int = 0
    instance: int = 0
    window_extra: int = 0
    icon: int = 0
    small_icon: int = 0
    cursor: int = 0
    background: int = 0
    menu_name: str | int = 0
    extra: bytearray = attrs.Factory(bytearray)
    window_count: int = 0
    #: The guest's copies of `menu_name`, by whether they are wide.
    menu_strings: dict[bool, int] = attrs.Factory(dict)


class Atoms(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._atoms: dict[str, int] = {}
        self._names: dict[int, str] = {}

    def add(self, name: str | int) -> int:
        if atom := self.find(name):
            return atom
        if not (isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME):
            raise WinError(Error.INVALID_NAME if name == "" else Error.INVALID_PARAMETER)
        if (atom := _FIRST_ATOM + len(self._atoms)) > 0xFFFF:
            raise WinError(Error.NOT_ENOUGH_MEMORY)
        self._atoms[name.upper()], self._names[atom] = atom, name
        return atom

    def find(self, name: str | int) -> int:
        if isinstance(name, int):
            return name
        if name[:1] == "#" and name[1:].isdecimal() and len(name) < 7 and int(name[1:]) < _FIRST_ATOM:
            return int(name[1:])
        return self._atoms.get(name.upper(), 0)

    def text(self, atom: int) -> str | None:
        return self._names.get(atom)


class Classes(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.atoms = process.service(Atoms)
        self._registered: list[WindowClass] = []
        self._system: dict[int, WindowClass] = {}
        self._foreign: list[Procedure] = []
        for name in (DESKTOP_CLASS, "Static", "Message"):
            atom = self.atoms.add(name)
            self._system[atom] = WindowClass(self.atoms.text(atom) or f"#{atom}", atom, Procedure(0, True))

    def register(self, kind: WindowClass) -> None:
        shared = kind.style & CS.GLOBALCLASS
        for other in self._registered:
            same_scope = other.style & CS.GLOBALCLASS == shared and (shared or other.instance == kind.instance)
            if other.atom == kind.atom and same_scope:
                raise WinError(UserError.CLASS_ALREADY_EXISTS)
        self._registered.append(kind)

    def unregister(self, name: str | int, instance: int) -> None:
        kind = self.find(name, instance)
        if kind is None or kind not in self._registered:
            raise WinError(UserError.CLASS_DOES_NOT_EXIST)
        if kind.window_count:
            raise WinError(UserError.CLASS_HAS_WINDOWS)
        self._registered.remove(kind)

    def find(self, name: str | int, instance: int) -> WindowClass | None:
        """The module's own class, then a global one, then the system's. A null module matches any."""
        atom = self.atoms.find(name)
        named = [kind for kind in reversed(self._registered) if kind.atom == atom]
        own = [kind for kind in named if not kind.style & CS.GLOBALCLASS and instance in (0, kind.instance)]
        if found := own or [kind for kind in named if kind.style & CS.GLOBALCLASS]:
            return found[0]
        return self._system.get(atom)

    def reveal(self, procedure: Procedure, wide: bool) -> int:
        """For a caller of the other character set it is a handle, which only `CallWindowProc` can call."""
        if not procedure.address:  # a system class's
            module = self.process.modules.find("user32")
            return (module and self.process.modules.export(module, "DefWindowProc" + "AW"[wide])) or 0
        if procedure.wide == wide:
            return procedure.address
        if procedure not in self._foreign:
            self._foreign.append(procedure)
        return _PROCEDURE_HANDLES + self._foreign.index(procedure)

    def resolve(self, value: int, wide: bool) -> Procedure:
        index = value - _PROCEDURE_HANDLES
        return self._foreign[index] if 0 <= index < len(self._foreign) else Procedure(value, wide)
