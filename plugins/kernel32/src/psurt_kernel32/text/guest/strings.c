/* The string functions that games call in their inner loops. Anything unusual goes to the Python ones. */
#include <psurt_guest.h>

typedef unsigned char narrow;
typedef unsigned short wide;

enum { CP_ACP = 0, CP_UTF8 = 65001, MB_PRECOMPOSED = 1, MB_ERR_INVALID_CHARS = 8, UNDECIDED = 2 };

/* Nothing is mapped below 64 KiB, and these functions fail there instead of faulting. */
#define IS_NULLISH(pointer) ((unsigned)(pointer) < 0x10000)

static unsigned fold(unsigned letter) { return letter - 'A' < 26 ? letter + 32 : letter; }

/* Whether a folded character's code alone gives its place in the word sort. */
static int sorts_by_code(unsigned letter) { return !letter || letter - '0' < 10 || letter - 'a' < 26; }

#define STRING_FUNCTIONS(form, unit) \
    int __stdcall host_lstrlen##form(const unit *); \
    unit *__stdcall host_lstrcpy##form(unit *, const unit *); \
    unit *__stdcall host_lstrcpyn##form(unit *, const unit *, unsigned); \
    unit *__stdcall host_lstrcat##form(unit *, const unit *); \
    int __stdcall host_lstrcmp##form(const unit *, const unit *); \
    int __stdcall host_lstrcmpi##form(const unit *, const unit *); \
\
    int __stdcall text_length_##form(const unit *text) { \
        if (IS_NULLISH(text)) return host_lstrlen##form(text); \
        const volatile unit *end = text; \
        while (*end) end++; \
        return end - text; \
    } \
\
    unit *__stdcall text_copy_##form(unit *target, const unit *source) { \
        if (IS_NULLISH(target) || IS_NULLISH(source)) return host_lstrcpy##form(target, source); \
        for (unit *at = target; (*at = *source); at++) source++; \
        return target; \
    } \
\
    unit *__stdcall text_copy_some_##form(unit *target, const unit *source, unsigned room) { \
        if (IS_NULLISH(target) || IS_NULLISH(source)) return host_lstrcpyn##form(target, source, room); \
        unit *at = target; \
        for (; room > 1 && *source; room--) *at++ = *source++; \
        if (room) *at = 0; \
        return target; \
    } \
\
    unit *__stdcall text_append_##form(unit *target, const unit *source) { \
        if (IS_NULLISH(target) || IS_NULLISH(source)) return host_lstrcat##form(target, source); \
        text_copy_##form(target + text_length_##form(target), source); \
        return target; \
    } \
\
    static int compare_ascii_##form(const unit *left, const unit *right, int with_case) { \
        if (IS_NULLISH(left) || IS_NULLISH(right)) return UNDECIDED; \
        for (int by_case = 0;; left++, right++) { \
            unsigned first = fold(*left), second = fold(*right); \
            if ((first | second) > 0x7F) return UNDECIDED; \
            if (first != second) \
                return sorts_by_code(first) && sorts_by_code(second) ? (first > second ? 1 : -1) : UNDECIDED; \
            if (!first) return by_case; \
            if (with_case && !by_case && *left != *right) by_case = *left > *right ? -1 : 1; \
        } \
    } \
\
    int __stdcall text_compare_##form(const unit *left, const unit *right) { \
        int order = compare_ascii_##form(left, right, 1); \
        return order == UNDECIDED ? host_lstrcmp##form(left, right) : order; \
    } \
\
    int __stdcall text_compare_blind_##form(const unit *left, const unit *right) { \
        int order = compare_ascii_##form(left, right, 0); \
        return order == UNDECIDED ? host_lstrcmpi##form(left, right) : order; \
    } \
\
    /* How many characters a conversion takes, if it is short and all ASCII; otherwise 0. */ \
    static int ascii_length_##form(const unit *text, int length) { \
        if (IS_NULLISH(text) || length > 512) return 0; \
        for (int count = 0; count < 512; count++) { \
            if (count == length) return count; \
            if (text[count] > 0x7F) break; \
            if (length < 0 && !text[count]) return count + 1; \
        } \
        return 0; \
    }

STRING_FUNCTIONS(A, narrow)
STRING_FUNCTIONS(W, wide)

static int extends_ascii(unsigned page) { return page == CP_ACP || page == CP_UTF8 || page == 1252 || page == 932; }

static int has_room(const void *source, int count, const void *target, int capacity) {
    return count && (!capacity || (capacity >= count && !IS_NULLISH(target) && target != source));
}

int __stdcall host_MultiByteToWideChar(unsigned, unsigned, const narrow *, int, wide *, int);
int __stdcall host_WideCharToMultiByte(unsigned, unsigned, const wide *, int, narrow *, int, const narrow *, int *);

int __stdcall widen_ascii(unsigned page, unsigned flags, const narrow *source, int length, wide *target, int capacity) {
    int usual = extends_ascii(page) && !(flags & ~(MB_PRECOMPOSED | MB_ERR_INVALID_CHARS));
    int count = usual ? ascii_length_A(source, length) : 0;
    if (!has_room(source, count, target, capacity))
        return host_MultiByteToWideChar(page, flags, source, length, target, capacity);
    for (int at = 0; capacity && at < count; at++) target[at] = source[at];
    return count;
}

int __stdcall narrow_ascii(unsigned page, unsigned flags, const wide *source, int length, narrow *target, int capacity,
                           const narrow *stand_in, int *used) {
    int count = extends_ascii(page) && !flags && !stand_in && !used ? ascii_length_W(source, length) : 0;
    if (!has_room(source, count, target, capacity))
        return host_WideCharToMultiByte(page, flags, source, length, target, capacity, stand_in, used);
    for (int at = 0; capacity && at < count; at++) target[at] = source[at];
    return count;
}

static unsigned magnitude(int value) { return value < 0 ? -(unsigned)value : (unsigned)value; }

/* Rounds halves away from zero, and gives -1 for a division by zero or a result that does not fit. */
EXPORT int __stdcall MulDiv(int number, int numerator, int denominator) {
    unsigned divisor = magnitude(denominator), quotient, remainder;
    unsigned long long product = (unsigned long long)magnitude(number) * magnitude(numerator) + divisor / 2;
    if (product >> 32 >= divisor) return -1;
    __asm__("divl %4" : "=a"(quotient), "=d"(remainder) : "0"((unsigned)product), "1"((unsigned)(product >> 32)), "rm"(divisor));
    if (quotient > 0x7FFFFFFF) return -1;
    return (number ^ numerator ^ denominator) < 0 ? -(int)quotient : (int)quotient;
}
