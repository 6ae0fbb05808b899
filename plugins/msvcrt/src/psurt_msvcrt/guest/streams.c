/* Opening, closing, buffering and positioning streams. */
#include "io.h"

enum { BUFFER_SIZE = 4096, BUFSIZ = 512, MOST_STREAMS = 8192, _IOFBF = 0, _IOLBF = 0x40 };
extern int _commode;

EXPORT FILE _iob[STATIC_STREAMS] = {{._flag = _IOREAD}, {._flag = _IOWRT, ._file = 1}, {._flag = _IOWRT, ._file = 2}};
/* These are never freed, so a program that uses a closed one gets an error. */
static FILE *allocated[MOST_STREAMS - STATIC_STREAMS];
static int stream_count = STATIC_STREAMS, stream_limit = 512;

static FILE *stream_at(int index) { return index < STATIC_STREAMS ? &_iob[index] : allocated[index - STATIC_STREAMS]; }

EXPORT FILE *__iob_func(void) { return _iob; }
ALSO(__p__iob, __iob_func);
EXPORT FILE *__acrt_iob_func(unsigned index) { return &_iob[index]; }
EXPORT void _lock_file(FILE *file) { EnterCriticalSection(lock_of(file)); }
EXPORT void _unlock_file(FILE *file) { LeaveCriticalSection(lock_of(file)); }
EXPORT int _getmaxstdio(void) { return stream_limit; }

EXPORT int _setmaxstdio(int limit) {
    REQUIRE(limit >= STATIC_STREAMS && limit <= (UNIVERSAL ? MOST_STREAMS : 2048), -1);
    return stream_limit = limit;
}

EXPORT errno_t _get_stream_buffer_pointers(FILE *file, byte ***base, byte ***position, int **count) {
    REQUIRE(file, EINVAL);
    if (base) *base = &file->_base;
    if (position) *position = &file->_ptr;
    if (count) *count = &file->_cnt;
    return 0;
}

static FILE *new_stream(int fd, int flags) {
    HOLD(&crt_locks[STREAM_TABLE_LOCK]);
    int index = 0;
    while (index < stream_count && stream_at(index)->_flag & IN_USE) index++;
    if (index >= stream_limit) return fail(EMFILE), NULL;
    if (index == stream_count) {
        FILE *fresh = calloc(1, sizeof *fresh + sizeof(CRITICAL_SECTION));
        if (!fresh) return NULL;
        InitializeCriticalSection(lock_of(fresh));
        allocated[stream_count++ - STATIC_STREAMS] = fresh;
    }
    *stream_at(index) = (FILE){._flag = flags, ._file = fd};
    return stream_at(index);
}

struct mode { int open, stream; };

/* Takes a word, in any case, and the spaces after it. */
static int take_word(const void *text, int wide, size_t *at, const char *word) {
    size_t end = *at;
    for (; *word; word++, end++)
        if ((unit_at(text, end, wide) | 0x20) != (*word | 0x20)) return 0;
    while (unit_at(text, end, wide) == ' ') end++;
    return *at = end, 1;
}

static int parse_encoding(const void *text, int wide, size_t at) {
    if (!take_word(text, wide, &at, "") || !take_word(text, wide, &at, "ccs") || !take_word(text, wide, &at, "="))
        return 0;
    return take_word(text, wide, &at, "UTF-8")      ? _O_U8TEXT
           : take_word(text, wide, &at, "UTF-16LE") ? _O_U16TEXT
           : take_word(text, wide, &at, "UNICODE")  ? _O_WTEXT
                                                    : 0;
}

