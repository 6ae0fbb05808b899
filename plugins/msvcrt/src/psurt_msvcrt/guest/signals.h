#pragma once
#include "crt.h"

/* The second argument is for SIGFPE only. */
typedef void (*signal_handler)(int, int);
#define SIG_DFL ((signal_handler)0)
#define SIG_IGN ((signal_handler)1)
#define SIG_GET ((signal_handler)2)
#define SIG_SGE ((signal_handler)3)
#define SIG_ACK ((signal_handler)4)
#define SIG_ERR ((signal_handler)-1)

enum {
    _FPE_INVALID = 0x81, _FPE_DENORMAL, _FPE_ZERODIVIDE, _FPE_OVERFLOW, _FPE_UNDERFLOW, _FPE_INEXACT,
    _FPE_STACKOVERFLOW = 0x8A, _FPE_EXPLICITGEN = 0x8C,
};

/* Null for an unknown signal. */
signal_handler *handler_slot(int number);
