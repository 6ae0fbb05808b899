"""One process's view of the four pads."""

import time

from psurt.sdk import Error, Process, Service, WinError
from psurt_display.api import Event, Input, Pad, PadEvent, Pads, PadState
from psurt_xinput.keystrokes import Keystrokes

ERROR_DEVICE_NOT_CONNECTED, ERROR_EMPTY = 1167, 4306
XUSER_INDEX_ANY = 0xFF


class Controllers(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._slots = process.service(Pads).slots
        self._enabled = True
        self._switches = 0
        self._vibrations: dict[Pad, tuple[int, int]] = {}
        self._keystrokes = [Keystrokes() for _ in self._slots]
        process.service(Input).listeners.append(self._hear)

    def pad(self, user: int) -> Pad:
        if user >= len(self._slots):
            raise WinError(Error.BAD_ARGUMENTS)
        if (pad := self._slots[user]) is None:
            raise WinError(ERROR_DEVICE_NOT_CONNECTED)
        return pad

    def read(self, user: int) -> tuple[int, PadState]:
        """The packet number and the state."""
        pad = self.pad(user)
        packet = pad.packet + self._switches  # first, so that a change meanwhile is not missed
        return packet, pad.state if self._enabled else PadState()

    def vibrate(self, user: int, heavy: int, light: int) -> None:
        pad = self.pad(user)
        if self._vibrations.get(pad, (0, 0)) != (heavy, light):  # games repeat it every frame
            self._vibrations[pad] = heavy, light
            if self._enabled:
                pad.rumble(heavy, light)

    def enable(self, enabled: bool) -> None:
        """While disabled, pads are at rest and still, and the vibration that was asked for is remembered."""
        if enabled != self._enabled:
            self._enabled = enabled
            self._switches += 1
            for pad, vibration in self._vibrations.items():
                pad.rumble(*vibration if enabled else (0, 0))

    def keystroke(self, user: int) -> tuple[int, int, int]:
        """The user, the key and its flags."""
        self.process.loop.poll()
        pads = [each for each in self._slots if each] if user == XUSER_INDEX_ANY else [self.pad(user)]
        for pad in pads:
            if stroke := self._keystrokes[pad.slot].take(time.monotonic()):
                return pad.slot, *stroke
        raise WinError(ERROR_EMPTY if pads else ERROR_DEVICE_NOT_CONNECTED)

    def close(self) -> None:
        self.enable(False)

    def _hear(self, event: Event) -> None:
        if isinstance(event, PadEvent):
            state = event.state if event.state and self._enabled else PadState()
            self._keystrokes[event.pad.slot].update(state, event.time)
            if event.state is None:
                self._vibrations.pop(event.pad, None)
