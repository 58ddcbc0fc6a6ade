// The memory for machine code. It is mapped twice, so that no address is both writable and
// executable. The caller of all but the last holds jit_code_lock.
#ifndef VM_COMPILER_ENGINE_CACHE_H
#define VM_COMPILER_ENGINE_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct jit_code;

// False, with errno set, if the system refuses.
bool jit_cache_start(size_t bytes);
// Returns the executable address, or null if there is no room.
const uint8_t *jit_cache_allocate(size_t bytes, struct jit_code *owner);
void jit_cache_free(const uint8_t *start, size_t bytes);
uint8_t *jit_cache_writable(const uint8_t *address);

// Null for any address outside compiled code. A signal handler may ask.
struct jit_code *jit_code_at(const void *address);

#endif
