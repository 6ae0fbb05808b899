"""The code page of file names, which `SetFileApisToOEM` can make differ from that of other text."""

from psurt.sdk import Charset, Process, Service, TextBuffer


class FileNames(Service):
    """`GuestPath` parameters find it by name. Other names pass through `taken` and `given`."""

    name = "file names"

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.charset = process.ansi
        self.is_ansi = True

    def taken(self, text: str, charset: Charset) -> str:
        """What the guest meant by a name that was decoded as ordinary text."""
        return text if charset.wide or charset == self.charset else self.charset.decode(charset.encode(text))

    def given(self, text: str, charset: Charset) -> str:
        """The ordinary text that is stored as this name should be."""
        return text if charset.wide or charset == self.charset else charset.decode(self.charset.encode(text))

    def answer(self, buffer: TextBuffer, text: str) -> int:
        return buffer.write_or_measure(self.given(text, buffer.charset))
