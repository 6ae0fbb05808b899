/* Reading, writing and seeking on a descriptor. The host translates text, a buffer at a time. */
#include "io.h"

/* Returns the size of the file's bytes, which are at most twice as many. */
size_t host_text_to_file(const void *text, size_t size, int encoding, void *result);
/* In place, and UTF-8 may double. `used` gets the number of bytes before any Ctrl-Z that ends the text. */
size_t host_file_to_text(void *data, size_t size, int encoding, int stops, size_t *used, byte *dropped_returns);

enum { TEXT_CHUNK = 4096 };

static int transfer_failed(void) {
    DWORD error = LAST_ERROR;
    fail_as_windows(error);
    return error == ERROR_ACCESS_DENIED ? fail(EBADF) : -1;
}

static int64_t seek(struct descriptor *descriptor, int64_t offset, int origin) {
    return SetFilePointerEx(descriptor->handle, offset, &offset, origin) ? offset : fail_as_windows(LAST_ERROR);
}

static int read_raw(struct descriptor *descriptor, byte *buffer, unsigned size) {
    DWORD count, held = 0;
    for (; descriptor->has_peeked && held < size; descriptor->has_peeked--)
        buffer[held++] = descriptor->peeked, descriptor->peeked = descriptor->peeked >> 8 | 1u << 31;
    if (held == size) return held;
    if (ReadFile(descriptor->handle, buffer + held, size - held, &count, NULL)) return held + count;
    return held || LAST_ERROR == ERROR_BROKEN_PIPE ? (int)held : transfer_failed();
}

/* A CR at the very end may be half of a line break. Returns whether it was, having taken the LF. */
static int line_feed_follows(struct descriptor *descriptor, int unit) {
    unsigned next = 0;
    int count = read_raw(descriptor, (byte *)&next, unit);
    if (count <= 0 || next == '\n') return count > 0;
    if (descriptor->flags & (FDEV | FPIPE)) descriptor->peeked = next | 1u << 31, descriptor->has_peeked = count;
    else seek(descriptor, -count, SEEK_CUR);
    return 0;
}

/* How many bytes the last UTF-8 sequence lacks. */
static int missing_bytes(const byte *data, int size) {
    int start = size - 1;
    while (start > 0 && size - start < 4 && (data[start] & 0xC0) == 0x80) start--;
    return MAX((data[start] >= 0xF0 ? 4 : data[start] >= 0xE0 ? 3 : data[start] >= 0xC0 ? 2 : 1) - (size - start), 0);
}

/* `buffer` has room for `size` bytes, or for UTF-8, twice that and four more. */
static int read_text(struct descriptor *descriptor, byte *buffer, unsigned size) {
    int wide = descriptor->encoding == UTF16, count = read_raw(descriptor, buffer, size), split = 0;
    if (count <= wide) return MIN(count, 0);
    if (descriptor->encoding == UTF8 && missing_bytes(buffer, count)) {
        int rest = read_raw(descriptor, buffer + count, missing_bytes(buffer, count));
        count += MAX(rest, 0);
    }
    size_t last = (count >> wide) - 1, used;
    if (unit_at(buffer, last, wide) == '\r' && (split = line_feed_follows(descriptor, 1 << wide)))
        set_unit(buffer, last, wide, '\n');
    int result = host_file_to_text(buffer, count, descriptor->encoding, !(descriptor->flags & FDEV), &used,
                                   &descriptor->dropped_returns);
    descriptor->dropped_returns |= split;
    if (used < count) {
        descriptor->flags |= FEOFLAG;
        if (!(descriptor->flags & FPIPE)) seek(descriptor, (int)(used - count - (split << wide)), SEEK_CUR);
    }
    return result;
}

EXPORT int _read(int fd, void *buffer, unsigned size) {
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return -1;
    REQUIRE(size <= INT_MAX && (buffer || !size) && !(descriptor->encoding && size & 1), -1);
    HOLD(&descriptor->lock);
    if (!size || descriptor->flags & FEOFLAG) return 0;
    if (!(descriptor->flags & FTEXT)) return read_raw(descriptor, buffer, size);
    if (descriptor->encoding != UTF8) return read_text(descriptor, buffer, size);
    byte text[TEXT_CHUNK + 8];
    int count = read_text(descriptor, text, MAX(MIN(size, TEXT_CHUNK) / 2 - 1, 1));
    if (count > 0) memcpy(buffer, text, count = MIN((unsigned)count, size));
    return count;
}

