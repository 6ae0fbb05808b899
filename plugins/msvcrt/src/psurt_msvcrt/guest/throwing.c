/* Visual C++'s throw and catch. */
#include "cpp.h"

enum { MAGIC = 0x19930520, MAGIC_WITH_FLAGS = 0x19930522, MAGIC_BITS = 0x1FFFFFFF, SYNCHRONOUS = 1, NOEXCEPT = 4 };
enum { QUALIFIERS = 7, BY_REFERENCE = 8, CPP_ONLY = 0x40, STATUS_BREAKPOINT = 0x80000003 };

struct catch_clause { DWORD adjectives; const struct type_info *type; int variable; void *funclet; };
/* States from `first` to `last` are in the try block, and those after it up to `last_in_catch` in its catch blocks. */
struct try_block { int first, last, last_in_catch, count; const struct catch_clause *clauses; };
struct function_info {
    DWORD magic;
    int states;
    const struct { int outer; void *cleanup; } *unwinding;
    int try_count;
    const struct try_block *tries;
    DWORD unused[3], flags;
};

/* Below it lies the saved ESP, and above it is what EBP points to. */
struct cpp_frame { struct registration link; int state; };

/* On the chain while a catch block runs. */
struct catch_frame {
    struct registration link;
    struct catch_frame *outer;
    struct cpp_frame *frame;
    const struct function_info *function;
    const struct try_block *block;
    struct exception_record *record, *outer_record;
    void *outer_context, *saved_esp;
    int rethrown;
};

EXPORT _Noreturn void terminate(void) {
    if (thread_data()->on_terminate) thread_data()->on_terminate();
    abort();
}
ALSO(__std_terminate, terminate);

EXPORT _Noreturn void unexpected(void) {
    if (thread_data()->on_unexpected) thread_data()->on_unexpected();
    terminate();
}

#define SWAP_HANDLER(field, handler) __atomic_exchange_n(&thread_data()->field, handler, __ATOMIC_RELAXED)
EXPORT void *set_terminate(void *handler) { return SWAP_HANDLER(on_terminate, handler); }
EXPORT void *set_unexpected(void *handler) { return SWAP_HANDLER(on_unexpected, handler); }
EXPORT void *_set_se_translator(void *handler) { return SWAP_HANDLER(translator, handler); }
EXPORT void *_get_terminate(void) { return thread_data()->on_terminate; }
EXPORT void *_get_unexpected(void) { return thread_data()->on_unexpected; }
EXPORT int __uncaught_exceptions(void) { return thread_data()->uncaught; }
EXPORT int __uncaught_exception(void) { return thread_data()->uncaught > 0; }
EXPORT int *__processing_throw(void) { return &thread_data()->uncaught; }
EXPORT void *__current_exception(void) { return &thread_data()->exception; }
EXPORT void *__current_exception_context(void) { return &thread_data()->exception_context; }

/* With no object, it is `throw;`. */
EXPORT _Noreturn void WINAPI _CxxThrowException(void *object, const struct throw_info *thrown) {
    const struct exception_record *current = thread_data()->exception;
    if (!thrown && current)
        RaiseException(current->code, EXCEPTION_NONCONTINUABLE, current->count, current->parameters);
    else RaiseException(CPP_EXCEPTION, EXCEPTION_NONCONTINUABLE, 3, (const void *[]){(void *)MAGIC, object, thrown});
    terminate();
}

EXPORT void *__AdjustPointer(void *object, const struct placement *place) {
    char *base = (char *)object + place->offset;
    if (place->table < 0) return base;
    return base + place->table + *(int *)(*(char **)((char *)object + place->table) + place->table_entry);
}

/* Guards code that must not throw: destructors during unwinding, and the copying of an exception. */
static int forbid_throwing(struct exception_record *record) {
    if (record->code == CPP_EXCEPTION && !(record->flags & EXCEPTION_UNWIND)) terminate();
    return ExceptionContinueSearch;
}

EXPORT void __DestructExceptionObject(struct exception_record *record) {
    if (!record || !is_cpp_exception(record) || !record->thrown || !record->thrown->destructor) return;
    struct registration guard;
    push_frame(&guard, forbid_throwing);
    call_method(record->thrown->destructor, record->object, NULL, 0);
    pop_frame(&guard);
}

/* The compiler stores only the low byte of the state where that is enough. */
static int state_of(const struct cpp_frame *frame, const struct function_info *function) {
    return function->states <= 128 ? (signed char)frame->state : frame->state;
}

static void destroy_locals(struct cpp_frame *frame, const struct function_info *function, int stop) {
    struct thread_data *thread = thread_data();
    struct registration guard;
    push_frame(&guard, forbid_throwing);
    thread->uncaught++;
    for (int state; (state = state_of(frame, function)) > stop && state < function->states;) {
        frame->state = function->unwinding[state].outer;
        if (function->unwinding[state].cleanup) call_funclet(function->unwinding[state].cleanup, frame + 1);
    }
    thread->uncaught--;
    pop_frame(&guard);
}

INLINE int catches_all(const struct catch_clause *clause) { return !clause->type || !clause->type->name[0]; }

static const struct catchable *matching_type(const struct catch_clause *clause, const struct throw_info *thrown) {
    if (thrown->qualifiers & QUALIFIERS & ~clause->adjectives) return NULL;
    const struct catchable *const *types = thrown->types->each;
    for (int i = 0; i < thrown->types->count; i++)
        if (same_type(types[i]->type, clause->type) &&
            (!(types[i]->properties & BY_REFERENCE_ONLY) || clause->adjectives & BY_REFERENCE))
            return types[i];
    return NULL;
}

