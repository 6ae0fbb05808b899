"""Brings the render pass up to date with the device's state before a draw, doing only what is dirty."""

import math
import struct
from typing import Any

from psurt_d3d9.constants import Render, Usage
from psurt_d3d9.gpu.batch import RING_LIMIT, Batch
from psurt_d3d9.gpu.native import ffi, lib
from psurt_d3d9.gpu.passes import Passes
from psurt_d3d9.gpu.pipelines import Mode, Pipeline, Pipelines
from psurt_d3d9.gpu.samplers import TextureGroups
from psurt_d3d9.gpu.textures import Texture
from psurt_d3d9.gpu.transfers import Transfers
from psurt_d3d9.model.images import Box, Image, Level
from psurt_d3d9.model.pixels import colour_of
from psurt_d3d9.state import layout
from psurt_d3d9.state.layout import Dirty
from psurt_d3d9.state.values import State

_UNIFORM_ALIGNMENT, _LARGEST_VIEWPORT = 256, 8192
_DERIVED = Dirty.LIGHTS | Dirty.PROJECTION | Dirty.FREQUENCIES
_RARE = _DERIVED | Dirty.TARGETS | Dirty.SAMPLERS | Dirty.BINDINGS
_PIPELINE, _TEXTURES, _DYNAMIC, _UNIFORMS = Dirty.PIPELINE, Dirty.TEXTURES, Dirty.DYNAMIC, Dirty.UNIFORMS
_DRAWN = Usage.RENDERTARGET | Usage.DEPTHSTENCIL
_STAGE_UNIFORMS = (Dirty.VERTEX_UNIFORMS, Dirty.PIXEL_UNIFORMS)
_set_pipeline, _set_group = lib.wgpuRenderPassEncoderSetPipeline, lib.wgpuRenderPassEncoderSetBindGroup


def attached(state: State) -> tuple[Level | None, ...]:
    """The render targets that can be drawn to together with the first."""
    first, targets = state.targets[0], list(state.targets)
    for index, level in enumerate(targets[1:], 1):
        alike = first and level and (level.box, level.image.multisample) == (first.box, first.image.multisample)
        if not alike or level in targets[:index]:
            targets[index] = None
    while len(targets) > 1 and not targets[-1]:
        targets.pop()
    return tuple(targets)


def viewport_of(state: State) -> Box:
    x, y, width, height = state.words[layout.VIEWPORT : layout.VIEWPORT + 4]
    return Box(x, y, x + width, y + height)


def drawn_area(state: State) -> Box:
    """The part of the target inside the viewport and the scissor rectangle."""
    target = state.targets[0]
    area = viewport_of(state).clip(target.box) if target else Box(0, 0, 0, 0)
    if state.words[Render.SCISSORTESTENABLE]:
        area = area.clip(Box(*struct.unpack_from("<4i", state.bytes, 4 * layout.SCISSOR)))
    return area


