#include <windows.h>
#include "check.h"

static HDC canvas(int width, int height, int bits, void *pixels) {
    BITMAPINFO info = {{sizeof info.bmiHeader, width, height, 1, bits}};
    HDC dc = CreateCompatibleDC(NULL);
    SelectObject(dc, CreateDIBSection(dc, &info, DIB_RGB_COLORS, pixels, NULL, 0));
    return dc;
}

int main(void) {
    DWORD *top;
    WORD *bottom;
    RECT box;
    HDC dc = canvas(16, -16, 32, &top), small = canvas(2, 2, 16, &bottom);
    CHECK(FillRect(dc, &(RECT){1, 1, 3, 3}, CreateSolidBrush(RGB(1, 2, 3))));
    GdiFlush();
    CHECK(top[17] == 0x010203 && !top[19] && GetPixel(dc, 2, 2) == RGB(1, 2, 3) && GetPixel(dc, 16, 0) == CLR_INVALID);
    SetPixel(small, 0, 0, RGB(255, 0, 0));
    CHECK_EQ(bottom[2], 0x7c00);
    CHECK(StretchBlt(dc, 8, 0, -8, 8, small, 0, 0, 2, 2, SRCCOPY) && top[6] == 0xff0000 && !top[2] && !top[16 * 6 + 6]);
    CHECK(BitBlt(dc, 5, 0, 2, 2, small, 0, 0, SRCINVERT) && !top[5] && top[6] == 0xff0000);
    CHECK(PatBlt(dc, 0, 0, 16, 16, BLACKNESS) && !top[6]);

    int saved = SaveDC(dc);
    SetViewportOrgEx(dc, 4, 4, NULL);
    IntersectClipRect(dc, 0, 0, 2, 2);
    CHECK(GetClipBox(dc, &box) == SIMPLEREGION && box.right == 2 && PatBlt(dc, -4, -4, 16, 16, PATCOPY));
    CHECK(top[4 * 16 + 4] == 0xffffff && !top[4 * 16 + 6] && RestoreDC(dc, saved) && !RestoreDC(dc, saved));
    SelectObject(dc, CreatePen(PS_SOLID, 1, RGB(0, 255, 0)));
    CHECK(MoveToEx(dc, 0, 15, NULL) && LineTo(dc, 4, 15) && top[15 * 16 + 3] == 0xff00 && !top[15 * 16 + 4]);
    CHECK(Rectangle(dc, 8, 8, 12, 12) && top[11 * 16 + 11] == 0xff00 && top[9 * 16 + 9] == 0xffffff && !top[12 * 16 + 12]);

    HDC mask = CreateCompatibleDC(dc);
    HBITMAP mono = CreateBitmap(16, 1, 1, 1, "\xf0\x00");
    SelectObject(mask, mono);
    CHECK(!SelectObject(small, mono) && SetTextColor(dc, RGB(0, 0, 9)) == 0 && SetBkColor(dc, RGB(0, 9, 0)) == 0xffffff);
    CHECK(BitBlt(dc, 0, 0, 16, 1, mask, 0, 0, SRCCOPY) && top[0] == 0x900 && top[4] == 9);

    struct { BITMAPINFOHEADER header; DWORD colors[256]; } info = {{40, 2, 2, 1, 8}, {0x111111, 0x222222}};
    CHECK_EQ(SetDIBitsToDevice(dc, 0, 0, 2, 2, 0, 0, 0, 2, "\0\1..\1\0..", (void *)&info, DIB_RGB_COLORS), 2);
    CHECK(top[0] == 0x222222 && top[16] == 0x111111);
    CHECK(StretchDIBits(dc, 0, 0, 4, 4, 0, 0, 2, 2, "\0\1..\1\0..", (void *)&info, DIB_RGB_COLORS, SRCCOPY) && top[17] == 0x222222);
    BYTE rows[16];
    info.header = (BITMAPINFOHEADER){40, 2, -2, 1, 24};
    HBITMAP section = GetCurrentObject(small, OBJ_BITMAP);
    CHECK(GetDIBits(dc, section, 0, 2, rows, (void *)&info, DIB_RGB_COLORS) == 2 && rows[2] == 0xff && !rows[10]);
    DIBSECTION details;
    CHECK(GetObjectA(section, sizeof details, &details) == sizeof details && details.dsBm.bmBits == bottom);
    top[0] = 0x0000c8, top[1] = 0x80640000;
    CHECK(AlphaBlend(canvas(1, 1, 32, &bottom), 0, 0, 1, 1, dc, 1, 0, 1, 1, (BLENDFUNCTION){0, 0, 255, AC_SRC_ALPHA}));
    CHECK_EQ(*(DWORD *)bottom, 0x80640000);

    HRGN region = CreateRectRgn(0, 0, 10, 10);
    CHECK_EQ(CombineRgn(region, region, CreateRectRgn(2, 2, 4, 4), RGN_DIFF), COMPLEXREGION);
    CHECK(!PtInRegion(region, 3, 3) && GetRegionData(region, 0, NULL) == 32 + 4 * 16);
    CHECK(CombineRgn(region, region, CreateRectRgn(2, 2, 4, 4), RGN_OR) == SIMPLEREGION && DeleteObject(region));
    CHECK(!GetObjectType(region) && GetObjectType(dc) == OBJ_MEMDC && DeleteDC(small) && DeleteObject(section));
    CHECK(!CreateDIBSection(dc, &(BITMAPINFO){{40, 0x10000, 0x10000, 1, 32}}, 0, NULL, NULL, 0));
    return DONE();
}
