// What a C workload gives the driver, and what it may use from it.
#ifndef WORKLOADS_WORKLOAD_H
#define WORKLOADS_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { WORKLOAD_MEGABYTE = 1 << 20 };

extern const char workload_name[];
// Defines the record types, once.
void workload_prepare(void);
// One iteration, with about `megabytes` live. It leaves nothing live and returns a checksum.
uint64_t workload_run(uint32_t megabytes);

// A workload that defines these two takes a file in the place of SIZE. The first returns the size,
// and the second is what --dry-run does.
__attribute__((weak)) uint32_t workload_open(const char *path);
__attribute__((weak)) void workload_rehearse(void);

uint64_t workload_clock(clockid_t clock);
_Noreturn void workload_fail(const char *what);

static inline void workload_check(bool condition, const char *what) {
    if (__builtin_expect(!condition, 0))
        workload_fail(what);
}

// A number below `bound`, from Knuth's 64-bit linear congruential generator.
static inline uint32_t workload_random(uint64_t *state, uint32_t bound) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 32) * bound >> 32;
}

static inline uint64_t workload_mix(uint64_t checksum, uint64_t value) {
    return checksum * 31 + value;
}

#endif
