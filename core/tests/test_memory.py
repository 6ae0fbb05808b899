import random

import pytest

from psurt.memory.space import AddressSpace
from psurt.report.secrets import Secrets
from psurt.sdk import Charset, Error, GuestFault, Heap, Memory, Protection, WinError


@pytest.fixture
def memory():
    return Memory()


@pytest.fixture
def space(memory):
    return AddressSpace(memory)


def test_an_access_faults_at_its_first_bad_byte(memory, space):
    base = space.allocate(0x2000)
    space.protect(base + 0x1000, 1, Protection.READONLY)
    for access, address in [
        (lambda: memory.write(base + 0xFFE, b"abcd"), base + 0x1000),
        (lambda: memory.read(base, 0xFFFFFFFF), base + 0x2000),
        (lambda: memory.read(base, -1), base),
        (lambda: memory.u32(0xFFFFFFFE), 0xFFFFFFFE),
    ]:
        with pytest.raises(GuestFault) as fault:
            access()
        assert fault.value.address == address
    assert memory.read(base + 0xFFE, 4) == bytes(4)


def test_strings_end_at_an_aligned_zero_and_never_read_past_it(memory, space):
    end = space.allocate(0x2000) + 0x2000
    memory.write(end - 0x1003, "a\u0100b\0".encode("utf-16-le"))
    assert Charset(wide=True).read(memory, end - 0x1003) == "a\u0100b"
    memory.write(end - 2, b"xy")
    assert memory.string(end - 2, limit=2) == b"xy"
    with pytest.raises(GuestFault):
        memory.string(end - 2)


def test_text_is_cut_between_characters():
    assert Charset(932).terminated("aあい", 5) == b"a\x82\xa0\0"


def test_regions_are_reported_and_released_pages_come_back_zeroed(memory, space):
    base = space.reserve(0x30000)
    space.commit(base + 0x1800, 0x1000)
    regions = [space.query(base + offset) for offset in (0, 0x1000, 0x3000)]
    assert [(each.size, each.protection) for each in regions] == [(0x1000, 0), (0x2000, 4), (0x2D000, 0)]
    memory.set_u32(base + 0x1000, 7)
    space.decommit(base + 0x1000, 1)
    assert memory.u32(space.commit(base + 0x1000, 1)) == 0
    for refused in (lambda: space.reserve(1, address=base), lambda: space.protect(base, 1, 4)):
        with pytest.raises(WinError) as error:
            refused()
        assert error.value.code == Error.INVALID_ADDRESS
    space.release(base)
    assert space.query(base).allocation is None


@pytest.mark.parametrize("seed", range(3))
def test_heap_blocks_never_overlap_and_freed_room_is_used_again(memory, space, seed):
    chance, heap, live, untouched = random.Random(seed), Heap(memory, space), {}, space.free_bytes
    for step in range(3000):
        size = chance.choice([0, 24, 300, 5000, 70000]) + chance.randrange(16) + (step % 500 == 0) * (1 << 20)
        address = chance.choice(list(live)) if len(live) > 40 else None
        if address:
            assert memory.read(address, heap.size(address)) == live.pop(address)
        if not (address and chance.random() < 0.3 and heap.resize(address, size)):
            if address:
                heap.free(address)
            address = heap.alloc(size)
            assert not any(memory.read(address, min(size, 64)))
        live[address] = bytes([step % 255 + 1]) * size
        memory.write(address, live[address])
    assert untouched - space.free_bytes < 12 << 20
    heap.destroy()
    assert space.free_bytes == untouched


def test_a_secret_is_hidden_in_every_spelling():
    secrets = Secrets()
    secrets.add(bytes.fromhex("0a1b2c3d4e5f"))
    for text in ("0A-1B-2C-3D-4E-5F", "a:1b:2c:3d:4e:5f", "0a1b.2c3d.4e5f", "5f4e3d2c1b0a", "10, 27, 44, 61, 78, 95"):
        assert secrets.scrub(f"at {text}.") == "at <hidden>."
    assert {secrets.word(value) for value in (0x3D2C1B0A, 0x5F4E, 0x0A1B2C3D, 0x312D4130)} == {"<hidden>"}
    assert secrets.scrub(f"{0x0A1B2C3D4E5F} ChssPU5f 0a%3A1b%3A2c%3A3d%3A4e%3A5f") == "<hidden> <hidden> <hidden>"
    assert secrets.word(0x2C) == "<hidden>"
    assert secrets.word(0x401000) == "00401000"
