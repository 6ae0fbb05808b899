"""One process's Winsock: its start-up count, its sockets, and its threads' result buffers."""

import itertools
import socket
from typing import TYPE_CHECKING

from psurt.sdk import Process, Service, Thread, WinError
from psurt_netpolicy.api import Endpoint, Gate, GuardedSocket
from psurt_ws2_32.addresses import HOST_FAMILIES
from psurt_ws2_32.api import DatagramLink, StreamLink, Transports
from psurt_ws2_32.errors import Wsa, host_errors, name_of

if TYPE_CHECKING:
    from psurt_ws2_32.base import Socket
    from psurt_ws2_32.readiness import Selection

#: `MAXGETHOSTSTRUCT`, which holds any of the database functions' results.
RESULT_SIZE = 1024


class Winsock(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.gate = process.service(Gate)
        self.startups = 0
        #: The handles of the `WSAAsyncGet*` requests that are under way.
        self.requests: set[int] = set()
        self.request_numbers = itertools.count(1)
        #: The blocks that `getaddrinfo` has given out.
        self.address_nodes: set[int] = set()
        self.sockets: dict[Socket, None] = {}
        #: Kept for `select` to use again, until a socket closes or gets another link.
        self.last_selection: Selection | None = None
        #: Whether the names on the allow list have been looked up.
        self.names_known = not self.gate.policy.unresolved
        self._transports = process.service(Transports)
        self._results: dict[Thread, dict[str, int]] = {}
        self.gate.on_off.append(self._post_cut)

    def require_started(self) -> None:
        if not self.startups:
            raise WinError(Wsa.NOTINITIALISED)

    def count_error(self, code: int) -> None:
        if name := name_of(code):
            self.gate.ledger.errors[name] += 1

    def stream_link(self, family: int) -> StreamLink:
        with host_errors():
            self.gate.require_on()
            offers = (each(self.process, HOST_FAMILIES[family]) for each in self._transports.stream)
            return next(filter(None, offers), None) or self._guarded(family, socket.SOCK_STREAM)

    def datagram_link(self, family: int) -> DatagramLink:
        with host_errors():
            self.gate.require_on()
            offers = (each(self.process, HOST_FAMILIES[family]) for each in self._transports.datagram)
            return next(filter(None, offers), None) or self._guarded(family, socket.SOCK_DGRAM)

    async def learn_names(self, thread: Thread, destination: Endpoint | None = None) -> None:
        """Has the policy look its names up, if it might need them to judge a destination, or any visitor."""
        policy = self.gate.policy
        if not (self.names_known or self.gate.off or (destination and policy.allows(*destination[:2]))):
            await thread.in_background("the allowed names to be looked up", policy.resolve_listed)
            self.names_known = True

    def result_buffer(self, thread: Thread, kind: str) -> int:
        """Where a function such as `gethostbyname` leaves its result until the thread next calls it."""
        buffers = self._results.setdefault(thread, {})
        if kind not in buffers:
            buffers[kind] = self.process.heap.alloc(RESULT_SIZE)
        return buffers[kind]

    def thread_ended(self, thread: Thread) -> None:
        for address in self._results.pop(thread, {}).values():
            self.process.heap.free(address)

    def close(self) -> None:
        self.gate.on_off.remove(self._post_cut)

    def _guarded(self, family: int, kind: int) -> GuardedSocket:
        return GuardedSocket(self.gate, HOST_FAMILIES[family], kind)

    def _post_cut(self) -> None:
        def cut() -> None:
            for each in tuple(self.sockets):
                each.cut()

        self.process.loop.post(cut)
