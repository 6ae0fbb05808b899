def test_preemption_is_exact_and_keeps_each_threads_state(bare):
    assert bare.notes("""
        static volatile int counts[3], started;
        static int __stdcall work(int slot) {
            int id = ThreadId();
            long double sum = 0;
            for (__sync_fetch_and_add(&started, 1); started < 3;) continue;
            for (int i = 0; i < 500000; i++) counts[slot]++, sum += slot;
            __asm__ volatile("push %fs; pop %fs");
            return counts[slot] += (sum == 500000.L * slot) + (id == ThreadId());
        }
        int start(void) {
            int first = Spawn(work, 1), second = Spawn(work, 2);
            work(0);
            Note(Await(first, -1)), Note(Await(second, -1)), Note(counts[0]), Note(counts[1]), Note(counts[2]);
            return 0;
        }
    """) == [0, 0, 500002, 500002, 500002]


def test_an_event_releases_one_wait_and_a_wait_can_time_out(bare):
    assert bare.notes("""
        static int ping, pong;
        static int __stdcall answer(int rounds) {
            while (rounds--) Await(ping, -1), Signal(pong);
            return 0;
        }
        int start(void) {
            int answered = 0;
            ping = NewEvent(), pong = NewEvent();
            Spawn(answer, 200);
            for (int i = 0; i < 200; i++) Signal(ping), answered += !Await(pong, -1);
            Note(answered), Note(Await(pong, 0)), Note(Await(pong, 5)), Note(Background(4));
            return 0;
        }
    """) == [200, 0x102, 0x102, 5]


def test_exit_ends_a_spinning_thread_and_a_waiting_one(bare):
    outcome = bare.run("""
        static int __stdcall spin(int unused) { for (;;) continue; }
        static int __stdcall hang(int event) { return Await(event, -1); }
        int start(void) { Await(Spawn(spin, Spawn(hang, NewEvent())), 20); return Exit(9); }
    """)
    assert (outcome.code, outcome.summary["exit_code"]) == (9, 9)


def test_the_process_lives_until_its_last_thread_ends(bare):
    outcome = bare.run("""
        static int __stdcall later(int code) { Await(NewEvent(), 20); return code; }
        int start(void) { return Spawn(later, 256), 1; }
    """)
    assert (outcome.code, outcome.summary["exit_code"]) == (255, 256)
