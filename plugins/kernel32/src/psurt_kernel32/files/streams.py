"""The host's standard streams as guest files, and the null device."""

import fcntl
import os
import select
import stat
import struct
import termios
from collections.abc import Set

from psurt.sdk import Error, Process, WinError, windows_error
from psurt_kernel32.files.base import READING, WRITING, File, FileType
from psurt_kernel32.files.disk import host_errors


class NullDevice(File):
    type = FileType.CHAR

    def read_into(self, buffer: memoryview, offset: int | None = None) -> int:
        return 0

    def write_from(self, data: bytes | memoryview, offset: int | None = None) -> int:
        return len(data)

    def inherit(self, child: Process) -> File:
        return NullDevice(child)


class HostStream(File):
    """Whatever psurt's own stream is. Writes go straight out, so a reader that stalls holds the guest up."""

    def __init__(self, process: Process, descriptor: int) -> None:
        super().__init__(process)
        with host_errors():
            self.descriptor = os.dup(descriptor)
        mode = os.fstat(descriptor).st_mode
        self.type = FileType.DISK if stat.S_ISREG(mode) else FileType.CHAR if stat.S_ISCHR(mode) else FileType.PIPE
        direction = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE
        self.readable, self.writable = direction != os.O_WRONLY, direction != os.O_RDONLY
        self._ahead = b""

    def __str__(self) -> str:
        return "a standard stream"

    def has_input(self) -> bool:
        """Whether a read would return at once."""
        if self.type == FileType.DISK:
            return True
        try:
            return bool(select.select([self.descriptor], [], [], 0)[0])
        except ValueError:  # a descriptor too high for select; macOS's poll fails only on devices
            poll = select.poll()
            poll.register(self.descriptor, select.POLLIN)
            return bool(poll.poll(0))

    def peek(self, size: int) -> tuple[bytes, int, int]:
        """As a `PipeEnd`'s. The host cannot look ahead, so what is looked at is kept for the next read."""
        ready = self.has_input()
        with host_errors():
            waiting: int = struct.unpack("i", fcntl.ioctl(self.descriptor, termios.FIONREAD, bytes(4)))[0]
            if ready and not (waiting or self._ahead):
                raise WinError(Error.BROKEN_PIPE)
            total = len(self._ahead) + waiting
            if (wanted := min(size - len(self._ahead), waiting)) > 0:
                self._ahead += os.read(self.descriptor, wanted)
        return self._ahead[:size], total, 0

    def read_into(self, buffer: memoryview, offset: int | None = None) -> int | None:
        if not self.readable:
            raise WinError(Error.ACCESS_DENIED)
        if self._ahead:
            self.peek(len(buffer))
            count = min(len(buffer), len(self._ahead))
            buffer[:count], self._ahead = self._ahead[:count], self._ahead[count:]
            return count
        if not self.has_input():
            return None
        if offset is not None and self.type == FileType.DISK:
            self.seek(offset)
        try:
            count = os.readv(self.descriptor, (buffer,))
        except BlockingIOError:
            return None
        except OSError as error:
            raise windows_error(error) from error
        if not count and len(buffer) and self.type == FileType.PIPE:
            raise WinError(Error.BROKEN_PIPE)
        return count

    def write_from(self, data: bytes | memoryview, offset: int | None = None) -> int | None:
        if not self.writable:
            raise WinError(Error.ACCESS_DENIED)
        if offset is not None and self.type == FileType.DISK:
            self.seek(*((offset, os.SEEK_SET) if offset < 1 << 63 else (0, os.SEEK_END)))
        try:
            return os.write(self.descriptor, data)
        except BlockingIOError:
            return None
        except OSError as error:
            raise windows_error(error) from error

    def seek(self, offset: int, whence: int = 0) -> int:
        if self.type != FileType.DISK:
            return super().seek(offset, whence)
        if whence not in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END):
            raise WinError(Error.INVALID_PARAMETER)
        try:
            return os.lseek(self.descriptor, offset, whence)
        except (OSError, OverflowError):
            raise WinError(Error.NEGATIVE_SEEK) from None

    def size(self) -> int:
        return os.fstat(self.descriptor).st_size if self.type == FileType.DISK else super().size()

    def resize(self, size: int) -> None:
        if self.type != FileType.DISK or not self.writable:
            raise WinError(Error.ACCESS_DENIED)
        with host_errors():
            os.ftruncate(self.descriptor, size)

    def watch(self, queues: Set[str]) -> None:
        readable, writable = (self.progress if queue in queues else None for queue in (READING, WRITING))
        self.process.loop.watch(self.descriptor, readable=readable, writable=writable)

    def inherit(self, child: Process) -> File:
        return type(self)(child, self.descriptor)

    def close(self) -> None:
        super().close()
        os.close(self.descriptor)
