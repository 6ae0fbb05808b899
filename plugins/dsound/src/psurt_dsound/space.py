"""How a sound at one place is heard at another. Coordinates are left-handed, as in Direct3D."""

import math
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

Vector = tuple[float, float, float]

_SPEED_OF_SOUND = 343.3  # metres a second
_FASTEST = 0.5  # of that, so that the pitch stays finite
_FAR_EAR = 0.1  # what one ear gets of a sound that is straight out from the other
_SILENT = -10_000


class Mode(IntEnum):
    NORMAL = 0
    HEAD_RELATIVE = 1
    DISABLED = 2


class Listener(NamedTuple):
    position: Vector = (0, 0, 0)
    velocity: Vector = (0, 0, 0)
    front: Vector = (0, 0, 1)
    top: Vector = (0, 1, 0)
    metres_per_unit: float = 1
    rolloff: float = 1
    doppler: float = 1


class Emitter(NamedTuple):
    position: Vector = (0, 0, 0)
    velocity: Vector = (0, 0, 0)
    inside_angle: int = 360
    outside_angle: int = 360
    direction: Vector = (0, 0, 1)
    outside_volume: int = 0
    min_distance: float = 1
    max_distance: float = 1e9
    mode: int = Mode.NORMAL


class Heard(NamedTuple):
    left: float = 1
    right: float = 1
    pitch: float = 1


UNCHANGED = Heard()


def amplitude(volume: float) -> float:
    """Of a volume in hundredths of a decibel."""
    return math.pow(10, volume / 2000) if volume > _SILENT else 0


@lru_cache(maxsize=256)
def gains(volume: int, pan: int) -> tuple[float, float]:
    """Left and right. Panning only lowers the other side."""
    level = amplitude(volume)
    return level * amplitude(-max(pan, 0)), level * amplitude(min(pan, 0))


def unit(vector: Vector) -> Vector:
    length = math.hypot(*vector) or 1
    return vector[0] / length, vector[1] / length, vector[2] / length


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def hear(listener: Listener, emitter: Emitter, *, mute_when_far: bool = False) -> Heard:
    if emitter.mode == Mode.DISABLED:
        return UNCHANGED
    if emitter.mode == Mode.HEAD_RELATIVE:
        listener = Listener(
            metres_per_unit=listener.metres_per_unit, rolloff=listener.rolloff, doppler=listener.doppler
        )
    (x, y, z), (own_x, own_y, own_z) = emitter.position, listener.position
    distance = math.dist(emitter.position, listener.position)
    if not distance:
        return UNCHANGED
    towards = (x - own_x) / distance, (y - own_y) / distance, (z - own_z) / distance
    muted = mute_when_far and distance > emitter.max_distance
    gain = 0 if muted else _distance_gain(emitter, distance, listener.rolloff) * _cone_gain(emitter, towards)
    side = dot(towards, _right(listener.front, listener.top)) * (1 - _FAR_EAR)
    return Heard(gain * (1 - max(side, 0)), gain * (1 + min(side, 0)), _doppler(listener, emitter, towards))


@lru_cache(maxsize=4)
def _right(front: Vector, top: Vector) -> Vector:
    return unit(cross(top, front))


def _distance_gain(emitter: Emitter, distance: float, rolloff: float) -> float:
    """Half the amplitude at twice the minimum distance, and no quieter beyond the maximum."""
    beyond = rolloff * (min(distance, emitter.max_distance) - emitter.min_distance)
    return emitter.min_distance / (emitter.min_distance + beyond) if beyond > 0 else 1


def _cone_gain(emitter: Emitter, towards: Vector) -> float:
    if not emitter.outside_volume or not any(emitter.direction):
        return 1
    # Cone angles are whole widths, from edge to edge.
    width = 2 * math.degrees(math.acos(max(-1, min(-dot(towards, unit(emitter.direction)), 1))))
    if width <= emitter.inside_angle:
        return 1
    if width >= emitter.outside_angle:
        return amplitude(emitter.outside_volume)
    share = (width - emitter.inside_angle) / (emitter.outside_angle - emitter.inside_angle)
    return amplitude(emitter.outside_volume * share)


def _doppler(listener: Listener, emitter: Emitter, towards: Vector) -> float:
    if not (any(listener.velocity) or any(emitter.velocity)):
        return 1
    scale = listener.doppler * listener.metres_per_unit / _SPEED_OF_SOUND
    approach = max(-_FASTEST, min(dot(listener.velocity, towards) * scale, _FASTEST))
    retreat = max(-_FASTEST, min(dot(emitter.velocity, towards) * scale, _FASTEST))
    return (1 + approach) / (1 + retreat)
