"""Plaza's patch, login and lobby servers, on loopback, and a second player who strolls about."""

import contextlib
import math
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from io import BufferedIOBase

HOST = "127.0.0.1"
VERSION = 2
Session = Callable[[BufferedIOBase, socket.socket], None]


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, session: Session) -> None:
        class Handler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                with contextlib.suppress(OSError):
                    session(self.rfile, self.request)

        super().__init__((HOST, 0), Handler)
        self.port = self.server_address[1]


class World:
    """`update` holds the files that an old client is sent, by their Windows names."""

    def __init__(self, update: Mapping[str, bytes]) -> None:
        self._update = update
        self._players: list[socket.socket] = []
        self._lock = threading.Lock()
        #: Each line that a server received, but for the strolling player's, with the server's name.
        self.heard: list[tuple[str, str]] = []
        self.patch, self.login, self.lobby = (_Server(each) for each in (self._patch, self._login, self._lobby))
        self.servers = (self.patch, self.login, self.lobby)

    @contextlib.contextmanager
    def running(self) -> Iterator["World"]:
        for server in self.servers:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        with socket.create_connection((HOST, self.lobby.port)) as stroller:
            threading.Thread(target=_stroll, args=(stroller,), daemon=True).start()
            try:
                yield self
            finally:
                for server in self.servers:
                    server.shutdown()
                    server.server_close()

    def _hear(self, server: str, reader: BufferedIOBase) -> str:
        line = reader.readline(512).decode(errors="replace").strip()
        self.heard.append((server, line))
        return line

    def _patch(self, reader: BufferedIOBase, client: socket.socket) -> None:
        if self._hear("patch", reader) != f"VERSION {VERSION}":
            for name, data in self._update.items():
                client.sendall(f"FILE {name} {len(data)}\n".encode() + data)
        client.sendall(f"NEXT {HOST} {self.login.port}\n".encode())

    def _login(self, reader: BufferedIOBase, client: socket.socket) -> None:
        if self._hear("login", reader).startswith("LOGIN "):
            client.sendall(f"NEXT {HOST} {self.lobby.port}\n".encode())

    def _lobby(self, reader: BufferedIOBase, client: socket.socket) -> None:
        with self._lock:
            self._players.append(client)
        try:
            for line in iter(lambda: reader.readline(512), b""):
                verb, _, rest = line.decode(errors="replace").strip().partition(" ")
                self._relay(client, verb, rest)
        finally:
            with self._lock:
                self._players.remove(client)

    def _relay(self, sender: socket.socket, verb: str, rest: str) -> None:
        with self._lock:
            number = self._players.index(sender)
            if number:
                self.heard.append(("lobby", f"{verb} {rest}"))
            for index, player in enumerate(self._players):
                with contextlib.suppress(OSError):
                    if verb == "SAY":
                        speaker = "You" if player is sender else f"Player {number + 1}"
                        player.sendall(f"SAY {speaker}: {rest}\n".encode())
                    elif verb == "AT" and player is not sender:  # each client counts itself as player 0
                        player.sendall(f"AT {number + (number < index)} {rest}\n".encode())


def _stroll(lobby: socket.socket) -> None:
    """Circles the fountain while anyone else is there, a step for each of theirs."""
    with contextlib.suppress(OSError, ValueError):
        started = None
        for line in lobby.makefile("rb"):
            if line.startswith(b"AT "):
                if started is None:
                    started = time.monotonic()
                    lobby.sendall("SAY こんにちは! Welcome to the plaza.\n".encode())
                angle = 4 + (time.monotonic() - started) * 0.4
                lobby.sendall(
                    f"AT {2.6 * math.sin(angle):.2f} {2.6 * math.cos(angle):.2f} {angle + 1.57:.2f}\n".encode()
                )
