/* Reading and writing streams: bytes, blocks, lines and wide characters. */
#include "io.h"

enum { MB_LEN_MAX = 5 };

static int start_reading(FILE *file) {
    if (!(file->_flag & IN_USE)) return 0;
    if (file->_flag & _IOWRT) return file->_flag |= _IOERR, fail(EBADF), 0;
    file->_flag |= _IOREAD;
    if (!file->_base) give_buffer(file);
    return 1;
}

/* Writing may follow reading only after a seek, or at the end of the file. */
static int start_writing(FILE *file) {
    if (!(file->_flag & (_IOWRT | _IORW)) || (file->_flag & (_IOREAD | _IOEOF)) == _IOREAD)
        return file->_flag |= _IOERR, fail(EBADF), 0;
    if (!file->_base) give_buffer(file);
    if (!(file->_flag & _IOWRT)) file->_ptr = file->_base;
    file->_flag = (file->_flag | _IOWRT) & ~(_IOREAD | _IOEOF);
    file->_cnt = file->_flag & BUFFERED ? file->_base + file->_bufsiz - file->_ptr : 0;
    return 1;
}

static int encoding_of(FILE *file) {
    struct descriptor *descriptor = find_descriptor(file->_file);
    return descriptor ? descriptor->encoding : ANSI;
}

/* Whether wide characters pass through the locale's code page. */
static int is_multibyte(FILE *file) {
    struct descriptor *descriptor = find_descriptor(file->_file);
    return descriptor && descriptor->flags & FTEXT && descriptor->encoding == ANSI;
}

static int read_into(FILE *file, void *buffer, size_t size) {
    int count = _read(file->_file, buffer, size);
    if (count <= 0) file->_flag |= count ? _IOERR : _IOEOF;
    return MAX(count, 0);
}

static int fill(FILE *file) {
    int size = file->_flag & BUFFERED || encoding_of(file) ? file->_bufsiz : 1;
    return file->_cnt = read_into(file, file->_ptr = file->_base, size);
}

EXPORT int _filbuf(FILE *file) {
    REQUIRE(file, EOF);
    file->_cnt = 0;
    return start_reading(file) && fill(file) ? (file->_cnt--, *file->_ptr++) : EOF;
}

size_t write_bytes(const void *data, size_t size, FILE *file) {
    if (!size || ((!(file->_flag & _IOWRT) || file->_cnt <= 0) && !start_writing(file))) return 0;
    const byte *from = data;
    for (size_t left = size, part; left; left -= part, from += part) {
        int buffered = file->_flag & BUFFERED;
        if (buffered && !file->_cnt && (flush_stream(file) || !start_writing(file))) return size - left;
        if (buffered && (file->_ptr != file->_base || left < file->_bufsiz)) {
            memcpy(file->_ptr, from, part = MIN(left, (size_t)file->_cnt));
            file->_ptr += part, file->_cnt -= part;
        } else {
            part = MIN(left, INT_MAX - 1);
            part -= buffered ? part % file->_bufsiz : 0;
            int written = _write(file->_file, from, part);
            if (written != part) return file->_flag |= _IOERR, size - left + MAX(written, 0);
        }
    }
    return size;
}

EXPORT int _flsbuf(int c, FILE *file) {
    REQUIRE(file, EOF);
    file->_cnt = 0;
    return write_bytes(&c, 1, file) ? (byte)c : EOF;
}

static size_t read_bytes(byte *to, size_t size, FILE *file) {
    for (size_t left = size, part; left; left -= part, to += part) {
        if ((file->_cnt <= 0 || !(file->_flag & _IOREAD)) && !start_reading(file)) return size - left;
        if (file->_cnt <= 0 && left >= file->_bufsiz) {
            part = MIN(left, INT_MAX - 1);
            part = read_into(file, to, file->_flag & BUFFERED ? part - part % file->_bufsiz : part);
            if (!part) return size - left;
        } else {
            if (file->_cnt <= 0 && !fill(file)) return size - left;
            memcpy(to, file->_ptr, part = MIN(left, (size_t)file->_cnt));
            file->_ptr += part, file->_cnt -= part;
        }
    }
    return size;
}

EXPORT size_t fread(void *buffer, size_t size, size_t count, FILE *file) {
    size_t total;
    if (!size || !count) return 0;
    REQUIRE(buffer && file && !__builtin_mul_overflow(size, count, &total), 0);
    HOLD(lock_of(file));
    return read_bytes(buffer, total, file) / size;
}
ALSO(_fread_nolock, fread);

