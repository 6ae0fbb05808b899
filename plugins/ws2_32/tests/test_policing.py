"""The network policy as a guest and its player meet it. The servers are the tests' own, on loopback."""

import contextlib
import json
import os
import select
import socket
import subprocess
import textwrap
import time

import pytest

PATIENCE = 60
ACCESS, UNAVAILABLE, DOWN = 10013, 10049, 10050


@pytest.fixture
def client(guest):
    return guest.build("client.c", "-D_WIN32_WINNT=0x0601", "-lws2_32")


@pytest.fixture
def listen():
    """Makes a listener, and gives it with its port."""
    with contextlib.ExitStack() as stack:

        def make():
            server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            server.settimeout(PATIENCE)
            return server, str(server.getsockname()[1])

        yield make


@pytest.fixture
def start(guest, client):
    """Starts the client, which does not outlive the test."""
    started = []

    def begin(*arguments, options):
        started.append(guest.start(client, *arguments, options=options))
        return started[-1]

    yield begin
    for running in started:
        running.kill()
        running.wait()


@pytest.fixture
def install(guest, tmp_path):
    """Installs a plugin of one module for the guest's runs."""

    def write(source):
        (folder := tmp_path / "extra/psurt_extra-1.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: psurt-extra\nVersion: 1\n")
        (folder / "entry_points.txt").write_text("[psurt]\nextra = psurt_extra\n")
        (folder.parent / "psurt_extra.py").write_text("from psurt.sdk import hookimpl\n" + textwrap.dedent(source))
        guest.environment["PYTHONPATH"] = str(folder.parent)

    return write


def accept(server):
    connection = server.accept()[0]
    connection.settimeout(PATIENCE)
    return connection


def test_no_spelling_reaches_an_unlisted_server(guest, client, listen):
    server, port = listen()
    verbs = ["connect", "zero", "decimal", "mapped", "datagram", "raw", "resolve", "poll"]
    outcome = guest.run(client, *(word for verb in verbs for word in (verb, port)), options=[f"--allow=[::/0]:{port}"])
    codes = [ACCESS, UNAVAILABLE, ACCESS, ACCESS, ACCESS, ACCESS, 11001, 10035]
    expected = [f"{verb} {code}" for verb, code in zip(verbs, codes, strict=True)]
    assert outcome.stdout.splitlines() == [*expected, "sets 4", f"error {ACCESS}"]
    assert not select.select([server], [], [], 0)[0]
    assert outcome.stderr.count(f"--allow 127.0.0.1:{port}\n") == 1
    assert outcome.stderr.count("--allow localhost:") == 1
    assert (outcome.summary["network"]["completed"], outcome.summary["network"]["refused"]) == (0, 7)


def test_a_listed_name_permits_its_address_before_the_guest_looks_it_up(guest, client, listen, tmp_path):
    (_, port), (_, other) = listen(), listen()
    (profile := tmp_path / "game.toml").write_text(f'allow = ["localhost:{port}"]\nnet-time-cap = 3600\nserve = [9]\n')
    outcome = guest.run(client, "connect", port, "connect", other, "resolve", "0", options=[f"--profile={profile}"])
    assert outcome.stdout == f"connect 0\nconnect {ACCESS}\nresolve 0\n"


def test_a_bad_rule_is_explained(guest, client):
    outcome = guest.run(client, options=["--allow=127.0.0.1"])
    assert outcome.code != 0 and "HOST:PORT" in outcome.stderr and "Traceback" not in outcome.stderr


@pytest.mark.parametrize("allowed", [3, 2])
def test_a_chain_of_servers_is_followed_as_far_as_it_is_allowed(guest, start, listen, tmp_path, allowed):
    servers, ports = zip(*(listen() for _ in range(3)), strict=True)
    options = [f"--allow=127.0.0.1:{port}" for port in ports[:allowed]]
    running = start("chain", ports[0], options=[*options, f"--net-log={tmp_path / 'log'}", "--trace=ws2_32"])
    for server, following in zip(servers[:allowed], [*ports[1:], 0], strict=False):
        with accept(server) as connection:
            assert connection.recv(8, socket.MSG_WAITALL) == b"hunter2!"
            connection.sendall(int(following).to_bytes(2, "big"))
    outcome, log = guest.finish(running), (tmp_path / "log").read_text()
    network = outcome.summary["network"]
    assert [network[key] for key in ("connections", "completed", "refused")] == [3, allowed, 3 - allowed]
    assert (network["bytes_sent"], network["bytes_received"]) == (8 * allowed, 2 * allowed)
    assert network["errors"] == ({} if allowed == 3 else {"WSAEACCES": 1, "WSAENOTCONN": 1})
    assert (f"--allow 127.0.0.1:{ports[2]}" in outcome.stderr) == (allowed == 2)
    ends = [line["event"] for line in map(json.loads, log.splitlines()) if "bytes_sent" in line]
    assert ends == ["closed"] * allowed + ["refused"] * (3 - allowed)
    assert "ws2_32!send(" in outcome.stderr
    for spelling in ("hunter", b"hunt".hex(), b"tnuh".hex()):
        assert spelling not in outcome.stderr + log


