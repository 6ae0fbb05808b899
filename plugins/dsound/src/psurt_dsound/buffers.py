"""Primary and secondary sound buffers."""

from typing import TYPE_CHECKING

from psurt.sdk import (
    DWORD,
    GUID,
    LONG,
    ComObject,
    HResult,
    Pointer,
    Process,
    Ptr,
    WinError,
    com_method,
    pack,
    sizeof,
    unpack,
)
from psurt_audio.api import WAVE_FORMAT_PCM, WAVEFORMATEX, BufferVoice, Format, Mixer, read_wave_format
from psurt_dsound import structs as ds
from psurt_dsound.dll import (
    DSERR,
    IDirectSoundBuffer,
    IDirectSoundBuffer8,
    IDirectSoundNotify,
    IKsPropertySet,
    SoundObject,
    dsound,
)
from psurt_dsound.playback import DSBPN_OFFSETSTOP, Playback
from psurt_dsound.space import UNCHANGED, Emitter, gains, hear
from psurt_dsound.spatial import Buffer3D, Listener3D, Settings

if TYPE_CHECKING:
    from psurt_dsound.device import DirectSound

DSBPLAY_LOOPING = 0x1
DSBSTATUS_PLAYING, DSBSTATUS_BUFFERLOST, DSBSTATUS_LOOPING, DSBSTATUS_LOCSOFTWARE = 0x1, 0x2, 0x4, 0x10
DSBLOCK_FROMWRITECURSOR, DSBLOCK_ENTIREBUFFER = 0x1, 0x2
DSBPAN_RIGHT = 10_000
DSBNOTIFICATIONS_MAX = 100_000
DSFXR_UNKNOWN = 5
E_PROP_ID_UNSUPPORTED = 0x80070490

_PRIMARY_BYTES = 32_768
_FIRST_PRIMARY_FORMAT = WAVEFORMATEX(WAVE_FORMAT_PCM, 2, 22_050, 44_100, 2, 8, 0)


def playable_format(wave_format: bytes) -> Format:
    found, header = Format.parse(wave_format), unpack(WAVEFORMATEX, wave_format)
    if header.wFormatTag == WAVE_FORMAT_PCM and header.nBlockAlign * 8 != header.nChannels * header.wBitsPerSample:
        raise WinError(DSERR.INVALIDPARAM)
    if not found or not ds.DSBFREQUENCY_MIN <= found.rate <= ds.DSBFREQUENCY_MAX:
        raise WinError(DSERR.BADFORMAT)
    return found


class Samples:
    """Guest memory that a buffer shares with its duplicates."""

    def __init__(self, process: Process, size: int, sample_format: Format) -> None:
        self.address = process.heap.alloc(size)
        self.size = size
        self.users = 0
        self.view = process.memory.raw[self.address : self.address + size]
        if sample_format.silence[0]:
            process.memory.fill(self.address, size, sample_format.silence[0])


