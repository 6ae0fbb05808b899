#include "common.h"

typedef union {
    FILETIME file;
    LONGLONG ticks;
} Time;

static int near_to(LONGLONG first, LONGLONG second, int margin) {
    return first - second < margin && second - first < margin;
}

static void clocks_agree(void) {
    LARGE_INTEGER rate, counts[2];
    Time times[2];
    ULONGLONG ticks[2];
    int agreed = 0;
    QueryPerformanceFrequency(&rate);
    for (int attempt = 0; attempt < 20 && !agreed; attempt++) { /* the host may hold us up between two readings */
        for (int n = 0; n < 2; n++) {
            Sleep(100 * n);
            QueryPerformanceCounter(counts + n), GetSystemTimeAsFileTime(&times[n].file), ticks[n] = GetTickCount64();
        }
        LONGLONG passed = (counts[1].QuadPart - counts[0].QuadPart) * 1000 / rate.QuadPart;
        CHECK(passed >= 98);
        agreed =
            near_to(passed, ticks[1] - ticks[0], 20) && near_to(passed, (times[1].ticks - times[0].ticks) / 10000, 20);
    }
    CHECK(agreed && GetTickCount() - (DWORD)ticks[1] < PATIENCE);
}

/* Only the best of many is judged, since the host may be busy. */
static void a_short_sleep_is_not_rounded_up(void) {
    LARGE_INTEGER rate, before, after;
    LONGLONG shortest = 1000000;
    QueryPerformanceFrequency(&rate);
    for (int n = 0; n < 2000 && (n < 50 || shortest >= 2000); n++) {
        QueryPerformanceCounter(&before), Sleep(1), QueryPerformanceCounter(&after);
        shortest = min(shortest, (after.QuadPart - before.QuadPart) * 1000000 / rate.QuadPart);
    }
    CHECK(shortest >= 990 && shortest < 2000);
}

static void shared_page(void) {
    volatile DWORD *page = (DWORD *)0x7FFE0000, first = page[0x08 / 4];
    AWAIT(page[0x08 / 4] != first);
    Time now;
    GetSystemTimeAsFileTime(&now.file);
    CHECK(page[0x08 / 4] != first && near_to(now.file.dwHighDateTime, page[0x18 / 4], 2));
    CHECK(page[0x26C / 4] >= 6 && IsBadWritePtr((void *)page, 4));
}

static void conversions(void) {
    SYSTEMTIME leap = {2024, 2, 0, 29, 13, 14, 15, 678}, back;
    Time time, other;
    WORD date, clock;
    CHECK(SystemTimeToFileTime(&leap, &time.file) && time.ticks == 133536860556780000);
    leap.wDayOfWeek = 4;
    CHECK(FileTimeToSystemTime(&time.file, &back) && !memcmp(&back, &leap, sizeof back));
    CHECK(FileTimeToDosDateTime(&time.file, &date, &clock) && date == 0x585D && clock == 0x69C7);
    CHECK(DosDateTimeToFileTime(date, clock, &other.file) && time.ticks - other.ticks == 16780000);
    CHECK(CompareFileTime(&time.file, &other.file) == 1 && CompareFileTime(&other.file, &time.file) == -1);
    leap.wYear = 2023;
    UNLESS_WINE("every February has 29 days")
        CHECK_FAILS(SystemTimeToFileTime(&leap, &time.file), FALSE, ERROR_INVALID_PARAMETER);
    time.ticks = 0;
    CHECK(FileTimeToSystemTime(&time.file, &back) && back.wYear == 1601 && back.wDayOfWeek == 1);
    CHECK(!FileTimeToDosDateTime(&time.file, &date, &clock));
    time.ticks = 0x7FFFFFFFFFFFFFFF;
    CHECK(FileTimeToSystemTime(&time.file, &back) && back.wYear == 30828 && back.wMonth == 9 && back.wDay == 14);
    time.ticks = -1;
    CHECK_FAILS(FileTimeToSystemTime(&time.file, &back), FALSE, ERROR_INVALID_PARAMETER);
}

static int local_hour(TIME_ZONE_INFORMATION *zone, int month, int day, int hour, int minute) {
    SYSTEMTIME utc = {2021, month, 0, day, hour, minute}, local;
    CHECK(SystemTimeToTzSpecificLocalTime(zone, &utc, &local));
    return local.wHour;
}

static void given_zones(void) {
    TIME_ZONE_INFORMATION berlin = {-60, L"", {0, 10, 0, 5, 3}, 0, L"", {0, 3, 0, 5, 2}, -60};
    TIME_ZONE_INFORMATION sydney = {-600, L"", {0, 4, 0, 1, 3}, 0, L"", {0, 10, 0, 1, 2}, -60};
    SYSTEMTIME noon = {2021, 7, 0, 1, 12}, utc;
    CHECK(local_hour(&berlin, 3, 28, 0, 59) == 1 && local_hour(&berlin, 3, 28, 1, 0) == 3);
    CHECK(local_hour(&berlin, 10, 31, 0, 59) == 2 && local_hour(&berlin, 10, 31, 1, 0) == 2);
    CHECK(local_hour(&sydney, 1, 15, 0, 0) == 11 && local_hour(&sydney, 7, 15, 0, 0) == 10);
    CHECK(TzSpecificLocalTimeToSystemTime(&berlin, &noon, &utc) && utc.wHour == 10);
}

static void own_zone(void) {
    TIME_ZONE_INFORMATION zone;
    SYSTEMTIME fields;
    Time utc, local, read;
    DWORD state = GetTimeZoneInformation(&zone);
    GetSystemTimeAsFileTime(&utc.file), GetLocalTime(&fields);
    CHECK(FileTimeToLocalFileTime(&utc.file, &local.file) && SystemTimeToFileTime(&fields, &read.file));
    CHECK(utc.ticks - local.ticks == (zone.Bias + (state == TIME_ZONE_ID_DAYLIGHT) * zone.DaylightBias) * 600000000LL);
    CHECK(near_to(local.ticks, read.ticks, 600000000));
    printf("bias %ld%+ld from %d/%d/%d to %d/%d/%d\n", zone.Bias, zone.DaylightBias, zone.DaylightDate.wMonth,
           zone.DaylightDate.wDay, zone.DaylightDate.wHour, zone.StandardDate.wMonth, zone.StandardDate.wDay,
           zone.StandardDate.wHour);
}

int main(void) {
    clocks_agree();
    a_short_sleep_is_not_rounded_up();
    shared_page();
    conversions();
    given_zones();
    own_zone();
    return DONE();
}
