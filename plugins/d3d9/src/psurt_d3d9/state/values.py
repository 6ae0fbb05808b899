"""A device's state, as of the last call that the host has seen."""

import math
import struct
from typing import Any, Generic, TypeVar

from psurt_d3d9.constants import Frequency, LightType, Transform
from psurt_d3d9.model.bytecode import Shader
from psurt_d3d9.model.images import Level
from psurt_d3d9.model.vertices import Elements
from psurt_d3d9.state import layout
from psurt_d3d9.state.defaults import default_state
from psurt_d3d9.state.layout import Dirty

T = TypeVar("T")
LIGHT = struct.Struct("<I25f")  # D3DLIGHT9
_SHADER_LIGHT = struct.Struct("<28f")
#: What `LightEnable` makes of a light that was never set: white, and pointing along Z.
DEFAULT_LIGHT = LIGHT.pack(LightType.DIRECTIONAL, 1, 1, 1, *[0] * 14, 1, *[0] * 7)


class Interned(Generic[T]):
    """Gives equal values one small number, never zero, that can stand for them in a word."""

    def __init__(self) -> None:
        self._numbers: dict[T, int] = {}
        self._values: dict[int, T] = {}

    def number(self, value: T) -> int:
        number = self._numbers.setdefault(value, len(self._numbers) + 1)
        self._values.setdefault(number, value)
        return number

    def get(self, number: int) -> T | None:
        return self._values.get(number)


class State:
    def __init__(self) -> None:
        self.bytes = memoryview(default_state())
        self.words = self.bytes.cast("I")
        self.floats = self.bytes.cast("f")
        self.dirty = Dirty.ALL
        self.lights: dict[int, bytes] = {}
        self.enabled_lights: list[int] = []
        self.targets: list[Level | None] = [None] * layout.TARGETS
        self.depth: Level | None = None
        #: The image or buffer behind each address that a word may hold.
        self.resources: dict[int, Any] = {}
        self.shaders: Interned[Shader] = Interned()
        self.declarations: Interned[Elements] = Interned()

    def reset(self) -> None:
        self.bytes[:] = default_state()
        self.lights.clear()
        self.enabled_lights.clear()
        self.targets, self.depth = [None] * layout.TARGETS, None
        self.dirty = Dirty.ALL

    def read(self, first: int, count: int) -> bytes:
        return self.bytes[4 * first : 4 * (first + count)].tobytes()

    def set_light(self, index: int, light: bytes) -> None:
        if self.lights.get(index) != light:
            self.lights[index] = light
            if index in self.enabled_lights:
                self.dirty |= Dirty.LIGHTS

    def enable_light(self, index: int, enable: bool) -> None:
        self.lights.setdefault(index, DEFAULT_LIGHT)
        if enable != (index in self.enabled_lights):
            (self.enabled_lights.append if enable else self.enabled_lights.remove)(index)
            self.dirty |= Dirty.LIGHTS

    def derive(self) -> None:
        """Updates the words that follow from the lights, the projection and the streams' frequencies."""
        if self.dirty & Dirty.LIGHTS:
            active = [self.lights[index] for index in self.enabled_lights[: layout.LIGHTS]]
            for slot in range(layout.LIGHTS):
                self.set_keyed(
                    layout.LIGHT_TYPE + slot, self._place_light(slot, active[slot]) if slot < len(active) else 0
                )
            self.dirty |= Dirty.VERTEX_UNIFORMS
        if self.dirty & Dirty.PROJECTION:
            first = layout.transform(Transform.PROJECTION)
            self.set_keyed(layout.AFFINE_PROJECTION, self.floats[first + 3 : first + 16 : 4].tolist() == [0, 0, 0, 1])
        if self.dirty & Dirty.FREQUENCIES:
            frequencies = self.words[layout.STREAM + layout.STREAM_FREQUENCY : layout.INDICES : layout.STREAM_WORDS]
            mask = sum(1 << index for index, each in enumerate(frequencies) if each & Frequency.INSTANCEDATA)
            self.set_keyed(layout.INSTANCED_STREAMS, mask)
        self.dirty &= ~(Dirty.LIGHTS | Dirty.PROJECTION | Dirty.FREQUENCIES)

    def set_keyed(self, at: int, value: int) -> None:
        if self.words[at] != value:
            self.words[at] = value
            self.dirty |= Dirty.PIPELINE

    def _place_light(self, slot: int, light: bytes) -> int:
        """Lays a light out in rows, as wgsl/lighting.py reads them, and returns its type."""
        kind, *values = LIGHT.unpack(light)
        colours, position, direction = values[:12], values[12:15], values[15:18]
        reach, falloff, *attenuation, theta, phi = values[18:]
        cones = [math.cos(angle / 2) if math.isfinite(angle) else 0 for angle in (theta, phi)]
        rows = (*colours, *position, reach, *direction, falloff, *attenuation, 0, *cones, 0, 0)
        _SHADER_LIGHT.pack_into(self.bytes, 4 * (layout.LIGHT + slot * layout.LIGHT_WORDS), *rows)
        return int(kind)
