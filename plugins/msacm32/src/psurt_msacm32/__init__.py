"""The Audio Compression Manager for psurt: PCM conversion and ADPCM."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("msacm32", "psurt_msacm32.exports:msacm32")]