class Buffer(SoundObject):
    def __init__(self, device: "DirectSound", flags: int, wave_format: bytes, samples: Samples) -> None:
        super().__init__(device.process)
        self.device = device
        self.flags = flags if flags & (ds.DSBCAPS_LOCDEFER | ds.DSBCAPS_LOCHARDWARE) else flags | ds.DSBCAPS_LOCSOFTWARE
        self.samples = samples
        self.volume = self.pan = 0
        self.lost = False
        samples.users += 1
        self._use_format(wave_format)

    def refresh(self) -> None:
        """Gives the mixer what the settings now amount to."""
        raise NotImplementedError

    def free(self) -> None:
        self.playback.set_marks([])
        self.playback.stop()
        self.samples.users -= 1
        if not self.samples.users:
            self.process.heap.free(self.samples.address)
        super().free()

    def GetCaps(self, result: Ptr[ds.DSBCAPS]) -> None:
        size = result.read().dwSize
        if size < sizeof(ds.DSBCAPS):
            raise WinError(DSERR.INVALIDPARAM)
        result.write(ds.DSBCAPS(size, self.flags, self.samples.size))

    def GetCurrentPosition(self, play: Ptr[DWORD], write: Ptr[DWORD]) -> None:
        cursors = self.playback.cursors()
        play.write_optional(cursors[0])
        write.write_optional(cursors[1])

    def GetFormat(self, address: Pointer, capacity: DWORD, written: Ptr[DWORD]) -> None:
        if not address:
            written.write(len(self.wave_format))
            return
        data = self.wave_format[:capacity]
        self.process.memory.write(address, data)
        written.write_optional(len(data))

    def GetVolume(self, result: Ptr[LONG]) -> None:
        self._need(ds.DSBCAPS_CTRLVOLUME)
        result.write(self.volume)

    def GetPan(self, result: Ptr[LONG]) -> None:
        self._need(ds.DSBCAPS_CTRLPAN)
        result.write(self.pan)

    def GetFrequency(self, result: Ptr[DWORD]) -> None:
        result.write(self.frequency)

    def Initialize(self, device: Pointer, description: Pointer) -> None:
        raise WinError(DSERR.ALREADYINITIALIZED)

    def Lock(
        self,
        offset: DWORD,
        size: DWORD,
        first: Ptr[Pointer],
        first_size: Ptr[DWORD],
        second: Ptr[Pointer],
        second_size: Ptr[DWORD],
        flags: DWORD,
    ) -> None:
        samples = self.samples
        if flags & DSBLOCK_FROMWRITECURSOR:
            offset = self.playback.cursors()[1]
        if flags & DSBLOCK_ENTIREBUFFER:
            size = samples.size
        try:
            self._need_memory()
            if offset >= samples.size or not 0 < size <= samples.size:
                raise WinError(DSERR.INVALIDPARAM)
        except WinError:
            for result in (first, first_size, second, second_size):
                result.write_optional(0)
            raise
        wrapped = max(offset + size - samples.size, 0)
        first.write(samples.address + offset)
        first_size.write(size - wrapped)
        second.write_optional(samples.address if wrapped else 0)
        second_size.write_optional(wrapped if second else 0)

    def Unlock(self, first: Pointer, first_size: DWORD, second: Pointer, second_size: DWORD) -> None:
        """The mixer reads the locked memory itself, so there is nothing to copy."""
        start, end = self.samples.address, self.samples.address + self.samples.size
        if (first and not start <= first < end) or (second and not start <= second < end):
            raise WinError(DSERR.INVALIDPARAM)

    def SetVolume(self, volume: LONG) -> None:
        self._need(ds.DSBCAPS_CTRLVOLUME)
        if not ds.DSBVOLUME_MIN <= volume <= 0:
            raise WinError(DSERR.INVALIDPARAM)
        self.volume = volume
        self.refresh()

    def SetPan(self, pan: LONG) -> None:
        self._need(ds.DSBCAPS_CTRLPAN)
        if abs(pan) > DSBPAN_RIGHT:
            raise WinError(DSERR.INVALIDPARAM)
        self.pan = pan
        self.refresh()

    def _use_format(self, wave_format: bytes) -> None:
        voice = BufferVoice(self.process.service(Mixer), playable_format(wave_format), self.samples.view)
        self.wave_format = wave_format
        self.frequency = voice.format.rate
        self.playback = Playback(self.process, voice)

    def _need(self, control: int) -> None:
        if not self.flags & control:
            raise WinError(DSERR.CONTROLUNAVAIL)

    def _need_memory(self) -> None:
        if self.lost:
            raise WinError(DSERR.BUFFERLOST)


