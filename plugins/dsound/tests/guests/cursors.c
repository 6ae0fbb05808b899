/* Cursors and notifications follow the clock, with no device, whether the game waits or only polls. */
#include "sound.h"

enum { RATE = 22050, BYTES = RATE * 2 / 2 & ~7 };

static void polling(void) {
    IDirectSoundBuffer *buffer = new_buffer(0, pcm(RATE, 16, 1), BYTES);
    DWORD play, write, last = 0, total = 0, moves = 0, behind = 0, start = GetTickCount(), elapsed;
    OK(buffer, Play, 0, 0, DSBPLAY_LOOPING);
    CHECK_EQ(status_of(buffer), DSBSTATUS_PLAYING | DSBSTATUS_LOOPING);
    while (total < 3 * BYTES && GetTickCount() - start < 20000) {
        CALL(buffer, GetCurrentPosition, &play, &write);
        DWORD lead = (write + BYTES - play) % BYTES;
        behind += !lead || lead > BYTES / 4 || play % 2;
        total += (play + BYTES - last) % BYTES, moves += play != last, last = play;
    }
    elapsed = GetTickCount() - start;
    CHECK(!behind);
    UNLESS_WINE("its null device has no clock") CHECK(elapsed >= 1480 && elapsed < 4000 && moves > 150);
    OK(buffer, Stop);
    OK(buffer, GetCurrentPosition, &last, &write);
    Sleep(50);
    OK(buffer, GetCurrentPosition, &play, NULL);
    CHECK(play == last && write == last && !status_of(buffer));
}

static void notifications(void) {
    IDirectSoundBuffer *buffer = new_buffer(DSBCAPS_CTRLPOSITIONNOTIFY, pcm(RATE, 16, 1), BYTES);
    IDirectSoundNotify *notify = face(buffer, &IID_IDirectSoundNotify);
    HANDLE events[4];
    for (int i = 0; i < 4; i++) events[i] = CreateEventA(NULL, FALSE, FALSE, NULL);
    DSBPOSITIONNOTIFY marks[] = {{0, events[0]}, {BYTES / 2, events[1]}, {BYTES - 1, events[2]}, {DSBPN_OFFSETSTOP, events[3]}};
    DWORD play, start = GetTickCount();
    OK(notify, SetNotificationPositions, 4, marks);
    OK(buffer, Play, 0, 0, 0);
    UNLESS_WINE("it allows this") CHECK_EQ(CALL(notify, SetNotificationPositions, 4, marks), DSERR_INVALIDCALL);
    CHECK_EQ(WaitForSingleObject(events[0], 5000), WAIT_OBJECT_0);
    CHECK_EQ(WaitForSingleObject(events[1], 5000), WAIT_OBJECT_0);
    OK(buffer, GetCurrentPosition, &play, NULL);
    CHECK(play >= BYTES / 2 || !status_of(buffer));
    CHECK_EQ(WaitForSingleObject(events[3], 5000), WAIT_OBJECT_0);
    UNLESS_WINE("it skips the marks just before the end") CHECK_EQ(WaitForSingleObject(events[2], 0), WAIT_OBJECT_0);
    UNLESS_WINE("its null device has no clock") CHECK(GetTickCount() - start >= 490);
    OK(buffer, GetCurrentPosition, &play, NULL);
    CHECK(!play && !status_of(buffer));

    OK(buffer, SetCurrentPosition, BYTES * 3 / 4);
    OK(buffer, Play, 0, 0, DSBPLAY_LOOPING);
    for (int turn = 0; turn < 2; turn++) CHECK_EQ(WaitForSingleObject(events[2], 5000), WAIT_OBJECT_0);
    CHECK_EQ(WaitForSingleObject(events[3], 0), WAIT_TIMEOUT);
    OK(buffer, Stop);
    CHECK_EQ(WaitForSingleObject(events[3], 5000), WAIT_OBJECT_0);

    /* A loop that is told to play once runs to its end. */
    OK(buffer, Play, 0, 0, DSBPLAY_LOOPING), OK(buffer, Play, 0, 0, 0);
    CHECK_EQ(WaitForSingleObject(events[3], 5000), WAIT_OBJECT_0);
}

int main(void) {
    open_device();
    polling();
    notifications();
    return DONE();
}
