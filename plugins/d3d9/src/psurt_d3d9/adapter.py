"""What the adapter calls itself."""

from uuid import UUID

from psurt.sdk import Process
from psurt_d3d9.structs import D3DADAPTER_IDENTIFIER9

_IDENTIFIER = UUID("7073b2d4-6f1c-4a52-9d39-5c1e0d3d9000")
_DRIVER_VERSION = 8 << 48 | 17 << 32 | 10 << 16 | 1000  # as Windows 7's drivers are numbered


def adapter_identifier(process: Process) -> D3DADAPTER_IDENTIFIER9:
    """It names no vendor, so that games apply no vendor's workarounds."""
    names = ("d3d9.dll", "psurt Direct3D 9 adapter", r"\\.\DISPLAY1")
    return D3DADAPTER_IDENTIFIER9(*names, _DRIVER_VERSION, DeviceIdentifier=_IDENTIFIER)
