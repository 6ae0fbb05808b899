/* Several runtimes in one process. */
#include <check.h>
#include <errno.h>
#include <windows.h>

#define FROM(module, name) ((int (*)())GetProcAddress(module, name))

int main(void) {
    static const char *names[] = {"msvcr70", "msvcr71", "msvcr80", "msvcr90", "msvcr100", "msvcr110", "msvcr120"};
    char text[20];
    for (int i = 0; i < sizeof names / sizeof *names; i++) {
        HMODULE module = LoadLibraryA(names[i]);
        if (!CHECK(module)) continue;
        errno = 0;
        CHECK_EQ(FROM(module, "rand")(), 41);
        FROM(module, "sprintf")(text, "%.0e", 1.0), CHECK_STR(text, "1e+000");
        CHECK_EQ(FROM(module, "_mkdir")("missing\\folder"), -1);
        CHECK_EQ(*(int *)FROM(module, "_errno")(), ENOENT), CHECK_EQ(errno, 0);
        CHECK(FROM(module, "??2@YAPAXI@Z")(16));
    }
    HMODULE universal = LoadLibraryA("ucrtbase");
    CHECK_EQ(FROM(LoadLibraryA("api-ms-win-crt-heap-l1-1-0.dll"), "malloc"), FROM(universal, "malloc"));
    CHECK_EQ(FROM(LoadLibraryA("vcruntime140"), "strchr"), FROM(universal, "strchr"));
    return DONE();
}
