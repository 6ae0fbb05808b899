"""What all shader generators share: a body of code, its uniforms, and the interface between the stages."""

from collections.abc import Mapping

from psurt_d3d9.constants import ElementType, Semantic
from psurt_d3d9.model.vertices import TYPES, Element, Elements

#: The state words that select a pipeline, by offset. See `layout.KEYED`.
Key = Mapping[int, int]
#: A usage and its index. Both stages name what passes between them in this way.
Varying = tuple[int, int]
POSITION, DIFFUSE, SPECULAR = (Semantic.POSITION, 0), (Semantic.COLOR, 0), (Semantic.COLOR, 1)
FOG, POINT_SIZE = (Semantic.FOG, 0), (Semantic.PSIZE, 0)
#: The distances to the first four enabled clip planes have index 0, and the others index 1.
CLIP_DISTANCE = 16
ZERO, ONE = "vec4f(0.0)", "vec4f(1.0)"


class Source:
    """One stage's code. Its uniforms are rows of four state words, in the order of their first use."""

    def __init__(self, key: Key) -> None:
        self.key = key
        self.lines: list[str] = []
        #: Functions and variables at module level, by name.
        self.declarations: dict[str, str] = {}
        self.rows: list[int] = []
        #: Bytes that replace some rows' state, by their place in `rows`.
        self.overrides: dict[int, bytes] = {}
        #: The kind of texture that each sampled unit has.
        self.units: dict[int, int] = {}
        #: What was asked for and is left out.
        self.untranslated: list[str] = []
        self._names = 0

    def add(self, *lines: str) -> None:
        self.lines += lines

    def let(self, expression: str) -> str:
        self._names += 1
        self.add(f"let x{self._names} = {expression};")
        return f"x{self._names}"

    def table(self, first: int, count: int) -> int:
        """The index in `u` of consecutive rows, which start at the word `first`."""
        wanted = list(range(first // 4, first // 4 + count))
        start = self.rows.index(wanted[0]) if wanted[0] in self.rows else -1
        if start < 0 or self.rows[start : start + count] != wanted:
            start = len(self.rows)
            self.rows += wanted
        return start

    def word(self, at: int) -> str:
        return f"u[{self.table(at, 1)}].{'xyzw'[at % 4]}"

    def number(self, at: int) -> str:
        return f"bitcast<f32>({self.word(at)})"

    def vector(self, at: int) -> str:
        return f"bitcast<vec4f>(u[{self.table(at, 1)}])"

    def colour(self, at: int) -> str:
        return f"unpack4x8unorm({self.word(at)}).zyxw"

    def matrix(self, at: int) -> str:
        """Direct3D's rows become columns, so that it multiplies from the left."""
        return self.matrix_at(str(self.table(at, 4)))

    @staticmethod
    def matrix_at(index: str) -> str:
        return f"mat4x4f({', '.join(f'bitcast<vec4f>(u[{index} + {row}])' for row in range(4))})"


class VertexSource(Source):
    """Its generator reads `input`, and leaves a `vec4f` in `outputs` for whichever of `wanted` it has."""

    def __init__(self, key: Key, elements: Elements, wanted: set[Varying]) -> None:
        super().__init__(key)
        self.wanted = wanted
        self.outputs: dict[Varying, str] = {}
        #: The elements that are read, in the order of their locations.
        self.attributes: list[Element] = []
        self.elements = {(each.usage, each.number): each for each in reversed(elements)}
        #: The position that clip planes apply to.
        self.clipped = ""
        self.transformed = (Semantic.POSITIONT, 0) in self.elements

    def input(self, usage: int, number: int = 0) -> str | None:
        element = self.elements.get((usage, number))
        if element and element not in self.attributes:
            self.attributes.append(element)
        return f"a{self.attributes.index(element)}" if element else None


def attribute(element: Element, raw: str) -> tuple[str, str]:
    """The type in which the GPU delivers an element, and an expression that makes a `vec4f` of it."""
    kind = {"uint": "vec4u", "sint": "vec4i"}.get(TYPES[element.type].vertex_format[:4], "vec4f")
    if element.type in (ElementType.UDEC3, ElementType.DEC3N):
        fields = f"vec3f(({raw}.xxx << vec3u(22u, 12u, 2u)) >> vec3u(22u))"
        scaled = fields if element.type == ElementType.UDEC3 else f"max({fields} / 511.0, vec3f(-1.0))"
        return kind, f"vec4f({scaled}, 1.0)"
    return kind, f"{raw}.zyxw" if element.type == ElementType.D3DCOLOR else f"vec4f({raw})"


class PixelSource(Source):
    """Its generator reads `varying`, and leaves a `vec4f` in `colours` for each target that it writes."""

    def __init__(self, key: Key) -> None:
        super().__init__(key)
        self.varyings: list[Varying] = []
        self.colours: dict[int, str] = {}
        self.depth: str | None = None
        #: Which of `position` and `front_facing` it reads, as members of `v`.
        self.builtins: set[str] = set()

    def varying(self, usage: int, number: int = 0) -> str:
        if (usage, number) not in self.varyings:
            self.varyings.append((usage, number))
        return f"v.v{self.varyings.index((usage, number))}"

    def builtin(self, name: str) -> str:
        self.builtins.add(name)
        return f"v.{name}"
