"""DirectDraw's structures. A field that starts with an underscore stands for several that are always zero here."""

from typing import Annotated

from psurt.sdk import DWORD, GUID, LONG, ULONGLONG, AnsiStr, Length, Struct


class DDPIXELFORMAT(Struct):
    dwSize: DWORD
    dwFlags: DWORD
    dwFourCC: DWORD
    dwRGBBitCount: DWORD
    dwRBitMask: DWORD
    dwGBitMask: DWORD
    dwBBitMask: DWORD
    dwRGBAlphaBitMask: DWORD


class DDSURFACEDESC(Struct):
    dwSize: DWORD
    dwFlags: DWORD
    dwHeight: DWORD
    dwWidth: DWORD
    lPitch: LONG
    dwBackBufferCount: DWORD
    dwRefreshRate: DWORD
    _surface: Annotated[bytes, Length(44)]
    ddpfPixelFormat: DDPIXELFORMAT
    ddsCaps: DWORD


class DDSURFACEDESC2(DDSURFACEDESC):
    _more_caps: Annotated[bytes, Length(12)]
    dwTextureStage: DWORD


class DDCAPS(Struct):
    dwSize: DWORD
    dwCaps: DWORD
    dwCaps2: DWORD
    _effects: Annotated[bytes, Length(48)]
    dwVidMemTotal: DWORD
    dwVidMemFree: DWORD
    _blits: Annotated[bytes, Length(312)]


class DDDEVICEIDENTIFIER(Struct):
    szDriver: Annotated[AnsiStr, Length(512)]
    szDescription: Annotated[AnsiStr, Length(512)]
    liDriverVersion: ULONGLONG
    dwVendorId: DWORD
    dwDeviceId: DWORD
    dwSubSysId: DWORD
    dwRevision: DWORD
    guidDeviceIdentifier: GUID


class DDDEVICEIDENTIFIER2(DDDEVICEIDENTIFIER):
    dwWHQLLevel: DWORD
