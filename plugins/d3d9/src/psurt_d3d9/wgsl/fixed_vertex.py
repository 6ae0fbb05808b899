"""The fixed-function vertex stage."""

from psurt_d3d9.constants import D3DTTFF_PROJECTED, ElementType, Render, Semantic, Stage, Transform
from psurt_d3d9.model.vertices import TYPES
from psurt_d3d9.state import layout
from psurt_d3d9.wgsl import fog
from psurt_d3d9.wgsl.lighting import light, unit
from psurt_d3d9.wgsl.source import DIFFUSE, FOG, ONE, POINT_SIZE, POSITION, SPECULAR, ZERO, VertexSource

_TWEENING, _NO_WEIGHTS, _PALETTE_SIZE = 255, 256, 256
_FROM_NORMAL, _FROM_POSITION, _FROM_REFLECTION, _SPHERE_MAP = 1, 2, 3, 4
# Normals are multiplied by the inverse transpose, which is the cofactors over the determinant.
_TURN = """fn turn(m: mat4x4f, n: vec3f) -> vec3f {
    let first = cross(m[1].xyz, m[2].xyz);
    let volume = dot(m[0].xyz, first);
    let turned = first * n.x + cross(m[2].xyz, m[0].xyz) * n.y + cross(m[0].xyz, m[1].xyz) * n.z;
    return turned / select(volume, 1.0, volume == 0.0);
}"""


def generate(source: VertexSource, *, fixed_pixels: bool) -> None:
    key, outputs = source.key, source.outputs
    if source.transformed:
        _from_screen(source)
        outputs |= {each: given for each in source.wanted - {FOG} if (given := source.input(*each))}
        normal = None
    else:
        stages = [number for usage, number in source.wanted if usage == Semantic.TEXCOORD and number < layout.STAGES]
        generates = any(key[layout.stage(each, Stage.TEXCOORDINDEX)] >> 16 for each in stages)
        lit = bool(key[Render.LIGHTING]) and bool({DIFFUSE, SPECULAR} & source.wanted)
        normal = _to_camera(source, with_normal=lit or generates)
        if lit:
            outputs[DIFFUSE], outputs[SPECULAR] = light(source, normal)
    for colour, default in ((DIFFUSE, ONE), (SPECULAR, ZERO)):
        if colour in source.wanted and colour not in outputs:
            outputs[colour] = source.input(*colour) or default
    for usage, number in sorted(source.wanted):
        if usage == Semantic.TEXCOORD and number < layout.STAGES and (fixed_pixels or not source.transformed):
            outputs[usage, number] = _coordinates(source, number, normal or "vec3f(0.0)")
    if FOG in source.wanted:
        outputs[FOG] = f"vec4f({_fog(source)})"
    if POINT_SIZE in source.wanted:
        outputs[POINT_SIZE] = f"vec4f({_point_size(source)})"


def _from_screen(source: VertexSource) -> None:
    given, window = source.input(Semantic.POSITIONT), source.let(source.vector(layout.WINDOW))
    depth = f"{given}.z" if source.key[Render.ZENABLE] and source.key[Render.CLIPPING] else f"saturate({given}.z)"
    flat = f"({given}.xy - {window}.xy) / {window}.zw * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0)"
    source.outputs[POSITION] = source.let(f"vec4f({flat}, {depth}, 1.0) / select({given}.w, 1.0, {given}.w == 0.0)")


def _worlds(source: VertexSource) -> list[tuple[str, str]]:
    """The world matrices that move the vertex, each with its weight."""
    mode, first = source.key[Render.VERTEXBLEND], layout.transform(Transform.WORLD)
    weights = source.input(Semantic.BLENDWEIGHT) if mode in (1, 2, 3) else None
    shares = [f"{weights}.{axis}" for axis in "xyz"[:mode]] if weights else []
    shares.append(f"({' - '.join(['1.0', *shares])})")
    indexed = source.key[Render.INDEXEDVERTEXBLENDENABLE] and mode in (1, 2, 3, _NO_WEIGHTS)
    if not indexed or not (indices := source.input(Semantic.BLENDINDICES)):
        return [(source.let(source.matrix(first + 16 * at)), share) for at, share in enumerate(shares)]
    indices = {
        ElementType.D3DCOLOR: f"round({indices}.zyxw * 255.0)",
        ElementType.FLOAT1: f"round(unpack4x8unorm(bitcast<u32>({indices}.x)) * 255.0)",
    }.get(source.elements[Semantic.BLENDINDICES, 0].type, indices)
    rows = source.let(
        f"min(vec4u({indices}), vec4u({_PALETTE_SIZE - 1})) * 4 + {source.table(first, 4 * _PALETTE_SIZE)}"
    )
    return [(source.let(source.matrix_at(f"{rows}[{at}]")), share) for at, share in enumerate(shares)]


