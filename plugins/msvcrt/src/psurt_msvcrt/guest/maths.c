/* <math.h>. What is exact in a few instructions stays here, and the rest goes to the host's library, whose results
 * do not depend on the x87's precision setting. */
#include "crt.h"

enum { _DOMAIN = 1, _SING, _OVERFLOW, _UNDERFLOW };
enum { FP_SUBNORMAL = -2, FP_NORMAL, FP_ZERO, FP_INFINITE, FP_NAN };
#define SIGN (1ull << 63)
#define INFINITE_BITS (0x7FFull << 52)

struct _exception { int type; const char *name; double first, second, result; };
/* If it fails, it stores the kind of error in `type`. */
double host_evaluate(const char *name, double x, double y, int *type);
extern int (*user_matherr)(void *);
int fegetround(void);

EXPORT double _HUGE = __builtin_inf();

typedef union { double real; uint64_t bits; } number;
INLINE uint64_t bits_of(double x) { return (number){x}.bits; }
INLINE double real_of(uint64_t bits) { return (number){.bits = bits}.real; }
INLINE int exponent_of(double x) { return (int)(bits_of(x) >> 52 & 0x7FF) - 1023; }

INLINE float narrowed(double x) {
    volatile float result = x;
    return result;
}

static double evaluate(const char *name, double x, double y) {
    int type = 0;
    double result = host_evaluate(name, x, y, &type);
    if (!type) return result;
    struct _exception error = {type, name, x, y, result};
    if (!(user_matherr && user_matherr(&error)) && type != _UNDERFLOW) errno = type == _DOMAIN ? EDOM : ERANGE;
    return error.result;
}

