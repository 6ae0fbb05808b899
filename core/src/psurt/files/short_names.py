"""The 8.3 names that stand beside long ones."""

import re
from collections.abc import Sequence

_LEGAL = r"A-Z0-9!#$%&'()@^_`{}~-"
_IS_SHORT = re.compile(rf"[{_LEGAL}]{{1,8}}(\.[{_LEGAL}]{{1,3}})?", re.IGNORECASE | re.ASCII)
_ILLEGAL = re.compile(f"[^{_LEGAL}]")


def short_names(names: Sequence[str]) -> dict[str, str]:
    """The 8.3 name of each of a folder's names that is not one itself. They follow from the listing's order."""
    long = [name for name in names if not _IS_SHORT.fullmatch(name)]
    taken = {name.upper() for name in names if "~" in name}
    numbers: dict[tuple[str, str], int] = {}
    found = {}
    for name in long:
        stem, dot, extension = name.upper().replace(" ", "").lstrip(".").rpartition(".")
        stem, extension = (stem.replace(".", ""), extension) if dot else (extension, "")
        stem, extension = _ILLEGAL.sub("_", stem[:6]) or "_", dot + _ILLEGAL.sub("_", extension[:3])
        while True:
            number = numbers[stem, extension] = numbers.get((stem, extension), 0) + 1
            short = f"{stem[: 7 - len(str(number))]}~{number}{extension}"
            if short not in taken:
                break
        taken.add(short)
        found[name] = short
    return found
