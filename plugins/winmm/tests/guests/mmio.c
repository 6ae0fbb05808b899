#include <windows.h>

#include "check.h"

static char image[64];
static int closes;

static void write_riff(HMMIO file) {
    MMCKINFO riff = {.fccType = mmioStringToFOURCCA("test", MMIO_TOUPPER)}, odd = {mmioFOURCC('o', 'd', 'd', ' ')};
    MMCKINFO data = {mmioFOURCC('d', 'a', 't', 'a')};
    CHECK(!mmioCreateChunk(file, &riff, MMIO_CREATERIFF));
    CHECK(!mmioCreateChunk(file, &odd, 0) && mmioWrite(file, "abc", 3) == 3 && !mmioAscend(file, &odd, 0));
    CHECK(!mmioCreateChunk(file, &data, 0) && mmioWrite(file, "0123456789", 10) == 10 && !mmioAscend(file, &data, 0));
    CHECK(!mmioAscend(file, &riff, 0));
    CHECK_EQ(mmioSeek(file, 0, SEEK_CUR), 42);
}

static void read_riff(HMMIO file) {
    MMCKINFO riff = {.fccType = mmioFOURCC('T', 'E', 'S', 'T')}, chunk = {mmioStringToFOURCCW(L"data", 0)};
    MMIOINFO info;
    char text[16] = "";
    CHECK(!mmioDescend(file, &riff, NULL, MMIO_FINDRIFF) && riff.cksize == 34 && riff.dwDataOffset == 8);
    CHECK(!mmioDescend(file, &chunk, &riff, MMIO_FINDCHUNK) && chunk.cksize == 10 && chunk.dwDataOffset == 32);
    CHECK_EQ(mmioRead(file, text, 2), 2);
    CHECK(!mmioGetInfo(file, &info, 0));
    for (int n = 2; n < 9; n++) { /* as the DirectX samples read */
        if (info.pchNext == info.pchEndRead) CHECK(!mmioAdvance(file, &info, MMIO_READ));
        text[n] = *info.pchNext++;
    }
    CHECK(!mmioSetInfo(file, &info, 0));
    CHECK_EQ(mmioRead(file, text + 9, 5), 1);
    CHECK_STR(text, "0123456789");
    CHECK_EQ(mmioSeek(file, 12, SEEK_SET), 12);
    chunk.ckid = mmioFOURCC('n', 'o', 'n', 'e');
    CHECK_EQ(mmioDescend(file, &chunk, &riff, MMIO_FINDCHUNK), MMIOERR_CHUNKNOTFOUND);
    CHECK_EQ(mmioSeek(file, 0, SEEK_END), 42);
    CHECK(!mmioClose(file, 0));
}

static LRESULT CALLBACK from_image(LPSTR state, UINT message, LPARAM first, LPARAM second) {
    MMIOINFO *info = (MMIOINFO *)state;
    if (message == MMIOM_OPEN) return strcmp((char *)first, "songs.pak+intro") ? MMIOERR_FILENOTFOUND : 0;
    if (message == MMIOM_CLOSE) return closes++, 0;
    if (message == MMIOM_SEEK) return info->lDiskOffset = first + (second == SEEK_END ? 42 : second ? info->lDiskOffset : 0);
    if (message != MMIOM_READ) return first + second;
    LONG count = max(min(second, 42 - info->lDiskOffset), 0);
    memcpy((void *)first, image + info->lDiskOffset, count);
    return info->lDiskOffset += count, count;
}

int main(void) {
    MMIOINFO info = {0};
    char name[128] = "missing.riff", small[4];
    CHECK(!mmioOpenA(name, &info, MMIO_READ) && info.wErrorRet == MMIOERR_FILENOTFOUND);
    HMMIO file = mmioOpenW(L"made.riff", NULL, MMIO_CREATE | MMIO_WRITE | MMIO_ALLOCBUF);
    write_riff(file);
    CHECK(!mmioClose(file, 0));
    read_riff(mmioOpenA("made.riff", NULL, MMIO_READ | MMIO_ALLOCBUF));
    read_riff(mmioOpenA("made.riff", &(MMIOINFO){.pchBuffer = small, .cchBuffer = sizeof small}, MMIO_READ));

    file = mmioOpenA("made.riff", NULL, MMIO_READ);
    CHECK_EQ(mmioRead(file, image, sizeof image), 42);
    CHECK_EQ(mmioWrite(file, image, 1), -1);
    CHECK_EQ(mmioAdvance(file, NULL, MMIO_READ), MMIOERR_UNBUFFERED);
    CHECK(!mmioClose(file, 0));
    read_riff(mmioOpenA(NULL, &(MMIOINFO){.fccIOProc = FOURCC_MEM, .pchBuffer = image, .cchBuffer = 42}, MMIO_READ));
    UNLESS_WINE("its memory files do not grow") {
        file = mmioOpenA(NULL, &(MMIOINFO){.fccIOProc = FOURCC_MEM, .cchBuffer = 4, .adwInfo = {4}}, MMIO_CREATE | MMIO_READWRITE);
        write_riff(file);
        CHECK_EQ(mmioSeek(file, 0, SEEK_SET), 0);
        read_riff(file);
    }

    CHECK(mmioInstallIOProcA(mmioFOURCC('P', 'A', 'K', ' '), from_image, MMIO_INSTALLPROC) == from_image);
    UNLESS_WINE("it does not find a procedure by a file's name") {
        file = mmioOpenA("songs.pak+intro", NULL, MMIO_READ | MMIO_ALLOCBUF);
        CHECK_EQ(mmioSendMessage(file, MMIOM_USER, 2, 3), 5);
        read_riff(file);
        CHECK_EQ(closes, 1);
    }
    read_riff(mmioOpenA("songs.pak+intro", &(MMIOINFO){.pIOProc = from_image}, MMIO_READ | MMIO_ALLOCBUF));

    CHECK(!mmioRenameA("made.riff", "renamed.riff", NULL, 0));
    strcpy(name, "renamed.riff");
    CHECK(mmioOpenA(name, NULL, MMIO_EXIST) && name[1] == ':');
    UNLESS_WINE("it returns the opposite") CHECK(mmioOpenA(name, NULL, MMIO_DELETE) && !mmioOpenA(name, NULL, MMIO_EXIST));
    return DONE();
}
