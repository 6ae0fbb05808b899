import errno
import os
from collections import defaultdict
from types import SimpleNamespace

import pytest

from psurt.sdk import PsurtError, WinError
from psurt_advapi32.api import SOFTWARE, Change, Registry, Value

GAME = (*SOFTWARE, "Game")
DIRECTX = (*SOFTWARE, "Microsoft", "DirectX")


@pytest.fixture
def told():
    return []


@pytest.fixture
def start(tmp_path, told):
    """Opens the registry as another run would."""
    return lambda: Registry(SimpleNamespace(data_dir=tmp_path, options=defaultdict(lambda: 2), tell=told.append))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "registry" / "changes.jsonl"


def test_every_kind_of_value_comes_back_exactly(start):
    values = [Value.of("é\ud800"), Value.of(7), Value(1, b"odd"), Value(1, b""), Value(7, bytes(4)), Value(99, b"\xff")]
    start().change(*(Change(GAME, str(index), value) for index, value in enumerate(values)))
    later = start()
    assert [later.read(GAME, str(index)) for index in range(len(values))] == values


def test_volatile_keys_are_not_stored(start):
    first = start()
    first.change(Change(GAME, volatile=True))
    first.change(Change(GAME, "a", Value.of(1)))
    assert first.read(GAME, "a") and not start().read(GAME, "a")


def test_two_runs_see_and_keep_each_others_changes(start):
    first, second = start(), start()
    first.change(Change(GAME, "a", Value.of(1)))
    second.change(Change(GAME, "b", Value.of(2)))
    assert all(each.read(GAME, "a") and each.read(GAME, "b") for each in (first, second, start()))


def test_a_kill_at_any_byte_loses_only_the_last_batch(start, file):
    first = start()
    first.change(Change(GAME, "old", Value.of(1)))
    earlier = file.stat().st_size
    first.change(Change(GAME, "a", Value.of(2)), Change(GAME, "old", delete=True))
    first.close()
    whole = file.read_bytes()
    for size in range(earlier, len(whole), 7):
        file.write_bytes(whole[:size])
        later = start()
        later.change(Change(GAME, "new", Value.of(3)))
        assert later.read(GAME, "old") and later.read(GAME, "new") and not later.read(GAME, "a")
        later.close()


def test_a_full_disk_fails_the_call_and_keeps_earlier_values(start, told, monkeypatch):
    registry, write = start(), os.write
    registry.change(Change(GAME, "a", Value.of(1)))

    def write_half(descriptor, data):
        write(descriptor, data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(WinError):
        patch.setattr(os, "write", write_half)
        registry.change(Change(GAME, "a", Value.of(2)))
    assert registry.read(GAME, "a") == start().read(GAME, "a") == Value.of(1)
    assert "Make room" in told[0]


def test_history_is_compacted_only_while_no_other_run_reads_it(start, file):
    first, second = start(), start()
    first.change(Change(DIRECTX, delete=True))
    rewrite = lambda count: [first.change(Change(GAME, "a", Value.of(f"{n:10000}"))) for n in range(count)]
    rewrite(50)
    assert file.stat().st_size > 500_000 and second.read(GAME, "a") == first.read(GAME, "a")
    second.close()
    rewrite(200)
    assert file.stat().st_size < 500_000
    later = start()
    assert later.read(GAME, "a") == Value.of(f"{199:10000}") and not later.read(DIRECTX, "Version")


@pytest.mark.parametrize(
    ("content", "said"),
    [('{"version": 2}\n', "version 2"), ('{"version": 1}\n[{"key": 1}]\n', "line 2"), ("x", "line 1")],
)
def test_a_newer_or_damaged_file_is_reported_and_left_alone(start, file, content, said):
    file.parent.mkdir()
    file.write_text(content)
    with pytest.raises(PsurtError, match=said):
        start()
    assert file.read_text() == content