@dsound.com_class(IDirectSoundBuffer)
class PrimaryBuffer(Buffer):
    """Its volume and pan apply to the device's whole mix. Its format matters only to a game that writes to it."""

    def __init__(self, device: "DirectSound", flags: int) -> None:
        wave_format = pack(_FIRST_PRIMARY_FORMAT)
        super().__init__(
            device, flags, wave_format, Samples(device.process, _PRIMARY_BYTES, playable_format(wave_format))
        )
        self._has_listener = False
        self._started = False

    def reopen(self, flags: int) -> None:
        """A device has one primary buffer, whose settings last while the game holds no reference."""
        self.flags = flags | self.flags if self.references else flags | ds.DSBCAPS_LOCSOFTWARE
        self.references += 1

    def query(self, iid: GUID) -> ComObject:
        if self.flags & ds.DSBCAPS_CTRL3D and not self._has_listener:
            self._has_listener = True
            Listener3D(self, self.device.listener, self.device.commit_deferred)
        return super().query(iid)

    def last_released(self) -> None:
        self.Stop()

    def refresh(self) -> None:
        self.device.master_gains = self.playback.voice.gain = gains(self.volume, self.pan)
        self.device.refresh_playing()

    def GetStatus(self, result: Ptr[DWORD]) -> None:
        playing = self._started or any(each.status() & DSBSTATUS_PLAYING for each in self.device.buffers)
        result.write(DSBSTATUS_PLAYING | DSBSTATUS_LOOPING if playing else 0)

    def Play(self, reserved: DWORD, priority: DWORD, flags: DWORD) -> None:
        if not flags & DSBPLAY_LOOPING:
            raise WinError(DSERR.INVALIDPARAM)
        self._started = True
        if self.device.level == ds.DSSCL_WRITEPRIMARY:
            self.playback.play(looping=True)

    def SetCurrentPosition(self, offset: DWORD) -> None:
        raise WinError(DSERR.INVALIDCALL)

    def SetFormat(self, address: Pointer) -> None:
        wave_format = read_wave_format(self.process.memory, address)
        if self.device.level < ds.DSSCL_PRIORITY:
            raise WinError(DSERR.PRIOLEVELNEEDED)
        silence = playable_format(wave_format).silence
        self.playback.update()
        if self.playback.playing:
            raise WinError(DSERR.INVALIDCALL)
        self._use_format(wave_format)
        self.process.memory.fill(self.samples.address, self.samples.size, silence[0])
        self.refresh()

    def SetFrequency(self, frequency: DWORD) -> None:
        raise WinError(DSERR.CONTROLUNAVAIL)

    def Stop(self) -> None:
        self._started = False
        self.playback.stop()

    @com_method(inert="no other program can take the primary buffer away")
    def Restore(self) -> None:
        pass

    def _need_memory(self) -> None:
        if self.device.level != ds.DSSCL_WRITEPRIMARY:
            raise WinError(DSERR.PRIOLEVELNEEDED)


