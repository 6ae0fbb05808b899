import subprocess
import sys

import pytest
from PIL import Image

from psurt.testing import check_exports, check_interfaces, check_structs
from psurt_d3dx9.drawing.font import D3DXFONT_DESC
from psurt_d3dx9.exports import d3dx9
from psurt_d3dx9.maths.vertex_formats import D3DVERTEXELEMENT9
from psurt_d3dx9.shaders.constant_table import D3DXCONSTANT_DESC, D3DXCONSTANTTABLE_DESC
from psurt_d3dx9.textures.picture import D3DXIMAGE_INFO

FLAGS = ("-ld3d9", "-lgdi32", "-Wno-missing-braces", "-Wno-unused-value")
ASKS_FOR_A_VERTEX_SIZE = """
#include <d3dx9.h>
int main(void) { return D3DXGetFVFVertexSize(D3DFVF_XYZ); }
"""


@pytest.mark.reference
@pytest.mark.parametrize("subject", ["maths", "shaders", "drawing"])
def test_the_library_behaves_as_documented(guest, subject):
    guest.check(f"{subject}.c", "-ld3dx9_43", *FLAGS)


@pytest.mark.reference
def test_textures_are_loaded_converted_and_saved(guest):
    quarters = Image.frombytes("RGB", (2, 2), bytes.fromhex("ff0000 00ff00 0000ff ffffff"))
    for extension in ("bmp", "jpg", "tga", "png", "dds"):
        quarters.resize((48, 32), Image.Resampling.NEAREST).save(
            guest.folder / f"a.{extension}", quality=100, subsampling=0
        )
    script = 'logo BITMAP "a.bmp"\n5 RCDATA "a.png"\n'
    subprocess.run(
        ["i686-w64-mingw32-windres", "-o", "images.o"], input=script, text=True, cwd=guest.folder, check=True
    )
    guest.check("textures.c", "images.o", "-ld3dx9_43", *FLAGS)
    assert Image.open(guest.folder / "saved.png").getpixel((12, 1)) == (0, 255, 0, 255)


@pytest.mark.parametrize("version", [24, 36])
def test_older_versions_are_the_same_library(guest, version):
    assert guest.run(guest.build(ASKS_FOR_A_VERTEX_SIZE, f"-ld3dx9_{version}")).code == 12


def test_a_dll_in_the_games_folder_wins(guest):
    own = "__declspec(dllexport) int __stdcall D3DXGetFVFVertexSize(int fvf) { return 77; }"
    guest.build(own, "-Wl,--kill-at", name="d3dx9_36.dll")
    assert guest.run(guest.build(ASKS_FOR_A_VERTEX_SIZE, "-ld3dx9_36")).code == 77


def test_check_tells_how_to_get_effects(guest):
    program = guest.build("#include <d3dx9.h>\nint main(void) { return (int)D3DXCreateEffect; }", "-ld3dx9_36")
    report = subprocess.run([sys.executable, "-m", "psurt", "check", program], capture_output=True, text=True).stdout
    assert "D3DXCreateEffect" in report and "game's folder" in " ".join(report.split())


def test_declarations_match_the_headers():
    check_exports(d3dx9, "d3dx9_43")
    check_interfaces(d3dx9, ["d3dx9.h"])
    structs = [D3DXIMAGE_INFO, D3DXCONSTANT_DESC, D3DXCONSTANTTABLE_DESC, D3DXFONT_DESC, D3DVERTEXELEMENT9]
    check_structs(structs, ["d3dx9.h"])
