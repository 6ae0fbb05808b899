"""What variants and arrays own, and how it is freed and copied. They can hold one another."""

import math
import struct
from uuid import UUID

from psurt.sdk import (
    DWORD,
    LONG,
    WORD,
    HResult,
    IUnknown,
    Memory,
    Pointer,
    Process,
    Struct,
    Thread,
    WinError,
    pack,
    pointer_to,
    sizeof,
)
from psurt_ole32.api import ELEMENT_SIZES, VT_ARRAY, VT_BYREF, TaskMemory, Vt, add_ref, release
from psurt_oleaut32.dll import DispError

VARIANT_SIZE, VALUE_OFFSET = 16, 8
FADF_AUTO, FADF_STATIC, FADF_EMBEDDED, FADF_FIXEDSIZE, FADF_HAVEIID, FADF_HAVEVARTYPE = 1, 2, 4, 0x10, 0x40, 0x80
#: The feature that says what an array's elements own.
OWNING_FEATURES: dict[int, int] = {Vt.BSTR: 0x100, Vt.UNKNOWN: 0x200, Vt.DISPATCH: 0x400, Vt.VARIANT: 0x800}
INTERFACE_IDS: dict[int, UUID] = {Vt.UNKNOWN: IUnknown.iid, Vt.DISPATCH: UUID("00020400-0000-0000-c000-000000000046")}
#: Room before a descriptor, for its IID or its type.
HIDDEN_SIZE = 16
_NOT_OWNED = FADF_AUTO | FADF_STATIC | FADF_EMBEDDED
_DEEPEST = 32


class SAFEARRAYBOUND(Struct):
    cElements: DWORD
    lLbound: LONG


class ArrayHeader(Struct):
    """A `SAFEARRAY` up to its bounds."""

    cDims: WORD
    fFeatures: WORD
    cbElements: DWORD
    cLocks: DWORD
    pvData: Pointer


class SafeArray:
    """A view of one in guest memory. Call `save` after changing `header` or `bounds`."""

    def __init__(self, process: Process, address: int) -> None:
        self.process = process
        self.address = address
        self.header = pointer_to(ArrayHeader, process.memory, address).read()
        #: The last dimension comes first.
        self.bounds = pointer_to(SAFEARRAYBOUND, process.memory, address + sizeof(ArrayHeader)).read_array(
            self.header.cDims
        )

    @classmethod
    def from_guest(cls, process: Process, value: int) -> "SafeArray":
        if not value:
            raise WinError(HResult.E_INVALIDARG)
        return cls(process, value)

    @classmethod
    def new(cls, process: Process, dimensions: int) -> "SafeArray":
        data = bytes(HIDDEN_SIZE) + pack(ArrayHeader(cDims=dimensions)) + bytes(dimensions * sizeof(SAFEARRAYBOUND))
        return cls(process, process.service(TaskMemory).store(data) + HIDDEN_SIZE)

    @property
    def size(self) -> int:
        return min(math.prod(bound.cElements for bound in self.bounds) * self.header.cbElements, 1 << 32)

    @property
    def owning_type(self) -> int:
        """The type of its elements if they own anything, or else `EMPTY`."""
        return next((kind for kind, bit in OWNING_FEATURES.items() if self.header.fFeatures & bit), Vt.EMPTY)

    def save(self) -> None:
        self.process.memory.write(self.address, pack(self.header) + b"".join(map(pack, self.bounds)))

    def allocate(self) -> None:
        self.header.pvData = self.process.service(TaskMemory).heap.alloc(self.size, zero=True)
        self.save()

    def owning_elements(self, start: int = 0) -> range:
        """Their addresses, from that offset on."""
        data = self.header.pvData
        if not (data and self.owning_type):
            return range(0)
        self.process.memory.view(data, self.size)
        return range(data + start, data + self.size, ELEMENT_SIZES[self.owning_type])

    def require_unlocked(self) -> None:
        if self.header.cLocks:
            raise WinError(DispError.ARRAYISLOCKED)

    async def destroy_data(self, thread: Thread, depth: int = 0) -> None:
        self.require_unlocked()
        for at in self.owning_elements():
            await clear(thread, self.owning_type, at, depth + 1)
        if self.header.fFeatures & FADF_STATIC and self.header.pvData:
            self.process.memory.fill(self.header.pvData, self.size)
        elif not self.header.fFeatures & _NOT_OWNED:
            self.process.service(TaskMemory).free(self.header.pvData)
            self.header.pvData = 0
            self.save()

    def destroy_descriptor(self) -> None:
        self.require_unlocked()
        if not self.header.fFeatures & _NOT_OWNED:
            self.process.service(TaskMemory).free(self.address - HIDDEN_SIZE)

    async def copy_data_from(self, thread: Thread, source: "SafeArray", depth: int = 0) -> None:
        memory = self.process.memory
        if source.header.pvData:
            memory.write(self.header.pvData, memory.read(source.header.pvData, source.size))
            for at in self.owning_elements():
                await duplicate(thread, self.owning_type, at, depth + 1)

    async def copy(self, thread: Thread, depth: int = 0) -> "SafeArray":
        memory, made = self.process.memory, SafeArray.new(self.process, self.header.cDims)
        features = self.header.fFeatures & ~(_NOT_OWNED | FADF_FIXEDSIZE)
        hidden = HIDDEN_SIZE if features & FADF_HAVEIID else 4 if features & FADF_HAVEVARTYPE else 0
        memory.write(made.address - hidden, memory.read(self.address - hidden, hidden))
        made.header.fFeatures, made.header.cbElements, made.bounds = features, self.header.cbElements, self.bounds
        made.allocate()
        await made.copy_data_from(thread, self, depth)
        return made


