// Assertions, for the collectors and for their embedders.
//
// They are checked where GC_ASSERTIONS is defined, as `make ASSERT=1` does. Elsewhere a condition
// is still compiled, so that it cannot rot, but never evaluated: it must have no side effect.
#ifndef GCLAB_ASSERTION_H
#define GCLAB_ASSERTION_H

#ifdef GC_ASSERTIONS
#define GC_ASSERTING 1
#else
#define GC_ASSERTING 0
#endif

// GC_ASSERT(condition), or GC_ASSERT(condition, "the rule, as a literal").
#define GC_ASSERT(condition, ...)                                                                  \
    (GC_ASSERTING && __builtin_expect(!(condition), 0)                                             \
         ? gc_assertion_failed(__FILE__, __LINE__, #condition, "" __VA_ARGS__)                     \
         : (void)0)

__attribute__((noreturn, cold)) void gc_assertion_failed(const char *file, int line,
                                                         const char *condition, const char *rule);

#endif
