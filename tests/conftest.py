import sys
from pathlib import Path

import pytest


@pytest.fixture
def windowed(guest, request):
    """The guest, with a display of its own where there can be one."""
    if sys.platform == "linux" and not guest.wine:
        guest.environment |= {"DISPLAY": request.getfixturevalue("x_display"), "SDL_VIDEODRIVER": "x11"}
    return guest


@pytest.fixture
def lobby(guest):
    return guest.build(Path(__file__).parent.parent / "benchmarks/guests/lobby.c", "-O2", "-ld3d9")
