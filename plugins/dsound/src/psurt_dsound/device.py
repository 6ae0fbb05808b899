"""The DirectSound object: one playback device, with no hardware mixing, as on Windows 7."""

from uuid import UUID

from psurt.sdk import (
    DWORD,
    GUID,
    HANDLE,
    HRESULT,
    HResult,
    Pointer,
    Process,
    Ptr,
    WinError,
    com_method,
    sizeof,
    unpack,
)
from psurt_audio.api import Mixer, read_wave_format
from psurt_dsound import structs as ds
from psurt_dsound.buffers import Buffer, PrimaryBuffer, Samples, SecondaryBuffer, playable_format
from psurt_dsound.dll import DSERR, IDirectSound, IDirectSound8, SoundObject, dsound
from psurt_dsound.space import Listener
from psurt_dsound.spatial import Settings

GUID_NULL = UUID(int=0)
DSDEVID_DefaultPlayback = UUID("def00000-9c6d-47ed-aaf1-4dda8f2b5c03")
DSDEVID_DefaultVoicePlayback = UUID("def00002-9c6d-47ed-aaf1-4dda8f2b5c03")
SPEAKERS = UUID("8f1c7a52-3d0e-4b6a-9c41-707375727401")
PLAYBACK_IDS = (DSDEVID_DefaultPlayback, DSDEVID_DefaultVoicePlayback, SPEAKERS)

DS3DALG_HRTF_FULL = UUID("c2413340-1c1b-11d2-94f5-00c04fc28aca")
DS3DALG_HRTF_LIGHT = UUID("c2413342-1c1b-11d2-94f5-00c04fc28aca")
DS_NO_VIRTUALIZATION = 0x0878000A
DS_UNCERTIFIED = 1
DSBSIZE_MIN, DSBSIZE_MAX = 4, 0x0FFF_FFFF
DSSPEAKER_STEREO, DSSPEAKER_5POINT1_SURROUND, DSSPEAKER_GEOMETRY_WIDE = 4, 9, 0x14
_EVERY_FORMAT = 0xF1F  # DSCAPS_PRIMARY*, DSCAPS_SECONDARY* and DSCAPS_CONTINUOUSRATE
_NOT_FOR_PRIMARY = ds.DSBCAPS_CTRLFX | ds.DSBCAPS_CTRLFREQUENCY | ds.DSBCAPS_CTRLPOSITIONNOTIFY


