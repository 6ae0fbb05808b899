"""Absolute Windows paths."""

import re
import unicodedata
from typing import TYPE_CHECKING, ClassVar

import attrs

from psurt.codes import Error
from psurt.errors import WinError
from psurt.text import Charset

if TYPE_CHECKING:
    from psurt.process import Process

DEVICES = "\\\\."
_DEVICE_NAME = re.compile(r"(CON|PRN|AUX|NUL|COM[1-9]|LPT[1-9]|CONIN\$|CONOUT\$) *([.:].*)?", re.IGNORECASE)
_DRIVE = re.compile(r"[A-Za-z]:")


def fold(name: str) -> str:
    """The form in which names are compared: one case, and one Unicode normal form."""
    if name.isascii():
        return name.upper()
    composed = unicodedata.normalize("NFC", name)
    return "".join(upper if len(upper := letter.upper()) == 1 else letter for letter in composed)


@attrs.frozen
class GuestPath:
    """A path with no `.` or `..` in it. Paths are equal when Windows would take them to be.

    As a parameter it is a string, resolved against the current directory.
    """

    shown_in_traces: ClassVar[bool] = True

    #: `C:`, `\\server\share`, or `DEVICES`.
    root: str = attrs.field(eq=False)
    parts: tuple[str, ...] = attrs.field(default=(), eq=False)
    #: Text that is the same for equal paths.
    key: str = attrs.field(init=False, repr=False)

    @key.default
    def _fold_whole(self) -> str:
        return fold("\\".join((self.root, *self.parts)))

    def __str__(self) -> str:
        return "\\".join((self.root, *(self.parts or ("",))))

    def __truediv__(self, name: str) -> "GuestPath":
        return GuestPath(self.root, (*self.parts, name))

    @staticmethod
    def fold(name: str) -> str:
        """The form in which names are compared."""
        return fold(name)

    @property
    def name(self) -> str:
        return self.parts[-1] if self.parts else ""

    @property
    def parent(self) -> "GuestPath":
        return GuestPath(self.root, self.parts[:-1])

    @property
    def device(self) -> str | None:
        """The upper-case name of the device that it stands for, such as `NUL`."""
        return "\\".join(self.parts).upper() if self.root == DEVICES else None

    def is_within(self, folder: "GuestPath") -> bool:
        return (self.key + "\\").startswith(folder.key + "\\")

    def resolve(self, text: str) -> "GuestPath":
        """What `text` means when this is the current directory, as by `GetFullPathName`."""
        if not text.strip(" "):
            raise WinError(Error.PATH_NOT_FOUND)
        text = text.replace("/", "\\")
        if text[:4] in ("\\\\?\\", "\\\\.\\", "\\??\\"):
            text = text[4:]
            if text[:4].upper() == "UNC\\":
                text = "\\" + text[3:]
            elif not (_DRIVE.match(text) and text[2:3] == "\\"):
                return GuestPath(DEVICES, tuple(text.split("\\")))
        root, parts, names = self.root, list(self.parts), text.split("\\")
        if text.startswith("\\\\"):
            root, parts, names = "\\".join(names[:4]), [], names[4:]
        elif _DRIVE.match(text):
            if text[2:3] == "\\" or fold(text[:2]) != fold(root):
                root, parts = text[:2], []
            names[0] = names[0][2:]
        elif text.startswith("\\"):
            parts = []
        if names and (device := _DEVICE_NAME.fullmatch(names[-1])):
            return GuestPath(DEVICES, (device[1],))
        for index, name in enumerate(names, 1):
            if name == "..":
                del parts[-1:]
            elif name := name.rstrip(". " if index == len(names) else "."):
                parts.append(name)
        return GuestPath(root, tuple(parts))

    @classmethod
    def parse(cls, text: str) -> "GuestPath":
        return cls("C:").resolve(text)

    @classmethod
    def from_guest(cls, process: "Process", value: int, charset: Charset) -> "GuestPath":
        if not value:
            raise WinError(Error.PATH_NOT_FOUND)
        if not charset.wide and (names := process.find("file names")):  # a plugin may give them their own code page
            charset = names.charset
        # Decoding comes first, since a double-byte character may end in a backslash's byte.
        return process.path(charset.read(process.memory, value))
