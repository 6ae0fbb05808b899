"""msacm32.dll, whole."""

from psurt_msacm32 import drivers, formats, streams
from psurt_msacm32.dll import msacm32

__all__ = ["drivers", "formats", "msacm32", "streams"]
