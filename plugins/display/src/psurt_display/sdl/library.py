"""Loads SDL quietly."""

import warnings

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # pysdl2 announces where it found the library
    import sdl2 as sdl

__all__ = ["last_error", "sdl"]


def last_error() -> str:
    return str(sdl.SDL_GetError().decode(errors="replace"))
