"""Feeds vertices and indices to the pass.

A buffer that changes often is not uploaded: each draw copies the part that it reads into the ring.
So a lock of any size costs nothing, and every draw sees the data of its moment.
"""

from typing import Any

import numpy as np
import numpy.typing as npt

from psurt_d3d9.constants import Frequency, Primitive
from psurt_d3d9.gpu.batch import LARGEST_PIECE, Batch
from psurt_d3d9.gpu.binder import Binder
from psurt_d3d9.gpu.native import handle, lib
from psurt_d3d9.gpu.passes import Passes
from psurt_d3d9.gpu.pipelines import Pipeline
from psurt_d3d9.gpu.recipes import Shape, Stream
from psurt_d3d9.model.vertices import VERTEX_COUNTS, Buffer
from psurt_d3d9.state import layout
from psurt_d3d9.state.values import State

Indices = npt.NDArray[Any]
_INDEX_FORMATS = {2: lib.WGPUIndexFormat_Uint16, 4: lib.WGPUIndexFormat_Uint32}
_WHOLE_BUFFER = 0xFFFF_FFFF_FFFF_FFFF
_FAN_TRIANGLES, _MOST_PRIMITIVES, _MOST_INSTANCES = 1024, 0x555555, 1 << 24
#: A dynamic buffer that has not changed for this many frames is uploaded after all.
_SETTLED = 8
_STRIPS = (Primitive.LINESTRIP, Primitive.TRIANGLESTRIP)
_draw, _draw_indexed = lib.wgpuRenderPassEncoderDraw, lib.wgpuRenderPassEncoderDrawIndexed
_set_vertices, _set_indices = lib.wgpuRenderPassEncoderSetVertexBuffer, lib.wgpuRenderPassEncoderSetIndexBuffer


def triangles_of(primitive: int, indices: Indices) -> Indices:
    """Three indices a row. A fan's are ordered so that flat shading takes the right one."""
    if primitive == Primitive.TRIANGLELIST:
        return indices.reshape(-1, 3)
    if primitive == Primitive.TRIANGLEFAN:
        return np.stack([indices[1:-1], indices[2:], np.full_like(indices[2:], indices[0])], 1)
    return np.stack([indices[:-2], indices[1:-1], indices[2:]], 1)


