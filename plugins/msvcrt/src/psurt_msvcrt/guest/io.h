/* File descriptors and streams, laid out as programs expect: macros and other libraries reach into both. */
#pragma once
#include "crt.h"

enum { EOF = -1, WEOF = 0xFFFF, SEEK_SET = 0, SEEK_CUR, SEEK_END, CONTROL_Z = 26 };
enum {
    _O_RDONLY, _O_WRONLY, _O_RDWR, _O_ACCESS = 3, _O_APPEND = 8, _O_RANDOM = 0x10, _O_SEQUENTIAL = 0x20,
    _O_TEMPORARY = 0x40, _O_NOINHERIT = 0x80, _O_CREAT = 0x100, _O_TRUNC = 0x200, _O_EXCL = 0x400,
    _O_SHORT_LIVED = 0x1000, _O_OBTAIN_DIR = 0x2000, _O_TEXT = 0x4000, _O_BINARY = 0x8000, _O_WTEXT = 0x10000,
    _O_U16TEXT = 0x20000, _O_U8TEXT = 0x40000, _O_UNICODE = _O_WTEXT | _O_U16TEXT | _O_U8TEXT,
};
enum { _SH_DENYRW = 0x10, _SH_DENYWR = 0x20, _SH_DENYRD = 0x30, _SH_DENYNO = 0x40, _SH_SECURE = 0x80 };
enum { _S_IEXEC = 0x40, _S_IWRITE = 0x80, _S_IREAD = 0x100 };

enum { FOPEN = 1, FEOFLAG = 2, FPIPE = 8, FNOINHERIT = 0x10, FAPPEND = 0x20, FDEV = 0x40, FTEXT = 0x80 };
enum encoding { ANSI, UTF8, UTF16 };

/* msvcrt.dll's `ioinfo`. The last three fields before the lock use its padding and bookkeeping. */
struct descriptor {
    HANDLE handle;
    byte flags;
    byte has_peeked;
    byte encoding;
    byte dropped_returns; /* whether the last read turned any CR LF into LF */
    unsigned peeked;      /* what followed a CR in a pipe or device */
    CRITICAL_SECTION lock;
};

enum { DESCRIPTORS_PER_BLOCK = 32, DESCRIPTOR_BLOCKS = 256, NO_CONSOLE = -2 };
extern struct descriptor *__pioinfo[DESCRIPTOR_BLOCKS];

/* Null unless it is open. */
INLINE struct descriptor *find_descriptor(unsigned fd) {
    struct descriptor *block =
        fd / DESCRIPTORS_PER_BLOCK < DESCRIPTOR_BLOCKS ? __pioinfo[fd / DESCRIPTORS_PER_BLOCK] : NULL;
    return block && block[fd % DESCRIPTORS_PER_BLOCK].flags & FOPEN ? &block[fd % DESCRIPTORS_PER_BLOCK] : NULL;
}

/* Likewise, but a bad one is reported. */
struct descriptor *checked_descriptor(int fd);
int open_file(const void *path, int wide, int flags, int sharing, int permissions);
int _open_osfhandle(HANDLE, int);
int _close(int);
int _commit(int);
int _read(int, void *, unsigned);
int _write(int, const void *, unsigned);
int64_t _lseeki64(int, int64_t, int);
void attach_descriptors(void);

enum {
    _IOREAD = 1, _IOWRT = 2, _IONBF = 4, _IOMYBUF = 8, _IOEOF = 0x10, _IOERR = 0x20, _IORW = 0x80, _IOYOURBUF = 0x100,
    TEMPORARY = 0x10000, _IOCOMMIT = 0x4000, IN_USE = _IOREAD | _IOWRT | _IORW, BUFFERED = _IOMYBUF | _IOYOURBUF,
};

/* `_cnt` is the bytes left to read, or the room left to write, at `_ptr`. */
typedef struct {
    byte *_ptr;
    int _cnt;
    byte *_base;
    int _flag, _file, _charbuf, _bufsiz;
    wchar_t *_tmpfname;
} FILE;

enum { STATIC_STREAMS = 20 };
extern FILE _iob[STATIC_STREAMS];
#define stdin (&_iob[0])
#define stdout (&_iob[1])
#define stderr (&_iob[2])

/* Any other stream has its lock right behind it. */
INLINE CRITICAL_SECTION *lock_of(FILE *file) {
    size_t offset = (char *)file - (char *)_iob;
    return offset < sizeof _iob ? &crt_locks[STREAM_LOCKS + offset / sizeof(FILE)] : (CRITICAL_SECTION *)(file + 1);
}

int _filbuf(FILE *);
int _flsbuf(int, FILE *);
INLINE int get_byte(FILE *file) { return --file->_cnt >= 0 ? *file->_ptr++ : _filbuf(file); }
INLINE int put_byte(int c, FILE *file) { return --file->_cnt >= 0 ? (*file->_ptr++ = c) : _flsbuf(c, file); }

/* These take no lock. */
void give_buffer(FILE *);
int flush_stream(FILE *);
size_t write_bytes(const void *, size_t, FILE *);
int write_wide(const wchar_t *, size_t, FILE *);
int _ungetc_nolock(int, FILE *);
int _fgetwc_nolock(FILE *);
int _ungetwc_nolock(wchar_t, FILE *);
void flush_at_exit(void);
int fflush(FILE *);
