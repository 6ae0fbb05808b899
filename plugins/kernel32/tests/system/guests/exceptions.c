#include "common.h"

#include <setjmp.h>

typedef struct Frame {
    struct Frame *next;
    void *handler;
    void *landing[5];
} Frame;

#define TIB ((NT_TIB *)NtCurrentTeb())
#define LINK(frame, function)                                                                                          \
    ((frame).next = (Frame *)TIB->ExceptionList, (frame).handler = function, TIB->ExceptionList = (void *)&(frame),    \
     barrier())
#define UNLINK(frame) (barrier(), TIB->ExceptionList = (void *)(frame).next)

static EXCEPTION_RECORD seen, seen_cause;
static CONTEXT seen_context;
static char order[32];
static int skip;

static void barrier(void) { __asm__ volatile("" ::: "memory"); }
static void note(char letter) { order[strlen(order)] = letter; }

/* RtlUnwind may change any register. */
static __attribute__((noinline)) void unwind_to(Frame *frame, EXCEPTION_RECORD *record) {
    __asm__ volatile("push %%ebp; push $0; push %1; push $1f; push %0; call _RtlUnwind@16; 1: pop %%ebp"
                     : "+a"(frame), "+c"(record) : : "ebx", "edx", "esi", "edi", "memory");
}

/* Acts as __except(EXCEPTION_EXECUTE_HANDLER). */
static int catch_all(EXCEPTION_RECORD *record, Frame *frame, CONTEXT *context, void *dispatcher) {
    if (record->ExceptionFlags & EXCEPTION_UNWINDING) return ExceptionContinueSearch;
    seen = *record, seen_context = *context;
    if (record->ExceptionRecord) seen_cause = *record->ExceptionRecord;
    unwind_to(frame, record);
    __builtin_longjmp(frame->landing, 1);
}

static __attribute__((noinline)) DWORD code_of(void (*body)(void)) {
    Frame frame;
    memset(&seen, 0, sizeof seen);
    LINK(frame, catch_all);
    if (!__builtin_setjmp(frame.landing)) body();
    CHECK_EQ(TIB->ExceptionList, &frame);
    UNLINK(frame);
    return seen.ExceptionCode;
}

static volatile int zero, *volatile nowhere = (int *)0x124;
static void write_nowhere(void) { *nowhere = 1; }
static void read_nowhere(void) { zero = *nowhere; }
static void call_nowhere(void) { ((void (*)(void))nowhere)(), barrier(); }
static void divide(void) { zero = 100 / zero; }
static void halt(void) { __asm__ volatile("hlt"); }
static void undefined(void) { __asm__ volatile("ud2"); }
static void breakpoint(void) { DebugBreak(), barrier(); }
static void pass_bad_pointer(void) { GetSystemTime((SYSTEMTIME *)nowhere); }
static void exhaust_heap(void) { HeapAlloc(GetProcessHeap(), HEAP_GENERATE_EXCEPTIONS, 0x7FF00000); }
static void raise_three(void) { RaiseException(0xE0000001, 0, 3, (ULONG_PTR[]){4, 5, 6}), barrier(); }

static void kinds(void) {
    for (int n = 0; n < 100; n++) code_of(write_nowhere);
    CHECK_EQ(code_of(write_nowhere), EXCEPTION_ACCESS_VIOLATION);
    CHECK(seen.NumberParameters == 2 && seen.ExceptionInformation[0] == 1 && seen.ExceptionInformation[1] == 0x124);
    CHECK_EQ(seen.ExceptionAddress, seen_context.Eip);
    CHECK(code_of(read_nowhere) == EXCEPTION_ACCESS_VIOLATION && seen.ExceptionInformation[0] == 0);
    CHECK(code_of(call_nowhere) == EXCEPTION_ACCESS_VIOLATION && seen_context.Eip == 0x124);
    CHECK(code_of(pass_bad_pointer) == EXCEPTION_ACCESS_VIOLATION && seen.ExceptionInformation[0] == 1);
    CHECK_EQ(code_of(divide), EXCEPTION_INT_DIVIDE_BY_ZERO);
    CHECK_EQ(code_of(halt), EXCEPTION_PRIV_INSTRUCTION);
    CHECK_EQ(code_of(undefined), EXCEPTION_ILLEGAL_INSTRUCTION);
    CHECK(code_of(breakpoint) == EXCEPTION_BREAKPOINT && *(BYTE *)seen.ExceptionAddress == 0xCC);
    CHECK_EQ(code_of(exhaust_heap), STATUS_NO_MEMORY);
    CHECK(code_of(raise_three) == 0xE0000001 && seen.NumberParameters == 3 && seen.ExceptionInformation[2] == 6);
}

