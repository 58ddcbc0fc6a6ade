#include "interpreter/checks.h"

#include <stdio.h>

#include "runtime/above.h"
#include "runtime/exception.h"
#include "runtime/monitor.h"
#include "runtime/names.h"
#include "runtime/object.h"
#include "runtime/resolve.h"

bool check_not_null(struct vm_thread *thread, gc_ref object) {
    // The message is worked out from the instruction, if anyone asks for it.
    if (!object)
        vm_fail_check(thread, VM_NULL_POINTER, NULL);
    return object;
}

void throw_division_by_zero(struct vm_thread *thread) {
    vm_fail_check(thread, VM_DIVISION_BY_ZERO, "/ by zero");
}

void throw_bad_index(struct vm_thread *thread, int32_t index, uint32_t length) {
    char message[sizeof "Index -2147483648 out of bounds for length 4294967295"];
    snprintf(message, sizeof message, "Index %d out of bounds for length %u", index, length);
    vm_fail_check(thread, VM_BAD_INDEX, message);
}

void throw_bad_store(struct vm_thread *thread, gc_ref value) {
    VM_TEXT name = vm_class_name(vm_class_of(value));
    vm_fail_check(thread, VM_BAD_STORE, name);
}

void throw_bad_cast(struct vm_thread *thread, gc_ref object, const struct vm_class *wanted) {
    const struct vm_class *class = vm_class_of(object);
    VM_TEXT from = vm_class_name(class);
    VM_TEXT to = vm_class_name(wanted);
    VM_TEXT origins = vm_class_origins(class, wanted);
    VM_TEXT message =
        VM_CONCATENATE("class ", from, " cannot be cast to class ", to, " (", origins, ")");
    vm_fail_check(thread, VM_BAD_CAST, message);
}

// An object is registered when its constructors leave the last class that has a finalizer.
void note_construction(struct vm_thread *thread, vm_handle object, struct vm_class *holder,
                       uint16_t index) {
    const struct vm_class *next = vm_resolve_class(thread, holder, index);
    while (next && !next->has_finalizer)
        next = next->super;
    if (!next && !thread->exception && vm_class_of(*object)->has_finalizer)
        vm_register_finalizer(thread, *object);
}

void enter_monitor(struct vm_thread *thread, gc_ref object) {
    if (!has_room_for_lock(thread))
        vm_throw_stack_overflow(thread);
    else if (check_not_null(thread, object))
        vm_monitor_enter(thread, object);
}
