"""The declaration that every module of this package adds its exports to."""

from psurt.sdk import Dll, ReturnsHResult

shell32 = Dll("shell32")
HRESULTS = ReturnsHResult()
MAX_PATH = 260
