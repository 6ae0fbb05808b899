/* Streams a 500 Hz tone from a helper thread for that many seconds, while the main thread never rests. */
#include "sound.h"

enum { RATE = 44100, HALF = 17640 + 7, PERIOD = 441 };
static IDirectSoundBuffer *buffer;
static HANDLE events[2];
static short cycle[PERIOD];
static volatile int written;

static void fill(int half) {
    short *data;
    DWORD size;
    OK(buffer, Lock, half * HALF * 2, HALF * 2, (void **)&data, &size, NULL, NULL, 0);
    for (int n = 0; n < HALF; n++) data[n] = cycle[(written + n) % PERIOD];
    OK(buffer, Unlock, data, size, NULL, 0);
    written += HALF;
}

static DWORD WINAPI feed(void *unused) {
    for (;;) fill(WaitForMultipleObjects(2, events, FALSE, INFINITE));
}

static void start_streaming(void) {
    for (int n = 0; n < PERIOD; n++) cycle[n] = lrint(16384 * sin(2 * M_PI * 500 * n / RATE));
    open_device();
    buffer = new_buffer(DSBCAPS_CTRLPOSITIONNOTIFY, pcm(RATE, 16, 1), 4 * HALF);
    for (int i = 0; i < 2; i++) events[i] = CreateEventA(NULL, FALSE, FALSE, NULL), fill(i);
    DSBPOSITIONNOTIFY marks[] = {{2 * HALF - 1, events[0]}, {4 * HALF - 1, events[1]}};
    OK((IDirectSoundNotify *)face(buffer, &IID_IDirectSoundNotify), SetNotificationPositions, 2, marks);
    CreateThread(NULL, 0, feed, NULL, 0, NULL);
    OK(buffer, Play, 0, 0, DSBPLAY_LOOPING);
}

#ifdef SECONDS
/* Linked with another program, it plays beside that one, and ends it. */
static DWORD WINAPI play(void *unused) {
    Sleep(15000); /* past its start-up, in which a first use of the GPU driver holds up every guest thread */
    start_streaming();
    while (written < SECONDS * RATE + 2 * HALF) Sleep(100);
    exit(DONE());
}

__attribute__((constructor)) static void play_beside(void) {
    CreateThread(NULL, 0, play, NULL, 0, NULL);
}
#else
int main(int count, char **arguments) {
    start_streaming();
    puts("playing"), fflush(stdout);
    for (int enough = atoi(arguments[1]) * RATE + 2 * HALF; written < enough;) {
        for (int n = 0; n < 2000; n++) status_of(buffer);
        for (volatile int n = 0; n < 3000000; n++) continue;
    }
    if (count > 2) *(volatile int *)0 = 0;
    return DONE();
}
#endif
