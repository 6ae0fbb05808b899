/* Files and folders by name: status, searching, removing and renaming. */
#include "io.h"

enum { _S_IFIFO = 0x1000, _S_IFCHR = 0x2000, _S_IFDIR = 0x4000, _S_IFREG = 0x8000 };
#define UNIX_EPOCH 116444736000000000ll
#define TICKS_PER_SECOND 10000000

int host_narrow_name(const wchar_t *name, char *buffer, size_t capacity);
int host_drive_of(const wchar_t *path);
wchar_t *wcsrchr(const wchar_t *, int), *wcspbrk(const wchar_t *, const wchar_t *);
int _wcsicmp(const wchar_t *, const wchar_t *);

/* Declares `name`, the path in UTF-16, or returns -1. */
#define WIDEN(name, path) \
    path_buffer name##_buffer; \
    const wchar_t *name = wide_path(path, wide, name##_buffer); \
    if (!name) return -1
/* Exports a function of `path`, `wide` and perhaps one more argument, in both widths. */
#define BOTH(narrow_name, wide_name, function) \
    EXPORT int narrow_name(const char *path) { return function(path, 0); } \
    EXPORT int wide_name(const wchar_t *path) { return function(path, 1); }
#define BOTH_WITH(narrow_name, wide_name, function, type) \
    EXPORT int narrow_name(const char *path, type argument) { return function(path, 0, argument); } \
    EXPORT int wide_name(const wchar_t *path, type argument) { return function(path, 1, argument); }

static int outcome(BOOL succeeded) { return succeeded ? 0 : fail_as_windows(LAST_ERROR); }

static int remove_file(const void *path, int wide) {
    WIDEN(name, path);
    return outcome(DeleteFileW(name));
}

static int make_folder(const void *path, int wide) {
    WIDEN(name, path);
    return outcome(CreateDirectoryW(name, NULL));
}

static int remove_folder(const void *path, int wide) {
    WIDEN(name, path);
    return outcome(RemoveDirectoryW(name));
}

static int enter_folder(const void *path, int wide) {
    WIDEN(name, path);
    return outcome(SetCurrentDirectoryW(name));
}

static int move(const void *path, int wide, const void *target) {
    enum { MOVEFILE_COPY_ALLOWED = 2 };
    WIDEN(from, path);
    WIDEN(to, target);
    return outcome(MoveFileExW(from, to, MOVEFILE_COPY_ALLOWED));
}

static int check_access(const void *path, int wide, int mode) {
    enum { W_OK = 2, R_OK = 4 };
    REQUIRE(crt_version < 80 || !(mode & ~(R_OK | W_OK)), -1);
    WIDEN(name, path);
    DWORD attributes = GetFileAttributesW(name);
    if (attributes == INVALID_FILE_ATTRIBUTES) return outcome(0);
    int read_only = (attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) == FILE_ATTRIBUTE_READONLY;
    return mode & W_OK && read_only ? fail_as_windows(ERROR_ACCESS_DENIED) : 0;
}

static errno_t check_access_securely(const void *path, int wide, int mode) {
    return check_access(path, wide, mode) ? errno : 0;
}

static int change_mode(const void *path, int wide, int mode) {
    WIDEN(name, path);
    DWORD attributes = GetFileAttributesW(name);
    if (attributes == INVALID_FILE_ATTRIBUTES) return outcome(0);
    attributes = mode & _S_IWRITE ? attributes & ~FILE_ATTRIBUTE_READONLY : attributes | FILE_ATTRIBUTE_READONLY;
    return outcome(SetFileAttributesW(name, attributes));
}

BOTH(_unlink, _wunlink, remove_file)
ALSO(remove, _unlink);
ALSO(_wremove, _wunlink);
BOTH(_mkdir, _wmkdir, make_folder)
BOTH(_rmdir, _wrmdir, remove_folder)
BOTH(_chdir, _wchdir, enter_folder)
BOTH_WITH(rename, _wrename, move, const void *)
BOTH_WITH(_access, _waccess, check_access, int)
BOTH_WITH(_access_s, _waccess_s, check_access_securely, int)
BOTH_WITH(_chmod, _wchmod, change_mode, int)

EXPORT DWORD _getdrives(void) { return GetLogicalDrives(); }

EXPORT int _chdrive(int drive) {
    if (drive < 1 || drive > 26) return thread_data()->os_error = ERROR_INVALID_DRIVE, invalid_parameter(EACCES), -1;
    return _wchdir((wchar_t[]){'A' + drive - 1, ':', 0});
}

EXPORT unsigned _getdiskfree(unsigned drive, DWORD *space) {
    REQUIRE(space && drive <= 26, ERROR_INVALID_PARAMETER);
    wchar_t root[] = {'A' + drive - 1, ':', '\\', 0};
    return outcome(GetDiskFreeSpaceW(drive ? root : NULL, &space[2], &space[3], &space[1], &space[0]))
               ? thread_data()->os_error
               : 0;
}

static int64_t seconds_of(FILETIME time) {
    int64_t ticks = (int64_t)time.high << 32 | time.low;
    return ticks < UNIX_EPOCH ? -1 : (ticks - UNIX_EPOCH) / TICKS_PER_SECOND;
}

struct status { int drive, mode, links; int64_t size, accessed, written, created; };

static struct status status_of(DWORD attributes, const FILETIME times[3], DWORD size_high, DWORD size_low) {
    int mode = attributes & FILE_ATTRIBUTE_DIRECTORY ? _S_IFDIR | _S_IEXEC : _S_IFREG;
    mode |= attributes & FILE_ATTRIBUTE_READONLY ? _S_IREAD : _S_IREAD | _S_IWRITE;
    return (struct status){0,
                           mode,
                           1,
                           (int64_t)size_high << 32 | size_low,
                           seconds_of(times[1]),
                           seconds_of(times[2]),
                           seconds_of(times[0])};
}

static int descriptor_status(int fd, struct status *status) {
    struct descriptor *descriptor = checked_descriptor(fd);
    BY_HANDLE_FILE_INFORMATION file;
    if (!descriptor) return -1;
    if (descriptor->flags & (FDEV | FPIPE)) {
        DWORD waiting = 0;
        if (descriptor->flags & FPIPE) PeekNamedPipe(descriptor->handle, NULL, 0, NULL, &waiting, NULL);
        return *status = (struct status){fd, descriptor->flags & FDEV ? _S_IFCHR : _S_IFIFO, 1, waiting}, 0;
    }
    if (!GetFileInformationByHandle(descriptor->handle, &file)) return outcome(0);
    return *status = status_of(file.attributes, file.times, file.size_high, file.size_low), 0;
}

static int path_status(const void *path, int wide, struct status *status) {
    static const wchar_t runnable[][5] = {L".exe", L".com", L".bat", L".cmd"};
    WIDEN(name, path);
    WIN32_FILE_ATTRIBUTE_DATA file;
    if (wcspbrk(name, L"*?") || !GetFileAttributesExW(name, 0, &file)) return fail(ENOENT);
    /* Before the Universal CRT, only a root may end in a separator. */
    size_t length = wcslen(name);
    if (!UNIVERSAL && length > 1 && name[length - 2] != ':' && wcspbrk(name + length - 1, L"\\/")) return fail(ENOENT);
    *status = status_of(file.attributes, file.times, file.size_high, file.size_low);
    status->drive = host_drive_of(name) - 1;
    for (size_t i = 0; i < COUNT(runnable) && length >= 4; i++)
        if (!_wcsicmp(name + length - 4, runnable[i])) status->mode |= _S_IEXEC;
    return 0;
}

static int find_next(HANDLE search, WIN32_FIND_DATAW *found) {
    REQUIRE(search && search != INVALID_HANDLE_VALUE, -1);
    return FindNextFileW(search, found) ? 0 : fail(LAST_ERROR == ERROR_NO_MORE_FILES ? ENOENT : EINVAL);
}

static int find_first(const void *path, int wide, WIN32_FIND_DATAW *found) {
    WIDEN(name, path);
    HANDLE search = FindFirstFileW(name, found);
    return search == INVALID_HANDLE_VALUE ? outcome(0) : (int)search;
}

EXPORT int _findclose(HANDLE search) { return FindClose(search) ? 0 : fail(EINVAL); }

/* The status and search functions for one width of times and one of sizes. */
#define SIZED(suffix, TIME, SIZE) \
    struct stat##suffix { \
        unsigned dev; \
        unsigned short ino, mode, nlink, uid, gid; \
        unsigned rdev; \
        SIZE size; \
        TIME atime, mtime, ctime; \
    }; \
    static int store_status##suffix(int failed, const struct status *from, void *to) { \
        REQUIRE(to, -1); \
        if (failed) return -1; \
        int owner = from->mode & (_S_IREAD | _S_IWRITE | _S_IEXEC); \
        *(struct stat##suffix *)to = (struct stat##suffix){from->drive, \
                                                           0, \
                                                           from->mode | owner >> 3 | owner >> 6, \
                                                           from->links, \
                                                           0, \
                                                           0, \
                                                           from->drive, \
                                                           from->size, \
                                                           from->accessed, \
                                                           from->written, \
                                                           from->created}; \
        return 0; \
    } \
    static int stat##suffix(const void *path, int wide, void *result) { \
        struct status status; \
        return store_status##suffix(path_status(path, wide, &status), &status, result); \
    } \
    BOTH_WITH(_stat##suffix, _wstat##suffix, stat##suffix, void *) \
    EXPORT int _fstat##suffix(int fd, void *result) { \
        struct status status; \
        return store_status##suffix(descriptor_status(fd, &status), &status, result); \
    } \
    static int store_found##suffix(int result, const WIN32_FIND_DATAW *from, void *buffer, int wide) { \
        struct { \
            unsigned attributes; \
            TIME created, accessed, written; \
            SIZE size; \
            wchar_t name[MAX_PATH]; \
        } *to = buffer; \
        if (result == -1) return -1; \
        to->attributes = from->file.attributes & ~FILE_ATTRIBUTE_NORMAL; \
        to->created = seconds_of(from->file.times[0]), to->accessed = seconds_of(from->file.times[1]); \
        to->written = seconds_of(from->file.times[2]), \
        to->size = (int64_t)from->file.size_high << 32 | from->file.size_low; \
        if (wide) memcpy(to->name, from->name, sizeof to->name); \
        else host_narrow_name(from->name, (char *)to->name, MAX_PATH); \
        return result; \
    } \
    static int first##suffix(const void *path, int wide, void *result) { \
        WIN32_FIND_DATAW found; \
        REQUIRE(result, -1); \
        return store_found##suffix(find_first(path, wide, &found), &found, result, wide); \
    } \
    static int next##suffix(const void *search, int wide, void *result) { \
        WIN32_FIND_DATAW found; \
        REQUIRE(result, -1); \
        return store_found##suffix(find_next((HANDLE)search, &found), &found, result, wide); \
    } \
    BOTH_WITH(_findfirst##suffix, _wfindfirst##suffix, first##suffix, void *) \
    BOTH_WITH(_findnext##suffix, _wfindnext##suffix, next##suffix, void *)

SIZED(32, int, int)
SIZED(32i64, int, int64_t)
SIZED(64i32, int64_t, int)
SIZED(64, int64_t, int64_t)

/* The names from before time_t grew. */
#define OLD_NAMES(name) \
    ALSO(name, name##32); \
    ALSO(name##i64, name##32i64)
OLD_NAMES(_stat);
OLD_NAMES(_wstat);
OLD_NAMES(_fstat);
OLD_NAMES(_findfirst);
OLD_NAMES(_wfindfirst);
OLD_NAMES(_findnext);
OLD_NAMES(_wfindnext);

/* `times` are those of the last access and the last write, or null for now. */
EXPORT int _futime64(int fd, const void *times) {
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return -1;
    int64_t ticks[2];
    for (int i = 0; i < 2; i++) {
        if (times) ticks[i] = ((const int64_t *)times)[i] * TICKS_PER_SECOND + UNIX_EPOCH;
        else GetSystemTimeAsFileTime(&ticks[i]);
    }
    return SetFileTime(descriptor->handle, NULL, &ticks[0], &ticks[1]) ? 0 : fail(EINVAL);
}

static int set_times(const void *path, int wide, const void *times) {
    int fd = open_file(path, wide, _O_RDWR | _O_BINARY, _SH_DENYNO, 0);
    if (fd < 0) return -1;
    int result = _futime64(fd, times);
    return _close(fd), result;
}

#define WIDENED(times) ((times) ? (int64_t[]){(times)[0], (times)[1]} : NULL)
static int set_short_times(const void *path, int wide, const int *times) {
    return set_times(path, wide, WIDENED(times));
}
EXPORT int _futime32(int fd, const int *times) { return _futime64(fd, WIDENED(times)); }
BOTH_WITH(_utime64, _wutime64, set_times, const void *)
BOTH_WITH(_utime32, _wutime32, set_short_times, const int *)
ALSO(_futime, _futime32);
ALSO(_utime, _utime32);
ALSO(_wutime, _wutime32);
