// A library to preload, which measures how long a process holds each mutex. At exit it writes a
// line for each to the file that $LOCK_TIMES names: the nanoseconds, the number of holds, and the
// file and offset of the code that first locked it.
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TABLE_SIZE = 1 << 16, CALIBRATIONS = 1000 };
// A longer hold is left out. Its thread has lost the processor, or else the lock is one of those
// that are held for a whole pause or compilation, and that no worker waits for.
enum { LONGEST_HOLD_NS = 100000 };

// Only the holder of a mutex writes to its record, so that needs no lock.
static struct record {
    const pthread_mutex_t *_Atomic mutex;
    const void *site;
    int64_t since_ns, held_ns, holds;
    // A mutex may be recursive.
    unsigned depth;
} records[TABLE_SIZE];

// The C library's function of this name.
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(name) *_Atomic real;                                                     \
        if (!real)                                                                                 \
            real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                    \
        atomic_load(&real);                                                                        \
    })

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static struct record *record_of(const pthread_mutex_t *mutex) {
    for (size_t probe = 0; probe < TABLE_SIZE; probe++) {
        struct record *record = &records[((uintptr_t)mutex / sizeof(long) + probe) % TABLE_SIZE];
        const pthread_mutex_t *seen = record->mutex;
        if (!seen && atomic_compare_exchange_strong(&record->mutex, &seen, mutex))
            return record;
        if (seen == mutex)
            return record;
    }
    fputs("lock_times: the program has too many mutexes\n", stderr);
    abort();
}

static int begin_hold(const pthread_mutex_t *mutex, const void *site, int result) {
    struct record *record = record_of(mutex);
    if (!record->site)
        record->site = site;
    if (record->depth++ == 0)
        record->since_ns = now_ns();
    return result;
}

// A mutex that was taken in some other way, as by pthread_mutex_trylock, is left out.
static void end_hold(const pthread_mutex_t *mutex) {
    int64_t end_ns = now_ns();
    struct record *record = record_of(mutex);
    if (record->depth == 0 || --record->depth > 0)
        return;
    if (end_ns - record->since_ns > LONGEST_HOLD_NS)
        return;
    record->held_ns += end_ns - record->since_ns;
    record->holds++;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
int pthread_mutex_lock(pthread_mutex_t *mutex) {
    return begin_hold(mutex, __builtin_return_address(0), REAL(pthread_mutex_lock)(mutex));
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    end_hold(mutex);
    return REAL(pthread_mutex_unlock)(mutex);
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    end_hold(mutex);
    return begin_hold(mutex, NULL, REAL(pthread_cond_wait)(condition, mutex));
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *end) {
    end_hold(mutex);
    return begin_hold(mutex, NULL, REAL(pthread_cond_timedwait)(condition, mutex, end));
}

int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *end) {
    end_hold(mutex);
    return begin_hold(mutex, NULL, REAL(pthread_cond_clockwait)(condition, mutex, clock, end));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Each hold includes one reading of the clock.
static int64_t clock_cost_ns(void) {
    int64_t start_ns = now_ns();
    for (int i = 1; i < CALIBRATIONS; i++)
        now_ns();
    return (now_ns() - start_ns) / CALIBRATIONS;
}

__attribute__((destructor)) static void write_times(void) {
    const char *path = getenv("LOCK_TIMES");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return;
    int64_t cost_ns = clock_cost_ns();
    for (const struct record *record = records; record < records + TABLE_SIZE; record++) {
        Dl_info code;
        if (record->holds > 0 && dladdr(record->site, &code))
            fprintf(file, "%" PRId64 " %" PRId64 " %s %#tx\n",
                    record->held_ns - record->holds * cost_ns, record->holds, code.dli_fname,
                    (const char *)record->site - (const char *)code.dli_fbase - 1);
    }
    fclose(file);
}
