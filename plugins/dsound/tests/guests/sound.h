/* What the DirectSound tests share. */
#pragma once
#define COBJMACROS
#include <windows.h>
#include <mmreg.h>
#include <dsound.h>
#include <math.h>

#include "check.h"

#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define OK(object, method, ...) CHECK_EQ(CALL(object, method, ##__VA_ARGS__), DS_OK)

static IDirectSound8 *device;

static inline void open_device(void) {
    CHECK_EQ(DirectSoundCreate8(NULL, &device, NULL), DS_OK);
    /* Only Wine needs a real window, so the tests run without user32 too. */
    FARPROC desktop = getenv("PSURT_TEST_WINE") ? GetProcAddress(LoadLibraryA("user32"), "GetDesktopWindow") : NULL;
    OK(device, SetCooperativeLevel, desktop ? (HWND)desktop() : NULL, DSSCL_PRIORITY);
}

static inline WAVEFORMATEX pcm(int rate, int bits, int channels) {
    return (WAVEFORMATEX){WAVE_FORMAT_PCM, channels, rate, rate * channels * bits / 8, channels * bits / 8, bits};
}

static inline IDirectSoundBuffer *new_buffer(DWORD flags, WAVEFORMATEX format, DWORD bytes) {
    IDirectSoundBuffer *buffer = NULL;
    DSBUFFERDESC wanted = {sizeof wanted, flags | DSBCAPS_GLOBALFOCUS | DSBCAPS_GETCURRENTPOSITION2, bytes, 0, &format};
    OK(device, CreateSoundBuffer, &wanted, &buffer, NULL);
    return buffer;
}

static inline IDirectSoundBuffer *new_primary(DWORD flags) {
    IDirectSoundBuffer *buffer = NULL;
    OK(device, CreateSoundBuffer, &(DSBUFFERDESC){sizeof(DSBUFFERDESC), flags | DSBCAPS_PRIMARYBUFFER}, &buffer, NULL);
    return buffer;
}

static inline void *face(void *object, const IID *iid) {
    void *found = NULL;
    OK((IUnknown *)object, QueryInterface, iid, &found);
    return found;
}

static inline DWORD status_of(IDirectSoundBuffer *buffer) {
    DWORD status = ~0u;
    CALL(buffer, GetStatus, &status);
    return status;
}
