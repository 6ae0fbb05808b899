"""Where the user's and the system's folders are. Each is made when it is first asked for."""

import contextlib
from uuid import UUID

from psurt.sdk import (
    DWORD,
    GUID,
    HANDLE,
    Charset,
    Error,
    GuestPath,
    HResult,
    Pointer,
    Process,
    Ptr,
    WinError,
    folders,
)
from psurt_ole32.api import TaskMemory
from psurt_shell32.dll import HRESULTS, MAX_PATH, shell32
from psurt_shell32.items import new_item_list
from psurt_shell32.operations import make_folders

CSIDL_FLAG_DONT_VERIFY, CSIDL_FLAG_CREATE, CSIDL_FLAG_MASK = 0x4000, 0x8000, 0xFF00
_ROAMING = folders.APP_DATA + "\\Microsoft\\Windows"
_LOCAL = folders.LOCAL_APP_DATA + "\\Microsoft\\Windows"
_MENU = _ROAMING + "\\Start Menu"
_COMMON_MENU = folders.PROGRAM_DATA + "\\Microsoft\\Windows\\Start Menu"
# Each folder's FOLDERID, its CSIDLs and its path.
_FOLDERS: tuple[tuple[str, tuple[int, ...], str], ...] = (
    ("b4bfcc3a-db2c-424c-b029-7fe99a87c641", (0x00, 0x10), folders.DESKTOP),
    ("a77f5d77-2e2b-44c3-a6a2-aba601054a51", (0x02,), _MENU + "\\Programs"),
    ("fdd39ad0-238f-46af-adb4-6c85480369c7", (0x05,), folders.DOCUMENTS),
    ("1777f761-68ad-4d8a-87bd-30b759fa33dd", (0x06, 0x1F), folders.PROFILE + "\\Favorites"),
    ("b97d20bb-f46a-4c97-ba10-5e3608430854", (0x07, 0x1D), _MENU + "\\Programs\\Startup"),
    ("ae50c081-ebd2-438a-8655-8a092e34987a", (0x08,), _ROAMING + "\\Recent"),
    ("8983036c-27c0-404b-8f08-102d10dcfd74", (0x09,), _ROAMING + "\\SendTo"),
    ("625b53c3-ab48-4ec1-ba1f-a1ef4146fc19", (0x0B,), _MENU),
    ("4bd8d571-6d19-48d3-be97-422220080e43", (0x0D,), folders.PROFILE + "\\Music"),
    ("18989b1d-99b5-455b-841c-ab7c74e4ddfc", (0x0E,), folders.PROFILE + "\\Videos"),
    ("fd228cb7-ae11-4ae3-864c-16f3910ab8fe", (0x14,), folders.FONTS),
    ("a63293e8-664e-48db-a079-df759e0509f7", (0x15,), _ROAMING + "\\Templates"),
    ("a4115719-d62e-491d-aa7c-e74b8be3b067", (0x16,), _COMMON_MENU),
    ("0139d44e-6afe-49f2-8690-3dafcae6ffb8", (0x17,), _COMMON_MENU + "\\Programs"),
    ("82a5ea35-d9cd-47c5-9629-e15d2f714e6e", (0x18, 0x1E), _COMMON_MENU + "\\Programs\\Startup"),
    ("c4aa340d-f20f-4863-afef-f87ef2e6ba25", (0x19,), folders.PUBLIC + "\\Desktop"),
    ("3eb685db-65f9-4cf6-a03a-e3ef65729f3d", (0x1A,), folders.APP_DATA),
    ("f1b32785-6fba-4fcf-9d55-7b8e7f157091", (0x1C,), folders.LOCAL_APP_DATA),
    ("352481e8-33be-4251-ba85-6007caedcf9d", (0x20,), _LOCAL + "\\Temporary Internet Files"),
    ("2b0f765d-c0e9-4171-908e-08a611b84ff6", (0x21,), _ROAMING + "\\Cookies"),
    ("d9dc8a3b-b784-432e-a781-5a1130a75963", (0x22,), _LOCAL + "\\History"),
    ("62ab5d82-fdc1-4dc3-a9dd-070d1d495d97", (0x23,), folders.PROGRAM_DATA),
    ("f38bf404-1d43-42f2-9305-67de0b28fc23", (0x24,), folders.WINDOWS),
    ("1ac14e77-02e7-4e5d-b744-2eb1ae5198b7", (0x25,), folders.SYSTEM),
    ("905e63b6-c1bf-494e-b29c-65b732d3d21a", (0x26,), folders.PROGRAM_FILES),
    ("33e28130-4e1e-4676-835a-98395c3bc3bb", (0x27,), folders.PROFILE + "\\Pictures"),
    ("5e6c858f-0e22-4760-9afe-ea3317b67173", (0x28,), folders.PROFILE),
    ("d65231b0-b2f1-4857-a4ce-a8e7c6ea7d27", (0x29,), folders.SYSTEM),
    ("7c5a40ef-a0fb-4bfc-874a-c0f2e0b9fa8e", (0x2A,), folders.PROGRAM_FILES),
    ("f7f1ed05-9f6d-47a2-aaae-29d317c6f066", (0x2B,), folders.COMMON_FILES),
    ("de974d24-d9c6-4d3e-bf91-f4455120b917", (0x2C,), folders.COMMON_FILES),
    ("ed4824af-dce4-45a8-81e2-fc7965083634", (0x2E,), folders.PUBLIC + "\\Documents"),
    ("3214fab5-9757-4298-bb61-92a9deaa44ff", (0x35,), folders.PUBLIC + "\\Music"),
    ("b6ebfb86-6907-413c-9af7-4fc2abf07cc5", (0x36,), folders.PUBLIC + "\\Pictures"),
    ("2400183a-6185-49fb-a2d8-4a392a602ba3", (0x37,), folders.PUBLIC + "\\Videos"),
    ("374de290-123f-4565-9164-39c4925e467b", (), folders.PROFILE + "\\Downloads"),
    ("054fae61-4dd8-4787-80b6-090220c4b700", (), _LOCAL + "\\GameExplorer"),
    ("a520a1a4-1780-4ff6-bd18-167343c5af16", (), folders.PROFILE + "\\AppData\\LocalLow"),
    ("dfdf76a2-c82a-4d63-906a-5644ac457385", (), folders.PUBLIC),
    ("4c5c32ff-bb9d-43b0-b5b4-2d72e54eaaa4", (), folders.PROFILE + "\\Saved Games"),
    ("0762d272-c50a-4bb0-a382-697dcd729b80", (), folders.PROFILE.rpartition("\\")[0]),
    ("5cd7aee2-2219-4a67-b85d-6c9ce15660cb", (), folders.LOCAL_APP_DATA + "\\Programs"),
)
_BY_ID = {UUID(identifier): path for identifier, _, path in _FOLDERS}
_BY_CSIDL = {csidl: path for _, csidls, path in _FOLDERS for csidl in csidls}


