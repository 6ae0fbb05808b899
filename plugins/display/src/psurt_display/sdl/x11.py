"""The part that only X11 needs."""

import ctypes


def second_connection(connection: int) -> int:
    """Another connection to the same server, or the given one if that fails.

    On a shared one, SDL's wait for events spins whenever the graphics driver waits for a reply.
    It is never closed, since the driver may use it until the process ends.
    """
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XDisplayString.restype, xlib.XOpenDisplay.restype = ctypes.c_char_p, ctypes.c_void_p
    xlib.XSync(ctypes.c_void_p(connection), 0)  # so that the server knows of the window
    return int(xlib.XOpenDisplay(xlib.XDisplayString(ctypes.c_void_p(connection))) or connection)
