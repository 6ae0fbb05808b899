"""Finds the pipeline for the current state, with all that a draw needs to feed it."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

import attrs
import numpy as np
import wgpu

from psurt_d3d9.gpu import recipes
from psurt_d3d9.gpu.batch import Batch
from psurt_d3d9.gpu.factory import Factory
from psurt_d3d9.gpu.native import handle
from psurt_d3d9.gpu.passes import Formats
from psurt_d3d9.gpu.recipes import Shape, Stream
from psurt_d3d9.model.vertices import Elements, elements_of
from psurt_d3d9.state import layout
from psurt_d3d9.state.values import Interned, State
from psurt_d3d9.wgsl import program
from psurt_d3d9.wgsl.source import Key

_MOST_KEYS = 4096
#: A primitive's type, the size of an index, and the stride of vertices in the guest's own memory.
Mode = tuple[int, int, int]


@attrs.define(eq=False)
class Pipeline:
    handle: Any
    #: For each stage that has uniforms: its bind group's number, the group, and what collects the bytes.
    uniforms: list[tuple[int, Any, Callable[[], bytes]]]
    texture_layout: Any
    #: Each sampled unit, the word that holds its texture, and the texture's kind.
    units: list[tuple[int, int, int]]
    streams: list[Stream]
    shape: int
    #: The word of its stream, if it has just one and draws it as it is.
    only_stream: int
    transformed: bool


def collector(state: State, module: program.Module) -> Callable[[], bytes]:
    """A function that copies a module's rows out of the state."""
    spans: list[list[int]] = []
    for row in module.rows:
        if spans and spans[-1][1] == 16 * row:
            spans[-1][1] += 16
        else:
            spans.append([16 * row, 16 * row + 16])
    views, join = [state.bytes[start:end] for start, end in spans], b"".join
    if not module.overrides:
        return lambda: join(views)

    def collect() -> bytes:
        data = bytearray(join(views))
        for place, value in module.overrides:
            data[16 * place : 16 * place + 16] = value
        return bytes(data)

    return collect


def current_key(state: State) -> Key:
    return dict(zip(layout.KEYED, itemgetter(*layout.KEYED)(state.words), strict=True))


def current_elements(state: State, *, user: bool = False) -> Elements:
    """The declared elements whose streams are bound."""
    words = state.words
    elements = state.declarations.get(words[layout.DECLARATION + 1]) or elements_of(words[layout.FVF])
    return tuple(each for each in elements if words[layout.stream(each.stream) + 1] or (user and not each.stream))


class Pipelines:
    def __init__(self, batch: Batch, state: State) -> None:
        self._batch = batch
        self._state = state
        self._factory = batch.gpu.run.service(Factory)
        self._words = np.frombuffer(state.bytes, np.uint32)
        self._keyed = np.array(layout.KEYED, np.intp)
        self._found: dict[tuple[bytes, Mode], Pipeline | str] = {}
        self._uniform_groups: dict[tuple[int, int], Any] = {}
        self.formats: Interned[Formats] = Interned()

    def find(self, mode: Mode) -> Pipeline | None:
        key = (self._words[self._keyed].tobytes(), mode)
        found = self._found.get(key)
        if found is None:
            if len(self._found) >= _MOST_KEYS:
                self._found.clear()
            try:
                found = self._make(*mode)
            except wgpu.GPUError as error:
                self._batch.gpu.report(found := "a pipeline that the GPU refused", error)
            self._found[key] = found
        if isinstance(found, str):
            self._batch.gpu.tally.skip(found)
            return None
        return found

    def uniform_group(self, number: int, rows: int) -> Any:
        """The handle of a bind group that shows that many rows of the ring."""
        if (number, rows) not in self._uniform_groups:
            entries = [{"binding": 0, "resource": {"buffer": self._batch.ring_buffer, "offset": 0, "size": 16 * rows}}]
            group_layout = self._factory.uniform_layouts[number]
            group = self._batch.gpu.device.create_bind_group(layout=group_layout, entries=entries)
            self._uniform_groups[number, rows] = group
        return handle(self._uniform_groups[number, rows])

    def _make(self, primitive: int, index_size: int, user_stride: int) -> Pipeline:
        state, gpu, key = self._state, self._batch.gpu, current_key(self._state)
        formats = self.formats.get(key[layout.TARGET_IDENTITY])
        assert formats
        shape = recipes.shape_of(key, primitive, gpu.features)
        made = program.build(
            key,
            current_elements(state, user=bool(user_stride)),
            state.shaders.get(key[layout.VERTEX_SHADER + 1]),
            state.shaders.get(key[layout.PIXEL_SHADER + 1]),
            points=shape == Shape.POINTS,
            targets=[index for index, name in enumerate(formats.colours) if name],
            has_depth=bool(formats.depth),
        )
        for name in made.untranslated:
            gpu.tally.skip(name)
        streams = recipes.streams_of(key, made.attributes, user_stride)
        recipe = recipes.recipe_of(key, made, streams, formats, (primitive, shape, index_size), gpu.full_floats)
        plain = len(streams) == 1 and streams[0].stride and not streams[0].packed_stride and not streams[0].instanced
        return Pipeline(
            handle(self._factory.pipeline(recipe)),
            [
                (number, self.uniform_group(number, len(module.rows)), collector(state, module))
                for number, module in enumerate((made.vertex, made.pixel))
                if module.rows
            ],
            self._factory.layouts(recipe["textures"])[0],
            [(unit, layout.texture(unit), kind) for unit, kind in (*made.pixel.units, *made.vertex.units)],
            streams,
            shape,
            layout.stream(streams[0].number) if plain and shape in (Shape.AS_GIVEN, Shape.FAN) else 0,
            made.transformed,
        )
