"""dinput.h's structures."""

from typing import Annotated, TypeVar

from psurt.sdk import (
    DWORD,
    GUID,
    LONG,
    WORD,
    Charset,
    Length,
    Memory,
    Pointer,
    Struct,
    WideStr,
    WinError,
    offsetof,
    pack,
    sizeof,
    unpack,
)
from psurt_dinput.dll import DIERR

S = TypeVar("S", bound=Struct)
MAX_PATH = 260


class DIDEVICEINSTANCE(Struct):
    dwSize: DWORD
    guidInstance: GUID
    guidProduct: GUID
    dwDevType: DWORD
    tszInstanceName: Annotated[str, Length(MAX_PATH)]
    tszProductName: Annotated[str, Length(MAX_PATH)]
    guidFFDriver: GUID
    wUsagePage: WORD
    wUsage: WORD


class DIDEVICEOBJECTINSTANCE(Struct):
    dwSize: DWORD
    guidType: GUID
    dwOfs: DWORD
    dwType: DWORD
    dwFlags: DWORD
    tszName: Annotated[str, Length(MAX_PATH)]
    dwFFMaxForce: DWORD
    dwFFForceResolution: DWORD
    wCollectionNumber: WORD
    wDesignatorIndex: WORD
    wUsagePage: WORD
    wUsage: WORD
    dwDimension: DWORD
    wExponent: WORD
    wReportId: WORD


class DIDEVCAPS(Struct):
    dwSize: DWORD
    dwFlags: DWORD
    dwDevType: DWORD
    dwAxes: DWORD
    dwButtons: DWORD
    dwPOVs: DWORD
    dwFFSamplePeriod: DWORD
    dwFFMinTimeResolution: DWORD
    dwFirmwareRevision: DWORD
    dwHardwareRevision: DWORD
    dwFFDriverVersion: DWORD


class DIDATAFORMAT(Struct):
    dwSize: DWORD
    dwObjSize: DWORD
    dwFlags: DWORD
    dwDataSize: DWORD
    dwNumObjs: DWORD
    rgodf: Pointer


class DIOBJECTDATAFORMAT(Struct):
    pguid: Pointer
    dwOfs: DWORD
    dwType: DWORD
    dwFlags: DWORD


class DIPROPHEADER(Struct):
    dwSize: DWORD
    dwHeaderSize: DWORD
    dwObj: DWORD
    dwHow: DWORD


class DIPROPDWORD(Struct):
    diph: DIPROPHEADER
    dwData: DWORD


class DIPROPRANGE(Struct):
    diph: DIPROPHEADER
    lMin: LONG
    lMax: LONG


class DIPROPSTRING(Struct):
    diph: DIPROPHEADER
    wsz: Annotated[WideStr, Length(MAX_PATH)]


class DIPROPGUIDANDPATH(Struct):
    diph: DIPROPHEADER
    guidClass: GUID
    wszPath: Annotated[WideStr, Length(MAX_PATH)]


class DIEFFECT(Struct):
    dwSize: DWORD
    dwFlags: DWORD
    dwDuration: DWORD
    dwSamplePeriod: DWORD
    dwGain: DWORD
    dwTriggerButton: DWORD
    dwTriggerRepeatInterval: DWORD
    cAxes: DWORD
    rgdwAxes: Pointer
    rglDirection: Pointer
    lpEnvelope: Pointer
    cbTypeSpecificParams: DWORD
    lpvTypeSpecificParams: Pointer
    dwStartDelay: DWORD


class DIEFFECTINFO(Struct):
    dwSize: DWORD
    guid: GUID
    dwEffType: DWORD
    dwStaticParams: DWORD
    dwDynamicParams: DWORD
    tszName: Annotated[str, Length(MAX_PATH)]


class DIENVELOPE(Struct):
    dwSize: DWORD
    dwAttackLevel: DWORD
    dwAttackTime: DWORD
    dwFadeLevel: DWORD
    dwFadeTime: DWORD


class DICONSTANTFORCE(Struct):
    lMagnitude: LONG


class DIRAMPFORCE(Struct):
    lStart: LONG
    lEnd: LONG


class DIPERIODIC(Struct):
    dwMagnitude: DWORD
    lOffset: LONG
    dwPhase: DWORD
    dwPeriod: DWORD


#: The first field that a structure's older form lacks.
_NEWER_FIELDS: dict[type[Struct], str] = {
    DIDEVICEINSTANCE: "guidFFDriver",
    DIDEVICEOBJECTINSTANCE: "dwFFMaxForce",
    DIDEVCAPS: "dwFFSamplePeriod",
    DIEFFECT: "dwStartDelay",
}
_ANSI = Charset()


def _declared_size(memory: Memory, address: int, kind: type[Struct], charset: Charset) -> int:
    size, newer = memory.u32(address), _NEWER_FIELDS.get(kind)
    if size != sizeof(kind, charset) and not (newer and size == offsetof(kind, newer, charset)):
        raise WinError(DIERR.INVALIDPARAM)
    return size


def read_sized(memory: Memory, address: int, kind: type[S]) -> S:
    return unpack(kind, memory.read(address, _declared_size(memory, address, kind, _ANSI)))


def write_sized(memory: Memory, address: int, value: Struct, charset: Charset = _ANSI) -> None:
    """Fills in the form of the structure that the caller's `dwSize` asks for."""
    size = _declared_size(memory, address, type(value), charset)
    memory.write(address + 4, pack(value, charset)[4:size])


def with_size(value: Struct, charset: Charset) -> bytes:
    data = pack(value, charset)
    return len(data).to_bytes(4, "little") + data[4:]
