"""iphlpapi.dll: the host's network adapters."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("iphlpapi", "psurt_iphlpapi.exports:iphlpapi")]
