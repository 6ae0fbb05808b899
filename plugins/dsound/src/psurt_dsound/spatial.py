"""The 3D interfaces. Each is an object of its own, since its vtable is nothing like its buffer's."""

import math
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from psurt.sdk import DWORD, FLOAT, LONG, ComObject, Ptr, WinError, sizeof
from psurt_dsound.dll import DSERR, IDirectSound3DBuffer, IDirectSound3DListener, SoundObject, dsound
from psurt_dsound.space import Emitter, Listener, Mode, Vector, cross, dot, unit
from psurt_dsound.structs import D3DVECTOR, DS3DBUFFER, DS3DLISTENER, DSBVOLUME_MIN

T = TypeVar("T", Emitter, Listener)
_DS3D_DEFERRED = 1
_LARGEST = 3.5e38  # beyond any finite float
_LIMITS: dict[str, tuple[float, float]] = {
    "inside_angle": (0, 360),
    "outside_angle": (0, 360),
    "outside_volume": (DSBVOLUME_MIN, 0),
    "min_distance": (0, _LARGEST),
    "max_distance": (0, math.inf),
    "mode": (Mode.NORMAL, Mode.DISABLED),
    "metres_per_unit": (1e-38, _LARGEST),
    "rolloff": (0, 10),
    "doppler": (0, 10),
}


class Settings(Generic[T]):
    """What is heard, and what will be once deferred changes are committed."""

    def __init__(self, initial: T, on_change: Callable[[], None]) -> None:
        self.heard: T = initial
        self.latest: T = initial
        self._on_change = on_change

    def change(self, apply: int, **values: Any) -> None:
        for name, value in values.items():
            limits = _LIMITS.get(name)
            if not (limits[0] <= value <= limits[1] if limits else math.isfinite(sum(value))):
                raise WinError(DSERR.INVALIDPARAM)
        before, in_step = self.heard, self.heard is self.latest
        self.latest = self.latest._replace(**values)
        if not apply & _DS3D_DEFERRED:
            self.heard = self.latest if in_step else before._replace(**values)
            if self.heard != before:
                self._on_change()

    def commit(self) -> bool:
        """Returns whether anything changed."""
        before, self.heard = self.heard, self.latest
        return before != self.heard


def _vector(value: D3DVECTOR) -> Vector:
    return value.x, value.y, value.z


def _orientation(front: Vector, top: Vector) -> dict[str, Vector]:
    """Where the two are not at right angles, the front vector gives way."""
    if not any(cross(front, top)):
        raise WinError(DSERR.INVALIDPARAM)
    up = unit(top)
    lean = dot(front, up)
    if abs(lean) > 1e-4 * math.hypot(*front):
        front = unit((front[0] - lean * up[0], front[1] - lean * up[1], front[2] - lean * up[2]))
    return {"front": front, "top": top}


def _check_size(size: int, kind: type) -> int:
    if size < sizeof(kind):
        raise WinError(DSERR.INVALIDPARAM)
    return size


