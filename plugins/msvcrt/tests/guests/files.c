/* Files and folders by name, and paths. */
#include "library.h"
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <sys/utime.h>

static void status(void) {
    struct _stat64 large;
    struct _stat usual;
    struct _finddata_t found;
    struct _wfinddatai64_t wide;
    CHECK_EQ(_mkdir("sub"), 0), CHECK_ERRNO(_mkdir("SUB"), -1, EEXIST);
    int fd = _open("sub\\a.exe", _O_CREAT | _O_WRONLY, _S_IREAD | _S_IWRITE);
    _write(fd, "abc", 3), CHECK_EQ(_fstat64(fd, &large), 0), CHECK_EQ(large.st_size, 3), _close(fd);
    CHECK_EQ(_utime("sub/a.exe", &(struct _utimbuf){1000000000, 1200000000}), 0);
    CHECK_EQ(_stat("sub/a.exe", &usual), 0), CHECK_EQ(usual.st_mode, _S_IFREG | 0777),
        CHECK_EQ(usual.st_mtime, 1200000000);
    CHECK_EQ(_wstat64(L"sub", &large), 0), CHECK(large.st_mode & _S_IFDIR), CHECK_EQ(large.st_dev, _getdrive() - 1);
    CHECK_ERRNO(_stat64("sub/*", &large), -1, ENOENT);
    intptr_t search = _findfirst("sub\\*.EXE", &found);
    CHECK_STR(found.name, "a.exe"), CHECK_EQ(found.size, 3), CHECK_EQ(found.time_write, 1200000000);
    CHECK_ERRNO(_findnext(search, &found), -1, ENOENT), CHECK_EQ(_findclose(search), 0);
    _findclose(_wfindfirsti64(L"su?", &wide)), CHECK_WIDE(wide.name, L"sub"), CHECK(wide.attrib & _A_SUBDIR);
    CHECK_ERRNO(_findfirst("none*", &found), -1, ENOENT);
    CHECK_EQ(_chmod("sub/a.exe", _S_IREAD), 0), CHECK_ERRNO(_access("sub/a.exe", 2), -1, EACCES),
        CHECK_EQ(_access("sub/a.exe", 4), 0);
    CHECK_ERRNO(remove("sub/a.exe"), -1, EACCES), _chmod("sub/a.exe", _S_IWRITE);
    CHECK_ERRNO(_rmdir("sub"), -1, ENOTEMPTY), CHECK_EQ(_doserrno, ERROR_DIR_NOT_EMPTY);
    CHECK_EQ(rename("sub/a.exe", "sub/b"), 0), CHECK_ERRNO(_unlink("sub/a.exe"), -1, ENOENT);
}

static void paths(void) {
    char here[MAX_PATH], path[MAX_PATH], drive[3], folder[99], stem[99], extension[99];
    _splitpath("c:\\a.b/c.tar.gz", drive, folder, stem, extension);
    CHECK_STR(drive, "c:"), CHECK_STR(folder, "\\a.b/"), CHECK_STR(stem, "c.tar"), CHECK_STR(extension, ".gz");
    _splitpath("a.b\\c", drive, NULL, stem, extension), CHECK(!*drive && !*extension), CHECK_STR(stem, "c");
    _makepath(path, "c", "a", "b", "txt"), CHECK_STR(path, "c:a\\b.txt");
    CHECK_EQ(_chdir("sub"), 0), CHECK_STR(strrchr(_getcwd(here, sizeof here), '\\'), "\\sub"),
        CHECK_STR(_getcwd(NULL, 0), here);
    CHECK_ERRNO(_getcwd(path, 2), NULL, ERANGE), CHECK_STR(_fullpath(NULL, "x/../.", 0), here), _chdir("..");
    _putenv("PLACES=nowhere;sub"), _searchenv("b", "PLACES", path), CHECK(strstr(path, "sub\\b"));
    CHECK(!strncmp(_mktemp(strcpy(path, "fnXXXXXX")), "fna", 3)), CHECK(_access(_tempnam(NULL, "t"), 0));
    CHECK(strcmp(tmpnam(path), tmpnam(NULL)));
}

int main(void) {
    status(), paths();
    return DONE();
}
