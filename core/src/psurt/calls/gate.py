"""Where the guest's calls arrive: a port for each function, and a count of its calls."""

from collections import Counter, deque
from collections.abc import Callable
from itertools import groupby
from time import monotonic
from typing import TYPE_CHECKING

import attrs

from psurt.calls import stubs
from psurt.calls.dll import Function
from psurt.calls.handlers import Handler
from psurt.calls.signature import Signature
from psurt.errors import PsurtError
from psurt.memory.flat import PAGE
from psurt.memory.space import Protection
from psurt.threads.callbacks import RETURN_PORT

if TYPE_CHECKING:
    from psurt.process import Process

_LAST_PORT = 0xFFFF
_RECENT_CALLS, _SHOWN_CALLS = 256, 16
_TRAP_AREA = 0x10000


@attrs.define(eq=False)
class Site:
    """One function's stub."""

    dll: str
    name: str
    kind: str  # "export", "method", "internal" or "trap"
    counter: int
    address: int = 0
    resume: int = 0
    function: Function | None = None
    signature: Signature | None = None
    build: Callable[[], Handler] | None = None  # run at the first call

    def __str__(self) -> str:
        return f"{self.dll}!{self.name}"


class Gate:
    def __init__(self, process: "Process") -> None:
        self._process = process
        self._posted = process.loop.posted
        self._timers = process.loop.timers
        self._handlers: dict[int, Handler] = {}
        self._ports: dict[int, Site] = {}
        self._recent: deque[int] = deque(maxlen=_RECENT_CALLS)
        self._trap_area = self._next_trap = 0
        self.sites: list[Site] = []

    def on_call(self, port: int, esp: int) -> bool:
        handler = self._handlers.get(port)
        try:
            if handler is None:
                if port == RETURN_PORT:
                    return not self._process.threads.callback_returned(esp)
                site = self._ports.get(port)
                if site is None or site.build is None:
                    return True
                handler = self._handlers[port] = site.build()
            self._recent.append(port)
            coroutine = handler(esp)
            if coroutine is not None:
                self._process.threads.begin(coroutine, self._ports[port], esp)
        except BaseException as error:
            self._process.faults.call_failed(self._ports.get(port), esp, error)
        if self._posted or (self._timers and self._timers[0][0] <= monotonic()):
            self._process.engine.stop()
        return False

    def open_port(self, site: Site) -> int:
        port = RETURN_PORT + 1 + len(self._ports)
        if port > _LAST_PORT:
            raise PsurtError(f"the program needs more than {len(self._ports):,} functions, which is psurt's limit.")
        self._ports[port] = site
        return port

    def trap(self, dll: str, name: str, explain: Callable[[], str]) -> int:
        """The address of a new stub that ends the run, saying what is missing and who called it."""
        memory = self._process.memory
        if self._next_trap + stubs.STUB_SIZE > self._trap_area + _TRAP_AREA or not self._trap_area:
            self._trap_area = self._process.space.allocate(_TRAP_AREA + PAGE, Protection.EXECUTE_READ, top_down=True)
            self._process.space.protect(self._trap_area + _TRAP_AREA, PAGE, Protection.READWRITE)
            self._next_trap = self._trap_area
        site = Site(dll, name, "trap", self._trap_area + _TRAP_AREA, self._next_trap + stubs.STUB_OFFSET)
        site.build = lambda: lambda esp: self._process.faults.missing_function(site, esp, explain())
        self._next_trap += stubs.STUB_SIZE
        code, site.resume = stubs.host_stub(site.address, site.counter, self.open_port(site), 0, "word", False)
        memory.patch(site.address, code)
        return site.address

    def recent_calls(self) -> list[str]:
        """The last calls that reached Python, oldest first."""
        runs = [(self._ports[port], len(list(repeats))) for port, repeats in groupby(self._recent)]
        return [f"{site}" + (f" ({count} times)" if count > 1 else "") for site, count in runs[-_SHOWN_CALLS:]]

    def counts(self, kind: str) -> Counter[tuple[str, str]]:
        """How often each export or method was called, by DLL and name, modulo 2**32."""
        raw = self._process.memory.raw
        counts: Counter[tuple[str, str]] = Counter()
        for site in self.sites:
            if site.kind == kind and (count := int.from_bytes(raw[site.counter : site.counter + 4], "little")):
                counts[site.dll, site.name] += count
        return counts
