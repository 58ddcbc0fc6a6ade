// A Throwable's `backtrace` is a long[] of frames. If any of their classes could be unloaded, it is
// an Object[] that holds that array and then the mirrors of those classes.
#include "jdk/threads/throwable.h"

#include <stdlib.h>
#include <string.h>

#include "jdk/base/above.h"
#include "jdk/base/members.h"
#include "jdk/base/process.h"
#include "jdk/base/support.h"
#include "jdk/threads/threads.h"
#include "runtime/above.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/object.h"

#define THROWABLE "java/lang/Throwable"
#define NULL_POINTER "java/lang/NullPointerException"
#define ELEMENT "java/lang/StackTraceElement"

struct jdk_frame jdk_frame_at(const struct vm_cursor *frame) {
    return (struct jdk_frame){(uintptr_t)frame->method, frame->bci < 0 ? 0 : frame->bci, false};
}

int32_t jdk_frame_line(struct jdk_frame frame) {
    const struct vm_method *method = jdk_frame_method(frame);
    return method->access & ACC_NATIVE ? -2 : vm_method_line(method, frame.bci);
}

void jdk_print_frame(FILE *out, struct jdk_frame frame) {
    const struct vm_method *method = jdk_frame_method(frame);
    VM_TEXT class = vm_class_name(method->holder);
    const char *file = method->holder->source_file;
    int32_t line = jdk_frame_line(frame);
    fprintf(out, "%s.%s(%s", class, method->name,
            line == -2 ? "Native Method"
            : file     ? file
                       : "Unknown Source");
    fprintf(out, file && line >= 0 ? ":%d)" : ")", line);
}

// ---- Recording

// The trace starts where the throwable was made, below its own constructors.
static struct vm_cursor first_frame_of(struct vm_thread *thread, gc_ref throwable) {
    const struct vm_class *class = vm_class_of(throwable);
    struct vm_cursor frame = vm_stack_top(thread);
    const vm_symbol skipped[] = {VM_SYMBOL("fillInStackTrace"), VM_SYMBOL("<init>")};
    for (size_t index = 0; index < 2; index++)
        while (frame.method && frame.method->name == skipped[index] &&
               vm_is_subtype(class, frame.method->holder))
            vm_cursor_advance(&frame);
    return frame;
}

struct trace_size {
    uint32_t frames, mirrors;
};

// Only measures if `frames` is null. No safepoint.
static struct trace_size record(struct vm_thread *thread, struct vm_cursor frame, size_t limit,
                                gc_ref frames, gc_ref mirrors) {
    struct trace_size size = {0, 0};
    const struct vm_class *held = NULL;
    for (bool is_below_hidden = false; frame.method && size.frames < limit;
         vm_cursor_advance(&frame)) {
        const struct vm_method *method = frame.method;
        if (method->is_hidden) {
            is_below_hidden = true;
            continue;
        }
        if (frames) {
            struct jdk_frame *entry = &VM_ELEMENTS(struct jdk_frame, frames)[size.frames];
            *entry = jdk_frame_at(&frame);
            entry->is_below_hidden = is_below_hidden;
        }
        size.frames++;
        if (!method->holder->is_permanent && method->holder != held) {
            held = method->holder;
            size.mirrors++;
            if (mirrors)
                vm_set_element(thread, mirrors, size.mirrors, vm_mirror_of(thread, held));
        }
    }
    return size;
}

// Without throwing: a throwable for whose trace there is no room goes without.
static gc_ref new_backtrace(struct vm_thread *thread, struct trace_size size) {
    VM_HANDLE_SCOPE(thread);
    vm_handle frames = vm_handle_new(
        thread, gc_allocate_array(thread->mutator, vm_primitive_array_class('J')->type,
                                  sizeof(struct jdk_frame), size.frames));
    if (!*frames || !size.mirrors)
        return *frames;
    gc_ref holder = gc_allocate_array(thread->mutator, vm_known.object_array->type, sizeof(gc_ref),
                                      size.mirrors + 1);
    if (holder)
        vm_set_element(thread, holder, 0, *frames);
    return holder;
}

static bool has_mirrors(gc_ref backtrace) {
    return vm_class_of(backtrace) == vm_known.object_array;
}

