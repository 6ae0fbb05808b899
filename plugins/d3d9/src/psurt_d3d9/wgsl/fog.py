"""Vertex fog, and the blend that follows either kind of pixel stage."""

from psurt_d3d9.constants import Fog, Render
from psurt_d3d9.state import layout
from psurt_d3d9.wgsl.source import FOG, PixelSource, Source


def visibility(source: Source, mode: int, distance: str) -> str:
    """One where there is no fog. It is not yet clamped."""
    if mode == Fog.LINEAR:
        start, end = source.let(source.number(Render.FOGSTART)), source.let(source.number(Render.FOGEND))
        return f"(({end} - {distance}) / select({end} - {start}, 1e-18, {end} == {start}))"
    depth = source.let(f"{distance} * {source.number(Render.FOGDENSITY)}")
    return f"exp(-{depth} * {depth})" if mode == Fog.EXP2 else f"exp(-{depth})"


def blend_fog(source: PixelSource, colour: str) -> str:
    if not source.key[Render.FOGENABLE]:
        return colour
    if mode := source.key[Render.FOGTABLEMODE]:
        position = source.builtin("position")
        distance = f"{position}.z" if source.key[layout.AFFINE_PROJECTION] else f"(1.0 / {position}.w)"
        factor = visibility(source, mode, distance)
    else:
        factor = f"{source.varying(*FOG)}.x"
    return source.let(f"vec4f(mix({source.colour(Render.FOGCOLOR)}.rgb, {colour}.rgb, saturate({factor})), {colour}.a)")