EXPORT size_t fread_s(void *buffer, size_t capacity, size_t size, size_t count, FILE *file) {
    if (!size || count <= capacity / size) return fread(buffer, size, count, file);
    /* Asking for too much is an error only if the file has that much. */
    REQUIRE(buffer && file, 0);
    HOLD(lock_of(file));
    size_t total = read_bytes(buffer, capacity, file);
    if (total < capacity || _ungetc_nolock(get_byte(file), file) == EOF) return total / size;
    memset(buffer, 0, capacity);
    return invalid_parameter(ERANGE), 0;
}
ALSO(_fread_nolock_s, fread_s);

EXPORT size_t fwrite(const void *data, size_t size, size_t count, FILE *file) {
    size_t total;
    if (!size || !count) return 0;
    REQUIRE(data && file && !__builtin_mul_overflow(size, count, &total), 0);
    HOLD(lock_of(file));
    return write_bytes(data, total, file) / size;
}
ALSO(_fwrite_nolock, fwrite);

EXPORT int _fgetc_nolock(FILE *file) { return get_byte(file); }
EXPORT int _fputc_nolock(int c, FILE *file) { return put_byte(c, file); }
ALSO(_getc_nolock, _fgetc_nolock);
ALSO(_putc_nolock, _fputc_nolock);

EXPORT int fgetc(FILE *file) {
    REQUIRE(file, EOF);
    HOLD(lock_of(file));
    return file->_flag & _IOWRT ? _filbuf(file) : get_byte(file);
}
ALSO(getc, fgetc);

EXPORT int fputc(int c, FILE *file) {
    REQUIRE(file, EOF);
    HOLD(lock_of(file));
    return file->_flag & _IOWRT ? put_byte(c, file) : write_bytes(&c, 1, file) ? (byte)c : EOF;
}
ALSO(putc, fputc);

EXPORT int getchar(void) { return fgetc(stdin); }
EXPORT int putchar(int c) { return fputc(c, stdout); }
ALSO(_fgetchar, getchar);
ALSO(_fputchar, putchar);

static int push_back(const void *bytes, int size, FILE *file) {
    if (!(file->_flag & (_IOREAD | _IORW)) || !start_reading(file)) return 0;
    if (file->_cnt <= 0) file->_cnt = 0, file->_ptr = file->_base + MIN(file->_bufsiz, MB_LEN_MAX);
    if (file->_ptr - file->_base < size) return 0;
    memcpy(file->_ptr -= size, bytes, size);
    file->_cnt += size, file->_flag &= ~_IOEOF;
    return 1;
}

EXPORT int _ungetc_nolock(int c, FILE *file) { return c != EOF && push_back(&c, 1, file) ? (byte)c : EOF; }

EXPORT int ungetc(int c, FILE *file) {
    REQUIRE(file, EOF);
    HOLD(lock_of(file));
    return _ungetc_nolock(c, file);
}

EXPORT int _getw(FILE *file) {
    int word;
    return fread(&word, sizeof word, 1, file) ? word : EOF;
}

EXPORT int _putw(int word, FILE *file) { return fwrite(&word, sizeof word, 1, file) ? word : EOF; }

EXPORT char *fgets(char *line, int capacity, FILE *file) {
    REQUIRE(line && file && capacity >= 0, NULL);
    if (!capacity) return NULL;
    HOLD(lock_of(file));
    int length = 0;
    for (byte *end = NULL; !end && length < capacity - 1;) {
        if ((file->_cnt <= 0 || !(file->_flag & _IOREAD)) && !(start_reading(file) && fill(file))) {
            if (!length) return NULL;
            break;
        }
        int part = MIN(file->_cnt, capacity - 1 - length);
        if ((end = memchr(file->_ptr, '\n', part))) part = end + 1 - file->_ptr;
        memcpy(line + length, file->_ptr, part);
        file->_ptr += part, file->_cnt -= part, length += part;
    }
    line[length] = 0;
    return line;
}

EXPORT int fputs(const char *text, FILE *file) {
    REQUIRE(text && file, EOF);
    size_t length = strlen(text);
    HOLD(lock_of(file));
    return write_bytes(text, length, file) == length ? 0 : EOF;
}

EXPORT int puts(const char *text) {
    HOLD(lock_of(stdout));
    return fputs(text, stdout) || put_byte('\n', stdout) == EOF ? EOF : 0;
}

