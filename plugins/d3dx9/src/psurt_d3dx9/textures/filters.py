"""Resizing, with D3DX's filters."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from psurt_d3d9.api import Colours
from psurt_d3dx9.dll import D3DX_DEFAULT, require
from psurt_d3dx9.textures.pixels import ARGB, FLOATS, Pixels, Size, halved

NONE, POINT, LINEAR, TRIANGLE, BOX = range(1, 6)
_KIND, _MIRROR_U, _SRGB_IN, _SRGB_OUT, _KNOWN = 0xFFFF, 0x10000, 0x200000, 0x400000, 0x7FFFFF
_SRGB, _GAMMA = _SRGB_IN | _SRGB_OUT, 2.2
_AXES = (2, 1, 0)  # of width, height and depth in an array


def checked(flags: int, default: int = TRIANGLE) -> int:
    if flags == D3DX_DEFAULT:
        return default
    require(NONE <= flags & _KIND <= BOX and not flags & ~_KNOWN)
    return flags


def resized(source: Pixels, size: Size, flags: int) -> Pixels:
    """The result is in the source's format, or in one that holds all of that."""
    kind, gamma = flags & _KIND, flags & _SRGB
    if source.size == size and gamma in (0, _SRGB):
        return source
    plain = source.expanded()
    if kind == POINT and gamma in (0, _SRGB):
        places = [np.arange(new) * old // new for old, new in zip(plain.size, size, strict=True)]
        return Pixels.shaped(plain.format, plain.texels[np.ix_(*places[::-1])])
    if plain.format.narrow and not gamma:
        texels = plain.converted(ARGB).texels
        if kind == BOX and all(old in (new, 2 * new) for old, new in zip(plain.size, size, strict=True)):
            return Pixels.shaped(ARGB, _average_pairs(texels, size))
        return Pixels.shaped(ARGB, np.rint(_resample(texels, size, flags)).astype(np.uint8))
    with np.errstate(all="ignore"):
        colours = plain.colours()
        if gamma & _SRGB_IN:
            colours[..., :3] = colours[..., :3].clip(0) ** _GAMMA
        colours = _resample(colours, size, flags)
        if gamma & _SRGB_OUT:
            colours[..., :3] = colours[..., :3].clip(0) ** (1 / _GAMMA)
    result = Pixels.shaped(FLOATS, colours)
    return result.converted(plain.format) if plain.format.signed else result


def smaller_levels(level: Pixels, flags: int) -> Iterator[Pixels]:
    """Each is made from the one before. They go on at one pixel for ever."""
    while True:
        level = resized(level, halved(level.size), flags)
        yield level


def _average_pairs(texels: npt.NDArray[np.uint8], size: Size) -> npt.NDArray[np.uint8]:
    """A mipmap's usual case, in integers."""
    total: npt.NDArray[Any] = texels
    halvings = 0
    for axis, length in enumerate(size[::-1]):
        if total.shape[axis] != length:
            before = (slice(None),) * axis
            total = np.add(total[*before, 0::2], total[*before, 1::2], dtype=np.uint16)
            halvings += 1
    return np.asarray((total + (1 << halvings >> 1)) >> halvings, np.uint8)


def _resample(values: npt.NDArray[Any], size: Size, flags: int) -> Colours:
    # The axis that shrinks most goes first, so that no step is larger than both ends.
    for index in sorted(range(3), key=lambda index: size[index] / values.shape[_AXES[index]]):
        axis, length = _AXES[index], size[index]
        if values.shape[axis] == length:
            continue
        places, weights = _taps(flags & _KIND, values.shape[axis], length, bool(flags & _MIRROR_U << index))
        shape = (length, *[1] * (3 - axis))
        total = np.zeros((*values.shape[:axis], length, *values.shape[axis + 1 :]), np.float32)
        for place, weight in zip(places.T, weights.T, strict=True):
            total += values.take(place, axis) * weight.reshape(shape)
        values = total
    return values.astype(np.float32, copy=False)


def _taps(kind: int, old: int, new: int, mirror: bool) -> tuple[npt.NDArray[Any], Colours]:
    """For each new pixel along an axis, the old ones that it takes from, and their weights."""
    pixels, scale = np.arange(new)[:, None], old / new
    if kind == NONE:
        return np.minimum(pixels, old - 1), (pixels < old).astype(np.float32)
    if kind == POINT:
        return pixels * old // new, np.ones((new, 1), np.float32)
    centres = (pixels + 0.5) * scale
    reach = {LINEAR: 1, TRIANGLE: max(scale, 1), BOX: (scale + 1) / 2}[kind]
    places = np.floor(centres - reach + 0.5).astype(np.intp) + np.arange(np.ceil(2 * reach), dtype=np.intp)
    weights = (reach - abs(places + 0.5 - centres)).clip(0, min(scale, 1) if kind == BOX else None)
    places %= 2 * old if mirror else old
    places = np.where(places < old, places, 2 * old - 1 - places)
    return places, (weights / weights.sum(1, keepdims=True)).astype(np.float32)
