"""What sound DLLs use. Importing it is cheap: numpy, LLVM and miniaudio load with the first `Mixer`."""

from psurt_audio.adpcm import WAVE_FORMAT_ADPCM, WAVE_FORMAT_IMA_ADPCM, Adpcm
from psurt_audio.formats import (
    WAVE_FORMAT_EXTENSIBLE,
    WAVE_FORMAT_IEEE_FLOAT,
    WAVE_FORMAT_PCM,
    WAVEFORMATEX,
    Format,
    read_wave_format,
)
from psurt_audio.mixer import Mixer
from psurt_audio.voices import BufferVoice, QueueVoice, Voice

__all__ = [
    "WAVEFORMATEX",
    "WAVE_FORMAT_ADPCM",
    "WAVE_FORMAT_EXTENSIBLE",
    "WAVE_FORMAT_IEEE_FLOAT",
    "WAVE_FORMAT_IMA_ADPCM",
    "WAVE_FORMAT_PCM",
    "Adpcm",
    "BufferVoice",
    "Format",
    "Mixer",
    "QueueVoice",
    "Voice",
    "read_wave_format",
]
