"""The DLL that the modules of `exports` add to."""

from psurt.sdk import Dll, Error, LastError

user32 = Dll("user32")
#: For functions that Windows runs in the kernel, where a bad pointer is an error and no exception.
CHECKED = LastError(bad_pointer=Error.NOACCESS)
