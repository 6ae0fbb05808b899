"""The DLL, and what its functions share: the buffer-size protocol and finding an adapter."""

from psurt.sdk import DWORD, Dll, Error, Memory, Ptr, ReturnsCode, WinError
from psurt_iphlpapi.adapters import Adapter

iphlpapi = Dll("iphlpapi", errors=ReturnsCode(bad_pointer=Error.INVALID_PARAMETER))

IF_OPER_STATUS_UP, IF_OPER_STATUS_DOWN = 1, 2
NET_IF_CONNECTION_DEDICATED = 1


def deliver(memory: Memory, buffer: int, size: Ptr[DWORD], data: bytes | bytearray, too_small: Error) -> None:
    """Fills the caller's buffer, or tells it what size it needs."""
    if size.read() < len(data) or not buffer:
        size.write(len(data))
        raise WinError(too_small)
    memory.write(buffer, data)


def required(adapter: Adapter | None, error: int) -> Adapter:
    if adapter is None:
        raise WinError(error)
    return adapter