def checked_type(kind: int) -> int:
    """A type that a `VARIANT` may have."""
    base = kind & ~(VT_ARRAY | VT_BYREF)
    if not ((base in ELEMENT_SIZES and base <= Vt.UINT) or kind in (Vt.EMPTY, Vt.NULL)):
        raise WinError(DispError.BADVARTYPE)
    return kind


def _owned(memory: Memory, kind: int, at: int, depth: int) -> tuple[int, int, int]:
    """The type, address and content of the pointer that a value owns; the content is zero if there is none."""
    if depth > _DEEPEST:
        raise WinError(HResult.E_INVALIDARG)
    if kind == Vt.VARIANT:
        kind, at = checked_type(memory.u16(at)), at + VALUE_OFFSET
    owns = not kind & VT_BYREF and (kind & VT_ARRAY or kind in (Vt.BSTR, Vt.UNKNOWN, Vt.DISPATCH))
    return kind, at, memory.u32(at) if owns else 0


async def clear(thread: Thread, kind: int, address: int, depth: int = 0) -> None:
    """Frees what the value at that address owns, and empties it."""
    process = thread.process
    owned_kind, at, pointer = _owned(process.memory, kind, address, depth)
    if pointer and owned_kind & VT_ARRAY:
        array = SafeArray(process, pointer)
        await array.destroy_data(thread, depth)
        array.destroy_descriptor()
    elif owned_kind == Vt.BSTR:
        process.service(TaskMemory).free_bstr(pointer)
    else:
        await release(thread, pointer)
    if kind == Vt.VARIANT:
        process.memory.set_u16(address, Vt.EMPTY)
    elif pointer:
        process.memory.set_u32(at, 0)


async def duplicate(thread: Thread, kind: int, address: int, depth: int = 0) -> None:
    """Makes a bytewise copy of a value the owner of what it points to."""
    process = thread.process
    kind, at, pointer = _owned(process.memory, kind, address, depth)
    if pointer and kind & VT_ARRAY:
        process.memory.set_u32(at, (await SafeArray(process, pointer).copy(thread, depth)).address)
    elif kind == Vt.BSTR:
        process.memory.set_u32(at, process.service(TaskMemory).copy_bstr(pointer))
    else:
        await add_ref(thread, pointer)


async def assign(thread: Thread, kind: int, address: int, data: bytes) -> None:
    """Replaces a value with a copy of another, which may be part of what the old one owns."""
    memory = thread.process.memory
    with thread.scratch(data) as copy:
        await duplicate(thread, kind, copy)
        await clear(thread, kind, address)
        memory.write(address, memory.read(copy, len(data)))


def variant_bytes(kind: int, value: bytes) -> bytes:
    """A `DECIMAL` fills the whole variant, around the type."""
    return struct.pack("<H", kind) + (value[2:] if kind == Vt.DECIMAL else bytes(6) + value.ljust(8, b"\0"))
