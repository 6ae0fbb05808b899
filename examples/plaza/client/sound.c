/* Looping music, a chime for chat, and a hum that comes from where the other player stands. */
#include "plaza.h"

#include <dsound.h>
#include <math.h>

enum { RATE = 22050 };
static IDirectSound8 *sound;
static IDirectSoundBuffer *chime;
static IDirectSound3DBuffer *hum;
static IDirectSound3DListener *listener;

/* Plucks each of the notes, given in semitones above 220 Hz, for a quarter of a second. */
static IDirectSoundBuffer *make_tune(const char *notes, int count, DWORD flags, float loudness) {
    WAVEFORMATEX format = {WAVE_FORMAT_PCM, 1, RATE, RATE * 2, 2, 16};
    DSBUFFERDESC description = {sizeof description, flags | DSBCAPS_GLOBALFOCUS, count * (RATE / 4) * 2, 0, &format};
    IDirectSoundBuffer *buffer;
    short *samples;
    DWORD size;
    if (FAILED(IDirectSound8_CreateSoundBuffer(sound, &description, &buffer, NULL))) give_up("no sound buffer");
    IDirectSoundBuffer_Lock(buffer, 0, 0, (void **)&samples, &size, NULL, NULL, DSBLOCK_ENTIREBUFFER);
    for (int note = 0; note < count; note++) {
        float step = 2 * sinf(M_PI * 220 * powf(2, notes[note] / 12.f) / RATE), wave = 0, slope = 1;
        for (int i = 0; i < RATE / 4; i++) {
            slope -= step * (wave += step * slope);
            samples[note * (RATE / 4) + i] = wave * loudness * 32767 * (1 - i / (RATE / 4.f));
        }
    }
    IDirectSoundBuffer_Unlock(buffer, samples, size, NULL, 0);
    return buffer;
}

void sound_open(HWND window) {
    DSBUFFERDESC description = {sizeof description, DSBCAPS_PRIMARYBUFFER | DSBCAPS_CTRL3D};
    IDirectSoundBuffer *primary;
    if (FAILED(DirectSoundCreate8(NULL, &sound, NULL))) give_up("DirectSound did not start");
    IDirectSound8_SetCooperativeLevel(sound, window, DSSCL_PRIORITY);
    IDirectSound8_CreateSoundBuffer(sound, &description, &primary, NULL);
    IDirectSoundBuffer_QueryInterface(primary, &IID_IDirectSound3DListener, (void **)&listener);

    IDirectSoundBuffer *music = make_tune((char[]){0, 7, 12, 16, 5, 9, 12, 17, 7, 11, 14, 19, 0, 7, 12, 7}, 16, 0, .15f);
    IDirectSoundBuffer *steps = make_tune((char[]){-12, -5}, 2, DSBCAPS_CTRL3D, .5f);
    chime = make_tune((char[]){24, 31}, 2, 0, .25f);
    /* The 3D interface has another layout, and so must be another object. */
    if (FAILED(IDirectSoundBuffer_QueryInterface(steps, &IID_IDirectSound3DBuffer, (void **)&hum))) give_up("no 3D sound");
    IDirectSound3DBuffer_SetMinDistance(hum, 2, DS3D_IMMEDIATE);
    IDirectSoundBuffer_Play(music, 0, 0, DSBPLAY_LOOPING);
    IDirectSoundBuffer_Play(steps, 0, 0, DSBPLAY_LOOPING);
}

void sound_update(void) {
    const Player *self = &players[0], *other = &players[1];
    IDirectSound3DBuffer_SetPosition(hum, other->x, other->present ? 0 : 1000, other->z, DS3D_DEFERRED);
    IDirectSound3DListener_SetPosition(listener, self->x, 0, self->z, DS3D_DEFERRED);
    IDirectSound3DListener_SetOrientation(listener, sinf(self->facing), 0, cosf(self->facing), 0, 1, 0, DS3D_DEFERRED);
    IDirectSound3DListener_CommitDeferredSettings(listener);
}

void sound_chime(void) { IDirectSoundBuffer_Play(chime, 0, 0, 0); }