class Binder:
    def __init__(self, batch: Batch, state: State, passes: Passes, transfers: Transfers) -> None:
        self._batch = batch
        self._state = state
        self._passes = passes
        self._transfers = transfers
        self._pipelines = Pipelines(batch, state)
        self.groups = TextureGroups(batch.gpu, state)
        self._offset = ffi.new("uint32_t[1]")
        self._mode: Mode = (0, 0, 0)
        self._pipeline: Pipeline | None = None
        self._visible = False
        self._transformed = False
        self._snapshots: dict[Image, Texture] = {}
        # What the pass has been given.
        self._handle: Any = None
        self._uniforms = [b"", b""]
        self._group: Any = None
        self.vertex_buffers: dict[int, tuple[Any, int]] = {}
        self.index_buffer: tuple[Any, int] | None = None

    def prepare(self, mode: Mode) -> Pipeline | None:
        """Returns None if nothing can be drawn."""
        state, batch = self._state, self._batch
        if batch.used > RING_LIMIT:
            self._passes.flush()
        if state.dirty & _RARE and not self._prepare_pass():
            return None
        dirty, pipeline = state.dirty, self._pipeline
        if dirty & _PIPELINE or mode != self._mode:
            self._mode = mode
            pipeline = self._pipelines.find(mode)
            if pipeline is not self._pipeline:
                self._pipeline = pipeline
                dirty |= _UNIFORMS | _TEXTURES
                if pipeline and pipeline.transformed != self._transformed:
                    self._transformed = pipeline.transformed
                    dirty |= _DYNAMIC
        if pipeline is None:
            state.dirty = dirty
            return None
        target = self._passes.handle
        if dirty & _TEXTURES and pipeline.units:
            bound = []
            for _, word, _ in pipeline.units:
                image = state.resources[state.words[word]]
                texture = image.gpu
                if texture is None or image.stale or image.usage & _DRAWN:
                    texture = self._sampled(image)
                    if self._passes.handle is not target:
                        return self.prepare(mode)
                texture.used_in = batch.serial
                bound.append((texture, image.lod))
            group = self.groups.find(pipeline.texture_layout, pipeline.units, bound)
            if group is not self._group:
                self._group = group
                _set_group(target, 2, group, 0, ffi.NULL)
        if dirty & _DYNAMIC:
            self._set_dynamic_state()
            dirty |= _UNIFORMS
        if pipeline.handle is not self._handle:
            self._handle = pipeline.handle
            _set_pipeline(target, pipeline.handle)
        if dirty & _UNIFORMS:
            for number, group, collect in pipeline.uniforms:
                if dirty & _STAGE_UNIFORMS[number] and (data := collect()) != self._uniforms[number]:
                    self._uniforms[number] = data
                    self._offset[0] = batch.append(data, _UNIFORM_ALIGNMENT)
                    _set_group(target, number, group, 1, self._offset)
        state.dirty = 0
        if self._snapshots:
            self._snapshots.clear()
            state.dirty = _TEXTURES
        return pipeline if self._visible else None

    def open_pass(self, *, with_depth: bool, clear: Any = None) -> None:
        """Makes the pass one that draws to the device's targets. Depth, once attached, stays."""
        state, passes = self._state, self._passes
        colours, srgb = attached(state), bool(state.words[Render.SRGBWRITEENABLE])
        same = passes.colours == colours and passes.srgb == srgb and passes.depth in (None, state.depth)
        depth = state.depth if with_depth or (same and passes.depth) else None
        levels = [each for each in (*colours, depth) if each]
        if clear or not same or passes.depth is not depth or any(each.changed for each in levels):
            for _ in range(2):  # an upload for one may have ended the batch that used another
                for level in levels:
                    self._transfers.texture(level.image)
            passes.open(colours, depth, srgb, *[clear] * bool(clear))

    def _prepare_pass(self) -> bool:
        state = self._state
        if not state.targets[0]:
            return False
        if state.dirty & Dirty.TARGETS:
            self.open_pass(with_depth=bool(state.words[Render.ZENABLE] or state.words[Render.STENCILENABLE]))
            state.set_keyed(layout.TARGET_IDENTITY, self._pipelines.formats.number(self._passes.formats))
            state.dirty |= _DYNAMIC
        if state.dirty & _DERIVED:
            state.derive()
        if state.dirty & Dirty.SAMPLERS:
            self.groups.current.clear()
        if state.dirty & Dirty.BINDINGS:
            self._handle = self._group = self.index_buffer = None
            self._uniforms = [b"", b""]
            self.vertex_buffers.clear()
            self._offset[0] = 0
            for number in (0, 1):
                _set_group(self._passes.handle, number, self._pipelines.uniform_group(number, 1), 1, self._offset)
        state.dirty &= ~_RARE
        return True

    def _sampled(self, image: Image) -> Texture:
        if image in self._snapshots:
            return self._snapshots[image]
        texture = self._transfers.for_sampling(image)
        if any(level and level.image is image for level in (*self._state.targets, self._state.depth)):
            texture = self._snapshots[image] = self._transfers.snapshot(image)
        return texture

    def _set_dynamic_state(self) -> None:
        state, target = self._state, self._passes.handle
        view, area = viewport_of(state), drawn_area(state)
        self._visible = not area.empty
        if area.empty:
            return
        width, height = min(view.width, _LARGEST_VIEWPORT), min(view.height, _LARGEST_VIEWPORT)
        near, far = (0.0, 1.0) if self._transformed else map(_unit, state.floats[layout.VIEWPORT + 4 :][:2])
        bias = state.floats[Render.DEPTHBIAS]
        bias = bias / abs(far - near) if far != near and math.isfinite(bias) else 0.0
        # WebGPU has no reversed range, so the shader reverses depth instead.
        depth = (1.0, bias) if near <= far else (-1.0, 1.0 + bias)
        derived = (1 / width, -1 / height, *depth, view.left, view.top, width, height)
        for at, value in enumerate(derived, layout.ADJUSTMENT):
            state.floats[at] = value
        lib.wgpuRenderPassEncoderSetViewport(target, view.left, view.top, width, height, min(near, far), max(near, far))
        lib.wgpuRenderPassEncoderSetScissorRect(target, area.left, area.top, area.width, area.height)
        lib.wgpuRenderPassEncoderSetStencilReference(target, state.words[Render.STENCILREF] & 0xFF)
        factor = ffi.new("WGPUColor *", colour_of(state.words[Render.BLENDFACTOR]))
        lib.wgpuRenderPassEncoderSetBlendConstant(target, factor)
        self._passes.resume_counting()


def _unit(value: float) -> float:
    return min(value, 1.0) if value > 0 else 0.0
