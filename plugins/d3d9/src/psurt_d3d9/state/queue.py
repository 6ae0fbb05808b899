"""The host's end of the ring to which guest code appends setters and draws. See guest/queue.h."""

import struct

from psurt.sdk import Memory, PsurtError
from psurt_d3d9.model.renderer import Renderer
from psurt_d3d9.state import layout
from psurt_d3d9.state.values import LIGHT, State

RING_WORDS = 0x4000
# The words of the device object, after its vtable pointer.
HELD, CLOSED, HEAD, SHADOW = 0, 1, 2, 3
RING = SHADOW + layout.SHADOWED
GUEST_BYTES = 4 * (RING + RING_WORDS)
# A record that starts with a smaller number than these sets the word at that offset.
SET_RUN, DRAW_INDEXED, DRAW, DRAW_USER, DRAW_INDEXED_USER, SET_LIGHT, ENABLE_LIGHT = range(0x10000, 0x10007)


class Queue:
    """Applies queued calls, and keeps the guest's copy of the state in step with the host's."""

    def __init__(self, memory: Memory, address: int, state: State, renderer: Renderer) -> None:
        self._bytes = memory.raw[address : address + GUEST_BYTES]
        self._words = self._bytes.cast("I")
        self._state = state
        self._renderer = renderer
        self._tail = 0
        self._closed = False
        self._contended = False

    def close(self, closed: bool) -> None:
        """While the queue is closed, every call goes to its Python method."""
        self._closed = closed
        self._words[CLOSED] = closed or self._contended

    def write(self, first: int, data: bytes) -> None:
        """Sets words from the host."""
        state, start = self._state, 4 * first
        if state.bytes[start : start + len(data)] != data:
            state.bytes[start : start + len(data)] = data
            for effect in set(layout.EFFECTS[first : first + len(data) // 4]):
                state.dirty |= effect
            if first < layout.SHADOWED:
                shadowed = data[: 4 * layout.SHADOWED - start]
                self._bytes[4 * SHADOW + start : 4 * SHADOW + start + len(shadowed)] = shadowed

    def publish(self) -> None:
        """Replaces the guest's copy of the state."""
        self._words[SHADOW:RING] = self._state.words[: layout.SHADOWED]

    def drain(self) -> None:
        words = self._words
        head = words[HEAD]
        if head != self._tail:
            tail, self._tail = self._tail, head
            try:
                self._apply(self._bytes[4 * (RING + tail) : 4 * (RING + head)])
            except (LookupError, struct.error) as error:
                raise PsurtError("the program overwrote its Direct3D device's memory, and cannot go on.") from error
        if words[HELD]:
            # A thread was pre-empted as it appended. Its record will come after this call, so that the
            # guest's copy of the state cannot be trusted until it has finished.
            self._contended = True
            words[CLOSED] = True
            return
        words[HEAD] = self._tail = 0
        if self._contended:
            self._contended = False
            self.publish()
            words[CLOSED] = self._closed

    def _apply(self, data: memoryview) -> None:
        state, renderer, effects = self._state, self._renderer, layout.EFFECTS
        words = state.words
        ring = data.cast("I")
        at, end, dirty = 0, len(ring), 0
        while at < end:
            code = ring[at]
            if code < SET_RUN:
                words[code] = ring[at + 1]
                dirty |= effects[code]
                at += 2
                continue
            if code == SET_RUN:
                first, count = ring[at + 1], ring[at + 2]
                at += 3 + count
                words[first : first + count] = ring[at - count : at]
                dirty |= effects[first]
                continue
            state.dirty |= dirty
            dirty = 0
            if code == DRAW_INDEXED:
                base = (ring[at + 2] ^ 0x8000_0000) - 0x8000_0000
                renderer.draw_indexed(ring[at + 1], base, ring[at + 3], ring[at + 4])
                at += 5
            elif code == DRAW_USER:
                primitive, count, stride, size = ring[at + 1 : at + 5]
                at += 5
                renderer.draw_user(primitive, count, data[4 * at : 4 * at + size], stride)
                at += size + 3 >> 2
            elif code == DRAW:
                renderer.draw(ring[at + 1], ring[at + 2], ring[at + 3])
                at += 4
            elif code == DRAW_INDEXED_USER:
                primitive, count, stride, size, index_size, index_bytes = ring[at + 1 : at + 7]
                vertices = data[4 * (at + 7) : 4 * (at + 7) + size]
                at += 7 + (size + 3 >> 2)
                indices = data[4 * at : 4 * at + index_bytes]
                renderer.draw_user(primitive, count, vertices, stride, indices, index_size)
                at += index_bytes + 3 >> 2
            elif code == SET_LIGHT:
                state.set_light(ring[at + 1], data[4 * (at + 2) : 4 * (at + 2) + LIGHT.size].tobytes())
                at += 2 + LIGHT.size // 4
            elif code == ENABLE_LIGHT:
                state.enable_light(ring[at + 1], bool(ring[at + 2]))
                at += 3
            else:
                raise IndexError(code)
        state.dirty |= dirty
