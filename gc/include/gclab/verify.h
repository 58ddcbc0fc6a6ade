// Check functions, which state the invariants of a collector's own structures. -XX:+VerifyHeap
// calls them before and after each pause, with the world stopped and every mutator flushed.
#ifndef GCLAB_VERIFY_H
#define GCLAB_VERIFY_H

#include "gc.h"

// Either may be null.
struct gc_check {
    // Checks a whole structure, once the reachable objects have been found sound.
    void (*structure)(bool after_pause);
    // Checks what a structure says about one reachable object.
    void (*object)(gc_ref object);
};

// In a collector's `start`. The parts that keep a structure for the whole heap add their own.
void gc_check_add(struct gc_check check);

// GC_VERIFY(condition, "the invariant", "what was found, as for printf", ...) aborts unless the
// condition holds. Unlike GC_ASSERT, it is in every build.
#define GC_VERIFY(condition, ...) ((condition) ? (void)0 : gc_check_failed(__VA_ARGS__))

__attribute__((format(printf, 2, 3), noreturn, cold)) void gc_check_failed(const char *invariant,
                                                                           const char *format, ...);

// For the verifier: the checks that have been added; null past the last.
const struct gc_check *gc_check_at(size_t index);

#endif
