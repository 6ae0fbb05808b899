"""Open keys: what each may do, and the operations that the `Reg` functions are made of."""

import contextlib
import threading
from collections.abc import Iterator

from psurt.sdk import Error, Event, KernelObject, Process, Service, WinError
from psurt_advapi32.registry.store import Registry, Watch
from psurt_advapi32.registry.tree import (
    CLASSES,
    CURRENT_CONFIG,
    CURRENT_USER,
    MACHINE,
    USERS,
    Change,
    Key,
    KeyPath,
    RegistryError,
    Value,
    descend,
)

KEY_QUERY_VALUE, KEY_SET_VALUE, KEY_CREATE_SUB_KEY, KEY_ENUMERATE_SUB_KEYS, KEY_NOTIFY = 1, 2, 4, 8, 0x10
KEY_READ, KEY_WRITE, KEY_ALL_ACCESS, MAXIMUM_ALLOWED = 0x2_0019, 0x2_0006, 0xF_003F, 0x200_0000
HKEY_CLASSES_ROOT, HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE, HKEY_USERS = range(0x8000_0000, 0x8000_0004)
HKEY_CURRENT_CONFIG = 0x8000_0005
PREDEFINED = {
    HKEY_CLASSES_ROOT: CLASSES,
    HKEY_CURRENT_USER: CURRENT_USER,
    HKEY_LOCAL_MACHINE: MACHINE,
    HKEY_USERS: USERS,
    HKEY_CURRENT_CONFIG: CURRENT_CONFIG,
}
_GENERIC = {
    1 << 31: KEY_READ,
    1 << 30: KEY_WRITE,
    1 << 29: KEY_READ,
    1 << 28: KEY_ALL_ACCESS,
    MAXIMUM_ALLOWED: KEY_ALL_ACCESS,
}
_BOTH_VIEWS = 0x300
_LONGEST_KEY_NAME, _LONGEST_VALUE_NAME, _DEEPEST_KEY, _LARGEST_VALUE = 255, 16383, 512, 16 << 20


