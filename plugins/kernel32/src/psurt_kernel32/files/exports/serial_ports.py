"""Serial ports. The computer has none, so no handle is one, and only their settings can be parsed."""

import re

from psurt.sdk import BYTE, DWORD, WORD, Error, Pointer, Ptr, Struct, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.files.base import File

_PARITIES, _STOP_BITS = "NOEMS", ("1", "1.5", "2")
_POSITIONAL = "BAUD", "PARITY", "DATA", "STOP"
_ABBREVIATED = {11: 110, 15: 150, 30: 300, 60: 600, 12: 1200, 24: 2400, 48: 4800, 96: 9600, 19: 19200}
# Each switch's first bit in the flags, and its values from zero up.
_SWITCHES: dict[str, list[tuple[int, tuple[str, ...]]]] = {
    "OCTS": [(2, ("OFF", "ON"))],
    "ODSR": [(3, ("OFF", "ON"))],
    "DTR": [(4, ("OFF", "ON", "HS"))],
    "IDSR": [(6, ("OFF", "ON"))],
    "XON": [(8, ("OFF", "ON")), (9, ("OFF", "ON"))],
    "RTS": [(12, ("OFF", "ON", "HS", "TG"))],
}


class DCB(Struct):
    DCBlength: DWORD
    BaudRate: DWORD
    _flags: DWORD
    wReserved: WORD
    XonLim: WORD
    XoffLim: WORD
    ByteSize: BYTE
    Parity: BYTE
    StopBits: BYTE
    XonChar: BYTE
    XoffChar: BYTE
    ErrorChar: BYTE
    EofChar: BYTE
    EvtChar: BYTE
    wReserved1: WORD


def _apply(block: DCB, name: str, value: str) -> None:
    if name == "BAUD":
        block.BaudRate = _ABBREVIATED.get(int(value), int(value))
    elif name == "PARITY":
        block.Parity = _PARITIES.index(value[0])
    elif name == "DATA":
        block.ByteSize = range(5, 9).index(int(value)) + 5
    elif name == "STOP":
        block.StopBits = _STOP_BITS.index(value)
    elif name != "TO":
        for bit, values in _SWITCHES[name]:
            mask = (1 << (len(values) - 1).bit_length()) - 1
            block._flags = block._flags & ~(mask << bit) | values.index(value) << bit


@kernel32.export(text_variants=True)
def BuildCommDCB(definition: str, settings: Ptr[DCB]) -> None:
    """From `baud=9600 parity=N data=8 stop=1`, or `COM1:96,n,8,1`."""
    text, block = re.sub(r"^\s*COM\d+:?", "", definition.upper()).strip(), settings.read()
    pairs = re.findall(r"(\w+)=(\S+)", text) or zip(_POSITIONAL, re.split(r"\s*,\s*", text), strict=False)
    try:
        for name, value in pairs:
            _apply(block, name, value)
    except (ValueError, LookupError):
        raise WinError(Error.INVALID_PARAMETER) from None
    settings.write(block)


def _no_port(file: File) -> None:
    raise WinError(Error.INVALID_FUNCTION)


def _no_port_with_one(file: File, first: Pointer) -> None:
    _no_port(file)


def _no_port_with_two(file: File, first: Pointer, second: Pointer) -> None:
    _no_port(file)


for _name in ("ClearCommBreak", "SetCommBreak"):
    kernel32.export(_name)(_no_port)
for _name in (
    "EscapeCommFunction GetCommMask GetCommModemStatus GetCommProperties GetCommState GetCommTimeouts PurgeComm "
    "SetCommMask SetCommState SetCommTimeouts TransmitCommChar"
).split():
    kernel32.export(_name)(_no_port_with_one)
for _name in ("ClearCommError", "GetCommConfig", "SetCommConfig", "SetupComm", "WaitCommEvent"):
    kernel32.export(_name)(_no_port_with_two)
