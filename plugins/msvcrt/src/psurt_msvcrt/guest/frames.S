/* What exception handling and setjmp need that C cannot express. */
#include <psurt_guest.h>
    .intel_syntax noprefix
    .text

.macro SAVE_REGISTERS
    push ebp
    push ebx
    push esi
    push edi
.endm

.macro RESTORE_AND_RETURN
    pop edi
    pop esi
    pop ebx
    pop ebp
    ret
.endm

    .globl _call_funclet
_call_funclet:
    SAVE_REGISTERS
    mov ebp, [esp + 24]
    call [esp + 20]
    RESTORE_AND_RETURN

    .globl _jump_into
_jump_into:
    mov eax, [esp + 4]
    mov ebp, [esp + 8]
    mov esp, [esp + 12]
    jmp eax

/* RtlUnwind keeps no register. */
    .globl _unwind_chain
_unwind_chain:
    SAVE_REGISTERS
    push 0
    push [esp + 28]
    push offset 1f
    push [esp + 32]
    call _RtlUnwind@16
1:  RESTORE_AND_RETURN

/* The compiler's thunk leaves the function's tables in EAX. */
EXPORTED __CxxFrameHandler
EXPORTED __CxxFrameHandler2
EXPORTED __CxxFrameHandler3
    cld
    push eax
    push [esp + 16]
    push [esp + 16]
    push [esp + 16]
    call _handle_cpp_frame
    add esp, 16
    ret

/* Builds its caller's C++ exception frame, with the handler in EAX. */
EXPORTED _EH_prolog
    push -1
    push eax
    push dword ptr fs:[0]
    mov fs:[0], esp
    mov eax, [esp + 12]
    mov [esp + 12], ebp
    lea ebp, [esp + 12]
    push eax
    ret

.macro SAVE_JUMP_REGISTERS
    mov edx, [esp + 4]
    mov [edx], ebp
    mov [edx + 4], ebx
    mov [edx + 8], edi
    mov [edx + 12], esi
    mov [edx + 16], esp
    mov eax, [esp]
    mov [edx + 20], eax
.endm

EXPORTED _setjmp
EXPORTED setjmp
EXPORTED __intrinsic_setjmp
    SAVE_JUMP_REGISTERS
    jmp _finish_setjmp

EXPORTED _setjmp3
    SAVE_JUMP_REGISTERS
    jmp _finish_setjmp3

    .globl _resume_jump
_resume_jump:
    mov edx, [esp + 4]
    mov eax, [esp + 8]
    mov ebp, [edx]
    mov ebx, [edx + 4]
    mov edi, [edx + 8]
    mov esi, [edx + 12]
    mov esp, [edx + 16]
    add esp, 4
    jmp [edx + 20]

/* Debug builds call this after comparing ESP with what it should be, and every register must survive. */
EXPORTED _chkesp
    jnz _stack_is_unbalanced
    ret

/* A method that takes `this` and up to two more words. It survives either count of them being popped. */
    .globl _call_method
_call_method:
    push ebp
    mov ebp, esp
    push [ebp + 20]
    push [ebp + 16]
    mov ecx, [ebp + 12]
    call [ebp + 8]
    leave
    ret
