"""Vertex shaders, 1.1 to 3.0."""

from psurt_d3d9.constants import Semantic
from psurt_d3d9.model.bytecode import Instruction, Register, Shader
from psurt_d3d9.state import layout
from psurt_d3d9.wgsl.instructions import Translator
from psurt_d3d9.wgsl.source import FOG, POINT_SIZE, POSITION, SPECULAR, ZERO, Varying, VertexSource

_UNSET = "vec4f(0.0, 0.0, 0.0, 1.0)"


def semantic_of(declaration: Instruction) -> Varying:
    return declaration.words[0] & 0x1F, declaration.words[0] >> 16 & 0xF


class _VertexTranslator(Translator):
    banks = (layout.VERTEX_FLOAT, layout.VERTEX_INTEGER, layout.VERTEX_BOOLEAN)
    floats = layout.VERTEX_FLOATS
    first_unit = layout.FIRST_VERTEX_UNIT
    readable = frozenset({Register.TEMP, Register.INPUT})
    writable = frozenset(Register[name] for name in "TEMP TEXTURE RASTOUT ATTROUT OUTPUT PREDICATE".split())

    def __init__(self, source: VertexSource, shader: Shader) -> None:
        super().__init__(source, shader)
        self.source = source

    def initial(self, register: Register, number: int) -> str:
        if register == Register.INPUT:
            semantics = (semantic for semantic, at, _ in self._semantics(register) if at == number)
            return next((given for each in semantics if (given := self.source.input(*each))), _UNSET)
        return _UNSET if register == Register.OUTPUT else ZERO

    def special(self, instruction: Instruction) -> str | None:
        assert instruction.target
        if instruction.name == "mov" and instruction.target.register == Register.TEXTURE:
            return f"floor({self.read(instruction.sources[0])})"
        if instruction.name == "expp" and self.version < 0x20:
            value = self.source.let(f"{self.read(instruction.sources[0])}.w")
            return f"vec4f(exp2(floor({value})), fract({value}), exp2({value}), 1.0)"
        return None

    def finish(self) -> None:
        outputs = self.source.outputs
        for semantic, number, first in self._semantics(Register.OUTPUT):
            value = self.variable(Register.OUTPUT, number)
            outputs[semantic] = f"vec4f({value}[{first}])" if semantic in (FOG, POINT_SIZE) else value
        for register, number in sorted(self.written) if self.version < 0x30 else ():
            value = self.variable(register, number)
            if register == Register.RASTOUT:
                outputs[(POSITION, FOG, POINT_SIZE)[number]] = f"saturate({value})" if number == 1 else value
            elif register == Register.ATTROUT:
                outputs[Semantic.COLOR, number] = f"saturate({value})"
            elif register == Register.OUTPUT:
                outputs[Semantic.TEXCOORD, number] = value
        if SPECULAR in outputs:
            outputs.setdefault(FOG, f"{outputs[SPECULAR]}.wwww")
        self.source.clipped = outputs.setdefault(POSITION, ZERO)

    def _semantics(self, register: Register) -> list[tuple[Varying, int, int]]:
        """Each declaration's semantic, register number and first component."""
        return [
            (semantic_of(each), each.target.number, min(each.target.components, default=0))
            for each in self.declared
            if each.target and each.target.register == register
        ]


def generate(source: VertexSource, shader: Shader) -> None:
    _VertexTranslator(source, shader).run()
