"""Kinds of device of which there are none: recording, MIDI, mixers, auxiliary outputs and MCI.

With no device, no number is valid and no handle can exist, so each function fails as it does on such a PC.
"""

from collections.abc import Callable

from psurt.sdk import DWORD, HANDLE, UINT, Pointer, Ptr, TextBuffer, WinError
from psurt_winmm.dll import MMSYSERR, winmm

MCIERR_INVALID_DEVICE_ID, MCIERR_INVALID_DEVICE_NAME = 257, 263
MCIERR_MISSING_COMMAND_STRING, MCIERR_DEVICE_NOT_INSTALLED = 267, 306
MCI_OPEN, MCI_CLOSE, MCI_ALL_DEVICE_ID = 0x803, 0x804, 0xFFFF_FFFF


@winmm.export("midiInGetNumDevs")
@winmm.export("midiOutGetNumDevs")
@winmm.export("mixerGetNumDevs")
@winmm.export("auxGetNumDevs")
@winmm.export()
def waveInGetNumDevs() -> UINT:
    return 0


def _refusals(code: int) -> dict[int, Callable[..., UINT]]:
    """By the number of arguments."""

    def one(target: HANDLE) -> UINT:
        return code

    def two(target: HANDLE, first: Pointer) -> UINT:
        return code

    def three(target: HANDLE, first: Pointer, second: Pointer) -> UINT:
        return code

    def four(target: HANDLE, first: Pointer, second: Pointer, third: Pointer) -> UINT:
        return code

    return {1: one, 2: two, 3: three, 4: four}


def _refuse(code: int, names: dict[int, str]) -> None:
    """A name that ends in a star has an A and a W form."""
    for count, function in _refusals(code).items():
        for name in names.get(count, "").split():
            winmm.export(name.rstrip("*"), text_variants=name.endswith("*"))(function)


_refuse(
    MMSYSERR.BADDEVICEID,
    {
        2: "auxGetVolume auxSetVolume midiOutGetVolume midiOutSetVolume",
        3: """waveInGetDevCaps* midiInGetDevCaps* midiOutGetDevCaps* mixerGetDevCaps* auxGetDevCaps* mixerGetID
            mixerGetLineInfo* mixerGetLineControls* mixerGetControlDetails* mixerSetControlDetails""",
        4: "auxOutMessage",
    },
)
_refuse(
    MMSYSERR.INVALHANDLE,
    {
        1: """waveInClose waveInReset waveInStart waveInStop midiInClose midiInReset midiInStart midiInStop
            midiOutClose midiOutReset midiStreamClose midiStreamPause midiStreamRestart midiStreamStop mixerClose""",
        2: "waveInGetID midiInGetID midiOutGetID midiOutShortMsg",
        3: """waveInAddBuffer waveInGetPosition waveInPrepareHeader waveInUnprepareHeader midiInAddBuffer
            midiInPrepareHeader midiInUnprepareHeader midiOutLongMsg midiOutPrepareHeader midiOutUnprepareHeader
            midiStreamOut midiStreamPosition midiStreamProperty midiConnect midiDisconnect""",
        4: "waveInMessage midiInMessage midiOutMessage mixerMessage midiOutCachePatches midiOutCacheDrumPatches",
    },
)


@winmm.export("midiStreamOpen")
@winmm.export()
def waveInOpen(
    result: Ptr[HANDLE], device: DWORD, details: Pointer, callback: Pointer, user: DWORD, flags: DWORD
) -> None:
    result.write_optional(0)
    raise WinError(MMSYSERR.BADDEVICEID)


@winmm.export("midiInOpen")
@winmm.export("mixerOpen")
@winmm.export()
def midiOutOpen(result: Ptr[HANDLE], device: UINT, callback: Pointer, user: DWORD, flags: DWORD) -> None:
    result.write_optional(0)
    raise WinError(MMSYSERR.BADDEVICEID)


@winmm.export(text_variants=True)
def mciSendCommand(device: UINT, command: UINT, flags: DWORD, parameters: Pointer) -> None:
    if (device, command) != (MCI_ALL_DEVICE_ID, MCI_CLOSE):
        raise WinError(MCIERR_DEVICE_NOT_INSTALLED if command == MCI_OPEN else MCIERR_INVALID_DEVICE_ID)


@winmm.export(text_variants=True)
def mciSendString(command: str, answer: TextBuffer, window: HANDLE) -> None:
    words = command.lower().split()
    if answer.address:
        answer.write("")
    if not words:
        raise WinError(MCIERR_MISSING_COMMAND_STRING)
    if words[:2] != ["close", "all"]:
        raise WinError(MCIERR_DEVICE_NOT_INSTALLED if words[0] == "open" else MCIERR_INVALID_DEVICE_NAME)


@winmm.export(text_variants=True)
def mciGetDeviceID(name: Pointer) -> UINT:
    return 0