class Overrides(Service):
    """Where `RegOverridePredefKey` has pointed the predefined keys."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.paths: dict[int, KeyPath] = {}


class OpenKey(KernelObject):
    """As a parameter it is an `HKEY`, predefined or not. Failures are `WinError`s."""

    def __init__(self, registry: Registry, key: Key, access: int = KEY_ALL_ACCESS) -> None:
        if access & _BOTH_VIEWS == _BOTH_VIEWS:
            raise WinError(Error.INVALID_PARAMETER)
        for generic, rights in _GENERIC.items():
            access |= rights if access & generic else 0
        self.registry = registry
        self.key = key
        self._access = access
        self._watches: list[Watch] = []

    @classmethod
    def from_guest(cls, process: Process, value: int) -> "OpenKey":
        if value not in PREDEFINED:
            return process.handles.get(value, OpenKey)
        registry = process.service(Registry)
        with registry.tree() as root:
            key = root.find(process.service(Overrides).paths.get(value) or PREDEFINED[value])
        if key is None:
            raise WinError(RegistryError.KEY_DELETED)
        return OpenKey(registry, key)

    @contextlib.contextmanager
    def using(self, rights: int = 0) -> Iterator[Key]:
        """The root of the tree, if the key still exists and the handle has those rights."""
        if rights & ~self._access:
            raise WinError(Error.ACCESS_DENIED)
        with self.registry.tree() as root:
            if self.key.deleted:
                raise WinError(RegistryError.KEY_DELETED)
            yield root

    def open(self, subkey: str | None, access: int = KEY_ALL_ACCESS) -> "OpenKey":
        with self.using() as root:
            key = root.find(self._path(subkey))
        if key is None:
            raise WinError(Error.FILE_NOT_FOUND)
        return OpenKey(self.registry, key, access)

    def inside(self, subkey: str | None) -> "OpenKey":
        """Itself, with its own rights, if no subkey is named."""
        return self.open(subkey) if subkey else self

    def create(
        self, subkey: str | None, access: int = KEY_ALL_ACCESS, *, volatile: bool = False, class_name: str = ""
    ) -> tuple["OpenKey", bool]:
        """Also returns whether the key is new."""
        path = self._path(subkey)
        with self.using() as root:
            nearest, missing = root.nearest(path)
            if missing:
                if len(nearest.path) < 2 or len(path) > _DEEPEST_KEY or max(map(len, missing)) > _LONGEST_KEY_NAME:
                    raise WinError(Error.INVALID_PARAMETER)
                if nearest.volatile and not volatile:
                    raise WinError(RegistryError.CHILD_MUST_BE_VOLATILE)
                self.registry.change(Change(path, class_name=class_name, volatile=volatile))
            return self.open(subkey, access), bool(missing)

    def delete(self, *, with_subkeys: bool = False) -> None:
        with self.using():
            if (
                len(self.key.path) < 3
                or self.key.path in PREDEFINED.values()
                or (self.key.subkeys and not with_subkeys)
            ):
                raise WinError(Error.ACCESS_DENIED)
            self.registry.change(Change(self.key.path, delete=True))

    def clear(self) -> None:
        """Removes its values and subkeys."""
        with self.using(KEY_QUERY_VALUE | KEY_ENUMERATE_SUB_KEYS):
            if len(self.key.path) < 2 or self.key.path in (CURRENT_USER, CLASSES[:2]):
                raise WinError(Error.ACCESS_DENIED)
            values = [Change(self.key.path, name, delete=True) for name, _ in self.key.values.values()]
            self.registry.change(*values, *(Change(child.path, delete=True) for child in self.key.children()))

    def copy_into(self, target: "OpenKey") -> None:
        with self.using(KEY_QUERY_VALUE | KEY_ENUMERATE_SUB_KEYS), target.using(KEY_CREATE_SUB_KEY):
            changes: list[Change] = []
            for key in self.key.walk():
                path = target.key.path + key.path[len(self.key.path) :]
                changes += [
                    Change(path, class_name=key.class_name),
                    *(Change(path, *each) for each in key.values.values()),
                ]
            self.registry.change(*changes)

    def get(self, name: str | None) -> Value:
        with self.using(KEY_QUERY_VALUE):
            value = self.key.value(name or "")
        if value is None:
            raise WinError(Error.FILE_NOT_FOUND)
        return value

    def set(self, name: str | None, value: Value) -> None:
        if len(name or "") > _LONGEST_VALUE_NAME:
            raise WinError(Error.INVALID_PARAMETER)
        if len(value.data) > _LARGEST_VALUE:
            raise WinError(Error.NO_SYSTEM_RESOURCES)
        with self.using(KEY_SET_VALUE):
            self.registry.change(Change(self.key.path, name or "", value))

    def unset(self, name: str | None) -> None:
        with self.using(KEY_SET_VALUE):
            if self.key.value(name or "") is None:
                raise WinError(Error.FILE_NOT_FOUND)
            self.registry.change(Change(self.key.path, name or "", delete=True))

    def subkey_at(self, index: int) -> Key:
        with self.using(KEY_ENUMERATE_SUB_KEYS):
            if index >= len(self.key.subkeys):
                raise WinError(Error.NO_MORE_ITEMS)
            return self.key.children()[index]

    def value_at(self, index: int) -> tuple[str, Value]:
        with self.using(KEY_QUERY_VALUE):
            if index >= len(self.key.values):
                raise WinError(Error.NO_MORE_ITEMS)
            return list(self.key.values.values())[index]

    def watch(self, process: Process, event: Event, *, subtree: bool, of_keys: bool, of_values: bool) -> None:
        """Sets the event at the next change, or when the handle is closed."""
        own_thread = threading.get_ident()

        def fire() -> None:
            if threading.get_ident() == own_thread:
                event.set()
            elif process.exit_code is None:
                process.loop.post(event.set)

        with self.using(KEY_NOTIFY):
            watch = Watch(self.key, subtree, of_keys, of_values, fire)
            self._watches = [*(each for each in self._watches if each in self.registry.watches), watch]
            self.registry.watches.append(watch)

    def close(self) -> None:
        while self._watches:
            watch = self._watches.pop()
            with self.registry.tree():
                if watch in self.registry.watches:
                    self.registry.watches.remove(watch)
                    watch.fire()

    def _path(self, subkey: str | None) -> KeyPath:
        if subkey and subkey[0] == "\\" and self.key.path != CLASSES:
            raise WinError(Error.BAD_PATHNAME)
        return descend(self.key.path, subkey or "")
