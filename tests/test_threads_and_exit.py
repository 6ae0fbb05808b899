"""Orders of events that only the core, kernel32 and the C runtime together show."""

import pytest

PRELUDE = '#include <windows.h>\n#include "check.h"\n'


@pytest.mark.reference
def test_a_suspended_waiter_takes_no_signal_until_it_is_resumed(guest):
    source = """static DWORD WINAPI wait(void *event) { return WaitForSingleObject(event, INFINITE); }
    int main(void) {
        HANDLE event = CreateEventA(NULL, FALSE, FALSE, NULL), waiter = CreateThread(NULL, 0, wait, event, 0, NULL);
        Sleep(200), SuspendThread(waiter), Sleep(200), SetEvent(event);
        CHECK_EQ(WaitForSingleObject(event, 1000), WAIT_OBJECT_0);
        SetEvent(event), ResumeThread(waiter);
        CHECK_EQ(WaitForSingleObject(waiter, 20000), WAIT_OBJECT_0);
        return DONE();
    }"""
    guest.check(PRELUDE + source)


def test_a_timer_in_the_far_future_is_harmless(guest):
    source = """static DWORD WINAPI nothing(void *unused) { return 0; }
    int main(void) {
        HANDLE timer = CreateWaitableTimerA(NULL, TRUE, NULL);
        CHECK(SetWaitableTimer(timer, &(LARGE_INTEGER){.QuadPart = MAXLONGLONG}, 0, NULL, NULL, FALSE));
        CHECK_EQ(WaitForSingleObject(CreateThread(NULL, 0, nothing, NULL, 0, NULL), INFINITE), WAIT_OBJECT_0);
        return DONE();
    }"""
    guest.check(PRELUDE + source)


def test_output_is_flushed_when_the_last_two_threads_exit_together(guest):
    source = """static void WINAPI dawdle(void *module, DWORD reason, void *unused) {
        if (reason == DLL_THREAD_DETACH) Sleep(50);
    }
    PIMAGE_TLS_CALLBACK callback __attribute__((section(".CRT$XLB"))) = dawdle;
    static DWORD WINAPI leave(void *unused) { return 0; }
    int main(void) { fputs("kept", stdout), CreateThread(NULL, 0, leave, NULL, 0, NULL), Sleep(20), ExitThread(0); }"""
    assert guest.run(guest.build(PRELUDE + source)).stdout == "kept"
