"""The DLLs: their names, their separate states, and how they fail."""

import signal
from pathlib import Path

import pytest

import psurt_msvcrt
from psurt.testing import check_exports, check_structs
from psurt.toolchain.build import is_fresh
from psurt_msvcrt import dlls
from psurt_msvcrt.calendar_time import tm
from psurt_msvcrt.names import VCRUNTIME


def test_the_guest_code_is_built_from_its_source():
    assert is_fresh(Path(psurt_msvcrt.__file__).with_name("guest"))


def test_declarations_match_the_headers():
    check_structs([tm], ["time.h"], {"tm": "struct tm"})
    check_exports(dlls.msvcr90)


def test_vcruntime_forwards_only_to_what_exists():
    assert set(VCRUNTIME) <= set(dlls.ucrtbase.exports)


@pytest.mark.reference
def test_each_runtime_has_its_own_state(guest):
    guest.check("runtimes.c")


def test_an_invalid_parameter_ends_a_newer_runtime_with_a_message(guest, flags_for):
    source = """#include <stdio.h>
        #include <stdlib.h>
        int main(void) { _set_invalid_parameter_handler(NULL); fopen("name", "?"); }"""
    outcome = guest.run(guest.build(source, *flags_for("ucrt")))
    assert outcome.summary["exit_code"] == 0xC0000417
    assert "invalid parameter to ucrtbase.dll" in outcome.stderr


@pytest.mark.parametrize("call", ["memcpy(bad, room, 9000)", "strlen(bad)", "mktime(bad)", 'printf("%s", bad)'])
def test_a_bad_pointer_is_an_access_violation(guest, flags_for, call):
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "string", "time"))
    source = f"{headers}char room[9000]; void *bad = (void *)8; int main(void) {{ {call}; }}"
    outcome = guest.run(guest.build(source, *flags_for("msvcrt")))
    assert outcome.summary["exit_code"] == 0xC0000005
    assert "Traceback" not in outcome.stderr


def test_ctrl_c_reaches_the_signal_handler(guest):
    source = """#include <signal.h>
        #include <stdio.h>
        #include <windows.h>
        volatile int got;
        void note(int number) { got = number; }
        int main(void) { signal(SIGINT, note); puts("ready"); fflush(stdout);
                         while (!got) Sleep(5); return 40 + got; }"""
    running = guest.start(guest.build(source))
    assert running.stdout.readline().strip() == b"ready"
    running.send_signal(signal.SIGINT)
    assert guest.finish(running).summary["exit_code"] == 42


def test_a_trace_does_not_change_what_a_program_does(guest, flags_for):
    guest.check("formatting.c", *flags_for("msvcrt"), options=["--trace", "msvcrt"])


def test_wildcards_in_arguments_are_expanded_on_request(guest):
    source = """#include <stdio.h>
        int _dowildcard = -1;
        int main(int argc, char **argv) { while (*++argv) puts(*argv); }"""
    for name in ("b.txt", "A.txt"):
        (guest.folder / name).touch()
    assert guest.run(guest.build(source), "*.txt", "*.none").stdout.split() == ["A.txt", "b.txt", "*.none"]
