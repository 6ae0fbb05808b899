"""shell32.dll and shfolder.dll for psurt: known folders, command lines and file operations."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("shell32", "psurt_shell32.exports:shell32", ["shfolder"])]
