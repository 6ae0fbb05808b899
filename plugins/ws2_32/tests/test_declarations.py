import errno

import pytest

from psurt.sdk import Struct
from psurt.testing import check_exports, check_structs
from psurt_ws2_32 import exports, structs
from psurt_ws2_32.errors import Wsa, code_of


@pytest.mark.parametrize("dll", [exports.ws2_32, exports.wsock32, exports.mswsock], ids=lambda dll: dll.name)
def test_exports_pop_what_callers_push(dll):
    check_exports(dll)


def test_structures_match_the_headers():
    declared = [
        each for each in vars(structs).values() if isinstance(each, type) and each.__module__ == structs.__name__
    ]
    assert all(issubclass(each, Struct) for each in declared)
    check_structs(declared, ["winsock2.h", "ws2tcpip.h", "mswsock.h"])


def test_every_ordinal_names_an_export():
    for dll in (exports.ws2_32, exports.wsock32):
        assert dll.ordinals.keys() <= dll.exports.keys()
        assert len(set(dll.ordinals.values())) == len(dll.ordinals)


@pytest.mark.parametrize(
    ("number", "code"),
    [(errno.EAGAIN, Wsa.EWOULDBLOCK), (errno.EPIPE, Wsa.ECONNRESET), (errno.ECONNREFUSED, 10061), (errno.EIO, 10022)],
)
def test_host_errors_are_translated_by_name(number, code):
    assert code_of(OSError(number, "")) == code
