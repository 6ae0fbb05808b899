"""What the adapter promises: its capabilities, and what each format can be used for."""

from psurt_d3d9.constants import Pool, ResourceType, Usage
from psurt_d3d9.model import formats
from psurt_d3d9.model.formats import Format
from psurt_d3d9.state import layout
from psurt_d3d9.state.defaults import MAX_POINT_SIZE
from psurt_d3d9.structs import D3DCAPS9, D3DPSHADERCAPS2_0, D3DVSHADERCAPS2_0

LARGEST_TEXTURE, LARGEST_VOLUME = 8192, 2048
DISPLAY_BITS = {formats.X8R8G8B8: 32, formats.R5G6B5: 16}
#: The display format that goes with each format of back buffer.
BACK_BUFFERS = {
    formats.X8R8G8B8: formats.X8R8G8B8,
    formats.A8R8G8B8: formats.X8R8G8B8,
    formats.R5G6B5: formats.R5G6B5,
    formats.X1R5G5B5: formats.X1R5G5B5,
    formats.A1R5G5B5: formats.X1R5G5B5,
}
#: None, the non-maskable kind, two samples and four. All that multisample get four.
MULTISAMPLE_TYPES = (0, 1, 2, 4)
_FILTERS = 0x0303_0300  # point and linear, for minifying, mipmaps and magnifying
_ANISOTROPIC = 0x0400_0400
_MIP_FILTERS = 0x0003_0000


def capabilities(device_type: int) -> D3DCAPS9:
    return D3DCAPS9(
        DeviceType=device_type,
        Caps=0x2_0000,  # READ_SCANLINE
        Caps2=0x6002_0000,  # CANAUTOGENMIPMAP, DYNAMICTEXTURES, FULLSCREENGAMMA
        Caps3=0x320,  # ALPHA_FULLSCREEN_FLIP_OR_DISCARD, COPY_TO_VIDMEM, COPY_TO_SYSTEMMEM
        PresentationIntervals=0x8000_000F,  # immediate, and one to four
        CursorCaps=0x3,
        DevCaps=0x1B_BEF0,  # transform, lighting and rasterising in hardware, and no patches
        PrimitiveMiscCaps=0x2E_CEF2,  # culling, write masks, blend operations, the temporary and constant arguments
        RasterCaps=0x773_2190,  # depth test and bias, each kind of fog, scissor, anisotropy, LOD bias; no dithering
        ZCmpCaps=0xFF,
        SrcBlendCaps=0x3FFF,
        DestBlendCaps=0x27FF,
        AlphaCmpCaps=0xFF,
        ShadeCaps=0x8_4208,  # Gouraud colour, specular, alpha and fog
        TextureCaps=0x1_EC45,  # any size, projection, and cubes and volumes with mipmaps
        TextureFilterCaps=_FILTERS | _ANISOTROPIC,
        CubeTextureFilterCaps=_FILTERS | _ANISOTROPIC,
        VolumeTextureFilterCaps=_FILTERS,
        TextureAddressCaps=0x3F,
        VolumeTextureAddressCaps=0x3F,
        LineCaps=0x1F,  # all but antialiasing
        MaxTextureWidth=LARGEST_TEXTURE,
        MaxTextureHeight=LARGEST_TEXTURE,
        MaxVolumeExtent=LARGEST_VOLUME,
        MaxTextureRepeat=LARGEST_TEXTURE,
        MaxTextureAspectRatio=LARGEST_TEXTURE,
        MaxAnisotropy=16,
        MaxVertexW=1e10,
        GuardBandLeft=-32768,
        GuardBandTop=-32768,
        GuardBandRight=32768,
        GuardBandBottom=32768,
        StencilCaps=0x1FF,
        FVFCaps=0x10_0000 | layout.STAGES,  # PSIZE
        TextureOpCaps=0x3FF_FFFF,
        MaxTextureBlendStages=layout.STAGES,
        MaxSimultaneousTextures=layout.STAGES,
        VertexProcessingCaps=0x17B,  # generated coordinates, material sources, all lights, local viewer, tweening
        MaxActiveLights=layout.LIGHTS,
        MaxUserClipPlanes=layout.CLIP_PLANES,
        MaxVertexBlendMatrices=4,
        MaxVertexBlendMatrixIndex=255,
        MaxPointSize=MAX_POINT_SIZE,
        MaxPrimitiveCount=0x55_5555,
        MaxVertexIndex=0xFF_FFFF,
        MaxStreams=8,  # WebGPU promises no more in one draw
        MaxStreamStride=2048,
        VertexShaderVersion=0xFFFE_0300,
        MaxVertexShaderConst=layout.VERTEX_FLOATS,
        PixelShaderVersion=0xFFFF_0300,
        PixelShader1xMaxValue=8,
        DevCaps2=0x51,  # STREAMOFFSET, CAN_STRETCHRECT_FROM_TEXTURES, VERTEXELEMENTSCANSHARESTREAMOFFSET
        NumberOfAdaptersInGroup=1,
        DeclTypes=0x3FF,
        NumSimultaneousRTs=layout.TARGETS,
        StretchRectFilterCaps=_FILTERS & ~_MIP_FILTERS,
        VS20Caps=D3DVSHADERCAPS2_0(Caps=0x1, DynamicFlowControlDepth=24, NumTemps=32, StaticFlowControlDepth=4),
        PS20Caps=D3DPSHADERCAPS2_0(0x1F, 24, 32, 4, 512),
        VertexTextureFilterCaps=_FILTERS,
        MaxVShaderInstructionsExecuted=65535,
        MaxPShaderInstructionsExecuted=65535,
        MaxVertexShader30InstructionSlots=4096,
        MaxPixelShader30InstructionSlots=4096,
    )


def is_wide_float(form: Format) -> bool:
    return form.floating and form.channels[0].bits == 32


def can_multisample(form: Format) -> bool:
    """Wider channels than these are kept as 32-bit floats, which WebGPU cannot resolve."""
    widest = 16 if form.floating else 10
    return bool(form.depth_bits) or (form.target and all(each.bits <= widest for each in form.channels))


def supports(form: Format, usage: int, kind: int, *, pool: int = Pool.DEFAULT, full_floats: bool = True) -> bool:
    if form.depth_bits:
        unusable = Usage.RENDERTARGET | Usage.DYNAMIC | Usage.AUTOGENMIPMAP | Usage.QUERY_SRGBREAD
        return kind in (ResourceType.SURFACE, ResourceType.TEXTURE) and pool == Pool.DEFAULT and not usage & unusable
    if pool == Pool.SCRATCH:
        return True
    drawn_to = form.target and kind not in (ResourceType.VOLUME, ResourceType.VOLUMETEXTURE)
    blendable = full_floats or not is_wide_float(form)
    needs = {
        Usage.DEPTHSTENCIL | Usage.DMAP: False,
        Usage.RENDERTARGET: drawn_to,
        Usage.QUERY_LEGACYBUMPMAP: form.signed,
        Usage.QUERY_SRGBREAD: form.narrow,
        Usage.QUERY_SRGBWRITE: drawn_to and form.narrow,
        Usage.QUERY_FILTER: blendable,
        Usage.QUERY_POSTPIXELSHADER_BLENDING: blendable,
    }
    return form.drawable and all(met for bits, met in needs.items() if usage & bits)
