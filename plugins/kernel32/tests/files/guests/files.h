#pragma once
#define _WIN32_WINNT 0x0601
#include <windows.h>
#include "check.h"

#define NONE INVALID_HANDLE_VALUE
#define READ_WRITE (GENERIC_READ | GENERIC_WRITE)
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static inline HANDLE open_as(const char *name, DWORD access, DWORD share, DWORD disposition, DWORD flags) {
    return CreateFileA(name, access, share, NULL, disposition, flags, NULL);
}

static inline int say(HANDLE file, const char *text) {
    DWORD count;
    return WriteFile(file, text, strlen(text), &count, NULL) && count == strlen(text);
}

/* What one read of at most `size` bytes gives, or null. */
static inline const char *hear(HANDLE file, DWORD size) {
    static char text[1024];
    DWORD count;
    if (!ReadFile(file, text, size, &count, NULL)) return NULL;
    text[count] = 0;
    return text;
}

static inline void put(const char *name, const char *text) {
    HANDLE file = open_as(name, GENERIC_WRITE, 0, CREATE_ALWAYS, 0);
    CHECK(say(file, text) && CloseHandle(file));
}

static inline const char *get(const char *name) {
    HANDLE file = open_as(name, GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0);
    const char *text = hear(file, 1000);
    CloseHandle(file);
    return text;
}

static inline int exists(const char *name) { return GetFileAttributesA(name) != INVALID_FILE_ATTRIBUTES; }
