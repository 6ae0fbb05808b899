"""The commands that go to the GPU in one submission, and the ring for data that lives no longer."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import wgpu

from psurt_d3d9.gpu.context import Gpu
from psurt_d3d9.gpu.native import handle

#: A draw starts a new batch if this much of the ring is used. It adds at most twenty pieces.
RING_LIMIT, LARGEST_PIECE = 2 << 20, 256 << 10
_RING_SIZE, _UPLOAD_LIMIT = 8 << 20, 16 << 20
_GEOMETRY = wgpu.BufferUsage.VERTEX | wgpu.BufferUsage.INDEX | wgpu.BufferUsage.COPY_DST


class Batch:
    """Uploads land before all of the batch's commands, so they must not touch what it has used."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.serial = 0
        self.ring = bytearray(_RING_SIZE)
        self.ring_buffer = gpu.device.create_buffer(size=_RING_SIZE, usage=_GEOMETRY | wgpu.BufferUsage.UNIFORM)
        self.ring_handle = handle(self.ring_buffer)
        self.used = 0
        self._encoder: Any = None
        self._uploads: list[Callable[[], object]] = []
        self._upload_bytes = 0
        self._large: list[Any] = []

    @property
    def encoder(self) -> Any:
        self._encoder = self._encoder or self.gpu.device.create_command_encoder()
        return self._encoder

    @property
    def heavy(self) -> bool:
        return self._upload_bytes > _UPLOAD_LIMIT

    def append(self, data: Any, alignment: int) -> int:
        """Adds bytes to the ring, and returns their offset."""
        start = -(-self.used // alignment) * alignment
        self.used = end = start + len(data)
        self.ring[start:end] = data
        return start

    def place(self, data: Any, alignment: int = 4) -> tuple[Any, int]:
        """The handle of a buffer that holds vertices or indices for this batch, and their offset."""
        if len(data) <= LARGEST_PIECE:
            return self.ring_handle, self.append(data, alignment)
        self._large.append(buffer := self.new_buffer(len(data)))
        self.write(buffer, 0, bytes(data) + bytes(-len(data) % 4))
        return handle(buffer), 0

    def new_buffer(self, size: int) -> Any:
        return self.gpu.device.create_buffer(size=size + 3 & ~3, usage=_GEOMETRY)

    def write(self, buffer: Any, offset: int, data: bytes) -> None:
        self.upload(lambda: self.gpu.queue.write_buffer(buffer, offset, data), len(data))

    def upload(self, job: Callable[[], object], size: int) -> None:
        self._uploads.append(job)
        self._upload_bytes += size

    def submit(self) -> Future[int]:
        """No pass may be open."""
        if self.used:
            self.write(self.ring_buffer, 0, memoryview(self.ring)[: self.used + 3 & ~3].tobytes())
        gpu, encoder, uploads = self.gpu, self.encoder, self._uploads

        def send() -> int:
            for job in uploads:
                try:
                    job()
                except wgpu.GPUError as error:
                    gpu.report("an upload that the GPU refused", error)
            return gpu.submit(encoder)

        self._encoder, self._uploads, self._large = None, [], []
        self.used = self._upload_bytes = 0
        self.serial += 1
        return gpu.post(send)
