/* The table of file descriptors, and opening files. All of it goes through kernel32's exports, which mods hook. */
#include "io.h"

int host_widen_path(const char *path, wchar_t *buffer, size_t capacity);
extern int _fmode;

EXPORT struct descriptor *__pioinfo[DESCRIPTOR_BLOCKS] = {0};
EXPORT struct descriptor __badioinfo = {INVALID_HANDLE_VALUE, FTEXT};
static int creation_mask;

const wchar_t *wide_path(const void *path, int wide, path_buffer buffer) {
    REQUIRE(path, NULL);
    if (wide) return path;
    return host_widen_path(path, buffer, sizeof(path_buffer) / sizeof(wchar_t)) ? buffer : (fail(ENOENT), NULL);
}

struct descriptor *checked_descriptor(int fd) {
    struct descriptor *descriptor = find_descriptor(fd);
    if (descriptor) return descriptor;
    thread_data()->os_error = 0;
    if (fd == NO_CONSOLE) fail(EBADF);
    else invalid_parameter(EBADF);
    return NULL;
}

/* Blocks come from malloc, because programs find the size of an entry with _msize. */
static struct descriptor *slot_of(int fd) {
    struct descriptor **block = &__pioinfo[fd / DESCRIPTORS_PER_BLOCK];
    if (!*block) {
        struct descriptor *fresh = calloc(DESCRIPTORS_PER_BLOCK, sizeof *fresh);
        if (!fresh) return NULL;
        for (int i = 0; i < DESCRIPTORS_PER_BLOCK; i++) {
            fresh[i].handle = INVALID_HANDLE_VALUE, fresh[i].peeked = 1; /* says that the lock is initialised */
            InitializeCriticalSection(&fresh[i].lock);
        }
        *block = fresh;
    }
    return *block + fd % DESCRIPTORS_PER_BLOCK;
}

static int install(int fd, HANDLE handle, int flags, int encoding) {
    struct descriptor *slot = slot_of(fd);
    if (!slot) return -1;
    slot->handle = handle, slot->encoding = encoding, slot->has_peeked = slot->dropped_returns = 0;
    slot->flags = flags | FOPEN;
    if (fd <= 2) SetStdHandle(STD_INPUT_HANDLE - fd, handle);
    return fd;
}

static int install_anywhere(HANDLE handle, int flags, int encoding) {
    HOLD(&crt_locks[DESCRIPTOR_TABLE_LOCK]);
    for (int fd = 0; fd < (UNIVERSAL ? 8192 : 2048); fd++)
        if (!find_descriptor(fd)) return install(fd, handle, flags, encoding);
    return fail(EMFILE);
}

static int kind_flags(DWORD type) { return type == FILE_TYPE_CHAR ? FDEV : type == FILE_TYPE_PIPE ? FPIPE : 0; }
static int encoding_of(int flags) { return flags & _O_U8TEXT ? UTF8 : flags & _O_UNICODE ? UTF16 : ANSI; }
static int with_default_mode(int flags) {
    return flags & (_O_BINARY | _O_TEXT | _O_UNICODE) ? flags : flags | (_fmode & (_O_BINARY | _O_UNICODE) ?: _O_TEXT);
}

/* A parent passes a count, that many flag bytes, and that many handles. */
static void inherit_descriptors(void) {
    STARTUPINFO startup;
    GetStartupInfoW(&startup);
    unsigned count = startup.cbReserved2 >= 4 ? *(unsigned *)startup.lpReserved2 : 0;
    if (!count || count > (startup.cbReserved2 - 4) / 5u) return;
    const byte *flags = startup.lpReserved2 + 4;
    const HANDLE *handles = (const HANDLE *)(flags + count);
    for (unsigned fd = 0; fd < MIN(count, 2048); fd++) {
        struct descriptor *slot = flags[fd] & FOPEN && GetFileType(handles[fd]) ? slot_of(fd) : NULL;
        if (slot) slot->handle = handles[fd], slot->flags = flags[fd];
    }
}

