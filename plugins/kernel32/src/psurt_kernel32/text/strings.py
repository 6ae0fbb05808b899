"""The `lstr` functions. Guest code in guest/strings.c stands in front of each."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from psurt.sdk import UINT, Charset, Error, LastError, Memory, Pointer
from psurt_kernel32.dll import kernel32
from psurt_kernel32.text.collation import NORM_IGNORECASE, compare

F = TypeVar("F", bound=Callable[..., int])
_CATCHES_FAULTS = LastError(bad_pointer=Error.INVALID_PARAMETER)

kernel32.guest_code(Path(__file__).with_name("guest"))


def _export(fast_path: str) -> Callable[[F], F]:
    """The A and W forms, and the bare name from 16-bit Windows."""

    def declare(body: F) -> F:
        for form in "AW":
            name = body.__name__ + form
            kernel32.export(name, wide=form == "W", errors=_CATCHES_FAULTS, fast_path=f"{fast_path}_{form}")(body)
        kernel32.alias(body.__name__, body.__name__ + "A")
        return body

    return declare


@_export("text_length")
def lstrlen(memory: Memory, charset: Charset, text: Pointer) -> int:
    return len(memory.string(text, charset.unit)) // charset.unit if text else 0


@_export("text_copy")
def lstrcpy(memory: Memory, charset: Charset, target: Pointer, source: Pointer) -> Pointer:
    memory.write(target, memory.string(source, charset.unit) + bytes(charset.unit))
    return target


@_export("text_copy_some")
def lstrcpyn(memory: Memory, charset: Charset, target: Pointer, source: Pointer, capacity: UINT) -> Pointer:
    if capacity:
        memory.write(target, memory.string(source, charset.unit, capacity - 1) + bytes(charset.unit))
    return target


@_export("text_append")
def lstrcat(memory: Memory, charset: Charset, target: Pointer, source: Pointer) -> Pointer:
    lstrcpy(memory, charset, target + len(memory.string(target, charset.unit)), source)
    return target


def _order(left: str | None, right: str | None, flags: int) -> int:
    """A null string comes before any other."""
    return (right is None) - (left is None) if left is None or right is None else compare(left, right, flags)


@_export("text_compare")
def lstrcmp(left: str | None, right: str | None) -> int:
    return _order(left, right, 0)


@_export("text_compare_blind")
def lstrcmpi(left: str | None, right: str | None) -> int:
    return _order(left, right, NORM_IGNORECASE)
