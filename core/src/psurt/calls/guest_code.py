"""Compiled guest code, as `psurt plugins build` stores it beside its source."""

import base64
import json
import struct
from collections.abc import Callable
from pathlib import Path

import attrs

from psurt.errors import PsurtError

FILE_NAME = "built.json"
FORMAT = 1
CODE, DATA = "@code", "@data"
#: Room for a stub that falls into its function. A jump from another page costs as much as a call.
PADDING = 17


@attrs.frozen
class Prototype:
    parameters: list[tuple[str, int, bool]]  # name, words, and whether it is a pointer
    calling: str
    result: str  # as in `Result.kind`


@attrs.frozen(eq=False)
class GuestCode:
    code: bytes
    data: bytes
    zeroed: int  # bytes that follow the data
    symbols: dict[str, tuple[str, int]]  # name to section and offset
    exports: list[str]
    prototypes: dict[str, Prototype]  # of the exports that are C functions with a fixed argument list
    relocations: list[tuple[str, int, bool, str]]  # section, offset, whether it is relative, target
    padded: frozenset[str]  # the functions that have `PADDING` spare bytes before them

    @classmethod
    def load(cls, folder: Path) -> "GuestCode":
        try:
            stored = json.loads((folder / FILE_NAME).read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError(f"its format is {stored['format']}")
        except (OSError, ValueError, KeyError) as error:
            raise PsurtError(
                f"the guest code in {folder} cannot be used ({error}). Run `psurt plugins build {folder}`."
            ) from error
        return cls(
            base64.b64decode("".join(stored["code"])),
            base64.b64decode("".join(stored["data"])),
            stored["zeroed"],
            stored["symbols"],
            stored["exports"],
            {name: Prototype(*fields) for name, fields in stored["prototypes"].items()},
            stored["relocations"],
            frozenset(stored.get("padded", ())),
        )

    def link(self, bases: dict[str, int], resolve: Callable[[str], int]) -> tuple[bytes, bytes]:
        """The code and data for these sections' addresses. `resolve` finds what they refer to."""
        sections = {CODE: bytearray(self.code), DATA: bytearray(self.data)}
        known = dict(bases)
        for section, offset, relative, target in self.relocations:
            if target not in known:
                known[target] = resolve(target)
            value = struct.unpack_from("<I", sections[section], offset)[0] + known[target]
            value -= bases[section] + offset + 4 if relative else 0
            struct.pack_into("<I", sections[section], offset, value & 0xFFFF_FFFF)
        return bytes(sections[CODE]), bytes(sections[DATA])
