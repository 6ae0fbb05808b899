"""kernel32 with all of its exports."""

from psurt_kernel32 import files, system, text
from psurt_kernel32.dll import kernel32

__all__ = ["files", "kernel32", "system", "text"]
