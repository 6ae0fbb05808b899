"""Code pages, locales, strings and messages."""

from psurt_kernel32.text import atoms, conversion, locale_info, mapping, strings

__all__ = ["atoms", "conversion", "locale_info", "mapping", "strings"]
