"""Making, listing and adding fonts."""

from psurt.sdk import (
    BYTE,
    DWORD,
    HANDLE,
    LPARAM,
    Charset,
    GuestPath,
    InBytes,
    Name,
    Pointer,
    Process,
    Ptr,
    Thread,
    pack,
)
from psurt_gdi32.dll import gdi32
from psurt_gdi32.exports.text import metrics_of
from psurt_gdi32.model.context import DeviceContext
from psurt_gdi32.model.objects import Font
from psurt_gdi32.model.stock import SHIFTJIS_CHARSET
from psurt_gdi32.model.typeface import Typefaces, is_japanese_stand_in
from psurt_gdi32.structs import ENUMLOGFONTEX, LOGFONT

ANSI_CHARSET, DEFAULT_CHARSET, TRUETYPE_FONTTYPE = 0, 1, 4
_SCRIPTS = {ANSI_CHARSET: "Western", SHIFTJIS_CHARSET: "Japanese"}
# Windows' own fonts, which programs look for by name, and for which the host's stand in.
_STAND_INS = {
    "Arial": False,
    "Courier New": False,
    "Times New Roman": False,
    "Tahoma": False,
    "MS Gothic": True,
    "MS PGothic": True,
}
_NEW_METRICS_SIZE = 40  # what NEWTEXTMETRICEX adds


@gdi32.export(text_variants=True)
@gdi32.export("CreateFontIndirectEx", text_variants=True)
def CreateFontIndirect(process: Process, description: LOGFONT) -> Font:
    return Font(process, description)


@gdi32.export(text_variants=True)
def CreateFont(
    process: Process,
    height: int,
    width: int,
    escapement: int,
    orientation: int,
    weight: int,
    italic: BYTE,
    underline: BYTE,
    strike_out: BYTE,
    character_set: BYTE,
    precision: BYTE,
    clipping: BYTE,
    quality: BYTE,
    pitch: BYTE,
    name: Name | None,
) -> Font:
    styles = italic, underline, strike_out, character_set, precision, clipping, quality, pitch
    return Font(process, LOGFONT(height, width, escapement, orientation, weight, *styles, (name or "")[:31]))


@gdi32.export(text_variants=True)
async def EnumFontFamiliesEx(
    thread: Thread,
    typefaces: Typefaces,
    charset: Charset,
    dc: DeviceContext,
    wanted: LOGFONT | None,
    callback: Pointer,
    parameter: LPARAM,
    flags: DWORD,
) -> int:
    wanted = wanted or LOGFONT(lfCharSet=DEFAULT_CHARSET)
    name = wanted.lfFaceName
    added = [each for files in typefaces.added.values() for each in files]
    files = typefaces.family(name) if name else added + typefaces.host.starting_with("")
    known = {each: japanese for each, japanese in _STAND_INS.items() if name.casefold() in ("", each.casefold())}
    known |= {name: True} if is_japanese_stand_in(name) else {}
    result = 1
    for family, japanese in (known | {each.family: each.japanese for each in files}).items():
        for character_set in list(_SCRIPTS)[: 1 + japanese]:
            if result and wanted.lfCharSet in (DEFAULT_CHARSET, character_set):
                font = LOGFONT(lfHeight=32, lfWeight=400, lfCharSet=character_set, lfFaceName=family)
                typeface = typefaces.realize(font)
                font.lfPitchAndFamily = 2 - typeface.fixed
                entry = pack(ENUMLOGFONTEX(font, family, "Regular", _SCRIPTS[character_set]), charset)
                metrics = metrics_of(typeface, font, charset) + bytes(_NEW_METRICS_SIZE)
                with thread.scratch(entry) as first, thread.scratch(metrics) as second:
                    result = await thread.call(callback, first, second, TRUETYPE_FONTTYPE, parameter)
    return result


@gdi32.export(text_variants=True)
@gdi32.export("EnumFonts", text_variants=True)
async def EnumFontFamilies(
    thread: Thread,
    typefaces: Typefaces,
    charset: Charset,
    dc: DeviceContext,
    name: Name | None,
    callback: Pointer,
    parameter: LPARAM,
) -> int:
    wanted = LOGFONT(lfCharSet=ANSI_CHARSET, lfFaceName=name or "")
    return await EnumFontFamiliesEx(thread, typefaces, charset, dc, wanted, callback, parameter, 0)


@gdi32.export(text_variants=True)
def AddFontResource(typefaces: Typefaces, path: GuestPath) -> int:
    return typefaces.add(str(path).casefold(), typefaces.process.files.read(path))


@gdi32.export(text_variants=True)
def AddFontResourceEx(typefaces: Typefaces, path: GuestPath, flags: DWORD, reserved: Pointer) -> int:
    return AddFontResource(typefaces, path)


@gdi32.export(text_variants=True)
def RemoveFontResource(typefaces: Typefaces, path: GuestPath) -> bool:
    return bool(typefaces.added.pop(str(path).casefold(), None))


@gdi32.export(text_variants=True)
def RemoveFontResourceEx(typefaces: Typefaces, path: GuestPath, flags: DWORD, reserved: Pointer) -> bool:
    return RemoveFontResource(typefaces, path)


@gdi32.export()
def AddFontMemResourceEx(typefaces: Typefaces, data: InBytes, reserved: Pointer, count: Ptr[DWORD]) -> HANDLE:
    handle = typefaces.process.run.new_id()
    count.write(faces := typefaces.add(handle, bytes(data)))
    return faces and handle


@gdi32.export()
def RemoveFontMemResourceEx(typefaces: Typefaces, handle: HANDLE) -> bool:
    return bool(typefaces.added.pop(handle, None))
