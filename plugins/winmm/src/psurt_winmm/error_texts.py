"""What winmm's result codes mean."""

from psurt.sdk import DWORD, UINT, TextBuffer, WinError
from psurt_winmm.dll import MMSYSERR, winmm

_GENERAL = {
    0: "The command was carried out.",
    1: "An undefined error occurred.",
    2: "There is no device with that number.",
    3: "The driver was not enabled.",
    4: "The device is already in use.",
    5: "The device handle is not valid.",
    6: "No driver is installed.",
    7: "There is not enough memory.",
    8: "The device does not support this function.",
    9: "The error number is not known.",
    10: "A flag is not valid.",
    11: "A parameter is not valid.",
    12: "Another thread is using the handle.",
    13: "The alias was not found.",
    32: "The device does not support this format.",
    33: "Sound is still playing.",
    34: "The wave header was not prepared.",
    35: "The device is synchronous.",
    64: "The MIDI header was not prepared.",
    65: "MIDI data is still playing.",
    68: "There is no MIDI device.",
}
_MCI = {
    0: _GENERAL[0],
    257: "No MCI device with that number is open.",
    263: "No MCI device with that name is open.",
    267: "The command is missing.",
    306: "The MCI device is not installed.",
}


@winmm.export("waveInGetErrorText", text_variants=True)
@winmm.export("midiInGetErrorText", text_variants=True)
@winmm.export("midiOutGetErrorText", text_variants=True)
@winmm.export(text_variants=True)
def waveOutGetErrorText(code: UINT, text: TextBuffer) -> None:
    if code not in _GENERAL:
        raise WinError(MMSYSERR.BADERRNUM)
    text.write(_GENERAL[code])


@winmm.export(text_variants=True, fails=0)
def mciGetErrorString(code: DWORD, text: TextBuffer) -> bool:
    text.write(_MCI.get(code, ""))
    return code in _MCI
