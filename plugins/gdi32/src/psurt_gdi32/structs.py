"""wingdi.h's structures."""

from typing import Annotated

from psurt.sdk import BYTE, DWORD, HANDLE, LONG, POINT, RECT, SHORT, UINT, WORD, Length, Pointer, Struct


class BITMAP(Struct):
    bmType: LONG
    bmWidth: LONG
    bmHeight: LONG
    bmWidthBytes: LONG
    bmPlanes: WORD
    bmBitsPixel: WORD
    bmBits: Pointer


class BITMAPINFOHEADER(Struct):
    biSize: DWORD
    biWidth: LONG
    biHeight: LONG
    biPlanes: WORD
    biBitCount: WORD
    biCompression: DWORD
    biSizeImage: DWORD
    biXPelsPerMeter: LONG
    biYPelsPerMeter: LONG
    biClrUsed: DWORD
    biClrImportant: DWORD


class DIBSECTION(Struct):
    dsBm: BITMAP
    dsBmih: BITMAPINFOHEADER
    dsBitfields: Annotated[list[DWORD], Length(3)]
    dshSection: HANDLE
    dsOffset: DWORD


class LOGBRUSH(Struct):
    lbStyle: UINT
    lbColor: DWORD
    lbHatch: DWORD


class LOGPEN(Struct):
    lopnStyle: UINT
    lopnWidth: POINT
    lopnColor: DWORD


class RGNDATAHEADER(Struct):
    dwSize: DWORD
    iType: DWORD
    nCount: DWORD
    nRgnSize: DWORD
    rcBound: RECT


class LOGFONT(Struct):
    lfHeight: LONG
    lfWidth: LONG
    lfEscapement: LONG
    lfOrientation: LONG
    lfWeight: LONG
    lfItalic: BYTE
    lfUnderline: BYTE
    lfStrikeOut: BYTE
    lfCharSet: BYTE
    lfOutPrecision: BYTE
    lfClipPrecision: BYTE
    lfQuality: BYTE
    lfPitchAndFamily: BYTE
    lfFaceName: Annotated[str, Length(32)]


class ENUMLOGFONTEX(Struct):
    elfLogFont: LOGFONT
    elfFullName: Annotated[str, Length(64)]
    elfStyle: Annotated[str, Length(32)]
    elfScript: Annotated[str, Length(32)]


class _TextSizes(Struct):
    tmHeight: LONG
    tmAscent: LONG
    tmDescent: LONG
    tmInternalLeading: LONG
    tmExternalLeading: LONG
    tmAveCharWidth: LONG
    tmMaxCharWidth: LONG
    tmWeight: LONG
    tmOverhang: LONG
    tmDigitizedAspectX: LONG
    tmDigitizedAspectY: LONG


class TEXTMETRICA(_TextSizes):
    tmFirstChar: BYTE
    tmLastChar: BYTE
    tmDefaultChar: BYTE
    tmBreakChar: BYTE
    tmItalic: BYTE
    tmUnderlined: BYTE
    tmStruckOut: BYTE
    tmPitchAndFamily: BYTE
    tmCharSet: BYTE


class TEXTMETRICW(_TextSizes):
    tmFirstChar: WORD
    tmLastChar: WORD
    tmDefaultChar: WORD
    tmBreakChar: WORD
    tmItalic: BYTE
    tmUnderlined: BYTE
    tmStruckOut: BYTE
    tmPitchAndFamily: BYTE
    tmCharSet: BYTE


class GLYPHMETRICS(Struct):
    gmBlackBoxX: UINT
    gmBlackBoxY: UINT
    gmptGlyphOrigin: POINT
    gmCellIncX: SHORT
    gmCellIncY: SHORT


class MAT2(Struct):
    """Each is a `FIXED`: 16.16."""

    eM11: LONG
    eM12: LONG
    eM21: LONG
    eM22: LONG


class GCP_RESULTS(Struct):
    lStructSize: DWORD
    lpOutString: Pointer
    lpOrder: Pointer
    lpDx: Pointer
    lpCaretPos: Pointer
    lpClass: Pointer
    lpGlyphs: Pointer
    nGlyphs: UINT
    nMaxFit: int
