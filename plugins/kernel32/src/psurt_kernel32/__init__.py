"""kernel32.dll for psurt: processes, threads, memory, exceptions, files and text."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("kernel32", "psurt_kernel32.exports:kernel32", ["kernelbase", "api-ms-win-core-*"], True)]
