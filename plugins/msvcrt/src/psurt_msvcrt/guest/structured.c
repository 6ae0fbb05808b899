/* __try, __except and __finally; longjmp; and the filter around main. */
#include "signals.h"
#include "unwind.h"

struct scope { int outer; void *filter, *handler; }; /* with no filter, the handler is a __finally block */

/* Below it lie the saved ESP and the address of the exception's pointers, and above it is what EBP points to. */
struct try_frame { struct registration link; size_t scopes; int level; };

/* With a cookie, the table is _except_handler4's: its address is masked, and it has a header. */
static const struct scope *scopes_of(const struct try_frame *frame, const size_t *cookie) {
    return (const struct scope *)(cookie ? (frame->scopes ^ *cookie) + 16 : frame->scopes);
}

static int while_terminating(void) { return ExceptionContinueSearch; }

static void run_finally_blocks(struct try_frame *frame, const size_t *cookie, int stop) {
    struct registration marker;
    push_frame(&marker, while_terminating);
    while (frame->level >= 0 && frame->level > stop) {
        const struct scope *scope = &scopes_of(frame, cookie)[frame->level];
        frame->level = scope->outer;
        if (!scope->filter) call_funclet(scope->handler, frame + 1);
    }
    pop_frame(&marker);
}

static int handle_try_frame(struct exception_record *record, struct try_frame *frame, void *context,
                            const size_t *cookie) {
    __asm__ volatile("cld");
    if (record->flags & EXCEPTION_UNWIND) return run_finally_blocks(frame, cookie, -1), ExceptionContinueSearch;
    struct exception_pointers pointers = {record, context};
    ((void **)frame)[-1] = &pointers;
    const struct scope *scopes = scopes_of(frame, cookie);
    for (int level = frame->level; level >= 0; level = scopes[level].outer) {
        int verdict =
            scopes[level].filter ? (int)call_funclet(scopes[level].filter, frame + 1) : EXCEPTION_CONTINUE_SEARCH;
        if (verdict < 0) return ExceptionContinueExecution;
        if (verdict == EXCEPTION_CONTINUE_SEARCH) continue;
        if (cookie) __DestructExceptionObject(record);
        unwind_chain(frame, cookie ? record : NULL);
        run_finally_blocks(frame, cookie, level);
        frame->level = scopes[level].outer;
        /* The handler reloads ESP itself, perhaps after reading the exception's code. */
        jump_into(scopes[level].handler, frame + 1, &pointers);
    }
    return ExceptionContinueSearch;
}

EXPORT int _except_handler3(struct exception_record *record, struct try_frame *frame, void *context, void *dispatcher) {
    return handle_try_frame(record, frame, context, NULL);
}
ALSO(_except_handler2, _except_handler3);

EXPORT int _except_handler4_common(const size_t *cookie, void *check_cookie, struct exception_record *record,
                                   struct try_frame *frame, void *context, void *dispatcher) {
    return handle_try_frame(record, frame, context, cookie);
}

EXPORT void _global_unwind2(void *frame) { unwind_chain(frame, NULL); }
EXPORT void _local_unwind2(struct try_frame *frame, int stop) { run_finally_blocks(frame, NULL, stop); }
EXPORT void _local_unwind4(const size_t *cookie, struct try_frame *frame, int stop) {
    run_finally_blocks(frame, cookie, stop);
}
EXPORT int _abnormal_termination(void) { return CHAIN != END_OF_CHAIN && CHAIN->handler == while_terminating; }
ALSO(__intrinsic_abnormal_termination, _abnormal_termination);

enum { JUMP_COOKIE = 0x56433230 };
_Noreturn void resume_jump(struct jump_buffer *, int value);

int finish_setjmp(struct jump_buffer *buffer) {
    buffer->frame = CHAIN;
    buffer->try_level = CHAIN == END_OF_CHAIN ? -1 : ((struct try_frame *)CHAIN)->level;
    buffer->cookie = 0;
    return 0;
}

/* The compiler may pass a function that unwinds the caller's frame, its level, and words for that function. */
int finish_setjmp3(struct jump_buffer *buffer, int count, ...) {
    __builtin_va_list rest;
    __builtin_va_start(rest, count);
    finish_setjmp(buffer);
    buffer->cookie = JUMP_COOKIE;
    buffer->unwind = count > 0 ? __builtin_va_arg(rest, void *) : NULL;
    if (count > 1) buffer->try_level = __builtin_va_arg(rest, int);
    for (int i = 0; i < MIN(count - 2, (int)COUNT(buffer->data)); i++) buffer->data[i] = __builtin_va_arg(rest, void *);
    return 0;
}

EXPORT _Noreturn void longjmp(struct jump_buffer *buffer, int value) {
    if (buffer->frame && buffer->frame != CHAIN)
        unwind_chain(buffer->frame, &(struct exception_record){STATUS_LONGJUMP});
    if (buffer->frame && buffer->frame != END_OF_CHAIN) {
        struct try_frame *frame = buffer->frame;
        if (buffer->cookie == JUMP_COOKIE && buffer->unwind) buffer->unwind(buffer);
        else if (buffer->cookie != JUMP_COOKIE && frame->level != buffer->try_level)
            _local_unwind2(frame, buffer->try_level);
    }
    resume_jump(buffer, value ?: 1);
}
ALSO(_longjmpex, longjmp);

