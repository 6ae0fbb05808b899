"""The shell's short cuts to the registry."""

from psurt.sdk import DWORD, Charset, Error, Memory, Name, Pointer, Process, Ptr, ReturnsCode, WinError
from psurt_advapi32.api import (
    HKEY_CURRENT_USER,
    HKEY_LOCAL_MACHINE,
    OpenKey,
    Value,
    deliver_value,
    expanded,
    receive_value,
)
from psurt_shlwapi.dll import shlwapi

_export = shlwapi.export(text_variants=True, errors=ReturnsCode(bad_pointer=Error.NOACCESS))
SHREGSET_HKCU, SHREGSET_FORCE_HKCU, SHREGSET_HKLM, SHREGSET_FORCE_HKLM = 1, 2, 4, 8
_WORDS = {"YES": True, "TRUE": True, "1": True, "NO": False, "FALSE": False, "0": False}

for _form in "AW":
    shlwapi.forward("SHRegGetValue" + _form, "advapi32.RegGetValue" + _form)


@_export
def SHGetValue(
    process: Process,
    charset: Charset,
    key: OpenKey,
    subkey: Name | None,
    name: Name | None,
    kind: Ptr[DWORD],
    data: Pointer,
    size: Ptr[DWORD],
) -> None:
    deliver_value(process.memory, charset, expanded(key.inside(subkey).get(name), process), kind, data, size)


@_export
def SHQueryValueEx(
    process: Process,
    charset: Charset,
    key: OpenKey,
    name: Name | None,
    reserved: Pointer,
    kind: Ptr[DWORD],
    data: Pointer,
    size: Ptr[DWORD],
) -> None:
    SHGetValue(process, charset, key, None, name, kind, data, size)


@_export
def SHSetValue(
    memory: Memory,
    charset: Charset,
    key: OpenKey,
    subkey: Name | None,
    name: Name | None,
    kind: DWORD,
    data: Pointer,
    size: DWORD,
) -> None:
    (key.create(subkey)[0] if subkey else key).set(name, receive_value(memory, charset, kind, data, size))


@_export
def SHDeleteValue(key: OpenKey, subkey: Name | None, name: Name | None) -> None:
    key.inside(subkey).unset(name)


@_export
def SHDeleteKey(key: OpenKey, subkey: Name | None) -> None:
    if subkey:
        key.open(subkey).delete(with_subkeys=True)
    else:
        key.clear()


@_export
def SHDeleteEmptyKey(key: OpenKey, subkey: Name | None) -> None:
    key.open(subkey).delete()


@_export
def SHCopyKey(key: OpenKey, subkey: Name | None, target: OpenKey, reserved: DWORD) -> None:
    key.inside(subkey).copy_into(target)


def _find(process: Process, subkey: str, name: str | None, roots: tuple[int, ...]) -> Value | None:
    for root in roots:
        try:
            return expanded(OpenKey.from_guest(process, root).open(subkey).get(name), process)
        except WinError:
            continue
    return None


def _users_or_machines(process: Process, subkey: str, name: str | None, ignore_user: bool) -> Value | None:
    return _find(process, subkey, name, (HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE)[ignore_user:])


@_export
def SHRegGetUSValue(
    process: Process,
    charset: Charset,
    subkey: Name,
    name: Name | None,
    kind: Ptr[DWORD],
    data: Pointer,
    size: Ptr[DWORD],
    ignore_user: bool,
    default: Pointer,
    default_size: DWORD,
) -> None:
    if value := _users_or_machines(process, subkey, name, ignore_user):
        deliver_value(process.memory, charset, value, kind, data, size)
    elif default and data and 0 < default_size <= size.read():
        process.memory.write(data, process.memory.read(default, default_size))
        size.write(default_size)
    else:
        raise WinError(Error.FILE_NOT_FOUND)


@shlwapi.export(text_variants=True)
def SHRegGetBoolUSValue(process: Process, subkey: Name, name: Name | None, ignore_user: bool, default: bool) -> bool:
    value = _users_or_machines(process, subkey, name, ignore_user)
    if value is None:
        return default
    return _WORDS.get(value.text.upper(), default) if value.is_text else any(value.data[:4])


@_export
def SHRegSetUSValue(
    process: Process,
    charset: Charset,
    subkey: Name,
    name: Name | None,
    kind: DWORD,
    data: Pointer,
    size: DWORD,
    flags: DWORD,
) -> None:
    for root, if_missing, always in (
        (HKEY_CURRENT_USER, SHREGSET_HKCU, SHREGSET_FORCE_HKCU),
        (HKEY_LOCAL_MACHINE, SHREGSET_HKLM, SHREGSET_FORCE_HKLM),
    ):
        if flags & always or (flags & if_missing and not _find(process, subkey, name, (root,))):
            SHSetValue(process.memory, charset, OpenKey.from_guest(process, root), subkey, name, kind, data, size)
