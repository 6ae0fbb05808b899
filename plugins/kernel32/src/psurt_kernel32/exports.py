"""kernel32 with all of its exports."""

from psurt_kernel32 import files, text
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system import exports as system

__all__ = ["files", "kernel32", "system", "text"]
