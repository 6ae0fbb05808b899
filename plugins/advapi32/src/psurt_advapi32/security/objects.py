"""The security of files, keys and kernel objects. The guest's account owns them all, and everyone has full access."""

from psurt.sdk import (
    DWORD,
    HANDLE,
    Error,
    FileTree,
    GuestPath,
    KernelObject,
    Memory,
    Pointer,
    Process,
    Ptr,
    ReturnsCode,
    WinError,
)
from psurt_advapi32.dll import advapi32
from psurt_advapi32.registry.handles import OpenKey
from psurt_advapi32.security.model import (
    ACCESS_ALLOWED_ACE_TYPE,
    EVERYONE,
    OWN_GROUP,
    OWN_USER,
    SE_DACL_PRESENT,
    Acl,
    Descriptor,
    make_ace,
    read_header,
)
from psurt_advapi32.security.sids import write_sized
from psurt_kernel32.api.system import GlobalMemory

OWNER_SECURITY_INFORMATION, GROUP_SECURITY_INFORMATION, DACL_SECURITY_INFORMATION, SACL_SECURITY_INFORMATION = (
    1,
    2,
    4,
    8,
)
SE_FILE_OBJECT, SE_REGISTRY_KEY = 1, 4
_ALL_RIGHTS = 0x1F_01FF
_ONE_USER = "objects keep no access list, since the guest's account is the only one"
_CODE = ReturnsCode()


def _descriptor(wanted: int) -> bytes:
    if wanted & SACL_SECURITY_INFORMATION:
        raise WinError(Error.PRIVILEGE_NOT_HELD)
    dacl = (
        Acl((make_ace(ACCESS_ALLOWED_ACE_TYPE, 0, _ALL_RIGHTS, EVERYONE),))
        if wanted & DACL_SECURITY_INFORMATION
        else None
    )
    owner = OWN_USER if wanted & OWNER_SECURITY_INFORMATION else None
    group = OWN_GROUP if wanted & GROUP_SECURITY_INFORMATION else None
    return bytes(Descriptor(SE_DACL_PRESENT if dacl else 0, owner, group, None, dacl))


def _allocate(process: Process, wanted: int, result: Ptr[Pointer], *parts: Ptr[Pointer]) -> None:
    if not result:
        raise WinError(Error.INVALID_PARAMETER)
    result.write(address := process.service(GlobalMemory).store(_descriptor(wanted)))
    header = read_header(process.memory, address)
    for output, part in zip(parts, (header.Owner, header.Group, header.Dacl, header.Sacl), strict=True):
        output.write_optional(part)


def _check_name(process: Process, name: str | None, kind: int) -> None:
    if name is None:
        raise WinError(Error.INVALID_PARAMETER)
    if kind == SE_FILE_OBJECT:
        process.files.info(process.path(name))


def _check_handle(process: Process, handle: int, kind: int) -> None:
    (OpenKey if kind == SE_REGISTRY_KEY else KernelObject).from_guest(process, handle)


@advapi32.export()
def GetKernelObjectSecurity(
    memory: Memory, target: KernelObject, wanted: DWORD, buffer: Pointer, size: DWORD, needed: Ptr[DWORD]
) -> None:
    needed.write(size)
    write_sized(memory, (_descriptor(wanted), buffer, needed))


@advapi32.export(text_variants=True)
def GetFileSecurity(
    memory: Memory, files: FileTree, path: GuestPath, wanted: DWORD, buffer: Pointer, size: DWORD, needed: Ptr[DWORD]
) -> None:
    files.info(path)
    needed.write(size)
    write_sized(memory, (_descriptor(wanted), buffer, needed))


@advapi32.export(errors=_CODE)
def RegGetKeySecurity(memory: Memory, key: OpenKey, wanted: DWORD, buffer: Pointer, size: Ptr[DWORD]) -> None:
    write_sized(memory, (_descriptor(wanted), buffer, size))


@advapi32.export(text_variants=True, errors=_CODE)
def GetNamedSecurityInfo(
    process: Process,
    name: str | None,
    kind: DWORD,
    wanted: DWORD,
    owner: Ptr[Pointer],
    group: Ptr[Pointer],
    dacl: Ptr[Pointer],
    sacl: Ptr[Pointer],
    result: Ptr[Pointer],
) -> None:
    _check_name(process, name, kind)
    _allocate(process, wanted, result, owner, group, dacl, sacl)


@advapi32.export(errors=_CODE)
def GetSecurityInfo(
    process: Process,
    handle: HANDLE,
    kind: DWORD,
    wanted: DWORD,
    owner: Ptr[Pointer],
    group: Ptr[Pointer],
    dacl: Ptr[Pointer],
    sacl: Ptr[Pointer],
    result: Ptr[Pointer],
) -> None:
    _check_handle(process, handle, kind)
    _allocate(process, wanted, result, owner, group, dacl, sacl)


@advapi32.export(inert=_ONE_USER)
def SetKernelObjectSecurity(target: KernelObject, parts: DWORD, descriptor: Descriptor) -> None:
    pass


@advapi32.export(text_variants=True, inert=_ONE_USER)
def SetFileSecurity(files: FileTree, path: GuestPath, parts: DWORD, descriptor: Descriptor) -> None:
    files.info(path)


@advapi32.export(errors=_CODE, inert=_ONE_USER)
def RegSetKeySecurity(key: OpenKey, parts: DWORD, descriptor: Descriptor) -> None:
    pass


@advapi32.export(text_variants=True, errors=_CODE, inert=_ONE_USER)
def SetNamedSecurityInfo(
    process: Process,
    name: str | None,
    kind: DWORD,
    parts: DWORD,
    owner: Pointer,
    group: Pointer,
    dacl: Pointer,
    sacl: Pointer,
) -> None:
    _check_name(process, name, kind)


@advapi32.export(errors=_CODE, inert=_ONE_USER)
def SetSecurityInfo(
    process: Process,
    handle: HANDLE,
    kind: DWORD,
    parts: DWORD,
    owner: Pointer,
    group: Pointer,
    dacl: Pointer,
    sacl: Pointer,
) -> None:
    _check_handle(process, handle, kind)