@pytest.mark.parametrize(("option", "heard"), [("--quiet", False), ("--serve={}", True), ("--allow=localhost:1", True)])
def test_a_listener_hears_only_allowed_hosts_unless_served(guest, start, listen, option, heard):
    server, port = listen()
    server.close()
    running = start("serve", port, options=[option.format(port)])
    assert running.stdout.readline().split() == [b"serve", b"0"]
    with socket.create_connection(("127.0.0.1", int(port)), PATIENCE) as visitor:
        outcome, answer = guest.finish(running, b"\n"), b""
        with contextlib.suppress(ConnectionResetError):
            answer = visitor.recv(9)
    assert (answer == b"welcome") == heard
    assert (f"--serve {port}" in outcome.stderr) != heard


def test_the_kill_file_closes_the_sockets_of_a_guest_that_hangs(guest, start, listen, tmp_path):
    server, port = listen()
    running = start("hang", port, options=[f"--allow=127.0.0.1:{port}", f"--net-kill-file={tmp_path / 'stop'}"])
    with accept(server) as connection:
        running.stdout.readline()
        (tmp_path / "stop").touch()
        assert connection.recv(1) == b""
    assert b"the network is off: the kill file" in running.stderr.readline()
    assert running.poll() is None
    running.terminate()
    assert "kill file" in guest.finish(running).summary["network"]["switched_off"]


def test_the_hot_key_wakes_a_waiting_guest_and_keeps_the_network_off(guest, start, listen, install):
    install("""
        import sys, threading

        @hookimpl(trylast=True)
        def psurt_run_started(run):
            threading.Thread(target=lambda: (sys.stdin.readline(), run.hot_keys["ctrl+shift+k"]()), daemon=True).start()
    """)
    _, port = listen()
    running = start("event", port, "connect", port, options=[f"--allow=127.0.0.1:{port}"])
    running.stdout.readline()
    outcome = guest.finish(running, b"\n")
    assert outcome.stdout == f"closed {DOWN}\nconnect {DOWN}\n"
    assert "Ctrl+Shift+K was pressed" in outcome.stderr


def test_the_time_cap_warns_says_why_and_spans_a_restart(guest, start, listen, install):
    install("""
        restarts = [True]

        @hookimpl
        def psurt_process_ended():
            return bool(restarts and restarts.pop())

        @hookimpl(tryfirst=True)
        def psurt_run_started(run):
            import time
            run.started = time.monotonic()  # so that a slow start uses none of the cap
    """)
    server, port = listen()
    began = time.monotonic()
    running = start("wait", port, options=[f"--allow=127.0.0.1:{port}", "--net-time-cap=6"])
    with accept(server) as connection:
        assert connection.recv(1) == b""
    assert time.monotonic() - began >= 6
    outcome = guest.finish(running)
    assert outcome.stdout.splitlines()[:4] == ["wait 0", f"recv {DOWN}", f"send {DOWN}", f"wait {DOWN}"]
    assert 0 <= outcome.stderr.index("time cap runs out in") < outcome.stderr.index("time cap of 6 seconds ran out")
    assert outcome.summary["network"]["switched_off"] == "the time cap of 6 seconds ran out"


def test_a_plugin_can_carry_datagrams_itself(guest, client, install):
    install("""
        import socket
        from psurt_netpolicy.api import Gate, GuardedSocket
        from psurt_ws2_32.api import Transports

        class Echo(GuardedSocket):
            def __init__(self, process, family):
                super().__init__(process.service(Gate), family, socket.SOCK_DGRAM)
                self.answers = []

            def send_datagram(self, data, endpoint=None):
                self.answers.append((bytes(data).upper(), endpoint))

            def receive_datagram(self):
                return self.answers.pop() if self.answers else super().receive_datagram()

        @hookimpl
        def psurt_run_started(run):
            run.service(Transports).datagram.append(Echo)
    """)
    assert guest.run(client, "datagram", "9").stdout == "datagram 0\nPING\n"


def test_a_server_loads_no_display_library(guest, client, install):
    install("""
        import sys

        @hookimpl
        def psurt_summary():
            return {"modules": {"loaded": sorted({"sdl2", "numpy", "psutil", "psurt_ws2_32.base"} & set(sys.modules))}}
    """)
    assert guest.run(client, "serve", "0").summary["modules"]["loaded"] == ["psurt_ws2_32.base"]


@pytest.mark.linux("it reads a window's title under Xvfb")
@pytest.mark.parametrize(
    ("option", "reason"), [("--net-kill-file=stop", "kill file"), ("--net-time-cap=0", "time cap")]
)
def test_the_window_title_says_why_the_network_is_off(guest, x_display, option, reason):
    """The kill file appears after the window does, and the cap runs out before."""

    def await_title(text):
        ask, deadline = ["xdotool", "search", "--class", ".", "getwindowname", "%@"], time.monotonic() + PATIENCE
        while running.poll() is None and time.monotonic() < deadline:
            if text.encode() in subprocess.run(ask, env=os.environ | guest.environment, capture_output=True).stdout:
                return True
            time.sleep(0.1)
        return False

    guest.environment["DISPLAY"] = x_display
    running = guest.start(guest.build("window.c"), options=[option], headless=False)
    try:
        assert await_title("Game")
        (guest.folder / "stop").touch()
        assert await_title(f"the network is off: the {reason}")
    finally:
        running.terminate()
        guest.finish(running)
