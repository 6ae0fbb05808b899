"""Texture look-ups, with what WebGPU's samplers lack: border colours, mirroring once, and a bias."""

from psurt_d3d9.constants import Address, Filter, Sampler
from psurt_d3d9.state import layout
from psurt_d3d9.wgsl.source import Source


class TextureKind:
    """The bits of a bound texture's identity. Zero is no texture."""

    FLAT, CUBE, VOLUME, SHAPE = 1, 2, 3, 3
    # How many of the channels, from red on, are real. The others read as one.
    RED, RED_GREEN, OPAQUE, CHANNELS = 4, 8, 12, 12
    DEPTH = 16
    UNFILTERED = 32


SHAPES = {TextureKind.FLAT: "2d", TextureKind.CUBE: "cube", TextureKind.VOLUME: "3d"}


def kind_of(source: Source, unit: int) -> int:
    return source.key[layout.texture(unit) + 1]


def declare(unit: int, kind: int, binding: int) -> str:
    shape = SHAPES[kind & TextureKind.SHAPE]
    texture, sampler = f"texture_{shape}<f32>", "sampler"
    if kind & TextureKind.DEPTH:
        texture, sampler = f"texture_depth_{shape}", "sampler_comparison"
    return (
        f"@group(2) @binding({binding}) var image{unit}: {texture};\n"
        f"@group(2) @binding({binding + 1}) var sampler{unit}: {sampler};"
    )


def sample(
    source: Source,
    unit: int,
    coordinates: str,
    *,
    bias: str | None = None,
    level: str | None = None,
    gradients: tuple[str, str] | None = None,
) -> str:
    """The texel at `coordinates`, a `vec4f`. With no texture it is opaque black."""
    kind = kind_of(source, unit)
    if not kind:
        return "vec4f(0.0, 0.0, 0.0, 1.0)"
    source.units[unit] = kind

    def state(name: int) -> int:
        return source.key[layout.sampler(unit, name)]

    shape = kind & TextureKind.SHAPE
    axes = "xy" if shape == TextureKind.FLAT else "xyz"
    modes = {axis: state(Sampler.ADDRESSU + at) for at, axis in enumerate(axes) if shape != TextureKind.CUBE}
    point = source.let(coordinates)
    parts = [f"abs({point}.{axis})" if modes.get(axis) == Address.MIRRORONCE else f"{point}.{axis}" for axis in axes]
    arguments = f"image{unit}, sampler{unit}, vec{len(axes)}f({', '.join(parts)})"
    biases = [bias] if bias else []
    if state(Sampler.MIPMAPLODBIAS) & 0x7FFF_FFFF:
        biases.append(source.number(layout.sampler(unit, Sampler.MIPMAPLODBIAS)))
    if kind & TextureKind.DEPTH:
        texel = f"vec4f(textureSampleCompareLevel({arguments}, {point}.z))"
    elif level:
        texel = f"textureSampleLevel({arguments}, {' + '.join([level, *biases])})"
    elif gradients:
        texel = f"textureSampleGrad({arguments}, {gradients[0]}.{axes}, {gradients[1]}.{axes})"
    elif biases:
        texel = f"textureSampleBias({arguments}, {' + '.join(biases)})"
    else:
        texel = f"textureSample({arguments})"
    if real := (kind & TextureKind.CHANNELS) // TextureKind.RED:
        texel = f"vec4f({texel}.{'xyz'[:real]}{', 1.0' * (4 - real)})"
    if bordered := [axis for axis, mode in modes.items() if mode == Address.BORDER]:
        inside = [_inside(unit, point, axis, smooth=state(Sampler.MAGFILTER) > Filter.POINT) for axis in bordered]
        texel = f"mix({source.colour(layout.sampler(unit, Sampler.BORDERCOLOR))}, {texel}, {' * '.join(inside)})"
    return source.let(texel)


def _inside(unit: int, point: str, axis: str, *, smooth: bool) -> str:
    """The share of a look-up that falls on the texture and not on its border."""
    at = f"{point}.{axis}"
    if smooth:
        return f"saturate(min({at}, 1.0 - {at}) * f32(textureDimensions(image{unit}).{axis}) + 0.5)"
    return f"f32({at} >= 0.0 && {at} < 1.0)"
