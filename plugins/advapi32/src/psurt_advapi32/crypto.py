"""CryptoAPI's providers, random numbers and hashes."""

import hashlib
import os
from enum import IntEnum

from psurt.sdk import (
    DWORD,
    HANDLE,
    Error,
    InBytes,
    KernelObject,
    LastError,
    Memory,
    Name,
    OutBytes,
    Pointer,
    Process,
    Ptr,
    WinError,
)
from psurt_advapi32.dll import advapi32
from psurt_advapi32.registry.store import Registry
from psurt_advapi32.registry.tree import CURRENT_USER, Change

CRYPT_VERIFYCONTEXT, CRYPT_NEWKEYSET, CRYPT_DELETEKEYSET = 0xF000_0000, 8, 0x10
HP_ALGID, HP_HASHVAL, HP_HASHSIZE = 1, 2, 4
PP_NAME, PP_VERSION, PP_CONTAINER, PP_PROVTYPE = 4, 5, 6, 16
PROV_RSA_AES = 24
_ACQUIRE_FLAGS = CRYPT_VERIFYCONTEXT | CRYPT_NEWKEYSET | CRYPT_DELETEKEYSET | 0xE0
_CONTAINERS = (*CURRENT_USER, "Software", "Microsoft", "Cryptography", "UserKeys")
_PROVIDERS = {
    1: "Microsoft Strong Cryptographic Provider",
    3: "Microsoft Base DSS Cryptographic Provider",
    12: "Microsoft RSA SChannel Cryptographic Provider",
    13: "Microsoft Enhanced DSS and Diffie-Hellman Cryptographic Provider",
    PROV_RSA_AES: "Microsoft Enhanced RSA and AES Cryptographic Provider",
}
_HASHES = {0x8003: "md5", 0x8004: "sha1"}
_AES_PROVIDER_HASHES = _HASHES | {0x800C: "sha256", 0x800D: "sha384", 0x800E: "sha512"}
_CHECKED = LastError(bad_pointer=Error.INVALID_PARAMETER)


class Nte(IntEnum):
    BAD_KEY = 0x80090003
    BAD_ALGID = 0x80090008
    BAD_FLAGS = 0x80090009
    BAD_TYPE = 0x8009000A
    BAD_HASH_STATE = 0x8009000C
    EXISTS = 0x8009000F
    BAD_PROV_TYPE = 0x80090014
    BAD_KEYSET = 0x80090016
    PROV_TYPE_NOT_DEF = 0x80090017
    KEYSET_NOT_DEF = 0x80090019


class Provider(KernelObject):
    def __init__(self, kind: int, title: str, container: str) -> None:
        self.kind = kind
        self.title = title
        self.container = container
        self.references = 1

    @classmethod
    def from_guest(cls, process: Process, value: int) -> "Provider":
        try:
            return process.handles.get(value, Provider)
        except WinError:
            raise WinError(Error.INVALID_PARAMETER) from None


class Hash(KernelObject):
    def __init__(self, algorithm: int, state: "hashlib._Hash", result: bytes | None = None) -> None:
        self.algorithm = algorithm
        self.state = state
        #: Once it is set, the hash takes no more data.
        self.result = result


def _answer(memory: Memory, answer: bytes | int | None, address: int, size: Ptr[DWORD]) -> None:
    if answer is None:
        raise WinError(Nte.BAD_TYPE)
    data = answer.to_bytes(4, "little") if isinstance(answer, int) else answer
    room = size.read()
    size.write(len(data))
    if address and room < len(data):
        raise WinError(Error.MORE_DATA)
    if address:
        memory.write(address, data)


def _use_container(registry: Registry, name: str, flags: int) -> None:
    """A container holds no keys here. The default one always exists."""
    path = (*_CONTAINERS, name.replace("\\", "/") or "Default")
    with registry.tree() as root:
        exists = root.find(path) is not None
    if flags & CRYPT_NEWKEYSET and exists:
        raise WinError(Nte.EXISTS)
    if name and not exists and not flags & CRYPT_NEWKEYSET:
        raise WinError(Nte.BAD_KEYSET)
    if flags & (CRYPT_NEWKEYSET | CRYPT_DELETEKEYSET):
        registry.change(Change(path, delete=bool(flags & CRYPT_DELETEKEYSET)))


