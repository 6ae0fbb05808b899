"""What the guest takes from the host, and gives to it."""

import pytest


@pytest.mark.parametrize("wanted", [False, True])
def test_debug_output_is_shown_only_on_request(guest, wanted):
    program = guest.build('#include <windows.h>\nint main(void) { OutputDebugStringW(L"hello\\n"); return 0; }')
    assert ("hello" in guest.run(program, options=["--debug-output"] * wanted).stderr) == wanted


@pytest.mark.parametrize(
    ("zone", "expected"),
    [
        ("EST5EDT,M3.2.0,M11.1.0", "bias 300-60 from 3/2/2 to 11/1/2"),
        ("AEST-10AEDT,M10.1.0,M4.1.0/3", "bias -600-60 from 10/1/2 to 4/1/3"),
        ("JST-9", "bias -540+0 from 0/0/0 to 0/0/0"),
    ],
)
def test_the_time_zone_is_the_hosts(guest, zone, expected):
    guest.environment["TZ"] = zone
    assert expected in guest.check("clocks.c").stdout