static int parse_mode(const void *text, int wide, struct mode *mode) {
    REQUIRE(text, 0);
    size_t at = 0;
    take_word(text, wide, &at, "");
    switch (unit_at(text, at++, wide)) {
    case 'r': *mode = (struct mode){_O_RDONLY, _IOREAD}; break;
    case 'w': *mode = (struct mode){_O_WRONLY | _O_CREAT | _O_TRUNC, _IOWRT}; break;
    case 'a': *mode = (struct mode){_O_WRONLY | _O_CREAT | _O_APPEND, _IOWRT}; break;
    default: return invalid_parameter(EINVAL), 0;
    }
    mode->stream |= _commode & _IOCOMMIT;
    for (;; at++) {
        int encoding, has_kind = mode->open & (_O_TEXT | _O_BINARY);
        switch (unit_at(text, at, wide)) {
        case 0: return 1;
        case ' ': case 'S': case 'R': break;
        case '+':
            mode->open = (mode->open & ~_O_ACCESS) | _O_RDWR, mode->stream = (mode->stream & ~IN_USE) | _IORW;
            break;
        case 'b': mode->open |= has_kind ? 0 : _O_BINARY; break;
        case 't': mode->open |= has_kind ? 0 : _O_TEXT; break;
        case 'x': mode->open |= _O_EXCL; break;
        case 'c': mode->stream |= _IOCOMMIT; break;
        case 'n': mode->stream &= ~_IOCOMMIT; break;
        case 'T': mode->open |= _O_SHORT_LIVED; break;
        case 'D': mode->open |= _O_TEMPORARY, mode->stream |= TEMPORARY; break;
        case 'N': mode->open |= _O_NOINHERIT; break;
        case ',':
            mode->open |= encoding = parse_encoding(text, wide, at + 1);
            if (encoding) return 1;
            /* fall through */
        default: REQUIRE(crt_version < 80, 0); /* the old runtimes skip what they don't know */
        }
    }
}

static FILE *open_stream(const void *path, const void *mode_text, int wide, int sharing) {
    struct mode mode;
    if (!parse_mode(mode_text, wide, &mode)) return NULL;
    int fd = open_file(path, wide, mode.open, sharing, _S_IREAD | _S_IWRITE);
    FILE *file = fd < 0 ? NULL : new_stream(fd, mode.stream);
    if (fd >= 0 && !file) _close(fd);
    return file;
}

static FILE *adopt(int fd, const void *mode_text, int wide) {
    struct mode mode;
    return parse_mode(mode_text, wide, &mode) && checked_descriptor(fd) ? new_stream(fd, mode.stream) : NULL;
}

static void drop_buffer(FILE *file) {
    if (file->_flag & _IOMYBUF) free(file->_base);
    file->_flag &= ~(BUFFERED | _IONBF);
    file->_base = file->_ptr = NULL, file->_cnt = file->_bufsiz = 0;
}

/* Leaves the stream marked as in use. */
static int close_file(FILE *file) {
    int result = flush_stream(file);
    drop_buffer(file);
    return _close(file->_file) < 0 ? EOF : result;
}

static FILE *reopen(const void *path, const void *mode_text, int wide, FILE *file, int sharing) {
    struct mode mode;
    REQUIRE(path && file, NULL);
    if (!parse_mode(mode_text, wide, &mode)) return NULL;
    HOLD(lock_of(file));
    if (file->_flag & IN_USE) close_file(file);
    file->_file = open_file(path, wide, mode.open, sharing, _S_IREAD | _S_IWRITE);
    file->_flag = file->_file < 0 ? 0 : mode.stream;
    return file->_flag ? file : NULL;
}

#define OPENERS(CHAR, wide, open, share, again, from_descriptor) \
    EXPORT FILE *open(const CHAR *path, const CHAR *mode) { return open_stream(path, mode, wide, _SH_DENYNO); } \
    EXPORT FILE *share(const CHAR *path, const CHAR *mode, int sharing) { \
        return open_stream(path, mode, wide, sharing); \
    } \
    EXPORT FILE *from_descriptor(int fd, const CHAR *mode) { return adopt(fd, mode, wide); } \
    EXPORT FILE *again(const CHAR *path, const CHAR *mode, FILE *file) { \
        return reopen(path, mode, wide, file, _SH_DENYNO); \
    } \
    EXPORT errno_t open##_s(FILE **result, const CHAR *path, const CHAR *mode) { \
        REQUIRE(result, EINVAL); \
        return (*result = open_stream(path, mode, wide, _SH_SECURE)) ? 0 : errno; \
    } \
    EXPORT errno_t again##_s(FILE **result, const CHAR *path, const CHAR *mode, FILE *file) { \
        REQUIRE(result, EINVAL); \
        return (*result = reopen(path, mode, wide, file, _SH_SECURE)) ? 0 : errno; \
    }

