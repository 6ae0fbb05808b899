"""ID3DXBuffer, and the functions that concern the library as a whole."""

from psurt.sdk import DWORD, ComObject, Interface, Pointer, Process, Ptr
from psurt_d3dx9.dll import d3dx9, require

ID3DXBuffer = Interface("ID3DXBuffer", "8ba5fb08-5195-40e2-ac58-0d989c3a0102", "GetBufferPointer GetBufferSize")
_D3D_SDK_VERSIONS, _DEBUG_BUILD = (31, 32), 0x8000_0000
_D3DX_SDK_VERSIONS = range(24, 44)


@d3dx9.com_class(ID3DXBuffer)
class Buffer(ComObject):
    def __init__(self, process: Process, contents: bytes | int) -> None:
        """`contents` is the data, or a number of zero bytes."""
        self.size = contents if isinstance(contents, int) else len(contents)
        self.data = process.heap.alloc(contents) if isinstance(contents, int) else process.heap.store(contents)
        super().__init__(process)

    def last_released(self) -> None:
        self.process.heap.free(self.data)
        self.free()

    def GetBufferPointer(self) -> Pointer:
        return self.data

    def GetBufferSize(self) -> DWORD:
        return self.size


@d3dx9.export()
def D3DXCreateBuffer(process: Process, size: DWORD, result: Ptr[Pointer]) -> None:
    require(result)
    result.write(Buffer(process, size).address)


@d3dx9.export()
def D3DXCheckVersion(direct3d: DWORD, d3dx: DWORD) -> bool:
    return direct3d & ~_DEBUG_BUILD in _D3D_SDK_VERSIONS and d3dx in _D3DX_SDK_VERSIONS


@d3dx9.export(inert="only the debug library prints anything")
def D3DXDebugMute(mute: bool) -> bool:
    return False