def _present(process: Process, path: str) -> str:
    with contextlib.suppress(WinError):
        make_folders(process, GuestPath.parse(path))
    return path


def _special(process: Process, csidl: int) -> str:
    if csidl & ~CSIDL_FLAG_MASK not in _BY_CSIDL:
        raise WinError(HResult.E_INVALIDARG)
    return _present(process, _BY_CSIDL[csidl & ~CSIDL_FLAG_MASK])


def _known(process: Process, identifier: UUID, result: Ptr[Pointer]) -> str:
    result.write(0)
    if identifier not in _BY_ID:
        raise WinError(Error.FILE_NOT_FOUND)
    return _present(process, _BY_ID[identifier])


@shell32.export(text_variants=True, errors=HRESULTS)
def SHGetFolderPathAndSubDir(
    process: Process,
    charset: Charset,
    window: HANDLE,
    csidl: DWORD,
    token: HANDLE,
    flags: DWORD,
    below: str | None,
    buffer: Pointer,
) -> None:
    if not buffer or flags > 1:
        raise WinError(HResult.E_INVALIDARG)
    charset.write(process.memory, buffer, "")
    path = GuestPath.parse(f"{_special(process, csidl)}\\{below or ''}")
    if csidl & CSIDL_FLAG_CREATE:
        make_folders(process, path)
    elif below and not csidl & CSIDL_FLAG_DONT_VERIFY and not process.files.exists(path):
        raise WinError(Error.PATH_NOT_FOUND)
    charset.write(process.memory, buffer, str(path), MAX_PATH)


@shell32.export(text_variants=True, errors=HRESULTS)
def SHGetFolderPath(
    process: Process, charset: Charset, window: HANDLE, csidl: DWORD, token: HANDLE, flags: DWORD, buffer: Pointer
) -> None:
    SHGetFolderPathAndSubDir(process, charset, window, csidl, token, flags, None, buffer)


@shell32.export(text_variants=True)
def SHGetSpecialFolderPath(
    process: Process, charset: Charset, window: HANDLE, buffer: Pointer, csidl: DWORD, create: bool
) -> None:
    SHGetFolderPath(process, charset, window, csidl, 0, 0, buffer)


@shell32.export(errors=HRESULTS)
def SHGetKnownFolderPath(
    process: Process, tasks: TaskMemory, folder: GUID, flags: DWORD, token: HANDLE, result: Ptr[Pointer]
) -> None:
    result.write(tasks.store_text(_known(process, folder, result)))


@shell32.export(errors=HRESULTS)
def SHGetKnownFolderIDList(
    process: Process, tasks: TaskMemory, folder: GUID, flags: DWORD, token: HANDLE, result: Ptr[Pointer]
) -> None:
    result.write(new_item_list(tasks, _known(process, folder, result)))


@shell32.export(errors=HRESULTS)
def SHGetSpecialFolderLocation(
    process: Process, tasks: TaskMemory, window: HANDLE, csidl: DWORD, result: Ptr[Pointer]
) -> None:
    if not result:
        raise WinError(HResult.E_INVALIDARG)
    result.write(0)
    result.write(new_item_list(tasks, _special(process, csidl)))


@shell32.export(errors=HRESULTS)
def SHGetFolderLocation(
    process: Process, tasks: TaskMemory, window: HANDLE, csidl: DWORD, token: HANDLE, flags: DWORD, result: Ptr[Pointer]
) -> None:
    SHGetSpecialFolderLocation(process, tasks, window, csidl, result)
