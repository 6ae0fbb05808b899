/* The tables that Visual C++ emits to describe types. */
#pragma once
#include "unwind.h"

struct type_info { void *vtable; char *readable; char name[32]; }; /* the name is as long as it needs to be */

/* Where a base class lies in an object. `table` is negative unless the base is virtual. */
struct placement { int offset, table, table_entry; };

enum { IS_SIMPLE = 1, BY_REFERENCE_ONLY = 2, HAS_VIRTUAL_BASE = 4 };
struct catchable { DWORD properties; const struct type_info *type; struct placement place; size_t size; void *copy; };
struct catchables { int count; const struct catchable *each[3]; };
struct throw_info { DWORD qualifiers; void *destructor, *compatibility; const struct catchables *types; };

enum { BASE_NOT_VISIBLE = 1, BASE_AMBIGUOUS = 2 };
/* A hierarchy lists the class itself, and each base before the `contained` ones that it derives from. */
struct base_class { const struct type_info *type; int contained; struct placement place; DWORD attributes; };
struct hierarchy { DWORD signature, attributes; int count; const struct base_class *const *bases; };
/* The word before a vtable points to one. */
struct locator {
    DWORD signature;
    int offset, displacement_at;
    const struct type_info *type;
    const struct hierarchy *hierarchy;
};

INLINE int same_type(const struct type_info *a, const struct type_info *b) {
    return a == b || !strcmp(a->name, b->name);
}
void *__AdjustPointer(void *object, const struct placement *);
_Noreturn void WINAPI _CxxThrowException(void *object, const struct throw_info *);
void call_method(void *method, void *this, const void *first, int second);

enum standard_exception { EXCEPTION, BAD_CAST, BAD_TYPEID, NON_RTTI_OBJECT, BAD_ALLOC };
_Noreturn void throw_standard(enum standard_exception, const char *message);

/* A method is exported from assembly, since a trace would call it as cdecl. See names.py for its real names. */
#define THISCALL __attribute__((thiscall))
#define METHOD(type, name) \
    ALSO(cpp_##name, name); \
    THISCALL type name
