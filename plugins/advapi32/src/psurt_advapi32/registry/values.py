"""Reading, writing and listing values."""

from psurt.sdk import DWORD, Charset, Error, Memory, Name, Pointer, Private, Process, Ptr, Struct, WinError, pointer_to
from psurt_advapi32.dll import advapi32
from psurt_advapi32.registry.handles import OpenKey
from psurt_advapi32.registry.keys import RETURNS_CODE, write_name
from psurt_advapi32.registry.tree import (
    REG_BINARY,
    REG_DWORD,
    REG_EXPAND_SZ,
    REG_MULTI_SZ,
    REG_NONE,
    REG_QWORD,
    REG_SZ,
    TEXT_TYPES,
    RegistryError,
    Value,
)
from psurt_kernel32.api.system import expand_variables

RRF_RT_ANY, RRF_RT_DWORD, RRF_RT_QWORD, RRF_NOEXPAND, RRF_ZEROONFAILURE = 0xFFFF, 0x18, 0x48, 1 << 28, 1 << 29
_TYPE_FLAGS = {
    REG_NONE: 1,
    REG_SZ: 2,
    REG_EXPAND_SZ: 4,
    REG_BINARY: 8,
    REG_DWORD: 0x10,
    REG_MULTI_SZ: 0x20,
    REG_QWORD: 0x40,
}
_NUMBER_SIZES = {RRF_RT_DWORD: 4, RRF_RT_QWORD: 8}
_TRANSFER_TOO_LONG = 222


class VALENT(Struct):
    ve_valuename: Pointer
    ve_valuelen: DWORD
    ve_valueptr: Pointer
    ve_type: DWORD


def expanded(value: Value, process: Process) -> Value:
    """A `REG_EXPAND_SZ` as the `REG_SZ` that it stands for; any other value as it is."""
    if value.kind != REG_EXPAND_SZ:
        return value
    return Value.of(expand_variables(process, value.text))


def deliver_value(
    memory: Memory, charset: Charset, value: Value, kind: Ptr[DWORD], address: int, size: Ptr[DWORD]
) -> None:
    """Fills in the last three arguments of `RegQueryValueEx`."""
    if address and not size:
        raise WinError(Error.INVALID_PARAMETER)
    data, room = value.to_bytes(charset), size.read() if address else 0
    kind.write_optional(value.kind)
    size.write_optional(len(data))
    if not address:
        return
    if len(data) > room:
        raise WinError(Error.MORE_DATA)
    # Text that was stored without a terminator gets an uncounted one, if there is room.
    terminator = bytes(charset.unit)
    unterminated = value.kind in TEXT_TYPES and not data.endswith(terminator) and len(data) + charset.unit <= room
    memory.write(address, data + terminator if unterminated else data)


def receive_value(memory: Memory, charset: Charset, kind: int, address: int, size: int) -> Value:
    """Reads the last three arguments of `RegSetValueEx`."""
    data, terminator = memory.read(address, size), bytes(charset.unit)
    # Programs often leave the terminator out of the size, and Windows takes it along if it is there.
    if kind in TEXT_TYPES and data and not data.endswith(terminator) and memory.can_read(address + size, charset.unit):
        data += terminator if memory.read(address + size, charset.unit) == terminator else b""
    return Value.from_bytes(kind, data, charset)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegQueryValueEx(
    memory: Memory,
    charset: Charset,
    key: OpenKey,
    name: Name | None,
    reserved: Pointer,
    kind: Ptr[DWORD],
    data: Pointer,
    size: Ptr[DWORD],
) -> None:
    if reserved:
        raise WinError(Error.INVALID_PARAMETER)
    if not data:
        size.write_optional(0)
    deliver_value(memory, charset, key.get(name), kind, data, size)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegQueryValue(
    memory: Memory, charset: Charset, parent: OpenKey, subkey: Name | None, data: Pointer, size: Ptr[DWORD]
) -> None:
    key = parent.inside(subkey)
    value = key.get("") if key.key.value("") else Value.of("")
    deliver_value(memory, charset, value, pointer_to(DWORD, memory, 0), data, size)