OPENERS(char, 0, fopen, _fsopen, freopen, _fdopen)
OPENERS(wchar_t, 1, _wfopen, _wfsopen, _wfreopen, _wfdopen)

EXPORT int fclose(FILE *file) {
    REQUIRE(file, EOF);
    HOLD(lock_of(file));
    if (!(file->_flag & IN_USE)) return EOF;
    int result = close_file(file);
    file->_flag = 0;
    return result;
}
ALSO(_fclose_nolock, fclose);

EXPORT int _fcloseall(void) {
    int closed = 0;
    for (int index = 3; index < stream_count; index++) closed += !fclose(stream_at(index));
    return closed;
}

EXPORT int _rmtmp(void) {
    int closed = 0;
    for (int index = 0; index < stream_count; index++)
        if (stream_at(index)->_flag & TEMPORARY) closed += !fclose(stream_at(index));
    return closed;
}

static void use_buffer(FILE *file, int kind, void *buffer, int size) {
    file->_flag |= kind;
    file->_base = file->_ptr = buffer, file->_bufsiz = size, file->_cnt = 0;
}

/* At the first transfer. Standard error has no buffer, and neither has standard output on a terminal. */
void give_buffer(FILE *file) {
    struct descriptor *descriptor = find_descriptor(file->_file);
    int direct = file == stderr || (file == stdout && descriptor && descriptor->flags & FDEV);
    void *buffer = direct ? NULL : malloc(BUFFER_SIZE);
    if (buffer) use_buffer(file, _IOMYBUF, buffer, BUFFER_SIZE);
    else use_buffer(file, _IONBF, &file->_charbuf, 2);
}

/* _IOLBF means full buffering on Windows. */
EXPORT int setvbuf(FILE *file, char *buffer, int kind, size_t size) {
    REQUIRE(file && (kind == _IONBF || ((kind == _IOFBF || kind == _IOLBF) && size >= 2 && size <= INT_MAX)), -1);
    HOLD(lock_of(file));
    flush_stream(file);
    drop_buffer(file);
    size &= ~1;
    void *own = NULL;
    if (kind == _IONBF) use_buffer(file, _IONBF, &file->_charbuf, 2);
    else if (buffer) use_buffer(file, _IOYOURBUF, buffer, size);
    else if ((own = malloc(size))) use_buffer(file, _IOMYBUF, own, size);
    else return -1;
    return 0;
}

EXPORT void setbuf(FILE *file, char *buffer) { setvbuf(file, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ); }

/* Writes what is pending, or drops what was read ahead. A stream that is open for update may then change direction. */
int flush_stream(FILE *file) {
    int size = file->_flag & _IOWRT && file->_flag & BUFFERED ? file->_ptr - file->_base : 0;
    file->_ptr = file->_base, file->_cnt = 0;
    if (size > 0 && _write(file->_file, file->_base, size) != size) return file->_flag |= _IOERR, EOF;
    if (file->_flag & _IORW) file->_flag &= ~_IOWRT;
    return 0;
}

static int flush_and_commit(FILE *file) {
    HOLD(lock_of(file));
    if (UNIVERSAL && file->_flag & _IOREAD) return 0;
    return flush_stream(file) || (file->_flag & _IOCOMMIT && _commit(file->_file)) ? EOF : 0;
}

EXPORT int fflush(FILE *file) {
    if (file) return flush_and_commit(file);
    int result = 0;
    for (int index = 0; index < stream_count; index++)
        if (stream_at(index)->_flag & _IOWRT) result |= flush_and_commit(stream_at(index));
    return result;
}
ALSO(_fflush_nolock, fflush);

EXPORT int _flushall(void) {
    int open = 0;
    fflush(NULL);
    for (int index = 0; index < stream_count; index++) open += !!(stream_at(index)->_flag & IN_USE);
    return open;
}

/* A killed thread may hold a lock for ever by now, so this takes none. */
void flush_at_exit(void) {
    for (int index = 0; index < stream_count; index++) {
        FILE *file = stream_at(index);
        struct descriptor *descriptor = find_descriptor(file->_file);
        if (file->_flag & _IOWRT && descriptor && !descriptor->lock.RecursionCount) flush_stream(file);
    }
}

