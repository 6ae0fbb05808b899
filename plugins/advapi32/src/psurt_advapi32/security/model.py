"""Security identifiers, access lists and descriptors as values. As parameters they are read from the guest."""

import re
import struct
from enum import IntEnum

import attrs

from psurt.sdk import BYTE, WORD, Memory, Pointer, Process, Struct, WinError, pack, pointer_to, sizeof
from psurt_advapi32.identity import DOMAIN, DOMAIN_SID, USER, USER_SID

SE_OWNER_DEFAULTED, SE_GROUP_DEFAULTED, SE_DACL_PRESENT, SE_DACL_DEFAULTED, SE_SACL_PRESENT, SE_SACL_DEFAULTED = (
    1 << bit for bit in range(6)
)
SE_SELF_RELATIVE = 0x8000
ACCESS_ALLOWED_ACE_TYPE, ACCESS_DENIED_ACE_TYPE, SYSTEM_AUDIT_ACE_TYPE = range(3)
ACL_REVISION, MOST_SUB_AUTHORITIES = 2, 15
USER_ACCOUNT, GROUP_ACCOUNT, ALIAS_ACCOUNT, WELL_KNOWN_ACCOUNT, LABEL_ACCOUNT = 1, 2, 4, 5, 10
_SID_TEXT = re.compile(r"S-1(-(0x[0-9a-f]{1,12}|[0-9]{1,15})){2,16}", re.IGNORECASE)


class SecurityError(IntEnum):
    NO_TOKEN = 1008
    NOT_ALL_ASSIGNED = 1300
    UNKNOWN_REVISION = 1305
    NO_SUCH_PRIVILEGE = 1313
    NONE_MAPPED = 1332
    INVALID_ACL = 1336
    INVALID_SID = 1337
    INVALID_SECURITY_DESCR = 1338
    ALLOTTED_SPACE_EXCEEDED = 1344
    GENERIC_NOT_MAPPED = 1360
    BAD_DESCRIPTOR_FORMAT = 1361


@attrs.frozen
class Sid:
    authority: int
    parts: tuple[int, ...]

    def __str__(self) -> str:
        authority = f"{self.authority:#014x}" if self.authority >> 32 else str(self.authority)
        return "-".join(("S-1", authority, *map(str, self.parts)))

    def __bytes__(self) -> bytes:
        count = len(self.parts)
        return bytes([1, count]) + self.authority.to_bytes(6, "big") + struct.pack(f"<{count}I", *self.parts)

    @classmethod
    def parse(cls, text: str) -> "Sid":
        """`S-1-5-18`, or a well-known one's two letters."""
        text = next((each.sid for each in ACCOUNTS if each.letters == text.upper() != ""), text)
        if not _SID_TEXT.fullmatch(text):
            raise WinError(SecurityError.INVALID_SID)
        authority, *parts = (int(each, 16 if "x" in each.lower() else 10) for each in text.split("-")[2:])
        return cls(authority & (1 << 48) - 1, tuple(min(part, 0xFFFF_FFFF) for part in parts))

    @classmethod
    def from_guest(cls, process: Process, value: int) -> "Sid":
        return cls.read(process.memory, value)

    @classmethod
    def read(cls, memory: Memory, address: int) -> "Sid":
        header = memory.read(address, 8) if memory.can_read(address, 8) else bytes(8)
        if header[0] != 1 or header[1] > MOST_SUB_AUTHORITIES:
            raise WinError(SecurityError.INVALID_SID)
        parts = struct.unpack(f"<{header[1]}I", memory.read(address + 8, 4 * header[1]))
        return cls(int.from_bytes(header[2:], "big"), parts)


@attrs.frozen
class Account:
    sid: str
    name: str
    domain: str = ""
    use: int = WELL_KNOWN_ACCOUNT
    #: Its `WELL_KNOWN_SID_TYPE`, and its abbreviation in descriptor strings.
    number: int | None = None
    letters: str = ""
    #: Whether the guest's token has it.
    held: bool = False


