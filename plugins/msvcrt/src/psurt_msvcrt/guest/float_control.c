/* The control and status words of the x87 and SSE units, in the runtime's own bit layout, and <fenv.h>. */
#include "crt.h"

enum {
    _EM_INEXACT = 1,
    _EM_UNDERFLOW = 2,
    _EM_OVERFLOW = 4,
    _EM_ZERODIVIDE = 8,
    _EM_INVALID = 0x10,
    _EM_DENORMAL = 0x80000,
    _MCW_EM = 0x8001F,
    _MCW_RC = 0x300,
    _PC_53 = 0x10000,
    _PC_24 = 0x20000,
    _MCW_PC = 0x30000,
    _MCW_IC = 0x40000,
    _DN_FLUSH = 0x1000000,
    _DN_FLUSH_OPERANDS_SAVE_RESULTS = 0x2000000,
    _MCW_DN = 0x3000000,
    _EM_AMBIGUOUS = 0x80000000,
    FE_ALL_EXCEPT = 0x1F,
};
enum {
    X87_DEFAULT = 0x27F,
    SSE_DEFAULT = 0x1F80,
    SSE_DAZ = 0x40,
    SSE_FZ = 0x8000,
    SSE_MASK_SHIFT = 7,
    FLAG_BITS = 0x3F
};

/* Both units order their six exceptions like this. */
static const unsigned exceptions[] = {_EM_INVALID,  _EM_DENORMAL,  _EM_ZERODIVIDE,
                                      _EM_OVERFLOW, _EM_UNDERFLOW, _EM_INEXACT};

static unsigned from_hardware(unsigned bits) {
    unsigned result = 0;
    for (size_t i = 0; i < COUNT(exceptions); i++) result |= bits >> i & 1 ? exceptions[i] : 0;
    return result;
}

static unsigned to_hardware(unsigned flags) {
    unsigned result = 0;
    for (size_t i = 0; i < COUNT(exceptions); i++) result |= !!(flags & exceptions[i]) << i;
    return result;
}

INLINE unsigned read_sse(void) {
    unsigned word;
    __asm__ volatile("stmxcsr %0" : "=m"(word));
    return word;
}

INLINE void write_sse(unsigned word) { __asm__ volatile("ldmxcsr %0" : : "m"(word)); }

static unsigned control_x87(unsigned value, unsigned mask) {
    unsigned short word;
    __asm__ volatile("fnstcw %0" : "=m"(word));
    unsigned precision = word >> 8 & 3;
    unsigned flags = from_hardware(word) | (word >> 2 & _MCW_RC) | (precision == 2 ? _PC_53 : precision ? 0 : _PC_24);
    flags |= word & 0x1000 ? _MCW_IC : 0;
    if (!(mask &= _MCW_EM | _MCW_RC | _MCW_PC | _MCW_IC)) return flags;
    flags = (flags & ~mask) | (value & mask);
    word = 0x40 | to_hardware(flags) | (flags & _MCW_RC) << 2 | (flags & _MCW_IC ? 0x1000 : 0);
    word |= flags & _PC_24 ? 0 : flags & _PC_53 ? 0x200 : 0x300;
    __asm__ volatile("fldcw %0" : : "m"(word));
    return flags;
}

static unsigned control_sse(unsigned value, unsigned mask) {
    static const unsigned denormal_modes[] = {0, SSE_DAZ | SSE_FZ, SSE_DAZ, SSE_FZ};
    unsigned word = read_sse(), flags = from_hardware(word >> SSE_MASK_SHIFT) | (word >> 5 & _MCW_RC);
    for (unsigned mode = 0; mode < COUNT(denormal_modes); mode++)
        if ((word & (SSE_DAZ | SSE_FZ)) == denormal_modes[mode]) flags |= mode * _DN_FLUSH;
    if (!(mask &= _MCW_EM | _MCW_RC | _MCW_DN)) return flags;
    flags = (flags & ~mask) | (value & mask);
    write_sse((word & FLAG_BITS) | to_hardware(flags) << SSE_MASK_SHIFT | (flags & _MCW_RC) << 5 |
              denormal_modes[(flags & _MCW_DN) / _DN_FLUSH]);
    return flags;
}

