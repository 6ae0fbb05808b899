"""Winsock: ws2_32.dll, wsock32.dll and mswsock.dll."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry(name, f"psurt_ws2_32.exports:{name}") for name in ("ws2_32", "wsock32", "mswsock")]
