// java.lang.String from C. runtime/above.h has the functions that make one from text.
#ifndef VM_JDK_BASE_STRINGS_H
#define VM_JDK_BASE_STRINGS_H

#include "runtime/above.h"

// Strings can be made once vm_classes_start and this have run.
void jdk_strings_start(struct vm_thread *thread);
// In modified UTF-8. The caller frees the result. No safepoint.
char *jdk_string_text(struct vm_thread *thread, gc_ref string);

// Points into the heap, and so is good only until the next safepoint.
struct jdk_string_view {
    const uint8_t *bytes;
    uint32_t length;
    bool is_wide;
};

struct jdk_string_view jdk_string_view(struct vm_thread *thread, gc_ref string);

static inline uint16_t jdk_string_unit(struct jdk_string_view view, uint32_t index) {
    return view.is_wide ? ((const uint16_t *)view.bytes)[index] : view.bytes[index];
}

size_t jdk_string_utf8_length(struct jdk_string_view view);
// Ends the text with a NUL.
void jdk_string_write_utf8(struct jdk_string_view view, uint32_t start, uint32_t count, char *text);

gc_ref jdk_string_from_units(struct vm_thread *thread, const uint16_t *units, int32_t length);

// How many of the bytes come before the first that is not ASCII.
size_t jdk_ascii_prefix(const uint8_t *bytes, size_t count);

#endif