void attach_descriptors(void) {
    inherit_descriptors();
    for (int fd = 0; fd <= 2; fd++) {
        if (find_descriptor(fd)) continue;
        HANDLE handle = GetStdHandle(STD_INPUT_HANDLE - fd);
        DWORD type = handle && handle != INVALID_HANDLE_VALUE ? GetFileType(handle) : FILE_TYPE_UNKNOWN;
        struct descriptor *slot = slot_of(fd);
        slot->handle = type ? handle : (HANDLE)NO_CONSOLE;
        slot->flags = FOPEN | FTEXT | (type ? kind_flags(type) : FDEV);
    }
}

EXPORT int _open_osfhandle(HANDLE handle, int flags) {
    DWORD type = GetFileType(handle);
    if (type == FILE_TYPE_UNKNOWN) return fail_as_windows(LAST_ERROR);
    int own = kind_flags(type) | (flags & _O_APPEND ? FAPPEND : 0) | (flags & _O_NOINHERIT ? FNOINHERIT : 0);
    return install_anywhere(handle, own | (flags & (_O_TEXT | _O_UNICODE) ? FTEXT : 0), encoding_of(flags));
}

EXPORT HANDLE _get_osfhandle(int fd) {
    struct descriptor *descriptor = checked_descriptor(fd);
    return descriptor ? descriptor->handle : INVALID_HANDLE_VALUE;
}

/* A byte order mark decides the encoding of a file that has one, and an empty file gets one. */
static void settle_encoding(int fd, int flags) {
    static const byte marks[][3] = {[UTF8] = {0xEF, 0xBB, 0xBF}, [UTF16] = {0xFF, 0xFE}};
    static const byte sizes[] = {[UTF8] = 3, [UTF16] = 2};
    struct descriptor *descriptor = find_descriptor(fd);
    byte start[3] = {0};
    DWORD count;
    if (!_lseeki64(fd, 0, SEEK_END)) {
        if (flags & _O_ACCESS)
            WriteFile(descriptor->handle, marks[descriptor->encoding], sizes[descriptor->encoding], &count, NULL);
        return;
    }
    _lseeki64(fd, 0, SEEK_SET);
    ReadFile(descriptor->handle, start, sizeof start, &count, NULL);
    int found = !memcmp(start, marks[UTF8], 3) ? UTF8 : !memcmp(start, marks[UTF16], 2) ? UTF16 : ANSI;
    if (found || flags & _O_WTEXT) descriptor->encoding = found;
    _lseeki64(fd, sizes[found], SEEK_SET);
}

/* Text that is opened for update loses a final Ctrl-Z, so that what is added can be read. */
static void drop_final_control_z(int fd, HANDLE handle) {
    int64_t last;
    byte c = 0;
    DWORD count;
    if (!SetFilePointerEx(handle, -1, &last, SEEK_END)) return;
    if (ReadFile(handle, &c, 1, &count, NULL) && c == CONTROL_Z) _lseeki64(fd, last, SEEK_SET), SetEndOfFile(handle);
    _lseeki64(fd, 0, SEEK_SET);
}

static int share_mode(int sharing, DWORD access) {
    switch (sharing) {
    case _SH_DENYRW: return 0;
    case _SH_DENYWR: return FILE_SHARE_READ;
    case _SH_DENYRD: return FILE_SHARE_WRITE;
    case _SH_DENYNO: return FILE_SHARE_READ | FILE_SHARE_WRITE;
    case _SH_SECURE: return access == GENERIC_READ ? FILE_SHARE_READ : 0;
    default: return -1;
    }
}

