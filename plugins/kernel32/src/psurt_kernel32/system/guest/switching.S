/* Where threads and fibers begin, and the switch between fibers. fibers.py lays out what it saves. */
#include <psurt_guest.h>

#define EXCEPTION_LIST 0x00
#define STACK_BASE 0x04
#define STACK_LIMIT 0x08
#define CURRENT_FIBER 0x10
#define STACK_ALLOCATION 0xE0C
#define FLS_DATA 0xFB4

/* Offsets in a fiber, whose first word is its parameter. */
#define SAVED_ESP 4
#define SAVED_EXCEPTION_LIST 8
#define SAVED_STACK_BASE 12
#define SAVED_STACK_LIMIT 16
#define SAVED_STACK_ALLOCATION 20
#define SAVED_FLS_DATA 24

    .text
/* The EIP of a thread that has not begun. It runs only if the program changes EIP and later restores it. */
    .globl _start_thread
_start_thread:
    push %ebx
    call *%eax
    push %eax
    call _ExitThread

/* A fiber's first switch returns here, with its routine in ESI and its parameter in EBX. */
    .globl _start_fiber
_start_fiber:
    push %ebx
    call *%esi
    push $0
    call _ExitThread

.macro EXCHANGE in_teb, in_fiber
    mov %fs:\in_teb, %eax
    mov %eax, \in_fiber(%edx)
    mov \in_fiber(%ecx), %eax
    mov %eax, %fs:\in_teb
.endm

EXPORTED SwitchToFiber
    mov 4(%esp), %ecx
    mov %fs:CURRENT_FIBER, %edx
    push %ebp
    push %ebx
    push %esi
    push %edi
    sub $8, %esp
    fnstcw (%esp)
    stmxcsr 4(%esp)
    mov %esp, SAVED_ESP(%edx)
    EXCHANGE EXCEPTION_LIST, SAVED_EXCEPTION_LIST
    EXCHANGE STACK_BASE, SAVED_STACK_BASE
    EXCHANGE STACK_LIMIT, SAVED_STACK_LIMIT
    EXCHANGE STACK_ALLOCATION, SAVED_STACK_ALLOCATION
    EXCHANGE FLS_DATA, SAVED_FLS_DATA
    mov %ecx, %fs:CURRENT_FIBER
    mov SAVED_ESP(%ecx), %esp
    testl $1, SAVED_FLS_DATA + 4(%ecx) /* FIBER_FLAG_FLOAT_SWITCH, in the flags that follow */
    jz 1f
    fldcw (%esp)
    ldmxcsr 4(%esp)
1:  add $8, %esp
    pop %edi
    pop %esi
    pop %ebx
    pop %ebp
    ret $4
