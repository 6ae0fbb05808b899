"""The table of user objects: windows, icons, menus, accelerators and hooks."""

from typing import ClassVar, Self, TypeVar

from psurt.sdk import Error, Process, Service, WinError
from psurt_user32.constants import UserError

_QUOTA = 10_000  # Windows' own, for each process


class UserObject:
    """As a parameter it is looked up by its handle, and as a result it is that handle."""

    #: The last error for a handle that is not one of this class.
    invalid: ClassVar[int] = Error.INVALID_HANDLE

    def __init__(self, process: Process) -> None:
        self.process = process
        self.handle = process.service(UserObjects).add(self)

    def release(self) -> None:
        self.process.service(UserObjects).by_handle.pop(self.handle, None)

    @classmethod
    def find(cls, process: Process, handle: int) -> Self | None:
        found = process.service(UserObjects).by_handle.get(handle)
        return found if isinstance(found, cls) else None

    @classmethod
    def from_guest(cls, process: Process, value: int) -> Self:
        if (found := cls.find(process, value)) is None:
            raise WinError(cls.invalid)
        return found

    def to_guest(self, process: Process) -> int:
        return self.handle


U = TypeVar("U", bound=UserObject)


class UserObjects(Service):
    """A handle is not used again, so a stale one stays invalid."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.by_handle: dict[int, UserObject] = {}
        self._last = 0x1001E

    def add(self, target: UserObject) -> int:
        if len(self.by_handle) >= _QUOTA:
            raise WinError(UserError.NO_MORE_USER_HANDLES)
        self._last += 2
        self.by_handle[self._last] = target
        return self._last

    def all(self, kind: type[U]) -> list[U]:
        return [each for each in self.by_handle.values() if isinstance(each, kind)]


def handle_of(target: UserObject | None) -> int:
    return target.handle if target else 0