static gc_ref frames_in(struct vm_thread *thread, gc_ref backtrace) {
    return has_mirrors(backtrace) ? vm_get_element(thread, backtrace, 0) : backtrace;
}

static void set_backtrace(struct vm_thread *thread, gc_ref throwable, gc_ref backtrace,
                          struct vm_cursor first) {
    uint32_t depth = 0;
    if (backtrace) {
        gc_ref frames = frames_in(thread, backtrace);
        depth = record(thread, first, gc_array_length(frames), frames,
                       has_mirrors(backtrace) ? backtrace : GC_NULL)
                    .frames;
    }
    JDK_SET(throwable, THROWABLE, "backtrace", backtrace);
    VM_FIELD(int32_t, throwable, JDK_OFFSET(THROWABLE, "depth")) = depth;
}

static void fill_in(struct vm_thread *thread, vm_handle throwable) {
    struct vm_cursor first = first_frame_of(thread, *throwable);
    gc_ref backtrace =
        new_backtrace(thread, record(thread, first, jdk_options.max_trace_depth, GC_NULL, GC_NULL));
    set_backtrace(thread, *throwable, backtrace, first);
}

VM_BUILTIN(fill_in_stack_trace, THROWABLE, "fillInStackTrace", "(I)L" THROWABLE ";") {
    fill_in(thread, &arguments[0].ref);
    return arguments[0];
}

// ---- Reading

static int32_t depth_of(gc_ref throwable) {
    return VM_FIELD(int32_t, throwable, JDK_OFFSET(THROWABLE, "depth"));
}

static struct jdk_frame frame_in(struct vm_thread *thread, gc_ref backtrace, int32_t index) {
    return VM_ELEMENTS(struct jdk_frame, frames_in(thread, backtrace))[index];
}

static struct jdk_frame frame_of(struct vm_thread *thread, gc_ref throwable, int32_t index) {
    return frame_in(thread, JDK_GET(throwable, THROWABLE, "backtrace"), index);
}

static bool set_text(struct vm_thread *thread, vm_handle object, uint32_t offset,
                     const char *text) {
    gc_ref string = text ? vm_string_literal(thread, text) : GC_NULL;
    vm_set_ref(thread, *object, offset, string);
    return !thread->exception;
}

#define FOLLOW(object, class_name, name) ((object) ? JDK_GET(object, class_name, name) : GC_NULL)

bool jdk_fill_trace_element(struct vm_thread *thread, vm_handle element, struct jdk_frame frame) {
    const struct vm_method *method = jdk_frame_method(frame);
    VM_TEXT class = vm_class_name(method->holder);
    if (!set_text(thread, element, JDK_OFFSET(ELEMENT, "declaringClass"), class) ||
        !set_text(thread, element, JDK_OFFSET(ELEMENT, "methodName"), method->name) ||
        !set_text(thread, element, JDK_OFFSET(ELEMENT, "fileName"), method->holder->source_file))
        return false;
    gc_ref mirror = vm_mirror_of(thread, method->holder);
    gc_ref loader = vm_loader_object(thread, method->holder->loader);
    gc_ref module = FOLLOW(mirror, "java/lang/Class", "module");
    gc_ref descriptor = FOLLOW(module, "java/lang/Module", "descriptor");
    gc_ref version = FOLLOW(descriptor, "java/lang/module/ModuleDescriptor", "version");
    JDK_SET(*element, ELEMENT, "declaringClassObject", mirror);
    JDK_SET(*element, ELEMENT, "classLoaderName", FOLLOW(loader, "java/lang/ClassLoader", "name"));
    JDK_SET(*element, ELEMENT, "moduleName", FOLLOW(module, "java/lang/Module", "name"));
    JDK_SET(*element, ELEMENT, "moduleVersion",
            FOLLOW(version, "java/lang/module/ModuleDescriptor$Version", "version"));
    VM_FIELD(int32_t, *element, JDK_OFFSET(ELEMENT, "lineNumber")) = jdk_frame_line(frame);
    return true;
}

