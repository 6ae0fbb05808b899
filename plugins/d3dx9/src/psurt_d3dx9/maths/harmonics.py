"""Spherical harmonics. A function of order n has n * n coefficients, band after band."""

import math
from functools import cache
from typing import Any

import numpy as np
import numpy.typing as npt

from psurt.sdk import DWORD, FLOAT, ByValue, Memory, Pointer, Struct
from psurt_d3dx9.dll import d3dx9, require
from psurt_d3dx9.maths.arrays import read_floats, read_matrix

Reals = npt.NDArray[np.floating[Any]]
_ORDERS = range(2, 7)
# A clamped cosine's response in each band, over that in the first, times 2l + 1.
_COSINE_BANDS = (1, 2, 1.25, 0, -0.375, 0)


class Intensities(Struct):
    Red: FLOAT
    Green: FLOAT
    Blue: FLOAT


class D3DXCOLOR(Intensities):
    Alpha: FLOAT


class Results(Struct):
    """Three arguments, of which the last two may be null."""

    pRed: Pointer
    pGreen: Pointer
    pBlue: Pointer


def basis(order: int, directions: Reals) -> Reals:
    """Each basis function's value, along the last axis, in each direction."""
    x, y, z = np.moveaxis(directions.astype(float), -1, 0)
    values = np.zeros((*z.shape, order * order))
    for m in range(order):
        turn, before, legendre = (x + 1j * y) ** m, 0, (-1) ** m * math.prod(range(1, 2 * m, 2)) + 0 * z
        for band in range(m, order):
            scale = math.sqrt((2 * band + 1) / (2 * math.pi if m else 4 * math.pi) / math.perm(band + m, 2 * m))
            values[..., band * band + band - m] = scale * legendre * turn.imag
            values[..., band * band + band + m] = scale * legendre * turn.real
            before, legendre = legendre, ((2 * band + 1) * z * legendre - (band + m) * before) / (band + 1 - m)
    return values


@cache
def _quadrature(order: int) -> tuple[Reals, Reals, Reals]:
    """Directions, the basis there, and what turns samples there into coefficients. It is exact for products."""
    heights, weights = np.polynomial.legendre.leggauss(2 * order)
    z, angle = (each.ravel() for each in np.meshgrid(heights, np.arange(3 * order) * (2 * math.pi / (3 * order))))
    radius = np.sqrt(1 - z * z)
    directions = np.stack((radius * np.cos(angle), radius * np.sin(angle), z), -1)
    values = basis(order, directions)
    return directions, values, values * (np.tile(weights, 3 * order) * 2 * math.pi / (3 * order))[:, None]


def _rotated(order: int, coefficients: Reals, rotation: Reals) -> Reals:
    directions, _, projection = _quadrature(order)
    return basis(order, directions @ rotation.T) @ coefficients @ projection


def _store(memory: Memory, address: int, values: Reals) -> int:
    memory.write(address, values.astype(np.float32).tobytes())
    return address


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHAdd(memory: Memory, out: Pointer, order: DWORD, a: Pointer, b: Pointer) -> Pointer:
    return _store(memory, out, read_floats(memory, a, order * order) + read_floats(memory, b, order * order))


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHScale(memory: Memory, out: Pointer, order: DWORD, source: Pointer, scale: FLOAT) -> Pointer:
    return _store(memory, out, read_floats(memory, source, order * order) * scale)


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHDot(memory: Memory, order: DWORD, a: Pointer, b: Pointer) -> FLOAT:
    return float(read_floats(memory, a, order * order) @ read_floats(memory, b, order * order))


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHEvalDirection(memory: Memory, out: Pointer, order: DWORD, direction: Pointer) -> Pointer:
    return _store(memory, out, basis(order, read_floats(memory, direction, 3))) if order in _ORDERS else out


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHRotate(memory: Memory, out: Pointer, order: DWORD, matrix: Pointer, source: Pointer) -> Pointer:
    if order not in _ORDERS:
        return out
    rotation = read_matrix(memory, matrix)[:3, :3]
    return _store(memory, out, _rotated(order, read_floats(memory, source, order * order), rotation))


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHRotateZ(memory: Memory, out: Pointer, order: DWORD, angle: FLOAT, source: Pointer) -> Pointer:
    order, sine, cosine = min(max(order, _ORDERS[0]), _ORDERS[-1]), np.sin(angle), np.cos(angle)
    rotation = np.array(((cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)))
    return _store(memory, out, _rotated(order, read_floats(memory, source, order * order), rotation))


