"""The DLL and its result codes."""

from psurt.sdk import Dll, ReturnsCode

MMSYSERR_INVALHANDLE, MMSYSERR_NOTSUPPORTED, MMSYSERR_INVALFLAG, MMSYSERR_INVALPARAM = 5, 8, 10, 11
ACMERR_NOTPOSSIBLE, ACMERR_UNPREPARED = 512, 514

msacm32 = Dll("msacm32", errors=ReturnsCode(bad_pointer=MMSYSERR_INVALPARAM))
