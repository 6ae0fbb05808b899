"""comctl32.dll for psurt: start-up and window subclassing."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("comctl32", "psurt_comctl32.exports:comctl32")]
