"""The tree of blocks that a version resource is."""

import struct
from collections.abc import Iterator

import attrs

from psurt.sdk import Charset

UTF16 = Charset(wide=True)
_HEADER = struct.Struct("<HHH")
_SIGNATURE, _VOS_NT_WINDOWS32, _VFT_DLL = 0xFEEF_04BD, 0x4_0004, 2


def _aligned(offset: int) -> int:
    return offset + 3 & ~3


@attrs.frozen
class Block:
    """Positions are offsets into `data`, the whole resource."""

    data: bytes
    key: str
    is_text: bool
    value_at: int
    #: In characters if it is text.
    value_length: int
    end: int

    @classmethod
    def at(cls, data: bytes, start: int = 0) -> "Block | None":
        if start + _HEADER.size > len(data):
            return None
        size, value_length, kind = _HEADER.unpack_from(data, start)
        end, key_at = min(start + size, len(data)), start + _HEADER.size
        key_end = next((at for at in range(key_at, end - 1, 2) if data[at : at + 2] == b"\0\0"), None)
        if key_end is None:
            return None
        return cls(
            data, UTF16.decode(data[key_at:key_end]), kind == 1, min(_aligned(key_end + 2), end), value_length, end
        )

    @property
    def text(self) -> str:
        return UTF16.decode(self.data[self.value_at : self.value_at + (self.end - self.value_at & ~1)]).partition("\0")[
            0
        ]

    def children(self) -> Iterator["Block"]:
        at = _aligned(self.value_at + self.value_length * (2 if self.is_text else 1))
        while at < self.end and (child := Block.at(self.data, at)):
            yield child
            at = _aligned(child.end)

    def find(self, path: str) -> "Block | None":
        block: Block | None = self
        for key in filter(None, path.upper().split("\\")):
            block = block and next((child for child in block.children() if child.key.upper() == key), None)
        return block


def _block(key: str, value: str | bytes, *children: bytes) -> bytes:
    data = UTF16.terminated(value) if isinstance(value, str) and value else value or b""
    body = bytes(_HEADER.size) + UTF16.terminated(key)
    for piece in (data, *children):
        body = body.ljust(_aligned(len(body)), b"\0") + piece
    is_text = isinstance(value, str)
    return _HEADER.pack(len(body), len(data) >> is_text, is_text) + body[_HEADER.size :]


def system_resource(file_name: str) -> bytes:
    """What a plugin's DLL says of itself: that it belongs to Windows 7 SP1's API, and comes from psurt."""
    high, low, text = 6 << 16 | 1, 7601 << 16 | 17514, "6.1.7601.17514"
    fixed = struct.pack(
        "<13I", _SIGNATURE, 0x1_0000, high, low, high, low, 0x3F, 0, _VOS_NT_WINDOWS32, _VFT_DLL, 0, 0, 0
    )
    strings = {
        "CompanyName": "psurt",
        "FileDescription": file_name,
        "FileVersion": text,
        "InternalName": file_name,
        "OriginalFilename": file_name,
        "ProductName": "psurt",
        "ProductVersion": text,
    }
    table = _block("040904B0", "", *(_block(key, value) for key, value in strings.items()))
    translation = _block("Translation", struct.pack("<HH", 0x409, 1200))
    return _block("VS_VERSION_INFO", fixed, _block("StringFileInfo", "", table), _block("VarFileInfo", "", translation))
