"""Streams over blocks of global memory."""

import os

import attrs

from psurt.sdk import (
    DWORD,
    FILETIME,
    GUID,
    HANDLE,
    LONGLONG,
    ULONGLONG,
    ComObject,
    HResult,
    Interface,
    Pointer,
    Process,
    Ptr,
    ReturnsHResult,
    Struct,
    Thread,
    WinError,
    com_method,
)
from psurt_kernel32.api.system import GlobalMemory
from psurt_ole32.dll import ComError, ole32
from psurt_ole32.pointers import call_method, succeeded

ISequentialStream = Interface("ISequentialStream", "0c733a30-2a1c-11ce-ade5-00aa0044773d", "Read Write")
IStream = Interface(
    "IStream",
    "0000000c-0000-0000-c000-000000000046",
    "Seek SetSize CopyTo Commit Revert LockRegion UnlockRegion Stat Clone",
    base=ISequentialStream,
)
_STGTY_STREAM, _WRITE_SLOT, _LARGEST = 2, 4, 0x7FFF_FFFF
_DIRECT = "writes take effect at once"


class STATSTG(Struct):
    pwcsName: Pointer
    type: DWORD
    cbSize: ULONGLONG
    mtime: FILETIME
    ctime: FILETIME
    atime: FILETIME
    grfMode: DWORD
    grfLocksSupported: DWORD
    clsid: GUID
    grfStateBits: DWORD
    reserved: DWORD


@attrs.define
class _Contents:
    """What a stream shares with its clones."""

    blocks: GlobalMemory
    handle: int
    size: int
    owned: bool
    streams: int = 0

    def resize(self, size: int) -> None:
        if size > _LARGEST:
            raise WinError(ComError.STG_E_MEDIUMFULL)
        if size > self.blocks.size(self.handle):
            self.handle = self.blocks.realloc(self.handle, size)
        if size > self.size:
            self.blocks.process.memory.fill(self.at(self.size), size - self.size)
        self.size = size

    def at(self, position: int) -> int:
        return self.blocks.address(self.handle) + position


@ole32.com_class(IStream)
class MemoryStream(ComObject):
    errors = ReturnsHResult(bad_pointer=ComError.STG_E_INVALIDPOINTER)

    def __init__(self, process: Process, contents: _Contents, position: int = 0) -> None:
        super().__init__(process)
        self.contents = contents
        self._position = position
        contents.streams += 1

    @classmethod
    def holding(cls, process: Process, data: bytes) -> "MemoryStream":
        """A stream over a copy of `data`. ole32 must be loaded."""
        blocks = process.service(GlobalMemory)
        return cls(process, _Contents(blocks, blocks.store(data, movable=True), len(data), owned=True))

    def last_released(self) -> None:
        self.free()
        self.contents.streams -= 1
        if self.contents.owned and not self.contents.streams:
            self.contents.blocks.free(self.contents.handle)

    def _advance(self, wanted: int) -> tuple[int, int]:
        """The address and size of the next bytes."""
        start, size = self.contents.at(self._position), max(min(wanted, self.contents.size - self._position), 0)
        self._position += size
        return start, size

    def Read(self, buffer: Pointer, size: DWORD, done: Ptr[DWORD]) -> None:
        data = self.process.memory.read(*self._advance(size))
        self.process.memory.write(buffer, data)
        done.write_optional(len(data))

    def Write(self, buffer: Pointer, size: DWORD, done: Ptr[DWORD]) -> None:
        done.write_optional(0)
        if data := self.process.memory.read(buffer, size):
            self.contents.resize(max(self.contents.size, self._position + size))
            self.process.memory.write(self._advance(size)[0], data)
            done.write_optional(size)

    def Seek(self, distance: LONGLONG, origin: DWORD, result: Ptr[ULONGLONG]) -> None:
        result.write_optional(self._position)
        start = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.contents.size}.get(origin)
        if start is None or not 0 <= start + distance < 1 << 32:
            raise WinError(ComError.STG_E_SEEKERROR)
        self._position = start + distance
        result.write_optional(self._position)

    def SetSize(self, size: ULONGLONG) -> None:
        self.contents.resize(size & 0xFFFF_FFFF)

    async def CopyTo(
        self, thread: Thread, target: Pointer, wanted: ULONGLONG, read: Ptr[ULONGLONG], written: Ptr[ULONGLONG]
    ) -> None:
        process = self.process
        # The target may be a clone, whose growth moves the block.
        data = process.memory.read(*self._advance(wanted))
        copy = process.heap.store(bytes(4) + data)
        try:
            outcome = await call_method(thread, target, _WRITE_SLOT, copy + 4, len(data), copy)
            read.write_optional(len(data))
            written.write_optional(process.memory.u32(copy))
        finally:
            process.heap.free(copy)
        succeeded(outcome)

    @com_method(inert=_DIRECT)
    def Commit(self, flags: DWORD) -> None:
        pass

    @com_method(inert=_DIRECT)
    def Revert(self) -> None:
        pass

    def LockRegion(self, start: ULONGLONG, size: ULONGLONG, kind: DWORD) -> None:
        raise WinError(ComError.STG_E_INVALIDFUNCTION)

    def UnlockRegion(self, start: ULONGLONG, size: ULONGLONG, kind: DWORD) -> None:
        raise WinError(ComError.STG_E_INVALIDFUNCTION)

    def Stat(self, result: Ptr[STATSTG], flags: DWORD) -> None:
        result.write(STATSTG(type=_STGTY_STREAM, cbSize=self.contents.size))

    def Clone(self, result: Ptr[Pointer]) -> None:
        result.write(0)
        result.write(MemoryStream(self.process, self.contents, self._position).address)


@ole32.export()
def CreateStreamOnHGlobal(
    process: Process, blocks: GlobalMemory, handle: HANDLE, owned: bool, result: Ptr[Pointer]
) -> None:
    if not result:
        raise WinError(HResult.E_INVALIDARG)
    handle = handle or blocks.alloc(0, movable=True)
    result.write(MemoryStream(process, _Contents(blocks, handle, blocks.size(handle), owned)).address)


@ole32.export()
def GetHGlobalFromStream(stream: MemoryStream, result: Ptr[HANDLE]) -> None:
    result.write(stream.contents.handle)
