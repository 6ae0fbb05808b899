"""What an image file holds."""

import enum
from collections.abc import Callable

import attrs

from psurt.sdk import DWORD, Struct
from psurt_d3d9.api import Format, ResourceType
from psurt_d3dx9.dll import well_formed
from psurt_d3dx9.textures.pixels import MOST_PIXELS, Pixels, Size

#: By face, and then by level.
Faces = list[list[Pixels]]
CUBE_FACES = 6


class FileFormat(enum.IntEnum):
    BMP = 0
    JPG = 1
    TGA = 2
    PNG = 3
    DDS = 4
    PPM = 5
    DIB = 6
    HDR = 7
    PFM = 8


class D3DXIMAGE_INFO(Struct):
    Width: DWORD
    Height: DWORD
    Depth: DWORD
    MipLevels: DWORD
    Format: DWORD
    ResourceType: DWORD
    ImageFileFormat: DWORD


@attrs.frozen
class Picture:
    file_format: FileFormat
    format: Format
    size: Size
    #: Decodes the pixels, which a program that only asks about the file does not need.
    load: Callable[[], Faces]
    levels: int = 1
    kind: int = ResourceType.TEXTURE

    def __attrs_post_init__(self) -> None:
        well_formed(0 < self.count <= MOST_PIXELS)

    @property
    def count(self) -> int:
        return self.size[0] * self.size[1] * self.size[2]

    @property
    def info(self) -> D3DXIMAGE_INFO:
        return D3DXIMAGE_INFO(*self.size, self.levels, self.format.code, self.kind, self.file_format)
