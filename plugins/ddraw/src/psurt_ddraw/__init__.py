"""DirectDraw's video-memory and device probes for psurt."""

from psurt.sdk import DllEntry, hookimpl

_CLASSES = dict.fromkeys(
    ("d7b70ee0-4340-11cf-b063-0020afc2cd35", "3c305196-50db-11d3-9cfe-00c04fd930c5"),
    "psurt_ddraw.exports:uninitialised",
)
_NOTE = "psurt's ddraw answers questions about the display and its memory, but has no surfaces and draws nothing."


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("ddraw", "psurt_ddraw.exports:ddraw", classes=_CLASSES, note=_NOTE)]