@dsound.com_class(IDirectSound3DBuffer)
class Buffer3D(SoundObject):
    def __init__(self, buffer: ComObject, settings: Settings[Emitter]) -> None:
        super().__init__(buffer.process, outer=buffer)
        self._settings = settings

    def GetAllParameters(self, result: Ptr[DS3DBUFFER]) -> None:
        size = _check_size(result.read().dwSize, DS3DBUFFER)
        values = (D3DVECTOR(*each) if isinstance(each, tuple) else each for each in self._settings.latest)
        result.write(DS3DBUFFER(size, *values))

    def GetConeAngles(self, inside: Ptr[DWORD], outside: Ptr[DWORD]) -> None:
        inside.write(self._settings.latest.inside_angle)
        outside.write(self._settings.latest.outside_angle)

    def GetConeOrientation(self, result: Ptr[D3DVECTOR]) -> None:
        result.write(D3DVECTOR(*self._settings.latest.direction))

    def GetConeOutsideVolume(self, result: Ptr[LONG]) -> None:
        result.write(self._settings.latest.outside_volume)

    def GetMaxDistance(self, result: Ptr[FLOAT]) -> None:
        result.write(self._settings.latest.max_distance)

    def GetMinDistance(self, result: Ptr[FLOAT]) -> None:
        result.write(self._settings.latest.min_distance)

    def GetMode(self, result: Ptr[DWORD]) -> None:
        result.write(self._settings.latest.mode)

    def GetPosition(self, result: Ptr[D3DVECTOR]) -> None:
        result.write(D3DVECTOR(*self._settings.latest.position))

    def GetVelocity(self, result: Ptr[D3DVECTOR]) -> None:
        result.write(D3DVECTOR(*self._settings.latest.velocity))

    def SetAllParameters(self, given: DS3DBUFFER, apply: DWORD) -> None:
        _check_size(given.dwSize, DS3DBUFFER)
        self._settings.change(
            apply,
            position=_vector(given.vPosition),
            velocity=_vector(given.vVelocity),
            inside_angle=given.dwInsideConeAngle,
            outside_angle=given.dwOutsideConeAngle,
            direction=_vector(given.vConeOrientation),
            outside_volume=given.lConeOutsideVolume,
            min_distance=given.flMinDistance,
            max_distance=given.flMaxDistance,
            mode=given.dwMode,
        )

    def SetConeAngles(self, inside: DWORD, outside: DWORD, apply: DWORD) -> None:
        self._settings.change(apply, inside_angle=inside, outside_angle=outside)

    def SetConeOrientation(self, x: FLOAT, y: FLOAT, z: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, direction=(x, y, z))

    def SetConeOutsideVolume(self, volume: LONG, apply: DWORD) -> None:
        self._settings.change(apply, outside_volume=volume)

    def SetMaxDistance(self, distance: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, max_distance=distance)

    def SetMinDistance(self, distance: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, min_distance=distance)

    def SetMode(self, mode: DWORD, apply: DWORD) -> None:
        self._settings.change(apply, mode=mode)

    def SetPosition(self, x: FLOAT, y: FLOAT, z: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, position=(x, y, z))

    def SetVelocity(self, x: FLOAT, y: FLOAT, z: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, velocity=(x, y, z))


@dsound.com_class(IDirectSound3DListener)
class Listener3D(SoundObject):
    def __init__(self, primary: ComObject, settings: Settings[Listener], commit: Callable[[], None]) -> None:
        super().__init__(primary.process, outer=primary)
        self._settings = settings
        self._commit = commit

    def GetAllParameters(self, result: Ptr[DS3DLISTENER]) -> None:
        size = _check_size(result.read().dwSize, DS3DLISTENER)
        values = (D3DVECTOR(*each) if isinstance(each, tuple) else each for each in self._settings.latest)
        result.write(DS3DLISTENER(size, *values))

    def GetDistanceFactor(self, result: Ptr[FLOAT]) -> None:
        result.write(self._settings.latest.metres_per_unit)

    def GetDopplerFactor(self, result: Ptr[FLOAT]) -> None:
        result.write(self._settings.latest.doppler)

    def GetOrientation(self, front: Ptr[D3DVECTOR], top: Ptr[D3DVECTOR]) -> None:
        front.write(D3DVECTOR(*self._settings.latest.front))
        top.write(D3DVECTOR(*self._settings.latest.top))

    def GetPosition(self, result: Ptr[D3DVECTOR]) -> None:
        result.write(D3DVECTOR(*self._settings.latest.position))

    def GetRolloffFactor(self, result: Ptr[FLOAT]) -> None:
        result.write(self._settings.latest.rolloff)

    def GetVelocity(self, result: Ptr[D3DVECTOR]) -> None:
        result.write(D3DVECTOR(*self._settings.latest.velocity))

    def SetAllParameters(self, given: DS3DLISTENER, apply: DWORD) -> None:
        _check_size(given.dwSize, DS3DLISTENER)
        self._settings.change(
            apply,
            position=_vector(given.vPosition),
            velocity=_vector(given.vVelocity),
            metres_per_unit=given.flDistanceFactor,
            rolloff=given.flRolloffFactor,
            doppler=given.flDopplerFactor,
            **_orientation(_vector(given.vOrientFront), _vector(given.vOrientTop)),
        )

    def SetDistanceFactor(self, factor: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, metres_per_unit=factor)

    def SetDopplerFactor(self, factor: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, doppler=factor)

    def SetOrientation(
        self, x: FLOAT, y: FLOAT, z: FLOAT, top_x: FLOAT, top_y: FLOAT, top_z: FLOAT, apply: DWORD
    ) -> None:
        self._settings.change(apply, **_orientation((x, y, z), (top_x, top_y, top_z)))

    def SetPosition(self, x: FLOAT, y: FLOAT, z: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, position=(x, y, z))

    def SetRolloffFactor(self, factor: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, rolloff=factor)

    def SetVelocity(self, x: FLOAT, y: FLOAT, z: FLOAT, apply: DWORD) -> None:
        self._settings.change(apply, velocity=(x, y, z))

    def CommitDeferredSettings(self) -> None:
        self._commit()
