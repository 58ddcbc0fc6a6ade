// A failed assertion is a fatal error, so the embedder's crash report follows it.
#include "core.h"

void gc_assertion_failed(const char *file, int line, const char *condition, const char *rule) {
    gc_fatal("%s:%d: assertion failed: %s%s%s", file, line, condition, *rule ? ": " : "", rule);
}
