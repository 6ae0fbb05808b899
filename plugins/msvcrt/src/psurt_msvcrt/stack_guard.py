"""The part of advapi32 from which MinGW's start-up code seeds its stack protector.

It stands in only when no plugin supplies advapi32, so that a C runtime is all that such a program needs.
"""

import os

from psurt.sdk import DWORD, HANDLE, Dll, KernelObject, Memory, Pointer, Process, Ptr, WinError

advapi32 = Dll("advapi32")
_CRYPT_VERIFYCONTEXT, _NTE_BAD_KEYSET = 0xF000_0000, 0x80090016


class Provider(KernelObject):
    pass


@advapi32.export(text_variants=True)
def CryptAcquireContext(
    process: Process, result: Ptr[HANDLE], container: Pointer, provider: Pointer, kind: DWORD, flags: DWORD
) -> None:
    if container or not flags & _CRYPT_VERIFYCONTEXT:  # key containers live in the registry
        raise WinError(_NTE_BAD_KEYSET)
    result.write(process.handles.open(Provider()))


@advapi32.export()
def CryptGenRandom(memory: Memory, provider: Provider, size: DWORD, buffer: Pointer) -> None:
    target = memory.writable(buffer, size)
    target[:] = os.urandom(size)


@advapi32.export()
def CryptReleaseContext(process: Process, handle: HANDLE, flags: DWORD) -> None:
    process.handles.get(handle, Provider)
    process.handles.close(handle)
