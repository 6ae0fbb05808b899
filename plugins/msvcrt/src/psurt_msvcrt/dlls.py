"""The DLLs themselves. Each is an attribute of this module, made when it is first asked for."""

from functools import cache
from pathlib import Path

from psurt.sdk import Dll, Thread
from psurt_msvcrt import (
    VERSIONS,
    buffers,
    clocks,
    collation,
    maths,
    programs,
    real_conversion,
    startup,
    type_names,
    wide_text,
)
from psurt_msvcrt.declarations import declarations
from psurt_msvcrt.names import CPP_NAMES, VCRUNTIME
from psurt_msvcrt.runtime import Runtime

# Importing a module declares its functions.
__all__ = ["buffers", "clocks", "collation", "maths", "programs", "real_conversion", "type_names", "wide_text"]


@cache
def _runtime(name: str) -> Dll:
    runtime: type[Runtime] = type(name, (Runtime,), {"dll": name, "version": VERSIONS[name]})
    dll = Dll(name, calling="cdecl", depends=["kernel32"])
    dll.guest_code(Path(__file__).with_name("guest"))
    declarations.add_to(dll, runtime)
    # C cannot spell the names of C++ functions, so the guest code exports them under plain ones.
    for plain, decorated in CPP_NAMES.items():
        export = dll.exports.pop(plain) if plain.startswith("cpp_") else dll.exports[plain]
        dll.exports.update(dict.fromkeys(decorated.split(), export))

    @dll.on_load
    async def attach(thread: Thread) -> None:
        await startup.attach(thread.process.service(runtime))

    @dll.on_exit
    async def detach(thread: Thread) -> None:
        await thread.process.service(runtime).call("crt_detach")

    return dll


def _vcruntime() -> Dll:
    dll = Dll("vcruntime140", depends=["ucrtbase"])
    for name in VCRUNTIME:
        dll.forward(name, f"ucrtbase.{name}")
    return dll


def __getattr__(name: str) -> Dll:
    if name == "vcruntime140":
        return _vcruntime()
    if name in VERSIONS:
        return _runtime(name)
    raise AttributeError(name)
