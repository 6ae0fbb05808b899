"""`--audio-out`: a WAV file that is whole after every block, so that a crash cannot spoil it."""

import errno
import os
import struct

from psurt.sdk import PsurtError, Run, RunService
from psurt_audio import AUDIO_OUT
from psurt_audio.formats import FRAME_BYTES, RATE, WAVE_FORMAT_PCM

_HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
_LARGEST = 0xFFFF_FFFF - _HEADER.size


class Recording(RunService):
    name = "sound recording"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._path = run.options[AUDIO_OUT] or ""
        self._size = 0
        self._fd: int | None = None
        try:
            # A pipe cannot have its header rewritten. Without O_NONBLOCK, opening one would hang.
            self._fd = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NONBLOCK, 0o666)
            self._write_header(self._fd)
        except OSError as error:
            self.close()
            raise PsurtError(
                f"cannot record sound to {self._path}: {error.strerror}. "
                "Give --audio-out an ordinary file in a folder that you can write to."
            ) from None

    def write(self, block: bytes) -> None:
        self._append(0, block)

    def rest(self, frames: int) -> None:
        self._append((frames - 1) * FRAME_BYTES, bytes(FRAME_BYTES))  # the hole before it reads as silence

    def close(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None

    def _append(self, gap: int, data: bytes) -> None:
        if self._fd is None:
            return
        try:
            if self._size + gap + len(data) > _LARGEST:
                raise OSError(errno.EFBIG, "a WAV file holds no more than 4 GiB")
            if os.pwrite(self._fd, data, _HEADER.size + self._size + gap) < len(data):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            self._size += gap + len(data)
            self._write_header(self._fd)
        except OSError as error:
            self.close()
            self.run.tell(f"the recording in {self._path} ends here: {error.strerror}. The game goes on.")

    def _write_header(self, fd: int) -> None:
        layout = (WAVE_FORMAT_PCM, 2, RATE, RATE * FRAME_BYTES, FRAME_BYTES, 16)
        riff_size = _HEADER.size - 8 + self._size
        os.pwrite(fd, _HEADER.pack(b"RIFF", riff_size, b"WAVE", b"fmt ", 16, *layout, b"data", self._size), 0)
