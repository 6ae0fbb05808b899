"""An open waveOut device: its queue of the program's buffers, and how it tells the program about them."""

import contextlib
import itertools
from collections import deque
from typing import NamedTuple, Self

from psurt.sdk import DWORD, Event, GuestFault, Pointer, Process, Service, Struct, Thread, WinError, offsetof
from psurt_audio.api import Adpcm, BufferVoice, Format, Mixer, QueueVoice
from psurt_winmm.dll import MMSYSERR
from psurt_winmm.workers import Worker

CALLBACK_TYPEMASK, CALLBACK_WINDOW, CALLBACK_THREAD = 0x7_0000, 0x1_0000, 0x2_0000
CALLBACK_FUNCTION, CALLBACK_EVENT = 0x3_0000, 0x5_0000
MM_WOM_OPEN, MM_WOM_CLOSE, MM_WOM_DONE = 0x3BB, 0x3BC, 0x3BD
WHDR_DONE, WHDR_PREPARED, WHDR_BEGINLOOP, WHDR_ENDLOOP, WHDR_INQUEUE = 0x1, 0x2, 0x4, 0x8, 0x10
FULL_VOLUME = 0xFFFF_FFFF
_LOOP_AHEAD = 0.2  # seconds of a loop that the mixer is given at a time
_LONGEST_WAIT = 0.05


class WAVEHDR(Struct):
    lpData: Pointer
    dwBufferLength: DWORD
    dwBytesRecorded: DWORD
    dwUser: DWORD
    dwFlags: DWORD
    dwLoops: DWORD
    lpNext: Pointer
    reserved: DWORD


FLAGS_OFFSET = offsetof(WAVEHDR, "dwFlags")


class Callback(NamedTuple):
    kind: int
    target: int
    instance: int


class _Piece(NamedTuple):
    header: int
    data: memoryview
    flags: int
    loops: int


class WaveOut(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.streams: dict[int, Stream] = {}
        #: The left side's in the low word. It is the program's own, and covers `PlaySound` too.
        self.volume = FULL_VOLUME
        #: What `PlaySound` is playing, or played last.
        self.sound: BufferVoice | None = None
        self.handles = itertools.count(0xA000, 4)
        self.worker = Worker(process, "a waveOut buffer to finish", self._return_buffers)

    @property
    def gain(self) -> tuple[float, float]:
        right, left = divmod(self.volume, 0x10000)
        return left / 0xFFFF, right / 0xFFFF

    def close(self) -> None:
        for stream in self.streams.values():
            stream.voice.stop()
        if self.sound:
            self.sound.stop()

    async def _return_buffers(self, thread: Thread) -> float | None:
        for stream in tuple(self.streams.values()):
            await stream.return_finished(thread)
        return min((wait for each in self.streams.values() if (wait := each.next_wait()) is not None), default=None)


class Stream:
    def __init__(
        self, process: Process, sample_format: Format, codec: Adpcm | None, callback: Callback, device: int
    ) -> None:
        mixer = process.service(Mixer)
        mixer.buffers += 1
        self.voice = QueueVoice(mixer, sample_format)
        self.codec = codec
        self.device = device
        self.paused = False
        self._process = process
        self._owner = process.service(WaveOut)
        self._callback = callback
        self._waiting: deque[_Piece] = deque()  # not yet given to the voice
        self._playing: deque[tuple[int, int]] = deque()  # the frame at which each ends, and its header
        self._repeats: int | None = None  # of the loop at the head of `_waiting`, before its last pass
        self.voice.gain = self._owner.gain
        self.handle = next(self._owner.handles)
        self._owner.streams[self.handle] = self

    @classmethod
    def from_guest(cls, process: Process, value: int) -> Self:
        found = process.service(WaveOut).streams.get(value)
        if not isinstance(found, cls):
            raise WinError(MMSYSERR.INVALHANDLE)
        return found

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._playing)

    def write(self, address: int, header: WAVEHDR) -> None:
        memory = self._process.memory
        data = memory.view(header.lpData, header.dwBufferLength)
        memory.set_u32(address + FLAGS_OFFSET, header.dwFlags & ~WHDR_DONE | WHDR_INQUEUE)
        data = memoryview(self.codec.decode(bytes(data))) if self.codec else data
        self._waiting.append(_Piece(address, data, header.dwFlags, header.dwLoops))
        self._feed()
        self._owner.worker.wake()

    def pause(self, paused: bool) -> None:
        self.paused = paused
        if paused:
            self.voice.stop()
        elif self.busy:
            self.voice.play()
            self._owner.worker.wake()

    def break_loop(self) -> None:
        if self._repeats:
            self._repeats = 0

    async def reset(self, thread: Thread) -> None:
        headers = [header for _, header in self._playing] + [piece.header for piece in self._waiting]
        self._playing.clear()
        self._waiting.clear()
        self._repeats, self.paused = None, False
        self.voice.clear()
        for header in headers:
            await self._return(thread, header)

    async def return_finished(self, thread: Thread) -> None:
        self._feed()
        while self._playing and self._playing[0][0] <= self.voice.played():
            await self._return(thread, self._playing.popleft()[1])

    def next_wait(self) -> float | None:
        if self.paused or not self.busy:
            return None
        return min(self.voice.seconds_until(self._playing[0][0]), _LONGEST_WAIT) if self._playing else _LONGEST_WAIT

    async def tell(self, thread: Thread, message: int, header: int = 0) -> None:
        kind, target, instance = self._callback
        if not target:
            return
        if kind == CALLBACK_FUNCTION:
            await thread.call(target, self.handle, message, instance, header, 0)
        elif kind == CALLBACK_EVENT:
            with contextlib.suppress(WinError):  # the game has closed it
                Event.from_guest(self._process, target).set()
        elif kind in (CALLBACK_WINDOW, CALLBACK_THREAD) and (messages := self._process.find("messages")):
            (messages.post if kind == CALLBACK_WINDOW else messages.post_to_thread)(
                target, message, self.handle, header
            )

    async def _return(self, thread: Thread, header: int) -> None:
        memory = self._process.memory
        with contextlib.suppress(GuestFault):  # the game has freed it
            memory.set_u32(header + FLAGS_OFFSET, memory.u32(header + FLAGS_OFFSET) & ~WHDR_INQUEUE | WHDR_DONE)
        await self.tell(thread, MM_WOM_DONE, header)

    def _feed(self) -> None:
        before = self.voice.queued
        while self._waiting and (not self._waiting[0].flags & WHDR_BEGINLOOP or self._feed_repeats()):
            piece = self._waiting.popleft()
            self.voice.append(piece.data)
            self._playing.append((self.voice.queued, piece.header))
        if self.voice.queued > before and not self.paused:
            self.voice.play()

    def _feed_repeats(self) -> bool:
        """Returns whether only the loop's last pass is left."""
        last = next((index for index, piece in enumerate(self._waiting) if piece.flags & WHDR_ENDLOOP), None)
        if last is None:
            return False
        voice, pieces = self.voice, list(itertools.islice(self._waiting, last + 1))
        if self._repeats is None:
            audible = any(len(piece.data) >= voice.format.frame_size for piece in pieces)
            self._repeats = max(pieces[0].loops - 1, 0) * audible
        enough = voice.played() + voice.rate * _LOOP_AHEAD
        while self._repeats and voice.queued < enough:
            self._repeats -= 1
            for piece in pieces:
                voice.append(piece.data)
        if self._repeats:
            return False
        self._repeats = None
        return True