gc_ref jdk_new_trace(struct vm_thread *thread, const struct jdk_frame *frames, size_t count) {
    VM_HANDLE_SCOPE(thread);
    struct vm_class *class = JDK_CLASS(ELEMENT), *array_class = vm_array_class(thread, class);
    if (!array_class || !vm_initialize_class(thread, class))
        return GC_NULL;
    vm_handle trace = vm_handle_new(thread, vm_new_array(thread, array_class, (int32_t)count));
    vm_handle element = vm_handle_new(thread, GC_NULL);
    for (size_t index = 0; *trace && index < count; index++) {
        *element = vm_new_object(thread, class);
        if (!*element || !jdk_fill_trace_element(thread, element, frames[index]))
            return GC_NULL;
        vm_set_element(thread, *trace, index, *element);
    }
    return *trace;
}

static union vm_value fill_elements(struct vm_thread *thread, vm_handle elements, gc_ref frames,
                                    int32_t depth) {
    vm_handle backtrace = vm_handle_new(thread, frames), element = vm_handle_new(thread, GC_NULL);
    for (int32_t index = 0; index < depth && (uint32_t)index < gc_array_length(*elements);
         index++) {
        *element = vm_get_element(thread, *elements, index);
        if (!jdk_fill_trace_element(thread, element, frame_in(thread, *backtrace, index)))
            break;
    }
    return VM_VOID;
}

VM_BUILTIN(elements_of_throwable, ELEMENT, "initStackTraceElements",
           "([L" ELEMENT ";L" THROWABLE ";)V") {
    gc_ref throwable = arguments[1].ref;
    return fill_elements(thread, &arguments[0].ref, JDK_GET(throwable, THROWABLE, "backtrace"),
                         depth_of(throwable));
}

VM_BUILTIN(elements_of_backtrace, ELEMENT, "initStackTraceElements",
           "([L" ELEMENT ";Ljava/lang/Object;I)V") {
    return fill_elements(thread, &arguments[0].ref, arguments[1].ref, arguments[2].i);
}

VM_BUILTIN(describe_null_pointer, NULL_POINTER, "getExtendedNPEMessage", NULL) {
    if (!jdk_options.helpful_null_messages || depth_of(arguments[0].ref) == 0)
        return VM_REF(GC_NULL);
    struct jdk_frame frame = frame_of(thread, arguments[0].ref, 0);
    if (frame.is_below_hidden || jdk_frame_method(frame)->access & ACC_NATIVE)
        return VM_REF(GC_NULL);
    VM_TEXT message = vm_describe_null_pointer(jdk_frame_method(frame), frame.bci);
    return VM_REF(message ? vm_string_new(thread, message) : GC_NULL);
}

void jdk_print_throwable(struct vm_thread *thread, FILE *out, gc_ref throwable) {
    VM_TEXT class = vm_class_name(vm_class_of(throwable));
    VM_TEXT text = vm_throwable_message(thread, throwable);
    fprintf(out, "%s%s%s\n", class, text ? ": " : "", text ? text : "");
    for (int32_t index = 0; index < depth_of(throwable); index++) {
        fputs("\tat ", out);
        jdk_print_frame(out, frame_of(thread, throwable, index));
        fputc('\n', out);
    }
    gc_ref cause = FOLLOW(throwable, THROWABLE, "cause");
    if (cause && cause != throwable) {
        fputs("Caused by: ", out);
        jdk_print_throwable(thread, out, cause);
    }
}

// ---- Throwing without Java code

void vm_set_cause(struct vm_thread *thread, gc_ref throwable, gc_ref cause) {
    JDK_SET(throwable, THROWABLE, "cause", cause);
}

void vm_throw_unconstructed(struct vm_thread *thread, struct vm_class *class, const char *message) {
    VM_HANDLE_SCOPE(thread);
    thread->exception = GC_NULL;
    vm_handle text = vm_handle_new(thread, message ? vm_string_new(thread, message) : GC_NULL);
    gc_ref made = thread->exception ? GC_NULL : vm_new_object(thread, class);
    if (!made)
        return;
    gc_ref statics = vm_mirror_of(thread, JDK_CLASS(THROWABLE));
    JDK_SET(made, THROWABLE, "detailMessage", *text);
    JDK_SET(made, THROWABLE, "cause", made);
    JDK_SET(made, THROWABLE, "stackTrace", JDK_GET(statics, THROWABLE, "UNASSIGNED_STACK"));
    JDK_SET(made, THROWABLE, "suppressedExceptions",
            JDK_GET(statics, THROWABLE, "SUPPRESSED_SENTINEL"));
    // One means that the trace is the first, from which the message can be worked out.
    if (class == JDK_CLASS(NULL_POINTER))
        VM_FIELD(int32_t, made, JDK_OFFSET(NULL_POINTER, "extendedMessageState")) = 1;
    vm_handle throwable = vm_handle_new(thread, made);
    fill_in(thread, throwable);
    thread->exception = *throwable;
}

