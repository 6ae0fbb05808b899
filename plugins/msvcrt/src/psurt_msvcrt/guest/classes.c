/* type_info, typeid and dynamic_cast; the standard exception classes; operator new and delete. */
#include "cpp.h"

BOOL WINAPI IsBadReadPtr(const void *, size_t);
char *host_readable_type_name(const char *decorated);
char *_strdup(const char *);
int _callnewh(size_t);

enum { DELETE_TOO = 1, WHOLE_ARRAY = 2 };

/* What a virtual destructor does. An array has its count in the word before it. */
static void *destroy(void *this, int flags, size_t size, THISCALL void (*destructor)(void *)) {
    size_t *start = flags & WHOLE_ARRAY ? (size_t *)this - 1 : this;
    for (size_t count = flags & WHOLE_ARRAY ? *start : 1; count--;) destructor((char *)this + count * size);
    if (flags & DELETE_TOO) free(start);
    return start;
}

/* From Visual C++ 2015 on, type_info is inline code that passes the part after the vtable pointer. */
INLINE struct type_info *whole(void *data) { return (struct type_info *)((void **)data - 1); }

METHOD(const char *, type_name)(struct type_info *this) {
    return this->readable ?: (this->readable = host_readable_type_name(this->name));
}
METHOD(const char *, type_name_in_list)(struct type_info *this, void *list) { return type_name(this); }
METHOD(const char *, type_raw_name)(struct type_info *this) { return this->name; }
METHOD(int, type_equals)(struct type_info *this, struct type_info *other) { return same_type(this, other); }
METHOD(int, type_differs)(struct type_info *this, struct type_info *other) { return !same_type(this, other); }
METHOD(int, type_before)(struct type_info *this, struct type_info *other) {
    return strcmp(this->name, other->name) < 0;
}
METHOD(void, type_destroy)(void *this) { ((struct type_info *)this)->readable = NULL; }
static THISCALL void *type_delete(void *this, int flags) { return destroy(this, flags, 12, type_destroy); }

EXPORT const char *__std_type_info_name(void *data, void *list) { return type_name(whole(data)); }
EXPORT int __std_type_info_compare(void *left, void *right) { return strcmp(whole(left)->name, whole(right)->name); }

EXPORT size_t __std_type_info_hash(void *data) { /* FNV-1a, without the leading dot */
    size_t hash = 2166136261;
    for (const byte *at = (const byte *)whole(data)->name + 1; *at; at++) hash = (hash ^ *at) * 16777619;
    return hash;
}

static const struct locator *locator_of(void *object) { return (*(const struct locator ***)object)[-1]; }

static void *checked_for_rtti(void *object) {
    if (IsBadReadPtr(object, 4) || IsBadReadPtr(*(void ***)object - 1, 4) ||
        IsBadReadPtr(locator_of(object), sizeof(struct locator)))
        throw_standard(NON_RTTI_OBJECT, "Access violation - no RTTI data!");
    return object;
}

/* Checking costs calls to the host, so a vtable that has passed is remembered. */
static const struct locator *checked_locator(void *object) {
    static void *passed[256];
    void *vtable = *(void **)object, **slot = &passed[(size_t)vtable / 4 % COUNT(passed)];
    if (*slot != vtable || !vtable) *slot = *(void **)checked_for_rtti(object);
    return locator_of(object);
}

EXPORT const struct type_info *__RTtypeid(void *object) {
    if (!object) throw_standard(BAD_TYPEID, "Attempted a typeid of NULL pointer!");
    return checked_locator(object)->type;
}

EXPORT void *__RTCastToVoid(void *object) {
    if (!object) return NULL;
    const struct locator *locator = checked_locator(object);
    char *complete = (char *)object - locator->offset;
    return locator->displacement_at ? complete - *(int *)((char *)object - locator->displacement_at) : complete;
}

/* A cast goes down to the target that the source is part of, or else across to the only visible one. */
EXPORT void *__RTDynamicCast(void *object, int vtable_offset, const struct type_info *source,
                             const struct type_info *target, int is_reference) {
    if (!object) return NULL;
    void *complete = __RTCastToVoid(object), *across = NULL;
    const struct hierarchy *hierarchy = locator_of(object)->hierarchy;
    for (int i = 0; i < hierarchy->count; i++) {
        const struct base_class *base = hierarchy->bases[i];
        if (!same_type(base->type, target)) continue;
        void *candidate = __AdjustPointer(complete, &base->place);
        if (!(base->attributes & (BASE_NOT_VISIBLE | BASE_AMBIGUOUS))) across = candidate;
        for (int j = i + 1; j <= i + base->contained && !across; j++)
            if (same_type(hierarchy->bases[j]->type, source) &&
                __AdjustPointer(complete, &hierarchy->bases[j]->place) == (char *)object - vtable_offset)
                return candidate;
        if (across) return across;
    }
    if (is_reference) throw_standard(BAD_CAST, "Bad dynamic_cast!");
    return NULL;
}

struct message { const char *text; byte owned; };
struct exception { void *vtable; struct message message; };

EXPORT void __std_exception_copy(const struct message *from, struct message *to) {
    *to = from->owned && from->text ? (struct message){_strdup(from->text), 1} : (struct message){from->text};
}

