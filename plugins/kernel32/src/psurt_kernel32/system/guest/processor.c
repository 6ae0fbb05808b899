/* What the processor can do. CPUID is asked, so the answers agree with it under any engine. */
#include "kernel32.h"

enum { EAX, EBX, ECX, EDX };
enum { FEATURES = 1, EXTENDED_FEATURES = 0x80000001 };

INLINE DWORD cpuid(DWORD leaf, DWORD which) {
    DWORD words[4];
    __asm__ volatile("cpuid"
                     : "=a"(words[EAX]), "=b"(words[EBX]), "=c"(words[ECX]), "=d"(words[EDX])
                     : "a"(leaf), "c"(0));
    return words[which];
}

DWORD processor_signature(void) { return cpuid(FEATURES, EAX); }

EXPORT BOOL WINAPI IsProcessorFeaturePresent(DWORD feature) {
    static const struct {
        DWORD feature, leaf, which, bit;
    } known[] = {
        {2, FEATURES, EDX, 8},            /* PF_COMPARE_EXCHANGE_DOUBLE */
        {3, FEATURES, EDX, 23},           /* PF_MMX_INSTRUCTIONS_AVAILABLE */
        {6, FEATURES, EDX, 25},           /* PF_XMMI_INSTRUCTIONS_AVAILABLE */
        {7, EXTENDED_FEATURES, EDX, 31},  /* PF_3DNOW_INSTRUCTIONS_AVAILABLE */
        {8, FEATURES, EDX, 4},            /* PF_RDTSC_INSTRUCTION_AVAILABLE */
        {9, FEATURES, EDX, 6},            /* PF_PAE_ENABLED */
        {10, FEATURES, EDX, 26},          /* PF_XMMI64_INSTRUCTIONS_AVAILABLE */
        {12, FEATURES, EDX, 6},           /* PF_NX_ENABLED, which comes with PAE */
        {13, FEATURES, ECX, 0},           /* PF_SSE3_INSTRUCTIONS_AVAILABLE */
        {17, FEATURES, ECX, 27},          /* PF_XSAVE_ENABLED */
    };
    for (DWORD index = 0; index < sizeof known / sizeof *known; index++)
        if (known[index].feature == feature)
            return cpuid(known[index].leaf, known[index].which) >> known[index].bit & 1;
    return 0;
}
