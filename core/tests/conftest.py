import json
import re
import runpy
import time
import types
from pathlib import Path

import pytest

from psurt.launcher import run_program
from psurt.plugins.host import PluginHost
from psurt.sdk import DllEntry, hookimpl
from psurt.settings import builtin
from psurt.settings.options import Options
from psurt.toolchain.mingw import run_tool

HERE = Path(__file__).parent


class Bare:
    """Runs guests in this interpreter, with the probe DLL and no installed plugin."""

    def __init__(self, guest, capfd, probe, library):
        self.guest, self.capfd, self.probe, self.library = guest, capfd, probe, library

    def build(self, source, *flags, name=None):
        entry = "_attach@12" if name and name.endswith(".dll") else "_start"
        flags = ("-nostdlib", "-Wno-int-conversion", f"-Wl,-e,{entry}", *flags, str(self.library))
        return self.guest.build(f'#include "probe.h"\n{source}', *flags, name=name)

    def run(self, source, *flags, plugins=(), **settings):
        program = source if isinstance(source, Path) else self.build(source, *flags)
        notes, summary = [], self.guest.folder.with_name("summary.json")
        plugin = types.SimpleNamespace(
            psurt_dlls=hookimpl(lambda: [DllEntry("probe", self.probe)]),
            psurt_summary=hookimpl(lambda run: notes.extend(getattr(run.find("notes"), "values", ()))),
        )
        values = {builtin.DATA_DIR: self.guest.data_dir, builtin.SUMMARY: summary}
        values |= {getattr(builtin, name.upper()): value for name, value in settings.items()}
        host = PluginHost([("psurt-probe", plugin), *plugins], installed=False)
        code = run_program(host, program, [], Options(values), time.monotonic())
        stderr = self.capfd.readouterr().err
        return types.SimpleNamespace(code=code, notes=notes, stderr=stderr, summary=json.loads(summary.read_text()))

    def notes(self, source, *flags, **settings):
        outcome = self.run(source, *flags, **settings)
        assert outcome.code == 0, outcome.stderr
        return outcome.notes


@pytest.fixture(scope="session")
def probe_library(tmp_path_factory):
    """An import library for every function in probe.h."""
    folder = tmp_path_factory.mktemp("probe")
    header = (HERE / "guests/probe.h").read_text()
    uses = "".join(f"void *use_{name}(void) {{ return {name}; }}\n" for name in re.findall(r"API ([A-Z]\w+)\(", header))
    assembly = run_tool("gcc", "-S", "-x", "c", "-", "-o", "-", source=header + uses)
    names = [*re.findall(r"__imp__([\w@]+)", assembly), "tally DATA", "Answer DATA"]
    (folder / "probe.def").write_text("LIBRARY probe.dll\nEXPORTS\n" + "\n".join(names) + "\n")
    run_tool(
        "dlltool",
        "-D",
        "probe.dll",
        "--deterministic-libraries",
        "-k",
        "-d",
        "probe.def",
        "-l",
        "libprobe.a",
        folder=folder,
    )
    return folder / "libprobe.a"


@pytest.fixture(scope="session")
def probe_dll():
    return runpy.run_path(str(HERE / "probe/probe_dll.py"))["probe"]


@pytest.fixture
def bare(guest, capfd, probe_dll, probe_library):
    return Bare(guest, capfd, probe_dll, probe_library)
