"""The DLL."""

from psurt.sdk import Dll, Error, ReturnsCode

netapi32 = Dll("netapi32", errors=ReturnsCode(bad_pointer=Error.INVALID_PARAMETER))
