"""Windows multimedia for psurt: timers, waveOut, PlaySound, mmio and joysticks."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("winmm", "psurt_winmm.exports:winmm")]
