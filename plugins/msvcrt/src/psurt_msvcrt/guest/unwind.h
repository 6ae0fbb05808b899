/* Structured exceptions, as the C and C++ frame handlers see them. */
#pragma once
#include "crt.h"

enum { EXCEPTION_NONCONTINUABLE = 1, EXCEPTION_UNWIND = 6 };
enum { ExceptionContinueExecution, ExceptionContinueSearch };
enum { EXCEPTION_CONTINUE_EXECUTION = -1, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_EXECUTE_HANDLER };
#define CPP_EXCEPTION 0xE06D7363
#define STATUS_LONGJUMP 0x80000026

struct exception_record {
    DWORD code, flags;
    struct exception_record *nested;
    void *address;
    DWORD count;
    union {
        DWORD parameters[15];
        struct { DWORD magic; void *object; const struct throw_info *thrown; };
    };
};

struct exception_pointers { struct exception_record *record; void *context; };

/* A link in the chain at fs:[0]. */
struct registration { struct registration *next; void *handler; };
#define CHAIN (*(struct registration *volatile __seg_fs *)TEB_EXCEPTION_LIST)
#define END_OF_CHAIN ((struct registration *)-1)

INLINE void push_frame(struct registration *frame, void *handler) {
    *frame = (struct registration){CHAIN, handler};
    __asm__ volatile("" ::: "memory");
    CHAIN = frame;
}

INLINE void pop_frame(struct registration *frame) { CHAIN = frame->next; }

struct jump_buffer {
    DWORD ebp, ebx, edi, esi, esp, eip;
    void *frame;
    int try_level;
    DWORD cookie;
    void(WINAPI *unwind)(struct jump_buffer *);
    void *data[6];
};

/* In frames.S. A funclet is a part of a function that runs with that function's EBP. */
void *call_funclet(void *funclet, void *ebp);
_Noreturn void jump_into(void *target, void *ebp, void *esp);
void unwind_chain(void *frame, struct exception_record *);

void WINAPI RaiseException(DWORD, DWORD, DWORD, const void *);

INLINE int is_cpp_exception(const struct exception_record *record) {
    return record->code == CPP_EXCEPTION && record->count >= 3;
}
void __DestructExceptionObject(struct exception_record *);