EXPORT void __std_exception_destroy(struct message *message) {
    if (message->owned) free((char *)message->text);
    *message = (struct message){};
}

METHOD(const char *, exception_what)(struct exception *this) { return this->message.text ?: "Unknown exception"; }
METHOD(void, exception_destroy)(void *this) { __std_exception_destroy(&((struct exception *)this)->message); }
static THISCALL void *exception_delete(void *this, int flags) {
    return destroy(this, flags, sizeof(struct exception), exception_destroy);
}

METHOD(void *, exception_assign)(struct exception *this, const struct exception *other) {
    if (this != other) exception_destroy(this), __std_exception_copy(&other->message, &this->message);
    return this;
}

struct vtable { const struct locator *locator; void *methods[2]; };
struct class {
    struct vtable vtable;
    struct type_info type;
    struct locator locator;
    struct hierarchy hierarchy;
    struct base_class as_base;
    const struct base_class *bases[3];
    struct catchable as_caught;
    struct catchables catchables;
    struct throw_info thrown;
};

struct vtable type_vtable = {NULL, {type_delete}};

static void *construct(struct exception *this, struct class *class, struct message message) {
    this->vtable = class->vtable.methods;
    __std_exception_copy(&message, &this->message);
    return this;
}

#define EXPORT_VTABLE(name, symbol) \
    __asm__(".section .drectve\n.ascii \" -export:cpp_" #name "_vtable\"\n.text\n.globl _cpp_" #name "_vtable\n" \
            ".set _cpp_" #name "_vtable, _" #symbol " + 4")
#define BASE_OF(name) &name##_class.as_base,
#define CAUGHT_AS(name) &name##_class.as_caught,
/* `LINEAGE` applies a macro to the class and to each of its bases. */
#define CLASS(name, default_text, depth, LINEAGE) \
    extern struct class name##_class; \
    METHOD(void *, name##_default)(struct exception *this) { \
        return construct(this, &name##_class, (struct message){default_text}); \
    } \
    METHOD(void *, name##_from_text)(struct exception *this, const char *text) { \
        return construct(this, &name##_class, (struct message){text, 1}); \
    } \
    METHOD(void *, name##_from_reference)(struct exception *this, const char **text) { \
        return name##_from_text(this, *text); \
    } \
    METHOD(void *, name##_copy)(struct exception *this, const struct exception *other) { \
        return construct(this, &name##_class, other->message); \
    } \
    struct class name##_class = { \
        {&name##_class.locator, {exception_delete, exception_what}}, \
        {type_vtable.methods, NULL, ".?AV" #name "@std@@"}, \
        {0, 0, 0, &name##_class.type, &name##_class.hierarchy}, \
        {0, 0, depth, name##_class.bases}, \
        {&name##_class.type, depth - 1, {0, -1}}, \
        {LINEAGE(BASE_OF)}, \
        {0, &name##_class.type, {0, -1}, sizeof(struct exception), name##_copy}, \
        {depth, {LINEAGE(CAUGHT_AS)}}, \
        {0, exception_destroy, NULL, &name##_class.catchables}, \
    }; \
    EXPORT_VTABLE(name, name##_class)

#define EXCEPTION_LINEAGE(each) each(exception)
#define BAD_CAST_LINEAGE(each) each(bad_cast) each(exception)
#define BAD_TYPEID_LINEAGE(each) each(bad_typeid) each(exception)
#define NON_RTTI_LINEAGE(each) each(__non_rtti_object) BAD_TYPEID_LINEAGE(each)
#define BAD_ALLOC_LINEAGE(each) each(bad_alloc) each(exception)
CLASS(exception, NULL, 1, EXCEPTION_LINEAGE);
CLASS(bad_cast, "bad cast", 2, BAD_CAST_LINEAGE);
CLASS(bad_typeid, "bad typeid", 2, BAD_TYPEID_LINEAGE);
CLASS(__non_rtti_object, NULL, 3, NON_RTTI_LINEAGE);
CLASS(bad_alloc, "bad allocation", 2, BAD_ALLOC_LINEAGE);
EXPORT_VTABLE(type, type_vtable);

METHOD(void *, exception_from_constant)(struct exception *this, const char **text, int unused) {
    return construct(this, &exception_class, (struct message){*text});
}

static struct class *const classes[] = {
    &exception_class, &bad_cast_class, &bad_typeid_class, &__non_rtti_object_class, &bad_alloc_class,
};

/* Before Visual C++ 2005 these classes were outside namespace std. */
void attach_classes(void) {
    for (size_t i = 0; crt_version < 80 && i < BAD_ALLOC; i++) memcpy(strchr(classes[i]->type.name, '@'), "@@", 3);
}

_Noreturn void throw_standard(enum standard_exception kind, const char *message) {
    struct exception object;
    _CxxThrowException(construct(&object, classes[kind], (struct message){message}), &classes[kind]->thrown);
}

/* Before Visual C++ 2005 it returns null instead of throwing. */
EXPORT void *cpp_new(size_t size) {
    void *block;
    while (!(block = malloc(size)) && _callnewh(size)) {}
    if (!block && crt_version >= 80) throw_standard(BAD_ALLOC, "bad allocation");
    return block;
}