class Draws:
    def __init__(self, batch: Batch, state: State, passes: Passes, binder: Binder) -> None:
        self._batch = batch
        self._state = state
        self._passes = passes
        self._binder = binder
        self.frame = 0
        fan = triangles_of(Primitive.TRIANGLEFAN, np.arange(_FAN_TRIANGLES + 2, dtype="<u2")).tobytes()
        self._fan = batch.new_buffer(len(fan))
        batch.write(self._fan, 0, fan)

    def draw(self, primitive: int, first: int, count: int) -> None:
        if 0 < count <= _MOST_PRIMITIVES and (pipeline := self._binder.prepare((primitive, 0, 0))):
            each, more = VERTEX_COUNTS[primitive]
            self._draw_sequence(pipeline, primitive, first, count * each + more, None)

    def draw_indexed(self, primitive: int, base: int, first: int, count: int) -> None:
        state, binder = self._state, self._binder
        words, resources = state.words, state.resources
        indices: Buffer | None = resources.get(words[layout.INDICES])
        if indices is None:
            return
        size, (each, more) = indices.index_size, VERTEX_COUNTS[primitive]
        if (first + count * each + more) * size > indices.size:
            count = (indices.size // size - first - more) // each
        if count <= 0 or not (pipeline := binder.prepare((primitive, size if primitive in _STRIPS else 0, 0))):
            return
        count = count * each + more
        if (at := pipeline.only_stream) and not pipeline.shape and not indices.stale:
            vertices, offset = resources[words[at]], words[at + layout.STREAM_OFFSET]
            if not vertices.stale and not offset & 3 and offset < vertices.size:
                target = self._passes.handle
                vertices.used_in = indices.used_in = self._batch.serial
                if (wanted := (vertices.handle, offset)) != binder.vertex_buffers.get(0):
                    binder.vertex_buffers[0] = wanted
                    _set_vertices(target, 0, vertices.handle, offset, _WHOLE_BUFFER)
                if (wanted := (indices.handle, size)) != binder.index_buffer:
                    binder.index_buffer = wanted
                    _set_indices(target, indices.handle, _INDEX_FORMATS[size], 0, _WHOLE_BUFFER)
                _draw_indexed(target, count, 1, first, base, 0)
                return
        listed = np.frombuffer(indices.data, f"<u{size}", count, first * size)
        self._draw_listed(pipeline, primitive, listed, base, None, (indices, first))

    def draw_user(
        self,
        primitive: int,
        count: int,
        vertices: memoryview,
        stride: int,
        indices: memoryview | None = None,
        index_size: int = 0,
    ) -> None:
        mode = (primitive, index_size if primitive in _STRIPS else 0, stride)
        if not 0 < count <= _MOST_PRIMITIVES or not (pipeline := self._binder.prepare(mode)):
            return
        if indices is not None:
            self._draw_listed(pipeline, primitive, np.frombuffer(indices, f"<u{index_size}"), 0, vertices, None)
        elif pipeline.only_stream == layout.STREAM and count <= _FAN_TRIANGLES and len(vertices) <= LARGEST_PIECE:
            first = self._batch.append(vertices, stride) // stride
            self._bind_vertices(0, self._batch.ring_handle, 0)
            self._emit(pipeline, first, len(vertices) // stride)
        else:
            self._draw_sequence(pipeline, primitive, 0, len(vertices) // stride, vertices)

    def _draw_sequence(
        self, pipeline: Pipeline, primitive: int, first: int, count: int, user: memoryview | None
    ) -> None:
        count = min(count, self._available(pipeline, user) - first)
        each, more = VERTEX_COUNTS[primitive]
        count -= (count - more) % each
        if count < each + more:
            return
        if pipeline.shape == Shape.LINES or (pipeline.shape == Shape.FAN and count > _FAN_TRIANGLES):
            self._draw_listed(pipeline, primitive, np.arange(count, dtype="<u4"), first, user, None)
        elif (shift := self._bind_streams(pipeline, first, first + count, 1, user)) is not None:
            self._emit(pipeline, first + shift, count)

    def _emit(self, pipeline: Pipeline, first: int, count: int) -> None:
        if pipeline.shape == Shape.FAN:
            self._bind_indices(handle(self._fan), 2)
            _draw_indexed(self._passes.handle, 3 * (count - 2), 1, 0, first, 0)
        elif pipeline.shape == Shape.POINTS:
            _draw(self._passes.handle, 4, count, 0, first)
        else:
            _draw(self._passes.handle, count, 1, first, 0)

    def _draw_listed(
        self,
        pipeline: Pipeline,
        primitive: int,
        indices: Indices,
        base: int,
        user: memoryview | None,
        origin: tuple[Buffer, int] | None,
    ) -> None:
        """The games' own figures for the range of vertices are too often wrong to be used."""
        ranges, key = (origin[0].ranges, (origin[1], len(indices))) if origin else ({}, (0, 0))
        if key not in ranges:
            if len(ranges) > _FAN_TRIANGLES:
                ranges.clear()
            ranges[key] = int(indices.min()), int(indices.max()) + 1
        start, end = ranges[key][0] + base, min(ranges[key][1] + base, self._available(pipeline, user))
        if not 0 <= start < end:
            return
        if pipeline.shape == Shape.POINTS:
            chosen = np.minimum(indices.astype(np.int64) + base, end - 1) - start
            if self._bind_streams(pipeline, start, end, 1, user, chosen) is not None:
                self._emit(pipeline, 0, len(chosen))
            return
        frequency = self._state.words[layout.STREAM + layout.STREAM_FREQUENCY]
        instanced = origin and frequency & Frequency.INDEXEDDATA and self._state.words[layout.INSTANCED_STREAMS]
        instances = min(frequency & ~Frequency.INDEXEDDATA, _MOST_INSTANCES) if instanced else 1
        if (shift := self._bind_streams(pipeline, start, end, instances, user)) is None:
            return
        if pipeline.shape:
            rows = triangles_of(primitive, indices)
            indices, origin = (rows[:, [0, 1, 1, 2, 2, 0]] if pipeline.shape == Shape.LINES else rows).reshape(-1), None
        if origin and self._is_resident(origin[0]):
            buffer, first = origin[0].handle, origin[1]
        else:
            buffer, offset = self._batch.place(indices.tobytes())
            first = offset // indices.itemsize
        self._bind_indices(buffer, indices.itemsize)
        if -(1 << 31) <= base + shift < 1 << 31:
            _draw_indexed(self._passes.handle, len(indices), instances, first, base + shift, 0)

    def _source(self, stream: Stream, user: memoryview | None) -> tuple[Buffer | None, memoryview, int]:
        if user is not None and not stream.number:
            return None, user, 0
        at = layout.stream(stream.number)
        buffer: Buffer = self._state.resources[self._state.words[at]]
        return buffer, buffer.data, self._state.words[at + layout.STREAM_OFFSET]

    def _available(self, pipeline: Pipeline, user: memoryview | None) -> int:
        """How many whole vertices all streams have."""
        count = 1 << 31
        for stream in pipeline.streams:
            if stream.stride and not stream.instanced:
                _, data, offset = self._source(stream, user)
                count = min(count, (len(data) - offset - stream.span) // stream.stride + 1)
        return count

    def _is_resident(self, buffer: Buffer) -> bool:
        """Whether the GPU's copy is up to date, or has now been made so."""
        batch = self._batch
        if buffer.stale:
            changing = buffer.dynamic and self.frame - buffer.changed_in < _SETTLED
            if changing or buffer.locks or buffer.used_in == batch.serial:
                return False
            if buffer.gpu is None:
                buffer.gpu = batch.new_buffer(buffer.size)
                buffer.handle = handle(buffer.gpu)
            start = buffer.changed_from & ~3
            batch.write(buffer.gpu, start, buffer.data[start : buffer.changed_to + 3 & ~3].tobytes())
            buffer.stale = False
        buffer.used_in = batch.serial
        return True

    def _bind_streams(
        self,
        pipeline: Pipeline,
        start: int,
        end: int,
        instances: int,
        user: memoryview | None,
        chosen: Indices | None = None,
    ) -> int | None:
        """Binds the vertices from `start` to `end`, and returns what to add to their numbers."""
        for slot, stream in enumerate(pipeline.streams):
            buffer, data, offset = self._source(stream, user)
            first, count, rows, stride = start, end - start, chosen, stream.stride
            if stream.instanced:
                frequency = self._state.words[layout.stream(stream.number) + layout.STREAM_FREQUENCY]
                divider = max(frequency & ~Frequency.INSTANCEDATA, 1)
                first, count = 0, (instances - 1) // divider + 1
                rows = np.arange(instances) // divider if divider > 1 else None
            if not stride:
                first, count, rows = 0, 1, None
            low = offset + first * stride
            high = low + (count - 1) * stride + stream.span
            if high > len(data):
                return None
            if stream.packed_stride or rows is not None:
                table: Indices = np.ndarray((count, stream.span), np.uint8, data, low, (stride, 1))
                if stream.packed_stride:
                    table = np.hstack([table[:, each.offset : each.offset + each.size] for each in stream.elements])
                elif rows is not None:
                    table = np.pad(table, ((0, 0), (0, stride - stream.span)))
                place = self._batch.place((table if rows is None else table[rows]).tobytes())
            elif buffer and not offset & 3 and self._is_resident(buffer):
                if pipeline.only_stream:
                    self._bind_vertices(0, buffer.handle, offset)
                    return 0
                place = buffer.handle, low
            else:
                place = self._copy(buffer, data, low, high, stride or 4)
                if pipeline.only_stream and not place[1] % stride:
                    self._bind_vertices(0, place[0], 0)
                    return place[1] // stride - start
            self._bind_vertices(slot, *place)
        return -start

    def _copy(self, buffer: Buffer | None, data: memoryview, low: int, high: int, stride: int) -> tuple[Any, int]:
        """Puts bytes where the GPU can read them, unless the last draw from the buffer has."""
        batch = self._batch
        if buffer and buffer.copied and not buffer.locks:
            serial, start, end, (place, offset) = buffer.copied
            if serial == batch.serial and start <= low and high <= end and not (low - start) & 3:
                return place, offset + low - start
        result = batch.place(data[low:high], stride)
        if buffer and not buffer.locks:
            buffer.copied = (batch.serial, low, high, result)
        return result

    def _bind_vertices(self, slot: int, buffer: Any, offset: int) -> None:
        if (buffer, offset) != self._binder.vertex_buffers.get(slot):
            self._binder.vertex_buffers[slot] = (buffer, offset)
            _set_vertices(self._passes.handle, slot, buffer, offset, _WHOLE_BUFFER)

    def _bind_indices(self, buffer: Any, size: int) -> None:
        if (buffer, size) != self._binder.index_buffer:
            self._binder.index_buffer = (buffer, size)
            _set_indices(self._passes.handle, buffer, _INDEX_FORMATS[size], 0, _WHOLE_BUFFER)
