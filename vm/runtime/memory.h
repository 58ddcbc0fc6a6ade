// Memory of the VM's own, outside the heap.
#ifndef VM_RUNTIME_MEMORY_H
#define VM_RUNTIME_MEMORY_H

#include <stdlib.h>

#include "runtime/thread.h"

#define VM_COUNT(array) (sizeof(array) / sizeof *(array))

static inline void *vm_checked(void *memory) {
    if (!memory)
        vm_fatal("out of native memory");
    return memory;
}

// The next element of an array that starts out null, and whose room doubles whenever it is full.
#define VM_APPEND(array, count)                                                                    \
    (*({                                                                                           \
        if (!((count) & ((count)-1)))                                                              \
            (array) = vm_checked(reallocarray(array, (count) ? 2 * (count) : 1, sizeof *(array))); \
        &(array)[(count)++];                                                                       \
    }))

#endif
