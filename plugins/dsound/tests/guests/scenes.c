/* Plays tones one after another, with silence between them, and prints the name of each. */
#include "sound.h"

static IDirectSoundBuffer *buffer, *primary;
static IDirectSound3DBuffer *placed;
static IDirectSound3DListener *listener;

/* A fifth of a second at half of full scale. The second channel, if any, is an octave higher. */
static void tone(DWORD flags, WAVEFORMATEX format, double hertz) {
    DWORD size = format.nSamplesPerSec / 5 * format.nBlockAlign, width = format.wBitsPerSample / 8;
    BYTE *data;
    buffer = new_buffer(flags, format, size);
    OK(buffer, Lock, 0, size, (void **)&data, &size, NULL, NULL, 0);
    for (DWORD n = 0; n < size / width; n++) {
        float value = sin(2 * M_PI * hertz * (1 + n % format.nChannels) * (n / format.nChannels) / format.nSamplesPerSec) / 2;
        int whole = lrint(value * (1 << (8 * width - 1)) * (width == 4 ? -1 : 1)) + (width == 1 ? 128 : 0);
        memcpy(data + n * width, format.wFormatTag == WAVE_FORMAT_PCM ? (void *)&whole : &value, width);
    }
    OK(buffer, Unlock, data, size, NULL, 0);
}

static void plain(void) { tone(DSBCAPS_CTRLVOLUME | DSBCAPS_CTRLPAN | DSBCAPS_CTRLFREQUENCY, pcm(22050, 16, 1), 1000); }

static void at(float x, float y, float z) {
    tone(DSBCAPS_CTRL3D, pcm(22050, 16, 1), 1000);
    placed = face(buffer, &IID_IDirectSound3DBuffer);
    OK(placed, SetPosition, x, y, z, DS3D_IMMEDIATE);
}

static void play(const char *name) {
    DS3DLISTENER usual = {sizeof usual, {0}, {0}, {0, 0, 1}, {0, 1, 0}, 1, 1, 1};
    printf("scene %s\n", name);
    OK(buffer, Play, 0, 0, 0);
    while (status_of(buffer)) Sleep(10);
    Sleep(80);
    OK(listener, SetAllParameters, &usual, DS3D_IMMEDIATE);
}

int main(void) {
    open_device();
    primary = new_primary(DSBCAPS_CTRL3D | DSBCAPS_CTRLVOLUME);
    listener = face(primary, &IID_IDirectSound3DListener);
    WAVEFORMATEX floats = pcm(96000, 32, 1);
    floats.wFormatTag = WAVE_FORMAT_IEEE_FLOAT;

    plain(), play("plain");
    tone(0, pcm(11025, 8, 1), 1000), play("8-bit");
    tone(0, pcm(48000, 24, 1), 1000), play("24-bit");
    tone(0, floats, 1000), play("float");
    tone(0, pcm(44100, 16, 2), 1000), play("stereo");
    plain(), OK(buffer, SetVolume, -1200), play("quiet");
    plain(), OK(buffer, SetPan, 2000), play("panned");
    plain(), OK(buffer, SetFrequency, 33075), play("faster");
    plain(), OK(primary, SetVolume, -600), play("primary volume"), OK(primary, SetVolume, 0);
    at(0, 0, 4), play("far");
    at(0, 0, 4), OK(placed, SetMaxDistance, 2, 0), play("beyond the maximum");
    at(0, 0, 2), OK(listener, SetRolloffFactor, 3, 0), play("steep");
    at(1, 0, 0), play("right");
    at(1, 0, 0), OK(listener, SetOrientation, 0, 0, -1, 0, 1, 0, 0), play("turned round");
    at(0, 0, 1), OK(listener, SetPosition, 50, 0, 0, 0), OK(placed, SetMode, DS3DMODE_HEADRELATIVE, 0), play("head-relative");
    at(50, 0, 0), OK(placed, SetMode, DS3DMODE_DISABLE, 0), play("disabled");
    at(0, 0, 1), OK(placed, SetConeAngles, 30, 90, 0), OK(placed, SetConeOutsideVolume, -1800, 0), play("facing away");
    OK(placed, SetConeOrientation, 0, 0, -1, 0), play("facing the listener");
    at(0, 0, 1), OK(placed, SetVelocity, 0, 0, -34.33, 0), play("approaching");
    at(0, 0, 1), OK(listener, SetVelocity, 0, 0, -34.33, 0), play("listener leaving");
    at(0, 0, 1), OK(placed, SetPosition, 0, 0, 8, DS3D_DEFERRED), play("deferred");
    OK(listener, CommitDeferredSettings), play("committed");
    return DONE();
}