@advapi32.export(text_variants=True, errors=_CHECKED)
def CryptAcquireContext(
    process: Process, result: Ptr[HANDLE], container: str | None, provider: Name | None, kind: DWORD, flags: DWORD
) -> None:
    if kind not in _PROVIDERS:
        raise WinError(Nte.PROV_TYPE_NOT_DEF if 0 < kind < 1000 else Nte.BAD_PROV_TYPE)
    result.write(0)
    if provider and not provider.startswith("Microsoft "):
        raise WinError(Nte.KEYSET_NOT_DEF)
    if flags & ~_ACQUIRE_FLAGS or (container and flags & CRYPT_VERIFYCONTEXT):
        raise WinError(Nte.BAD_FLAGS)
    if not flags & CRYPT_VERIFYCONTEXT:
        _use_container(process.service(Registry), container or "", flags)
    if not flags & CRYPT_DELETEKEYSET:
        result.write(Provider(kind, provider or _PROVIDERS[kind], container or "").to_guest(process))


@advapi32.export()
def CryptContextAddRef(provider: Provider, reserved: Pointer, flags: DWORD) -> None:
    provider.references += 1


@advapi32.export()
def CryptReleaseContext(process: Process, handle: HANDLE, flags: DWORD) -> None:
    provider = Provider.from_guest(process, handle)
    provider.references -= 1
    if not provider.references:
        process.handles.close(handle)


@advapi32.export(errors=_CHECKED)
def CryptGetProvParam(
    process: Process, provider: Provider, which: DWORD, data: Pointer, size: Ptr[DWORD], flags: DWORD
) -> None:
    answers: dict[int, bytes | int] = {
        PP_NAME: process.ansi.terminated(provider.title),
        PP_VERSION: 0x200,
        PP_CONTAINER: process.ansi.terminated(provider.container),
        PP_PROVTYPE: provider.kind,
    }
    _answer(process.memory, answers.get(which), data, size)


@advapi32.export(errors=_CHECKED)
def CryptGenRandom(memory: Memory, provider: Provider, size: DWORD, buffer: Pointer) -> None:
    SystemFunction036(memory.writable(buffer, size))


@advapi32.export()
def SystemFunction036(buffer: OutBytes) -> None:
    """`RtlGenRandom`."""
    buffer[:] = os.urandom(len(buffer))


@advapi32.export(errors=_CHECKED)
def CryptCreateHash(
    process: Process, provider: Provider, algorithm: DWORD, key: HANDLE, flags: DWORD, result: Ptr[HANDLE]
) -> None:
    name = (_AES_PROVIDER_HASHES if provider.kind == PROV_RSA_AES else _HASHES).get(algorithm)
    if name is None or key or flags:
        raise WinError(Nte.BAD_ALGID if name is None else Nte.BAD_KEY if key else Nte.BAD_FLAGS)
    result.write(Hash(algorithm, getattr(hashlib, name)()).to_guest(process))


@advapi32.export(errors=_CHECKED)
def CryptHashData(digest: Hash, data: InBytes, flags: DWORD) -> None:
    if digest.result is not None:
        raise WinError(Nte.BAD_HASH_STATE)
    digest.state.update(data)


@advapi32.export(errors=_CHECKED)
def CryptGetHashParam(
    memory: Memory, digest: Hash, which: DWORD, data: Pointer, size: Ptr[DWORD], flags: DWORD
) -> None:
    value = digest.result or digest.state.digest()
    answers: dict[int, bytes | int] = {HP_ALGID: digest.algorithm, HP_HASHVAL: value, HP_HASHSIZE: len(value)}
    _answer(memory, answers.get(which), data, size)
    if which == HP_HASHVAL and data:
        digest.result = value


@advapi32.export(errors=_CHECKED)
def CryptSetHashParam(memory: Memory, digest: Hash, which: DWORD, data: Pointer, flags: DWORD) -> None:
    if which != HP_HASHVAL:
        raise WinError(Nte.BAD_TYPE)
    digest.result = memory.read(data, digest.state.digest_size)


@advapi32.export(errors=_CHECKED)
def CryptDuplicateHash(process: Process, digest: Hash, reserved: Pointer, flags: DWORD, result: Ptr[HANDLE]) -> None:
    result.write(Hash(digest.algorithm, digest.state.copy(), digest.result).to_guest(process))


@advapi32.export()
def CryptDestroyHash(process: Process, handle: HANDLE) -> None:
    Hash.from_guest(process, handle)
    process.handles.close(handle)
