"""The `PathCch` functions, which newer programs reach through an API set."""

from psurt.sdk import DWORD, HRESULT, Error, HResult, Pointer, Ptr, ReturnsHResult, WinError
from psurt_shlwapi import paths, syntax
from psurt_shlwapi.dll import Text, shlwapi

_export = shlwapi.export(wide=True, errors=ReturnsHResult())
_LONGEST = 0x8000


def _store(target: Text, capacity: int, path: str) -> None:
    if not 0 < capacity <= _LONGEST:
        raise WinError(HResult.E_INVALIDARG)
    fits = target.charset.length(path) < capacity
    target.write(path if fits else "")
    if not fits:
        raise WinError(Error.INSUFFICIENT_BUFFER)


@_export
def PathCchCanonicalize(target: Text, capacity: DWORD, path: Text) -> None:
    _store(target, capacity, syntax.canonical(path.text))


@_export
def PathCchCanonicalizeEx(target: Text, capacity: DWORD, path: Text, flags: DWORD) -> None:
    PathCchCanonicalize(target, capacity, path)


@_export
def PathCchCombine(target: Text, capacity: DWORD, folder: str | None, name: str | None) -> None:
    _store(target, capacity, syntax.combine(folder or "", name or ""))


@_export
def PathCchCombineEx(target: Text, capacity: DWORD, folder: str | None, name: str | None, flags: DWORD) -> None:
    PathCchCombine(target, capacity, folder, name)


@_export
def PathCchRemoveFileSpec(path: Text, capacity: DWORD) -> HRESULT:
    cut = not syntax.is_root(path.text) and paths.PathRemoveFileSpec(path)
    return HResult.S_OK if cut else HResult.S_FALSE


@_export
def PathCchSkipRoot(path: Text, result: Ptr[Pointer]) -> None:
    root = syntax.root_of(path.text)
    if not root:
        raise WinError(HResult.E_INVALIDARG)
    result.write(paths.PathSkipRoot(path) or path.at(len(root)))
