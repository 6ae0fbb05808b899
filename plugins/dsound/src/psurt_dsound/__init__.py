"""DirectSound for psurt."""

from psurt.sdk import DllEntry, hookimpl

CLASSES = {
    "47d4d946-62e8-11cf-93bc-444553540000": "psurt_dsound.device:DirectSound",
    "3901cc3f-84b5-4fa4-ba35-aa8172b8a09b": "psurt_dsound.device:DirectSound8",
}


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("dsound", "psurt_dsound.exports:dsound", classes=CLASSES)]
