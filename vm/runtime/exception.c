#include "runtime/exception.h"

#include <string.h>

#include "runtime/above.h"
#include "runtime/call.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/object.h"

// Making an exception can fail with another, but not for ever unless the VM cannot boot.
enum { MAX_THROW_DEPTH = 16 };

static gc_ref construct(struct vm_thread *thread, struct vm_class *class, const char *message,
                        vm_handle cause) {
    if (!vm_initialize_class(thread, class))
        return GC_NULL;
    vm_handle text = vm_handle_new(thread, message ? vm_string_new(thread, message) : GC_NULL);
    vm_handle exception =
        vm_handle_new(thread, thread->exception ? GC_NULL : vm_new_object(thread, class));
    if (!*exception)
        return GC_NULL;
    const char *descriptor = message ? "(Ljava/lang/String;)V" : "()V";
    struct vm_method *constructor = vm_find_method(class, "<init>", descriptor);
    if (!constructor || constructor->holder != class) {
        vm_throw(thread, "java/lang/NoSuchMethodError", "%s.<init>%s", class->name, descriptor);
        return GC_NULL;
    }
    VM_CALL(thread, constructor, VM_REF(*exception), VM_REF(*text));
    if (*cause && !thread->exception)
        vm_set_cause(thread, *exception, *cause);
    return *exception;
}

static void throw_with_cause(struct vm_thread *thread, struct vm_class *class, const char *message,
                             gc_ref cause) {
    VM_HANDLE_SCOPE(thread);
    thread->exception = GC_NULL;
    if (++thread->throw_depth > MAX_THROW_DEPTH)
        vm_fatal("cannot throw %s: %s", class->name, message ? message : "no message");
    gc_ref exception = construct(thread, class, message, vm_handle_new(thread, cause));
    thread->throw_depth--;
    if (!thread->exception)
        thread->exception = exception;
}

void vm_throw_new(struct vm_thread *thread, struct vm_class *class, const char *message) {
    throw_with_cause(thread, class, message, GC_NULL);
}

static void throw_formatted(struct vm_thread *thread, const char *class_name, gc_ref cause_object,
                            const char *format, va_list arguments) {
    VM_HANDLE_SCOPE(thread);
    vm_handle cause = vm_handle_new(thread, cause_object);
    thread->exception = GC_NULL;
    VM_TEXT message = format ? vm_format_list(format, arguments) : NULL;
    struct vm_class *class = vm_load_class(thread, NULL, class_name);
    if (class)
        throw_with_cause(thread, class, message, *cause);
}

void vm_throw(struct vm_thread *thread, const char *class_name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(thread, class_name, GC_NULL, format, arguments);
    va_end(arguments);
}

void vm_throw_caused(struct vm_thread *thread, const char *class_name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(thread, class_name, thread->exception, format, arguments);
    va_end(arguments);
}

static struct {
    const char *name;
    struct vm_class *_Atomic class;
} check_errors[VM_CHECK_COUNT] = {
    [VM_NULL_POINTER] = {.name = "java/lang/NullPointerException"},
    [VM_DIVISION_BY_ZERO] = {.name = "java/lang/ArithmeticException"},
    [VM_BAD_INDEX] = {.name = "java/lang/ArrayIndexOutOfBoundsException"},
    [VM_NEGATIVE_SIZE] = {.name = "java/lang/NegativeArraySizeException"},
    [VM_BAD_CAST] = {.name = "java/lang/ClassCastException"},
    [VM_BAD_STORE] = {.name = "java/lang/ArrayStoreException"},
};

const struct vm_class *vm_class_thrown_by(enum vm_check check) {
    return check_errors[check].class;
}

void vm_fail_check(struct vm_thread *thread, enum vm_check check, const char *message) {
    struct vm_class *class = check_errors[check].class;
    if (class) {
        vm_throw_unconstructed(thread, class, message);
    } else {
        vm_throw(thread, check_errors[check].name, message ? "%s" : NULL, message);
        class = vm_find_loaded_class(NULL, check_errors[check].name);
        if (class && vm_class_is_initialized(class))
            check_errors[check].class = class;
    }
}

bool vm_pending_is(const struct vm_thread *thread, const char *class_name) {
    if (!thread->exception)
        return false;
    for (const struct vm_class *class = vm_class_of(thread->exception); class; class = class->super)
        if (strcmp(class->name, class_name) == 0)
            return true;
    return false;
}
