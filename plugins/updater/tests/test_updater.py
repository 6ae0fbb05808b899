import itertools
import json
import shutil
import signal
import subprocess
import sys

import pytest

OLD, NEW = "version 1 old none old", "version 2 new new new"
PROFILE = '[update]\nlauncher = "online.exe"\nsuffix = ".pat"\n'

# Runs psurt, and kills it just before its Nth change to the disk after the last download was opened.
KILLER = """
import os, runpy, signal, sys
left, armed = int(sys.argv.pop(1)), sys.argv.pop(1) == "at once"
def count(event, arguments):
    global left, armed
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if armed and (writes or event in ("os.rename", "os.remove", "os.mkdir")) and "/data/" in str(arguments[0]):
        if "/drive_c" not in str(arguments[0]) and (left := left - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
    armed = armed or (writes and str(arguments[0]).endswith("c.dat.pat"))
sys.addaudithook(count)
runpy.run_module("psurt", run_name="__main__")
"""


class Install:
    def __init__(self, guest):
        self.guest, self.folder = guest, guest.folder
        guest.build("game.c", "-DVERSION=2", name="next.exe").rename(self.folder / "next.bin")
        self.program = guest.build("game.c", "-DVERSION=1")
        (self.folder / "Data").mkdir()
        for name, text in {"Data/a.dat": "old", "c.dat": "old", "Data/piano.pat": "an asset"}.items():
            (self.folder / name).write_text(text)
        self.profile = self.folder.with_name("game.toml")
        self.profile.write_text(PROFILE)

    def contents(self):
        return {
            path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in self.folder.rglob("*")
        }

    def run(self, *arguments, in_place=False):
        before = self.contents()
        outcome = self.guest.run(self.program, *arguments, options=["--profile", str(self.profile)], in_place=in_place)
        assert in_place or self.contents() == before
        return outcome

    def kill(self, step, when, *arguments):
        command = self.guest.command(self.program, *arguments, options=["--profile", str(self.profile)], in_place=False)
        killed = subprocess.run(
            [sys.executable, "-c", KILLER, str(step), when, *command[3:]], capture_output=True, timeout=120
        )
        assert killed.returncode in (0, -signal.SIGKILL), killed.stderr
        return killed.returncode != 0


@pytest.fixture
def install(guest):
    return Install(guest)


@pytest.mark.parametrize("how", ["CreateProcess", "WinExec", "ShellExecute"])
def test_a_request_for_a_missing_launcher_updates_and_restarts(install, how):
    if how == "ShellExecute":
        pytest.importorskip("psurt_shell32")
    outcome = install.run(how)
    assert (outcome.code, outcome.stdout) == (0, f"{OLD} {how}\n{NEW} {how}\n"), outcome
    size = (install.folder / "next.bin").stat().st_size + 9
    expected = {"requests": 1, "files": 4, "bytes": size, "restarts": 1, "resumed": False, "not_applied": []}
    assert outcome.summary["update"] == expected
    assert not list((install.guest.data_dir / "copy").rglob("*.[pP][aA][tT]"))


def test_the_real_launcher_is_never_run(install):
    install.guest.build('#include <stdio.h>\nint main(void) { puts("launcher"); }', name="online.exe")
    assert install.run("CreateProcess").stdout == f"{OLD} CreateProcess\n{NEW} CreateProcess\n"


def test_downloads_wait_until_the_launcher_is_asked_for(install):
    assert install.run("quit").stdout == f"{OLD} quit\n"
    assert install.run("look").stdout == f"{OLD} look\n"


def test_restarts_are_bounded(install):
    outcome = install.run("loop")
    assert outcome.stdout.count("version") == outcome.summary["update"]["restarts"] + 1 == 9
    assert "not restarted again" in outcome.stderr


def test_a_replaced_extension_is_taken_from_the_existing_file(install):
    install.profile.write_text(PROFILE + 'rule = "replace-extension"\n')
    assert install.run("WinExec", "replacing").stdout.endswith("version 2 new none old WinExec\n")


def test_an_ambiguous_download_stops_the_whole_update(install):
    install.profile.write_text(PROFILE + 'rule = "replace-extension"\n')
    (install.folder / "game.ini").touch()
    outcome = install.run("WinExec", "replacing")
    assert "could replace game.exe or game.ini. Set `extension`" in outcome.stderr
    assert outcome.summary["update"]["not_applied"] == ["C:\\Game\\game.pat"]
    assert install.run("look").stdout == f"{OLD} look\n"

    install.profile.write_text(PROFILE + 'rule = "replace-extension"\nextension = "exe"\n')
    assert "version 2" in install.run("WinExec", "replacing").stdout


def test_a_finished_file_may_have_the_suffix_in_its_own_name(install):
    copy = install.guest.data_dir / "copy/Data"
    copy.mkdir(parents=True)
    (copy / "piano.pat").write_text("an earlier update")
    (copy / "piano.pat.pat").write_text("retuned")
    assert install.run("WinExec").summary["update"]["files"] == 5
    assert (copy / "piano.pat").read_text() == "retuned" and not (copy / "piano").exists()


def test_in_place_the_folder_itself_is_updated(install):
    assert install.run("WinExec", in_place=True).stdout.endswith(f"{NEW} WinExec\n")
    assert (install.folder / "Data/a.dat").read_text() == "new"


def test_a_kill_at_any_step_leaves_the_old_version_or_the_new(install):
    (install.folder / "c.dat.pat").write_text("stale")  # uncovered when the real download moves
    before, seen = install.contents(), []
    for step in itertools.count():
        shutil.rmtree(install.guest.data_dir, ignore_errors=True)
        if not install.kill(step, "after the downloads", "WinExec"):
            break
        seen.append(install.run("look").stdout.removesuffix(" look\n"))
    assert set(seen) == {OLD, NEW} and seen == sorted(seen) and len(seen) >= 8
    assert install.contents() == before


def test_finishing_an_update_survives_kills_too_and_needs_no_profile(install):
    journal = install.guest.data_dir / "copy-state/update.json"
    install.run("quit")
    journal.parent.mkdir(exist_ok=True)
    names = ["game.exe", "Data\\a.dat", "Data\\new\\b.dat", "c.dat"]
    journal.write_text(json.dumps({"format": 1, "moves": [[f"C:\\Game\\{n}.pat", f"C:\\Game\\{n}"] for n in names]}))
    install.profile.write_text("")
    for step in itertools.count():
        assert install.kill(step, "at once", "look")
        if not (install.guest.data_dir / "copy/Data/a.dat.pat").exists():
            break
    outcome = install.run("look")
    assert outcome.stdout == f"{NEW} look\n" and outcome.summary["update"]["resumed"] and not journal.exists()


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "later psurt"), ("[1", "is damaged")])
def test_a_journal_that_cannot_be_read_keeps_the_game_from_starting(install, text, message):
    (install.guest.data_dir / "copy-state").mkdir(parents=True)
    (install.guest.data_dir / "copy-state/update.json").write_text(text)
    outcome = install.run("look")
    assert outcome.code and not outcome.stdout and message in outcome.stderr and "internal error" not in outcome.stderr


def test_a_bad_rule_names_the_choices(install):
    install.profile.write_text(PROFILE + 'rule = "swap"\n')
    assert '"append" (game.exe.pat) or "replace-extension"' in install.run("look").stderr
