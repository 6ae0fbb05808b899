"""The one namespace of a process's named kernel objects."""

from collections.abc import Callable
from typing import TypeVar

from psurt.sdk import Error, KernelObject, Process, Thread, WinError

K = TypeVar("K", bound=KernelObject)
_LONGEST = 260


def _key(name: str) -> str:
    key = name.removeprefix("Local\\")
    if len(name) >= _LONGEST:
        raise WinError(Error.FILENAME_EXCED_RANGE)
    if "\\" in key.removeprefix("Global\\"):
        raise WinError(Error.BAD_PATHNAME if key[0] == "\\" else Error.PATH_NOT_FOUND)
    return key


def create_named(thread: Thread, name: str | None, kind: type[K], make: Callable[[], K]) -> K:
    """The object of that name, or else a new one. The last error says which, as `CreateEvent`'s does."""
    key = _key(name) if name else None
    found = thread.process.handles.named.get(key) if key else None
    if found is None:
        made = make()
        made.name, thread.last_error = key, Error.SUCCESS
        return made
    if not isinstance(found, kind):
        raise WinError(Error.INVALID_HANDLE)
    thread.last_error = Error.ALREADY_EXISTS
    return found


def open_named(process: Process, name: str | None, kind: type[K]) -> K:
    """As `OpenEvent` and its kin."""
    if name is None:
        raise WinError(Error.INVALID_PARAMETER)
    found = process.handles.named.get(_key(name))
    if not isinstance(found, kind):
        raise WinError(Error.INVALID_HANDLE if found or not name else Error.FILE_NOT_FOUND)
    return found
