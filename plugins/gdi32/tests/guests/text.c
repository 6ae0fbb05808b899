/* With an argument, it also checks what stands in for MS Gothic, and writes its picture to text.raw. */
#include <windows.h>
#include "check.h"

static DWORD *pixels;
static BYTE glyph[8192];

static int inked(int left, int top, int right, int bottom) {
    int count = 0;
    GdiFlush();
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) count += pixels[y * 400 + x] != 0;
    return count;
}

static int CALLBACK found(const LOGFONTA *font, const TEXTMETRICA *metrics, DWORD kind, LPARAM name) {
    return strcmp(font->lfFaceName, (char *)name) != 0;
}

int main(int argc, char **argv) {
    const MAT2 identity = {{0, 1}, {0}, {0}, {0, 1}};
    TEXTMETRICA metrics;
    GLYPHMETRICS box;
    SIZE size;
    int width, fit;
    HDC dc = CreateCompatibleDC(NULL);
    SelectObject(dc, CreateDIBSection(dc, &(BITMAPINFO){{40, 400, -200, 1, 32}}, 0, (void **)&pixels, NULL, 0));
    SelectObject(dc, CreateFontA(24, 0, 0, 0, FW_NORMAL, 0, 0, 0, 0, 0, 0, ANTIALIASED_QUALITY, 0, "Arial"));
    CHECK(GetTextMetricsA(dc, &metrics) && abs(metrics.tmHeight - 24) <= 1 && metrics.tmAscent + metrics.tmDescent == metrics.tmHeight);
    CHECK(GetTextExtentPoint32A(dc, "HH", 2, &size) && GetCharWidth32A(dc, 'H', 'H', &width) && size.cx == 2 * width);
    CHECK(GetTextExtentExPointA(dc, "HHH", 3, 2 * width, &fit, NULL, &size) && fit == 2);
    SetTextColor(dc, 0xffffff), SetBkMode(dc, TRANSPARENT);
    CHECK(TextOutA(dc, 10, 0, "HH", 2) && inked(10, 0, 10 + 2 * width, metrics.tmAscent) == inked(0, 0, 400, 200));
    CHECK(inked(0, 0, 400, 200) > 50);

    DWORD bytes = GetGlyphOutlineA(dc, 'H', GGO_GRAY8_BITMAP, &box, sizeof glyph, glyph, &identity);
    CHECK(bytes == (box.gmBlackBoxX + 3) / 4 * 4 * box.gmBlackBoxY && box.gmCellIncX == width && memchr(glyph, 64, bytes));
    CHECK(!memchr(glyph, 65, bytes) && !GetGlyphOutlineA(dc, ' ', GGO_GRAY8_BITMAP, &box, 0, NULL, &identity) && box.gmBlackBoxX == 1);
    bytes = GetGlyphOutlineA(dc, 'O', GGO_NATIVE, &box, sizeof glyph, glyph, &identity);
    TTPOLYGONHEADER *outer = (void *)glyph, *inner = (void *)(glyph + outer->cb);
    CHECK(outer->dwType == TT_POLYGON_TYPE && outer->cb + inner->cb == bytes);

    RECT area = {0, 30, 3 * width, 30};
    CHECK(DrawTextA(dc, "HH &HH", -1, &area, DT_WORDBREAK | DT_CALCRECT) == 2 * metrics.tmHeight && area.right / width == 2);
    CHECK(DrawTextA(dc, "HH HH", -1, &area, DT_WORDBREAK) && inked(0, 56, 400, 80));
    if (argc < 2) return DONE();

    CHECK(!EnumFontFamiliesA(dc, NULL, found, (LPARAM) "MS Gothic"));
    CHECK(TextOutW(dc, 80, 0, L"Chat: \x3053\x3093\x306b\x3061\x306f \x4e16\x754c", 14));
    SelectObject(dc, CreateFontA(20, 0, 0, 0, 0, 0, 0, 0, SHIFTJIS_CHARSET, 0, 0, NONANTIALIASED_QUALITY, 0, "MS Gothic"));
    CHECK(GetTextExtentPoint32A(dc, "Wi\x93\xfa\x96\x7b", 6, &size) && size.cx == 60 && size.cy == 20);
    CHECK(TextOutA(dc, 80, 40, "Wi\x93\xfa\x96\x7b", 6) && inked(100, 40, 120, 60) > 40 && !inked(141, 40, 400, 60));
    CHECK(GetGlyphOutlineA(dc, 0x93fa, GGO_BITMAP, &box, 0, NULL, &identity) == 4 * box.gmBlackBoxY && box.gmCellIncX == 20);
    SelectObject(dc, CreateFontA(-28, 0, 0, 0, FW_BOLD, 1, 1, 0, 0, 0, 0, 0, FF_ROMAN, ""));
    CHECK(TextOutW(dc, 80, 70, L"Bold italic \x65e5\x672c\x8a9e", 15));
    SelectObject(dc, CreateFontA(-16, 0, 900, 900, 0, 0, 0, 0, 0, 0, 0, 0, FIXED_PITCH, ""));
    CHECK(TextOutA(dc, 10, 195, "Upwards", 7) && inked(10, 120, 30, 195) && !inked(30, 120, 400, 200));
    CHECK(Ellipse(dc, 100, 130, 180, 190) && Polygon(dc, (POINT[]){{200, 190}, {240, 130}, {280, 190}}, 3));
    CHECK(inked(135, 155, 145, 165) == 100 && inked(235, 170, 245, 180) == 100 && !inked(100, 130, 104, 134));
    fwrite(pixels, 4, 400 * 200, fopen("text.raw", "wb"));
    return DONE();
}
