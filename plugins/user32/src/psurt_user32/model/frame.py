"""The size of a window's frame in Windows 7's basic theme. The host draws its own instead."""

from psurt_display.api import Rect
from psurt_user32.constants import WS, WS_EX

BORDER, EDGE, FIXED_FRAME, SIZING_FRAME = 1, 2, 3, 8
CAPTION, SMALL_CAPTION, MENU_BAR = 22, 18, 20
SMALLEST_WINDOW = (132, 38)


def frame_of(style: int, ex_style: int, has_menu: bool) -> Rect:
    """What `AdjustWindowRectEx` adds to each side of a client area."""
    raised = ex_style & WS_EX.DLGMODALFRAME or style & (WS.THICKFRAME | WS.DLGFRAME)
    side = EDGE if raised else BORDER if ex_style & WS_EX.STATICEDGE else 0
    side += SIZING_FRAME - FIXED_FRAME if style & WS.THICKFRAME else 0
    side += BORDER if style & WS.CAPTION or ex_style & WS_EX.DLGMODALFRAME else 0
    side += EDGE if ex_style & WS_EX.CLIENTEDGE else 0
    top = side + MENU_BAR * has_menu
    if style & WS.CAPTION == WS.CAPTION:
        top += SMALL_CAPTION if ex_style & WS_EX.TOOLWINDOW else CAPTION
    return Rect(-side, -top, side, side)


def around(client: Rect, frame: Rect) -> Rect:
    return Rect(*(edge + added for edge, added in zip(client, frame, strict=True)))


def within(outer: Rect, frame: Rect) -> Rect:
    left, top, right, bottom = (edge - added for edge, added in zip(outer, frame, strict=True))
    return Rect(left, top, max(left, right), max(top, bottom))
