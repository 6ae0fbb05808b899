"""The console, on a terminal and without one."""

import os
import select
import signal
import subprocess
import termios


def test_pipes_are_no_console_and_block_only_their_reader(guest):
    running = guest.start(guest.build("streams.c"))
    assert running.stdout.readline() == b"line?\n"
    os.write(running.stdin.fileno(), b"line")
    assert running.stdout.readline() == b"interrupt?\n"
    running.send_signal(signal.SIGINT)
    outcome = guest.finish(running)
    assert outcome.code == 0 and "0 failed" in outcome.stdout, outcome


def test_a_terminal_is_the_console_and_is_left_as_it_was(guest):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (30, 100))
    before, shown = termios.tcgetattr(theirs), b""
    command = guest.command(guest.build("console.c"), options=["--quiet"])
    running = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        for prompt, typed in ((b"line?", "hé\n"), (b"key?", "\x1b[A"), (b"raw?", "q"), (b" failed", "")):
            while prompt not in shown:
                assert select.select([ours], [], [], 60)[0], shown
                shown += os.read(ours, 4096)
            os.write(ours, typed.encode())
        assert running.wait(60) == 0, shown
        assert shown.startswith("éゲ\x1b[0;91mred".encode()) and termios.tcgetattr(theirs) == before
    finally:
        running.kill()
        os.close(ours)
        os.close(theirs)


def test_streams_redirected_to_files_are_disk_files(guest, tmp_path):
    source = """#include "files.h"
    int main(void) {
        HANDLE in = GetStdHandle(STD_INPUT_HANDLE), out = GetStdHandle(STD_OUTPUT_HANDLE);
        CHECK(GetFileType(in) == FILE_TYPE_DISK && GetFileSize(in, NULL) == 5 && SetFilePointer(in, 1, NULL, 0) == 1);
        CHECK(say(out, hear(in, 9)) && say(out, hear(in, 9)) && say(out, " "));
        CHECK_EQ(GetFileType(GetStdHandle(STD_ERROR_HANDLE)), FILE_TYPE_CHAR);
        return DONE();
    }"""
    (tmp_path / "in").write_text("given")
    with (tmp_path / "in").open() as given, (tmp_path / "out").open("w") as taken:
        command = guest.command(guest.build(source))
        subprocess.run(command, stdin=given, stdout=taken, stderr=subprocess.DEVNULL, timeout=120, check=False)
    assert (tmp_path / "out").read_text() == "iven 3 checks, 0 failed\n"
