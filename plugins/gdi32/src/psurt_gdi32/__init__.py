"""gdi32.dll for psurt: device contexts, bitmaps and text."""

from typing import Any

from psurt.sdk import DllEntry, Option, hookimpl
from psurt_gdi32.options import FONT_FOLDERS


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("gdi32", "psurt_gdi32.exports:gdi32"), DllEntry("msimg32", "psurt_gdi32.exports:msimg32")]


@hookimpl
def psurt_options() -> list[Option[Any]]:
    return [FONT_FOLDERS]
