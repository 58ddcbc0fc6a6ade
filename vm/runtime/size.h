// Sizes as options spell them.
#ifndef VM_RUNTIME_SIZE_H
#define VM_RUNTIME_SIZE_H

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Digits, which may be followed by k, m, g or t.
static inline bool vm_parse_size(const char *text, size_t *size) {
    static const char units[] = "kmgt";
    char *end;
    errno = 0;
    size_t count = strtoull(text, &end, 10);
    const char *unit = *end && !end[1] ? strchr(units, tolower((unsigned char)*end)) : NULL;
    return isdigit((unsigned char)*text) && !errno && (unit || !*end) &&
           !__builtin_mul_overflow(count, (size_t)1 << (unit ? 10 * (unit - units + 1) : 0), size);
}

#endif