_NT, _BUILTIN, _LABEL = "NT AUTHORITY", "BUILTIN", "Mandatory Label"
ACCOUNTS = (
    Account(USER_SID, USER, DOMAIN, USER_ACCOUNT),
    Account(DOMAIN_SID + "-513", "None", DOMAIN, GROUP_ACCOUNT, held=True),
    Account("S-1-0-0", "NULL SID", number=0),
    Account("S-1-1-0", "Everyone", number=1, letters="WD", held=True),
    Account("S-1-2-0", "LOCAL", number=2, held=True),
    Account("S-1-3-0", "CREATOR OWNER", number=3, letters="CO"),
    Account("S-1-3-1", "CREATOR GROUP", number=4, letters="CG"),
    Account("S-1-3-4", "OWNER RIGHTS", number=71, letters="OW"),
    Account("S-1-5-2", "NETWORK", _NT, number=9, letters="NU"),
    Account("S-1-5-4", "INTERACTIVE", _NT, number=11, letters="IU", held=True),
    Account("S-1-5-6", "SERVICE", _NT, number=12, letters="SU"),
    Account("S-1-5-7", "ANONYMOUS LOGON", _NT, number=13, letters="AN"),
    Account("S-1-5-11", "Authenticated Users", _NT, number=17, letters="AU", held=True),
    Account("S-1-5-12", "RESTRICTED", _NT, number=18, letters="RC"),
    Account("S-1-5-18", "SYSTEM", _NT, number=22, letters="SY"),
    Account("S-1-5-19", "LOCAL SERVICE", _NT, number=23, letters="LS"),
    Account("S-1-5-20", "NETWORK SERVICE", _NT, number=24, letters="NS"),
    Account("S-1-5-32-544", "Administrators", _BUILTIN, ALIAS_ACCOUNT, 26, "BA", held=True),
    Account("S-1-5-32-545", "Users", _BUILTIN, ALIAS_ACCOUNT, 27, "BU", held=True),
    Account("S-1-5-32-546", "Guests", _BUILTIN, ALIAS_ACCOUNT, 28, "BG"),
    Account("S-1-5-32-547", "Power Users", _BUILTIN, ALIAS_ACCOUNT, 29, "PU"),
    Account("S-1-16-4096", "Low Mandatory Level", _LABEL, LABEL_ACCOUNT, 66, "LW"),
    Account("S-1-16-8192", "Medium Mandatory Level", _LABEL, LABEL_ACCOUNT, 67, "ME"),
    Account("S-1-16-12288", "High Mandatory Level", _LABEL, LABEL_ACCOUNT, 68, "HI"),
    Account("S-1-16-16384", "System Mandatory Level", _LABEL, LABEL_ACCOUNT, 69, "SI"),
)
OWN_USER, OWN_GROUP, EVERYONE, OWN_LEVEL = map(Sid.parse, (USER_SID, ACCOUNTS[1].sid, "WD", "HI"))
OWN_GROUPS = tuple(Sid.parse(each.sid) for each in ACCOUNTS if each.held)


def make_ace(kind: int, flags: int, mask: int, sid: Sid) -> bytes:
    return struct.pack("<BBHI", kind, flags & 0xFF, 8 + len(bytes(sid)), mask) + bytes(sid)


