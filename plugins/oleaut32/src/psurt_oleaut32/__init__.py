"""oleaut32.dll for psurt: BSTR, VARIANT, SAFEARRAY, dates and error objects."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("oleaut32", "psurt_oleaut32.exports:oleaut32")]
