"""user32.dll for psurt: windows, messages and input."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("user32", "psurt_user32.exports:user32")]
