"""netapi32.dll: the adapters through NetBIOS and the workstation service."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("netapi32", "psurt_netapi32.exports:netapi32")]
