"""The system colours of Windows 7's default theme."""

from psurt.sdk import Process, Service
from psurt_gdi32.api import Brush

#: COLORREFs, by `COLOR_*` index.
SYSTEM_COLORS = [
    int(color, 16)
    for color in """c8c8c8 000000 d1b499 dbcdbf f0f0f0 ffffff 646464 000000 000000 000000 b4b4b4 fcf7f4 ababab ff9933
    ffffff f0f0f0 a0a0a0 6d6d6d 000000 544e43 ffffff 696969 e3e3e3 000000 e1ffff 000000 cc6600 ead1b9 f2e4d7
    ff9933 f0f0f0""".split()
]


class SystemBrushes(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._brushes: dict[int, Brush] = {}

    def get(self, index: int) -> Brush | None:
        if index not in self._brushes and 0 <= index < len(SYSTEM_COLORS):
            self._brushes[index] = Brush(self.process, SYSTEM_COLORS[index])
            self._brushes[index].stock = True
        return self._brushes.get(index)

    def resolve(self, handle: int) -> Brush | None:
        """A brush's handle, or a system colour's index plus one."""
        return self.get(handle - 1) or Brush.find(self.process, handle)