def _declare_product(order: int) -> None:
    @d3dx9.export(f"D3DXSHMultiply{order}")
    @np.errstate(all="ignore")
    def multiply(memory: Memory, out: Pointer, a: Pointer, b: Pointer) -> Pointer:
        _, values, projection = _quadrature(order)
        left, right = (values @ read_floats(memory, each, order * order) for each in (a, b))
        return _store(memory, out, (left * right) @ projection)


for _order in _ORDERS:
    _declare_product(_order)


def _light(memory: Memory, order: int, axis: Reals, bands: Reals, results: Results) -> None:
    """Stores a light that is symmetric about an axis. `bands` has each band's strength, by colour."""
    require(order in _ORDERS and results.pRed)
    spread = np.repeat(bands[:order], 2 * np.arange(order) + 1, 0) * basis(order, axis)[:, None]
    for address, values in zip((results.pRed, results.pGreen, results.pBlue), spread.T, strict=True):
        if address:
            _store(memory, address, values)


def _rgb(colour: Intensities) -> Reals:
    return np.array((colour.Red, colour.Green, colour.Blue))


def _cap(cosine: float) -> Reals:
    """Each band's strength for a uniform patch of the sphere, given the cosine of its radius."""
    legendre = np.concatenate(([1], np.polynomial.legendre.legvander(cosine, _ORDERS[-1])[0]))
    bands: Reals = 2 * math.pi * (legendre[:-2] - legendre[2:]) / (2 * np.arange(_ORDERS[-1]) + 1)
    return bands


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHEvalDirectionalLight(
    memory: Memory, order: DWORD, direction: Pointer, colour: ByValue[Intensities], results: ByValue[Results]
) -> None:
    """Scaled so that a white surface that faces it, lit through this many bands, shows `colour`."""
    bands = np.full(_ORDERS[-1], 4 * math.pi / (sum(_COSINE_BANDS[:order]) or 1))
    _light(memory, order, read_floats(memory, direction, 3), np.outer(bands, _rgb(colour)), results)


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHEvalConeLight(
    memory: Memory,
    order: DWORD,
    direction: Pointer,
    radius: FLOAT,
    colour: ByValue[Intensities],
    results: ByValue[Results],
) -> None:
    if not radius > 0:
        D3DXSHEvalDirectionalLight(memory, order, direction, colour, results)
        return
    bands = _cap(np.cos(radius)) / np.sin(min(radius, math.pi / 2)) ** 2
    _light(memory, order, read_floats(memory, direction, 3), np.outer(bands, _rgb(colour)), results)


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHEvalSphericalLight(
    memory: Memory,
    order: DWORD,
    position: Pointer,
    radius: FLOAT,
    colour: ByValue[Intensities],
    results: ByValue[Results],
) -> None:
    centre = read_floats(memory, position, 3)
    distance = np.linalg.norm(centre)
    bands = _cap(np.sqrt(1 - (radius / distance) ** 2) if distance > abs(radius) else 0)
    _light(memory, order, centre / (distance or 1), np.outer(bands, _rgb(colour)), results)


@d3dx9.export()
@np.errstate(all="ignore")
def D3DXSHEvalHemisphereLight(
    memory: Memory,
    order: DWORD,
    direction: Pointer,
    top: ByValue[D3DXCOLOR],
    bottom: ByValue[D3DXCOLOR],
    results: ByValue[Results],
) -> None:
    bands = np.zeros((_ORDERS[-1], 3))
    bands[:2] = (_rgb(top) + _rgb(bottom)) * 3 * math.pi, (_rgb(top) - _rgb(bottom)) * math.pi
    _light(memory, order, read_floats(memory, direction, 3), bands, results)
