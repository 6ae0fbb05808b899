/* For a plugin's guest code, which runs inside the engine. See docs/plugins.md. */
#pragma once

/* Exports a function or variable from the plugin's DLL. */
#define EXPORT __declspec(dllexport)

#ifdef __ASSEMBLER__
/* Starts an exported routine. It is for those that C cannot express, and is never wrapped or traced. */
.macro EXPORTED name
    .section .drectve
    .ascii " -export:\name"
    .text
    .globl _\name
_\name:
.endm
#else

enum {
    TEB_EXCEPTION_LIST = 0x00,
    TEB_STACK_BASE = 0x04,
    TEB_STACK_LIMIT = 0x08,
    TEB_SELF = 0x18,
    TEB_PROCESS_ID = 0x20,
    TEB_THREAD_ID = 0x24,
    TEB_PEB = 0x30,
    TEB_LAST_ERROR = 0x34,
    TEB_TLS_SLOTS = 0xE10,
    TEB_TLS_EXPANSION = 0xF94,
};

/* A word of the running thread's environment block, to read or assign. */
#define TEB_WORD(offset) (*(volatile unsigned __seg_fs *)(offset))

#endif
