"""A buffer's cursors, and the events that they set as they pass."""

import contextlib
from bisect import bisect_left

from psurt.sdk import Event, Process, Service, Timer, WinError
from psurt_audio.api import BufferVoice

DSBPN_OFFSETSTOP = 0xFFFF_FFFF
_LONGEST_WAIT = 0.25


class Playing(Service):
    """A process's sounds, which must end when it does."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.voices: set[BufferVoice] = set()

    def close(self) -> None:
        for voice in self.voices:
            voice.stop()


class Playback:
    """Events follow the play cursor, not the mixer, so a game that wakes for one finds the cursor past it."""

    def __init__(self, process: Process, voice: BufferVoice) -> None:
        self.voice = voice
        #: Whether it was playing at the last `update`.
        self.playing = False
        self._process = process
        self._frame_size = voice.format.frame_size
        self._rate = voice.rate
        self._frames: list[int] = []  # that have an event, in order
        self._events: list[int] = []
        self._stop_events: list[int] = []
        self._passed = 0  # the first frame whose events are still to come, counted through every turn
        self._timer: Timer | None = None

    def set_marks(self, marks: list[tuple[int, int]]) -> None:
        """Each is a byte offset and an event's handle."""
        placed = sorted(mark for mark in marks if mark[0] != DSBPN_OFFSETSTOP)
        self._frames = [offset // self._frame_size for offset, _ in placed]
        self._events = [event for _, event in placed]
        self._stop_events = [event for offset, event in marks if offset == DSBPN_OFFSETSTOP]

    def set_rate(self, rate: float) -> None:
        before, self._rate = self._rate, rate
        if rate != before:
            self.voice.rate = rate
        if rate > before:  # the next event comes sooner
            self._schedule()

    def play(self, *, looping: bool) -> None:
        self.update()
        self.playing = True
        self._process.service(Playing).voices.add(self.voice)
        self.voice.play(looping=looping)
        self._schedule()

    def stop(self) -> None:
        self.voice.stop()
        self.update()
        if self.playing:
            self._halt(self._passed % self.voice.length)

    def seek(self, offset: int) -> None:
        self.update()
        self._passed = offset // self._frame_size
        self.voice.seek(self._passed)
        if self.playing:
            self.play(looping=self.voice.looping)

    def cursors(self) -> tuple[int, int]:
        """Play and write, in bytes."""
        self.update()
        voice, play = self.voice, self._passed
        write = voice.origin + voice.safe_from(play - voice.origin) if self.playing else play
        return play % voice.length * self._frame_size, write % voice.length * self._frame_size

    def update(self) -> None:
        """Catches up with the clock."""
        if not self.playing:
            return
        played = self.voice.played()
        start, self._passed = self._passed, self.voice.origin + played
        if self._frames:
            first, end = self._marks_before(start), self._marks_before(self._passed)
            for index in range(max(first, end - len(self._events)), end):
                self._signal(self._events[index % len(self._events)])
        if played == self.voice.end():
            self._halt(0)

    def _schedule(self) -> None:
        """Sets a timer for the next event."""
        if self._timer:
            self._timer.cancel()
        if not self.playing:
            return
        voice = self.voice
        targets = [end] if (end := voice.end()) is not None else []
        if self._frames:
            turn, index = divmod(self._marks_before(self._passed), len(self._frames))
            targets.append(turn * voice.length + self._frames[index] + 1 - voice.origin)
        if targets:
            self._timer = self._process.loop.call_later(
                min(voice.seconds_until(min(targets)), _LONGEST_WAIT), self._tick
            )

    def _tick(self) -> None:
        self.update()
        self._schedule()

    def _marks_before(self, frame: int) -> int:
        turn, within = divmod(frame, self.voice.length)
        return turn * len(self._frames) + bisect_left(self._frames, within)

    def _halt(self, frame: int) -> None:
        self.playing, self._passed = False, frame
        self.voice.stop()
        self.voice.seek(frame)
        self._process.service(Playing).voices.discard(self.voice)
        self._schedule()
        for event in self._stop_events:
            self._signal(event)

    def _signal(self, handle: int) -> None:
        with contextlib.suppress(WinError):  # the game has closed it
            self._process.handles.get(handle, Event).set()