@dsound.com_class(IDirectSoundBuffer8)
class SecondaryBuffer(Buffer):
    def __init__(self, device: "DirectSound", flags: int, wave_format: bytes, samples: Samples) -> None:
        super().__init__(device, flags, wave_format, samples)
        self.emitter = Settings(Emitter(), self.refresh)
        if flags & ds.DSBCAPS_CTRL3D:
            Buffer3D(self, self.emitter)
        if flags & ds.DSBCAPS_CTRLPOSITIONNOTIFY:
            Notify(self)
        PropertySet(self.process, outer=self)
        device.buffers.add(self)
        self.process.service(Mixer).buffers += 1

    def duplicate(self) -> "SecondaryBuffer":
        copy = SecondaryBuffer(self.device, self.flags, self.wave_format, self.samples)
        copy.volume, copy.pan, copy.frequency = self.volume, self.pan, self.frequency
        copy.emitter.heard, copy.emitter.latest = self.emitter.heard, self.emitter.latest
        return copy

    def status(self) -> int:
        self.playback.update()
        if not self.playback.playing:
            return DSBSTATUS_BUFFERLOST if self.lost else 0
        located = DSBSTATUS_LOCSOFTWARE if self.flags & ds.DSBCAPS_LOCDEFER else 0
        return DSBSTATUS_PLAYING | located | (DSBSTATUS_LOOPING if self.playback.voice.looping else 0)

    def refresh(self) -> None:
        if self.playback.playing:
            self._apply_settings()

    def free(self) -> None:
        self.device.buffers.discard(self)
        super().free()

    def GetStatus(self, result: Ptr[DWORD]) -> None:
        result.write(self.status())

    def Play(self, reserved: DWORD, priority: DWORD, flags: DWORD) -> None:
        self._need_memory()
        self._apply_settings()
        self.playback.play(looping=bool(flags & DSBPLAY_LOOPING))

    def SetCurrentPosition(self, offset: DWORD) -> None:
        if offset >= self.samples.size:
            raise WinError(DSERR.INVALIDPARAM)
        self.playback.seek(offset)

    def SetFormat(self, address: Pointer) -> None:
        raise WinError(DSERR.INVALIDCALL)

    def SetFrequency(self, frequency: DWORD) -> None:
        self._need(ds.DSBCAPS_CTRLFREQUENCY)
        frequency = frequency or self.playback.voice.format.rate
        if not ds.DSBFREQUENCY_MIN <= frequency <= ds.DSBFREQUENCY_MAX:
            raise WinError(DSERR.INVALIDPARAM)
        self.frequency = frequency
        self.refresh()

    def Stop(self) -> None:
        self.playback.stop()

    def Restore(self) -> None:
        if self.lost and self.device.level == ds.DSSCL_WRITEPRIMARY:
            raise WinError(DSERR.BUFFERLOST)
        self.lost = False

    def SetFX(self, count: DWORD, effects: Pointer, results: Ptr[DWORD]) -> None:
        """No effect is registered, so only the empty chain can be set."""
        self._need(ds.DSBCAPS_CTRLFX)
        if bool(count) != bool(effects) or (results and not count):
            raise WinError(DSERR.INVALIDPARAM)
        if self.status() & DSBSTATUS_PLAYING:
            raise WinError(DSERR.INVALIDCALL)
        if count:
            results.write_optional(DSFXR_UNKNOWN)
            raise WinError(HResult.REGDB_E_CLASSNOTREG)

    def AcquireResources(self, flags: DWORD, effect_count: DWORD, results: Pointer) -> None:
        """A software voice is always at hand."""
        if effect_count:
            raise WinError(DSERR.INVALIDPARAM)

    def GetObjectInPath(self, kind: GUID, index: DWORD, iid: GUID, result: Ptr[Pointer]) -> None:
        result.write(0)
        self._need(ds.DSBCAPS_CTRLFX)
        raise WinError(DSERR.OBJECTNOTFOUND)

    def _apply_settings(self) -> None:
        heard, voice = UNCHANGED, self.playback.voice
        if self.flags & ds.DSBCAPS_CTRL3D:
            mute_when_far = bool(self.flags & ds.DSBCAPS_MUTE3DATMAXDISTANCE)
            heard = hear(self.device.listener.heard, self.emitter.heard, mute_when_far=mute_when_far)
        (left, right), (master_left, master_right) = gains(self.volume, self.pan), self.device.master_gains
        voice.gain = left * master_left * heard.left, right * master_right * heard.right
        self.playback.set_rate(self.frequency * heard.pitch)


@dsound.com_class(IDirectSoundNotify)
class Notify(SoundObject):
    def __init__(self, buffer: SecondaryBuffer) -> None:
        super().__init__(buffer.process, outer=buffer)
        self._buffer = buffer

    def SetNotificationPositions(self, count: DWORD, positions: Ptr[ds.DSBPOSITIONNOTIFY]) -> None:
        if count > DSBNOTIFICATIONS_MAX:
            raise WinError(DSERR.INVALIDPARAM)
        marks = [(each.dwOffset, each.hEventNotify) for each in positions.read_array(count)] if count else []
        if any(self._buffer.samples.size <= offset != DSBPN_OFFSETSTOP for offset, _ in marks):
            raise WinError(DSERR.INVALIDPARAM)
        if self._buffer.status() & DSBSTATUS_PLAYING:
            raise WinError(DSERR.INVALIDCALL)
        self._buffer.playback.set_marks(marks)


@dsound.com_class(IKsPropertySet)
class PropertySet(SoundObject):
    """Games ask here for EAX and the like. A software buffer has no such properties."""

    def Get(
        self,
        kind: GUID,
        item: DWORD,
        instance: Pointer,
        instance_size: DWORD,
        data: Pointer,
        size: DWORD,
        got: Ptr[DWORD],
    ) -> None:
        got.write_optional(0)
        raise WinError(E_PROP_ID_UNSUPPORTED)

    def Set(self, kind: GUID, item: DWORD, instance: Pointer, instance_size: DWORD, data: Pointer, size: DWORD) -> None:
        raise WinError(E_PROP_ID_UNSUPPORTED)

    def QuerySupport(self, kind: GUID, item: DWORD, support: Ptr[DWORD]) -> None:
        support.write(0)
        raise WinError(E_PROP_ID_UNSUPPORTED)
