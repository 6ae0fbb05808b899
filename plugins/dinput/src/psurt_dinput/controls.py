"""A device's axes, buttons and hats, and their places in a caller's data format."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import attrs

from psurt.sdk import WinError
from psurt_dinput.dll import DIERR

DIDFT_RELAXIS, DIDFT_ABSAXIS, DIDFT_AXIS = 0x1, 0x2, 0x3
DIDFT_PSHBUTTON, DIDFT_BUTTON, DIDFT_POV = 0x4, 0xC, 0x10
DIDFT_FFACTUATOR, DIDFT_OPTIONAL = 0x0100_0000, 0x8000_0000
DIDOI_FFACTUATOR, DIDOI_ASPECTPOSITION, DIDOI_ASPECTMASK = 0x1, 0x100, 0xF00
#: The parts of a type: its kind, its instance, and what else it can do.
KIND_MASK, ID_MASK, ABILITY_MASK = 0xFF, 0xFF_FFFF, 0x7F00_0000
_ANY_INSTANCE = 0xFFFF

POV_CENTRED = -1
#: Dead zones, saturation, gains and forces are shares of this.
FULL = 10_000


def _guid(number: int) -> UUID:
    return UUID(f"a36d02{number:02x}-c9f3-11cf-bfc7-444553540000")


#: X, Y, Z, Rx, Ry and Rz.
AXIS_GUIDS = tuple(map(_guid, (0xE0, 0xE1, 0xE2, 0xF4, 0xF5, 0xE3)))
GUID_Button, GUID_POV = _guid(0xF0), _guid(0xF2)
GUID_Key = UUID("55728220-d33c-11cf-bfc7-444553540000")


@attrs.define(eq=False)
class Control:
    guid: UUID
    kind: int
    instance: int
    #: In the standard format for this class of device.
    native_offset: int
    #: One with no name is not enumerated.
    name: str
    usage: tuple[int, int] = (0, 0)
    actuator: bool = False
    granularity: int = 1
    range: tuple[int, int] = (0, 0xFFFF)
    dead_zone: int = 0
    saturation: int = FULL
    uncalibrated: bool = False
    application_data: int = 0xFFFF_FFFF
    #: In the caller's format, if that has it.
    offset: int | None = None
    #: As the caller would read it now. For a relative axis it is all motion so far.
    value: int = 0
    #: What it was when the caller last read it.
    reported: int = 0

    @property
    def type(self) -> int:
        return self.kind | self.instance << 8 | DIDFT_FFACTUATOR * self.actuator

    def scale(self, position: float) -> int:
        """An absolute axis's value for a position from -1 to 1."""
        if self.uncalibrated:
            return int((position + 1) * 0xFFFF / 2)
        low, high = self.range
        centre, distance = int((low + high) / 2), abs(position) * FULL
        if distance <= self.dead_zone:
            return centre
        share = 1 if distance >= self.saturation else (distance - self.dead_zone) / (self.saturation - self.dead_zone)
        return centre + round(share * ((high if position > 0 else low) - centre))


class Wanted(NamedTuple):
    """An entry of a caller's data format."""

    guid: UUID | None
    offset: int
    type: int
    flags: int

    def accepts(self, control: Control) -> bool:
        instance = self.type >> 8 & 0xFFFF
        return (
            self.guid in (None, control.guid)
            and (not self.type & KIND_MASK or bool(self.type & control.kind))
            and instance in (_ANY_INSTANCE, control.instance)
            and self.flags & DIDOI_ASPECTMASK in (0, DIDOI_ASPECTPOSITION)
        )


def lay_out(controls: Sequence[Control], wanted: Sequence[Wanted], size: int) -> bytearray:
    """Gives each control its offset, and returns a state in which only the hats that are missing are set."""
    state, offsets = bytearray(size), {}
    free = list(controls)
    for entry in wanted:
        found = next(filter(entry.accepts, free), None)
        width = 1 if (found.kind if found else entry.type) & DIDFT_BUTTON else 4
        fits = entry.offset + width <= size and not entry.offset % width
        if not (fits if found else entry.type & DIDFT_OPTIONAL):
            raise WinError(DIERR.INVALIDPARAM)
        if found:
            offsets[found] = entry.offset
            free.remove(found)
        elif entry.type & DIDFT_POV and fits:
            state[entry.offset : entry.offset + width] = b"\xff" * width
    for control in controls:
        control.offset = offsets.get(control)
    return state