EXPORT int _fgetwc_nolock(FILE *file) {
    wchar_t c;
    if (!is_multibyte(file)) return read_bytes((byte *)&c, 2, file) == 2 ? c : WEOF;
    const struct locale *locale = locale_of(NULL);
    byte bytes[MB_LEN_MAX];
    for (int size = 1; size <= locale->mb_cur_max; size++) {
        int next = get_byte(file);
        if (next == EOF) return WEOF;
        bytes[size - 1] = next;
        if (decode_character(locale, bytes, size, &c) > 0) return c;
    }
    return fail(EILSEQ), WEOF;
}
ALSO(_getwc_nolock, _fgetwc_nolock);

EXPORT int _ungetwc_nolock(wchar_t c, FILE *file) {
    byte bytes[MB_LEN_MAX] = {c, c >> 8};
    int size = is_multibyte(file) ? encode_character(locale_of(NULL), c, bytes) : 2;
    return c != WEOF && size > 0 && push_back(bytes, size, file) ? c : WEOF;
}

/* Returns whether all of it was written. */
int write_wide(const wchar_t *text, size_t length, FILE *file) {
    if (!is_multibyte(file)) return write_bytes(text, 2 * length, file) == 2 * length;
    const struct locale *locale = locale_of(NULL);
    byte bytes[256];
    while (length) {
        size_t used = 0;
        int size = 0;
        for (; length && used < sizeof bytes - MB_LEN_MAX; length--, used += size)
            if ((size = encode_character(locale, *text++, bytes + used)) < 0) break;
        if (write_bytes(bytes, used, file) != used) return 0;
        if (size < 0) return fail(EILSEQ), 0;
    }
    return 1;
}

EXPORT int _fputwc_nolock(wchar_t c, FILE *file) { return write_wide(&c, 1, file) ? c : WEOF; }
ALSO(_putwc_nolock, _fputwc_nolock);

EXPORT int fgetwc(FILE *file) {
    REQUIRE(file, WEOF);
    HOLD(lock_of(file));
    return _fgetwc_nolock(file);
}
ALSO(getwc, fgetwc);

EXPORT int fputwc(wchar_t c, FILE *file) {
    REQUIRE(file, WEOF);
    HOLD(lock_of(file));
    return _fputwc_nolock(c, file);
}
ALSO(putwc, fputwc);

EXPORT int ungetwc(wchar_t c, FILE *file) {
    REQUIRE(file, WEOF);
    HOLD(lock_of(file));
    return _ungetwc_nolock(c, file);
}

EXPORT int getwchar(void) { return fgetwc(stdin); }
EXPORT int putwchar(wchar_t c) { return fputwc(c, stdout); }
ALSO(_fgetwchar, getwchar);
ALSO(_fputwchar, putwchar);

EXPORT wchar_t *fgetws(wchar_t *line, int capacity, FILE *file) {
    REQUIRE(line && file && capacity >= 0, NULL);
    if (!capacity) return NULL;
    HOLD(lock_of(file));
    int length = 0, c = 0;
    while (c != '\n' && length < capacity - 1 && (c = _fgetwc_nolock(file)) != WEOF) line[length++] = c;
    if (c == WEOF && !length) return NULL;
    line[length] = 0;
    return line;
}

EXPORT int fputws(const wchar_t *text, FILE *file) {
    REQUIRE(text && file, EOF);
    HOLD(lock_of(file));
    return write_wide(text, wcslen(text), file) ? 0 : EOF;
}

EXPORT int _putws(const wchar_t *text) {
    HOLD(lock_of(stdout));
    return fputws(text, stdout) || fputws(L"\n", stdout) ? WEOF : 0;
}

static void *read_line(void *line, size_t capacity, int wide) {
    REQUIRE(line && capacity, NULL);
    HOLD(lock_of(stdin));
    size_t length = 0;
    int c, end = wide ? WEOF : EOF;
    for (; (c = wide ? _fgetwc_nolock(stdin) : get_byte(stdin)) != end && c != '\n'; length++)
        if (length < capacity) set_unit(line, length, wide, c);
    if (length >= capacity) return set_unit(line, 0, wide, 0), invalid_parameter(ERANGE), NULL;
    if (c == end && !length) return NULL;
    set_unit(line, length, wide, 0);
    return line;
}

EXPORT char *gets(char *line) { return read_line(line, SIZE_MAX, 0); }
EXPORT char *gets_s(char *line, size_t capacity) { return read_line(line, capacity, 0); }
EXPORT wchar_t *_getws(wchar_t *line) { return read_line(line, SIZE_MAX, 1); }
EXPORT wchar_t *_getws_s(wchar_t *line, size_t capacity) { return read_line(line, capacity, 1); }
