"""Microsoft's C runtimes: msvcrt, msvcr70 to msvcr120, the Universal CRT and vcruntime140."""

from psurt.sdk import DllEntry, hookimpl

#: Each runtime's version, as the guest code's `crt_version` has it.
VERSIONS = {"msvcrt": 60, **{f"msvcr{number}": number for number in (70, 71, 80, 90, 100, 110, 120)}, "ucrtbase": 140}


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    aliases = {"ucrtbase": ["api-ms-win-crt-*"]}
    runtimes = [
        DllEntry(name, f"psurt_msvcrt.dlls:{name}", aliases.get(name, ())) for name in (*VERSIONS, "vcruntime140")
    ]
    return [*runtimes, DllEntry("advapi32", "psurt_msvcrt.stack_guard:advapi32", fallback=True)]
