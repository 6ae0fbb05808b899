"""Finds the files that the game has downloaded, and the name that each is to get."""

import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from psurt.sdk import FileTree, GuestPath
from psurt_updater.journal import HOME, Move

fold = GuestPath.fold


@attrs.frozen
class Naming:
    suffix: str
    replaces_extension: bool = False
    #: What the suffix replaced, if the profile says.
    extension: str | None = None

    def marks(self, name: str) -> bool:
        return fold(name)[1:].endswith(fold(self.suffix))


@attrs.define
class Plan:
    moves: list[Move] = attrs.Factory(list)
    #: Why each of these downloads has no place to go.
    problems: dict[GuestPath, str] = attrs.Factory(dict)


def make_plan(files: FileTree, naming: Naming) -> Plan:
    plan = Plan()
    downloads = list(_downloads(files, naming))
    marked = {source.key for source in downloads}
    for source in downloads:
        if source.key + fold(naming.suffix) in marked:  # a finished file whose own name ends so, about to be replaced
            continue
        names = _final_names(files, naming, source)
        target = source.parent / names[0] if len(names) == 1 else None
        if target is None:
            found = f"it could replace {' or '.join(names)}" if names else "no file of that name shows its extension"
            plan.problems[source] = f"{found}. Set `extension` under [update] in the profile"
        elif not target.name.strip(". ") or target == source:
            plan.problems[source] = f"`{target.name}` is no name for a finished file"
        elif files.exists(target) and (files.info(target).is_folder or not files.info(target).changeable):
            plan.problems[source] = f"{target.name} is a folder"
        else:
            plan.moves.append(Move(source, target))
    return plan


def _downloads(files: FileTree, naming: Naming) -> Iterator[GuestPath]:
    """Only what the game has written is looked through, so the size of the install does not matter."""
    root = files.host_path(HOME)
    for folder, subfolders, names in os.walk(root):
        subfolders.sort()
        for name in sorted(filter(naming.marks, names)):
            path = GuestPath(HOME.root, (*HOME.parts, *Path(folder).relative_to(root).parts, name))
            if files.exists(path) and not (info := files.info(path)).original:
                yield info.path


def _final_names(files: FileTree, naming: Naming, source: GuestPath) -> list[str]:
    stem = source.name[: -len(naming.suffix)]
    if not naming.replaces_extension:
        return [stem]
    stem = stem.removesuffix(".")
    if naming.extension:
        return [stem + naming.extension]
    alike = [name for name in files.names(source.parent) if fold(name.rpartition(".")[0] or name) == fold(stem)]
    return [name for name in alike if not (naming.marks(name) or files.info(source.parent / name).is_folder)]
