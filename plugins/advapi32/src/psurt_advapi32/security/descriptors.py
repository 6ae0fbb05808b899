"""Building and reading access lists and security descriptors in guest memory."""

import attrs

from psurt.sdk import (
    DWORD,
    ULONGLONG,
    WORD,
    Charset,
    Error,
    Memory,
    Pointer,
    Process,
    Ptr,
    ReturnsCode,
    Struct,
    Thread,
    WinError,
    pack,
    pointer_to,
)
from psurt_advapi32.dll import advapi32
from psurt_advapi32.security.model import (
    ACCESS_ALLOWED_ACE_TYPE,
    ACCESS_DENIED_ACE_TYPE,
    OWN_USER,
    SE_DACL_DEFAULTED,
    SE_DACL_PRESENT,
    SE_GROUP_DEFAULTED,
    SE_OWNER_DEFAULTED,
    SE_SACL_DEFAULTED,
    SE_SACL_PRESENT,
    SE_SELF_RELATIVE,
    SECURITY_DESCRIPTOR,
    Acl,
    Descriptor,
    SecurityError,
    Sid,
    make_ace,
    read_header,
)
from psurt_advapi32.security.sddl import parse_descriptor
from psurt_advapi32.security.sids import account_named, write_sized
from psurt_advapi32.security.tokens import Token
from psurt_kernel32.api.system import GlobalMemory

GRANT_ACCESS, SET_ACCESS, DENY_ACCESS, REVOKE_ACCESS = range(1, 5)
TRUSTEE_IS_SID, TRUSTEE_IS_NAME = range(2)
ACL_REVISION_INFORMATION, ACL_SIZE_INFORMATION = 1, 2
MAXIMUM_ALLOWED = 0x200_0000
_INHERITANCE_CONTROLS = 0x3F00
_GENERIC_RIGHTS = 0xF000_0000


class GENERIC_MAPPING(Struct):
    GenericRead: DWORD
    GenericWrite: DWORD
    GenericExecute: DWORD
    GenericAll: DWORD


class TRUSTEE(Struct):
    pMultipleTrustee: Pointer
    MultipleTrusteeOperation: DWORD
    TrusteeForm: DWORD
    TrusteeType: DWORD
    ptstrName: Pointer


class EXPLICIT_ACCESS(Struct):
    grfAccessPermissions: DWORD
    grfAccessMode: DWORD
    grfInheritance: DWORD
    Trustee: TRUSTEE


@advapi32.export()
def InitializeAcl(memory: Memory, acl: Pointer, size: DWORD, revision: DWORD) -> None:
    if not (8 <= size <= 0xFFFF and 2 <= revision <= 4):
        raise WinError(Error.INSUFFICIENT_BUFFER if size < 8 else Error.INVALID_PARAMETER)
    memory.write(acl, bytes(Acl((), size, revision)))


@advapi32.export()
def IsValidAcl(acl: Acl) -> None:
    """Reading the argument is the check."""


def _splice(memory: Memory, address: int, start: int, removed: int, *added: bytes) -> None:
    acl = Acl.read(memory, address)
    if removed and start >= len(acl.entries):
        raise WinError(Error.INVALID_PARAMETER)
    acl = attrs.evolve(acl, entries=(*acl.entries[:start], *added, *acl.entries[start + removed :]))
    if acl.used > acl.capacity:
        raise WinError(SecurityError.ALLOTTED_SPACE_EXCEEDED)
    memory.write(address, bytes(acl))


@advapi32.export()
def AddAccessAllowedAceEx(memory: Memory, acl: Pointer, revision: DWORD, flags: DWORD, mask: DWORD, sid: Sid) -> None:
    _splice(memory, acl, 0xFFFF, 0, make_ace(ACCESS_ALLOWED_ACE_TYPE, flags, mask, sid))


@advapi32.export()
def AddAccessDeniedAceEx(memory: Memory, acl: Pointer, revision: DWORD, flags: DWORD, mask: DWORD, sid: Sid) -> None:
    _splice(memory, acl, 0xFFFF, 0, make_ace(ACCESS_DENIED_ACE_TYPE, flags, mask, sid))