static int bystander(EXCEPTION_RECORD *record, Frame *frame, CONTEXT *context, void *dispatcher) {
    note(record->ExceptionFlags & EXCEPTION_UNWINDING     ? 'u'
         : record->ExceptionFlags & EXCEPTION_NESTED_CALL ? 'n'
                                                          : 's');
    return ExceptionContinueSearch;
}

static int always_continue(EXCEPTION_RECORD *record, Frame *frame, CONTEXT *context, void *dispatcher) {
    return record->ExceptionCode == 0xE0000002 ? ExceptionContinueExecution : ExceptionContinueSearch;
}

static int confused(EXCEPTION_RECORD *record, Frame *frame, CONTEXT *context, void *dispatcher) {
    return record->ExceptionCode == 0xE0000002 ? 9 : ExceptionContinueSearch;
}

static int faulty(EXCEPTION_RECORD *record, Frame *frame, CONTEXT *context, void *dispatcher) {
    if (record->ExceptionCode == 0xE0000002) write_nowhere();
    return bystander(record, frame, context, dispatcher);
}

static void *inner_handler;
static DWORD raised_flags;
static void raise_under_two_frames(void) {
    Frame frames[2];
    LINK(frames[1], bystander);
    LINK(frames[0], inner_handler);
    RaiseException(0xE0000002, raised_flags, 0, NULL);
    note('r');
    UNLINK(frames[1]);
}

static DWORD outcome(void *handler, DWORD flags) {
    memset(order, 0, sizeof order);
    inner_handler = handler, raised_flags = flags;
    return code_of(raise_under_two_frames);
}

static void dispositions(void) {
    CHECK_EQ(outcome(bystander, 0), 0xE0000002);
    CHECK_STR(order, "ssuu");
    CHECK_EQ(outcome(always_continue, 0), 0);
    CHECK_STR(order, "r");
    CHECK_EQ(outcome(always_continue, EXCEPTION_NONCONTINUABLE), EXCEPTION_NONCONTINUABLE_EXCEPTION);
    UNLESS_WINE("it does not chain the records") CHECK_EQ(seen_cause.ExceptionCode, 0xE0000002);
    CHECK_EQ(outcome(confused, 0), EXCEPTION_INVALID_DISPOSITION);
    CHECK_EQ(outcome(faulty, 0), EXCEPTION_ACCESS_VIOLATION);
    CHECK_STR(order, "nsuu");
}

static LONG WINAPI skip_instruction(EXCEPTION_POINTERS *pointers) {
    seen = *pointers->ExceptionRecord;
    pointers->ContextRecord->Eip += skip;
    if (skip) pointers->ContextRecord->Eax = pointers->ContextRecord->Esi + 1;
    note('k');
    return EXCEPTION_CONTINUE_EXECUTION;
}
static LONG WINAPI look_only(EXCEPTION_POINTERS *pointers) { return note('l'), EXCEPTION_CONTINUE_SEARCH; }

static int load_from_nowhere(void) {
    int result;
    skip = 2;
    __asm__ volatile("mov (%%ecx), %%eax" : "=a"(result) : "c"(0), "S"(41) : "memory");
    skip = 0;
    return result;
}

static DWORD WINAPI fault_in_thread(void *unused) { return load_from_nowhere(); }

