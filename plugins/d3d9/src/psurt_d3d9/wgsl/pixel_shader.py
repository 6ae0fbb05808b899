"""Pixel shaders, 1.1 to 3.0."""

from psurt_d3d9.constants import Semantic
from psurt_d3d9.model.bytecode import Instruction, Operand, Register, Shader, ensure
from psurt_d3d9.state import layout
from psurt_d3d9.wgsl.fixed_pixel import bump_luminance, bump_offset, stage_coordinates
from psurt_d3d9.wgsl.instructions import Translator, merged, swizzled
from psurt_d3d9.wgsl.sampling import sample
from psurt_d3d9.wgsl.source import ZERO, PixelSource
from psurt_d3d9.wgsl.vertex_shader import semantic_of

_RANGE = 8.0  # PixelShader1xMaxValue
_DEPENDENT_READS = {"texreg2ar": "wxxx", "texreg2gb": "yzzz", "texreg2rgb": "xyzz"}


class _PixelTranslator(Translator):
    """Versions 2.0 and later."""

    banks = (layout.PIXEL_FLOAT, layout.PIXEL_INTEGER, layout.PIXEL_BOOLEAN)
    floats = layout.PIXEL_FLOATS
    first_unit = 0
    readable = frozenset({Register.TEMP, Register.INPUT, Register.TEXTURE, Register.MISC})
    writable = frozenset({Register.TEMP, Register.COLOROUT, Register.DEPTHOUT, Register.PREDICATE})

    def __init__(self, source: PixelSource, shader: Shader) -> None:
        super().__init__(source, shader)
        self.source = source

    def initial(self, register: Register, number: int) -> str:
        source, value = self.source, ZERO
        if register == Register.TEXTURE:
            return source.varying(Semantic.TEXCOORD, number)
        if register == Register.MISC:
            if number:
                return f"vec4f(select(-1.0, 1.0, {source.builtin('front_facing')}))"
            return f"vec4f(floor({source.builtin('position')}.xy), 0.0, 0.0)"
        if register == Register.INPUT and self.version < 0x30:
            return f"saturate({source.varying(Semantic.COLOR, number)})"
        for each in self.declared if register == Register.INPUT else ():
            if each.target and (each.target.register, each.target.number) == (register, number):
                varying = source.varying(*semantic_of(each))
                value = varying if value == ZERO else merged(value, varying, each.target.components)
        return value

    def special(self, instruction: Instruction) -> str | None:
        if instruction.name != "texkill" or not (target := instruction.target):
            return None
        return self.kill(self.value(target), target.components if self.version >= 0x20 else (0, 1, 2))

    def kill(self, value: str, components: tuple[int, ...]) -> str:
        self.source.add(*(f"if {swizzled(value, [each])} < 0.0 {{ discard; }}" for each in components))
        return ""

    def finish(self) -> None:
        for register, number in self.written:
            if register == Register.COLOROUT:
                self.source.colours[number] = self.variable(register, number)
            elif register == Register.DEPTHOUT:
                self.source.depth = f"{self.variable(register, number)}.x"


class _EarlyTranslator(_PixelTranslator):
    """Versions 1.1 to 1.4, whose texture instructions belong to the stage of their register."""

    writable = frozenset({Register.TEMP, Register.TEXTURE})

    def __init__(self, source: PixelSource, shader: Shader) -> None:
        super().__init__(source, shader)
        self._products: list[str] = []

    def initial(self, register: Register, number: int) -> str:
        return ZERO if register == Register.TEXTURE and self.version < 0x14 else super().initial(register, number)

    def value(self, operand: Operand) -> str:
        value = super().value(operand)
        return f"clamp({value}, vec4f(-1.0), vec4f(1.0))" if operand.register == Register.CONST else value

    def limit(self, value: str) -> str:
        return f"clamp({value}, vec4f(-{_RANGE}), vec4f({_RANGE}))"

    def finish(self) -> None:
        self.source.colours[0] = f"saturate({self.variable(Register.TEMP, 0)})"

    def special(self, instruction: Instruction) -> str | None:
        assert instruction.target
        source, name, stage = self.source, instruction.name, instruction.target.number
        if not name.startswith("tex") and name != "bem":
            return None
        given = [source.let(self.read(each)) for each in instruction.sources]
        if self.version < 0x14:
            ensure(instruction.target.register == Register.TEXTURE, "a look-up into a plain register")
            return self._addressing(name, stage, given)
        if name == "bem":
            return f"{given[0]} + vec4f({bump_offset(source, stage, given[1])}, 0.0, 0.0)"
        if name == "texdepth":
            value = self.value(instruction.target)
            return self._set_depth(f"{value}.x", f"{value}.y")
        return sample(source, stage, given[0]) if name == "tex" else given[0] if given else super().special(instruction)

    def _set_depth(self, depth: str, divisor: str) -> str:
        self.source.depth = self.source.let(f"select({depth} / {divisor}, 1.0, {divisor} == 0.0)")
        return ""

    def _addressing(self, name: str, stage: int, given: list[str]) -> str:
        source = self.source
        if name in _DEPENDENT_READS:
            return sample(source, stage, f"{given[0]}.{_DEPENDENT_READS[name]}")
        if name == "tex":
            return sample(source, stage, stage_coordinates(source, stage))
        if name in ("texbem", "texbeml"):
            moved = f"{stage_coordinates(source, stage)} + vec4f({bump_offset(source, stage, given[0])}, 0.0, 0.0)"
            texel = sample(source, stage, moved)
            return f"{texel} * {bump_luminance(source, stage, given[0])}" if name == "texbeml" else texel
        coordinates = source.varying(Semantic.TEXCOORD, stage)
        if name == "texcoord":
            return f"vec4f(saturate({coordinates}.xyz), 1.0)"
        if name == "texkill":
            return self.kill(coordinates, (0, 1, 2))
        self._products.append(source.let(f"dot({coordinates}.xyz, {given[0]}.xyz)"))
        return "" if name.endswith("pad") else self._matrix_result(name, stage, given)

    def _matrix_result(self, name: str, stage: int, given: list[str]) -> str:
        """The last row of a product whose earlier rows were the stages before."""
        source, products, self._products = self.source, self._products, []
        rows = 1 if name.startswith("texdp3") else int(name[6])
        ensure(len(products) == rows <= stage + 1, "a matrix with the wrong number of rows")
        vector = source.let(f"vec3f({', '.join(products + ['0.0'] * (3 - rows))})")
        if name == "texdp3":
            return f"vec4f({vector}.x)"
        if name == "texm3x2depth":
            return self._set_depth(*products)
        if name.endswith("spec"):
            sight = ", ".join(f"{source.varying(Semantic.TEXCOORD, each)}.w" for each in range(stage - 2, stage + 1))
            eye = source.let(f"vec3f({sight})" if name == "texm3x3vspec" else f"{given[1]}.xyz")
            vector = f"2.0 * dot({vector}, {eye}) / dot({vector}, {vector}) * {vector} - {eye}"
        return f"vec4f({vector}, 1.0)" if name == "texm3x3" else sample(source, stage, f"vec4f({vector}, 1.0)")


def generate(source: PixelSource, shader: Shader) -> None:
    (_EarlyTranslator if shader.version < 0x20 else _PixelTranslator)(source, shader).run()
