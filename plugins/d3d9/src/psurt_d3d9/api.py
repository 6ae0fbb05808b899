"""Direct3D's declarations and pixel formats, for other plugins. Importing this loads no wgpu."""

from psurt_d3d9 import VIDEO_MEMORY
from psurt_d3d9.adapter import adapter_identifier
from psurt_d3d9.constants import Failure, Pool, Render, ResourceType, Sampler, Stage, Usage
from psurt_d3d9.interfaces import (
    IDirect3D9,
    IDirect3DBaseTexture9,
    IDirect3DCubeTexture9,
    IDirect3DDevice9,
    IDirect3DStateBlock9,
    IDirect3DSurface9,
    IDirect3DTexture9,
    IDirect3DVolume9,
    IDirect3DVolumeTexture9,
)
from psurt_d3d9.model.formats import FORMATS, Format
from psurt_d3d9.model.pixels import Colours, Rows, convert, decode, encode, to_bgra
from psurt_d3d9.structs import (
    D3DADAPTER_IDENTIFIER9,
    D3DBOX,
    D3DCAPS9,
    D3DDEVICE_CREATION_PARAMETERS,
    D3DDISPLAYMODE,
    D3DLOCKED_BOX,
    D3DLOCKED_RECT,
    D3DSURFACE_DESC,
    D3DVIEWPORT9,
    D3DVOLUME_DESC,
)

__all__ = [
    "D3DADAPTER_IDENTIFIER9",
    "D3DBOX",
    "D3DCAPS9",
    "D3DDEVICE_CREATION_PARAMETERS",
    "D3DDISPLAYMODE",
    "D3DLOCKED_BOX",
    "D3DLOCKED_RECT",
    "D3DSURFACE_DESC",
    "D3DVIEWPORT9",
    "D3DVOLUME_DESC",
    "FORMATS",
    "VIDEO_MEMORY",
    "Colours",
    "Failure",
    "Format",
    "IDirect3D9",
    "IDirect3DBaseTexture9",
    "IDirect3DCubeTexture9",
    "IDirect3DDevice9",
    "IDirect3DStateBlock9",
    "IDirect3DSurface9",
    "IDirect3DTexture9",
    "IDirect3DVolume9",
    "IDirect3DVolumeTexture9",
    "Pool",
    "Render",
    "ResourceType",
    "Rows",
    "Sampler",
    "Stage",
    "Usage",
    "adapter_identifier",
    "convert",
    "decode",
    "encode",
    "to_bgra",
]
