"""The DLL that the modules of `exports` add to."""

from psurt.sdk import Dll, Error, LastError

gdi32 = Dll("gdi32", errors=LastError(bad_pointer=Error.INVALID_PARAMETER))
CLR_INVALID = GDI_ERROR = 0xFFFF_FFFF
