"""Guests that talk to themselves over loopback."""

import subprocess

import pytest

LOOPBACK = [f"--allow={host}:1-65535" for host in ("127.0.0.0/8", "[::1]", "localhost")]
FLAGS = ("-D_WIN32_WINNT=0x0601", "-lws2_32", "-lmswsock")
NAMESPACE = """
    ip link add here type veth peer name there
    ip address add 10.2.0.2/24 dev here
    ip link set lo up; ip link set here up; ip link set there up
    ip route add default dev here
    exec "$@"
"""


@pytest.mark.reference
@pytest.mark.parametrize("subject", ["tcp", "threads", "events", "messages", "overlapped", "names", "options"])
def test_winsock_behaves_as_documented(guest, subject):
    guest.check(f"{subject}.c", *FLAGS, options=LOOPBACK)


@pytest.mark.reference
@pytest.mark.linux("it needs loopback's broadcast address, and ICMP errors on unconnected sockets")
def test_datagrams_broadcasts_and_vanished_peers(guest):
    guest.check("udp.c", *FLAGS, options=LOOPBACK)


@pytest.mark.reference
def test_wsock32_has_its_own_ordinals_and_option_numbers(guest):
    guest.check("ordinals.c", "-lwsock32")


def test_a_new_socket_takes_the_most_recently_freed_number(guest):
    guest.check("stale_numbers.c", *FLAGS, options=LOOPBACK)


@pytest.mark.reference
@pytest.mark.linux("it relies on a full backlog dropping connection requests")
def test_repeating_a_pending_connect_says_already(guest):
    guest.check("pending.c", *FLAGS, options=LOOPBACK)


@pytest.mark.linux("it makes a network namespace")
def test_a_lan_server_broadcasts_and_joins_a_listed_group(guest):
    options = ["--allow=255.255.255.255:7777", "--allow=239.1.1.1:7777", "--serve=7777"]
    command = guest.command(guest.build("lan.c", *FLAGS), options=options)
    inside = ["unshare", "--map-root-user", "--net", "sh", "-ec", NAMESPACE, "-", *command]
    result = subprocess.run(inside, capture_output=True, text=True, timeout=180, check=False)
    assert " checks, 0 failed" in result.stdout, result.stdout + result.stderr
    assert "--allow 239.1.1.2:7777" in result.stderr
