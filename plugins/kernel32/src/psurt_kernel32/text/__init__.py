"""Code pages, locales, strings and messages."""

from psurt_kernel32.text import conversion

__all__ = ["conversion"]
