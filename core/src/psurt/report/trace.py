"""`--trace`: a line for each call.

It shows numbers, paths and names. Any other string or buffer appears only as its address, so that a
trace holds no typed text, payload or registry value.
"""

import struct
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from psurt.calls.signature import Parameter
from psurt.calls.wrapping import Call
from psurt.errors import GuestFault, WinError
from psurt.report.errors import say

_SMALL = 0x1000


def matches(patterns: Sequence[str], dll: str, name: str) -> bool:
    """A pattern matches a function in its A and W forms too, and a method by its interface or name."""
    if not patterns:
        return False
    names = {each.lower() for each in (name, name[:-1] if name[-1] in "AW" else name, *name.split("::"))}
    for pattern in (each for group in patterns for each in group.lower().split(",")):
        library, mark, function = pattern.rpartition("!")
        if not mark and fnmatchcase(dll, pattern.removesuffix(".dll")):
            return True
        if fnmatchcase(dll, library.removesuffix(".dll") or "*") and any(fnmatchcase(each, function) for each in names):
            return True
    return False


async def trace_call(call: Call) -> Any:
    thread, signature = call.thread, call.signature
    data, at, shown = struct.pack(f"<{len(call.arguments)}I", *call.arguments), 0, []
    for name, parameter in signature.parameters.items():
        if parameter.size:
            shown.append(f"{name}={_argument(call, parameter, struct.unpack_from('<' + parameter.codes, data, at))}")
            at += parameter.size
    line = f"[{thread.id}] {call.dll}!{call.name}({', '.join(shown + ['...'] * signature.variadic)})"
    error_before, outcome = thread.last_error, " did not return"
    try:
        result = await call.proceed()
        quiet = signature.result.private or (signature.result.kind == "nothing" and not call.site.function)
        outcome = "" if quiet else f" = {_number(call, result)}"
        outcome += f" (last error {thread.last_error})" if thread.last_error != error_before else ""
        return result
    finally:
        say(thread.process.run.secrets.scrub(line + outcome))


def _argument(call: Call, parameter: Parameter, values: tuple[Any, ...]) -> str:
    process, function = call.thread.process, call.site.function
    if parameter.shown == "private":
        return "*"
    if parameter.shown == "value" and parameter.bind and function and values[0]:
        try:
            value = parameter.bind(process, process.ansi.variant(wide=function.wide))(*values)
        except (GuestFault, WinError):
            pass
        else:
            return f"#{value}" if isinstance(value, int) else f'"{value}"'
    return ":".join(_number(call, value) for value in values)


def _number(call: Call, value: float) -> str:
    if isinstance(value, float) or abs(value) <= 0xFF:
        return f"{value:g}"
    word = call.thread.process.run.secrets.word
    if "<" in word(value) + word(value >> 32):
        return "*"
    return f"{value}" if abs(value) < _SMALL else f"{value:#x}"
