"""imm32.dll for psurt: the host's input method."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("imm32", "psurt_imm32.exports:imm32")]
