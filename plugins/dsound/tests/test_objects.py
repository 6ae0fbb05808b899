import pytest

from psurt.testing import check_exports, check_interfaces, check_structs
from psurt_dsound import structs
from psurt_dsound.exports import dsound

LIBRARIES = ("-ldsound", "-ldxguid", "-lole32", "-luuid")


def test_declarations_match_the_headers():
    names = "DSCAPS DSBCAPS DSBUFFERDESC1 DSBUFFERDESC DSBPOSITIONNOTIFY DS3DBUFFER DS3DLISTENER".split()
    check_structs([getattr(structs, name) for name in names], ["windows.h", "dsound.h"])
    check_exports(dsound)
    check_interfaces(dsound, ["dsound.h"])


@pytest.mark.reference
def test_devices_and_buffers_follow_the_documentation(guest):
    guest.check("buffers.c", *LIBRARIES)


@pytest.mark.reference
def test_3d_interfaces_are_other_objects_and_keep_the_stack_balanced(guest):
    guest.check("objects_3d.c", *LIBRARIES)


@pytest.mark.reference
def test_cursors_and_notifications_keep_time_without_a_device(guest):
    guest.check("cursors.c", *LIBRARIES)
