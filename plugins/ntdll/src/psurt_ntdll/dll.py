"""The declaration that every module of this package adds its exports to."""

from psurt.sdk import Dll
from psurt_ntdll.status import ReturnsStatus

ntdll = Dll("ntdll", errors=ReturnsStatus())
