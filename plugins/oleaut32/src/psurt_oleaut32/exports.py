"""oleaut32 with all of its exports. Programs import them by ordinal, so each has Windows' own."""

from ordlookup.oleaut32 import ord_names  # type: ignore[import-untyped]

from psurt_oleaut32 import arrays, conversions, dates, error_objects, strings, variants
from psurt_oleaut32.dll import oleaut32

__all__ = ["arrays", "conversions", "dates", "error_objects", "oleaut32", "strings", "variants"]

oleaut32.number({name.decode(): ordinal for ordinal, name in ord_names.items() if name.decode() in oleaut32.exports})