@advapi32.export()
def AddAccessAllowedAce(memory: Memory, acl: Pointer, revision: DWORD, mask: DWORD, sid: Sid) -> None:
    AddAccessAllowedAceEx(memory, acl, revision, 0, mask, sid)


@advapi32.export()
def AddAccessDeniedAce(memory: Memory, acl: Pointer, revision: DWORD, mask: DWORD, sid: Sid) -> None:
    AddAccessDeniedAceEx(memory, acl, revision, 0, mask, sid)


@advapi32.export()
def AddAce(memory: Memory, acl: Pointer, revision: DWORD, index: DWORD, entries: Pointer, size: DWORD) -> None:
    added, end = [], entries + min(size, 0xFFFF)
    while entries < end:
        length = memory.u16(entries + 2)
        if not 4 <= length <= end - entries:
            raise WinError(Error.INVALID_PARAMETER)
        added.append(memory.read(entries, length))
        entries += length
    _splice(memory, acl, index, 0, *added)


@advapi32.export()
def DeleteAce(memory: Memory, acl: Pointer, index: DWORD) -> None:
    _splice(memory, acl, index, 1)


@advapi32.export()
def GetAce(memory: Memory, acl: Pointer, index: DWORD, result: Ptr[Pointer]) -> None:
    entries = Acl.read(memory, acl).entries
    if index >= len(entries):
        raise WinError(Error.INVALID_PARAMETER)
    result.write(acl + Acl(entries[:index]).used)


@advapi32.export()
def GetAclInformation(acl: Acl, result: Ptr[DWORD], size: DWORD, kind: DWORD) -> None:
    sizes = [len(acl.entries), acl.used, acl.capacity - acl.used]
    words = {ACL_REVISION_INFORMATION: [acl.revision], ACL_SIZE_INFORMATION: sizes}.get(kind)
    if words is None or size < 4 * len(words):
        raise WinError(Error.INSUFFICIENT_BUFFER if words else Error.INVALID_PARAMETER)
    for index, word in enumerate(words):
        result[index].write(word)


def _trustee(memory: Memory, charset: Charset, trustee: TRUSTEE) -> Sid:
    if trustee.TrusteeForm == TRUSTEE_IS_SID:
        return Sid.read(memory, trustee.ptstrName)
    if trustee.TrusteeForm != TRUSTEE_IS_NAME:
        raise WinError(Error.INVALID_PARAMETER)
    name = charset.read(memory, trustee.ptstrName)
    return OWN_USER if name == "CURRENT_USER" else Sid.parse(account_named(name).sid)


@advapi32.export(text_variants=True, errors=ReturnsCode())
def SetEntriesInAcl(
    memory: Memory,
    charset: Charset,
    blocks: GlobalMemory,
    count: DWORD,
    wanted: Ptr[EXPLICIT_ACCESS],
    old: Acl | None,
    result: Ptr[Pointer],
) -> None:
    entries = list(old.entries) if old else []
    for each in wanted.read_array(count):
        sid, mode = _trustee(memory, charset, each.Trustee), each.grfAccessMode
        if mode in (SET_ACCESS, REVOKE_ACCESS):
            entries = [entry for entry in entries if entry[8:] != bytes(sid)]
        if mode in (GRANT_ACCESS, SET_ACCESS, DENY_ACCESS):
            kind = ACCESS_DENIED_ACE_TYPE if mode == DENY_ACCESS else ACCESS_ALLOWED_ACE_TYPE
            entries.append(make_ace(kind, each.grfInheritance, each.grfAccessPermissions, sid))
    entries.sort(key=lambda entry: entry[0] != ACCESS_DENIED_ACE_TYPE)
    result.write(blocks.store(bytes(Acl(tuple(entries)))) if count or old else 0)


@advapi32.export(text_variants=True)
def BuildExplicitAccessWithName(
    result: Ptr[EXPLICIT_ACCESS], name: Pointer, mask: DWORD, mode: DWORD, inheritance: DWORD
) -> None:
    result.write(EXPLICIT_ACCESS(mask, mode, inheritance, TRUSTEE(TrusteeForm=TRUSTEE_IS_NAME, ptstrName=name)))


