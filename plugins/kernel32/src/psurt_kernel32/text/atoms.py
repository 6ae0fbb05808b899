"""The process's own atoms, and the global ones."""

from psurt.sdk import DWORD, UINT, WORD, Error, NameOrId, TextBuffer, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.text.atom_table import GlobalAtoms, LocalAtoms


def _copy_name(name: str, buffer: TextBuffer) -> int:
    if not buffer.capacity:
        raise WinError(Error.MORE_DATA)
    return buffer.write(name)


@kernel32.export(inert="the table grows as it needs to")
def InitAtomTable(buckets: DWORD) -> None:
    pass


@kernel32.export(text_variants=True)
def AddAtom(atoms: LocalAtoms, name: NameOrId) -> WORD:
    return atoms.table.add(name)


@kernel32.export(text_variants=True)
def FindAtom(atoms: LocalAtoms, name: NameOrId) -> WORD:
    return atoms.table.find(name)


@kernel32.export(text_variants=True)
def GetAtomName(atoms: LocalAtoms, atom: WORD, buffer: TextBuffer) -> UINT:
    return _copy_name(atoms.table.name(atom), buffer)


@kernel32.export()
def DeleteAtom(atoms: LocalAtoms, atom: WORD) -> WORD:
    try:
        atoms.table.delete(atom)
    except WinError as error:
        raise WinError(error.code, result=atom) from None
    return 0


@kernel32.export(text_variants=True)
def GlobalAddAtom(atoms: GlobalAtoms, name: NameOrId) -> WORD:
    return atoms.table.add(name)


@kernel32.export(text_variants=True)
def GlobalFindAtom(atoms: GlobalAtoms, name: NameOrId) -> WORD:
    return atoms.table.find(name)


@kernel32.export(text_variants=True)
def GlobalGetAtomName(atoms: GlobalAtoms, atom: WORD, buffer: TextBuffer) -> UINT:
    return _copy_name(atoms.table.name(atom), buffer)


@kernel32.export()
def GlobalDeleteAtom(atoms: GlobalAtoms, atom: WORD) -> WORD:
    atoms.table.delete(atom)
    return 0
