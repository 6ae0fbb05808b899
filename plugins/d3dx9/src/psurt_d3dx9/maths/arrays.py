"""Work on long arrays of vectors, where numpy beats a guest loop, and the matrix stack's memory."""

import numpy as np
import numpy.typing as npt

from psurt.sdk import DWORD, FLOAT, LastError, Memory, Pointer, Process, Ptr
from psurt_d3dx9.dll import d3dx9, require

Floats = npt.NDArray[np.float32]
_FULL, _COORD, _NORMAL = range(3)  # as in guest/vectors.c
_FLOAT = 4


def read_floats(memory: Memory, address: int, count: int) -> Floats:
    return np.frombuffer(memory.read(address, _FLOAT * count), np.float32)


def read_matrix(memory: Memory, address: int) -> Floats:
    return read_floats(memory, address, 16).reshape(4, 4)


def _span(count: int, stride: int, size: int) -> int:
    return (count - 1) * stride + _FLOAT * size


def _vectors(data: memoryview, count: int, stride: int, size: int) -> Floats:
    return np.ndarray((count, size), np.float32, data, strides=(stride, _FLOAT))


@d3dx9.internal(errors=LastError())
def transform_array(
    memory: Memory,
    out: Pointer,
    out_stride: DWORD,
    source: Pointer,
    stride: DWORD,
    matrix: Pointer,
    count: DWORD,
    size: int,
    kind: int,
) -> bool:
    """False leaves it to the guest's loop: where elements overlap, or where it is to fault part of the way."""
    out_size = 4 if kind == _FULL else size
    read, written = _span(count, stride, size), _span(count, out_stride, out_size)
    apart = out + written <= source or source + read <= out
    if not (apart or (out, out_stride) == (source, stride)) or out_stride < _FLOAT * out_size:
        return False
    if not memory.can_read(source, read) or not memory.can_write(out, written):
        return False
    rows = read_matrix(memory, matrix)
    with np.errstate(all="ignore"):
        result = _vectors(memory.view(source, read), count, stride, size) @ rows[:size]
        if size < 4 and kind != _NORMAL:
            result += rows[3]
        kept = result[:, :size] / result[:, 3:] if kind == _COORD else result[:, :out_size]
    _vectors(memory.writable(out, written), count, out_stride, out_size)[:] = kept
    return True


@d3dx9.internal(errors=LastError())
def allocate(process: Process, count: DWORD, size: DWORD) -> Pointer:
    return process.heap.alloc(count * size)


@d3dx9.internal(errors=LastError())
def free(process: Process, block: Pointer) -> None:
    process.heap.free(block)


def _positions(memory: Memory, first: int, count: int, stride: int) -> Floats:
    if not count:
        return np.zeros((1, 3), np.float32)
    return _vectors(memory.view(first, _span(count, stride, 3)), count if stride else 1, stride, 3)


@d3dx9.export()
def D3DXComputeBoundingBox(
    memory: Memory, first: Pointer, count: DWORD, stride: DWORD, least: Pointer, most: Pointer
) -> None:
    require(first and least and most)
    positions = _positions(memory, first, count, stride)
    low, high = np.fmin.reduce(positions), np.fmax.reduce(positions)
    memory.write(least, low.tobytes())
    memory.write(most, high.tobytes())


@d3dx9.export()
def D3DXComputeBoundingSphere(
    memory: Memory, first: Pointer, count: DWORD, stride: DWORD, centre: Pointer, radius: Ptr[FLOAT]
) -> None:
    """The centre is the mean of the points, so it is not the smallest sphere."""
    require(first and centre and radius)
    positions = _positions(memory, first, count, stride)
    with np.errstate(all="ignore"):
        middle = positions.mean(0, np.float64).astype(np.float32)
        radius.write(float(np.linalg.norm(positions - middle, axis=1).max()))
    memory.write(centre, middle.tobytes())
