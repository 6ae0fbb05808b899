/* Plays a 500 Hz tone three times: as queued buffers for 0.4 s, as a loop for 0.3 s, and quietly through PlaySound. */
#include <windows.h>
#include <math.h>

#include "check.h"

enum { RATE = 22000, TENTH = RATE / 10 };
static struct __attribute__((packed)) {
    char riff[4]; DWORD size; char wave[8]; DWORD format_size; PCMWAVEFORMAT format; char data[4]; DWORD data_size;
    short samples[TENTH];
} file = {"RIFF", sizeof file - 8, "WAVEfmt ", 16, {{WAVE_FORMAT_PCM, 1, RATE, 2 * RATE, 2}, 16}, "data", 2 * TENTH};
static volatile int opened, closed, done;

static void CALLBACK told(HWAVEOUT out, UINT message, DWORD_PTR user, DWORD_PTR header, DWORD_PTR unused) {
    opened += message == WOM_OPEN, closed += message == WOM_CLOSE;
    if (message == WOM_DONE) CHECK(user == 5 && ((WAVEHDR *)header)->dwUser == done++);
}

static DWORD position(HWAVEOUT out, UINT unit) {
    MMTIME time = {unit};
    CHECK(!waveOutGetPosition(out, &time, sizeof time) && time.wType == unit);
    return time.u.cb;
}

int main(void) {
    WAVEFORMATEX *format = (void *)&file.format, bad = {WAVE_FORMAT_PCM, 0, RATE};
    WAVEOUTCAPSW caps;
    WAVEHDR headers[4];
    HWAVEOUT out;
    char text[MAXERRORLENGTH];
    for (int n = 0; n < TENTH; n++) file.samples[n] = lrint(16384 * sin(2 * M_PI * 500 * n / RATE));
    CHECK(waveOutGetNumDevs() && !waveOutGetDevCapsW(0, &caps, sizeof caps) && caps.szPname[0] && caps.wChannels == 2);
    CHECK_EQ(waveOutOpen(NULL, 99, format, 0, 0, WAVE_FORMAT_QUERY), MMSYSERR_BADDEVICEID);
    CHECK(waveOutOpen(NULL, WAVE_MAPPER, &bad, 0, 0, WAVE_FORMAT_QUERY));
    CHECK(!waveOutGetErrorTextA(WAVERR_BADFORMAT, text, sizeof text) && text[0]);
    CHECK_EQ(waveOutOpen(&out, WAVE_MAPPER, format, (DWORD)told, 5, CALLBACK_FUNCTION), MMSYSERR_NOERROR);
    CHECK_EQ(opened, 1);

    CHECK(!waveOutPause(out));
    for (int i = 0; i < 4; i++) {
        headers[i] = (WAVEHDR){(char *)file.samples, sizeof file.samples, .dwUser = i};
        CHECK_EQ(waveOutWrite(out, headers + i, sizeof *headers), WAVERR_UNPREPARED);
        CHECK(!waveOutPrepareHeader(out, headers + i, sizeof *headers) && !waveOutWrite(out, headers + i, sizeof *headers));
    }
    Sleep(30);
    CHECK(!position(out, TIME_BYTES) && headers[0].dwFlags == (WHDR_PREPARED | WHDR_INQUEUE));
    CHECK_EQ(waveOutUnprepareHeader(out, headers, sizeof *headers), WAVERR_STILLPLAYING);
    UNLESS_WINE("it closes a busy device") CHECK_EQ(waveOutClose(out), WAVERR_STILLPLAYING);
    DWORD start = timeGetTime();
    CHECK(!waveOutRestart(out));
    while (!(((volatile WAVEHDR *)headers)[3].dwFlags & WHDR_DONE)) continue;
    UNLESS_WINE("its null device has no clock") CHECK(timeGetTime() - start >= 390);
    Sleep(100);
    CHECK(done == 4 && position(out, TIME_SAMPLES) == 4 * TENTH);

    done = 0, headers[0].dwFlags |= WHDR_BEGINLOOP | WHDR_ENDLOOP, headers[0].dwLoops = 3;
    CHECK(!waveOutWrite(out, headers, sizeof *headers));
    while (!done) Sleep(5);
    UNLESS_WINE("it plays a loop too often") CHECK_EQ(position(out, TIME_BYTES), 7 * 2 * TENTH);
    CHECK(!waveOutPause(out) && !waveOutWrite(out, headers + 1, sizeof *headers) && !waveOutReset(out));
    CHECK(headers[1].dwFlags == (WHDR_PREPARED | WHDR_DONE) && !position(out, TIME_BYTES));
    CHECK(!waveOutClose(out) && closed == 1);
    CHECK_EQ(waveOutPause(out), MMSYSERR_INVALHANDLE);
    Sleep(100);

    FILE *stored = fopen("tone.wav", "wb");
    fwrite(&file, sizeof file, 1, stored), fclose(stored);
    waveOutSetVolume(0, 0x8000);
    CHECK(PlaySoundW(L"tone.wav", NULL, SND_FILENAME | SND_NODEFAULT));
    waveOutSetVolume(0, 0);
    CHECK(!PlaySoundA("missing.wav", NULL, SND_FILENAME | SND_NODEFAULT));
    CHECK(PlaySoundA((char *)&file, NULL, SND_MEMORY | SND_ASYNC | SND_LOOP));
    CHECK(!sndPlaySoundA("tone", SND_NOSTOP));
    CHECK(PlaySoundA(NULL, NULL, 0));
    waveOutSetVolume(0, ~0u);

    UNLESS_WINE("it has these devices") {
        CHECK(!waveInGetNumDevs() && !midiOutGetNumDevs() && !mixerGetNumDevs() && !auxGetNumDevs());
        CHECK_EQ(waveInOpen(&(HWAVEIN){0}, WAVE_MAPPER, format, 0, 0, 0), MMSYSERR_BADDEVICEID);
        CHECK_EQ(midiOutShortMsg(NULL, 0), MMSYSERR_INVALHANDLE);
        CHECK(mciGetErrorStringA(mciSendStringA("open cdaudio", NULL, 0, NULL), text, sizeof text));
        CHECK_STR(text, "The MCI device is not installed.");
    }
    CHECK_EQ(joyGetPosEx(15, &(JOYINFOEX){sizeof(JOYINFOEX), JOY_RETURNALL}), JOYERR_PARMS);
    return DONE();
}
