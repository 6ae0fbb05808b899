"""Access tokens. Every one is that of the guest's account: an administrator, already elevated."""

import struct
from collections.abc import Callable, Sequence

from psurt.sdk import (
    DWORD,
    HANDLE,
    ULONGLONG,
    Charset,
    Error,
    KernelObject,
    Memory,
    Name,
    Pointer,
    Process,
    ProcessObject,
    Ptr,
    Service,
    Thread,
    ThreadHandle,
    WinError,
)
from psurt_advapi32.dll import advapi32
from psurt_advapi32.security.model import (
    ACCESS_ALLOWED_ACE_TYPE,
    OWN_GROUP,
    OWN_GROUPS,
    OWN_LEVEL,
    OWN_USER,
    Acl,
    SecurityError,
    Sid,
    make_ace,
)
from psurt_advapi32.security.sids import write_names

SE_PRIVILEGE_ENABLED_BY_DEFAULT, SE_PRIVILEGE_ENABLED, SE_PRIVILEGE_REMOVED = 1, 2, 4
TOKEN_PRIMARY, TOKEN_IMPERSONATION = 1, 2
SECURITY_IMPERSONATION = 2
_GROUP_IN_FORCE, _INTEGRITY_IN_FORCE, _GENERIC_ALL = 7, 0x60, 1 << 28
_PRIVILEGE_SET_ALL_NECESSARY = 1
_PRIVILEGES = {
    luid: f"Se{name}Privilege"
    for luid, name in enumerate(
        "CreateToken AssignPrimaryToken LockMemory IncreaseQuota MachineAccount Tcb Security TakeOwnership LoadDriver "
        "SystemProfile Systemtime ProfileSingleProcess IncreaseBasePriority CreatePagefile CreatePermanent Backup "
        "Restore Shutdown Debug Audit SystemEnvironment ChangeNotify RemoteShutdown Undock SyncAgent EnableDelegation "
        "ManageVolume Impersonate CreateGlobal TrustedCredManAccess Relabel IncreaseWorkingSet TimeZone "
        "CreateSymbolicLink".split(),
        2,
    )
}
_LUIDS = {name.upper(): luid for luid, name in _PRIVILEGES.items()}
_ON = SE_PRIVILEGE_ENABLED_BY_DEFAULT | SE_PRIVILEGE_ENABLED
_HELD = dict.fromkeys(("IncreaseBasePriority", "Shutdown", "Debug", "Undock", "IncreaseWorkingSet", "TimeZone"), 0)
_HELD |= dict.fromkeys(("ChangeNotify", "Impersonate", "CreateGlobal"), _ON)
_LUID_AND_ATTRIBUTES = struct.Struct("<QI")


class Token(KernelObject):
    def __init__(self, privileges: dict[int, int], kind: int = TOKEN_PRIMARY, level: int = 0) -> None:
        self.privileges = dict(privileges)
        self.kind = kind
        self.level = level


