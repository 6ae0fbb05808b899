"""Opening, making, listing, watching and deleting keys."""

from psurt.sdk import (
    DWORD,
    HANDLE,
    ULONGLONG,
    Charset,
    Error,
    Event,
    Memory,
    Name,
    Pointer,
    Process,
    Ptr,
    ReturnsCode,
    TextBuffer,
    Thread,
    WinError,
)
from psurt_advapi32.dll import advapi32
from psurt_advapi32.identity import DOMAIN
from psurt_advapi32.registry.handles import (
    HKEY_CLASSES_ROOT,
    HKEY_CURRENT_USER,
    KEY_QUERY_VALUE,
    PREDEFINED,
    OpenKey,
    Overrides,
)
from psurt_advapi32.registry.tree import Key

RETURNS_CODE = ReturnsCode(bad_pointer=Error.NOACCESS)
REG_OPTION_VOLATILE = 1
REG_CREATED_NEW_KEY, REG_OPENED_EXISTING_KEY = 1, 2
REG_NOTIFY_CHANGE_NAME, REG_NOTIFY_CHANGE_LAST_SET = 1, 4
_NOTIFY_FILTERS = 0x1000_000F
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600
# The last of the predefined keys, which have no content here: HKEY_PERFORMANCE_DATA, HKEY_DYN_DATA.
_LAST_PREDEFINED = 0x8000_0006


def _clear(result: Ptr[HANDLE]) -> None:
    if not result:
        raise WinError(Error.INVALID_PARAMETER)
    result.write(0)


def _file_time(key: Key) -> int:
    return int((key.written + _SECONDS_FROM_1601_TO_1970) * 10**7)


def write_name(memory: Memory, charset: Charset, name: str, address: int, capacity: Ptr[DWORD]) -> None:
    """The capacity counts the terminator going in, and not coming out."""
    if address and charset.length(name) >= capacity.read():
        raise WinError(Error.MORE_DATA)
    capacity.write_optional(charset.write(memory, address, name) if address else charset.length(name))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegOpenKeyEx(
    process: Process, parent: HANDLE, subkey: Name | None, options: DWORD, access: DWORD, result: Ptr[HANDLE]
) -> None:
    _clear(result)
    if parent in PREDEFINED and not subkey:
        result.write(parent)
    else:
        result.write(OpenKey.from_guest(process, parent).open(subkey, access).to_guest(process))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegOpenKey(process: Process, parent: HANDLE, subkey: Name | None, result: Ptr[HANDLE]) -> None:
    _clear(result)
    result.write(OpenKey.from_guest(process, parent).open(subkey).to_guest(process) if subkey else parent)


@advapi32.export(errors=RETURNS_CODE)
def RegOpenCurrentUser(process: Process, access: DWORD, result: Ptr[HANDLE]) -> None:
    result.write(OpenKey.from_guest(process, HKEY_CURRENT_USER).open(None, access).to_guest(process))


@advapi32.export(errors=RETURNS_CODE)
def RegOpenUserClassesRoot(process: Process, token: HANDLE, options: DWORD, access: DWORD, result: Ptr[HANDLE]) -> None:
    result.write(OpenKey.from_guest(process, HKEY_CLASSES_ROOT).open(None, access).to_guest(process))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegConnectRegistry(process: Process, machine: str | None, key: OpenKey, result: Ptr[HANDLE]) -> None:
    if (machine or "").lstrip("\\").upper() not in ("", DOMAIN):
        raise WinError(Error.BAD_NETPATH)
    result.write(key.open(None).to_guest(process))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegCreateKeyEx(
    process: Process,
    parent: OpenKey,
    subkey: Name | None,
    reserved: DWORD,
    class_name: str | None,
    options: DWORD,
    access: DWORD,
    security: Pointer,
    result: Ptr[HANDLE],
    disposition: Ptr[DWORD],
) -> None:
    _clear(result)
    if reserved:
        raise WinError(Error.INVALID_PARAMETER)
    key, is_new = parent.create(
        subkey, access, volatile=bool(options & REG_OPTION_VOLATILE), class_name=class_name or ""
    )
    disposition.write_optional(REG_CREATED_NEW_KEY if is_new else REG_OPENED_EXISTING_KEY)
    result.write(key.to_guest(process))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegCreateKey(process: Process, parent: OpenKey, subkey: Name | None, result: Ptr[HANDLE]) -> None:
    _clear(result)
    result.write(parent.create(subkey)[0].to_guest(process))


@advapi32.export(errors=RETURNS_CODE)
def RegCloseKey(process: Process, handle: HANDLE) -> None:
    if not HKEY_CLASSES_ROOT <= handle <= _LAST_PREDEFINED:
        process.handles.get(handle, OpenKey)
        process.handles.close(handle)