EXPORT void WINAPI _seh_longjmp_unwind(struct jump_buffer *buffer) { _local_unwind2(buffer->frame, buffer->try_level); }

EXPORT void WINAPI _seh_longjmp_unwind4(struct jump_buffer *buffer) {
    _local_unwind4(buffer->data[0], buffer->frame, buffer->try_level);
}

/* Turns a fault into a signal, if the thread has a handler for it. */
EXPORT int _XcptFilter(DWORD code, struct exception_pointers *pointers) {
    static const struct { DWORD code; byte number, detail;
    } faults[] = {
        {0xC0000005, SIGSEGV},
        {0xC000001D, SIGILL},
        {0xC0000096, SIGILL},
        {0xC000008D, SIGFPE, _FPE_DENORMAL},
        {0xC000008E, SIGFPE, _FPE_ZERODIVIDE},
        {0xC000008F, SIGFPE, _FPE_INEXACT},
        {0xC0000090, SIGFPE, _FPE_INVALID},
        {0xC0000091, SIGFPE, _FPE_OVERFLOW},
        {0xC0000092, SIGFPE, _FPE_STACKOVERFLOW},
        {0xC0000093, SIGFPE, _FPE_UNDERFLOW},
    };
    struct thread_data *thread = thread_data();
    if (code == CPP_EXCEPTION && thread->on_terminate) terminate();
    for (size_t i = 0; i < COUNT(faults); i++) {
        signal_handler *slot = handler_slot(faults[i].number), handler = *slot;
        if (faults[i].code != code || handler == SIG_DFL) continue;
        if (handler != SIG_IGN) {
            void *outer = thread->fault_pointers;
            thread->fault_pointers = pointers, thread->fpe_code = faults[i].detail, *slot = SIG_DFL;
            handler(faults[i].number, faults[i].detail);
            thread->fault_pointers = outer;
        }
        return EXCEPTION_CONTINUE_EXECUTION;
    }
    return EXCEPTION_CONTINUE_SEARCH;
}
ALSO(_seh_filter_exe, _XcptFilter);

EXPORT int __CppXcptFilter(DWORD code, struct exception_pointers *pointers) {
    return code == CPP_EXCEPTION ? _XcptFilter(code, pointers) : EXCEPTION_CONTINUE_SEARCH;
}
ALSO(_seh_filter_dll, __CppXcptFilter);

_Noreturn void stack_is_unbalanced(void) {
    report("\nESP was not preserved across a call: a function was declared with the wrong calling convention.\n");
    abort();
}

/* What the start-up code of one Visual C++ version or another takes from its runtime instead of kernel32. */

void *WINAPI EncodePointer(void *), *WINAPI DecodePointer(void *), *WINAPI SetUnhandledExceptionFilter(void *);
int WINAPI UnhandledExceptionFilter(struct exception_pointers *);
BOOL WINAPI InitializeCriticalSectionAndSpinCount(CRITICAL_SECTION *, DWORD);

EXPORT void *_encode_pointer(void *pointer) { return EncodePointer(pointer); }
EXPORT void *_decode_pointer(void *pointer) { return DecodePointer(pointer); }
EXPORT void *_encoded_null(void) { return EncodePointer(NULL); }
EXPORT void __crtSetUnhandledExceptionFilter(void *filter) { SetUnhandledExceptionFilter(filter); }
EXPORT void __crtTerminateProcess(unsigned code) { TerminateProcess(CURRENT_PROCESS, code); }
EXPORT void __crtSleep(DWORD milliseconds) { Sleep(milliseconds); }

EXPORT int __crtUnhandledException(struct exception_pointers *pointers) {
    SetUnhandledExceptionFilter(NULL);
    return UnhandledExceptionFilter(pointers);
}

EXPORT BOOL __vcrt_InitializeCriticalSectionEx(CRITICAL_SECTION *section, DWORD spins, DWORD flags) {
    return InitializeCriticalSectionAndSpinCount(section, spins);
}
ALSO(__crtInitializeCriticalSectionEx, __vcrt_InitializeCriticalSectionEx);

EXPORT int __crtGetShowWindowMode(void) {
    enum { STARTF_USESHOWWINDOW = 1, SW_SHOWDEFAULT = 10 };
    STARTUPINFO startup;
    GetStartupInfoW(&startup);
    return startup.dwFlags & STARTF_USESHOWWINDOW ? startup.wShowWindow : SW_SHOWDEFAULT;
}

static void (*on_buffer_overrun)(int, void *);
EXPORT void *_set_security_error_handler(void *handler) {
    return __atomic_exchange_n(&on_buffer_overrun, handler, __ATOMIC_RELAXED);
}

EXPORT void __security_error_handler(int code, void *data) {
    if (on_buffer_overrun) on_buffer_overrun(code, data);
    else report("\nBuffer overrun detected!\n");
    _exit(3);
}