class Tokens(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.primary = Token({_LUIDS[f"Se{name}Privilege".upper()]: state for name, state in _HELD.items()})
        self.of_threads: dict[Thread, Token] = {}

    def thread_ended(self, thread: Thread) -> None:
        self.of_threads.pop(thread, None)


def _pack_privileges(privileges: dict[int, int]) -> bytes:
    return struct.pack("<I", len(privileges)) + b"".join(
        _LUID_AND_ATTRIBUTES.pack(*each) for each in privileges.items()
    )


def _read_privileges(memory: Memory, count_at: int, list_at: int) -> list[tuple[int, int]]:
    return list(
        _LUID_AND_ATTRIBUTES.iter_unpack(memory.read(list_at, memory.u32(count_at) * _LUID_AND_ATTRIBUTES.size))
    )


def _pack_sids(base: int, sids: Sequence[Sid], attributes: int, header: bytes = b"") -> bytes:
    """`SID_AND_ATTRIBUTES` for each, followed by the identifiers that they point to."""
    entries = tail = b""
    for sid in sids:
        entries += struct.pack("<II", base + len(header) + 8 * len(sids) + len(tail) & 0xFFFF_FFFF, attributes)
        tail += bytes(sid)
    return header + entries + tail


def _information(token: Token, kind: int, base: int) -> bytes:
    words: Callable[..., bytes] = lambda *values: struct.pack(f"<{len(values)}I", *values)
    following = words(base + 4 & 0xFFFF_FFFF)
    session_luid = 0x1_0000
    answers = {
        1: _pack_sids(base, [OWN_USER], 0),  # TokenUser
        2: _pack_sids(base, OWN_GROUPS, _GROUP_IN_FORCE, words(len(OWN_GROUPS))),  # TokenGroups
        3: _pack_privileges(token.privileges),  # TokenPrivileges
        4: following + bytes(OWN_USER),  # TokenOwner
        5: following + bytes(OWN_GROUP),  # TokenPrimaryGroup
        6: following + bytes(Acl((make_ace(ACCESS_ALLOWED_ACE_TYPE, 0, _GENERIC_ALL, OWN_USER),))),  # TokenDefaultDacl
        8: words(token.kind),  # TokenType
        9: words(token.level) * (token.kind == TOKEN_IMPERSONATION),  # TokenImpersonationLevel
        10: words(1, 0, session_luid, 0, 0xFFFF_FFFF, 0x7FFF_FFFF, token.kind, token.level, 0, 0)  # TokenStatistics
        + words(len(OWN_GROUPS), len(token.privileges), 1, 0),
        11: words(0),  # TokenRestrictedSids
        12: words(1),  # TokenSessionId
        18: words(1),  # TokenElevationType: the default, with no linked token
        20: words(1),  # TokenElevation
        21: words(0),  # TokenHasRestrictions
        23: words(0),  # TokenVirtualizationAllowed
        24: words(0),  # TokenVirtualizationEnabled
        25: _pack_sids(base, [OWN_LEVEL], _INTEGRITY_IN_FORCE),  # TokenIntegrityLevel
        26: words(0),  # TokenUIAccess
    }
    if not answers.get(kind):
        raise WinError(Error.INVALID_PARAMETER)
    return answers[kind]


@advapi32.export()
def OpenProcessToken(
    process: Process, tokens: Tokens, target: ProcessObject, access: DWORD, result: Ptr[HANDLE]
) -> None:
    token = tokens.primary if target is process.kernel_object else Token(tokens.primary.privileges)
    result.write(token.to_guest(process))


@advapi32.export()
def OpenThreadToken(
    process: Process, tokens: Tokens, thread: ThreadHandle, access: DWORD, as_self: bool, result: Ptr[HANDLE]
) -> None:
    if thread not in tokens.of_threads:
        raise WinError(SecurityError.NO_TOKEN)
    result.write(tokens.of_threads[thread].to_guest(process))


@advapi32.export()
def DuplicateToken(process: Process, token: Token, level: DWORD, result: Ptr[HANDLE]) -> None:
    result.write(Token(token.privileges, TOKEN_IMPERSONATION, level).to_guest(process))


@advapi32.export()
def DuplicateTokenEx(
    process: Process, token: Token, access: DWORD, security: Pointer, level: DWORD, kind: DWORD, result: Ptr[HANDLE]
) -> None:
    result.write(Token(token.privileges, kind, level).to_guest(process))


@advapi32.export()
def ImpersonateSelf(thread: Thread, tokens: Tokens, level: DWORD) -> None:
    tokens.of_threads[thread] = Token(tokens.primary.privileges, TOKEN_IMPERSONATION, level)


@advapi32.export()
def ImpersonateLoggedOnUser(thread: Thread, tokens: Tokens, token: Token) -> None:
    tokens.of_threads[thread] = Token(token.privileges, TOKEN_IMPERSONATION, SECURITY_IMPERSONATION)


@advapi32.export()
def SetThreadToken(caller: Thread, tokens: Tokens, handle: Ptr[HANDLE], token: Token | None) -> None:
    thread = Thread.from_guest(caller.process, handle.read()) if handle else caller
    tokens.of_threads.pop(thread, None)
    if token:
        tokens.of_threads[thread] = token


@advapi32.export()
def RevertToSelf(thread: Thread, tokens: Tokens) -> None:
    tokens.of_threads.pop(thread, None)


@advapi32.export()
def GetTokenInformation(
    memory: Memory, token: Token, kind: DWORD, buffer: Pointer, size: DWORD, needed: Ptr[DWORD]
) -> None:
    data = _information(token, kind, buffer)
    needed.write_optional(len(data))
    if len(data) > size:
        raise WinError(Error.INSUFFICIENT_BUFFER)
    memory.write(buffer, data)


@advapi32.export()
def CheckTokenMembership(token: Token | None, sid: Sid, is_member: Ptr[bool]) -> None:
    is_member.write(sid == OWN_USER or sid in OWN_GROUPS)


@advapi32.export()
def IsTokenRestricted(token: Token) -> bool:
    return False


@advapi32.export()
def AdjustTokenPrivileges(
    thread: Thread,
    memory: Memory,
    token: Token,
    disable_all: bool,
    wanted: Pointer,
    size: DWORD,
    previous: Pointer,
    needed: Ptr[DWORD],
) -> None:
    if not (disable_all or wanted):
        raise WinError(Error.INVALID_PARAMETER)
    held = token.privileges
    asked = dict.fromkeys(held, 0) if disable_all else dict(_read_privileges(memory, wanted, wanted + 4))
    changed = {luid: held[luid] for luid in asked if luid in held and (held[luid] ^ asked[luid]) & SE_PRIVILEGE_ENABLED}
    if previous:
        needed.write_optional(len(data := _pack_privileges(changed)))
        if len(data) > size:
            raise WinError(Error.INSUFFICIENT_BUFFER)
        memory.write(previous, data)
    thread.last_error = Error.SUCCESS if asked.keys() <= held.keys() else SecurityError.NOT_ALL_ASSIGNED
    for luid in changed:
        held[luid] ^= SE_PRIVILEGE_ENABLED
    token.privileges = {luid: state for luid, state in held.items() if not asked.get(luid, 0) & SE_PRIVILEGE_REMOVED}


@advapi32.export()
def PrivilegeCheck(memory: Memory, token: Token, required: Pointer, result: Ptr[bool]) -> None:
    enabled = [
        token.privileges.get(luid, 0) & SE_PRIVILEGE_ENABLED
        for luid, _ in _read_privileges(memory, required, required + 8)
    ]
    result.write((all if memory.u32(required + 4) & _PRIVILEGE_SET_ALL_NECESSARY else any)(enabled))


@advapi32.export(text_variants=True)
def LookupPrivilegeValue(system: Pointer, name: Name | None, luid: Ptr[ULONGLONG]) -> None:
    found = _LUIDS.get((name or "").upper())
    if found is None:
        raise WinError(SecurityError.NO_SUCH_PRIVILEGE)
    luid.write(found)


@advapi32.export(text_variants=True)
def LookupPrivilegeName(
    memory: Memory, charset: Charset, system: Pointer, luid: Ptr[ULONGLONG], name: Pointer, size: Ptr[DWORD]
) -> None:
    if luid.read() not in _PRIVILEGES:
        raise WinError(SecurityError.NO_SUCH_PRIVILEGE)
    write_names(memory, charset, (_PRIVILEGES[luid.read()], name, size))


@advapi32.export()
def AllocateLocallyUniqueId(process: Process, luid: Ptr[ULONGLONG]) -> None:
    luid.write(1 << 32 | process.run.new_id())
