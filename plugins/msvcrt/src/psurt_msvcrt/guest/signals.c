/* signal and raise. The handlers for faults belong to a thread, and the others to the process. */
#include "signals.h"

void host_listen_for_interrupts(void);
static signal_handler shared_handlers[4];

signal_handler *handler_slot(int number) {
    switch (number) {
    case SIGILL: return &thread_data()->fault_handlers[0];
    case SIGFPE: return &thread_data()->fault_handlers[1];
    case SIGSEGV: return &thread_data()->fault_handlers[2];
    case SIGINT: return &shared_handlers[0];
    case SIGBREAK: return &shared_handlers[1];
    case SIGTERM: return &shared_handlers[2];
    case SIGABRT:
    case SIGABRT_COMPAT: return &shared_handlers[3];
    default: return NULL;
    }
}

signal_handler *const interrupt_handler = &shared_handlers[0];

EXPORT signal_handler signal(int number, signal_handler handler) {
    signal_handler *slot = handler_slot(number);
    if (!slot || handler == SIG_SGE || handler == SIG_ACK) return fail(EINVAL), SIG_ERR;
    if (handler == SIG_GET) return *slot;
    if (number == SIGINT) host_listen_for_interrupts();
    return __atomic_exchange_n(slot, handler, __ATOMIC_RELAXED);
}

EXPORT int raise(int number) {
    signal_handler *slot = handler_slot(number);
    REQUIRE(slot, -1);
    signal_handler handler = *slot;
    if (handler == SIG_DFL) _exit(3);
    if (handler != SIG_IGN) {
        *slot = SIG_DFL;
        handler(number, _FPE_EXPLICITGEN);
    }
    return 0;
}

EXPORT void **__pxcptinfoptrs(void) { return &thread_data()->fault_pointers; }
EXPORT int *__fpecode(void) { return &thread_data()->fpe_code; }
