"""Security descriptors written as text, such as `D:(A;;GA;;;WD)`."""

import re

from psurt.sdk import Error, WinError
from psurt_advapi32.security.model import (
    SE_DACL_PRESENT,
    SE_SACL_PRESENT,
    Acl,
    Descriptor,
    SecurityError,
    Sid,
    make_ace,
)

_SECTION = re.compile(r"([OGDS]):")
_LIST = re.compile(r"((?:P|AR|AI|NO_ACCESS_CONTROL)*)((?:\([^()]*\))*)")
_ENTRY = re.compile(r"(\w+);(\w*);(\w*);;;([\w-]+)")
_TYPES = {"A": 0, "D": 1, "AU": 2, "AL": 3, "ML": 0x11}
_FLAGS = {"OI": 1, "CI": 2, "NP": 4, "IO": 8, "ID": 0x10, "SA": 0x40, "FA": 0x80}
_RIGHTS = {
    **{name: 1 << bit for bit, name in enumerate("CC DC LC SW RP WP DT LO CR".split())},
    **{name: 1 << bit for bit, name in enumerate("SD RC WD WO".split(), 16)},
    **{name: 1 << bit for bit, name in enumerate("GA GX GW GR".split(), 28)},
    **{name: 1 << bit for bit, name in enumerate("NW NR NX".split())},
    "FA": 0x1F_01FF,
    "FR": 0x12_0089,
    "FW": 0x12_0116,
    "FX": 0x12_00A0,
    "KA": 0xF_003F,
    "KR": 0x2_0019,
    "KW": 0x2_0006,
    "KX": 0x2_0019,
}
# A system list's bits are one place higher.
_DACL_CONTROLS = {"AR": 0x100, "AI": 0x400, "P": 0x1000}


def _bits(text: str, names: dict[str, int]) -> int:
    if re.fullmatch(r"0X[0-9A-F]{1,8}|[1-9][0-9]{0,8}", text):
        return int(text, 0)
    pairs = {text[at : at + 2] for at in range(0, len(text), 2)}
    if not pairs <= names.keys():
        raise WinError(SecurityError.INVALID_ACL)
    bits = 0
    for pair in pairs:
        bits |= names[pair]
    return bits


def _list(text: str) -> tuple[Acl | None, int]:
    """With its control bits."""
    match = _LIST.fullmatch(text)
    if match is None:
        raise WinError(SecurityError.INVALID_ACL)
    entries = []
    for each in re.findall(r"\((.*?)\)", match[2]):
        fields = _ENTRY.fullmatch(each)
        if fields is None or fields[1] not in _TYPES:
            raise WinError(SecurityError.INVALID_ACL)
        entries.append(
            make_ace(_TYPES[fields[1]], _bits(fields[2], _FLAGS), _bits(fields[3], _RIGHTS), Sid.parse(fields[4]))
        )
    control = sum(bit for name, bit in _DACL_CONTROLS.items() if name in match[1])
    return None if "NO_ACCESS_CONTROL" in match[1] else Acl(tuple(entries)), control


def parse_descriptor(text: str) -> Descriptor:
    before, *pieces = _SECTION.split(text.replace(" ", "").upper())
    if before:
        raise WinError(Error.INVALID_PARAMETER)
    sections = dict(zip(pieces[::2], pieces[1::2], strict=True))
    owner, group = (Sid.parse(sections[letter]) if letter in sections else None for letter in "OG")
    (sacl, system), (dacl, control) = (_list(sections[letter]) if letter in sections else (None, 0) for letter in "SD")
    control |= system << 1 | SE_SACL_PRESENT * ("S" in sections) | SE_DACL_PRESENT * ("D" in sections)
    return Descriptor(control, owner, group, sacl, dacl)
