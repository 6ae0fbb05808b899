"""Bind groups of textures and samplers."""

from typing import Any, NamedTuple

from psurt_d3d9.constants import Address, Filter, Sampler
from psurt_d3d9.gpu.context import Gpu
from psurt_d3d9.gpu.native import handle
from psurt_d3d9.gpu.textures import Texture
from psurt_d3d9.model.images import Image
from psurt_d3d9.state import layout
from psurt_d3d9.state.values import State
from psurt_d3d9.wgsl.sampling import TextureKind

_MOST_GROUPS, _MOST_ANISOTROPY = 8192, 16
_MODES = {Address.WRAP: "repeat", Address.MIRROR: "mirror-repeat"}


class _Setting(NamedTuple):
    """What a unit's sampler states come to."""

    modes: tuple[str, ...]
    filters: tuple[bool, bool, bool]
    anisotropy: int
    mipmapped: bool
    first_level: int
    srgb: bool


class TextureGroups:
    def __init__(self, gpu: Gpu, state: State) -> None:
        self._device = gpu.device
        self._state = state
        self._samplers: dict[tuple[Any, ...], Any] = {}
        self._groups: dict[tuple[Any, ...], tuple[Any, Any]] = {}
        self._numbers: dict[bytes, int] = {}
        self._settings: dict[_Setting, int] = {}
        #: For each unit, a number for its sampler states. Clear it when they change.
        self.current: dict[int, int] = {}

    def find(self, group_layout: Any, units: list[tuple[int, int, int]], bound: list[tuple[Texture, int]]) -> Any:
        """The handle of the group for these textures, each with its first level."""
        current = self.current
        key: tuple[Any, ...]
        if len(units) == 1:
            key = (group_layout, bound[0], current.get(units[0][0]) or self._number(units[0][0]))
        else:
            key = (group_layout, *bound, *[current.get(unit[0]) or self._number(unit[0]) for unit in units])
        found = self._groups.get(key)
        if found is None:
            if len(self._groups) >= _MOST_GROUPS:
                for old in list(self._groups):
                    self._drop(old)
            resources = [
                each
                for (unit, _, kind), pair in zip(units, bound, strict=True)
                for each in self._bind(unit, kind, *pair)
            ]
            entries = [{"binding": at, "resource": each} for at, each in enumerate(resources)]
            group = self._device.create_bind_group(layout=group_layout, entries=entries)
            found = self._groups[key] = handle(group), group
            for texture, _ in bound:
                texture.groups.add(key)
        return found[0]

    def forget(self, image: Image) -> None:
        for texture in image.gpu.family():
            for key in list(texture.groups):
                self._drop(key)

    def _drop(self, key: tuple[Any, ...]) -> None:
        del self._groups[key]
        for part in key:
            if isinstance(part, tuple):
                part[0].groups.discard(key)

    def _number(self, unit: int) -> int:
        states = self._state.read(layout.sampler(unit, 0), layout.SAMPLER_WORDS)
        if states not in self._numbers:
            if len(self._numbers) >= _MOST_GROUPS:
                self._numbers.clear()
            self._numbers[states] = self._settings.setdefault(self._setting(unit), len(self._settings) + 1)
        self.current[unit] = self._numbers[states]
        return self._numbers[states]

    def _setting(self, unit: int) -> _Setting:
        states = self._state.words[layout.sampler(unit, 0) :]
        filters = [states[each] for each in (Sampler.MAGFILTER, Sampler.MINFILTER, Sampler.MIPFILTER)]
        anisotropic = Filter.ANISOTROPIC in filters[:2] and min(filters[:2]) > Filter.POINT
        return _Setting(
            tuple(_MODES.get(states[Sampler.ADDRESSU + axis], "clamp-to-edge") for axis in range(3)),
            (filters[0] > Filter.POINT, filters[1] > Filter.POINT, filters[2] > Filter.POINT),
            min(max(states[Sampler.MAXANISOTROPY], 1), _MOST_ANISOTROPY) if anisotropic else 1,
            filters[2] != Filter.NONE,
            min(states[Sampler.MAXMIPLEVEL], 16),
            bool(states[Sampler.SRGBTEXTURE] & 1),
        )

    def _bind(self, unit: int, kind: int, texture: Texture, lod: int) -> tuple[Any, Any]:
        setting = self._setting(unit)
        first = min(max(lod, setting.first_level * setting.mipmapped), texture.mipmaps - 1)
        levels = texture.mipmaps - first if setting.mipmapped else 1
        filters, anisotropy = setting.filters, setting.anisotropy
        if kind & TextureKind.UNFILTERED:
            filters, anisotropy = (False, False, False), 1
        elif anisotropy > 1 or levels == 1:
            # WebGPU's anisotropy needs linear mipmaps; and a software rasteriser is quicker without them.
            filters = (*filters[:2], anisotropy > 1)
        key = (setting.modes, filters, anisotropy, kind & TextureKind.DEPTH)
        if key not in self._samplers:
            names = ["linear" if each else "nearest" for each in filters]
            self._samplers[key] = self._device.create_sampler(
                **dict(zip(("address_mode_u", "address_mode_v", "address_mode_w"), setting.modes, strict=True)),
                **dict(zip(("mag_filter", "min_filter", "mipmap_filter"), names, strict=True)),
                max_anisotropy=anisotropy,
                compare="less-equal" if kind & TextureKind.DEPTH else None,
            )
        return texture.view(first, levels, setting.srgb), self._samplers[key]