// As on HotSpot, the first few errors for a full heap have a trace, and the rest are one object.
enum { SPARE_ERRORS = 4, SPARE_TRACE_DEPTH = 32 };
static struct gc_slot *spare_errors[SPARE_ERRORS], *spare_traces[SPARE_ERRORS];
static struct gc_slot *shared_error, *shared_overflow;
static atomic_uint spares_taken;

static gc_ref new_error(struct vm_thread *thread, struct vm_class *class, const char *message) {
    VM_HANDLE_SCOPE(thread);
    thread->exception = GC_NULL;
    vm_handle error = vm_handle_new(thread, vm_new_object(thread, class));
    return *error && set_text(thread, error, JDK_OFFSET(THROWABLE, "detailMessage"), message)
               ? *error
               : GC_NULL;
}

static void throw_error(struct vm_thread *thread, struct vm_class *class, const char *message) {
    VM_HANDLE_SCOPE(thread);
    vm_handle error = vm_handle_new(thread, new_error(thread, class, message));
    if (*error) {
        fill_in(thread, error);
        thread->exception = *error;
    }
}

void jdk_throwables_start(struct vm_thread *thread) {
    struct vm_class *class = JDK_CLASS("java/lang/OutOfMemoryError");
    for (size_t index = 0; index < SPARE_ERRORS; index++) {
        spare_errors[index] = gc_root_new(new_error(thread, class, "Java heap space"));
        spare_traces[index] = gc_root_new(
            new_backtrace(thread, (struct trace_size){SPARE_TRACE_DEPTH, SPARE_TRACE_DEPTH}));
    }
    shared_error = gc_root_new(new_error(thread, class, "Java heap space"));
    shared_overflow =
        gc_root_new(new_error(thread, JDK_CLASS("java/lang/StackOverflowError"), NULL));
}

static void report_out_of_memory(struct vm_thread *thread, const char *message) {
    if (!jdk_boot_times.ready_epoch_ms) {
        jio_fprintf(stderr,
                    "gclab: java.lang.OutOfMemoryError: %s: too little for the VM to start\n",
                    message);
        jdk_exit(EXIT_FAILURE);
    }
    if (jdk_options.dump_on_out_of_memory)
        tools_dump_on_out_of_memory(thread, message);
    if (jdk_options.crash_on_out_of_memory)
        vm_fatal("java.lang.OutOfMemoryError: %s", message);
    if (jdk_options.exit_on_out_of_memory) {
        jio_fprintf(jdk_options.remarks_to_stderr ? stderr : stdout,
                    "Terminating due to java.lang.OutOfMemoryError: %s\n", message);
        jdk_exit(3);
    }
}

void vm_throw_heap_exhausted(struct vm_thread *thread) {
    jdk_forget_scoped_values(thread);
    gc_report_out_of_memory();
    report_out_of_memory(thread, "Java heap space");
    unsigned spare = spares_taken < SPARE_ERRORS ? spares_taken++ : SPARE_ERRORS;
    if (spare >= SPARE_ERRORS) {
        thread->exception = gc_root_get(shared_error);
        return;
    }
    thread->exception = gc_root_get(spare_errors[spare]);
    set_backtrace(thread, thread->exception, gc_root_get(spare_traces[spare]),
                  vm_stack_top(thread));
    gc_root_free(spare_errors[spare]);
    gc_root_free(spare_traces[spare]);
}

void vm_throw_out_of_memory(struct vm_thread *thread, const char *message) {
    report_out_of_memory(thread, message);
    throw_error(thread, JDK_CLASS("java/lang/OutOfMemoryError"), message);
}

void vm_throw_stack_overflow(struct vm_thread *thread) {
    jdk_forget_scoped_values(thread);
    throw_error(thread, JDK_CLASS("java/lang/StackOverflowError"), NULL);
    if (vm_class_of(thread->exception) != JDK_CLASS("java/lang/StackOverflowError"))
        thread->exception = gc_root_get(shared_overflow);
}
