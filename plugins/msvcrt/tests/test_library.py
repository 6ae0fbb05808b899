"""The C library, as guests built for msvcrt and for the Universal CRT see it."""

import pytest

pytestmark = pytest.mark.reference
both_runtimes = pytest.mark.parametrize("runtime", ["msvcrt", "ucrt"])


@both_runtimes
@pytest.mark.parametrize("family", ["formatting", "strings", "streams", "files", "maths", "times", "locales"])
def test_a_family_behaves_as_documented(guest, flags_for, family, runtime):
    guest.check(f"{family}.c", *flags_for(runtime))


@both_runtimes
def test_threads_signals_and_child_programs(guest, flags_for, runtime):
    guest.check("process.c", *flags_for(runtime), arguments=["a b", 'say "hi"', "end\\", ""])


def test_exit_runs_handlers_in_reverse_and_then_flushes(guest, flags_for):
    source = """#include <stdio.h>
        #include <stdlib.h>
        void first(void) { puts("first"); }
        void second(void) { puts("second"); }
        int main(void) { atexit(first); atexit(second); printf("main "); exit(5); }"""
    outcome = guest.run(guest.build(source, *flags_for("msvcrt")))
    assert (outcome.code, outcome.output) == (5, b"main second\r\nfirst\r\n")


def test_standard_input_is_text_until_it_is_made_binary(guest, flags_for):
    source = """#include <stdio.h>
        #include <fcntl.h>
        #include <io.h>
        int main(int argc, char **argv) {
            if (argc > 1) _setmode(0, _O_BINARY);
            _setmode(1, _O_BINARY);
            for (int c; (c = getchar()) != EOF;) putchar(c);
        }"""
    program, data = guest.build(source, *flags_for("msvcrt")), b"one\r\ntwo\rthree\n" * 1000
    assert guest.run(program, stdin=data).output == data.replace(b"\r\n", b"\n")
    assert guest.run(program, "binary", stdin=data).output == data


def test_abort_exits_with_3(guest, flags_for):
    source = "#include <stdlib.h>\nint main(void) { abort(); }"
    assert guest.run(guest.build(source, *flags_for("msvcrt"))).code == 3
