"""The structures that messages carry. Those of a single family of functions are declared beside it."""

from psurt.sdk import DWORD, HANDLE, LONG, LPARAM, POINT, RECT, UINT, WPARAM, Pointer, Struct


class MSG(Struct):
    hwnd: HANDLE
    message: UINT
    wParam: WPARAM
    lParam: LPARAM
    time: DWORD
    pt: POINT


class CREATESTRUCT(Struct):
    lpCreateParams: Pointer
    hInstance: HANDLE
    hMenu: HANDLE
    hwndParent: HANDLE
    cy: int
    cx: int
    y: int
    x: int
    style: LONG
    lpszName: Pointer
    lpszClass: Pointer
    dwExStyle: DWORD


class WINDOWPOS(Struct):
    hwnd: HANDLE
    hwndInsertAfter: HANDLE
    x: int
    y: int
    cx: int
    cy: int
    flags: UINT


class MINMAXINFO(Struct):
    ptReserved: POINT
    ptMaxSize: POINT
    ptMaxPosition: POINT
    ptMinTrackSize: POINT
    ptMaxTrackSize: POINT


class NCCALCSIZE_PARAMS(Struct):
    _proposed: RECT
    _old: RECT
    _old_client: RECT
    lppos: Pointer
