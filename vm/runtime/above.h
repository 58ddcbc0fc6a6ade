// All that runtime/ needs from the layers above it, which implement this header and call.h. The
// linker joins the two sides, so these are plain calls.
#ifndef VM_RUNTIME_ABOVE_H
#define VM_RUNTIME_ABOVE_H

#include "runtime/call.h"
#include "runtime/loader.h"

// ---- From verifier/

// Code that passes (JVMS 4.9 and 4.10) cannot forge a reference, so the translator and the
// collectors may trust it. It may load other classes, and throw what loading throws.
bool vm_verify_class(struct vm_thread *thread, struct vm_class *class);

// ---- From compiler/

// Machine code that has the interpreter run a method for compiled code.
extern const char vm_interpreter_entry[] __attribute__((visibility("hidden")));
// Once this returns, no code that relies on it runs. A safepoint only if there was such code.
void vm_break_assumption(struct vm_thread *thread, struct vm_assumption *assumption);
// Classes are freed between these two, when no compilation is under way. The first is a safepoint.
void vm_hold_compiler(struct vm_thread *thread);
void vm_release_compiler(void);
// Before those that are marked `is_dying` are freed.
void vm_forget_dying_classes(void);

// ---- From jdk/: finding and linking classes

// Fills in the bytes, which the caller frees, and what goes with them. `module` may be null.
bool vm_read_boot_class(const char *module, const char *name, struct vm_definition *definition);
// Calls loadClass. The result may be NULL with no exception, or a class of another name.
struct vm_class *vm_ask_loader(struct vm_thread *thread, struct vm_loader *loader,
                               const char *name);
// Asks the security manager, if there is one, whether code of this domain may name the class.
bool vm_check_package_access(struct vm_thread *thread, const struct vm_loader *loader,
                             const struct vm_class *class, gc_ref domain);
// Whether the loader may define classes in java.*.
bool vm_loader_is_platform(struct vm_thread *thread, const struct vm_loader *loader);
// Makes the object for a MethodType, MethodHandle or Dynamic constant. The last may be null, so
// look for an exception. vm_resolve_constant remembers the result.
gc_ref vm_make_dynamic_constant(struct vm_thread *thread, struct vm_class *from, uint16_t index);

// Errors are worded as by the HotSpot of the library's own release.
struct vm_wording {
    bool describes_missing_field, explains_sealing, spells_uninitialized;
};

const struct vm_wording *vm_wording(void);

// ---- From jdk/: how the class library lays out its objects. None of these is a safepoint.

struct vm_injected_field {
    const char *class_name, *name, *descriptor;
};

// The first of the `*count` fields that the VM adds to a bootstrap class.
const struct vm_injected_field *vm_injected_fields(const char *class_name, uint16_t *count);
// Sets the flags that the library's names and annotations imply, in a class and in its methods.
void vm_recognize_class(struct vm_thread *thread, struct vm_class *class, bool is_trusted);
// Fills in the offsets of a reference object.
void vm_describe_reference(struct gc_layout *layout);
// vm_get_ref where the offset may be that of a Reference's referent.
gc_ref vm_get_any_ref(struct vm_thread *thread, gc_ref object, size_t offset);

void vm_fill_mirror(struct vm_thread *thread, struct vm_class *class, gc_ref protection_domain,
                    gc_ref class_data);
struct vm_class *vm_class_of_mirror(gc_ref mirror);
gc_ref vm_protection_domain(struct vm_thread *thread, const struct vm_class *class);
// Between a java.lang.ClassLoader and its native side. Null maps to null.
struct vm_loader *vm_loader_of(struct vm_thread *thread, gc_ref object);
gc_ref vm_loader_object(struct vm_thread *thread, const struct vm_loader *loader);
// The field of a mirror or of a loader that holds the list of what it keeps alive.
uint32_t vm_retained_list_offset(gc_ref mirror_or_loader);

void vm_thread_set_state(struct vm_thread *thread, enum vm_thread_state state);
bool vm_thread_is_interrupted(struct vm_thread *thread, bool clear);

gc_ref vm_throwable_cause(struct vm_thread *thread, gc_ref throwable);
void vm_set_cause(struct vm_thread *thread, gc_ref throwable, gc_ref cause);
void vm_set_throwable_trace(struct vm_thread *thread, gc_ref throwable, gc_ref trace);
// The caller frees these two; the first may be null.
char *vm_throwable_message(struct vm_thread *thread, gc_ref throwable);
char *vm_current_thread_name(struct vm_thread *thread);

// ---- From jdk/: making the library's objects. Each of these is a safepoint.

// Text is modified UTF-8. A literal is interned.
gc_ref vm_string_new(struct vm_thread *thread, const char *text);
gc_ref vm_string_literal(struct vm_thread *thread, const char *text);
// Hands a new object to the class library's finalizer. Returns the object, or GC_NULL.
gc_ref vm_register_finalizer(struct vm_thread *thread, gc_ref object);
// The StackTraceElement[] of an exception that is not pending.
gc_ref vm_throwable_trace(struct vm_thread *thread, gc_ref throwable);
// Replaces the pending exception with one whose constructor takes it.
void vm_wrap_exception(struct vm_thread *thread, const char *class_name);
// These three run no Java code, and work however little heap or stack is left.
void vm_throw_out_of_memory(struct vm_thread *thread, const char *message);
void vm_throw_heap_exhausted(struct vm_thread *thread);
void vm_throw_stack_overflow(struct vm_thread *thread);
// For an initialised class of the library whose constructors only pass the message on to
// Throwable's. It does what they would, without running them.
void vm_throw_unconstructed(struct vm_thread *thread, struct vm_class *class, const char *message);

#endif
