"""The declaration that every module of this package adds its exports to, and the string that most of them take."""

from functools import cached_property

from psurt.sdk import Charset, Dll, Error, Memory, Process, WinError

shlwapi = Dll("shlwapi")
MAX_PATH = 260


class Text:
    """A string parameter that is pointed into or changed where it lies. A null one fails the call.

    It is decoded first, since the second byte of a double-byte character can be a backslash's.
    """

    def __init__(self, memory: Memory, charset: Charset, address: int) -> None:
        self._memory = memory
        self.charset = charset
        self.address = address

    @classmethod
    def from_guest(cls, process: Process, value: int, charset: Charset) -> "Text":
        if not value:
            raise WinError(Error.INVALID_PARAMETER)
        return cls(process.memory, charset, value)

    @cached_property
    def text(self) -> str:
        return self.charset.read(self._memory, self.address)

    def at(self, index: int) -> int:
        """The address of that character, or null for a negative index."""
        return 0 if index < 0 else self.address + len(self.charset.encode(self.text[:index]))

    def write(self, text: str, capacity: int | None = None) -> int:
        """Replaces the string, and returns its address."""
        self.charset.write(self._memory, self.address, text, capacity)
        return self.address

    def cut(self, index: int) -> bool:
        """Ends the string there, and returns whether that shortened it."""
        if shorter := 0 <= index < len(self.text):
            self._memory.fill(self.at(index), self.charset.unit)
        return shorter