@advapi32.export(text_variants=True)
def BuildTrusteeWithSid(result: Ptr[TRUSTEE], sid: Pointer) -> None:
    result.write(TRUSTEE(TrusteeForm=TRUSTEE_IS_SID, ptstrName=sid))


@advapi32.export()
def InitializeSecurityDescriptor(descriptor: Ptr[SECURITY_DESCRIPTOR], revision: DWORD) -> None:
    if revision != 1:
        raise WinError(SecurityError.UNKNOWN_REVISION)
    descriptor.write(SECURITY_DESCRIPTOR(Revision=1))


@advapi32.export()
def IsValidSecurityDescriptor(process: Process, address: Pointer) -> None:
    try:
        Descriptor.from_guest(process, address)
    except WinError:
        raise WinError(SecurityError.INVALID_SECURITY_DESCR) from None


@advapi32.export()
def GetSecurityDescriptorLength(descriptor: Descriptor) -> DWORD:
    return len(bytes(descriptor))


@advapi32.export()
def GetSecurityDescriptorControl(memory: Memory, descriptor: Pointer, control: Ptr[WORD], revision: Ptr[DWORD]) -> None:
    revision.write(memory.u16(descriptor) & 0xFF)
    control.write(read_header(memory, descriptor).Control)


@advapi32.export()
def SetSecurityDescriptorControl(memory: Memory, descriptor: Pointer, mask: WORD, bits: WORD) -> None:
    if (mask | bits) & ~_INHERITANCE_CONTROLS:
        raise WinError(Error.INVALID_PARAMETER)
    memory.set_u16(descriptor + 2, read_header(memory, descriptor).Control & ~mask | bits & mask)


def _set_part(memory: Memory, address: int, part: str, value: int, flags: dict[int, bool]) -> None:
    header = read_header(memory, address)
    if header.Control & SE_SELF_RELATIVE:
        raise WinError(SecurityError.INVALID_SECURITY_DESCR)
    setattr(header, part, value)
    header.Control = header.Control & ~sum(flags) | sum(bit for bit, is_set in flags.items() if is_set)
    pointer_to(SECURITY_DESCRIPTOR, memory, address).write(header)


@advapi32.export()
def SetSecurityDescriptorOwner(memory: Memory, descriptor: Pointer, sid: Pointer, defaulted: bool) -> None:
    _set_part(memory, descriptor, "Owner", sid, {SE_OWNER_DEFAULTED: defaulted})


@advapi32.export()
def SetSecurityDescriptorGroup(memory: Memory, descriptor: Pointer, sid: Pointer, defaulted: bool) -> None:
    _set_part(memory, descriptor, "Group", sid, {SE_GROUP_DEFAULTED: defaulted})


@advapi32.export()
def SetSecurityDescriptorDacl(
    memory: Memory, descriptor: Pointer, present: bool, acl: Pointer, defaulted: bool
) -> None:
    _set_part(memory, descriptor, "Dacl", acl, {SE_DACL_PRESENT: present, SE_DACL_DEFAULTED: defaulted})


@advapi32.export()
def SetSecurityDescriptorSacl(
    memory: Memory, descriptor: Pointer, present: bool, acl: Pointer, defaulted: bool
) -> None:
    _set_part(memory, descriptor, "Sacl", acl, {SE_SACL_PRESENT: present, SE_SACL_DEFAULTED: defaulted})


def _get_part(memory: Memory, address: int, part: str, result: Ptr[Pointer], *flags: tuple[int, Ptr[bool]]) -> None:
    header = read_header(memory, address)
    result.write(getattr(header, part))
    for bit, output in flags:
        output.write_optional(bool(header.Control & bit))


@advapi32.export()
def GetSecurityDescriptorOwner(memory: Memory, descriptor: Pointer, sid: Ptr[Pointer], defaulted: Ptr[bool]) -> None:
    _get_part(memory, descriptor, "Owner", sid, (SE_OWNER_DEFAULTED, defaulted))


@advapi32.export()
def GetSecurityDescriptorGroup(memory: Memory, descriptor: Pointer, sid: Ptr[Pointer], defaulted: Ptr[bool]) -> None:
    _get_part(memory, descriptor, "Group", sid, (SE_GROUP_DEFAULTED, defaulted))


