"""Files, folders, pipes, mappings and the console."""

from psurt_kernel32.files import exports

__all__ = ["exports"]
