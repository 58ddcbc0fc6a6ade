// What loading and linking need from the class library; jdk/ implements this header.
#ifndef VM_RUNTIME_LIBRARY_H
#define VM_RUNTIME_LIBRARY_H

#include "runtime/loader.h"

void vm_open_boot_path(const char *java_home, const char *boot_append);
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

// Errors are worded as by the HotSpot of the library's own release.
struct vm_wording {
    bool describes_missing_field, explains_sealing, spells_uninitialized;
};

const struct vm_wording *vm_wording(void);

struct vm_injected_field {
    const char *class_name, *name, *descriptor;
};

// The first of the `*count` fields that the VM adds to a bootstrap class.
const struct vm_injected_field *vm_injected_fields(const char *class_name, uint16_t *count);
// Sets the flags that the library's names and annotations imply, in a class and in its methods.
void vm_recognize_class(struct vm_thread *thread, struct vm_class *class, bool is_trusted);
// Fills in the offsets of a reference object.
void vm_describe_reference(struct gc_layout *layout);

// None of these is a safepoint.
void vm_fill_mirror(struct vm_thread *thread, struct vm_class *class, gc_ref protection_domain,
                    gc_ref class_data);
gc_ref vm_protection_domain(struct vm_thread *thread, const struct vm_class *class);
// The field of a mirror or of a loader that holds the list of what it keeps alive.
uint32_t vm_retained_list_offset(gc_ref holder);
gc_ref vm_throwable_cause(struct vm_thread *thread, gc_ref throwable);
// The caller frees these two; the first may be null.
char *vm_throwable_message(struct vm_thread *thread, gc_ref throwable);
char *vm_current_thread_name(struct vm_thread *thread);
void vm_set_throwable_trace(struct vm_thread *thread, gc_ref throwable, gc_ref trace);

// These two run Java code.
// The StackTraceElement[] of an exception that is not pending.
gc_ref vm_throwable_trace(struct vm_thread *thread, gc_ref throwable);
// Replaces the pending exception with one whose constructor takes it.
void vm_wrap_exception(struct vm_thread *thread, const char *class_name);

// Takes -ea and its kin; false for any other option.
bool vm_assertion_option(const char *option);

#endif
