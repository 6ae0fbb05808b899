"""The mmio functions: files, their buffers, and RIFF chunks."""

import os
import struct

from psurt.sdk import (
    DWORD,
    HANDLE,
    LONG,
    LPARAM,
    LRESULT,
    UINT,
    Charset,
    Error,
    Pointer,
    Process,
    Ptr,
    Struct,
    Thread,
    WinError,
    offsetof,
)
from psurt_kernel32.api import files
from psurt_winmm import mmio_files as media
from psurt_winmm.dll import MMSYSERR, winmm
from psurt_winmm.mmio_files import MMIO_DIRTY, MMIOERR, MMIOINFO, MediaFile, OpenFiles

MMIO_PARSE, MMIO_DELETE, MMIO_EXIST, MMIO_GETTEMP = 0x100, 0x200, 0x4000, 0x2_0000
MMIO_FHOPEN = MMIO_EMPTYBUF = MMIO_TOUPPER = MMIO_FINDCHUNK = 0x10
MMIO_FINDRIFF = MMIO_CREATERIFF = 0x20
MMIO_FINDLIST = MMIO_CREATELIST = 0x40
MMIO_INSTALLPROC, MMIO_REMOVEPROC, MMIO_FINDPROC = 0x1_0000, 0x2_0000, 0x4_0000
MMIO_SHAREMODE, MMIO_DEFAULTBUFFER, MMIOM_USER = 0x70, 8192, 0x8000
_NAME_ONLY = MMIO_PARSE | MMIO_DELETE | MMIO_EXIST | MMIO_GETTEMP
_NAME_CAPACITY = 128
#: `MMIO_EXCLUSIVE`, `MMIO_DENYWRITE` and `MMIO_DENYREAD`.
_SHARING = {0x10: 0, 0x20: files.SHARE_READ, 0x30: files.SHARE_WRITE}
_ACCESS = {media.MMIO_READ: files.GENERIC_READ, media.MMIO_WRITE: files.GENERIC_WRITE}
_OPEN_ERRORS: dict[int, int] = {
    Error.FILE_NOT_FOUND: MMIOERR.FILENOTFOUND,
    Error.PATH_NOT_FOUND: MMIOERR.PATHNOTFOUND,
    Error.ACCESS_DENIED: MMIOERR.ACCESSDENIED,
    Error.SHARING_VIOLATION: MMIOERR.SHARINGVIOLATION,
    Error.TOO_MANY_OPEN_FILES: MMIOERR.TOOMANYOPENFILES,
    Error.NOT_ENOUGH_MEMORY: MMIOERR.OUTOFMEMORY,
}
_HEADER_SIZE, _LIST_HEADER_SIZE = 8, 12


class MMCKINFO(Struct):
    ckid: DWORD
    cksize: DWORD
    fccType: DWORD
    dwDataOffset: DWORD
    dwFlags: DWORD


def _fourcc(text: bytes) -> int:
    return int.from_bytes(text[:4].ljust(4), "little")


FOURCC_RIFF, FOURCC_LIST, FOURCC_DOS, FOURCC_MEM = map(_fourcc, (b"RIFF", b"LIST", b"DOS", b"MEM"))


def _choose_procedure(opened: OpenFiles, name: str | None, info: MMIOINFO) -> None:
    """A name such as `SONGS.PAK+intro` goes to the procedure that is installed for PAK."""
    if not (info.fccIOProc or info.pIOProc):
        container, plus, _ = (name or "").partition("+")
        code = _fourcc(container.rpartition(".")[2].upper().encode(errors="replace"))
        info.fccIOProc = code if plus and code in opened.procedures else FOURCC_DOS
    info.pIOProc = info.pIOProc or opened.procedures.get(info.fccIOProc, 0)
    if not info.pIOProc and info.fccIOProc not in (FOURCC_DOS, FOURCC_MEM):
        raise WinError(MMIOERR.CANNOTOPEN)


def _act_on_name(process: Process, charset: Charset, address: int, name: str, flags: int) -> None:
    path = process.path(name)
    if flags & MMIO_DELETE:
        process.service(files.Disk).delete(path)
        return
    if flags & MMIO_GETTEMP:
        folder = process.path(process.environment.get("TEMP", "."))
        candidates = (folder / f"{name[:3]}{number:X}.tmp" for number in range(1, 0x10000))
        path = next((each for each in candidates if not process.files.exists(each)), folder)
    elif flags & MMIO_EXIST and not process.files.exists(path):
        raise WinError(Error.FILE_NOT_FOUND)
    if charset.read(process.memory, address) != str(path):
        charset.write(process.memory, address, str(path), _NAME_CAPACITY)


