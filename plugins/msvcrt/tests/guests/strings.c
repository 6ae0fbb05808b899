/* Memory, strings, character classes, the heap, sorting and random numbers. */
#include "library.h"
#include <ctype.h>
#include <malloc.h>
#include <search.h>

static unsigned char block[9000], model[9000];

/* The sizes lie on both sides of where the host takes over. */
static void memory(void) {
    static const int sizes[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 31, 100, 255, 1535, 1536, 2100, 2600, 3100, 5000};
    int wrong = 0;
    for (int i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        for (int shift = -5, size = sizes[i]; shift <= 5; shift++) {
            for (int k = 0; k < size + 32; k++) block[k] = model[k] = k % 250 + 1;
            for (int k = 0; k < size; k++) model[10 + shift + k] = (10 + k) % 250 + 1;
            memmove(block + 10 + shift, block + 10, size);
            for (int k = 0; k < size + 32; k++) wrong += block[k] != model[k];
            wrong += memcmp(block, model, size + 1) != 0;
            block[size] = 0, wrong += memcmp(block, model, size + 1) >= 0 || memcmp(block, model, size);
            unsigned char *start = block + 8 + shift;
            start[-1] = start[size] = 0, memset(start, 0xFE, size);
            wrong += strlen((char *)start) != size || start[-1] || memchr(start, 0, size) ||
                     memchr(start, 0, size + 9) != start + size;
        }
    }
    CHECK_EQ(wrong, 0);
    char *pages = VirtualAlloc(NULL, 0x3000, MEM_RESERVE, PAGE_NOACCESS);
    memset(VirtualAlloc(pages, 0x2000, MEM_COMMIT, PAGE_READWRITE), 'a', 0x1FFF);
    CHECK_EQ(strlen(pages + 1), 0x1FFE), CHECK_EQ(strlen(pages + 0x1FFD), 2),
        CHECK_EQ(memchr(pages, 0, 0x9000), pages + 0x1FFF);
}

static void strings(void) {
    char text[16] = "xxxxxxxx", *next;
    CHECK(!memcmp(strncpy(text, "ab", 4), "ab\0\0xx", 6)), CHECK_STR(strncat(text, "cdef", 2), "abcd");
    CHECK(strcmp("a", "\xE9") < 0 && !strncmp("abc", "abd", 2) && _stricmp("_", "A") < 0 &&
          !_strnicmp("ABc", "abd", 2));
    CHECK_STR(strstr("aaab", "aab"), "aab"), CHECK_STR(strrchr("a/b/c", '/'), "/c"), CHECK_STR(strchr("a", 0), "");
    CHECK(strspn("aab", "a") == 2 && strcspn("abc", "") == 3 && !strpbrk("abc", "xy"));
    strcpy(text, ",a,,b");
    CHECK_STR(strtok(text, ","), "a"), CHECK_STR(strtok(NULL, ","), "b"), CHECK(!strtok(NULL, ","));
    CHECK_STR(_strrev(_strupr(strcpy(text, "ab1"))), "1BA");
    CHECK_WIDE(wcsstr(L"a wide text", L"wi"), L"wide text"),
        CHECK(!_wcsicmp(L"Ab", L"aB") && wcscspn(L"ab;", L";") == 2);
    CHECK_ERRNO(strcpy_s(text, 3, "abc"), ERANGE, ERANGE), CHECK_STR(text, "");
    CHECK_EQ(strncpy_s(text, 3, "abc", _TRUNCATE), STRUNCATE), CHECK_STR(text, "ab");
    CHECK_EQ(strcat_s(text, 4, "c"), 0), CHECK_EQ(strcat_s(text, 4, "d"), ERANGE);
    CHECK_EQ(memcpy_s(text, 2, "abc", 3), ERANGE);
    CHECK_EQ(invalid_parameters, EITHER(invalid_parameters, 3));
    CHECK_STR(strerror(ENOENT), "No such file or directory"), CHECK_STR(strerror(9999), "Unknown error");
    CHECK(isalpha('a') && !isalpha(0xE9) && !isalpha(EOF) && isspace('\v') && !isprint('\t') && isprint(' ') &&
          ispunct('~'));
    CHECK(toupper('a') == 'A' && tolower(EOF) == EOF && iswalpha(0x3042) && iswupper(0xC9) && iswspace(0x3000));
}

static int ascending(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static int by_tens(const void *a, const void *b) { return *(int *)a / 10 - *(int *)b / 10; }
static int nonsense(const void *a, const void *b) { return rand() % 3 - 1; }

static void sorting(void) {
    srand(1);
    CHECK_EQ(rand(), 41), CHECK_EQ(rand(), 18467), CHECK_EQ(rand(), 6334);
    int items[502] = {-1, [501] = -1}, disorder = 0, equal[] = {10, 11, 12}, key;
    for (int i = 1; i <= 500; i++) items[i] = rand() % 100;
    qsort(items + 1, 500, sizeof(int), ascending);
    for (int i = 1; i < 500; i++) disorder += items[i] > items[i + 1];
    CHECK_EQ(disorder, 0);
    key = items[77], CHECK_EQ(*(int *)bsearch(&key, items + 1, 500, sizeof(int), ascending), key);
    key = 100, CHECK(!bsearch(&key, items + 1, 500, sizeof(int), ascending));
    qsort(items + 1, 500, sizeof(int), nonsense), CHECK(items[0] == -1 && items[501] == -1);
    qsort(equal, 3, sizeof(int), by_tens), CHECK(equal[0] == 11 && equal[1] == 12 && equal[2] == 10);
    CHECK(div(-7, 2).quot == -3 && div(-7, 2).rem == -1 && _rotl(0x80000001, 1) == 3);
}

static void heap(void) {
    char *grown = realloc(strcpy(malloc(10), "kept"), 100000);
    CHECK_STR(grown, "kept"), CHECK_EQ(_msize(grown), 100000), CHECK(!realloc(grown, 0));
    CHECK_ERRNO(calloc(0x10000, 0x10001), NULL, ENOMEM), CHECK_ERRNO(malloc(-64), NULL, ENOMEM), CHECK(malloc(0));
    char *aligned = _aligned_realloc(strcpy(_aligned_malloc(5, 256), "kept"), 5000, 256);
    CHECK_STR(aligned, "kept"), CHECK_EQ((size_t)aligned % 256, 0), _aligned_free(aligned);
    CHECK_EQ(((size_t)_aligned_offset_malloc(100, 64, 5) + 5) % 64, 0);
    CHECK_ERRNO(_aligned_malloc(1, 3), NULL, EINVAL);
}

int main(void) {
    survive_invalid_parameters();
    memory(), strings(), sorting(), heap();
    return DONE();
}
