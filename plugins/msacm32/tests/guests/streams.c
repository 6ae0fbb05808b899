#include <windows.h>
#include <mmreg.h>
#include <msacm.h>
#include <math.h>

#include "check.h"

enum { RATE = 22050, FRAMES = 5000 };
static short tone[2 * FRAMES], back[8 * FRAMES];
static BYTE packed[4 * FRAMES];
static WAVEFORMATEX stereo = {WAVE_FORMAT_PCM, 2, RATE, 4 * RATE, 4, 16};

/* Returns the size of the result. */
static DWORD convert(void *from, void *to, void *source, DWORD size, void *destination, DWORD flags) {
    HACMSTREAM stream;
    ACMSTREAMHEADER header = {sizeof header, .pbSrc = source, .cbSrcLength = size, .pbDst = destination};
    if (!CHECK_EQ(acmStreamOpen(&stream, NULL, from, to, NULL, 0, 0, ACM_STREAMOPENF_NONREALTIME), 0)) return 0;
    CHECK(!acmStreamSize(stream, size, &header.cbDstLength, ACM_STREAMSIZEF_SOURCE));
    CHECK_EQ(acmStreamConvert(stream, &header, flags), ACMERR_UNPREPARED);
    CHECK(!acmStreamPrepareHeader(stream, &header, 0) && !acmStreamConvert(stream, &header, flags | ACM_STREAMCONVERTF_START));
    CHECK(header.fdwStatus & ACMSTREAMHEADER_STATUSF_DONE && header.cbSrcLengthUsed <= size);
    CHECK(!acmStreamUnprepareHeader(stream, &header, 0) && !acmStreamClose(stream, 0));
    return header.cbDstLengthUsed;
}

static void adpcm(WORD tag, DWORD frames_per_block, DWORD expected_sum) {
    struct { ADPCMWAVEFORMAT format; BYTE rest[64]; } codec = {{{tag}}};
    WAVEFORMATEX *format = &codec.format.wfx, suggested = {WAVE_FORMAT_PCM};
    CHECK_EQ(acmFormatSuggest(NULL, &stereo, format, sizeof codec, ACM_FORMATSUGGESTF_WFORMATTAG), 0);
    CHECK(format->nBlockAlign == 1024 && format->wBitsPerSample == 4 && codec.format.wSamplesPerBlock == frames_per_block);
    CHECK_EQ(acmFormatSuggest(NULL, format, &suggested, sizeof suggested, ACM_FORMATSUGGESTF_WFORMATTAG), 0);
    CHECK(!memcmp(&suggested, &stereo, sizeof(PCMWAVEFORMAT)));

    /* Arbitrary codes must decode to exactly what the reference makes of them. */
    DWORD sum = 0, seed = 1;
    for (int n = 0; n < 1024; n++) packed[n] = (seed = seed * 1103515245 + 12345) >> 16 & (n % 32 > 28 ? 0xff : 0x11);
    memcpy(packed, tag == WAVE_FORMAT_ADPCM ? "\0\0\x20\0\x30\0\5\0\6\0\7\0\x08\0" : "\5\0\x10\0\6\0\x20\0", tag == WAVE_FORMAT_ADPCM ? 14 : 8);
    CHECK_EQ(convert(format, &stereo, packed, 1024, back, 0), 4 * frames_per_block);
    for (int n = 0; n < 2 * frames_per_block; n++) sum = sum * 31 + back[n];
    CHECK_EQ(sum, expected_sum);

    UNLESS_WINE("it cannot encode both kinds") {
        DWORD size = convert(&stereo, format, tone, sizeof tone, packed, ACM_STREAMCONVERTF_BLOCKALIGN), worst = 0;
        CHECK_EQ(size, 4 * 1024);
        CHECK_EQ(convert(format, &stereo, packed, size, back, 0), 4 * 4 * frames_per_block);
        for (int n = 0; n < 8 * frames_per_block; n++) worst = max(worst, abs(back[n] - tone[n]));
        CHECK(worst < 500);
        CHECK_EQ(convert(format, &stereo, packed, 1024 + 512, back, ACM_STREAMCONVERTF_END), 4 * (2 * frames_per_block - 512));
    }
}

static BOOL CALLBACK note_driver(HACMDRIVERID driver, DWORD_PTR found, DWORD support) {
    ACMDRIVERDETAILSA details = {sizeof details};
    CHECK(!acmDriverDetailsA(driver, &details, 0));
    if (!strcmp(details.szShortName, "MS-ADPCM")) *(HACMDRIVERID *)found = driver;
    return TRUE;
}

static BOOL CALLBACK count_format(HACMDRIVERID driver, ACMFORMATDETAILSA *details, DWORD_PTR count, DWORD support) {
    return CHECK(details->pwfx->wFormatTag == WAVE_FORMAT_ADPCM && details->szFormat[0]) && ++*(int *)count;
}

int main(void) {
    for (int n = 0; n < 2 * FRAMES; n++) tone[n] = lrint(12000 * sin(2 * M_PI * (n % 2 ? 300 : 200) * (n / 2) / RATE));
    WAVEFORMATEX narrow = {WAVE_FORMAT_PCM, 2, RATE, 2 * RATE, 2, 8}, fast = {WAVE_FORMAT_PCM, 2, 2 * RATE, 8 * RATE, 4, 16};
    CHECK_EQ(convert(&stereo, &narrow, tone, sizeof tone, packed, 0), 2 * FRAMES);
    CHECK_EQ(packed[101], (tone[101] >> 8) + 128);
    CHECK_EQ(convert(&stereo, &fast, tone, sizeof tone, back, 0), 2 * sizeof tone);
    CHECK(abs(back[4000] - tone[2000]) < 800);
    narrow.wFormatTag = 0x1234;
    CHECK_EQ(acmStreamOpen(NULL, NULL, &narrow, &stereo, NULL, 0, 0, ACM_STREAMOPENF_QUERY), ACMERR_NOTPOSSIBLE);
    adpcm(WAVE_FORMAT_ADPCM, 1012, 0x5680ffe);
    adpcm(WAVE_FORMAT_IMA_ADPCM, 1017, 0x6d7d0f2);

    HACMDRIVERID found = NULL;
    HACMDRIVER driver;
    DWORD size = 0, count = 0;
    CHECK(!acmMetrics(NULL, ACM_METRIC_MAX_SIZE_FORMAT, &size) && size >= 50);
    CHECK(!acmDriverEnum(note_driver, (DWORD_PTR)&found, 0) && !acmDriverOpen(&driver, found, 0));
    ACMFORMATTAGDETAILSW tag = {sizeof tag, .dwFormatTag = WAVE_FORMAT_ADPCM};
    CHECK(!acmFormatTagDetailsW(driver, &tag, ACM_FORMATTAGDETAILSF_FORMATTAG) && tag.cbFormatSize == 50);
    ACMFORMATDETAILSA details = {sizeof details, .dwFormatTag = WAVE_FORMAT_ADPCM, .pwfx = calloc(size, 1), .cbwfx = size};
    details.pwfx->wFormatTag = WAVE_FORMAT_ADPCM;
    CHECK(!acmFormatEnumA(driver, &details, count_format, (DWORD_PTR)&count, ACM_FORMATENUMF_WFORMATTAG));
    CHECK_EQ(count, 8);
    CHECK(!acmDriverClose(driver, 0));
    return DONE();
}
