"""shell32 with all of its exports."""

from psurt_shell32 import desktop, icons, items, known_folders, launching, operations
from psurt_shell32.dll import shell32

__all__ = ["desktop", "icons", "items", "known_folders", "launching", "operations", "shell32"]

# Microsoft's import library links to these by number.
_ORDINALS = {
    "ILClone": 18,
    "ILIsEqual": 21,
    "ILGetSize": 152,
    "ILFree": 155,
    "SHCreateDirectory": 165,
    "ILCreateFromPathA": 189,
    "ILCreateFromPathW": 190,
    "SHFree": 195,
    "SHAlloc": 196,
    "IsUserAnAdmin": 680,
}
shell32.number(_ORDINALS)
for _name in ("ShellExecuteEx", "SHFileOperation", "SHGetFileInfo", "SHGetPathFromIDList", "Shell_NotifyIcon"):
    shell32.alias(_name, _name + "A")
