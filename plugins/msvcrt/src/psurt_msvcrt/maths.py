"""The host's side of <math.h>: C's results, special cases included, from Python's functions."""

import ctypes
import math
import struct
from collections.abc import Callable
from functools import cache
from typing import Any

from psurt.sdk import DOUBLE, FLOAT, Pointer, Private, Process, Service
from psurt_msvcrt.declarations import export, internal

_DOMAIN, _SING, _OVERFLOW, _UNDERFLOW = range(1, 5)
#: The NaN that the processor makes, which prints as -1.#IND.
INDEFINITE: float = struct.unpack("<d", b"\0\0\0\0\0\0\xf8\xff")[0]
_LARGEST_ORDER = 1 << 20


@cache
def _from_libm(name: str, result: Any, *parameters: Any) -> Callable[..., float]:
    """For what Python's `math` lacks. The interpreter has the host's library loaded already."""
    return ctypes.CFUNCTYPE(result, *parameters)((name, ctypes.CDLL(None)))


def _bessel(name: str) -> Callable[..., float]:
    return _from_libm(name, ctypes.c_double, ctypes.c_int, ctypes.c_double)


def _first_kind(x: float, order: float) -> float:
    return _bessel("jn")(int(max(min(order, _LARGEST_ORDER), -_LARGEST_ORDER)), x)


def _second_kind(x: float, order: float) -> float:
    if x <= 0:
        raise ValueError(x)
    return _bessel("yn")(int(max(min(order, _LARGEST_ORDER), -_LARGEST_ORDER)), x)


def _logb(x: float) -> float:
    if not x:
        raise ValueError(x)
    return math.frexp(x)[1] - 1 if math.isfinite(x) else abs(x)


def _cube_root(x: float) -> float:
    """Some hosts miss the root of a perfect cube by a bit."""
    root = math.cbrt(x)
    return float(round(root)) if x and math.isfinite(x) and round(root) ** 3 == x else root


def _hypot(x: float, y: float) -> float:
    result = math.hypot(x, y)
    if math.isinf(result) and math.isfinite(x) and math.isfinite(y):
        raise OverflowError
    return result


def _quotient_bits(x: float, y: float) -> float:
    """The low three bits of the quotient that `remainder` goes with."""
    reduced = math.fmod(abs(x), 8 * abs(y))
    return math.copysign(round(reduced / abs(y)) % 8, x * y)


_UNARY: dict[str, Callable[[float], float]] = {
    **{
        name: getattr(math, name)
        for name in "acos acosh asin asinh atan atanh cos cosh erf erfc exp exp2 expm1 lgamma log log10 log1p "
        "log2 sin sinh sqrt tan tanh".split()
    },
    "cbrt": _cube_root,
    "tgamma": math.gamma,
    "logb": _logb,
    "_j0": lambda x: _first_kind(x, 0),
    "_j1": lambda x: _first_kind(x, 1),
    "_y0": lambda x: _second_kind(x, 0),
    "_y1": lambda x: _second_kind(x, 1),
}
_BINARY: dict[str, Callable[[float, float], float]] = {
    "pow": math.pow,
    "fmod": math.fmod,
    "hypot": _hypot,
    "remainder": math.remainder,
    "remquo": _quotient_bits,
    "nextafter": math.nextafter,
    "fdim": lambda x, y: 0.0 if x <= y else x - y,
    "ldexp": lambda x, power: math.ldexp(x, int(power)),
    "_jn": _first_kind,
    "_yn": _second_kind,
}


def _infinity(name: str, x: float, y: float) -> float:
    """The signed result of an overflow or a pole."""
    odd = y % 2 == 1 if name == "pow" else name in ("sinh", "ldexp", "atanh", "tgamma")
    return -math.inf if name.startswith(("log", "_y")) else math.copysign(math.inf, x) if odd else math.inf


def _is_pole(name: str, x: float) -> bool:
    poles = {"log1p": x == -1, "atanh": abs(x) == 1, "lgamma": True, "fmod": False, "remainder": False}
    return poles.get(name, x == 0)


def compute(name: str, x: float, y: float) -> tuple[float, int]:
    """The result, and the kind of error that `_matherr` would be told, or 0."""
    try:
        return _UNARY[name](x) if name in _UNARY else _BINARY[name](x, y), 0
    except OverflowError:
        return _infinity(name, x, y), _OVERFLOW
    except (ValueError, ZeroDivisionError):
        return (_infinity(name, x, y), _SING) if _is_pole(name, x) else (INDEFINITE, _DOMAIN)


class Functions(Service):
    """The guest code names a function by the address of a constant string."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.names: dict[int, str] = {}


@internal
def evaluate(functions: Functions, name: Pointer, x: Private[DOUBLE], y: Private[DOUBLE], error: Pointer) -> DOUBLE:
    if name not in functions.names:
        functions.names[name] = functions.process.memory.string(name).decode()
    result, kind = compute(functions.names[name], x, y)
    if kind:
        functions.process.memory.set_u32(error, kind)
    return result


@export("fma", "fmal")
def fma(x: Private[DOUBLE], y: Private[DOUBLE], z: Private[DOUBLE]) -> DOUBLE:
    return _from_libm("fma", ctypes.c_double, ctypes.c_double, ctypes.c_double, ctypes.c_double)(x, y, z)


@export()
def fmaf(x: Private[FLOAT], y: Private[FLOAT], z: Private[FLOAT]) -> FLOAT:
    return _from_libm("fmaf", ctypes.c_float, ctypes.c_float, ctypes.c_float, ctypes.c_float)(x, y, z)
