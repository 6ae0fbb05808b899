"""ole32.dll for psurt: apartments, class activation, task memory, GUIDs and memory streams."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("ole32", "psurt_ole32.exports:ole32", ["combase", "api-ms-win-core-com-*"])]
