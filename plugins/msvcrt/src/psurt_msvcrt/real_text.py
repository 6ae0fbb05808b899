"""Floating-point numbers as text, in the manner of each runtime.

Before the Universal CRT a number has 17 digits and then zeros, is rounded half up from those, and is spelled
`1.#INF` or the like if it is not finite. That spelling is rounded as if it were digits, so `%.2f` gives `1.#J`.
"""

import math
import struct

from psurt.sdk import ULONGLONG, Memory, Pointer, Private
from psurt_msvcrt.declarations import internal

# From guest/format.h.
LEGACY_MSVCRT, THREE_DIGIT_EXPONENTS, STANDARD_ROUNDING, SEVENTEEN_DIGITS = 0x8, 0x10, 0x20, 0x800
_SIGN, _QUIET, _FRACTION_BITS = 1 << 63, 1 << 51, 52
_INFINITY = 0x7FF << _FRACTION_BITS
_EXACT_DIGITS = 770  # no double has more
_DOUBLE, _BITS = struct.Struct("<d"), struct.Struct("<Q")


def _special(bits: int) -> tuple[str, str]:
    """The old and the new name of an infinity or a NaN."""
    if bits & ~_SIGN == _INFINITY:
        return "1#INF", "inf"
    if bits == _SIGN | _INFINITY | _QUIET:
        return "1#IND", "nan(ind)"
    return ("1#QNAN", "nan") if bits & _QUIET else ("1#SNAN", "nan(snan)")


def rounded_digits(bits: int, count: int, options: int, *, fixed: bool) -> tuple[str, int]:
    """`count` digits, or if `fixed`, that many after the point; and how many of them stand before the point."""
    value = _DOUBLE.unpack(_BITS.pack(bits & ~_SIGN))[0]
    if not math.isfinite(value):
        digits, point = _special(bits)[0], 1
    else:
        enough = max(count, 0) + 25 + (max(math.frexp(value)[1] // 3, 0) if fixed else 0)
        mantissa, _, exponent = (
            f"{value:.{16 if options & SEVENTEEN_DIGITS else min(enough, _EXACT_DIGITS)}e}".partition("e")
        )
        digits, point = mantissa.replace(".", ""), int(exponent) + 1
    count += point * fixed
    if count < 0:
        return "", point - count
    kept, rest = digits[:count].ljust(count, "0"), digits[count:].rstrip("0")
    if rest < "5" or (options & STANDARD_ROUNDING and rest == "5" and kept[-1:] in "02468"):
        return kept, point
    stem = kept.rstrip("9")
    if not stem:
        return "1".ljust(count + fixed, "0"), point + 1
    return (stem[:-1] + chr(ord(stem[-1]) + 1)).ljust(count, "0"), point


def _hexadecimal(bits: int, precision: int, alternate: bool, options: int) -> str:
    biased, fraction = (bits & ~_SIGN) >> _FRACTION_BITS, bits & (1 << _FRACTION_BITS) - 1
    exponent = biased - 1023 if biased else -1022 if fraction else 0
    mantissa, dropped = bool(biased) << _FRACTION_BITS | fraction, max(_FRACTION_BITS - 4 * precision, 0)
    if dropped:
        tie_goes_up = mantissa >> dropped & 1 if options & STANDARD_ROUNDING else 0
        mantissa = (mantissa + (1 << dropped - 1) - 1 + tie_goes_up) >> dropped
    digits = f"{mantissa:0{min(precision, 13) + 1}x}".ljust(precision + 1, "0")
    return f"0x{digits[0]}{'.' * bool(precision or alternate)}{digits[1:]}p{exponent:+}"


def _magnitude(bits: int, kind: str, precision: int, alternate: bool, options: int) -> str:
    finite = bits & _INFINITY != _INFINITY
    if not finite and not options & LEGACY_MSVCRT:
        return _special(bits)[1]
    if precision < 0:
        precision = 13 if kind == "a" and not options & SEVENTEEN_DIGITS else 6
    if kind == "a" and finite:
        return _hexadecimal(bits, precision, alternate, options)
    count = precision if kind == "f" else max(precision, 1) if kind == "g" else precision + 1
    digits, point = rounded_digits(bits, count, options, fixed=kind == "f")
    if kind == "f" or (kind == "g" and -4 < point <= count):
        whole, fraction, suffix = digits[: max(point, 0)] or "0", "0" * -point + digits[max(point, 0) :], ""
    else:
        whole, fraction, suffix = digits[0], digits[1:], f"e{point - 1:+0{4 if options & THREE_DIGIT_EXPONENTS else 3}}"
    if kind == "g" and not alternate:
        fraction = fraction.rstrip("0")
    return whole + "." * bool(fraction or alternate) + fraction + suffix


def formatted(bits: int, conversion: str, precision: int, options: int, *, alternate: bool = False) -> str:
    """As printf would, without padding. A negative precision is the default."""
    text = "-" * (bits >> 63) + _magnitude(bits, conversion.lower(), precision, alternate, options)
    return text.upper() if conversion.isupper() else text


@internal
def format_real(
    memory: Memory,
    bits: Private[ULONGLONG],
    conversion: int,
    precision: int,
    alternate: bool,
    options: int,
    point: int,
    result: Pointer,
) -> int:
    data = formatted(bits, chr(conversion), precision, options, alternate=alternate).encode()
    memory.write(result, data.replace(b".", bytes([point & 0xFF])))
    return len(data)
