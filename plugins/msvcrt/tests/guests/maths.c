/* The runtime's own maths functions, looked up by name because MinGW links others in their place. */
#include "library.h"
#include <float.h>
#include <math.h>

static void *named(const char *name) { return GetProcAddress(GetModuleHandleA(EITHER("msvcrt", "ucrtbase")), name); }
#define ONE(name, x) ((double (*)(double))named(name))(x)
#define TWO(name, x, y) ((double (*)(double, double))named(name))(x, y)
#define NEAR_TO(value, expected) CHECK(fabs((value) - (expected)) < 1e-14)

static double on_x87(const char *name, double x, double y) {
    void *function = named(name);
    __asm__ volatile("call *%%eax" : "=t"(x), "+a"(function) : "0"(y), "u"(x) : "st(1)", "ecx", "edx", "memory");
    return x;
}

int main(void) {
    double whole;
    int exponent;
    NEAR_TO(ONE("sin", M_PI / 6), 0.5), NEAR_TO(ONE("cos", M_PI / 3), 0.5), NEAR_TO(ONE("tan", M_PI / 4), 1);
    NEAR_TO(ONE("sin", 1e22), -0.8522008497671888), NEAR_TO(ONE("atan", 1), M_PI / 4),
        NEAR_TO(TWO("atan2", 1, -1), 0.75 * M_PI);
    NEAR_TO(ONE("acos", -1), M_PI), NEAR_TO(ONE("exp", 1), M_E), NEAR_TO(ONE("tanh", 0.5), 0.46211715726000974);
    NEAR_TO(ONE("_j0", 1), 0.7651976865579666);
    CHECK(TWO("pow", 10, 2) == 100 && ONE("log10", 1000) == 3 && ONE("sqrt", 2.25) == 1.5 && TWO("_hypot", 3, 4) == 5);
    CHECK(TWO("fmod", -7.5, 2) == -1.5 && on_x87("_CIpow", 2, 10) == 1024 && on_x87("_CIfmod", 7, 4) == 3);
    CHECK(ONE("floor", -0.5) == -1 && ONE("floor", 2.9) == 2 && ONE("ceil", 0.1) == 1 && ONE("ceil", -3.5) == -3 &&
          ONE("floor", 1e20) == 1e20);
    CHECK(((double (*)(double, double *))named("modf"))(-2.25, &whole) == -0.25 && whole == -2);
    CHECK(((double (*)(double, int *))named("frexp"))(0x3p-1074, &exponent) == 0.75 && exponent == -1072);
    CHECK(((double (*)(double, int))named("ldexp"))(-3, -2) == -0.75);
    CHECK_ERRNO(!!_isnan(ONE("sqrt", -1)), 1, EDOM), CHECK_ERRNO(!!_isnan(ONE("asin", 2)), 1, EDOM);
    CHECK_ERRNO(ONE("log", 0) == -HUGE_VAL, 1, ERANGE), CHECK_ERRNO(TWO("pow", -10, 999) == -HUGE_VAL, 1, ERANGE);
    CHECK(_fpclass(-0.0) == _FPCLASS_NZ && _fpclass(HUGE_VAL) == _FPCLASS_PINF && _fpclass(-1) == _FPCLASS_NN &&
          !_finite(HUGE_VAL));

    long long truncated;
    __asm__ volatile("call *%1" : "=A"(truncated) : "S"(named("_ftol")), "t"(-5000000000.9) : "st", "ecx");
    CHECK(truncated == -5000000000);
    CHECK_EQ(_controlfp(_PC_24 | _RC_CHOP, _MCW_PC | _MCW_RC) & (_MCW_PC | _MCW_RC), _PC_24 | _RC_CHOP);
    unsigned short word;
    __asm__("fnstcw %0" : "=m"(word));
    CHECK_EQ(word & 0xF3F, 0xC3F), _controlfp(_PC_53 | _RC_NEAR, _MCW_PC | _MCW_RC);
#ifdef _UCRT
    CHECK(ONE("round", -2.5) == -3 && ONE("rint", 2.5) == 2 && ONE("rint", 1.5) == 2 && ONE("rint", 0.5) == 0 &&
          ONE("trunc", -1.9) == -1);
    CHECK(ONE("cbrt", 27) == 3 && ONE("tgamma", 5) == 24 && TWO("remainder", 7, 4) == -1 && TWO("fmax", NAN, 1) == 1);
    CHECK(((float (*)(float))named("log2f"))(8) == 3 && ((long (*)(double))named("lround"))(-0.5) == -1);
    CHECK(((double (*)(double, double, double))named("fma"))(1 + 0x1p-30, 1 - 0x1p-30, -1) == -0x1p-60);
    double operands[] = {3, 4};
    __asm__ volatile("movsd (%1), %%xmm0; movsd 8(%1), %%xmm1; call *%0; movsd %%xmm0, (%1)"
                     : : "S"(named("_libm_sse2_pow_precise")), "b"(operands) : "eax", "ecx", "edx", "memory");
    CHECK(operands[0] == 81);
#endif
    return DONE();
}
