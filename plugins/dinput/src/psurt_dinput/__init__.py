"""DirectInput for psurt: dinput8 and dinput."""

from typing import Any

from psurt.sdk import DllEntry, Option, hookimpl
from psurt_dinput.options import PAD_AXES, RESERVED_PADS

CLSID_DirectInput = "25e609e0-b259-11cf-bfc7-444553540000"
CLSID_DirectInput8 = "25e609e4-b259-11cf-bfc7-444553540000"


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    exports = "psurt_dinput.exports"
    return [
        DllEntry("dinput8", f"{exports}:dinput8", classes={CLSID_DirectInput8: f"{exports}:new_root8"}),
        DllEntry("dinput", f"{exports}:dinput", classes={CLSID_DirectInput: f"{exports}:new_root7"}),
    ]


@hookimpl
def psurt_options() -> list[Option[Any]]:
    return [RESERVED_PADS, PAD_AXES]
