"""The declaration that every module of this package adds its exports to, and Automation's result codes."""

from enum import IntEnum

from psurt.sdk import Dll, ReturnsHResult

oleaut32 = Dll("oleaut32", errors=ReturnsHResult())


class DispError(IntEnum):
    TYPEMISMATCH = 0x80020005
    BADVARTYPE = 0x80020008
    OVERFLOW = 0x8002000A
    BADINDEX = 0x8002000B
    ARRAYISLOCKED = 0x8002000D
