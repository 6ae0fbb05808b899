"""version.dll for psurt: the version resources of files."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("version", "psurt_version.exports:version", ["api-ms-win-core-version-*"])]
