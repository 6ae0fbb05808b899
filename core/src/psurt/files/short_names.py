"""The 8.3 names that stand beside long ones."""

import re
from collections.abc import Sequence

from psurt.files.paths import fold

_LEGAL = r"A-Z0-9!#$%&'()@^_`{}~-"
_SHORT = re.compile(rf"[{_LEGAL}]{{1,8}}(\.[{_LEGAL}]{{1,3}})?", re.IGNORECASE | re.ASCII)
_ILLEGAL = re.compile(f"[^{_LEGAL}]")


def is_short(name: str) -> bool:
    return bool(_SHORT.fullmatch(name))


class ShortNames:
    """One folder's. They are numbered in the order of its first listing, and then keep their meaning for the run."""

    def __init__(self, names: Sequence[str]) -> None:
        self._short: dict[str, str] = {}
        self._numbers: dict[tuple[str, str], int] = {}
        #: The folded long name for each short one.
        self.long = {name.upper(): name.upper() for name in names if "~" in name and is_short(name)}
        for name in names:
            self.of(name)

    def of(self, name: str) -> str:
        """Empty for a name that is short itself."""
        folded = fold(name)
        if folded not in self._short and not is_short(name):
            self._short[folded] = short = self._make(folded)
            self.long[short] = folded
        return self._short.get(folded, "")

    def _make(self, name: str) -> str:
        stem, dot, extension = name.replace(" ", "").lstrip(".").rpartition(".")
        stem, extension = (stem.replace(".", ""), extension) if dot else (extension, "")
        stem, extension = _ILLEGAL.sub("_", stem[:6]) or "_", dot + _ILLEGAL.sub("_", extension[:3])
        while True:
            number = self._numbers[stem, extension] = self._numbers.get((stem, extension), 0) + 1
            short = f"{stem[: 7 - len(str(number))]}~{number}{extension}"
            if short not in self.long:
                return short