@advapi32.export()
def GetSecurityDescriptorDacl(
    memory: Memory, descriptor: Pointer, present: Ptr[bool], acl: Ptr[Pointer], defaulted: Ptr[bool]
) -> None:
    _get_part(memory, descriptor, "Dacl", acl, (SE_DACL_PRESENT, present), (SE_DACL_DEFAULTED, defaulted))


@advapi32.export()
def GetSecurityDescriptorSacl(
    memory: Memory, descriptor: Pointer, present: Ptr[bool], acl: Ptr[Pointer], defaulted: Ptr[bool]
) -> None:
    _get_part(memory, descriptor, "Sacl", acl, (SE_SACL_PRESENT, present), (SE_SACL_DEFAULTED, defaulted))


@advapi32.export()
def MakeSelfRelativeSD(memory: Memory, descriptor: Descriptor, buffer: Pointer, size: Ptr[DWORD]) -> None:
    write_sized(memory, (bytes(descriptor), buffer, size))


@advapi32.export()
def MakeAbsoluteSD(
    memory: Memory,
    descriptor: Descriptor,
    buffer: Pointer,
    size: Ptr[DWORD],
    dacl: Pointer,
    dacl_size: Ptr[DWORD],
    sacl: Pointer,
    sacl_size: Ptr[DWORD],
    owner: Pointer,
    owner_size: Ptr[DWORD],
    group: Pointer,
    group_size: Ptr[DWORD],
) -> None:
    if not descriptor.control & SE_SELF_RELATIVE:
        raise WinError(SecurityError.BAD_DESCRIPTOR_FORMAT)
    outputs = list(
        zip(descriptor.parts, (owner, group, sacl, dacl), (owner_size, group_size, sacl_size, dacl_size), strict=True)
    )
    header = SECURITY_DESCRIPTOR(
        1, 0, descriptor.control & ~SE_SELF_RELATIVE, *(at if data else 0 for data, at, _ in outputs)
    )
    write_sized(memory, (pack(header), buffer, size), *outputs)


@advapi32.export(text_variants=True)
def ConvertStringSecurityDescriptorToSecurityDescriptor(
    blocks: GlobalMemory, text: str | None, revision: DWORD, result: Ptr[Pointer], size: Ptr[DWORD]
) -> None:
    if text is None or not result or revision != 1:
        raise WinError(Error.INVALID_PARAMETER if revision == 1 else SecurityError.UNKNOWN_REVISION)
    data = bytes(parse_descriptor(text))
    size.write_optional(len(data))
    result.write(blocks.store(data))


@advapi32.export()
def MapGenericMask(mask: Ptr[DWORD], mapping: GENERIC_MAPPING) -> None:
    given = mask.read()
    specific = given & ~_GENERIC_RIGHTS
    for bit, rights in zip((31, 30, 29, 28), vars(mapping).values(), strict=True):
        specific |= rights if given >> bit & 1 else 0
    mask.write(specific)


@advapi32.export()
def AreAllAccessesGranted(granted: DWORD, wanted: DWORD) -> bool:
    return granted & wanted == wanted


@advapi32.export()
def AccessCheck(
    thread: Thread,
    descriptor: Descriptor,
    token: Token,
    wanted: DWORD,
    mapping: GENERIC_MAPPING,
    privileges: Ptr[ULONGLONG],
    privileges_size: Pointer,
    granted: Ptr[DWORD],
    allowed: Ptr[bool],
) -> None:
    if not (descriptor.owner and descriptor.group):
        raise WinError(SecurityError.INVALID_SECURITY_DESCR)
    if wanted & _GENERIC_RIGHTS:
        raise WinError(SecurityError.GENERIC_NOT_MAPPED)
    rights = descriptor.rights_of_user(mapping.GenericAll | wanted & ~MAXIMUM_ALLOWED)
    wanted = wanted & ~MAXIMUM_ALLOWED | (rights if wanted & MAXIMUM_ALLOWED else 0)
    passes = bool(wanted) and not wanted & ~rights
    privileges.write_optional(0)
    granted.write(wanted if passes else 0)
    allowed.write(passes)
    if not passes:
        thread.last_error = Error.ACCESS_DENIED