@advapi32.export(errors=RETURNS_CODE)
async def RegFlushKey(thread: Thread, key: OpenKey) -> None:
    await thread.in_background("the registry to reach the disk", key.registry.flush)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegDeleteKey(parent: OpenKey, subkey: Name | None) -> None:
    if subkey is None:
        raise WinError(Error.INVALID_PARAMETER)
    parent.open(subkey).delete()


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegDeleteKeyEx(parent: OpenKey, subkey: Name | None, view: DWORD, reserved: DWORD) -> None:
    RegDeleteKey(parent, subkey)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegDeleteTree(parent: OpenKey, subkey: Name | None) -> None:
    if subkey:
        parent.open(subkey).delete(with_subkeys=True)
    else:
        parent.clear()


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegCopyTree(parent: OpenKey, subkey: Name | None, target: OpenKey) -> None:
    parent.inside(subkey).copy_into(target)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegEnumKeyEx(
    memory: Memory,
    charset: Charset,
    key: OpenKey,
    index: DWORD,
    name: Pointer,
    name_size: Ptr[DWORD],
    reserved: Pointer,
    class_name: Pointer,
    class_size: Ptr[DWORD],
    written: Ptr[ULONGLONG],
) -> None:
    if reserved or not name_size or (class_name and not class_size):
        raise WinError(Error.INVALID_PARAMETER)
    child = key.subkey_at(index)
    write_name(memory, charset, child.path[-1], name, name_size)
    write_name(memory, charset, child.class_name, class_name, class_size)
    written.write_optional(_file_time(child))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegEnumKey(key: OpenKey, index: DWORD, buffer: TextBuffer) -> None:
    name = key.subkey_at(index).path[-1]
    if not buffer.fits(name):
        raise WinError(Error.MORE_DATA)
    buffer.write(name)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegQueryInfoKey(
    memory: Memory,
    charset: Charset,
    handle: OpenKey,
    class_name: Pointer,
    class_size: Ptr[DWORD],
    reserved: Pointer,
    subkeys: Ptr[DWORD],
    longest_subkey: Ptr[DWORD],
    longest_class: Ptr[DWORD],
    values: Ptr[DWORD],
    longest_name: Ptr[DWORD],
    largest_value: Ptr[DWORD],
    security_size: Ptr[DWORD],
    written: Ptr[ULONGLONG],
) -> None:
    if reserved or (class_name and not class_size):
        raise WinError(Error.INVALID_PARAMETER)
    key = handle.key
    with handle.using(KEY_QUERY_VALUE):
        subkeys.write_optional(len(key.subkeys))
        longest_subkey.write_optional(max((charset.length(each.path[-1]) for each in key.children()), default=0))
        longest_class.write_optional(max((charset.length(each.class_name) for each in key.children()), default=0))
        values.write_optional(len(key.values))
        longest_name.write_optional(max((charset.length(name) for name, _ in key.values.values()), default=0))
        largest_value.write_optional(max((len(value.data) for _, value in key.values.values()), default=0))
    security_size.write_optional(0)
    written.write_optional(_file_time(key))
    write_name(memory, charset, key.class_name, class_name, class_size)


@advapi32.export(errors=RETURNS_CODE)
async def RegNotifyChangeKeyValue(
    thread: Thread, key: OpenKey, subtree: bool, kinds: DWORD, event: HANDLE, asynchronous: bool
) -> None:
    if not kinds or kinds & ~_NOTIFY_FILTERS or (asynchronous and not event):
        raise WinError(Error.INVALID_PARAMETER)
    signal = Event.from_guest(thread.process, event) if asynchronous else Event()
    signal.reset()
    of_keys, of_values = bool(kinds & REG_NOTIFY_CHANGE_NAME), bool(kinds & REG_NOTIFY_CHANGE_LAST_SET)
    key.watch(thread.process, signal, subtree=subtree, of_keys=of_keys, of_values=of_values)
    if not asynchronous:
        await thread.wait([signal])


@advapi32.export(errors=RETURNS_CODE)
def RegOverridePredefKey(overrides: Overrides, predefined: HANDLE, replacement: OpenKey | None) -> None:
    if predefined not in PREDEFINED:
        raise WinError(Error.INVALID_HANDLE)
    overrides.paths[predefined] = replacement.key.path if replacement else ()


@advapi32.export(errors=RETURNS_CODE, inert="the predefined keys are never cached")
@advapi32.export("RegDisablePredefinedCacheEx", errors=RETURNS_CODE, inert="the predefined keys are never cached")
def RegDisablePredefinedCache() -> None:
    pass


@advapi32.export(errors=RETURNS_CODE)
@advapi32.export("RegEnableReflectionKey", errors=RETURNS_CODE)
def RegDisableReflectionKey(key: OpenKey) -> None:
    raise WinError(Error.CALL_NOT_IMPLEMENTED)  # as on every 32-bit Windows


@advapi32.export(errors=RETURNS_CODE)
def RegQueryReflectionKey(key: OpenKey, disabled: Ptr[bool]) -> None:
    raise WinError(Error.CALL_NOT_IMPLEMENTED)


# Hive files need the backup and restore privileges, which the guest's account does not have.
@advapi32.export(text_variants=True, errors=RETURNS_CODE)
@advapi32.export("RegLoadKey", text_variants=True, errors=RETURNS_CODE)
@advapi32.export("RegRestoreKey", text_variants=True, errors=RETURNS_CODE)
def RegSaveKey(key: OpenKey, name: Pointer, detail: Pointer) -> None:
    raise WinError(Error.PRIVILEGE_NOT_HELD)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
@advapi32.export("RegReplaceKey", text_variants=True, errors=RETURNS_CODE)
def RegSaveKeyEx(key: OpenKey, name: Pointer, detail: Pointer, more: DWORD) -> None:
    raise WinError(Error.PRIVILEGE_NOT_HELD)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegUnLoadKey(key: OpenKey, subkey: Pointer) -> None:
    raise WinError(Error.PRIVILEGE_NOT_HELD)
