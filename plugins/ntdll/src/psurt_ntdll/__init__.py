"""ntdll.dll and psapi.dll for psurt."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [
        # Programs take its handle without loading it, and without checking.
        DllEntry("ntdll", "psurt_ntdll.exports:ntdll", always_loaded=True),
        DllEntry("psapi", "psurt_ntdll.psapi:psapi"),
    ]
