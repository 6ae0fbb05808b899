"""The fixed-function pixel stage: eight texture stages, then the specular colour."""

from psurt_d3d9.constants import D3DTTFF_PROJECTED, Render, Semantic, Stage, TextureOp
from psurt_d3d9.state import layout
from psurt_d3d9.wgsl.sampling import kind_of, sample
from psurt_d3d9.wgsl.source import DIFFUSE, ONE, SPECULAR, ZERO, PixelSource, Source

_DIFFUSE, _CURRENT, _TEXTURE, _FACTOR, _SPECULAR, _TEMPORARY, _CONSTANT = range(7)
_SELECTION, _COMPLEMENT, _ALPHA_REPLICATE = 0xF, 0x10, 0x20
_BUMPS = (TextureOp.BUMPENVMAP, TextureOp.BUMPENVMAPLUMINANCE)
_COLOUR = (Stage.COLOROP, Stage.COLORARG0, Stage.COLORARG1, Stage.COLORARG2)
_ALPHA = (Stage.ALPHAOP, Stage.ALPHAARG0, Stage.ALPHAARG1, Stage.ALPHAARG2)

# 0, 1 and 2 are the arguments.
_OPERATIONS = {
    TextureOp.SELECTARG1: "{1}",
    TextureOp.SELECTARG2: "{2}",
    TextureOp.MODULATE: "{1} * {2}",
    TextureOp.MODULATE2X: "saturate({1} * {2} * 2.0)",
    TextureOp.MODULATE4X: "saturate({1} * {2} * 4.0)",
    TextureOp.ADD: "saturate({1} + {2})",
    TextureOp.ADDSIGNED: "saturate({1} + {2} - 0.5)",
    TextureOp.ADDSIGNED2X: "saturate(({1} + {2} - 0.5) * 2.0)",
    TextureOp.SUBTRACT: "saturate({1} - {2})",
    TextureOp.ADDSMOOTH: "saturate({1} + {2} - {1} * {2})",
    TextureOp.BLENDDIFFUSEALPHA: "mix({2}, {1}, {diffuse}.a)",
    TextureOp.BLENDTEXTUREALPHA: "mix({2}, {1}, {texture}.a)",
    TextureOp.BLENDFACTORALPHA: "mix({2}, {1}, {factor}.a)",
    TextureOp.BLENDTEXTUREALPHAPM: "saturate({1} + {2} * (1.0 - {texture}.a))",
    TextureOp.BLENDCURRENTALPHA: "mix({2}, {1}, {current}.a)",
    TextureOp.PREMODULATE: "{1}",
    TextureOp.MODULATEALPHA_ADDCOLOR: "saturate({1} + {1}.a * {2})",
    TextureOp.MODULATECOLOR_ADDALPHA: "saturate({1} * {2} + {1}.a)",
    TextureOp.MODULATEINVALPHA_ADDCOLOR: "saturate({1} + (1.0 - {1}.a) * {2})",
    TextureOp.MODULATEINVCOLOR_ADDALPHA: "saturate((1.0 - {1}) * {2} + {1}.a)",
    TextureOp.DOTPRODUCT3: "vec4f(saturate(4.0 * dot({1}.rgb - 0.5, {2}.rgb - 0.5)))",
    TextureOp.MULTIPLYADD: "saturate({0} + {1} * {2})",
    TextureOp.LERP: "mix({2}, {1}, {0})",
}


def bump_offset(source: Source, stage: int, slopes: str) -> str:
    """A `vec2f`: the stage's bump matrix, applied to the red and green of `slopes`."""
    names = (Stage.BUMPENVMAT00, Stage.BUMPENVMAT01, Stage.BUMPENVMAT10, Stage.BUMPENVMAT11)
    return f"(mat2x2f({', '.join(source.number(layout.stage(stage, each)) for each in names)}) * {slopes}.xy)"


def bump_luminance(source: Source, stage: int, slopes: str) -> str:
    scale, offset = (source.number(layout.stage(stage, each)) for each in (Stage.BUMPENVLSCALE, Stage.BUMPENVLOFFSET))
    return f"saturate({slopes}.z * {scale} + {offset})"


