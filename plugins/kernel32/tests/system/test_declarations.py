"""Structures and argument sizes, against MinGW's headers."""

import sys

from psurt.sdk import Struct
from psurt.testing import check_exports, check_structs
from psurt_kernel32.exports import kernel32

# Not Microsoft's, and a version that the headers no longer name.
UNCHECKED = {"Fiber", "TP_CALLBACK_ENVIRON_V1"}
HEADERS = ["#define _WIN32_WINNT 0x0602", "windows.h", "psapi.h", "tlhelp32.h"]


def test_structures_have_windows_layouts():
    modules = [module for name, module in sys.modules.items() if name.startswith("psurt_kernel32.system.")]
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    own = [each for each in classes if issubclass(each, Struct) and each.__module__.startswith("psurt_kernel32.system")]
    check_structs([each for each in own if each.__name__ not in UNCHECKED], HEADERS)


def test_exports_pop_what_their_callers_push():
    check_exports(kernel32)
