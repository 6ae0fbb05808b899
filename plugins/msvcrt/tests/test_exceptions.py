"""C++ and structured exceptions, from both compilers' ABIs."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.reference


def test_gcc_exceptions_unwind(guest):
    guest.check("gcc_exceptions.cpp")


def test_visual_cpp_exceptions_and_rtti(guest):
    clang = [
        sys.executable,
        "-m",
        "ziglang",
        "clang",
        "--target=i686-pc-windows-msvc",
        "-w",
        "-fno-sized-deallocation",
        "-fno-threadsafe-statics",
    ]
    subprocess.run([*clang, "-c", guest.sources / "visual_cpp.cpp", "-o", guest.folder / "checks.o"], check=True)
    (guest.folder / "runtime.def").write_text(_IMPORTS)
    library = ["i686-w64-mingw32-dlltool", "-d", "runtime.def", "-l", "runtime.a"]
    subprocess.run(library, cwd=guest.folder, check=True)
    guest.check(_MAIN, "checks.o", "runtime.a")


_IMPORTS = """LIBRARY msvcr100.dll
EXPORTS
_CxxThrowException@8 == _CxxThrowException
__CxxFrameHandler3
_except_handler3
__RTDynamicCast
__RTtypeid
__RTCastToVoid
__uncaught_exception
__std_terminate == "?terminate@@YAXXZ"
"??_U@YAPAXI@Z"
"??3@YAXPAX@Z"
"??8type_info@@QBE_NABV0@@Z"
"?_name_internal_method@type_info@@QBEPBDPAU__type_info_node@@@Z"
"""
# Visual C++ links type_info's vtable into each program.
_MAIN = """void *vtable __asm__("\\"??_7type_info@@6B@\\"");
int run_checks(void);
int main(void) { return run_checks(); }
"""