def _open_on_disk(process: Process, name: str | None, info: MMIOINFO) -> MediaFile:
    flags, start = info.dwFlags, 0
    if name is None:
        start = files.File.from_guest(process, info.adwInfo[0]).seek(0, os.SEEK_CUR)
    else:
        both, create = files.GENERIC_READ | files.GENERIC_WRITE, flags & media.MMIO_CREATE
        access = both if create else _ACCESS.get(flags & media.MMIO_RWMODE, both)
        share = _SHARING.get(flags & MMIO_SHAREMODE, files.SHARE_READ | files.SHARE_WRITE)
        disposition = files.Disposition.CREATE_ALWAYS if create else files.Disposition.OPEN_EXISTING
        info.adwInfo[0] = process.handles.open(files.open_file(process, process.path(name), access, share, disposition))
    file = media.DiskMediaFile(process, info)
    file.position = start
    return file


async def _open(thread: Thread, charset: Charset, address: int, info: MMIOINFO) -> int:
    process, flags = thread.process, info.dwFlags
    opened, name = process.service(OpenFiles), charset.read(process.memory, address) if address else None
    _choose_procedure(opened, name, info)
    if info.cchBuffer < 0:
        raise WinError(MMIOERR.OUTOFMEMORY)
    file: MediaFile
    if info.pIOProc:
        file = custom = media.CustomMediaFile(process, info)
        with thread.scratch(process.ansi.terminated(name or "")) as ansi_name:
            problem = await custom.send(thread, media.MMIOM_OPEN, address and ansi_name, 0)
        if problem or flags & _NAME_ONLY:
            custom.discard()
        if problem:
            raise WinError(problem)
    elif flags & _NAME_ONLY:
        _act_on_name(process, charset, address, name or "", flags)
    elif info.fccIOProc == FOURCC_MEM:
        file = media.MemoryMediaFile(process, info)
    else:
        file = _open_on_disk(process, name, info)
    if flags & _NAME_ONLY:
        return True
    if not isinstance(file, media.MemoryMediaFile):
        file.use_buffer(info.pchBuffer, info.cchBuffer or (MMIO_DEFAULTBUFFER if flags & media.MMIO_ALLOCBUF else 0))
    opened.files[info.hmmio] = file
    return info.hmmio


@winmm.export(text_variants=True, fails=0)
async def mmioOpen(thread: Thread, charset: Charset, name: Pointer, given: Ptr[MMIOINFO], flags: DWORD) -> HANDLE:
    info = given.read() if given else MMIOINFO()
    info.dwFlags, info.wErrorRet = flags, 0
    handle = problem = 0
    try:
        handle = await _open(thread, charset, name, info)
    except WinError as error:
        problem = error.code if error.code >= MMIOERR.FILENOTFOUND else _OPEN_ERRORS.get(error.code, MMIOERR.CANNOTOPEN)
    if given:
        thread.process.memory.set_u32(given.address + offsetof(MMIOINFO, "wErrorRet"), problem)
    return handle


@winmm.export()
async def mmioClose(opened: OpenFiles, thread: Thread, file: MediaFile, flags: UINT) -> None:
    del opened.files[file.info.hmmio]
    try:
        await file.flush(thread)
    finally:
        await file.close(thread, flags)
        if isinstance(file, media.DiskMediaFile) and not flags & MMIO_FHOPEN:
            thread.process.handles.close(file.info.adwInfo[0])


@winmm.export(fails=-1)
async def mmioRead(thread: Thread, file: MediaFile, address: Pointer, size: LONG) -> LONG:
    if size < 0:
        raise WinError(MMSYSERR.INVALPARAM)
    return await file.read(thread, address, size)


@winmm.export(fails=-1)
async def mmioWrite(thread: Thread, file: MediaFile, address: Pointer, size: LONG) -> LONG:
    if size < 0:
        raise WinError(MMSYSERR.INVALPARAM)
    return await file.write(thread, address, size)


@winmm.export(fails=-1)
async def mmioSeek(thread: Thread, file: MediaFile, offset: LONG, origin: int) -> LONG:
    return await file.seek(thread, offset, origin)


@winmm.export()
async def mmioFlush(thread: Thread, file: MediaFile, flags: UINT) -> None:
    await file.flush(thread)
    if flags & MMIO_EMPTYBUF:
        file.forget_window()


@winmm.export()
async def mmioSetBuffer(thread: Thread, file: MediaFile, address: Pointer, size: LONG, flags: UINT) -> None:
    if size < 0:
        raise WinError(MMSYSERR.INVALPARAM)
    if isinstance(file, media.MemoryMediaFile):
        raise WinError(MMIOERR.CANNOTEXPAND)
    await file.flush(thread)
    file.use_buffer(address, size)


@winmm.export()
async def mmioGetInfo(thread: Thread, file: MediaFile, result: Ptr[MMIOINFO], flags: UINT) -> None:
    result.write(await file.show(thread))


@winmm.export()
def mmioSetInfo(file: MediaFile, changed: MMIOINFO, flags: UINT) -> None:
    file.take_back(changed)


@winmm.export()
async def mmioAdvance(thread: Thread, file: MediaFile, info: Ptr[MMIOINFO], flags: UINT) -> None:
    if info and file.info.cchBuffer:
        file.take_back(info.read())
    await file.advance(thread, writing=flags == media.MMIO_WRITE)
    info.write_optional(await file.show(thread))