static void initialise_variable(void **variable, const struct catch_clause *clause, const struct catchable *type,
                                void *object) {
    struct registration guard;
    push_frame(&guard, forbid_throwing);
    if (clause->adjectives & BY_REFERENCE) {
        *variable = __AdjustPointer(object, &type->place);
    } else if (type->properties & IS_SIMPLE) {
        memmove(variable, object, type->size);
        if (type->size == sizeof(void *) && *variable) *variable = __AdjustPointer(*variable, &type->place);
    } else if (type->copy) { /* a class with a virtual base takes a flag that says to copy that too */
        call_method(type->copy, variable, __AdjustPointer(object, &type->place), 1);
    } else {
        memmove(variable, __AdjustPointer(object, &type->place), type->size);
    }
    pop_frame(&guard);
}

static int same_object(const struct exception_record *a, const struct exception_record *b) {
    return is_cpp_exception(a) && is_cpp_exception(b) && a->object == b->object;
}

/* The exception dies with the last catch block that has it, unless that threw it on. */
static void leave_catch(struct catch_frame *catch) {
    struct thread_data *thread = thread_data();
    ((void **)catch->frame)[-1] = catch->saved_esp;
    thread->catches = catch->outer, thread->exception = catch->outer_record,
    thread->exception_context = catch->outer_context;
    for (struct catch_frame *outer = catch->outer; outer; outer = outer->outer)
        if (same_object(outer->record, catch->record)) return;
    if (!catch->rethrown) __DestructExceptionObject(catch->record);
}

static void find_catch(struct exception_record *, void *, struct cpp_frame *, const struct function_info *,
                       struct catch_frame *);

static int handle_catch_frame(struct exception_record *record, struct catch_frame *catch, void *context) {
    if (record->flags & EXCEPTION_UNWIND) {
        destroy_locals(catch->frame, catch->function, catch->block->last);
        leave_catch(catch);
    } else {
        catch->rethrown = same_object(record, catch->record);
        find_catch(record, context, catch->frame, catch->function, catch);
    }
    return ExceptionContinueSearch;
}

static _Noreturn void run_catch(struct catch_frame catch, void *funclet, void *context) {
    struct thread_data *thread = thread_data();
    catch.outer = thread->catches, catch.outer_record = thread->exception,
    catch.outer_context = thread->exception_context;
    catch.saved_esp = ((void **)catch.frame)[-1];
    thread->catches = &catch, thread->exception = catch.record, thread->exception_context = context;
    catch.frame->state = catch.block->last + 1;
    push_frame(&catch.link, handle_catch_frame);
    void *continuation = call_funclet(funclet, catch.frame + 1);
    pop_frame(&catch.link);
    catch.rethrown = 0;
    leave_catch(&catch);
    jump_into(continuation, catch.frame + 1, catch.saved_esp);
}

INLINE DWORD flags_of(const struct function_info *function) {
    return (function->magic & MAGIC_BITS) >= MAGIC_WITH_FLAGS ? function->flags : 0;
}

/* Returns if nothing catches it. For `inside`, only the try blocks within that catch block count. */
static void find_catch(struct exception_record *record, void *context, struct cpp_frame *frame,
                       const struct function_info *function, struct catch_frame *inside) {
    int is_cpp = is_cpp_exception(record), state = state_of(frame, function);
    if (is_cpp ? !record->thrown : flags_of(function) & SYNCHRONOUS || record->code == STATUS_BREAKPOINT) return;
    if (!is_cpp && function->try_count && thread_data()->translator)
        thread_data()->translator(record->code, &(struct exception_pointers){record, context});
    for (const struct try_block *block = function->tries; block < function->tries + function->try_count; block++) {
        if (state < block->first || state > block->last) continue;
        if (inside && (block->first <= inside->block->last || block->last > inside->block->last_in_catch)) continue;
        for (const struct catch_clause *clause = block->clauses; clause < block->clauses + block->count; clause++) {
            const struct catchable *type =
                is_cpp && !catches_all(clause) ? matching_type(clause, record->thrown) : NULL;
            if (!type && !(catches_all(clause) && (is_cpp || !(clause->adjectives & CPP_ONLY)))) continue;
            struct exception_record kept = *record;
            if (type && clause->variable)
                initialise_variable((void **)((char *)(frame + 1) + clause->variable), clause, type, record->object);
            unwind_chain(inside ? &inside->link : &frame->link, record);
            destroy_locals(frame, function, block->first);
            run_catch((struct catch_frame){.frame = frame, .function = function, .block = block, .record = &kept},
                      clause->funclet, context);
        }
    }
}

int handle_cpp_frame(struct exception_record *record, struct cpp_frame *frame, void *context,
                     const struct function_info *function) {
    /* Code built with /EHs takes no part in structured exceptions: not even its destructors run. */
    if (flags_of(function) & SYNCHRONOUS && record->code != CPP_EXCEPTION && record->code != STATUS_LONGJUMP)
        return ExceptionContinueSearch;
    if (record->flags & EXCEPTION_UNWIND) return destroy_locals(frame, function, -1), ExceptionContinueSearch;
    find_catch(record, context, frame, function, NULL);
    if (is_cpp_exception(record) && flags_of(function) & NOEXCEPT) terminate();
    return ExceptionContinueSearch;
}

EXPORT void WINAPI __CxxLongjmpUnwind(struct jump_buffer *buffer) {
    destroy_locals(buffer->frame, buffer->data[0], buffer->try_level);
}

EXPORT int _is_exception_typeof(const struct type_info *type, struct exception_pointers *pointers) {
    struct catch_clause clause = {QUALIFIERS | BY_REFERENCE, type};
    return is_cpp_exception(pointers->record) && pointers->record->thrown &&
           matching_type(&clause, pointers->record->thrown);
}