def _tweened(source: VertexSource, usage: int) -> str | None:
    first = source.input(usage)
    if first and source.key[Render.VERTEXBLEND] == _TWEENING and (second := source.input(usage, 1)):
        return source.let(f"mix({first}, {second}, {source.number(Render.TWEENFACTOR)})")
    return first


def _to_camera(source: VertexSource, *, with_normal: bool) -> str | None:
    """Defines `view` and `eye`, and returns the normal if there is one."""
    worlds, position = _worlds(source), _tweened(source, Semantic.POSITION) or ZERO
    placed = " + ".join(f"({world} * vec4f({position}.xyz, 1.0)) * {share}" for world, share in worlds)
    source.clipped = source.let(placed)
    source.add(f"let view = {source.matrix(layout.transform(Transform.VIEW))};", f"let eye = view * {source.clipped};")
    source.outputs[POSITION] = source.let(f"{source.matrix(layout.transform(Transform.PROJECTION))} * eye")
    if not with_normal or not (normal := _tweened(source, Semantic.NORMAL)):
        return None
    source.declarations["turn"] = _TURN
    turned = f"turn(view, {' + '.join(f'turn({world}, {normal}.xyz) * {share}' for world, share in worlds)})"
    return source.let(unit(source, turned) if source.key[Render.NORMALIZENORMALS] else turned)


def _coordinates(source: VertexSource, stage: int, normal: str) -> str:
    """If they are projected, the divisor is last."""
    index, flags = (
        source.key[layout.stage(stage, each)] for each in (Stage.TEXCOORDINDEX, Stage.TEXTURETRANSFORMFLAGS)
    )
    origin, count = 0 if source.transformed else index >> 16, flags & 0xFF
    if origin in (_FROM_REFLECTION, _SPHERE_MAP):
        sight = unit(source, "eye.xyz") if source.key[Render.LOCALVIEWER] else "vec3f(0.0, 0.0, 1.0)"
        reflected = source.let(f"reflect({sight}, {normal})")
        mapped = f"{reflected}.xy / (2.0 * length({reflected} - vec3f(0.0, 0.0, 1.0))) + 0.5, 0.0"
        value, given = f"vec4f({reflected if origin == _FROM_REFLECTION else mapped}, 1.0)", 3
    elif origin in (_FROM_NORMAL, _FROM_POSITION):
        value, given = f"vec4f({normal if origin == _FROM_NORMAL else 'eye.xyz'}, 1.0)", 3
    else:
        element = source.elements.get((Semantic.TEXCOORD, index & 0xFFFF))
        value = source.input(Semantic.TEXCOORD, index & 0xFFFF) or "vec4f(0.0, 0.0, 0.0, 1.0)"
        given = TYPES[element.type].components if element else 2
    if 1 <= count <= 4 and not source.transformed:
        # A one follows the given components, so that a matrix's third row moves 2D coordinates.
        padded = ", ".join([f"{value}.{'xyzw'[:given]}", *["1.0", "0.0", "0.0"][: 4 - given]])
        value = source.let(f"{source.matrix(layout.transform(Transform.TEXTURE0 + stage))} * vec4f({padded})")
        if count == 1:
            value = f"vec4f({value}.x, 0.0, 0.0, 1.0)"
    if flags & D3DTTFF_PROJECTED:
        last = count if 2 <= count <= 4 else max(given, 2)
        return f"vec4f({value}.x, {f'{value}.y' if last > 2 else '0.0'}, {value}.z, {value}[{last - 1}])"
    return value


def _fog(source: VertexSource) -> str:
    mode = source.key[Render.FOGVERTEXMODE]
    if source.transformed or not mode:
        specular = source.input(*SPECULAR)
        return f"{specular}.a" if specular else "1.0"
    distance = "length(eye.xyz)" if source.key[Render.RANGEFOGENABLE] else "abs(eye.z)"
    return fog.visibility(source, mode, distance)


def _point_size(source: VertexSource) -> str:
    given = source.input(*POINT_SIZE)
    size = f"{given}.x" if given else source.number(Render.POINTSIZE)
    if source.transformed or not source.key[Render.POINTSCALEENABLE]:
        return size
    a, b, c = (source.number(each) for each in (Render.POINTSCALE_A, Render.POINTSCALE_B, Render.POINTSCALE_C))
    divisor = f"{a} + {b} * length(eye.xyz) + {c} * dot(eye.xyz, eye.xyz)"
    return f"{source.vector(layout.WINDOW)}.w * {size} * inverseSqrt(max({divisor}, 1e-18))"