static int write_raw(struct descriptor *descriptor, const void *data, unsigned size) {
    DWORD count;
    if (!WriteFile(descriptor->handle, data, size, &count, NULL)) return transfer_failed();
    return count ? (int)count : fail(ENOSPC);
}

EXPORT int _write(int fd, const void *data, unsigned size) {
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return -1;
    REQUIRE((data || !size) && !(descriptor->encoding && size & 1), -1);
    if (!size) return 0;
    HOLD(&descriptor->lock);
    if ((descriptor->flags & (FAPPEND | FDEV | FPIPE)) == FAPPEND) seek(descriptor, 0, SEEK_END);
    if (!(descriptor->flags & FTEXT)) return write_raw(descriptor, data, size);
    byte translated[2 * TEXT_CHUNK];
    unsigned done = 0;
    for (unsigned part; done < size; done += part) {
        const byte *text = (const byte *)data + done;
        part = MIN(size - done, TEXT_CHUNK);
        /* A surrogate pair stays together. */
        if (descriptor->encoding == UTF8 && done + part < size && (text[part - 1] & 0xFC) == 0xD8) part -= 2;
        int count = host_text_to_file(text, part, descriptor->encoding, translated);
        if (write_raw(descriptor, translated, count) != count) return done ? (int)done : -1;
    }
    return done;
}

EXPORT int64_t _lseeki64(int fd, int64_t offset, int origin) {
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return -1;
    HOLD(&descriptor->lock);
    int64_t position = seek(descriptor, offset, origin);
    if (position >= 0 && (offset || origin != SEEK_CUR)) descriptor->flags &= ~FEOFLAG;
    return position;
}

static int narrowed(int64_t value) { return value > INT_MAX ? fail(EINVAL) : (int)value; }
EXPORT int _lseek(int fd, int offset, int origin) { return narrowed(_lseeki64(fd, offset, origin)); }
EXPORT int64_t _telli64(int fd) { return _lseeki64(fd, 0, SEEK_CUR); }
EXPORT int _tell(int fd) { return narrowed(_telli64(fd)); }

EXPORT int64_t _filelengthi64(int fd) {
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return -1;
    HOLD(&descriptor->lock);
    int64_t position = seek(descriptor, 0, SEEK_CUR), length = position < 0 ? -1 : seek(descriptor, 0, SEEK_END);
    if (length != position) seek(descriptor, position, SEEK_SET);
    return length;
}

EXPORT int _filelength(int fd) { return narrowed(_filelengthi64(fd)); }

EXPORT int _eof(int fd) {
    int64_t length = _filelengthi64(fd);
    return length < 0 ? -1 : _telli64(fd) >= length;
}

EXPORT errno_t _chsize_s(int fd, int64_t size) {
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return EBADF;
    REQUIRE(size >= 0, EINVAL);
    HOLD(&descriptor->lock);
    int64_t position = seek(descriptor, 0, SEEK_CUR);
    if (position < 0 || seek(descriptor, size, SEEK_SET) < 0) return errno;
    errno_t result = SetEndOfFile(descriptor->handle) ? 0 : (fail_as_windows(LAST_ERROR), errno);
    seek(descriptor, position, SEEK_SET);
    return result;
}

EXPORT int _chsize(int fd, int size) { return _chsize_s(fd, size) ? -1 : 0; }

EXPORT int _commit(int fd) {
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return -1;
    return FlushFileBuffers(descriptor->handle) ? 0 : (fail_as_windows(LAST_ERROR), fail(EBADF));
}

EXPORT int _locking(int fd, unsigned mode, int size) {
    enum { _LK_UNLCK, _LK_LOCK, _LK_NBLCK, _LK_RLCK, _LK_NBRLCK, ATTEMPTS = 10 };
    struct descriptor *descriptor = checked_descriptor(fd);
    if (!descriptor) return -1;
    REQUIRE(mode <= _LK_NBRLCK && size >= 0, -1);
    int64_t start = _telli64(fd);
    if (start < 0) return -1;
    int waits = mode == _LK_LOCK || mode == _LK_RLCK;
    for (int attempt = 1;
         !(mode == _LK_UNLCK ? UnlockFile : LockFile)(descriptor->handle, start, start >> 32, size, 0);) {
        if (!waits) return fail_as_windows(LAST_ERROR);
        if (attempt++ == ATTEMPTS) return fail(EDEADLOCK);
        Sleep(1000);
    }
    return 0;
}