def stage_coordinates(source: PixelSource, stage: int) -> str:
    given = source.varying(Semantic.TEXCOORD, stage)
    projected = source.key[layout.stage(stage, Stage.TEXTURETRANSFORMFLAGS)] & D3DTTFF_PROJECTED
    return f"({given} / {given}.w)" if projected else given


class _Cascade:
    def __init__(self, source: PixelSource) -> None:
        self._source = source
        self._texels: dict[int, str] = {}
        self._registers = {_TEMPORARY: ZERO}

    def state(self, stage: int, name: int) -> int:
        return self._source.key[layout.stage(stage, name)] if stage >= 0 else TextureOp.DISABLE

    def texel(self, stage: int) -> str:
        if stage not in self._texels:
            source, before = self._source, self.state(stage - 1, Stage.COLOROP)
            if not kind_of(source, stage):
                return ONE
            point = stage_coordinates(source, stage)
            if before in _BUMPS:
                point += f" + vec4f({bump_offset(source, stage - 1, self.texel(stage - 1))}, 0.0, 0.0)"
            texel = sample(source, stage, point)
            if before == TextureOp.BUMPENVMAPLUMINANCE:
                texel = source.let(
                    f"vec4f({texel}.rgb * {bump_luminance(source, stage - 1, self.texel(stage - 1))}, {texel}.a)"
                )
            self._texels[stage] = texel
        return self._texels[stage]

    def value(self, stage: int, selection: int) -> str:
        if selection == _TEXTURE:
            return self.texel(stage)
        if selection in (_FACTOR, _CONSTANT):
            at = Render.TEXTUREFACTOR if selection == _FACTOR else layout.stage(stage, Stage.CONSTANT)
            return self._source.colour(at)
        return self._registers.get(selection) or self._source.varying(
            *(SPECULAR if selection == _SPECULAR else DIFFUSE)
        )

    def argument(self, stage: int, code: int, operation: int) -> str:
        value = self.value(stage, code & _SELECTION)
        if code & _SELECTION == _CURRENT and self.state(stage - 1, operation) == TextureOp.PREMODULATE:
            value = f"({value} * {self.texel(stage)})"
        value = f"(1.0 - {value})" if code & _COMPLEMENT else value
        return f"{value}.aaaa" if code & _ALPHA_REPLICATE else value

    def operate(self, stage: int, names: tuple[int, ...]) -> str | None:
        """The result of a stage's colour or alpha operation, or None if it has none."""
        operation, *codes = (self.state(stage, name) for name in names)
        if not (template := _OPERATIONS.get(operation)):
            return None
        used = {at: code for at, code in enumerate(codes) if f"{{{at}}}" in template}
        if not kind_of(self._source, stage) and any(code & _SELECTION == _TEXTURE for code in used.values()):
            return self.value(stage, _CURRENT)
        arguments = [self.argument(stage, used[at], names[0]) if at in used else "" for at in range(3)]
        named = {"diffuse": _DIFFUSE, "texture": _TEXTURE, "factor": _FACTOR, "current": _CURRENT}
        values = {name: self.value(stage, code) for name, code in named.items() if f"{{{name}}}" in template}
        return self._source.let(template.format(*arguments, **values))

    def run(self) -> str:
        for stage in range(layout.STAGES):
            operation = self.state(stage, Stage.COLOROP)
            if operation == TextureOp.DISABLE:
                break
            if not (colour := self.operate(stage, _COLOUR)):
                continue
            target = _TEMPORARY if self.state(stage, Stage.RESULTARG) == _TEMPORARY else _CURRENT
            alpha = colour if operation == TextureOp.DOTPRODUCT3 else self.operate(stage, _ALPHA)
            self._registers[target] = self._source.let(f"vec4f({colour}.rgb, {alpha or self.value(stage, target)}.a)")
        return self.value(0, _CURRENT)


def generate(source: PixelSource) -> None:
    source.colours[0] = _Cascade(source).run()


def add_specular(source: PixelSource, colour: str) -> str:
    if not source.key[Render.SPECULARENABLE]:
        return colour
    return source.let(f"vec4f(saturate({colour}.rgb + {source.varying(*SPECULAR)}.rgb), {colour}.a)")
