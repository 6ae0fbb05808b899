import pytest

from psurt.testing import check_exports, check_interfaces, check_structs
from psurt_ole32.exports import activation, ole32, streams


@pytest.mark.reference
def test_classes_memory_and_streams_behave_as_documented(guest):
    guest.build("server.c", "-Wl,--kill-at", name="server.dll")
    guest.check("com.c", "-lole32", "-luuid")


def test_declarations_match_the_headers():
    check_exports(ole32)
    check_interfaces(ole32, ["objbase.h"])
    check_structs([activation.MULTI_QI, streams.STATSTG])
