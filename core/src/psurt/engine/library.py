"""Unicorn's C interface, called directly: its Python wrapper costs several microseconds a call."""

import ctypes
import re
from collections.abc import Sequence
from ctypes import c_int, c_uint32, c_uint64, c_void_p
from typing import Any

from unicorn import unicorn_const as uc
from unicorn.unicorn_py3.unicorn import uclib

from psurt.errors import PsurtError

lib: Any = uclib

OutHook = ctypes.CFUNCTYPE(None, c_void_p, c_uint32, c_int, c_uint32, c_void_p)
InHook = ctypes.CFUNCTYPE(c_uint32, c_void_p, c_uint32, c_int, c_void_p)
InterruptHook = ctypes.CFUNCTYPE(None, c_void_p, c_uint32, c_void_p)
InstructionHook = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)

_ENGINE_PREFIX = 4096
# The guest's page size and mask, the host's page and cache-line sizes, and so on to two flags.
# After the switch, which is off, comes `init_done`.
_BEFORE_THE_SWITCH = re.compile(
    rb"\x00\x10\0\0\xff\x0f\0\0.{24}(?P<context_size>.{4}).{12}[\0\x01]{2}(?=\0\x01)", re.DOTALL
)


def check(status: int) -> None:
    if status != uc.UC_ERR_OK:
        raise PsurtError(f"the Unicorn engine failed: {lib.uc_strerror(status).decode()}")


def control(handle: c_void_p, request: int, *arguments: object) -> None:
    check(lib.uc_ctl(handle, c_int(request | len(arguments) << 26 | uc.UC_CTL_IO_WRITE << 30), *arguments))


def add_hook(
    handle: c_void_p, kind: int, callback: Any, data: int = 0, instruction: int = 0, addresses: range | None = None
) -> object:
    """By default it hooks every address. The caller keeps `callback` alive."""
    hook = lib.uc_hook_add.argtypes[1]._type_()
    first, last = (addresses[0], addresses[-1]) if addresses else (1, 0)
    function = ctypes.cast(callback, c_void_p)
    check(lib.uc_hook_add(handle, ctypes.byref(hook), kind, function, data, first, last, c_int(instruction)))
    return hook


def remove_hook(handle: c_void_p, hook: object) -> None:
    check(lib.uc_hook_del(handle, hook))


def stop_only_between_blocks(handle: c_void_p) -> bool:
    """Drops the check for a stop that Unicorn puts after every load and store, each a call to C.

    The switch, `no_exit_request`, has no public control. It is found by the fields before it, and
    if they are not as expected the checks stay, which is only slower.
    """
    engine = (ctypes.c_char * _ENGINE_PREFIX).from_address(handle.value or 0)
    found = _BEFORE_THE_SWITCH.search(engine.raw)
    if not (found and 0 < lib.uc_context_size(handle) - int.from_bytes(found["context_size"], "little") < 256):
        return False
    engine[found.end()] = b"\1"
    return True


class RegisterSet:
    """Reads or writes a fixed list of registers in one call."""

    def __init__(self, handle: c_void_p, registers: Sequence[int]) -> None:
        count = len(registers)
        self._values: Any = (c_uint64 * count)()
        start = ctypes.addressof(self._values)
        pointers = (c_void_p * count)(*range(start, start + 8 * count, 8))
        self._arguments = (handle, (c_int * count)(*registers), pointers, count)

    def read(self) -> list[int]:
        lib.uc_reg_read_batch(*self._arguments)
        values: list[int] = self._values[:]
        return values

    def write(self, *values: int) -> None:
        self._values[:] = values
        check(lib.uc_reg_write_batch(*self._arguments))


class Context:
    """A saved processor state, whose bytes can be inspected."""

    def __init__(self, handle: c_void_p) -> None:
        self._handle = handle
        self._context = c_void_p()
        check(lib.uc_context_alloc(handle, ctypes.byref(self._context)))
        words = lib.uc_context_size(handle) // 4
        self.words = (ctypes.c_int32 * words).from_address(self._context.value or 0)
        self.save()

    def save(self) -> None:
        lib.uc_context_save(self._handle, self._context)

    def restore(self) -> None:
        lib.uc_context_restore(self._handle, self._context)

    def free(self) -> None:
        lib.uc_context_free(self._context)
