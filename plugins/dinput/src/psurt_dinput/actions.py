"""Action maps: the game names what the player can do, and each action is given a control.

A semantic's bits, as dinput.h's constants show them: the device or genre in the top byte, the axis that
suits it from bit 15, the second priority in bit 14, the kind of control from bit 8, and an index.
"""

from typing import Annotated, NamedTuple
from uuid import UUID

from psurt.sdk import (
    DWORD,
    FILETIME,
    GUID,
    HANDLE,
    LONG,
    Length,
    Memory,
    Pointer,
    Ptr,
    Struct,
    WinError,
    pointer_to,
    sizeof,
)
from psurt_dinput.controls import DIDFT_ABSAXIS, DIDFT_POV, DIDFT_PSHBUTTON, Control, Wanted
from psurt_dinput.dll import DIERR
from psurt_dinput.keyboard import Keyboard
from psurt_dinput.mouse import Mouse
from psurt_dinput.source import DIPH_BYID, Source
from psurt_dinput.structs import MAX_PATH

DIA_APPMAPPED, DIA_APPNOMAP, DIA_NORANGE = 0x2, 0x4, 0x8
DIAH_UNMAPPED, DIAH_APPREQUESTED, DIAH_DEFAULT = 0x0, 0x2, 0x20
DIDBAM_PRESERVE, DIDBAM_INITIALIZE = 0x1, 0x2
DIEDBS_MAPPEDPRI1, DIEDBS_MAPPEDPRI2 = 0x1, 0x2

_KEYBOARD, _MOUSE, _VOICE, _ANY_GENRE = 0x81, 0x82, 0x83, 0xFF
_SECOND_PRIORITY = 0x4000
_ABSOLUTE_AXIS = 2
_KINDS = {_ABSOLUTE_AXIS: DIDFT_ABSAXIS, 4: DIDFT_PSHBUTTON, 6: DIDFT_POV}
_STAND_INS = range(0xE0, 0xF0)  # the `_LINK` buttons, for a device that lacks an axis or a hat
_MOST_ACTIONS = 4096


class DIACTION(Struct):
    uAppData: DWORD
    dwSemantic: DWORD
    dwFlags: DWORD
    lptszActionName: Pointer
    guidInstance: GUID
    dwObjID: DWORD
    dwHow: DWORD


class DIACTIONFORMAT(Struct):
    dwSize: DWORD
    dwActionSize: DWORD
    dwDataSize: DWORD
    dwNumActions: DWORD
    rgoAction: Pointer
    guidActionMap: GUID
    dwGenre: DWORD
    dwBufferSize: DWORD
    lAxisMin: LONG
    lAxisMax: LONG
    hInstString: HANDLE
    ftTimeStamp: FILETIME
    dwCRC: DWORD
    tszActionMap: Annotated[str, Length(MAX_PATH)]


class _Semantic(NamedTuple):
    genre: int
    axis: int
    kind: int
    number: int


def _parse(semantic: int) -> _Semantic:
    return _Semantic(semantic >> 24, (semantic >> 15 & 0xF) - 1, semantic >> 8 & 0x7, semantic & 0xFF)


def actions_of(memory: Memory, given: DIACTIONFORMAT) -> Ptr[DIACTION]:
    if given.dwActionSize != sizeof(DIACTION) or not 0 < given.dwNumActions <= _MOST_ACTIONS:
        raise WinError(DIERR.INVALIDPARAM)
    return pointer_to(DIACTION, memory, given.rgoAction)


def _choose(source: Source, semantic: _Semantic, free: list[Control]) -> Control | None:
    own = _KEYBOARD if isinstance(source, Keyboard) else _MOUSE if isinstance(source, Mouse) else None
    if own or semantic.genre in (_KEYBOARD, _MOUSE, _VOICE):
        return next((each for each in free if own == semantic.genre and each.native_offset == semantic.number), None)
    suitable = [each for each in free if each.kind == _KINDS.get(semantic.kind) and semantic.number not in _STAND_INS]
    wanted = (
        semantic.axis if semantic.kind == _ABSOLUTE_AXIS else semantic.number if semantic.genre == _ANY_GENRE else None
    )
    return min(suitable, key=lambda each: each.instance != wanted, default=None)


def build_map(source: Source, actions: list[DIACTION], flags: int) -> int:
    """Gives the source's controls to actions, and returns the `DIEDBS_MAPPEDPRI*` of those that have one."""
    free, waiting = list(source.controls), []
    for action in actions:
        if action.dwFlags & DIA_APPMAPPED and not flags & DIDBAM_INITIALIZE:
            action.dwHow = DIAH_APPREQUESTED
        elif not (flags & DIDBAM_PRESERVE and action.dwHow):
            action.guidInstance, action.dwObjID, action.dwHow = UUID(int=0), 0, DIAH_UNMAPPED
            waiting += [] if action.dwFlags & DIA_APPNOMAP else [action]
        if action.guidInstance == source.instance_guid and (taken := source.find(DIPH_BYID, action.dwObjID)) in free:
            free.remove(taken)
    for action in sorted(
        waiting, key=lambda each: (each.dwSemantic & _SECOND_PRIORITY, _parse(each.dwSemantic).axis < 0)
    ):
        if control := _choose(source, _parse(action.dwSemantic), free):
            free.remove(control)
            action.guidInstance, action.dwObjID, action.dwHow = source.instance_guid, control.type, DIAH_DEFAULT
    own = (each.dwSemantic & _SECOND_PRIORITY for each in actions if each.guidInstance == source.instance_guid)
    return sum({DIEDBS_MAPPEDPRI2 if second else DIEDBS_MAPPEDPRI1 for second in own})


def apply_map(source: Source, given: DIACTIONFORMAT, actions: list[DIACTION]) -> bool:
    """The state becomes a `DWORD` for each action. Returns whether any is this source's."""
    own = [
        (4 * index, action, source.find(DIPH_BYID, action.dwObjID))
        for index, action in enumerate(actions)
        if action.guidInstance == source.instance_guid and (action.dwHow or action.dwFlags & DIA_APPMAPPED)
    ]
    wanted = {control: Wanted(control.guid, offset, control.type, 0) for offset, _, control in own}
    source.set_format(list(wanted.values()), 4 * len(actions))
    source.set_buffer_size(given.dwBufferSize)
    for _, action, control in own:
        control.application_data = action.uAppData
        if control.kind == DIDFT_ABSAXIS and given.lAxisMin < given.lAxisMax and not action.dwFlags & DIA_NORANGE:
            control.range = given.lAxisMin, given.lAxisMax
        semantic = _parse(action.dwSemantic)
        if semantic.genre == _MOUSE and control.kind != DIDFT_PSHBUTTON:
            source.relative = semantic.kind != _ABSOLUTE_AXIS
    return bool(own)
