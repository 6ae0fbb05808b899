"""Security identifiers, and the names of accounts."""

from typing import Annotated

from psurt.sdk import BYTE, DWORD, Charset, Error, Length, Memory, Pointer, Ptr, Struct, Thread, WinError
from psurt_advapi32.dll import advapi32
from psurt_advapi32.identity import USER
from psurt_advapi32.security.model import ACCOUNTS, MOST_SUB_AUTHORITIES, Account, SecurityError, Sid
from psurt_kernel32.api.system import GlobalMemory


class SID_IDENTIFIER_AUTHORITY(Struct):
    Value: Annotated[bytes, Length(6)]


def write_sized(memory: Memory, *outputs: tuple[bytes, int, Ptr[DWORD]]) -> None:
    """Each is data, a buffer and its size. All sizes are set, and nothing is written unless everything fits."""
    fits = [len(data) <= (size.read() if address else 0) for data, address, size in outputs]
    for data, _, size in outputs:
        size.write(len(data))
    if not all(fits):
        raise WinError(Error.INSUFFICIENT_BUFFER)
    for data, address, _ in outputs:
        memory.write(address, data)


def write_names(memory: Memory, charset: Charset, *outputs: tuple[str, int, Ptr[DWORD]]) -> None:
    """Likewise for text. A size counts the terminator only on failure."""
    fits = all(address and charset.length(text) < size.read() for text, address, size in outputs)
    for text, address, size in outputs:
        size.write(charset.write(memory, address, text) if fits else charset.length(text) + 1)
    if not fits:
        raise WinError(Error.INSUFFICIENT_BUFFER)


@advapi32.export(text_variants=True)
def GetUserName(memory: Memory, charset: Charset, buffer: Pointer, size: Ptr[DWORD]) -> None:
    write_names(memory, charset, (USER, buffer, size))
    size.write(len(USER) + 1)


@advapi32.export()
def AllocateAndInitializeSid(
    blocks: GlobalMemory,
    authority: SID_IDENTIFIER_AUTHORITY,
    count: BYTE,
    a: DWORD,
    b: DWORD,
    c: DWORD,
    d: DWORD,
    e: DWORD,
    f: DWORD,
    g: DWORD,
    h: DWORD,
    result: Ptr[Pointer],
) -> None:
    parts = (a, b, c, d, e, f, g, h)
    if count > len(parts):
        raise WinError(SecurityError.INVALID_SID)
    result.write(blocks.store(bytes(Sid(int.from_bytes(authority.Value, "big"), parts[:count]))))


@advapi32.export()
def FreeSid(blocks: GlobalMemory, sid: Pointer) -> Pointer:
    if sid:
        blocks.free(sid)
    return 0


@advapi32.export()
def InitializeSid(memory: Memory, sid: Pointer, authority: SID_IDENTIFIER_AUTHORITY, count: BYTE) -> None:
    if count > MOST_SUB_AUTHORITIES:
        raise WinError(Error.INVALID_PARAMETER)
    memory.write(sid, bytes([1, count]) + authority.Value)


@advapi32.export()
def IsValidSid(sid: Sid) -> None:
    """Reading the argument is the check."""


@advapi32.export()
def GetLengthSid(sid: Sid) -> DWORD:
    return len(bytes(sid))


@advapi32.export()
def GetSidLengthRequired(count: BYTE) -> DWORD:
    return 8 + 4 * count


@advapi32.export()
def GetSidIdentifierAuthority(thread: Thread, sid: Pointer) -> Pointer:
    thread.last_error = Error.SUCCESS
    return sid + 2


@advapi32.export()
def GetSidSubAuthorityCount(thread: Thread, sid: Pointer) -> Pointer:
    thread.last_error = Error.SUCCESS
    return sid + 1


@advapi32.export()
def GetSidSubAuthority(thread: Thread, sid: Pointer, index: DWORD) -> Pointer:
    thread.last_error = Error.SUCCESS
    return sid + 8 + 4 * index


@advapi32.export()
def EqualSid(thread: Thread, left: Sid, right: Sid) -> bool:
    thread.last_error = Error.SUCCESS
    return left == right


@advapi32.export()
def EqualPrefixSid(left: Sid, right: Sid) -> bool:
    return bytes(left)[:-4] == bytes(right)[:-4]


@advapi32.export()
def CopySid(memory: Memory, size: DWORD, target: Pointer, sid: Sid) -> None:
    if size < len(bytes(sid)):
        raise WinError(Error.INSUFFICIENT_BUFFER)
    memory.write(target, bytes(sid))


@advapi32.export()
def CreateWellKnownSid(memory: Memory, kind: int, domain: Pointer, sid: Pointer, size: Ptr[DWORD]) -> None:
    account = next((each for each in ACCOUNTS if each.number == kind), None)
    if account is None:
        raise WinError(Error.INVALID_PARAMETER)
    write_sized(memory, (bytes(Sid.parse(account.sid)), sid, size))


@advapi32.export()
def IsWellKnownSid(sid: Sid, kind: int) -> bool:
    return any(each.number == kind and each.sid == str(sid) for each in ACCOUNTS)


@advapi32.export(text_variants=True)
def ConvertSidToStringSid(blocks: GlobalMemory, charset: Charset, sid: Sid, result: Ptr[Pointer]) -> None:
    result.write(blocks.store(charset.terminated(str(sid))))


@advapi32.export(text_variants=True)
def ConvertStringSidToSid(blocks: GlobalMemory, text: str | None, result: Ptr[Pointer]) -> None:
    if text is None or not result:
        raise WinError(Error.INVALID_PARAMETER)
    result.write(blocks.store(bytes(Sid.parse(text))))


@advapi32.export(text_variants=True)
def LookupAccountSid(
    memory: Memory,
    charset: Charset,
    system: Pointer,
    sid: Sid,
    name: Pointer,
    name_size: Ptr[DWORD],
    domain: Pointer,
    domain_size: Ptr[DWORD],
    use: Ptr[DWORD],
) -> None:
    account = next((each for each in ACCOUNTS if each.sid == str(sid)), None)
    if account is None:
        raise WinError(SecurityError.NONE_MAPPED)
    write_names(memory, charset, (account.name, name, name_size), (account.domain, domain, domain_size))
    use.write(account.use)


@advapi32.export(text_variants=True)
def LookupAccountName(
    memory: Memory,
    charset: Charset,
    system: Pointer,
    name: str,
    sid: Pointer,
    sid_size: Ptr[DWORD],
    domain: Pointer,
    domain_size: Ptr[DWORD],
    use: Ptr[DWORD],
) -> None:
    account = account_named(name)
    try:
        write_sized(memory, (bytes(Sid.parse(account.sid)), sid, sid_size))
    except WinError:
        domain_size.write(len(account.domain) + 1)
        raise
    write_names(memory, charset, (account.domain, domain, domain_size))
    use.write(account.use)


def account_named(name: str) -> Account:
    for each in ACCOUNTS:
        if name.upper() in (each.name.upper(), f"{each.domain}\\{each.name}".upper()):
            return each
    raise WinError(SecurityError.NONE_MAPPED)
