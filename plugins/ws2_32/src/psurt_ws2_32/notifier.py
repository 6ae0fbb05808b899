"""Network events, as `WSAAsyncSelect` and `WSAEventSelect` report them."""

from collections.abc import Callable

import attrs

from psurt.sdk import Event

FD_READ, FD_WRITE, FD_OOB, FD_ACCEPT, FD_CONNECT, FD_CLOSE = (1 << bit for bit in range(6))
FD_MAX_EVENTS = 10
FD_ALL_EVENTS = (1 << FD_MAX_EVENTS) - 1


@attrs.define
class Notifier:
    """An event is reported once, and again only after the call that re-enables it, such as `recv` for `FD_READ`."""

    mask: int
    #: Posts the message, given the socket's handle and the event and error as an `LPARAM`.
    post: Callable[[int, int], object] | None = None
    event: Event | None = None
    handle: int = 0
    enabled: int = FD_ALL_EVENTS
    #: The error of each event that `WSAEnumNetworkEvents` has not yet collected.
    recorded: dict[int, int] = attrs.Factory(dict)

    @property
    def wanted(self) -> int:
        return self.mask & self.enabled

    def report(self, network_event: int, error: int = 0) -> None:
        if not self.wanted & network_event:
            return
        self.enabled &= ~network_event
        if self.post:
            self.post(self.handle, error << 16 | network_event)
        else:
            self.recorded[network_event] = error
            if self.event:
                self.event.set()

    def inherited(self, handle: int) -> "Notifier":
        """For a socket that this one's has accepted."""
        return Notifier(self.mask, self.post, self.event, handle)
