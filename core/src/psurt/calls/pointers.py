"""Typed views of what a guest's arguments point to."""

from typing import Annotated, Any, Generic, TypeVar, overload

from psurt.calls.structs import Layout, layout_of
from psurt.calls.types import DOUBLE
from psurt.memory.flat import Memory
from psurt.text import Charset

T = TypeVar("T")
_DEFAULT = Charset()


class Ptr(Generic[T]):
    """A pointer to a scalar or structure. It is false when null, and using it then is a fault."""

    __slots__ = ("_layout", "_memory", "address")

    def __init__(self, memory: Memory, layout: Layout, address: int) -> None:
        self._memory = memory
        self._layout = layout
        self.address = address

    def __bool__(self) -> bool:
        return self.address != 0

    def __getitem__(self, index: int) -> "Ptr[T]":
        """A pointer to that element of an array."""
        return Ptr(self._memory, self._layout, self.address + index * self._layout.size)

    def read(self) -> T:
        value: T = self._layout.unpack(self._memory.read(self.address, self._layout.size), 0)
        return value

    def read_array(self, count: int) -> list[T]:
        data = self._memory.read(self.address, count * self._layout.size)
        return [self._layout.unpack(data, at) for at in range(0, len(data), self._layout.size)]

    def write(self, value: T, size: int | None = None) -> None:
        """With `size`, writes no more than that many bytes: a structure's older, shorter form."""
        self._memory.write(self.address, self._layout.pack(value)[:size])

    def write_optional(self, value: T) -> None:
        """Writes unless the pointer is null."""
        if self.address:
            self.write(value)


@overload
def pointer_to(kind: type[T], memory: Memory, address: int, charset: Charset = ...) -> Ptr[T]: ...
@overload
def pointer_to(kind: object, memory: Memory, address: int, charset: Charset = ...) -> Ptr[Any]: ...
def pointer_to(kind: object, memory: Memory, address: int, charset: Charset = _DEFAULT) -> Ptr[Any]:
    return Ptr(memory, layout_of(kind, charset), address)


class TextBuffer:
    """Two arguments: a string buffer, then its capacity in characters of the form that was called."""

    def __init__(self, memory: Memory, charset: Charset, address: int, capacity: int) -> None:
        self._memory = memory
        self.charset = charset
        self.address = address
        self.capacity = capacity

    def fits(self, text: str) -> bool:
        return self.charset.length(text) < self.capacity

    def write(self, text: str) -> int:
        """Stores as much as fits, terminated, and returns its length."""
        return self.charset.write(self._memory, self.address, text, self.capacity)

    def write_or_measure(self, text: str) -> int:
        """Windows' usual protocol: the length if all of it fits, or else the capacity that it needs."""
        return self.write(text) if self.fits(text) else self.charset.length(text) + 1


class VarArgs:
    """C's `...`: the arguments after the declared ones, taken in turn."""

    def __init__(self, memory: Memory, address: int) -> None:
        self._memory = memory
        self.address = address

    def word(self) -> int:
        self.address += 4
        return self._memory.u32(self.address - 4)

    def quad(self) -> int:
        self.address += 8
        return self._memory.u64(self.address - 8)

    def double(self) -> float:
        self.address += 8
        value: float = pointer_to(DOUBLE, self._memory, self.address - 8).read()
        return value


SIZE_FIRST, LISTED, WRITTEN = "size first", "listed", "written"
#: A `TextBuffer` whose capacity comes before its address.
SizeThenTextBuffer = Annotated[TextBuffer, SIZE_FIRST]
#: One argument: a `va_list`.
VaList = Annotated[VarArgs, LISTED]
#: Two arguments, an address and a size in bytes, that the function reads.
InBytes = memoryview
#: Likewise, for the function to write before the guest runs again.
OutBytes = Annotated[memoryview, WRITTEN]
