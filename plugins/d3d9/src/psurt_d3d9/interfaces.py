"""Direct3D 9's interfaces, with their methods in order."""

from psurt.sdk import Interface

IDirect3D9 = Interface(
    "IDirect3D9",
    "81bdcbca-64d4-426d-ae8d-ad0147f4275c",
    """RegisterSoftwareDevice GetAdapterCount GetAdapterIdentifier GetAdapterModeCount EnumAdapterModes
    GetAdapterDisplayMode CheckDeviceType CheckDeviceFormat CheckDeviceMultiSampleType CheckDepthStencilMatch
    CheckDeviceFormatConversion GetDeviceCaps GetAdapterMonitor CreateDevice""",
)
IDirect3DVolume9 = Interface(
    "IDirect3DVolume9",
    "24f416e6-1f67-4aa7-b88e-d33f6f3128a1",
    "GetDevice SetPrivateData GetPrivateData FreePrivateData GetContainer GetDesc LockBox UnlockBox",
)
IDirect3DSwapChain9 = Interface(
    "IDirect3DSwapChain9",
    "794950f2-adfc-458a-905e-10a10b0b503b",
    "Present GetFrontBufferData GetBackBuffer GetRasterStatus GetDisplayMode GetDevice GetPresentParameters",
)
IDirect3DResource9 = Interface(
    "IDirect3DResource9",
    "05eec05d-8f7d-4362-b999-d1baf357c704",
    "GetDevice SetPrivateData GetPrivateData FreePrivateData SetPriority GetPriority PreLoad GetType",
)
IDirect3DSurface9 = Interface(
    "IDirect3DSurface9",
    "0cfbaf3a-9ff6-429a-99b3-a2796af8b89b",
    "GetContainer GetDesc LockRect UnlockRect GetDC ReleaseDC",
    base=IDirect3DResource9,
)
IDirect3DVertexBuffer9 = Interface(
    "IDirect3DVertexBuffer9", "b64bb1b5-fd70-4df6-bf91-19d0a12455e3", "Lock Unlock GetDesc", base=IDirect3DResource9
)
IDirect3DIndexBuffer9 = Interface(
    "IDirect3DIndexBuffer9", "7c9dd65e-d3f7-4529-acee-785830acde35", "Lock Unlock GetDesc", base=IDirect3DResource9
)
IDirect3DBaseTexture9 = Interface(
    "IDirect3DBaseTexture9",
    "580ca87e-1d3c-4d54-991d-b7d3e3c298ce",
    "SetLOD GetLOD GetLevelCount SetAutoGenFilterType GetAutoGenFilterType GenerateMipSubLevels",
    base=IDirect3DResource9,
)
IDirect3DCubeTexture9 = Interface(
    "IDirect3DCubeTexture9",
    "fff32f81-d953-473a-9223-93d652aba93f",
    "GetLevelDesc GetCubeMapSurface LockRect UnlockRect AddDirtyRect",
    base=IDirect3DBaseTexture9,
)
IDirect3DTexture9 = Interface(
    "IDirect3DTexture9",
    "85c31227-3de5-4f00-9b3a-f11ac38c18b5",
    "GetLevelDesc GetSurfaceLevel LockRect UnlockRect AddDirtyRect",
    base=IDirect3DBaseTexture9,
)
IDirect3DVolumeTexture9 = Interface(
    "IDirect3DVolumeTexture9",
    "2518526c-e789-4111-a7b9-47ef328d13e6",
    "GetLevelDesc GetVolumeLevel LockBox UnlockBox AddDirtyBox",
    base=IDirect3DBaseTexture9,
)
IDirect3DVertexDeclaration9 = Interface(
    "IDirect3DVertexDeclaration9", "dd13c59c-36fa-4098-a8fb-c7ed39dc8546", "GetDevice GetDeclaration"
)
IDirect3DVertexShader9 = Interface(
    "IDirect3DVertexShader9", "efc5557e-6265-4613-8a94-43857889eb36", "GetDevice GetFunction"
)
IDirect3DPixelShader9 = Interface(
    "IDirect3DPixelShader9", "6d3bdbdc-5b02-4415-b852-ce5e8bccb289", "GetDevice GetFunction"
)
IDirect3DStateBlock9 = Interface(
    "IDirect3DStateBlock9", "b07c4fe5-310d-4ba8-a23c-4f0f206f218b", "GetDevice Capture Apply"
)
IDirect3DQuery9 = Interface(
    "IDirect3DQuery9", "d9771460-a695-4f26-bbd3-27b840b541cc", "GetDevice GetType GetDataSize Issue GetData"
)
IDirect3DDevice9 = Interface(
    "IDirect3DDevice9",
    "d0223b96-bf7a-43fd-92bd-a43b0d82b9eb",
    """TestCooperativeLevel GetAvailableTextureMem EvictManagedResources GetDirect3D GetDeviceCaps GetDisplayMode
    GetCreationParameters SetCursorProperties SetCursorPosition ShowCursor CreateAdditionalSwapChain GetSwapChain
    GetNumberOfSwapChains Reset Present GetBackBuffer GetRasterStatus SetDialogBoxMode SetGammaRamp GetGammaRamp
    CreateTexture CreateVolumeTexture CreateCubeTexture CreateVertexBuffer CreateIndexBuffer CreateRenderTarget
    CreateDepthStencilSurface UpdateSurface UpdateTexture GetRenderTargetData GetFrontBufferData StretchRect
    ColorFill CreateOffscreenPlainSurface SetRenderTarget GetRenderTarget SetDepthStencilSurface
    GetDepthStencilSurface BeginScene EndScene Clear SetTransform GetTransform MultiplyTransform SetViewport
    GetViewport SetMaterial GetMaterial SetLight GetLight LightEnable GetLightEnable SetClipPlane GetClipPlane
    SetRenderState GetRenderState CreateStateBlock BeginStateBlock EndStateBlock SetClipStatus GetClipStatus
    GetTexture SetTexture GetTextureStageState SetTextureStageState GetSamplerState SetSamplerState ValidateDevice
    SetPaletteEntries GetPaletteEntries SetCurrentTexturePalette GetCurrentTexturePalette SetScissorRect
    GetScissorRect SetSoftwareVertexProcessing GetSoftwareVertexProcessing SetNPatchMode GetNPatchMode
    DrawPrimitive DrawIndexedPrimitive DrawPrimitiveUP DrawIndexedPrimitiveUP ProcessVertices
    CreateVertexDeclaration SetVertexDeclaration GetVertexDeclaration SetFVF GetFVF CreateVertexShader
    SetVertexShader GetVertexShader SetVertexShaderConstantF GetVertexShaderConstantF SetVertexShaderConstantI
    GetVertexShaderConstantI SetVertexShaderConstantB GetVertexShaderConstantB SetStreamSource GetStreamSource
    SetStreamSourceFreq GetStreamSourceFreq SetIndices GetIndices CreatePixelShader SetPixelShader GetPixelShader
    SetPixelShaderConstantF GetPixelShaderConstantF SetPixelShaderConstantI GetPixelShaderConstantI
    SetPixelShaderConstantB GetPixelShaderConstantB DrawRectPatch DrawTriPatch DeletePatch CreateQuery""",
)