static void continuing(void) {
    memset(order, 0, sizeof order);
    void *last = AddVectoredExceptionHandler(FALSE, skip_instruction),
         *first = AddVectoredExceptionHandler(TRUE, look_only);
    CHECK_EQ(load_from_nowhere(), 42);
    CHECK_STR(order, "lk");
    CHECK(RemoveVectoredExceptionHandler(first) && !RemoveVectoredExceptionHandler(first));

    volatile char *page = VirtualAlloc(NULL, 1, MEM_COMMIT, PAGE_READWRITE | PAGE_GUARD);
    page[5] = 9;
    barrier();
    CHECK(seen.ExceptionCode == STATUS_GUARD_PAGE_VIOLATION && seen.ExceptionInformation[1] == (DWORD)page + 5);
    CHECK_EQ(page[5], 9);
    CHECK_STR(order, "lkk");
    RemoveVectoredExceptionHandler(last);

    LPTOP_LEVEL_EXCEPTION_FILTER before = SetUnhandledExceptionFilter(skip_instruction);
    CHECK_EQ(join(spawn(fault_in_thread, NULL)), 42);
    CHECK_EQ(SetUnhandledExceptionFilter(before), skip_instruction);
}

static jmp_buf way_out;
static LONG WINAPI jump_out(EXCEPTION_POINTERS *pointers) { longjmp(way_out, 1); }

static DWORD WINAPI leave_the_filter_by_longjmp(void *unused) {
    volatile int times = 0;
    LPTOP_LEVEL_EXCEPTION_FILTER before = SetUnhandledExceptionFilter(jump_out);
    setjmp(way_out);
    if (times++ < 40) write_nowhere();
    SetUnhandledExceptionFilter(before);
    return times;
}

static int recurse(int depth) {
    volatile char filler[500] = {depth};
    return zero ? 0 : recurse(depth + 1) + filler[0];
}
static void overflow(void) { recurse(0); }

/* What Visual C++'s _resetstkoflw does. */
static void reset_stack_guard(void) {
    DWORD old;
    char *page = (char *)((DWORD)__builtin_frame_address(0) & ~0xFFF) - 0x4000;
    CHECK(VirtualAlloc(page, 0x2000, MEM_COMMIT, PAGE_READWRITE));
    CHECK(VirtualProtect(page, 0x2000, PAGE_READWRITE | PAGE_GUARD, &old));
}

static DWORD WINAPI overflow_repeatedly(void *unused) {
    CHECK_EQ(code_of(overflow), EXCEPTION_STACK_OVERFLOW);
    for (int n = 0; n < 3; n++) {
        reset_stack_guard();
        CHECK_EQ(code_of(overflow), EXCEPTION_STACK_OVERFLOW);
    }
    return 0;
}

static DWORD WINAPI overflow_with_a_guarantee(void *unused) {
    ULONG size = 0x20000;
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    CHECK(SetThreadStackGuarantee(&size) && code_of(overflow) == EXCEPTION_STACK_OVERFLOW);
    UNLESS_WINE("it only records the guarantee") CHECK(seen_context.Esp - low >= 0x20000);
    return 0;
}

static void *main_fiber;
static void WINAPI overflow_in_fiber(void *unused) { overflow_repeatedly(NULL), SwitchToFiber(main_fiber); }

static __attribute__((noinline, optimize("no-omit-frame-pointer"))) void capturing(void) {
    CONTEXT context;
    void *trace[2];
    RtlCaptureContext(&context);
    CHECK_EQ(context.Eip, __builtin_return_address(0));
    CHECK_EQ(context.Esp, (char *)__builtin_frame_address(0) + 8);
    UNLESS_WINE("its trace starts a frame late") {
        CHECK_EQ(RtlCaptureStackBackTrace(1, 1, trace, NULL), 1);
        CHECK_EQ(trace[0], __builtin_return_address(0));
    }
}

int main(void) {
    kinds();
    dispositions();
    continuing();
    CHECK_EQ(join(spawn(leave_the_filter_by_longjmp, NULL)), 41);
    join(spawn(overflow_repeatedly, NULL));
    join(spawn(overflow_with_a_guarantee, NULL));
    main_fiber = ConvertThreadToFiber(NULL);
    SwitchToFiber(CreateFiber(0, overflow_in_fiber, NULL));
    capturing();
    OutputDebugStringA("for a debugger\n");
    CHECK(!IsDebuggerPresent());
    SetErrorMode(SEM_NOOPENFILEERRORBOX);
    CHECK_EQ(GetErrorMode(), SEM_NOOPENFILEERRORBOX);
    return DONE();
}
