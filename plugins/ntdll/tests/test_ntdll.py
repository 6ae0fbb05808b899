"""ntdll and psapi."""

import pytest

from psurt.testing import check_exports, check_structs
from psurt_ntdll.exports import ntdll
from psurt_ntdll.psapi import psapi
from psurt_ntdll.strings import STRING


@pytest.mark.reference
def test_native_functions_behave_as_documented(guest):
    guest.check("native.c", "-lpsapi")


def test_every_export_and_forward_can_be_found(guest):
    lookups = "".join(
        f'CHECK(GetProcAddress(LoadLibraryA("{dll.name}"), "{name}"));\n'
        for dll in (ntdll, psapi)
        for name in dll.exports
    )
    guest.check(f"#include <windows.h>\n#include <check.h>\nint main(void) {{ {lookups} return DONE(); }}")


def test_declarations_match_the_headers():
    check_exports(ntdll)
    check_structs([STRING], ["windows.h", "winternl.h"])


@pytest.mark.reference
def test_native_reads_and_writes_report_their_status(guest):
    guest.check("files.c", "-lntdll")