EXPORT int __control87_2(unsigned value, unsigned mask, unsigned *x87, unsigned *sse) {
    if (x87) *x87 = control_x87(value, mask);
    if (sse) *sse = control_sse(value, mask);
    return 1;
}

EXPORT unsigned _control87(unsigned value, unsigned mask) {
    unsigned x87 = control_x87(value, mask), sse = control_sse(value, mask);
    return x87 | sse | ((x87 ^ sse) & (_MCW_EM | _MCW_RC) ? _EM_AMBIGUOUS : 0);
}

EXPORT unsigned _controlfp(unsigned value, unsigned mask) { return _control87(value, mask & ~_EM_DENORMAL); }
ALSO(_set_controlfp, _controlfp);

EXPORT errno_t _controlfp_s(unsigned *current, unsigned value, unsigned mask) {
    int valid = !(value & mask & ~(_MCW_EM | _MCW_RC | _MCW_PC | _MCW_IC | _MCW_DN));
    unsigned flags = _controlfp(value, valid ? mask : 0);
    if (current) *current = flags;
    return valid ? 0 : invalid_parameter(EINVAL);
}

EXPORT void _statusfp2(unsigned *x87, unsigned *sse) {
    unsigned short word;
    __asm__ volatile("fnstsw %0" : "=m"(word));
    if (x87) *x87 = from_hardware(word);
    if (sse) *sse = from_hardware(read_sse());
}

EXPORT unsigned _statusfp(void) {
    unsigned x87, sse;
    _statusfp2(&x87, &sse);
    return x87 | sse;
}

/* The SSE unit holds the flags that are set on purpose, since its word can simply be loaded. */
static void set_status(unsigned flags) {
    __asm__ volatile("fnclex");
    write_sse((read_sse() & ~FLAG_BITS) | to_hardware(flags));
}

EXPORT unsigned _clearfp(void) {
    unsigned flags = _statusfp();
    set_status(0);
    return flags;
}

EXPORT void _fpreset(void) {
    __asm__ volatile("fninit; fldcw %0" : : "m"((unsigned short){X87_DEFAULT}));
    write_sse(SSE_DEFAULT);
}

typedef struct { unsigned control, status; } fenv_t;

EXPORT int fegetround(void) { return control_sse(0, 0) & _MCW_RC; }
EXPORT int fesetround(unsigned mode) { return mode & ~_MCW_RC ? 1 : (_control87(mode, _MCW_RC), 0); }
EXPORT int fetestexcept(int flags) { return _statusfp() & flags & FE_ALL_EXCEPT; }
EXPORT int feclearexcept(int flags) { return set_status(_statusfp() & ~flags), 0; }
EXPORT int fegetexceptflag(unsigned *saved, int flags) { return *saved = fetestexcept(flags), 0; }
EXPORT int fesetexceptflag(const unsigned *saved, int flags) {
    return set_status((_statusfp() & ~flags) | (*saved & flags)), 0;
}
EXPORT int fegetenv(fenv_t *saved) { return *saved = (fenv_t){_control87(0, 0) & ~_EM_AMBIGUOUS, _statusfp()}, 0; }

/* The headers' constant for the default environment has the exception masks in other bits, and no precision. */
EXPORT int fesetenv(const fenv_t *saved) {
    int is_default = (saved->control & 0x3F000000) == 0x3F000000;
    _control87(is_default ? _MCW_EM | _PC_53 : saved->control, SIZE_MAX);
    return set_status(saved->status), 0;
}

EXPORT int feholdexcept(fenv_t *saved) {
    fegetenv(saved);
    _control87(_MCW_EM, _MCW_EM);
    return set_status(0), 0;
}

/* FLT_ROUNDS: toward zero, to nearest, upward, downward. */
EXPORT int __fpe_flt_rounds(void) { return "\1\3\2\0"[fegetround() >> 8]; }

/* Maths errors are reported here first. */
int (*user_matherr)(void *);
EXPORT void __setusermatherr(int (*handler)(void *)) { user_matherr = handler; }