def _restricted(value: Value, flags: int) -> Value:
    if flags & RRF_RT_ANY != RRF_RT_ANY and not flags & _TYPE_FLAGS.get(value.kind, 0):
        raise WinError(RegistryError.UNSUPPORTED_TYPE)
    if value.kind == REG_BINARY and _NUMBER_SIZES.get(flags & RRF_RT_ANY, len(value.data)) != len(value.data):
        raise WinError(RegistryError.DATATYPE_MISMATCH)
    if value.kind not in TEXT_TYPES:
        return value
    text, ending = value.whole_text, "\0\0" if value.kind == REG_MULTI_SZ else "\0"
    return Value.of((text if text.endswith(ending) else text.rstrip("\0") + ending)[:-1], value.kind)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegGetValue(
    process: Process,
    charset: Charset,
    parent: OpenKey,
    subkey: Name | None,
    name: Name | None,
    flags: DWORD,
    kind: Ptr[DWORD],
    data: Pointer,
    size: Ptr[DWORD],
) -> None:
    room = size.read() if data and size else 0
    try:
        if flags & (RRF_RT_ANY | RRF_NOEXPAND) == _TYPE_FLAGS[REG_EXPAND_SZ]:
            raise WinError(Error.INVALID_PARAMETER)
        value = parent.inside(subkey).get(name)
        value = value if flags & RRF_NOEXPAND else expanded(value, process)
        deliver_value(process.memory, charset, _restricted(value, flags), kind, data, size)
    except WinError:
        if flags & RRF_ZEROONFAILURE:
            process.memory.fill(data, room)
        raise


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegQueryMultipleValues(
    memory: Memory,
    charset: Charset,
    key: OpenKey,
    entries: Ptr[VALENT],
    count: DWORD,
    buffer: Pointer,
    size: Ptr[DWORD],
) -> None:
    room, used = size.read() if buffer else 0, 0
    for index, entry in enumerate(entries.read_array(count)):
        value = key.get(charset.read(memory, entry.ve_valuename) if entry.ve_valuename else None)
        data = value.to_bytes(charset)
        if used + len(data) <= room:
            memory.write(buffer + used, data)
            entries[index].write(VALENT(entry.ve_valuename, len(data), buffer + used, value.kind))
        used += len(data)
    size.write(used)
    if used > room:
        raise WinError(_TRANSFER_TOO_LONG if used > 1 << 20 else Error.MORE_DATA)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegEnumValue(
    memory: Memory,
    charset: Charset,
    key: OpenKey,
    index: DWORD,
    name: Pointer,
    name_size: Ptr[DWORD],
    reserved: Pointer,
    kind: Ptr[DWORD],
    data: Pointer,
    size: Ptr[DWORD],
) -> None:
    if reserved or not (name and name_size):
        raise WinError(Error.INVALID_PARAMETER)
    text, value = key.value_at(index)
    deliver_value(memory, charset, value, kind, data, size)
    write_name(memory, charset, text, name, name_size)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegSetValueEx(
    memory: Memory,
    charset: Charset,
    key: OpenKey,
    name: Name | None,
    reserved: DWORD,
    kind: DWORD,
    data: Private[Pointer],
    size: DWORD,
) -> None:
    key.set(name, receive_value(memory, charset, kind, data, size))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegSetValue(parent: OpenKey, subkey: Name | None, kind: DWORD, text: str | None, size: DWORD) -> None:
    if kind != REG_SZ or text is None:
        raise WinError(Error.INVALID_PARAMETER)
    (parent.create(subkey)[0] if subkey else parent).set("", Value.of(text))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegSetKeyValue(
    memory: Memory,
    charset: Charset,
    parent: OpenKey,
    subkey: Name | None,
    name: Name | None,
    kind: DWORD,
    data: Private[Pointer],
    size: DWORD,
) -> None:
    (parent.create(subkey)[0] if subkey else parent).set(name, receive_value(memory, charset, kind, data, size))


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegDeleteValue(key: OpenKey, name: Name | None) -> None:
    key.unset(name)


@advapi32.export(text_variants=True, errors=RETURNS_CODE)
def RegDeleteKeyValue(parent: OpenKey, subkey: Name | None, name: Name | None) -> None:
    parent.inside(subkey).unset(name)