@winmm.export(fails=0)
async def mmioSendMessage(thread: Thread, file: MediaFile, message: UINT, first: LPARAM, second: LPARAM) -> LRESULT:
    return await file.send(thread, message, first, second) if message >= MMIOM_USER else 0


@winmm.export(text_variants=True)
async def mmioRename(
    opened: OpenFiles, thread: Thread, old: str, new: str, given: MMIOINFO | None, flags: DWORD
) -> DWORD:
    process, info = thread.process, given or MMIOINFO()
    _choose_procedure(opened, old, info)
    if info.pIOProc:
        custom, encode = media.CustomMediaFile(process, info), process.ansi.terminated
        with thread.scratch(encode(old)) as old_name, thread.scratch(encode(new)) as new_name:
            result = await custom.send(thread, media.MMIOM_RENAME, old_name, new_name)
        custom.discard()
        return result
    try:
        process.service(files.Disk).rename(process.path(old), process.path(new))
    except WinError:
        return MMIOERR.FILENOTFOUND
    return 0


@winmm.export(text_variants=True)
def mmioInstallIOProc(opened: OpenFiles, code: DWORD, procedure: Pointer, flags: DWORD) -> Pointer:
    if flags & MMIO_INSTALLPROC:
        opened.procedures[code] = procedure
    if flags & MMIO_REMOVEPROC:
        return opened.procedures.pop(code, 0)
    return opened.procedures.get(code, 0) if flags & (MMIO_INSTALLPROC | MMIO_FINDPROC) else 0


@winmm.export(text_variants=True, fails=0)
def mmioStringToFOURCC(process: Process, text: str, flags: UINT) -> DWORD:
    encoded = process.ansi.encode(text)
    return _fourcc(encoded.upper() if flags & MMIO_TOUPPER else encoded)


async def _write_at(thread: Thread, file: MediaFile, offset: int, data: bytes) -> None:
    await file.seek(thread, offset)
    with thread.scratch(data) as address:
        if await file.write(thread, address, len(data)) != len(data):
            raise WinError(MMIOERR.CANNOTWRITE)


@winmm.export()
async def mmioDescend(
    thread: Thread, file: MediaFile, chunk: Ptr[MMCKINFO], parent: MMCKINFO | None, flags: UINT
) -> None:
    wanted, at = chunk.read(), file.position
    name = FOURCC_RIFF if flags & MMIO_FINDRIFF else FOURCC_LIST if flags & MMIO_FINDLIST else wanted.ckid
    form = wanted.fccType if flags & (MMIO_FINDRIFF | MMIO_FINDLIST) else 0
    searching = flags & (MMIO_FINDCHUNK | MMIO_FINDRIFF | MMIO_FINDLIST)
    with thread.scratch(bytes(_LIST_HEADER_SIZE)) as header:
        while file.can_reach(at) and (not parent or 0 <= at - parent.dwDataOffset < parent.cksize):
            await file.seek(thread, at)
            count = await file.read(thread, header, _LIST_HEADER_SIZE)
            found, size, found_form = struct.unpack("<3I", thread.process.memory.read(header, _LIST_HEADER_SIZE))
            is_list = found in (FOURCC_RIFF, FOURCC_LIST)
            header_size = _LIST_HEADER_SIZE if is_list else _HEADER_SIZE
            if count < header_size:
                break
            if not searching or (name in (0, found) and form in (0, found_form)):
                chunk.write(MMCKINFO(found, size, found_form * is_list, at + _HEADER_SIZE, 0))
                await file.seek(thread, at + header_size)
                return
            at += _HEADER_SIZE + size + size % 2
    raise WinError(MMIOERR.CHUNKNOTFOUND)


@winmm.export()
async def mmioCreateChunk(thread: Thread, file: MediaFile, chunk: Ptr[MMCKINFO], flags: UINT) -> None:
    made = chunk.read()
    made.ckid = FOURCC_RIFF if flags & MMIO_CREATERIFF else FOURCC_LIST if flags & MMIO_CREATELIST else made.ckid
    made.dwDataOffset, made.dwFlags = file.position + _HEADER_SIZE, MMIO_DIRTY
    header = struct.pack("<3I", made.ckid, made.cksize, made.fccType)
    await _write_at(
        thread, file, file.position, header if made.ckid in (FOURCC_RIFF, FOURCC_LIST) else header[:_HEADER_SIZE]
    )
    chunk.write(made)


@winmm.export()
async def mmioAscend(thread: Thread, file: MediaFile, chunk: Ptr[MMCKINFO], flags: UINT) -> None:
    left = chunk.read()
    if left.dwFlags & MMIO_DIRTY:
        size = file.position - left.dwDataOffset
        if size < 0:
            raise WinError(MMIOERR.CANNOTWRITE)
        await _write_at(thread, file, file.position, bytes(size % 2))
        if size != left.cksize:
            await _write_at(thread, file, left.dwDataOffset - 4, size.to_bytes(4, "little"))
        left.cksize = size
        chunk.write(left)
    await file.seek(thread, left.dwDataOffset + left.cksize + left.cksize % 2)
