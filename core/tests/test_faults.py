import pytest

from psurt.sdk import Status

LANDING = 'static __attribute__((naked)) void landing(void) { __asm__("ret"); }\n'


def test_each_fault_is_the_exception_that_windows_raises_any_number_of_times(bare):
    cases = {
        "mov 16, %eax": (Status.ACCESS_VIOLATION, 0, 16),
        "mov %eax, 0xff805000": (Status.ACCESS_VIOLATION, 1, 0xFF805000),
        "mov 0xff000000, %eax": (Status.ACCESS_VIOLATION, 0, 0xFF000000),
        "xor %ecx, %ecx; div %ecx": (Status.INTEGER_DIVIDE_BY_ZERO,),
        "int3": (Status.BREAKPOINT,),
        "ud2": (Status.ILLEGAL_INSTRUCTION,),
        "cli": (Status.PRIVILEGED_INSTRUCTION,),
        "mov %cr3, %eax": (Status.PRIVILEGED_INSTRUCTION,),
        "out %al, $0x80": (Status.PRIVILEGED_INSTRUCTION,),
        "mov $0xcf8, %edx; out %eax, %dx": (Status.PRIVILEGED_INSTRUCTION,),
        "mov $0x5658, %edx; in %dx, %eax": (Status.PRIVILEGED_INSTRUCTION,),
        "int $0x2e": (Status.ACCESS_VIOLATION, 0, 0xFFFFFFFF),
    }
    functions = "".join(f'__attribute__((naked)) void f{i}(void) {{ __asm__("{a}"); }}\n' for i, a in enumerate(cases))
    calls = "".join(f"f{i}();" for i in range(len(cases)))
    source = f"{LANDING}{functions}int start(void) {{ SkipFaults(landing); {calls} {calls} return 0; }}"
    assert bare.notes(source) == [*cases.values()] * 2


def test_nothing_after_a_refused_instruction_takes_effect(bare):
    source = """static volatile int after;
        __attribute__((naked)) void probe(void) { __asm__("in %%dx, %%eax; incl %0; incl %0; ret" : "+m"(after)); }
        int start(void) { after = 5, SkipFaults(landing), probe(); return !Note(after); }"""
    assert bare.notes(LANDING + source) == [(Status.PRIVILEGED_INSTRUCTION,), 5]


def test_a_change_of_protection_takes_effect_at_once(bare):
    page, *faults = bare.notes(
        LANDING
        + """static __attribute__((noipa)) void poke(char *at) { *at = 1; }
        int start(void) {
            char *page = Allocate(4096);
            Note(page), SkipFaults(landing);
            poke(page), Protect(page, 0x02), poke(page);
            Protect(page, 0x104), poke(page + 1), poke(page + 2);
            Free(page), poke(page + 3);
            return 0;
        }""",
        "-fomit-frame-pointer",
    )
    violation, guard = Status.ACCESS_VIOLATION, Status.GUARD_PAGE_VIOLATION
    assert faults == [(violation, 1, page), (guard, 1, page + 1), (violation, 1, page + 3)]


REWRITES = """int start(void) {
    char *page = Allocate(4096);
    int (*code)(int) = (void *)page;
    *(int *)page = 0x01b8, *(int *)(page + 4) = 0xc300;  /* mov eax, 1; ret */
    Note(code(0));
    page[1] = 2, Note(code(0));
    Wipe(page + 1, 1), Note(code(0));
    Free(page), Note(Allocate(4096) == page);
    *(int *)page = 0x04b8, *(int *)(page + 4) = 0xc300;
    return !Note(code(0));
}"""


def test_code_runs_from_data_pages_and_is_dropped_when_rewritten(bare):
    assert bare.notes(REWRITES, "-Wl,--disable-nxcompat") == [1, 2, 0xC3, 1, 4]


def test_code_stays_current_while_its_neighbours_change_protection(bare):
    source = """int start(void) {
        char *pages = Allocate(4 * 4096);
        int sum = 0;
        for (int round = 0; round < 40; round++) {
            char *page = pages + round * 3 % 4 * 4096;
            Protect(page, 0x40);
            for (int value = round; value < round + 2; value++) {
                *(int *)page = 0xb8 | value << 8, *(int *)(page + 4) = 0xc300;
                sum += ((int (*)(void))page)();
            }
            if (round % 3) Protect(page, 0x20), sum += ((int (*)(void))page)();
        }
        return !Note(sum);
    }"""
    assert bare.notes(source) == [sum(2 * n + 1 + (n + 1) * bool(n % 3) for n in range(40))]


def test_an_image_that_opts_in_to_dep_cannot_run_data(bare):
    assert "access violation executing" in bare.run(REWRITES, "-Wl,--nxcompat").stderr


def test_a_crash_report_says_where_and_what_came_before(bare):
    outcome = bare.run("""
        static __attribute__((noipa)) int inner(int (*function)(void)) { return function() + 1; }
        int start(void) { Add(1, 2); return inner(Lookup(Load("probe"), "Imaginary")) + 1; }
    """)
    assert outcome.summary["exit_code"] == Status.ACCESS_VIOLATION
    assert outcome.summary["imports"]["failed_lookups"] == ["probe!Imaginary"]
    for expected in ("access violation", "eip=00000000", "probe!Add", "probe!Imaginary", "--trap-missing"):
        assert expected in outcome.stderr
    assert outcome.stderr.count("guest.exe+0x") == 2


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("NoteTextA((char *)8);", "access violation reading 00000008 (0xc0000005) at probe.dll+"),
        ("start(), Note(1);", "stack overflow"),
        ("Absent();", "called probe!Absent, which is not implemented, from guest.exe+0x"),
        ("Absent();", "comes from the installed plugin psurt-probe"),
        ("Counter *c = NewCounter(); c->v->Unwritten(c);", "called probe!ICounter::Unwritten"),
        ('((int (*)())Lookup(Load("gone"), "Thing"))();', "No installed plugin supplies gone.dll"),
        ("Break();", "internal error in probe!Break: ZeroDivisionError"),
    ],
)
def test_a_failed_run_names_the_cause_without_a_traceback(bare, body, expected):
    outcome = bare.run(f"int start(void) {{ {body} return 0; }}", "-Wno-infinite-recursion", trap_missing=True)
    assert outcome.code != 0
    assert expected in outcome.stderr
    assert "Traceback" not in outcome.stderr


def test_an_unresolved_import_is_counted_and_harmless_until_called(bare):
    outcome = bare.run("int start(void) { return Add(1, 1) == 3 ? Absent() : 0; }")
    assert (outcome.code, outcome.summary["imports"]["unresolved"]) == (0, ["probe!Absent"])
