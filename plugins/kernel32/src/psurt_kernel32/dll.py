"""The declaration that every module of this package adds its exports to."""

from psurt.sdk import Dll

kernel32 = Dll("kernel32")
