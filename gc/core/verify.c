// The registry of check functions.
#include <gclab/verify.h>
#include <stdarg.h>
#include <stdio.h>

#include "core.h"

enum { MAX_CHECKS = 16 };

static struct gc_check checks[MAX_CHECKS];
static size_t check_count;

void gc_check_add(struct gc_check check) {
    if (check_count == MAX_CHECKS)
        gc_fatal("a collector has more than %d check functions", MAX_CHECKS);
    checks[check_count++] = check;
}

const struct gc_check *gc_check_at(size_t index) {
    return index < check_count ? &checks[index] : NULL;
}

void gc_check_failed(const char *invariant, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "broken invariant: %s\n  ", invariant);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    gc_fatal("heap verification failed in a check function");
}
