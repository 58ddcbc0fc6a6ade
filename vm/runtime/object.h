// Making objects and reaching their fields from C.
#ifndef VM_RUNTIME_OBJECT_H
#define VM_RUNTIME_OBJECT_H

#include "runtime/class.h"
#include "runtime/thread.h"

// HotSpot's limit, which programs that grow arrays know of.
enum { VM_MAX_ARRAY_LENGTH = INT32_MAX - 2 };

// A primitive field, and the elements of a primitive array.
#define VM_FIELD(type, object, offset) (*(type *)(gc_address(object) + (offset)))
#define VM_ELEMENTS(type, array) ((type *)(gc_address(array) + gc_elements_offset(sizeof(type))))

static inline char *vm_element_at(gc_ref array, size_t size, size_t index) {
    return gc_address(array) + gc_elements_offset(size) + size * index;
}

// Whether `count` items from `start` on are there, where 1 << `shift` elements make an item.
static inline bool vm_spans(gc_ref array, int32_t start, int32_t count, unsigned shift) {
    return array && (start | count) >= 0 &&
           (uint32_t)start + (uint32_t)count <= gc_array_length(array) >> shift;
}

// For a long job on `count` items of `size` bytes, of which `done` are done: how many to do next.
// A safepoint, unless the job is just beginning.
static inline size_t vm_next_piece(struct vm_thread *thread, size_t done, size_t count,
                                   size_t size) {
    if (done > 0)
        gc_poll(thread->mutator);
    size_t most = GC_BYTES_BETWEEN_POLLS / size;
    return count - done < most ? count - done : most;
}

// For an intrinsic, which cannot poll, that has been through `done` bytes or elements. If this is
// true it declines, and the method's bytecode, which does poll, starts again.
static inline bool vm_must_give_way(struct vm_thread *thread, size_t done) {
    return GC_UNLIKELY(done >= GC_BYTES_BETWEEN_POLLS) && gc_poll_requested(thread->mutator);
}

static inline gc_ref vm_get_ref(struct vm_thread *thread, gc_ref object, size_t offset) {
    return gc_load(thread->mutator, object, offset);
}

static inline void vm_set_ref(struct vm_thread *thread, gc_ref object, size_t offset,
                              gc_ref value) {
    gc_store(thread->mutator, object, offset, value);
}

static inline gc_ref vm_get_element(struct vm_thread *thread, gc_ref array, uint32_t index) {
    return gc_load(thread->mutator, array, gc_element_offset(index));
}

static inline void vm_set_element(struct vm_thread *thread, gc_ref array, uint32_t index,
                                  gc_ref value) {
    gc_store(thread->mutator, array, gc_element_offset(index), value);
}

// A field or an element of any kind.
union vm_value vm_get_value(struct vm_thread *thread, gc_ref object, size_t offset, char kind);
void vm_store_value(struct vm_thread *thread, gc_ref object, size_t offset, char kind,
                    union vm_value value, bool is_volatile);

static inline void vm_set_value(struct vm_thread *thread, gc_ref object, size_t offset, char kind,
                                union vm_value value) {
    vm_store_value(thread, object, offset, kind, value, false);
}

// A zeroed instance of a linked class. It runs neither a constructor nor the class's initialiser.
gc_ref vm_new_object(struct vm_thread *thread, struct vm_class *class);
// Throws NegativeArraySizeException if it returns false.
bool vm_check_array_length(struct vm_thread *thread, int32_t length);
// Throws NegativeArraySizeException and OutOfMemoryError as the instructions do.
gc_ref vm_new_array(struct vm_thread *thread, struct vm_class *array_class, int32_t length);
gc_ref vm_new_multi_array(struct vm_thread *thread, struct vm_class *array_class,
                          unsigned dimensions, const int32_t *lengths);

// vm_new_object for a class that native code or Unsafe names: it initialises the class, and throws
// InstantiationException for one that has no instances.
gc_ref vm_instantiate(struct vm_thread *thread, struct vm_class *class);
// As Object.clone, for an object that may be cloned.
gc_ref vm_clone(struct vm_thread *thread, vm_handle original);

#endif
