"""Where an image file comes from or goes to: the disk, guest memory or a module's resources."""

from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from psurt.sdk import GuestPath, Process, Thread, WinError
from psurt_d3dx9.dll import D3DERR_INVALIDCALL, D3DXERR_INVALIDDATA, require, well_formed
from psurt_d3dx9.textures import dds
from psurt_d3dx9.textures.picture import Faces, FileFormat, Picture
from psurt_kernel32.api.files import GENERIC_WRITE, Disposition, open_file
from psurt_kernel32.api.system import Resources

T = TypeVar("T")
_RT_BITMAP, _RT_RCDATA = 2, 10
_LARGEST_FILE = 1 << 30
_LONG_JOB = 1 << 18  # pixels


async def compute(thread: Thread, pixels: int, work: Callable[[], T]) -> T:
    """Long work leaves the engine to the game's other threads, such as its music's."""
    return await thread.in_background("an image", work) if pixels > _LONG_JOB else work()


def _parse(data: bytes) -> Picture:
    if data.startswith(dds.MAGIC):
        return dds.read(data)
    # Pillow takes long to import, and many games load only DDS files.
    from psurt_d3dx9.textures import files

    return files.read(data)


def in_file(process: Process, path: GuestPath | None) -> Picture:
    if path is None:
        raise WinError(D3DERR_INVALIDCALL)
    try:
        well_formed(process.files.info(path).status.st_size <= _LARGEST_FILE)
        return _parse(process.files.read(path))
    except WinError:
        raise WinError(D3DXERR_INVALIDDATA) from None


def in_memory(process: Process, address: int, size: int) -> Picture:
    require(address and size)
    return _parse(process.memory.read(address, size))


def in_resource(process: Process, module: int, name: str | int | None) -> Picture:
    for kind in (_RT_RCDATA, _RT_BITMAP):
        with suppress(WinError):
            return _parse(Resources.from_guest(process, module).read(kind, name or 0))
    raise WinError(D3DXERR_INVALIDDATA)


async def encoded(thread: Thread, file_format: FileFormat, faces: Faces) -> bytes:
    from psurt_d3dx9.textures import files

    return await compute(thread, faces[0][0].count, lambda: files.write(file_format, faces))


async def store(thread: Thread, path: GuestPath | None, data: bytes) -> None:
    if path is None:
        raise WinError(D3DERR_INVALIDCALL)
    with closing(open_file(thread.process, path, GENERIC_WRITE, 0, Disposition.CREATE_ALWAYS)) as file:
        await file.write(thread, data)
