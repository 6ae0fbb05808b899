/* The maths functions that Visual C++ calls with their arguments in registers. */
#include <psurt_guest.h>
    .intel_syntax noprefix
    .text

/* On the x87's stack, the last argument on top. */
.macro FROM_X87 name, count=1
EXPORTED _CI\name
    sub esp, 8 * \count
    .if \count == 2
    fstp qword ptr [esp + 8]
    .endif
    fstp qword ptr [esp]
    call _\name
    add esp, 8 * \count
    ret
.endm

/* In XMM0 and XMM1, with the result in XMM0. */
.macro FROM_SSE function, move, size, count
    sub esp, 16
    .ifc \size, dword
    cvtss2sd xmm0, xmm0
    .if \count == 2
    cvtss2sd xmm1, xmm1
    .endif
    .endif
    movsd qword ptr [esp], xmm0
    .if \count == 2
    movsd qword ptr [esp + 8], xmm1
    .endif
    call _\function
    fstp \size ptr [esp]
    \move xmm0, \size ptr [esp]
    add esp, 16
    ret
.endm

.macro FROM_BOTH name, count=1
    FROM_X87 \name, \count
EXPORTED __libm_sse2_\name
EXPORTED _libm_sse2_\name\()_precise
    FROM_SSE \name, movsd, qword, \count
EXPORTED __libm_sse2_\name\()f
    FROM_SSE \name, movss, dword, \count
.endm

.irp name, acos, asin, atan, cos, exp, log, log10, sin, sqrt, tan
    FROM_BOTH \name
.endr
    FROM_BOTH atan2, 2
    FROM_BOTH pow, 2
    FROM_X87 cosh
    FROM_X87 sinh
    FROM_X87 tanh
    FROM_X87 fmod, 2

/* Pops the x87's top and truncates it into EDX:EAX. */
EXPORTED _ftol
EXPORTED _ftol2
EXPORTED _ftol2_sse
EXPORTED _ftol2_sse_excpt
    sub esp, 8
    fisttp qword ptr [esp]
    pop eax
    pop edx
    ret
