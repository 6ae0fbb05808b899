/* Streams and descriptors: text and binary, buffering, positions, and Unicode modes. */
#include "library.h"
#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <sys/stat.h>

static char data[20000];

static void put(const char *bytes, int size) {
    FILE *file = fopen("file", "wb");
    fwrite(bytes, 1, size, file), fclose(file);
}

static int holds(const char *bytes, int size) {
    static char found[20000];
    FILE *file = fopen("file", "rb");
    int count = fread(found, 1, sizeof found, file);
    return fclose(file), count == size && !memcmp(found, bytes, size);
}
#define PUT(literal) put(literal, sizeof literal - 1)
#define HOLDS(literal) CHECK(holds(literal, sizeof literal - 1))

static void text(void) {
    FILE *file = fopen("file", "w");
    fprintf(file, "a\n%d\n", 1), CHECK_EQ(ftell(file), 6), fflush(file), CHECK_EQ(fgetc(file), EOF), fclose(file);
    HOLDS("a\r\n1\r\n");
    file = fopen("file", "a+");
    fputs("end", file), rewind(file);
    CHECK_STR(fgets(data, 99, file), "a\n"), CHECK_EQ(ftell(file), 3), CHECK_STR(fgets(data, 2, file), "1");
    CHECK_EQ(ungetc('9', file), '9'), CHECK_EQ(fscanf(file, "%d %s", (int *)data, data + 4), 2),
        CHECK_EQ(*(int *)data, 9);
    CHECK(feof(file) && !fgets(data, 9, file)), fclose(file);
    PUT("a\rb\r\n\x1Arest");
    file = fopen("file", "r");
    CHECK_EQ(fread(data, 1, 99, file), 4), CHECK(!memcmp(data, "a\rb\n", 4) && feof(file)), fclose(file);

    /* The pair straddles two buffers. */
    memset(data, 'x', 5000), memcpy(data + 4095, "\r\n", 2), put(data, 5000);
    file = fopen("file", "r");
    CHECK_EQ(strlen(fgets(data, sizeof data, file)), 4096), CHECK_EQ(data[4095], '\n'), CHECK_EQ(ftell(file), 4097);
    CHECK_EQ(fread(data, 1, sizeof data, file), 903), fclose(file);
}

static void binary(void) {
    for (int i = 0; i < sizeof data; i++) data[i] = i * 7;
    FILE *file = fopen("file", "w+b");
    CHECK_EQ(fwrite(data, 1, 10, file), 10), CHECK_EQ(_filelength(_fileno(file)), 0);
    CHECK_EQ(fwrite(data + 10, 10, 1999, file), 1999), CHECK_EQ(ftell(file), 20000);
    fseek(file, -2, SEEK_END), CHECK_EQ(fread(data + 19998, 4, 1, file), 0), CHECK(feof(file));
    fseek(file, 100, SEEK_SET), CHECK_EQ(getc(file), (unsigned char)700), CHECK(!feof(file));
    fseek(file, 1, SEEK_CUR), putc(data[102] = 'Z', file), fflush(file), CHECK_EQ(getc(file), (unsigned char)721);
    CHECK_ERRNO(fseek(file, -1, SEEK_SET), -1, EINVAL), fclose(file);
    CHECK(holds(data, sizeof data));
#ifndef _UCRT
    /* The getc and putc macros of Visual C++ 6. */
    int same = 0;
    file = fopen("file", "rb");
    for (int c; (c = --file->_cnt >= 0 ? 0xFF & *file->_ptr++ : _filbuf(file)) != EOF;) same += (char)c == data[same];
    CHECK_EQ(same, sizeof data), CHECK(file->_flag & _IOEOF), freopen("file", "wb", file);
    for (int i = 0; i < 9000; i++) --file->_cnt >= 0 ? *file->_ptr++ = data[i] : _flsbuf(data[i], file);
    fclose(file), CHECK(holds(data, 9000));
#endif
    file = fopen("file", "wb");
    setvbuf(file, NULL, _IONBF, 0), fputc('a', file), HOLDS("a"), fclose(file);
    file = tmpfile();
    if (CHECK(file)) _putw(77, file), rewind(file), CHECK_EQ(_getw(file), 77), fclose(file);
    CHECK_ERRNO(fopen("missing", "r"), NULL, ENOENT), CHECK_ERRNO(fopen("file", "q"), NULL, EINVAL);
    CHECK_ERRNO(fopen(".", "r"), NULL, EACCES);
    file = _fsopen("file", "r", _SH_DENYWR), CHECK_ERRNO(fopen("file", "w"), NULL, EACCES), fclose(file);
}

static void unicode(void) {
    wchar_t line[9];
    FILE *file = fopen("file", "w, ccs=UTF-8");
    fputws(L"\x3042\n", file), fclose(file), HOLDS("\xEF\xBB\xBF\xE3\x81\x82\r\n");
    file = fopen("file", "r, ccs=UTF-16LE");
    CHECK_WIDE(fgetws(line, 9, file), L"\x3042\n"), CHECK_EQ(fgetwc(file), WEOF), fclose(file);
    file = fopen("file", "w, ccs=UTF-16LE");
    fwprintf(file, L"%d\n", 1), fclose(file), HOLDS("\xFF\xFE" "1\0\r\0\n\0");
    file = _wfopen(L"file", L"w");
    fputwc(0xE9, file), fclose(file), HOLDS("\xE9");
}

static void descriptors(void) {
    int fd = _open("file", _O_RDWR | _O_TRUNC | _O_BINARY), copy = _dup(fd), ends[2];
    CHECK_EQ(_write(fd, "a\nb", 3), 3), CHECK_EQ(_tell(copy), 3), CHECK_EQ(_eof(fd), 1), CHECK_EQ(_chsize(fd, 5), 0);
    CHECK_EQ(_setmode(copy, _O_TEXT), _O_BINARY), CHECK_EQ(_write(copy, "\n", 1), 1), HOLDS("a\nb\r\n");
    CHECK_EQ(GetFileSize((HANDLE)_get_osfhandle(fd), NULL), 5), CHECK(!_isatty(fd));
    _close(copy), _close(fd), CHECK_ERRNO(_close(fd), -1, EBADF), CHECK_ERRNO(_read(-7, data, 1), -1, EBADF);
    CHECK_ERRNO(_open("file", _O_CREAT | _O_EXCL | _O_WRONLY, _S_IWRITE), -1, EEXIST);
    CHECK_EQ(fd = _open("file", _O_RDONLY), copy - 1), CHECK_ERRNO(_write(fd, "a", 1), -1, EBADF), _close(fd);
    CHECK_EQ(_pipe(ends, 512, _O_TEXT), 0), _setmode(ends[1], _O_BINARY), _write(ends[1], "\rx\r\n", 4),
        _close(ends[1]);
    CHECK(_read(ends[0], data, 1) == 1 && _read(ends[0], data + 1, 9) == 2 && !memcmp(data, "\rx\n", 3));
    CHECK_EQ(_read(ends[0], data, 9), 0);
}

int main(void) {
    survive_invalid_parameters();
    text(), binary(), unicode(), descriptors();
    return DONE();
}