int open_file(const void *path, int wide, int flags, int sharing, int permissions) {
    static const DWORD accesses[] = {GENERIC_READ, GENERIC_WRITE, GENERIC_READ | GENERIC_WRITE, 0};
    path_buffer buffer;
    const wchar_t *name = wide_path(path, wide, buffer);
    if (!name) return -1;
    flags = with_default_mode(flags);
    DWORD access = accesses[flags & _O_ACCESS], attributes = 0;
    int share = share_mode(sharing, access);
    REQUIRE(access && share >= 0, -1);
    DWORD disposition = !(flags & _O_CREAT) ? (flags & _O_TRUNC ? TRUNCATE_EXISTING : OPEN_EXISTING)
                        : flags & _O_EXCL   ? CREATE_NEW
                        : flags & _O_TRUNC  ? CREATE_ALWAYS
                                            : OPEN_ALWAYS;
    if (flags & _O_UNICODE && flags & _O_APPEND) access |= GENERIC_READ;
    if (flags & _O_CREAT && !(permissions & ~creation_mask & _S_IWRITE)) attributes |= FILE_ATTRIBUTE_READONLY;
    if (flags & _O_SHORT_LIVED) attributes |= FILE_ATTRIBUTE_TEMPORARY;
    attributes = attributes ?: FILE_ATTRIBUTE_NORMAL;
    if (flags & _O_OBTAIN_DIR) attributes |= FILE_FLAG_BACKUP_SEMANTICS;
    if (flags & _O_TEMPORARY) attributes |= FILE_FLAG_DELETE_ON_CLOSE, access |= DELETE, share |= FILE_SHARE_DELETE;

    SECURITY_ATTRIBUTES security = {sizeof security, NULL, !(flags & _O_NOINHERIT)};
    HANDLE handle = CreateFileW(name, access, share, &security, disposition, attributes, NULL);
    if (handle == INVALID_HANDLE_VALUE) return fail_as_windows(LAST_ERROR);
    int fd = _open_osfhandle(handle, flags & _O_BINARY ? flags & ~(_O_TEXT | _O_UNICODE) : flags);
    if (fd < 0) return CloseHandle(handle), -1;
    if ((find_descriptor(fd)->flags & (FDEV | FPIPE | FTEXT)) != FTEXT) return fd;
    if (flags & _O_UNICODE) settle_encoding(fd, flags);
    else if (flags & _O_RDWR) drop_final_control_z(fd, handle);
    return fd;
}

static errno_t open_securely(int *fd, const void *path, int wide, int flags, int sharing, int permissions) {
    REQUIRE(fd, EINVAL);
    *fd = -1;
    REQUIRE(!(flags & _O_CREAT) || !(permissions & ~(_S_IREAD | _S_IWRITE)), EINVAL);
    return (*fd = open_file(path, wide, flags, sharing, permissions)) < 0 ? errno : 0;
}

/* Callers pass `permissions` only with _O_CREAT, and only then is it used. */
EXPORT int _open(const char *path, int flags, int permissions) {
    return open_file(path, 0, flags, _SH_DENYNO, permissions);
}
EXPORT int _wopen(const wchar_t *path, int flags, int permissions) {
    return open_file(path, 1, flags, _SH_DENYNO, permissions);
}
EXPORT int _sopen(const char *path, int flags, int sharing, int permissions) {
    return open_file(path, 0, flags, sharing, permissions);
}
EXPORT int _wsopen(const wchar_t *path, int flags, int sharing, int permissions) {
    return open_file(path, 1, flags, sharing, permissions);
}
EXPORT int _creat(const char *path, int permissions) { return _open(path, _O_CREAT | _O_TRUNC | _O_RDWR, permissions); }
EXPORT int _wcreat(const wchar_t *path, int permissions) {
    return _wopen(path, _O_CREAT | _O_TRUNC | _O_RDWR, permissions);
}

EXPORT errno_t _sopen_s(int *fd, const char *path, int flags, int sharing, int permissions) {
    return open_securely(fd, path, 0, flags, sharing, permissions);
}

EXPORT errno_t _wsopen_s(int *fd, const wchar_t *path, int flags, int sharing, int permissions) {
    return open_securely(fd, path, 1, flags, sharing, permissions);
}

EXPORT errno_t _sopen_dispatch(const char *path, int flags, int sharing, int permissions, int *fd) {
    return open_securely(fd, path, 0, flags, sharing, permissions & (_S_IREAD | _S_IWRITE));
}

EXPORT errno_t _wsopen_dispatch(const wchar_t *path, int flags, int sharing, int permissions, int *fd) {
    return open_securely(fd, path, 1, flags, sharing, permissions & (_S_IREAD | _S_IWRITE));
}

