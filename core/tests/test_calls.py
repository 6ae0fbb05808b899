import types

from psurt.sdk import POINT, RECT, Dll, DllEntry, hookimpl


def test_arguments_are_decoded_by_their_annotations(bare):
    assert bare.notes(r"""int start(void) {
        NoteKinds(-2, 1.5f, -1LL << 40, (Point){3, -4}, &(Rect){1, 2, 3, 4});
        NoteAll(2, 7, 8, 0.25);
        NoteTextA("caf\xe9\x81"), NoteTextW(L"\x3042"), NoteTextA(0);
        return 0;
    }""") == [-2, 1.5, -1 << 40, POINT(3, -4), RECT(1, 2, 3, 4), 7, 8, 0.25, "café\x81", "あ", None]


def test_ansi_text_follows_the_code_page(bare):
    assert bare.notes(r'int start(void) { return !NoteTextA("\x83\x5c"); }', code_page=932) == ["ソ"]


def test_results_of_every_kind_leave_the_stack_balanced(bare):
    assert bare.notes("""int start(void) {
        int (__thiscall *add_to_this)(int, int) = Lookup(Load("probe"), "AddToThis");
        int sum = 0;
        for (int i = 0; i < 100; i++) sum += Third(9) + Scale(0.5, 4) + Plus(-3, 1) + add_to_this(5, 6);
        Note(sum), Note(Shift(2) >> 32), Note(Note(0));
        return 0;
    }""") == [1400, -2, 0, 1]


def test_a_structure_takes_the_form_that_was_called(bare):
    assert bare.notes("""int start(void) {
        struct { char kind; Rect area; char text[4]; long long stamp; } narrow;
        struct { char kind; Rect area; unsigned short text[4]; long long stamp; } wide;
        char text[6];
        Note(DescribeA(&narrow, text, 6)), NoteTextA(text), NoteTextA(narrow.text), Note(narrow.stamp >> 40);
        Note(DescribeW(&wide, 0, 0)), NoteTextW(wide.text), Note(wide.area.right), Note(wide.stamp >> 40);
        return 0;
    }""") == [5, "héllo", "abc", 1, 6, "abc", -3, 1]


def test_a_failure_becomes_a_result_and_a_last_error(bare):
    assert bare.notes("""int start(void) {
        Note(Paint(1)), Note(Paint(2)), Note(LastError());
        Note(Wipe((void *)16, 4)), Note(LastError());
        Note(Signal(1234)), Note(LastError());
        return 0;
    }""") == [1, -1, 87, 0, 998, 0, 6]


def test_guest_code_has_data_and_falls_back_to_the_host(bare):
    outcome = bare.run("""int start(void) {
        tally += 2;
        Count(9), Note(Count(9)), Note(Answer), Note(Quarter(20)), Note(Triple(5)), Note(Triple(500));
        return 0;
    }""")
    assert outcome.notes == [44, 42, 5, 15, "slow", 1500]
    assert outcome.summary["imports"]["called"] == 4


def test_callbacks_nest_and_survive_either_convention(bare):
    assert bare.notes("""
        static int __stdcall down(Point *point) { return point->x ? Apply(down, point->x - 1) + point->y : 0; }
        static int plain(Point *point) { return point->x * 2; }
        int start(void) { Note(Apply(down, 500)), Note(Apply(plain, 4)); return 0; }
    """) == [1001, 9]


def test_a_guest_may_jump_out_of_a_callback(bare):
    assert bare.notes("""
        static void *target[5];
        static int leave(Point *point) { __builtin_longjmp(target, 1); }
        static int outer(Point *point) {
            static int rounds;
            __builtin_setjmp(target);
            return ++rounds < 50 ? Apply(leave, 0) : rounds;
        }
        int start(void) { return !Note(Apply(outer, 0)); }
    """) == [51]


def test_com_objects_answer_only_for_what_they_declare(bare):
    notes = bare.notes("""int start(void) {
        Counter *counter = NewCounter(), *extra, *other = counter, *unknown;
        int value;
        Note(counter->v->Next(counter, 5, &value)), Note(value), Note(counter->v->Next(counter, -1, &value));
        Note(counter->v->QueryInterface(counter, (unsigned[4]){0x33333333}, &other)), Note(!other);
        counter->v->QueryInterface(counter, (unsigned[4]){0x22222222}, &extra);
        extra->v->QueryInterface(extra, (unsigned[4]){0, 0, 0xc0, 0x46000000}, &unknown);
        Note(extra != counter && unknown == counter);
        Note(extra->v->Release(extra)), Note(unknown->v->Release(unknown)), Note(counter->v->Release(counter));
        return 0;
    }""")
    assert [note & 0xFFFFFFFF for note in notes] == [0, 5, 0x80070057, 0x80004002, 1, 1, 2, 1, 0]


def test_a_mod_can_patch_a_stub(bare):
    assert bare.notes("""
        static int __stdcall subtract(int left, int right) { return left - right; }
        int start(void) {
            char *stub = Lookup(Load("probe"), (char *)7);
            Note(Add(5, 3)), Note(*(int *)stub == 0x8b55ff8b);
            int before = Protect(stub, 0x40);
            stub[0] = 0xe9, *(int *)(stub + 1) = (char *)subtract - stub - 5;
            Protect(stub, before);
            return !Note(Add(5, 3));
        }
    """) == [8, 1, 2]


def test_wrappers_see_host_functions_guest_code_and_fast_paths(bare):
    async def double_last(call):
        call.arguments[-1] *= 2
        return await call.proceed() + 1

    wrap = hookimpl(lambda name: double_last if name in ("Add", "Count", "Scale", "Triple", "Apply") else None)
    assert bare.notes(
        """static int echo(Point *point) { return point->x; }
        int start(void) {
            Note(Add(1, 2)), Note(Count(1)), Note(Scale(1.5, 3)), Note(Triple(1)), Note(Apply(echo, 4));
            return 0;
        }""",
        plugins=[("wrapper", types.SimpleNamespace(psurt_wrap=wrap))],
    ) == [6, 42, 10, "slow", 7, 10]


def test_only_a_declared_replacement_beats_an_earlier_plugin(bare):
    other = Dll("probe")

    @other.export("Add", replaces=True)
    @other.export("Triple")
    def multiply(left: int, right: int) -> int:
        return left * right

    plugin = types.SimpleNamespace(psurt_dlls=hookimpl(lambda: [DllEntry("probe", other)]))
    source = "int start(void) { Note(Add(3, 4)), Note(Triple(2)); return 0; }"
    assert bare.notes(source, plugins=[("psurt-zzz", plugin)]) == [12, 6]


def test_a_trace_shows_numbers_and_names_but_no_text(bare):
    source = 'int start(void) { Add(1, 2), NoteTextA("secret"), Load("nowhere"), Quarter(4), Note(1); return 0; }'
    stderr = bare.run(source, trace=("add,probe!NoteText", "Load", "Quart*")).stderr
    assert "probe!Add(left=1, right=2) = 3" in stderr
    assert 'probe!Load(name="nowhere") = 0 (last error 126)' in stderr
    assert "probe!NoteTextA(text=0x" in stderr
    assert "probe!Quarter(value=*)" in stderr
    assert "secret" not in stderr
    assert "probe!Note(" not in stderr
