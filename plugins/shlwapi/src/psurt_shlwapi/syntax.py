"""The shell's reading of paths as text. Nothing here looks at a disk, and only the backslash divides folders."""

import fnmatch
import itertools
import re

from psurt_kernel32.api.text import upper

_DRIVE = re.compile(r"[A-Za-z]:")
_ROOT = re.compile(r"(\\\\\?\\)?[A-Za-z]:\\?|\\\\(\?\\UNC\\)?[^\\]*(\\[^\\]+)?|\\")
_NAME_START = re.compile(r"[\\/:](?=[^\\/])")
_EXTENSION = re.compile(r"\.[^.\\ ]*\Z")


def has_drive(path: str) -> bool:
    return bool(_DRIVE.match(path))


def root_of(path: str) -> str:
    """`C:\\`, `\\\\server\\share`, `\\`, or nothing."""
    match = _ROOT.match(path)
    return match[0] if match else ""


def is_root(path: str) -> bool:
    return bool(path) and root_of(path) == path and not path.endswith(":")


def is_relative(path: str) -> bool:
    return not (path.startswith("\\") or path[1:2] == ":")


def name_index(path: str) -> int:
    return max((match.end() for match in _NAME_START.finditer(path)), default=0)


def extension_index(path: str) -> int:
    match = _EXTENSION.search(path)
    return match.start() if match else len(path)


def arguments_index(line: str) -> int:
    """Of the first space outside quotes, or of the end."""
    quoted = False
    for index, letter in enumerate(line):
        quoted ^= letter == '"'
        if letter == " " and not quoted:
            return index
    return len(line)


def parent_of(path: str) -> str:
    if path.startswith("\\\\") and not has_drive(path[4:]):
        return path[: max(path.rfind("\\"), 2)]
    return path[: max(path.rfind("\\"), len(root_of(path)))]


def canonical(path: str) -> str:
    root = root_of(path)
    kept: list[str] = []
    names = path[len(root) :].split("\\")
    if root and not root.endswith("\\") and not names[0]:  # a share, or a bare drive
        root, names = root + "\\" * bool(names[1:] or has_drive(root)), names[1:]
    for name in names:
        if name == "..":
            del kept[-1:]
        elif name != ".":
            kept.append(name)
    result = root + "\\".join(kept)
    return (
        result.removesuffix("\\") if root.startswith("\\\\") and root[2:3] != "?" and not kept and names else result
    ) or "\\"


def combine(folder: str, name: str) -> str:
    if not (folder and name) or name[1:2] == ":" or name.startswith("\\\\"):
        return canonical(name or folder)
    if name.startswith("\\"):
        folder, name = root_of(folder), name[1:]
    return canonical(folder.removesuffix("\\") + "\\" + name)


def common_prefix(left: str, right: str) -> str:
    if left.startswith("\\\\") != right.startswith("\\\\"):
        return ""
    pairs = zip(left.split("\\"), right.split("\\"), strict=False)
    shared = "\\".join(name for name, _ in itertools.takewhile(lambda pair: upper(pair[0]) == upper(pair[1]), pairs))
    return left[:3] if len(shared) == 2 and has_drive(shared) else "" if shared == "\\" else shared


def matches(name: str, pattern: str) -> bool:
    """`*` and `?`, in any case."""
    escaped = "".join("[[]" if letter == "[" else letter for letter in upper(pattern))
    return pattern == "*.*" or fnmatch.fnmatchcase(upper(name), escaped)