@attrs.frozen
class Acl:
    """`capacity` is its size in the guest, which may leave room after the entries."""

    entries: tuple[bytes, ...] = ()
    capacity: int = 0
    revision: int = ACL_REVISION

    @property
    def used(self) -> int:
        return 8 + sum(map(len, self.entries))

    def __bytes__(self) -> bytes:
        size = max(self.capacity, self.used)
        if size > 0xFFFF:
            raise WinError(SecurityError.ALLOTTED_SPACE_EXCEEDED)
        header = struct.pack("<BxHHxx", self.revision, size, len(self.entries))
        return (header + b"".join(self.entries)).ljust(size, b"\0")

    @classmethod
    def from_guest(cls, process: Process, value: int) -> "Acl":
        return cls.read(process.memory, value)

    @classmethod
    def read(cls, memory: Memory, address: int) -> "Acl":
        if not memory.can_read(address, 8):
            raise WinError(SecurityError.INVALID_ACL)
        revision, capacity, count = struct.unpack("<BxHHxx", memory.read(address, 8))
        entries, at = [], 8
        for _ in range(count):
            size = memory.u16(address + at + 2) if at + 4 <= capacity else 0
            if size < 4 or at + size > capacity:
                raise WinError(SecurityError.INVALID_ACL)
            entries.append(memory.read(address + at, size))
            at += size
        if not 2 <= revision <= 4 or capacity < 8:
            raise WinError(SecurityError.INVALID_ACL)
        return cls(tuple(entries), capacity, revision)


class SECURITY_DESCRIPTOR(Struct):
    Revision: BYTE
    Sbz1: BYTE
    Control: WORD
    Owner: Pointer
    Group: Pointer
    Sacl: Pointer
    Dacl: Pointer


PARTS = ("Owner", "Group", "Sacl", "Dacl")


def read_header(memory: Memory, address: int) -> SECURITY_DESCRIPTOR:
    """With addresses, even where the guest's has offsets. A list that is not present is null."""
    if not address:
        raise WinError(SecurityError.INVALID_SECURITY_DESCR)
    header = pointer_to(SECURITY_DESCRIPTOR, memory, address).read()
    if header.Revision != 1:
        raise WinError(SecurityError.UNKNOWN_REVISION)
    for part, present in zip(PARTS, (0, 0, SE_SACL_PRESENT, SE_DACL_PRESENT), strict=True):
        at = getattr(header, part) if header.Control & present == present else 0
        setattr(header, part, address + at if at and header.Control & SE_SELF_RELATIVE else at)
    return header


@attrs.frozen
class Descriptor:
    control: int = 0
    owner: Sid | None = None
    group: Sid | None = None
    sacl: Acl | None = None
    dacl: Acl | None = None

    @property
    def parts(self) -> list[bytes]:
        """In the order of `PARTS`."""
        return [bytes(part) if part else b"" for part in (self.owner, self.group, self.sacl, self.dacl)]

    def __bytes__(self) -> bytes:
        """The self-relative form."""
        header, body = SECURITY_DESCRIPTOR(Revision=1, Control=self.control | SE_SELF_RELATIVE), b""
        for name, data in zip(PARTS, self.parts, strict=True):
            setattr(header, name, sizeof(SECURITY_DESCRIPTOR) + len(body) if data else 0)
            body += data
        return pack(header) + body

    @classmethod
    def from_guest(cls, process: Process, value: int) -> "Descriptor":
        header = read_header(process.memory, value)
        owner, group = (Sid.read(process.memory, at) if at else None for at in (header.Owner, header.Group))
        sacl, dacl = (Acl.read(process.memory, at) if at else None for at in (header.Sacl, header.Dacl))
        return cls(header.Control, owner, group, sacl, dacl)

    def rights_of_user(self, everything: int) -> int:
        """What the guest's account may do to an object that has this descriptor."""
        if self.dacl is None:
            return everything
        own = {bytes(sid) for sid in (OWN_USER, *OWN_GROUPS)}
        read_control_and_write_dac = 0x6_0000
        allowed, denied = read_control_and_write_dac if self.owner and bytes(self.owner) in own else 0, 0
        inherit_only = 8
        for entry in self.dacl.entries:
            if entry[8:] in own and not entry[1] & inherit_only:
                mask = int.from_bytes(entry[4:8], "little")
                allowed |= mask & ~denied if entry[0] == ACCESS_ALLOWED_ACE_TYPE else 0
                denied |= mask if entry[0] == ACCESS_DENIED_ACE_TYPE else 0
        return allowed
