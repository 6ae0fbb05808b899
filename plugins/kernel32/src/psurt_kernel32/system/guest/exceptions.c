/* The handlers of the frames that dispatch.py links into a thread's chain. */
#include "kernel32.h"

enum { UNWINDING = 2 | 4 };
enum { CONTINUE_SEARCH = 1, NESTED_EXCEPTION, COLLIDED_UNWIND };

typedef struct {
    DWORD code, flags;
} Record;

typedef struct {
    void *next, *handler, *served; /* the frame whose handler is being called */
} Frame;

/* An exception was raised inside a handler. */
int while_dispatching(Record *record, Frame *frame, void *context, void **dispatcher) {
    if (record->flags & UNWINDING) return CONTINUE_SEARCH;
    *dispatcher = frame->served;
    return NESTED_EXCEPTION;
}

/* An unwind was started inside a handler that another unwind had called. */
int while_unwinding(Record *record, Frame *frame, void *context, void **dispatcher) {
    if (!(record->flags & UNWINDING)) return CONTINUE_SEARCH;
    *dispatcher = frame->served;
    return COLLIDED_UNWIND;
}

/* Programs that walk the chain expect it never to be empty. */
int outermost_handler(void) { return CONTINUE_SEARCH; }

void break_here(void) { __asm__ volatile("int3"); }