@dsound.com_class(IDirectSound)
class DirectSound(SoundObject):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.level = ds.DSSCL_NORMAL
        self.buffers: set[SecondaryBuffer] = set()
        self.listener = Settings(Listener(), self.refresh_playing)
        self.master_gains = (1.0, 1.0)
        self._primary: PrimaryBuffer | None = None
        self._initialized = False
        self._speakers = DSSPEAKER_STEREO | DSSPEAKER_GEOMETRY_WIDE << 16

    def refresh_playing(self) -> None:
        for buffer in self.buffers:
            buffer.refresh()

    def commit_deferred(self) -> None:
        listener_moved = self.listener.commit()
        for buffer in self.buffers:
            if buffer.emitter.commit() or listener_moved:
                buffer.refresh()

    def last_released(self) -> None:
        """The device takes its buffers with it, whatever their counts."""
        for buffer in (*self.buffers, *([self._primary] if self._primary else [])):
            buffer.free()
        self.free()

    def CreateSoundBuffer(self, description: Pointer, result: Ptr[Pointer], outer: Pointer) -> HRESULT:
        self._need_initialized()
        result.write(0)
        if outer:
            raise WinError(DSERR.NOAGGREGATION)
        size = self.process.memory.u32(description)
        if size not in (sizeof(ds.DSBUFFERDESC1), sizeof(ds.DSBUFFERDESC)):
            raise WinError(DSERR.INVALIDPARAM)
        wanted = unpack(ds.DSBUFFERDESC, self.process.memory.read(description, size))
        if wanted.dwFlags & ds.DSBCAPS_LOCHARDWARE and wanted.dwFlags & ds.DSBCAPS_LOCSOFTWARE:
            raise WinError(DSERR.INVALIDPARAM)
        if wanted.dwFlags & ds.DSBCAPS_PRIMARYBUFFER:
            result.write(self._open_primary(wanted).address)
            return HResult.S_OK
        result.write(self._create_secondary(wanted).address)
        wants_hrtf = wanted.guid3DAlgorithm in (DS3DALG_HRTF_FULL, DS3DALG_HRTF_LIGHT)
        return DS_NO_VIRTUALIZATION if wants_hrtf and wanted.dwFlags & ds.DSBCAPS_CTRL3D else HResult.S_OK

    def GetCaps(self, result: Ptr[ds.DSCAPS]) -> None:
        self._need_initialized()
        size = result.read().dwSize
        if size < sizeof(ds.DSCAPS):
            raise WinError(DSERR.INVALIDPARAM)
        # The one hardware buffer, which is never free, is the primary.
        result.write(ds.DSCAPS(size, _EVERY_FORMAT, ds.DSBFREQUENCY_MIN, ds.DSBFREQUENCY_MAX, 1, 1, 1, 1))

    def DuplicateSoundBuffer(self, original: Buffer, result: Ptr[Pointer]) -> None:
        self._need_initialized()
        result.write(0)
        if not isinstance(original, SecondaryBuffer) or original.flags & ds.DSBCAPS_CTRLFX:
            raise WinError(DSERR.INVALIDCALL)
        result.write(original.duplicate().address)

    def SetCooperativeLevel(self, window: HANDLE, level: DWORD) -> None:
        self._need_initialized()
        if not ds.DSSCL_NORMAL <= level <= ds.DSSCL_WRITEPRIMARY:
            raise WinError(DSERR.INVALIDPARAM)
        if level == ds.DSSCL_WRITEPRIMARY:
            for buffer in self.buffers:
                buffer.Stop()
                buffer.lost = True
        elif self._primary:
            self._primary.playback.stop()
        self.level = level

    @com_method(inert="a device with no memory of its own has nothing to compact")
    def Compact(self) -> None:
        self._need_initialized()
        if self.level < ds.DSSCL_PRIORITY:
            raise WinError(DSERR.PRIOLEVELNEEDED)

    def GetSpeakerConfig(self, result: Ptr[DWORD]) -> None:
        self._need_initialized()
        result.write(self._speakers)

    @com_method(inert="since Windows Vista the speakers are the player's to set")
    def SetSpeakerConfig(self, configuration: DWORD) -> None:
        self._need_initialized()
        if configuration & 0xFF > DSSPEAKER_5POINT1_SURROUND:
            raise WinError(DSERR.INVALIDPARAM)

    def Initialize(self, device: GUID | None) -> None:
        if self._initialized:
            raise WinError(DSERR.ALREADYINITIALIZED)
        if device not in (None, GUID_NULL, *PLAYBACK_IDS):
            raise WinError(DSERR.NODRIVER)
        self.process.service(Mixer)  # now, so that the first sound starts on time
        self._initialized = True

    def _need_initialized(self) -> None:
        if not self._initialized:
            raise WinError(DSERR.UNINITIALIZED)

    def _open_primary(self, wanted: ds.DSBUFFERDESC) -> PrimaryBuffer:
        if wanted.lpwfxFormat or wanted.dwBufferBytes or wanted.dwFlags & _NOT_FOR_PRIMARY:
            raise WinError(DSERR.INVALIDPARAM)
        if self._primary:
            self._primary.reopen(wanted.dwFlags)
        else:
            self._primary = PrimaryBuffer(self, wanted.dwFlags)
            self.process.service(Mixer).buffers += 1
        return self._primary

    def _create_secondary(self, wanted: ds.DSBUFFERDESC) -> SecondaryBuffer:
        flags = wanted.dwFlags
        wave_format = read_wave_format(self.process.memory, wanted.lpwfxFormat)
        sample_format = playable_format(wave_format)
        if not DSBSIZE_MIN <= wanted.dwBufferBytes <= DSBSIZE_MAX:
            raise WinError(DSERR.INVALIDPARAM)
        if flags & ds.DSBCAPS_LOCHARDWARE:
            raise WinError(HResult.E_NOTIMPL)
        # Only DirectX 8 refuses to position a sound that has a left and a right of its own.
        has_sides = sample_format.channels > 1 or flags & ds.DSBCAPS_CTRLPAN
        if flags & ds.DSBCAPS_CTRL3D and has_sides and isinstance(self, DirectSound8):
            raise WinError(DSERR.INVALIDPARAM)
        size = wanted.dwBufferBytes + -wanted.dwBufferBytes % sample_format.frame_size
        return SecondaryBuffer(self, flags, wave_format, Samples(self.process, size, sample_format))


@dsound.com_class(IDirectSound8)
class DirectSound8(DirectSound):
    def VerifyCertification(self, result: Ptr[DWORD]) -> None:
        self._need_initialized()
        result.write(DS_UNCERTIFIED)
