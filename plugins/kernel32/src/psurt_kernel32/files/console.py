"""The console. Its screen and keyboard are psurt's terminal, if that has one."""

import codecs
import contextlib
import os
import re
import select
import sys
import termios
from collections import deque
from collections.abc import Sequence, Set
from typing import Any, NamedTuple

from psurt.sdk import Charset, Error, Process, Run, RunService, Thread, WinError
from psurt_kernel32.api.text import Locales
from psurt_kernel32.files.base import READING, File, FileType
from psurt_kernel32.files.screen import PLAIN, Screen, colours

PROCESSED_INPUT, LINE_INPUT, ECHO_INPUT = 1, 2, 4
_INPUT_MODE = 0x1F7
_DEFAULT_SIZE = 80, 25
_LOCAL_FLAGS, _CONTROL_CHARACTERS = 3, 6  # in termios' list
_TYPED = re.compile(r"\x1b[\[O][0-?]*[@-~]|.", re.DOTALL)
_NAMED_KEYS = {
    "A": 0x26,
    "B": 0x28,
    "C": 0x27,
    "D": 0x25,
    "H": 0x24,
    "F": 0x23,
    "2~": 0x2D,
    "3~": 0x2E,
    "5~": 0x21,
    "6~": 0x22,
}


class Key(NamedTuple):
    code: int  # VK_*
    character: str  # empty for a key such as an arrow
    down: bool = True


def _key_for(typed: str) -> Key:
    if len(typed) > 1:
        return Key(_NAMED_KEYS.get(typed[2:], 0), "")
    character = {"\n": "\r", "\x7f": "\b"}.get(typed, typed)
    is_own_code = character in "\r\b\t\x1b " or (character.isascii() and character.isalnum())
    return Key(ord(character.upper()) if is_own_code else 0, character)


def _in_background(terminal: int) -> bool:
    """The host stops a background job that reads or sets its terminal."""
    try:
        return os.tcgetpgrp(terminal) not in (0, os.getpgrp())
    except OSError:  # not the controlling terminal
        return False


class Console(RunService):
    """All of a run's processes share it. Without a terminal its text goes to standard error, and no key is pressed."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.keyboard: int | None = None
        self.display: int | None = None
        self.input_mode = _INPUT_MODE
        self.keys: deque[Key] = deque()
        self.title: str | None = None
        self.code_pages: dict[str, int] = {}
        self._active: Screen | None = None
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._saved: list[Any] | None = None
        self._flags: int | None = None

    def connect(self, streams: Sequence[int]) -> None:
        """Takes what terminals there are among the host's input, output and error."""
        for index, descriptor in enumerate(streams):
            if os.isatty(descriptor):
                if index == 0:
                    self.keyboard = descriptor
                elif self.display is None:
                    self.display = descriptor

    @property
    def active(self) -> Screen:
        if self._active is None:
            self._active = self.new_screen()
        return self._active

    def new_screen(self) -> Screen:
        size = (0, 0) if self.display is None else os.get_terminal_size(self.display)
        return Screen(*(min(each, 1000) for each in (size if all(size) else _DEFAULT_SIZE)))

    def activate(self, screen: Screen) -> None:
        if screen is not self.active:
            self._active = screen
            self.show(screen, "\x1b[H" + screen.repaint())

    def show(self, screen: Screen, output: str, *, is_text: bool = False) -> None:
        if screen is self.active and (is_text or self.display is not None):
            data = output.encode(errors="replace")
            with contextlib.suppress(OSError):  # the terminal has gone
                while data:
                    data = data[os.write(sys.stderr.fileno() if self.display is None else self.display, data) :]

    def charset(self, process: Process, direction: str) -> Charset:
        return Charset(self.code_pages.get(direction) or process.service(Locales).oem_code_page)

    def listen(self, mode: int) -> bool:
        """Has the terminal edit and echo lines as `mode` says, and takes what was typed. False at the input's end."""
        if self.keyboard is None or _in_background(self.keyboard):
            return False
        try:
            self._set_terminal(self.keyboard, mode)
            if not select.select([self.keyboard], [], [], 0)[0]:
                return True
            data = os.read(self.keyboard, 4096)
        except (OSError, termios.error):
            return False
        self.keys.extend(map(_key_for, _TYPED.findall(self._decoder.decode(data))))
        return bool(data)

    def close(self) -> None:
        if self._saved and self.keyboard is not None:
            with contextlib.suppress(termios.error):
                termios.tcsetattr(self.keyboard, termios.TCSANOW, self._saved)
        if screen := self._active:
            self.show(screen, colours(PLAIN) * (screen.attributes != PLAIN) + "\x1b[?25h" * (not screen.cursor_visible))

    def _set_terminal(self, terminal: int, mode: int) -> None:
        """Ctrl-C stays psurt's in every mode, so that the player can always end the run."""
        flags = termios.ICANON * bool(mode & LINE_INPUT) | termios.ECHO * bool(mode & ECHO_INPUT)
        if flags == self._flags:
            return
        self._saved = self._saved or termios.tcgetattr(terminal)
        state: list[Any] = [*self._saved[:_CONTROL_CHARACTERS], list(self._saved[_CONTROL_CHARACTERS])]
        state[_LOCAL_FLAGS] = state[_LOCAL_FLAGS] & ~(termios.ICANON | termios.ECHO) | flags
        if not mode & LINE_INPUT:
            state[_CONTROL_CHARACTERS][termios.VMIN], state[_CONTROL_CHARACTERS][termios.VTIME] = 1, 0
        termios.tcsetattr(terminal, termios.TCSANOW, state)
        self._flags = flags


