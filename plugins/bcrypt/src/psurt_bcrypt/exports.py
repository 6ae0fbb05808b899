"""The random generator, the hashes and their HMACs, and PBKDF2."""

import functools
import hashlib
import hmac
import os
from collections.abc import Callable
from enum import IntEnum

from psurt.sdk import (
    DWORD,
    HANDLE,
    ULONGLONG,
    Charset,
    Dll,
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
    ReturnsCode,
    Status,
    Thread,
    WinError,
)

BCRYPT_USE_SYSTEM_PREFERRED_RNG, BCRYPT_ALG_HANDLE_HMAC_FLAG = 2, 8
BCRYPT_RNG_ALG_HANDLE = 0x81
_HASHES = ("MD5", "SHA1", "SHA256", "SHA384", "SHA512")
_GENERATORS = ("RNG", "FIPS186DSARNG")
# The state is kept on the host, but programs allocate what they are told to.
_OBJECT_LENGTH = 256


class NtStatus(IntEnum):
    INVALID_PARAMETER = 0xC000000D
    BUFFER_TOO_SMALL = 0xC0000023
    NOT_SUPPORTED = 0xC00000BB
    NOT_FOUND = 0xC0000225


class ReturnsStatus(ReturnsCode):
    def fail(self, thread: Thread, code: int) -> int:
        return Status.INVALID_HANDLE if code == Error.INVALID_HANDLE else code


bcrypt = Dll("bcrypt", errors=ReturnsStatus(bad_pointer=NtStatus.INVALID_PARAMETER))


class Algorithm(KernelObject):
    def __init__(self, title: str, *, keyed: bool) -> None:
        self.title = title
        self.keyed = keyed

    def start(self, secret: bytes = b"") -> "hmac.HMAC | hashlib._Hash":
        if self.title not in _HASHES:
            raise WinError(Status.INVALID_HANDLE)
        constructor: Callable[[], hashlib._Hash] = getattr(hashlib, self.title.lower())
        return hmac.new(secret, digestmod=self.title.lower()) if self.keyed else constructor()


class Hash(KernelObject):
    def __init__(self, algorithm: Algorithm, secret: bytes) -> None:
        self.algorithm = algorithm
        self.secret = secret
        self.state = algorithm.start(secret)


@bcrypt.export(wide=True)
def BCryptOpenAlgorithmProvider(
    process: Process, result: Ptr[HANDLE], name: Name, provider: Name | None, flags: DWORD
) -> None:
    if name not in (*_HASHES, *_GENERATORS):
        raise WinError(NtStatus.NOT_FOUND)
    result.write(Algorithm(name, keyed=bool(flags & BCRYPT_ALG_HANDLE_HMAC_FLAG)).to_guest(process))


@bcrypt.export()
def BCryptCloseAlgorithmProvider(process: Process, handle: HANDLE, flags: DWORD) -> None:
    Algorithm.from_guest(process, handle)
    process.handles.close(handle)


@bcrypt.export(wide=True)
def BCryptGetProperty(
    memory: Memory, target: KernelObject, name: Name, buffer: Pointer, size: DWORD, needed: Ptr[DWORD], flags: DWORD
) -> None:
    algorithm = target.algorithm if isinstance(target, Hash) else target
    if not isinstance(algorithm, Algorithm):
        raise WinError(Status.INVALID_HANDLE)
    answers = {"AlgorithmName": Charset(wide=True).terminated(algorithm.title)}
    if algorithm.title in _HASHES:
        state = algorithm.start()
        numbers = {
            "ObjectLength": _OBJECT_LENGTH,
            "HashDigestLength": state.digest_size,
            "HashBlockLength": state.block_size,
        }
        answers |= {key: number.to_bytes(4, "little") for key, number in numbers.items()}
    if name not in answers:
        raise WinError(NtStatus.NOT_SUPPORTED)
    needed.write(len(answers[name]))
    if buffer and size < len(answers[name]):
        raise WinError(NtStatus.BUFFER_TOO_SMALL)
    if buffer:
        memory.write(buffer, answers[name])


@bcrypt.export(errors=LastError())
def ProcessPrng(buffer: OutBytes) -> None:
    buffer[:] = os.urandom(len(buffer))


@bcrypt.export()
def BCryptGenRandom(process: Process, handle: HANDLE, buffer: OutBytes, flags: DWORD) -> None:
    is_system = handle == BCRYPT_RNG_ALG_HANDLE or (not handle and flags & BCRYPT_USE_SYSTEM_PREFERRED_RNG)
    if not is_system and Algorithm.from_guest(process, handle).title not in _GENERATORS:
        raise WinError(Status.INVALID_HANDLE)
    ProcessPrng(buffer)


@bcrypt.export()
def BCryptCreateHash(
    process: Process,
    algorithm: Algorithm,
    result: Ptr[HANDLE],
    room: Pointer,
    room_size: DWORD,
    secret: InBytes,
    flags: DWORD,
) -> None:
    result.write(Hash(algorithm, bytes(secret)).to_guest(process))


@bcrypt.export()
def BCryptHashData(digest: Hash, data: InBytes, flags: DWORD) -> None:
    digest.state.update(data)


@bcrypt.export()
def BCryptFinishHash(digest: Hash, result: OutBytes, flags: DWORD) -> None:
    if len(result) != digest.state.digest_size:
        raise WinError(NtStatus.INVALID_PARAMETER)
    result[:] = digest.state.digest()
    digest.state = digest.algorithm.start(digest.secret)


@bcrypt.export()
def BCryptDuplicateHash(
    process: Process, digest: Hash, result: Ptr[HANDLE], room: Pointer, room_size: DWORD, flags: DWORD
) -> None:
    copy = Hash(digest.algorithm, digest.secret)
    copy.state = digest.state.copy()
    result.write(copy.to_guest(process))


@bcrypt.export()
def BCryptDestroyHash(process: Process, handle: HANDLE) -> None:
    Hash.from_guest(process, handle)
    process.handles.close(handle)


@bcrypt.export()
def BCryptHash(algorithm: Algorithm, secret: InBytes, data: InBytes, result: OutBytes) -> None:
    digest = Hash(algorithm, bytes(secret))
    BCryptHashData(digest, data, 0)
    BCryptFinishHash(digest, result, 0)


@bcrypt.export()
async def BCryptDeriveKeyPBKDF2(
    thread: Thread,
    algorithm: Algorithm,
    password: InBytes,
    salt: InBytes,
    rounds: ULONGLONG,
    result: Pointer,
    size: DWORD,
    flags: DWORD,
) -> None:
    memory = thread.process.memory
    if not (
        algorithm.keyed
        and algorithm.title in _HASHES
        and 0 < rounds < 1 << 31
        and size
        and memory.can_write(result, size)
    ):
        raise WinError(NtStatus.INVALID_PARAMETER)
    derive = functools.partial(hashlib.pbkdf2_hmac, algorithm.title.lower(), bytes(password), bytes(salt), rounds, size)
    memory.write(result, await thread.in_background("a key to be derived", derive))
