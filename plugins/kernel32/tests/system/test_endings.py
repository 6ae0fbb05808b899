"""How a process ends, and what the player is told."""

import pytest

FAULT = "#include <windows.h>\n%s\nint main(void) { %s; *(volatile int *)8 = 1; return 0; }"


def test_an_unhandled_exception_is_a_crash_report(guest):
    outcome = guest.run(guest.build(FAULT % ("", ""), "-w"))
    assert outcome.summary["exit_code"] == 0xC0000005
    assert "guest.exe" in outcome.stderr and "Traceback" not in outcome.stderr


@pytest.mark.parametrize(
    ("function", "setup"),
    [
        ("LONG WINAPI f(EXCEPTION_POINTERS *p) { return *(volatile int *)4; }", "SetUnhandledExceptionFilter(f)"),
        ("LONG WINAPI f(EXCEPTION_POINTERS *p) { return *(volatile int *)4; }", "AddVectoredExceptionHandler(1, f)"),
        ("", '__asm__("movl $12, %fs:0")'),
        ("", '__asm__("movl $12, %esp")'),
    ],
    ids=["filter faults", "handler faults", "broken chain", "no stack"],
)
def test_a_program_whose_handling_is_broken_still_ends_with_a_report(guest, function, setup):
    outcome = guest.run(guest.build(FAULT % (function, setup), "-w"))
    assert outcome.summary["exit_code"] in (0xC0000005, 0xC00000FD), outcome
    assert "Traceback" not in outcome.stderr


@pytest.mark.reference
def test_exit_is_not_held_up_by_a_thread_that_holds_a_lock(guest):
    source = """#include <windows.h>
    DWORD WINAPI busy(void *unused) { for (;;) HeapFree(GetProcessHeap(), 0, HeapAlloc(GetProcessHeap(), 0, 9)); }
    void WINAPI last(void *value) { HeapAlloc(GetProcessHeap(), 0, 9); }
    int main(void) { FlsSetValue(FlsAlloc(last), last); CreateThread(0, 0, busy, 0, 0, 0); Sleep(50); ExitProcess(3); }
    """
    assert guest.run(guest.build(source)).code == 3
