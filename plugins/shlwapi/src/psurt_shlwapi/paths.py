"""The `Path` functions."""

import re
from urllib.parse import quote, unquote

from psurt.sdk import (
    DWORD,
    UINT,
    Error,
    FileTree,
    GuestPath,
    HResult,
    Pointer,
    Process,
    Ptr,
    ReturnsHResult,
    TextBuffer,
    WinError,
    folders,
)
from psurt_kernel32.api.files import DIRECTORY
from psurt_kernel32.api.text import upper
from psurt_shlwapi import syntax
from psurt_shlwapi.dll import MAX_PATH, Text, shlwapi

_export = shlwapi.export(text_variants=True)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
_UNEXPANDED = ("APPDATA", "USERPROFILE", "ALLUSERSPROFILE", "ProgramFiles", "SystemRoot", "SystemDrive")


def _store(target: Text, path: str) -> int:
    """A result that is too long empties the buffer."""
    if target.charset.length(path) >= MAX_PATH:
        target.write("")
        raise WinError(Error.FILENAME_EXCED_RANGE)
    return target.write(path)


@_export
def PathFindFileName(path: Text) -> Pointer:
    return path.at(syntax.name_index(path.text))


@_export
def PathFindExtension(path: Text) -> Pointer:
    return path.at(syntax.extension_index(path.text))


@_export
def PathFindNextComponent(path: Text) -> Pointer:
    match = re.search(r"\\\\?|\Z", path.text)
    return path.at(match.end()) if match and path.text else 0


@_export
def PathSkipRoot(path: Text) -> Pointer:
    root = syntax.root_of(path.text)
    if not root or root.endswith(":"):
        return 0
    return path.at(len(root) + (not root.endswith("\\") and path.text != root))


@_export
def PathGetArgs(line: Text) -> Pointer:
    return line.at(syntax.arguments_index(line.text) + 1)


@shlwapi.export(text_variants=True, fails=-1)
def PathGetDriveNumber(path: Text) -> int:
    text = path.text.removeprefix("\\\\?\\")
    return ord(text[0].upper()) - ord("A") if syntax.has_drive(text) else -1


@_export
def PathBuildRoot(target: Text, drive: UINT) -> Pointer:
    return target.write(f"{chr(ord('A') + drive)}:\\") if drive < 26 else target.address


@_export
def PathAddBackslash(path: Text) -> Pointer:
    text = path.text if path.text[-1:] in ("", "\\") else path.text + "\\"
    if path.charset.length(text) >= MAX_PATH:
        return 0
    return path.write(text) + len(path.charset.encode(text))


@_export
def PathRemoveBackslash(path: Text) -> Pointer:
    last = max(len(path.text) - 1, 0)
    if path.text.endswith("\\") and not syntax.is_root(path.text):
        path.cut(last)
    return path.at(last)


@_export
def PathAddExtension(path: Text, extension: str | None) -> bool:
    text = path.text + (".exe" if extension is None else extension)
    can = syntax.extension_index(path.text) == len(path.text) and path.charset.length(text) < MAX_PATH
    return can and bool(path.write(text))


@_export
def PathRemoveExtension(path: Text) -> None:
    path.cut(syntax.extension_index(path.text))


@_export
def PathRenameExtension(path: Text, extension: Text) -> bool:
    text = path.text[: syntax.extension_index(path.text)] + extension.text
    return path.charset.length(text) < MAX_PATH and bool(path.write(text))


@_export
def PathRemoveFileSpec(path: Text) -> bool:
    return path.cut(len(syntax.parent_of(path.text)))


@_export
def PathRemoveArgs(line: Text) -> None:
    line.cut(syntax.arguments_index(line.text))


@_export
def PathRemoveBlanks(path: Text) -> None:
    path.write(path.text.strip(" "))


@_export
def PathStripPath(path: Text) -> None:
    path.write(path.text[syntax.name_index(path.text) :])


@_export
def PathStripToRoot(path: Text) -> bool:
    path.cut(len(root := syntax.root_of(path.text)))
    return syntax.is_root(root)


@_export
def PathQuoteSpaces(path: Text) -> bool:
    return " " in path.text and path.charset.length(path.text) + 2 < MAX_PATH and bool(path.write(f'"{path.text}"'))


@_export
def PathUnquoteSpaces(path: Text) -> bool:
    return len(path.text) > 1 and path.text[0] == path.text[-1] == '"' and bool(path.write(path.text[1:-1]))


@_export
def PathCanonicalize(target: Text, path: Text) -> None:
    _store(target, syntax.canonical(path.text))


@_export
def PathCombine(target: Text, folder: str | None, name: str | None) -> Pointer:
    if folder is None and name is None:
        target.write("")
        return 0
    return _store(target, syntax.combine(folder or "", name or ""))


@_export
def PathAppend(path: Text, more: Text) -> None:
    _store(path, syntax.combine(path.text, more.text if more.text.startswith("\\\\") else more.text.lstrip("\\")))


@_export
def PathCommonPrefix(left: Text, right: Text, target: Text | None) -> int:
    shared = syntax.common_prefix(left.text, right.text)
    if target:
        target.write(shared, MAX_PATH)
    return left.charset.length(shared)