/* `long double` is `double` to these runtimes. */
#define OTHER_TYPES(name) \
    EXPORT float name##f(float x) { return narrowed(name(x)); } \
    ALSO(name##l, name);
#define OTHER_TYPES_2(name) \
    EXPORT float name##f(float x, float y) { return narrowed(name(x, y)); } \
    ALSO(name##l, name);
#define ON_HOST(name) EXPORT double name(double x) { return evaluate(#name, x, 0); }
#define ON_HOST_2(name) EXPORT double name(double x, double y) { return evaluate(#name, x, y); }
#define C99(name) ON_HOST(name) OTHER_TYPES(name)
#define C99_2(name) ON_HOST_2(name) OTHER_TYPES_2(name)

ON_HOST(acos) ON_HOST(asin) ON_HOST(cosh) ON_HOST(sinh) ON_HOST(tanh) ON_HOST(exp) ON_HOST(log) ON_HOST(log10)
ON_HOST_2(pow) ON_HOST_2(hypot) ON_HOST(_j0) ON_HOST(_j1) ON_HOST(_y0) ON_HOST(_y1)
C99(acosh) C99(asinh) C99(atanh) C99(cbrt) C99(erf) C99(erfc) C99(exp2) C99(expm1) C99(lgamma) C99(log1p) C99(log2)
C99(logb) C99(tgamma) C99_2(fdim) C99_2(remainder)
ON_HOST_2(nextafter)
ALSO(nextafterl, nextafter);
ALSO(nexttoward, nextafter);
ALSO(nexttowardl, nextafter);
ALSO(_nextafter, nextafter);
ALSO(_logb, logb);
ALSO(_hypot, hypot);
ALSO(_cabs, hypot);
EXPORT float _hypotf(float x, float y) { return narrowed(hypot(x, y)); }
EXPORT double _jn(int order, double x) { return evaluate("_jn", x, order); }
EXPORT double _yn(int order, double x) { return evaluate("_yn", x, order); }

EXPORT float nexttowardf(float x, double y) {
    union { float real; int bits; } next = {x};
    if (x != x || y != y || x == y) return x == y ? y : x + y;
    if (x == 0) next.bits = y < 0 ? 0x80000001 : 1;
    else next.bits += (y > x) == (x > 0) ? 1 : -1;
    return next.real;
}

EXPORT float nextafterf(float x, float y) { return nexttowardf(x, y); }

/* The x87 reduces large arguments poorly, and its results need rounding to a double. */
#define ON_X87(name, instructions) \
    EXPORT double name(double x) { \
        if (exponent_of(x) >= 20) return evaluate(#name, x, 0); \
        __asm__(instructions "; fstpl %0" : "=m"(x) : "t"(x) : "st", "st(7)"); \
        return x; \
    }
ON_X87(sin, "fsin")
ON_X87(cos, "fcos")
ON_X87(tan, "fptan; fstp %%st(0)")
ON_X87(atan, "fld1; fpatan")

EXPORT double atan2(double y, double x) {
    __asm__("fldl %0; fldl %1; fpatan; fstpl %0" : "+m"(y) : "m"(x) : "st(6)", "st(7)");
    return y;
}

EXPORT double sqrt(double x) {
    if (bits_of(x) > SIGN) return evaluate("sqrt", x, 0);
    __asm__("sqrtsd %0, %%xmm0; movsd %%xmm0, %0" : "+m"(x));
    return x;
}

EXPORT double fabs(double x) { return real_of(bits_of(x) & ~SIGN); }
EXPORT double _chgsign(double x) { return real_of(bits_of(x) ^ SIGN); }
EXPORT double copysign(double x, double sign) { return real_of((bits_of(x) & ~SIGN) | (bits_of(sign) & SIGN)); }
OTHER_TYPES_2(copysign)
ALSO(_copysign, copysign);
ALSO(_copysignf, copysignf);
EXPORT float _chgsignf(float x) { return -x; }
EXPORT double fmax(double x, double y) { return x != x || y > x ? y : x; }
EXPORT double fmin(double x, double y) { return x != x || y < x ? y : x; }
OTHER_TYPES_2(fmax)
OTHER_TYPES_2(fmin)

/* The numbers are those of the rounding control. */
enum direction { NEAREST, DOWN, UP, TOWARD_ZERO, HALF_AWAY };

INLINE double to_integer(double x, enum direction direction) {
    uint64_t bits = bits_of(x), sign = bits & SIGN;
    int exponent = exponent_of(x), outward = direction == (sign ? DOWN : UP);
    if (exponent >= 52 || bits == sign) return x;
    if (exponent < 0) {
        outward |= exponent == -1 && (direction == HALF_AWAY || (direction == NEAREST && bits << 12));
        return real_of(sign | (outward ? bits_of(1) : 0));
    }
    uint64_t fraction = (1ull << (52 - exponent)) - 1;
    if (outward) bits += fraction;
    else if (direction == HALF_AWAY) bits += fraction / 2 + 1;
    else if (direction == NEAREST) bits += fraction / 2 + !!(bits & (fraction + 1));
    return real_of(bits & ~fraction);
}

EXPORT double floor(double x) { return to_integer(x, DOWN); }
EXPORT double ceil(double x) { return to_integer(x, UP); }
EXPORT double trunc(double x) { return to_integer(x, TOWARD_ZERO); }
EXPORT double round(double x) { return to_integer(x, HALF_AWAY); }
EXPORT double rint(double x) { return to_integer(x, fegetround() >> 8); }
OTHER_TYPES(trunc) OTHER_TYPES(round) OTHER_TYPES(rint)
ALSO(nearbyint, rint);
ALSO(nearbyintf, rintf);
ALSO(nearbyintl, rint);

#define TO_INTEGER(type, name, function, limit) \
    EXPORT type name(double x) { return x = function(x), x >= -limit && x < limit ? (type)x : (errno = ERANGE, 0); } \
    EXPORT type name##f(float x) { return name(x); } \
    ALSO(name##l, name);
TO_INTEGER(int, lrint, rint, 0x1p31)
TO_INTEGER(int, lround, round, 0x1p31)
TO_INTEGER(int64_t, llrint, rint, 0x1p63)
TO_INTEGER(int64_t, llround, round, 0x1p63)

EXPORT double modf(double x, double *whole) {
    double part = *whole = trunc(x);
    if (exponent_of(x) >= 52) return x != x ? x : copysign(0, x);
    __asm__("movsd %1, %%xmm0; subsd %0, %%xmm0; movsd %%xmm0, %0" : "+m"(part) : "m"(x));
    return copysign(part, x);
}

ON_HOST_2(fmod)

EXPORT int _dclass(double x) {
    uint64_t size = bits_of(x) & ~SIGN;
    return size > INFINITE_BITS    ? FP_NAN
           : size == INFINITE_BITS ? FP_INFINITE
           : size >> 52            ? FP_NORMAL
           : size                  ? FP_SUBNORMAL
                                   : FP_ZERO;
}
ALSO(_ldclass, _dclass);

EXPORT int _fdclass(float x) { return x && fabs(x) < 0x1p-126 ? FP_SUBNORMAL : _dclass(x); }
EXPORT int _dtest(const double *x) { return _dclass(*x); }
EXPORT int _fdtest(const float *x) { return _fdclass(*x); }
ALSO(_ldtest, _dtest);
EXPORT int _dsign(double x) { return bits_of(x) >> 48 & 0x8000; }
EXPORT int _fdsign(float x) { return _dsign(x); }
ALSO(_ldsign, _dsign);
EXPORT int _dpcomp(double x, double y) { return x < y ? 1 : x == y ? 2 : x > y ? 4 : 0; }
EXPORT int _fdpcomp(float x, float y) { return _dpcomp(x, y); }
ALSO(_ldpcomp, _dpcomp);
EXPORT int _finite(double x) { return exponent_of(x) < 1024; }
EXPORT int _isnan(double x) { return _dclass(x) == FP_NAN; }
EXPORT double nan(const char *payload) { return __builtin_nan(""); }
ALSO(nanf, nan);
ALSO(nanl, nan);

/* The _FPCLASS bits run from the two NaNs through negative infinity to positive infinity. */
EXPORT int _fpclass(uint64_t bits) {
    int class = _dclass(real_of(bits)), rank = class == FP_ZERO        ? 0
                                               : class == FP_SUBNORMAL ? 1
                                               : class == FP_NORMAL    ? 2
                                                                       : 3;
    return class == FP_NAN ? 1 << (bits >> 51 & 1) : bits & SIGN ? 0x20 >> rank : 0x40 << rank;
}

EXPORT double frexp(double x, int *exponent) {
    int class = _dclass(x), shift = 0;
    uint64_t bits = bits_of(x), fraction = bits << 12;
    if (class >= FP_ZERO) return *exponent = class == FP_ZERO ? 0 : -1, x;
    if (class == FP_SUBNORMAL) {
        while (!(fraction & SIGN)) fraction <<= 1, shift++;
        fraction <<= 1;
    }
    *exponent = exponent_of(x) + 1 - shift;
    return real_of((bits & SIGN) | bits_of(0.5) | fraction >> 12);
}

EXPORT double ldexp(double x, int power) {
    int64_t exponent = (int64_t)exponent_of(x) + power;
    if (_dclass(x) != FP_NORMAL || exponent < -1022 || exponent > 1023) return evaluate("ldexp", x, power);
    return real_of(bits_of(x) + ((uint64_t)power << 52));
}
EXPORT float scalbnf(float x, int power) { return narrowed(ldexp(x, power)); }
ALSO(_scalb, ldexp);
ALSO(scalbn, ldexp);
ALSO(scalbnl, ldexp);
ALSO(scalbln, ldexp);
ALSO(scalblnl, ldexp);
ALSO(scalblnf, scalbnf);

EXPORT int ilogb(double x) {
    int exponent, class = _dclass(x);
    if (class >= FP_ZERO) return errno = EDOM, class == FP_ZERO ? -INT_MAX - 1 : INT_MAX;
    return frexp(x, &exponent), exponent - 1;
}
EXPORT int ilogbf(float x) { return ilogb(x); }
ALSO(ilogbl, ilogb);

EXPORT double remquo(double x, double y, int *quotient) {
    double result = remainder(x, y);
    *quotient = result == result ? (int)evaluate("remquo", x, y) : 0;
    return result;
}
EXPORT float remquof(float x, float y, int *quotient) { return narrowed(remquo(x, y, quotient)); }
ALSO(remquol, remquo);

/* The compiler's inline SSE code reports an error through this, and takes the result back. */
EXPORT double _except1(int flags, int operation, double x, double result, unsigned control) {
    enum { OVERFLOWED = 1, DIVIDED_BY_ZERO = 4, INVALID = 8 };
    if (flags & (OVERFLOWED | DIVIDED_BY_ZERO | INVALID)) errno = flags & INVALID ? EDOM : ERANGE;
    return result;
}

/* Every function here gives the same result either way, so this only reports that SSE2 is there. */
EXPORT int _set_SSE2_enable(int enable) { return !!enable; }
