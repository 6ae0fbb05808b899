"""Drives, their volumes and free space, and the control of devices."""

import os
import uuid
import zlib

from psurt.sdk import (
    DWORD,
    ULONGLONG,
    Error,
    FileTree,
    GuestPath,
    Name,
    Pointer,
    Process,
    Ptr,
    SizeThenTextBuffer,
    TextBuffer,
    WinError,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.files.base import File
from psurt_kernel32.files.disk import DiskFile, host_errors

CLUSTER, _SECTOR = 4096, 512
_DRIVE_NO_ROOT_DIR, _DRIVE_FIXED = 1, 3
_FEATURES = 0x2 | 0x4 | 0x400000  # case is preserved; names are Unicode; hard links
_LONGEST_NAME = 255
_FSCTL_GET_REPARSE_POINT = 0x900A8
_ERROR_DIR_NOT_ROOT, _ERROR_NOT_A_REPARSE_POINT = 144, 4390


def serial_number(drive: str) -> int:
    return zlib.crc32(drive.upper().encode(errors="replace"))


def volume_name(drive: str) -> str:
    return f"\\\\?\\Volume{{{uuid.UUID(int=serial_number(drive), version=4)}}}\\"


def device_name(drive: str) -> str:
    return f"\\Device\\HarddiskVolume{ord(drive[0].upper()) - ord('A')}"


def write_list(buffer: TextBuffer, items: list[str]) -> int:
    """Strings that end with an empty one. As `write_or_measure`."""
    return buffer.write_or_measure("".join(item + "\0" for item in items))


def _folder(process: Process, path: GuestPath | None) -> GuestPath:
    path = path or GuestPath(process.directory.root)
    if not process.files.exists(path):
        raise WinError(Error.PATH_NOT_FOUND)
    if not process.files.info(path).is_folder:
        raise WinError(Error.DIRECTORY)
    return path


def _space(process: Process, path: GuestPath | None) -> tuple[int, int]:
    """The free and total bytes of the host's disk that takes the writes there."""
    path = _folder(process, path)
    host = process.run.data_dir if process.files.info(path).original else process.files.host_path(path)
    with host_errors():
        disk = os.statvfs(host)
    return disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize


@kernel32.export()
def GetLogicalDrives(files: FileTree) -> DWORD:
    return sum(1 << ord(drive[0]) - ord("A") for drive in files.drives)


@kernel32.export(text_variants=True)
def GetLogicalDriveStrings(files: FileTree, buffer: SizeThenTextBuffer) -> DWORD:
    return write_list(buffer, [drive + "\\" for drive in files.drives])


@kernel32.export(text_variants=True, fails=_DRIVE_NO_ROOT_DIR)
def GetDriveType(process: Process, path: GuestPath | None) -> DWORD:
    _folder(process, path)
    return _DRIVE_FIXED


@kernel32.export(text_variants=True)
def GetDiskFreeSpace(
    process: Process, path: GuestPath | None, sectors: Ptr[DWORD], size: Ptr[DWORD], free: Ptr[DWORD], total: Ptr[DWORD]
) -> None:
    for target, count in zip((free, total), _space(process, path), strict=True):
        target.write_optional(min(count // CLUSTER, 0x7FFF_FFFF))
    sectors.write_optional(CLUSTER // _SECTOR)
    size.write_optional(_SECTOR)


@kernel32.export(text_variants=True)
def GetDiskFreeSpaceEx(
    process: Process, path: GuestPath | None, available: Ptr[ULONGLONG], total: Ptr[ULONGLONG], free: Ptr[ULONGLONG]
) -> None:
    free_bytes, total_bytes = _space(process, path)
    available.write_optional(free_bytes)
    total.write_optional(total_bytes)
    free.write_optional(free_bytes)


def _describe(
    drive: str, label: TextBuffer, serial: Ptr[DWORD], longest: Ptr[DWORD], features: Ptr[DWORD], system: TextBuffer
) -> None:
    for buffer, text in ((label, ""), (system, "NTFS")):
        if buffer.address:
            if not buffer.fits(text):
                raise WinError(Error.BAD_LENGTH)
            buffer.write(text)
    serial.write_optional(serial_number(drive))
    longest.write_optional(_LONGEST_NAME)
    features.write_optional(_FEATURES)


@kernel32.export(text_variants=True)
def GetVolumeInformation(
    process: Process,
    root: GuestPath | None,
    label: TextBuffer,
    serial: Ptr[DWORD],
    longest: Ptr[DWORD],
    features: Ptr[DWORD],
    system: TextBuffer,
) -> None:
    root = _folder(process, root)
    if root.parts:
        raise WinError(_ERROR_DIR_NOT_ROOT)
    _describe(root.root, label, serial, longest, features, system)


@kernel32.export(wide=True)
def GetVolumeInformationByHandleW(
    file: DiskFile, label: TextBuffer, serial: Ptr[DWORD], longest: Ptr[DWORD], features: Ptr[DWORD], system: TextBuffer
) -> None:
    _describe(file.path.root, label, serial, longest, features, system)


@kernel32.export(text_variants=True)
def SetVolumeLabel(root: Pointer, label: Pointer) -> None:
    raise WinError(Error.ACCESS_DENIED)


def _write_whole(buffer: TextBuffer, text: str) -> None:
    if not buffer.fits(text):
        raise WinError(Error.FILENAME_EXCED_RANGE)
    buffer.write(text)


@kernel32.export(text_variants=True)
def GetVolumePathName(process: Process, path: GuestPath, buffer: TextBuffer) -> None:
    root = str(_folder(process, GuestPath(path.root)))
    _write_whole(buffer, root[:2] if buffer.capacity == len(root) else root)  # one short loses only the backslash


@kernel32.export(text_variants=True)
def GetVolumeNameForVolumeMountPoint(process: Process, path: GuestPath, buffer: TextBuffer) -> None:
    if _folder(process, path).parts:
        raise WinError(_ERROR_NOT_A_REPARSE_POINT)
    _write_whole(buffer, volume_name(path.root))


@kernel32.export(text_variants=True)
def QueryDosDevice(files: FileTree, name: Name | None, buffer: TextBuffer) -> DWORD:
    known = {drive: device_name(drive) for drive in files.drives} | {"NUL": "\\Device\\Null"}
    if name is not None and name.upper() not in known:
        raise WinError(Error.FILE_NOT_FOUND)
    text = "".join(each + "\0" for each in (known if name is None else [known[name.upper()]]))
    if not buffer.fits(text):
        raise WinError(Error.INSUFFICIENT_BUFFER)
    return buffer.write(text) + 1


@kernel32.export()
def DeviceIoControl(
    file: File,
    code: DWORD,
    given: Pointer,
    given_size: DWORD,
    result: Pointer,
    result_size: DWORD,
    count: Ptr[DWORD],
    overlapped: Pointer,
) -> None:
    """There are no drivers, and the volumes have no optional feature."""
    count.write_optional(0)
    asks_for_link = code == _FSCTL_GET_REPARSE_POINT and isinstance(file, DiskFile)
    raise WinError(_ERROR_NOT_A_REPARSE_POINT if asks_for_link else Error.INVALID_FUNCTION)
