"""Every export of user32."""

from psurt_user32.dll import user32
from psurt_user32.exports import (  # noqa: F401
    classes,
    clipboard,
    drawing,
    images,
    keyboard,
    menus,
    message_box,
    messages,
    monitors,
    mouse,
    positions,
    rectangles,
    strings,
    system,
    text_layout,
    windows,
)

__all__ = ["user32"]
