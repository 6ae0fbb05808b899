"""Locales, code pages, case, character types, collation, error texts and global atoms.

`Locales` is a service: `.user`, `.of_thread(thread)`, `.by_id(lcid)`, `.by_name(name)`, `.oem_code_page`,
and `.code_page(number)`, which also takes `CP_ACP` (0) and `CP_OEMCP` (1).
"""

from psurt_kernel32.text.atom_table import GlobalAtoms
from psurt_kernel32.text.characters import (
    C1_ALPHA,
    C1_BLANK,
    C1_CNTRL,
    C1_DEFINED,
    C1_DIGIT,
    C1_LOWER,
    C1_PUNCT,
    C1_SPACE,
    C1_UPPER,
    C1_XDIGIT,
    character_type,
    lower,
    upper,
)
from psurt_kernel32.text.code_pages import CodePage, code_page
from psurt_kernel32.text.collation import NORM_IGNORECASE, SORT_DIGITSASNUMBERS, SORT_STRINGSORT, compare, sort_key
from psurt_kernel32.text.error_texts import error_text
from psurt_kernel32.text.locales import Locale, Locales, all_locales, find_locale
from psurt_kernel32.text.pictures import format_date, format_time

__all__ = [
    "C1_ALPHA",
    "C1_BLANK",
    "C1_CNTRL",
    "C1_DEFINED",
    "C1_DIGIT",
    "C1_LOWER",
    "C1_PUNCT",
    "C1_SPACE",
    "C1_UPPER",
    "C1_XDIGIT",
    "NORM_IGNORECASE",
    "SORT_DIGITSASNUMBERS",
    "SORT_STRINGSORT",
    "CodePage",
    "GlobalAtoms",
    "Locale",
    "Locales",
    "all_locales",
    "character_type",
    "code_page",
    "compare",
    "error_text",
    "find_locale",
    "format_date",
    "format_time",
    "lower",
    "sort_key",
    "upper",
]
