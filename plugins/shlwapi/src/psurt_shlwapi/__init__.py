"""shlwapi.dll for psurt: path, string and registry helpers."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [
        DllEntry("shlwapi", "psurt_shlwapi.exports:shlwapi", ["api-ms-win-core-shlwapi-*", "api-ms-win-core-path-*"])
    ]