/* How many of the file's bytes these buffered ones stand for. */
static int size_in_file(const struct descriptor *descriptor, const byte *data, int size, int has_returns) {
    if (!(descriptor->flags & FTEXT) || (!has_returns && descriptor->encoding != UTF8)) return size;
    int wide = descriptor->encoding != ANSI, total = 0;
    for (int i = 0; i < size >> wide; i++) {
        unsigned unit = unit_at(data, i, wide);
        if (descriptor->encoding != UTF8) total += (1 + (unit == '\n')) << wide;
        else if (unit < 0x80) total += 1 + (unit == '\n' && has_returns);
        else total += unit < 0x800 || (unit & 0xF800) == 0xD800 ? 2 : 3;
    }
    return total;
}

EXPORT int64_t _ftelli64(FILE *file) {
    REQUIRE(file, -1);
    HOLD(lock_of(file));
    struct descriptor *descriptor = checked_descriptor(file->_file);
    if (!descriptor) return -1;
    int pending = file->_flag & _IOWRT && file->_flag & BUFFERED ? file->_ptr - file->_base : 0;
    int64_t position = _lseeki64(file->_file, 0, pending && descriptor->flags & FAPPEND ? SEEK_END : SEEK_CUR);
    if (position < 0) return -1;
    if (file->_flag & _IOREAD && file->_cnt > 0)
        return position - size_in_file(descriptor, file->_ptr, file->_cnt, descriptor->dropped_returns);
    return position + size_in_file(descriptor, file->_base, pending, 1);
}
ALSO(_ftelli64_nolock, _ftelli64);

EXPORT int _fseeki64(FILE *file, int64_t offset, int origin) {
    REQUIRE(file && (unsigned)origin <= SEEK_END, -1);
    HOLD(lock_of(file));
    if (!(file->_flag & IN_USE)) return fail(EINVAL);
    if (origin == SEEK_CUR) offset += _ftelli64(file), origin = SEEK_SET;
    if (origin == SEEK_SET && offset < 0) return fail(EINVAL);
    flush_stream(file);
    file->_flag &= file->_flag & _IORW ? ~(_IOEOF | _IOREAD | _IOWRT) : ~_IOEOF;
    return _lseeki64(file->_file, offset, origin) < 0 ? -1 : 0;
}
ALSO(_fseeki64_nolock, _fseeki64);

EXPORT int ftell(FILE *file) {
    int64_t position = _ftelli64(file);
    return position > INT_MAX ? fail(EINVAL) : (int)position;
}
ALSO(_ftell_nolock, ftell);

EXPORT int fseek(FILE *file, int offset, int origin) { return _fseeki64(file, offset, origin); }
ALSO(_fseek_nolock, fseek);

EXPORT int fgetpos(FILE *file, void *position) {
    REQUIRE(position, -1);
    return (*(int64_t *)position = _ftelli64(file)) < 0 ? -1 : 0;
}

EXPORT int fsetpos(FILE *file, const void *position) {
    REQUIRE(position, -1);
    return _fseeki64(file, *(const int64_t *)position, SEEK_SET);
}

EXPORT errno_t clearerr_s(FILE *file) {
    REQUIRE(file, EINVAL);
    HOLD(lock_of(file));
    file->_flag &= ~(_IOERR | _IOEOF);
    if (find_descriptor(file->_file)) find_descriptor(file->_file)->flags &= ~FEOFLAG;
    return 0;
}
ALSO(clearerr, clearerr_s);

EXPORT void rewind(FILE *file) {
    if (!clearerr_s(file)) _fseeki64(file, 0, SEEK_SET);
}

EXPORT int feof(FILE *file) {
    REQUIRE(file, 0);
    return UNIVERSAL ? !!(file->_flag & _IOEOF) : file->_flag & _IOEOF;
}

EXPORT int ferror(FILE *file) {
    REQUIRE(file, 0);
    return UNIVERSAL ? !!(file->_flag & _IOERR) : file->_flag & _IOERR;
}

EXPORT int _fileno(FILE *file) {
    REQUIRE(file, -1);
    return file->_file;
}
