"""gdi32.dll for psurt: device contexts, bitmaps and text."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("gdi32", "psurt_gdi32.exports:gdi32"), DllEntry("msimg32", "psurt_gdi32.exports:msimg32")]
