"""Code pages, locales, strings and messages."""

from psurt_kernel32.text import atoms, conversion, formats, locale_info, mapping, messages, strings

__all__ = ["atoms", "conversion", "formats", "locale_info", "mapping", "messages", "strings"]
