"""kernel32.dll for psurt: processes, threads, memory, exceptions, files and text."""

from typing import Any

from psurt.sdk import DllEntry, Option, hookimpl
from psurt_kernel32.locale_option import LOCALE

DEBUG_OUTPUT = Option("debug-output", False, "Print what the program sends to a debugger.")


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("kernel32", "psurt_kernel32.exports:kernel32", ["kernelbase", "api-ms-win-core-*"], True)]


@hookimpl
def psurt_options() -> list[Option[Any]]:
    return [DEBUG_OUTPUT, LOCALE]