@_export
def PathRelativePathTo(target: Text, start: Text, start_attributes: DWORD, end: Text, end_attributes: DWORD) -> bool:
    here = start.text if start_attributes & DIRECTORY else syntax.parent_of(start.text)
    shared = syntax.common_prefix(here, end.text if end_attributes & DIRECTORY else syntax.parent_of(end.text))
    up = [".." for name in here[len(shared) :].split("\\") if name] or ["."]
    _store(target, "\\".join([*up, *filter(None, [end.text[len(shared) :].lstrip("\\")])]) if shared else "")
    return bool(shared)


@_export
def PathCompactPathEx(target: Text, path: Text, capacity: UINT, flags: DWORD) -> None:
    text, room = path.text, max(capacity - 1, 0)
    if len(text) > room:
        start = max(syntax.name_index(text) - 1, 0)
        tail = "..." + text[start:] if start else text
        text = text[: room - len(tail)] + tail if len(tail) <= room else (tail[: max(room - 3, 0)] + "...")[:room]
    target.write(text, capacity)


@_export
def PathIsRelative(path: str | None) -> bool:
    return syntax.is_relative(path or "")


@_export
def PathIsRoot(path: Text) -> bool:
    return syntax.is_root(path.text)


@_export
def PathIsFileSpec(path: Text) -> bool:
    return not set(path.text) & set("\\:")


@_export
@shlwapi.export("PathIsNetworkPath", text_variants=True)
def PathIsUNC(path: Text) -> bool:
    return path.text.startswith("\\\\") and (path.text[2:3] != "?" or upper(path.text[2:8]) == "?\\UNC\\")


@_export
def PathIsUNCServer(path: Text) -> bool:
    return PathIsUNC(path) and path.text.count("\\") == 2


@_export
def PathIsUNCServerShare(path: Text) -> bool:
    return PathIsUNC(path) and path.text.count("\\") == 3


@_export
def PathIsURL(path: Text) -> bool:
    return bool(_URL.match(path.text))


@_export
def PathIsPrefix(prefix: Text, path: Text) -> bool:
    return len(syntax.common_prefix(path.text, prefix.text)) == len(prefix.text)


@_export
def PathIsSameRoot(left: Text, right: Text) -> bool:
    return upper(syntax.root_of(left.text)) == upper(syntax.root_of(right.text)) != ""


@_export
def PathMatchSpec(name: Text, patterns: Text) -> bool:
    return any(syntax.matches(name.text, pattern.lstrip(" ")) for pattern in patterns.text.split(";"))


@_export
def PathParseIconLocation(location: Text) -> int:
    path, _, index = location.text.partition(",")
    location.write(path.strip(" ").strip('"'))
    match = re.match(r" *(-?[0-9]{1,10})", index)
    return int(match[1]) if match else 0


@_export
def PathFileExists(files: FileTree, path: GuestPath) -> None:
    files.info(path)


@_export
def PathIsDirectory(files: FileTree, path: GuestPath) -> DWORD:
    return DIRECTORY * files.info(path).is_folder


@_export
def PathIsDirectoryEmpty(files: FileTree, path: GuestPath) -> bool:
    return not files.names(path)


@_export
def PathFindOnPath(process: Process, name: Text, others: Ptr[Pointer]) -> bool:
    searched: list[str] = []
    while others and (address := others[len(searched)].read()):
        searched.append(name.charset.read(process.memory, address))
    searched += [folders.SYSTEM, folders.WINDOWS, *process.environment.get("PATH", "").split(";")]
    paths = (process.path(folder).resolve(name.text) for folder in searched if folder.strip() and PathIsFileSpec(name))
    found = next(filter(process.files.exists, paths), None)
    return bool(found and _store(name, str(found)))


@_export
def PathSearchAndQualify(path: GuestPath, buffer: TextBuffer) -> bool:
    buffer.write(str(path))
    return buffer.fits(str(path))


@_export
def PathUnExpandEnvStrings(process: Process, path: Text, buffer: TextBuffer) -> bool:
    for name in _UNEXPANDED:
        value = process.environment.get(name)
        if value and upper(path.text + "\\").startswith(upper(value) + "\\"):
            text = f"%{name}%{path.text[len(value) :]}"
            return buffer.fits(text) and bool(buffer.write(text))
    return False


def _deliver(text: str, target: Text, capacity: Ptr[DWORD]) -> None:
    room, length = capacity.read(), target.charset.length(text)
    capacity.write(length + (length >= room))
    if length >= room:
        raise WinError(HResult.E_POINTER)
    target.write(text)


@shlwapi.export(text_variants=True, errors=ReturnsHResult())
def PathCreateFromUrl(url: Text, target: Text, capacity: Ptr[DWORD], flags: DWORD) -> None:
    if url.text[:5].lower() != "file:":
        raise WinError(HResult.E_INVALIDARG)
    path = unquote(url.text[5:]).replace("/", "\\")
    local = re.match(r"\\*(?:localhost\\)?([A-Za-z])[:|](.*)", path)
    _deliver(f"{local[1]}:{local[2]}" if local else path, target, capacity)


@shlwapi.export(text_variants=True, errors=ReturnsHResult())
def UrlCreateFromPath(path: Text, target: Text, capacity: Ptr[DWORD], flags: DWORD) -> DWORD:
    is_url = PathIsURL(path)
    escaped = re.sub(r'[ "#%<>^`{}&]', lambda match: quote(match[0], safe=""), path.text).replace("\\", "/")
    _deliver(path.text if is_url else "file:" + "///" * syntax.has_drive(path.text) + escaped, target, capacity)
    return HResult.S_FALSE if is_url else HResult.S_OK
