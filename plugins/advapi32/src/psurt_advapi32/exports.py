"""advapi32 with all of its exports."""

from psurt_advapi32 import crypto, events, text_detection
from psurt_advapi32.dll import advapi32
from psurt_advapi32.registry import keys, values
from psurt_advapi32.security import descriptors, objects, sids, tokens

__all__ = [
    "advapi32",
    "crypto",
    "descriptors",
    "events",
    "keys",
    "objects",
    "sids",
    "text_detection",
    "tokens",
    "values",
]
