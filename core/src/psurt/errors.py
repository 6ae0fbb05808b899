"""The three ways in which something fails: for the player, for the guest's caller, and as a fault."""

from enum import IntEnum


class PsurtError(Exception):
    """Ends the run with this message and no traceback. Name the cause and the remedy."""


class WinError(Exception):
    """Fails the current call. The DLL's convention turns `code` into a result and a last error.

    `result` overrides the value that the call returns.
    """

    def __init__(self, code: int, *, result: int | None = None) -> None:
        self.code = code
        self.result = result

    def __str__(self) -> str:
        return self.code.name if isinstance(self.code, IntEnum) else f"error {self.code:#x}"


class GuestFault(Exception):
    """A guest pointer led to memory that the guest may not use in that way."""

    def __init__(self, address: int, *, write: bool = False) -> None:
        self.address = address
        self.write = write

    def __str__(self) -> str:
        return f"cannot {'write' if self.write else 'read'} guest memory at {self.address:#010x}"


class ProcessEnded(BaseException):
    """Unwinds the Python code that was running for a process when it ended."""
