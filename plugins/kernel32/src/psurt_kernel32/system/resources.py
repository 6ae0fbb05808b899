"""Finding, loading and listing resources."""

import contextlib

from psurt.sdk import DWORD, HANDLE, LPARAM, WORD, Charset, NameOrId, Pointer, Thread, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.images import ResourceId, Resources

ERROR_RESOURCE_ENUM_USER_STOP = 15106


@kernel32.export(text_variants=True)
def FindResource(resources: Resources, name: NameOrId, kind: NameOrId) -> HANDLE:
    return resources.find(kind, name).handle


@kernel32.export(text_variants=True)
def FindResourceEx(resources: Resources, kind: NameOrId, name: NameOrId, language: WORD) -> HANDLE:
    return resources.find(kind, name, language).handle


@kernel32.export()
def LoadResource(resources: Resources, resource: HANDLE) -> Pointer:
    return resources.at(resource).address


@kernel32.export()
def SizeofResource(resources: Resources, resource: HANDLE) -> DWORD:
    return resources.at(resource).size


@kernel32.export()
def LockResource(address: Pointer) -> Pointer:
    return address


@kernel32.export(inert="a resource is part of its module's image, and goes with it")
def FreeResource(address: Pointer) -> bool:
    return False


async def _enumerate(
    thread: Thread, charset: Charset, module: int, path: tuple[ResourceId, ...], callback: int, parameter: int
) -> None:
    process = thread.process
    for key in Resources.from_guest(process, module).list(*path):
        with contextlib.ExitStack() as stack:
            words = [
                each if isinstance(each, int) else stack.enter_context(thread.scratch(charset.terminated(each)))
                for each in (*path, key)
            ]
            if not await thread.call(callback, module or process.modules.program.base, *words, parameter):
                raise WinError(ERROR_RESOURCE_ENUM_USER_STOP)


@kernel32.export(text_variants=True)
async def EnumResourceTypes(
    thread: Thread, charset: Charset, module: HANDLE, callback: Pointer, parameter: LPARAM
) -> None:
    await _enumerate(thread, charset, module, (), callback, parameter)


@kernel32.export(text_variants=True)
async def EnumResourceNames(
    thread: Thread, charset: Charset, module: HANDLE, kind: NameOrId, callback: Pointer, parameter: LPARAM
) -> None:
    await _enumerate(thread, charset, module, (kind,), callback, parameter)


@kernel32.export(text_variants=True)
async def EnumResourceLanguages(
    thread: Thread,
    charset: Charset,
    module: HANDLE,
    kind: NameOrId,
    name: NameOrId,
    callback: Pointer,
    parameter: LPARAM,
) -> None:
    await _enumerate(thread, charset, module, (kind, name), callback, parameter)
