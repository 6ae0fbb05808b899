"""No argument makes an export raise a Python error, hang the runtime or crash the host."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from psurt.plugins.host import PluginHost

HOST = PluginHost()
DLLS = sorted({entry.name for plugin in HOST.plugins for entry in HOST.catalog.entries_of(plugin)})
# The other versions of these share their code with one that is tested.
TWINS = re.compile(r"msvcr\d+|vcruntime140|xinput(?!1_3).*|wsock32|psapi|mswsock|shfolder")


def call_wildly(guest, dll, seed, rounds):
    program = guest.build("int start(void) { return 0; }", "-nostdlib", "-Wl,-e,_start")
    command = [sys.executable, Path(__file__).with_name("wild_calls.py"), program, guest.data_dir, seed, rounds, dll]
    done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, timeout=900)
    output = done.stdout.decode(errors="replace")
    assert re.findall(r"FAILED .*", output) == []
    assert "DONE " in output, done.stderr.decode(errors="replace")[-3000:]


@pytest.mark.parametrize("dll", [dll for dll in DLLS if not TWINS.fullmatch(dll)])
def test_every_export_survives_wild_arguments(guest, dll):
    call_wildly(guest, dll, seed=1, rounds=2)


@pytest.mark.slow
@pytest.mark.parametrize("dll", [dll for dll in DLLS if not TWINS.fullmatch(dll)])
def test_every_export_survives_many_more(guest, dll):
    call_wildly(guest, dll, seed=2, rounds=8)


def test_a_fragile_export_is_caught(guest, tmp_path, monkeypatch):
    info = tmp_path / "site/fragile-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: fragile\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[psurt]\nfragile = fragile\n")
    (info.parent / "fragile.py").write_text(
        "from psurt.sdk import *\ndll = Dll('fragile')\n"
        "@dll.export()\ndef Divide(by: int) -> int: return 1 // by\n"
        "@hookimpl\ndef psurt_dlls(): return [DllEntry('fragile', dll)]"
    )
    monkeypatch.setenv("PYTHONPATH", str(info.parent))
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        call_wildly(guest, "fragile", seed=1, rounds=60)
