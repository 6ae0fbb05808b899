"""Device contexts and GDI's objects, for other plugins. Importing this loads neither numpy nor FreeType."""

from psurt_gdi32.model.context import DeviceContext, View, wrap_memory
from psurt_gdi32.model.dibs import compose_icon, copy_bitmap, decode_bitmap, decode_icon, icon_surfaces
from psurt_gdi32.model.objects import Bitmap, Brush, Region
from psurt_gdi32.model.shapes import Shape
from psurt_gdi32.model.surface import Surface
from psurt_gdi32.structs import LOGFONT

__all__ = [
    "LOGFONT",
    "Bitmap",
    "Brush",
    "DeviceContext",
    "Region",
    "Shape",
    "Surface",
    "View",
    "compose_icon",
    "copy_bitmap",
    "decode_bitmap",
    "decode_icon",
    "icon_surfaces",
    "wrap_memory",
]