EXPORT int _umask(int mask) {
    return __atomic_exchange_n(&creation_mask, mask & (_S_IREAD | _S_IWRITE), __ATOMIC_RELAXED);
}

EXPORT errno_t _umask_s(int mask, int *before) {
    REQUIRE(before && !(mask & ~(_S_IREAD | _S_IWRITE)), EINVAL);
    return *before = _umask(mask), 0;
}

EXPORT int _close(int fd) {
    struct descriptor *descriptor = checked_descriptor(fd), *twin = fd == 1 || fd == 2 ? find_descriptor(3 - fd) : NULL;
    if (!descriptor) return -1;
    HOLD(&descriptor->lock);
    HANDLE handle = descriptor->handle;
    descriptor->handle = INVALID_HANDLE_VALUE, descriptor->flags = 0;
    if (fd <= 2) SetStdHandle(STD_INPUT_HANDLE - fd, NULL);
    if (handle == (HANDLE)NO_CONSOLE || (twin && twin->handle == handle)) return 0;
    return CloseHandle(handle) ? 0 : fail_as_windows(LAST_ERROR);
}

/* With a negative `target`, into the first free descriptor. */
static int duplicate(struct descriptor *source, int target) {
    HANDLE copy;
    if (!DuplicateHandle(CURRENT_PROCESS, source->handle, CURRENT_PROCESS, &copy, 0, 1, DUPLICATE_SAME_ACCESS))
        return fail_as_windows(LAST_ERROR);
    HOLD(&crt_locks[DESCRIPTOR_TABLE_LOCK]);
    if (find_descriptor(target)) _close(target);
    int flags = source->flags & ~FNOINHERIT;
    int fd =
        target < 0 ? install_anywhere(copy, flags, source->encoding) : install(target, copy, flags, source->encoding);
    if (fd < 0) CloseHandle(copy);
    return fd;
}

EXPORT int _dup(int fd) {
    struct descriptor *source = checked_descriptor(fd);
    return source ? duplicate(source, -1) : -1;
}

EXPORT int _dup2(int fd, unsigned target) {
    struct descriptor *source = checked_descriptor(fd);
    if (!source) return -1;
    if (target >= (UNIVERSAL ? 8192 : 2048)) return invalid_parameter(EBADF), -1;
    return fd == target || duplicate(source, target) >= 0 ? 0 : -1;
}

EXPORT int _pipe(int *fds, unsigned size, int flags) {
    REQUIRE(fds && (flags & (_O_BINARY | _O_TEXT)) != (_O_BINARY | _O_TEXT), -1);
    SECURITY_ATTRIBUTES security = {sizeof security, NULL, !(flags & _O_NOINHERIT)};
    HANDLE reader, writer;
    if (!CreatePipe(&reader, &writer, &security, size)) return fail_as_windows(LAST_ERROR);
    fds[0] = _open_osfhandle(reader, with_default_mode(flags));
    fds[1] = fds[0] < 0 ? -1 : _open_osfhandle(writer, with_default_mode(flags));
    if (fds[1] >= 0) return 0;
    CloseHandle(writer);
    fds[0] < 0 ? CloseHandle(reader) : _close(fds[0]);
    return -1;
}

EXPORT int _setmode(int fd, int mode) {
    REQUIRE(mode == _O_TEXT || mode == _O_BINARY || mode == _O_WTEXT || mode == _O_U16TEXT || mode == _O_U8TEXT, -1);
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return -1;
    static const int modes[] = {[ANSI] = _O_TEXT, [UTF8] = _O_U8TEXT, [UTF16] = _O_WTEXT};
    int before = descriptor->flags & FTEXT ? modes[descriptor->encoding] : _O_BINARY;
    descriptor->flags = mode == _O_BINARY ? descriptor->flags & ~FTEXT : descriptor->flags | FTEXT;
    descriptor->encoding = encoding_of(mode);
    return before;
}

EXPORT int _isatty(int fd) {
    struct descriptor *descriptor = find_descriptor(fd);
    return descriptor ? descriptor->flags & FDEV : (fail(EBADF), 0);
}
