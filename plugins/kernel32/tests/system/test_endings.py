"""How a process ends, and what the player is told."""

import signal
import time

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


def test_exit_is_not_held_up_by_a_thread_that_holds_a_lock(guest):
    source = """#include <windows.h>
    CRITICAL_SECTION lock;
    SRWLOCK slim;
    DWORD WINAPI hold(void *holding) {
        EnterCriticalSection(&lock), AcquireSRWLockExclusive(&slim), HeapLock(GetProcessHeap());
        return SignalObjectAndWait(holding, GetCurrentProcess(), INFINITE, FALSE);
    }
    void WINAPI notified(void *module, DWORD reason, void *reserved) {
        if (reason != DLL_PROCESS_DETACH) return;
        EnterCriticalSection(&lock), AcquireSRWLockShared(&slim), HeapAlloc(GetProcessHeap(), 0, 9);
        TerminateProcess(GetCurrentProcess(), 3);
    }
    PIMAGE_TLS_CALLBACK callback __attribute__((section(".CRT$XLB"))) = notified;
    int main(void) {
        HANDLE holding = CreateEventA(0, 0, 0, 0);
        InitializeCriticalSection(&lock), CreateThread(0, 0, hold, holding, 0, 0);
        WaitForSingleObject(holding, INFINITE), ExitProcess(1);
    }"""
    assert guest.run(guest.build(source)).code == 3


def test_an_interrupted_deadlock_says_what_each_thread_waits_for(guest):
    source = """#include <stdio.h>
    #include <windows.h>
    CRITICAL_SECTION section;
    HANDLE mutex, holding;
    DWORD WINAPI other(void *unused) {
        WaitForSingleObject(mutex, INFINITE), SetEvent(holding), EnterCriticalSection(&section);
        return 0;
    }
    int main(void) {
        mutex = CreateMutexA(0, 0, "save"), holding = CreateEventA(0, 0, 0, 0);
        InitializeCriticalSection(&section), EnterCriticalSection(&section);
        CreateThread(0, 0, other, 0, 0, 0), WaitForSingleObject(holding, INFINITE), Sleep(100);
        puts("stuck"), fflush(stdout);
        return WaitForSingleObject(mutex, INFINITE);
    }"""
    running = guest.start(guest.build(source))
    assert running.stdout.readline().startswith(b"stuck")
    time.sleep(1)
    running.send_signal(signal.SIGINT)
    report = guest.finish(running).stderr
    assert "critical section" in report and "Mutex 'save', which thread" in report, report