class ConsoleFile(File):
    type = FileType.CHAR
    is_terminal = True

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.console = process.service(Console)

    def __str__(self) -> str:
        return "the console"


class ConsoleOutput(ConsoleFile):
    readable = False

    def __init__(self, process: Process, screen: Screen | None = None) -> None:
        super().__init__(process)
        self.screen = screen or self.console.active
        self._partial = b""

    def show(self, output: str) -> None:
        self.console.show(self.screen, output)

    def write_text(self, text: str) -> None:
        self.console.show(self.screen, self.screen.write(text), is_text=True)

    def write_from(self, data: bytes | memoryview, offset: int | None = None) -> int:
        """A character may be split between two writes."""
        charset, whole = self.console.charset(self.process, "output"), self._partial + data
        try:
            text, self._partial = charset.decode(whole, "strict"), b""
        except UnicodeDecodeError as error:
            cut = (
                error.start
                if error.end == len(whole) and error.reason.startswith(("incomplete", "unexpected end"))
                else len(whole)
            )
            text, self._partial = charset.decode(whole[:cut]), whole[cut:]
        self.write_text(text)
        return len(data)

    def read_into(self, buffer: memoryview, offset: int | None = None) -> int:
        raise WinError(Error.INVALID_HANDLE)

    def inherit(self, child: Process) -> File:
        return ConsoleOutput(child, self.screen)


class ConsoleInput(ConsoleFile):
    writable = False

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._unread = b""
        self._watched: int | None = None
        self._queued = False

    def read_into(self, buffer: memoryview, offset: int | None = None) -> int | None:
        return self.read_text(buffer, self.console.charset(self.process, "input"))

    def read_text(self, buffer: memoryview, charset: Charset) -> int | None:
        """A line, or whatever has been typed if line input is off."""
        console = self.console
        if not self._unread:
            more = console.listen(console.input_mode)
            by_line = console.input_mode & LINE_INPUT
            if by_line and more and not any(key.down and key.character == "\r" for key in console.keys):
                return None
            text = ""
            while console.keys and not (by_line and text.endswith("\r")):
                key = console.keys.popleft()
                text += key.character * key.down
            if more and not text:
                return None
            self._unread = charset.encode(text.replace("\r", "\r\n") if by_line else text)
        count = min(len(buffer), len(self._unread))
        buffer[:count], self._unread = self._unread[:count], self._unread[count:]
        return count

    def write_from(self, data: bytes | memoryview, offset: int | None = None) -> int:
        raise WinError(Error.INVALID_HANDLE)

    def waiting_keys(self) -> deque[Key]:
        """Asking for single keys takes the terminal out of line mode until the next line is read."""
        self.console.listen(0)
        return self.console.keys

    def is_signalled(self, thread: Thread) -> bool:
        signalled = bool(self.waiting_keys())
        if not signalled:
            self._watch(True)
        return signalled

    def watch(self, queues: Set[str]) -> None:
        self._queued = READING in queues
        self._watch(self._queued or bool(self.waits))

    def inherit(self, child: Process) -> File:
        return ConsoleInput(child)

    def close(self) -> None:
        super().close()
        self._watch(False)

    def wake_readers(self) -> None:
        if not self._queued and not self.console.listen(0):
            self._watch(False)
            return
        self.progress()
        self.notify()

    def _watch(self, wanted: bool) -> None:
        """Through a descriptor of its own, since the loop keeps one callback for each."""
        if wanted and self._watched is None and self.console.keyboard is not None:
            self._watched = os.dup(self.console.keyboard)
            self.process.loop.watch(self._watched, readable=self.wake_readers)
        elif not wanted and self._watched is not None:
            self.process.loop.watch(self._watched)
            os.close(self._watched)
            self._watched = None
