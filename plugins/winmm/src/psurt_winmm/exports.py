"""winmm.dll, whole."""

from psurt_winmm import absent, error_texts, joysticks, mmio, play_sound, timers, wave_out
from psurt_winmm.dll import winmm

__all__ = ["absent", "error_texts", "joysticks", "mmio", "play_sound", "timers", "wave_out", "winmm"]
