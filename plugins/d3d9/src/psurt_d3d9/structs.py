"""Direct3D's structures."""

from typing import Annotated

from psurt.sdk import DWORD, FLOAT, GUID, LONG, ULONGLONG, AnsiStr, Length, Pointer, Struct


class D3DVSHADERCAPS2_0(Struct):
    Caps: DWORD
    DynamicFlowControlDepth: LONG
    NumTemps: LONG
    StaticFlowControlDepth: LONG


class D3DPSHADERCAPS2_0(Struct):
    Caps: DWORD
    DynamicFlowControlDepth: LONG
    NumTemps: LONG
    StaticFlowControlDepth: LONG
    NumInstructionSlots: LONG


class D3DCAPS9(Struct):
    DeviceType: DWORD
    AdapterOrdinal: DWORD
    Caps: DWORD
    Caps2: DWORD
    Caps3: DWORD
    PresentationIntervals: DWORD
    CursorCaps: DWORD
    DevCaps: DWORD
    PrimitiveMiscCaps: DWORD
    RasterCaps: DWORD
    ZCmpCaps: DWORD
    SrcBlendCaps: DWORD
    DestBlendCaps: DWORD
    AlphaCmpCaps: DWORD
    ShadeCaps: DWORD
    TextureCaps: DWORD
    TextureFilterCaps: DWORD
    CubeTextureFilterCaps: DWORD
    VolumeTextureFilterCaps: DWORD
    TextureAddressCaps: DWORD
    VolumeTextureAddressCaps: DWORD
    LineCaps: DWORD
    MaxTextureWidth: DWORD
    MaxTextureHeight: DWORD
    MaxVolumeExtent: DWORD
    MaxTextureRepeat: DWORD
    MaxTextureAspectRatio: DWORD
    MaxAnisotropy: DWORD
    MaxVertexW: FLOAT
    GuardBandLeft: FLOAT
    GuardBandTop: FLOAT
    GuardBandRight: FLOAT
    GuardBandBottom: FLOAT
    ExtentsAdjust: FLOAT
    StencilCaps: DWORD
    FVFCaps: DWORD
    TextureOpCaps: DWORD
    MaxTextureBlendStages: DWORD
    MaxSimultaneousTextures: DWORD
    VertexProcessingCaps: DWORD
    MaxActiveLights: DWORD
    MaxUserClipPlanes: DWORD
    MaxVertexBlendMatrices: DWORD
    MaxVertexBlendMatrixIndex: DWORD
    MaxPointSize: FLOAT
    MaxPrimitiveCount: DWORD
    MaxVertexIndex: DWORD
    MaxStreams: DWORD
    MaxStreamStride: DWORD
    VertexShaderVersion: DWORD
    MaxVertexShaderConst: DWORD
    PixelShaderVersion: DWORD
    PixelShader1xMaxValue: FLOAT
    DevCaps2: DWORD
    MaxNpatchTessellationLevel: FLOAT
    Reserved5: DWORD
    MasterAdapterOrdinal: DWORD
    AdapterOrdinalInGroup: DWORD
    NumberOfAdaptersInGroup: DWORD
    DeclTypes: DWORD
    NumSimultaneousRTs: DWORD
    StretchRectFilterCaps: DWORD
    VS20Caps: D3DVSHADERCAPS2_0
    PS20Caps: D3DPSHADERCAPS2_0
    VertexTextureFilterCaps: DWORD
    MaxVShaderInstructionsExecuted: DWORD
    MaxPShaderInstructionsExecuted: DWORD
    MaxVertexShader30InstructionSlots: DWORD
    MaxPixelShader30InstructionSlots: DWORD


class D3DDISPLAYMODE(Struct):
    Width: DWORD
    Height: DWORD
    RefreshRate: DWORD
    Format: DWORD


class D3DPRESENT_PARAMETERS(Struct):
    BackBufferWidth: DWORD
    BackBufferHeight: DWORD
    BackBufferFormat: DWORD
    BackBufferCount: DWORD
    MultiSampleType: DWORD
    MultiSampleQuality: DWORD
    SwapEffect: DWORD
    hDeviceWindow: Pointer
    Windowed: DWORD
    EnableAutoDepthStencil: DWORD
    AutoDepthStencilFormat: DWORD
    Flags: DWORD
    FullScreen_RefreshRateInHz: DWORD
    PresentationInterval: DWORD


class D3DDEVICE_CREATION_PARAMETERS(Struct):
    AdapterOrdinal: DWORD
    DeviceType: DWORD
    hFocusWindow: Pointer
    BehaviorFlags: DWORD


class D3DSURFACE_DESC(Struct):
    Format: DWORD
    Type: DWORD
    Usage: DWORD
    Pool: DWORD
    MultiSampleType: DWORD
    MultiSampleQuality: DWORD
    Width: DWORD
    Height: DWORD


class D3DVOLUME_DESC(Struct):
    Format: DWORD
    Type: DWORD
    Usage: DWORD
    Pool: DWORD
    Width: DWORD
    Height: DWORD
    Depth: DWORD


class D3DINDEXBUFFER_DESC(Struct):
    Format: DWORD
    Type: DWORD
    Usage: DWORD
    Pool: DWORD
    Size: DWORD


class D3DVERTEXBUFFER_DESC(Struct):
    Format: DWORD
    Type: DWORD
    Usage: DWORD
    Pool: DWORD
    Size: DWORD
    FVF: DWORD


class D3DLOCKED_RECT(Struct):
    Pitch: LONG
    pBits: Pointer


class D3DLOCKED_BOX(Struct):
    RowPitch: LONG
    SlicePitch: LONG
    pBits: Pointer


class D3DBOX(Struct):
    Left: DWORD
    Top: DWORD
    Right: DWORD
    Bottom: DWORD
    Front: DWORD
    Back: DWORD


class D3DRASTER_STATUS(Struct):
    InVBlank: DWORD
    ScanLine: DWORD


class D3DCLIPSTATUS9(Struct):
    ClipUnion: DWORD
    ClipIntersection: DWORD


class D3DVIEWPORT9(Struct):
    X: DWORD
    Y: DWORD
    Width: DWORD
    Height: DWORD
    MinZ: FLOAT
    MaxZ: FLOAT


class D3DADAPTER_IDENTIFIER9(Struct, pack=4):
    Driver: Annotated[AnsiStr, Length(512)]
    Description: Annotated[AnsiStr, Length(512)]
    DeviceName: Annotated[AnsiStr, Length(32)]
    DriverVersion: ULONGLONG
    VendorId: DWORD
    DeviceId: DWORD
    SubSysId: DWORD
    Revision: DWORD
    DeviceIdentifier: GUID
    WHQLLevel: DWORD
