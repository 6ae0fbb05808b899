"""The ways in which mods, and games themselves, get between a program and its DLLs."""

import pytest

from psurt.toolchain.mingw import run_tool

PRELUDE = '#include <windows.h>\n#include <dsound.h>\n#include "check.h"\n'


def test_an_injected_mod_hooks_an_import_a_stub_and_a_vtable(guest):
    guest.build("mod.c", "-ldsound", name="mod.dll")
    source = """int main(void) {
        IDirectSound8 *sound;
        CHECK_EQ(GetVersion(), GetProcAddress(GetModuleHandleA("kernel32"), "GetVersion")() + 1);
        CHECK_EQ(GetOEMCP(), 4242);
        CHECK_EQ(DirectSoundCreate8(NULL, &sound, NULL), DS_OK);
        CHECK_EQ(IDirectSound8_Compact(sound), 77);
        return DONE();
    }"""
    guest.check(PRELUDE + source, "-ldsound", options=["--inject", "mod.dll"])


def test_a_proxy_in_the_games_folder_reaches_the_system_dll_of_its_name(guest):
    proxy = """#include <windows.h>
    __declspec(dllexport) DWORD WINAPI timeGetTime(void) {
        char path[MAX_PATH];
        lstrcpyA(path + GetSystemDirectoryA(path, sizeof path), "\\\\winmm.dll");
        return GetProcAddress(LoadLibraryA(path), "timeGetTime")() + 1000000;
    }"""
    guest.build(proxy, "-w", "-Wl,--kill-at", name="winmm.dll")
    source = "int main(void) { CHECK_EQ((timeGetTime() - GetTickCount() + 50000) / 100000, 10); return DONE(); }"
    guest.check(PRELUDE + source, "-lwinmm")


@pytest.mark.reference
def test_a_delay_imported_dll_loads_at_its_first_call(guest):
    guest.build("__declspec(dllexport) int twice(int value) { return 2 * value; }", name="late.dll")
    (guest.folder / "late.def").write_text("LIBRARY late.dll\nEXPORTS\ntwice\n")
    run_tool("dlltool", "-d", "late.def", "-y", "liblate.a", folder=guest.folder)
    source = """int twice(int);
    int main(void) {
        CHECK(!GetModuleHandleA("late.dll"));
        CHECK_EQ(twice(twice(3)), 12);
        CHECK(GetModuleHandleA("late.dll"));
        return DONE();
    }"""
    guest.check(PRELUDE + source, "liblate.a", "-ldelayimp")
