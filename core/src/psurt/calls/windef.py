"""The few structures that many DLLs share."""

from psurt.calls.structs import Struct
from psurt.calls.types import DWORD, HANDLE, LONG


class POINT(Struct):
    x: LONG
    y: LONG


class SIZE(Struct):
    cx: LONG
    cy: LONG


class RECT(Struct):
    left: LONG
    top: LONG
    right: LONG
    bottom: LONG


class FILETIME(Struct):
    dwLowDateTime: DWORD
    dwHighDateTime: DWORD


class OVERLAPPED(Struct):
    Internal: DWORD
    InternalHigh: DWORD
    Offset: DWORD
    OffsetHigh: DWORD
    hEvent: HANDLE
