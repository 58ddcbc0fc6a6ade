// Pacing, by tax and spend: each byte that a mutator takes during a cycle costs it some time, the
// collector's remaining work over the remaining room. A mutator that allocates more slowly than
// that never waits, and one that outruns the collector waits often and briefly. If the collector
// falls behind its estimate, the room shrinks and the tax rises.
#include <gclab/cycle.h>
#include <pthread.h>

#include "policy.h"

// What mutators allocate outlives the cycle, so they leave this part of the room for the next one.
enum { SPARED_PART = 4 };
// However long a cycle has taken, this part of its work may still be to come.
enum { OVERRUN_PART = 6 };
// Mutators may be ahead by this part of the cycle's work before they wait.
enum { BURST_PART = 16 };
// A shorter sleep is not worth its overhead. No allocation waits longer than the second.
enum { LEAST_WAIT_NS = 100000, LONGEST_WAIT_NS = 10000000 };
// A buffer costs no more than this, unless that would make it very small.
enum { BUFFER_TAX_NS = 100000, LEAST_BUFFER = 2048 };
// The tax is worked out this often, since the collector's clock takes a system call to read.
enum { ASSESSMENT_NS = 500000 };

bool shen_paces = true;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
// For young and for global cycles: the processor time of recent ones, and the heap they began in.
static struct history {
    uint64_t work_ns;
    size_t taken_bytes;
} histories[2], *history;

static size_t taken_at_start, spared;
static uint64_t cpu_at_start_ns, expected_ns, assessed_ns;
// For each byte.
static _Atomic double tax_ns;
// The mutators' allocations so far are paid for at this time.
static uint64_t paid_ns;

// When this thread may take what it has last been taxed for, or zero.
static _Thread_local uint64_t permit_ns;

// Without history, a byte is taken to cost a nanosecond.
void shen_pacer_begin(bool is_global) {
    pthread_mutex_lock(&lock);
    history = &histories[is_global];
    taken_at_start = shen_taken_bytes(is_global ? SHEN_YOUNG | SHEN_OLD : SHEN_YOUNG);
    expected_ns = taken_at_start;
    if (history->taken_bytes > 0) {
        double growth = (double)taken_at_start / (double)history->taken_bytes;
        expected_ns = (uint64_t)((double)history->work_ns * (growth > 1 ? growth : 1));
    }
    cpu_at_start_ns = gc_cycle_cpu_time();
    spared = shen_available_bytes() / SPARED_PART;
    assessed_ns = paid_ns = 0;
    pthread_mutex_unlock(&lock);
}

void shen_pacer_end(void) {
    uint64_t paused_ns = gc_world_is_stopped() ? gc_pause_cpu_time() : 0;
    pthread_mutex_lock(&lock);
    uint64_t work_ns = gc_cycle_cpu_time() - cpu_at_start_ns + paused_ns;
    *history = (struct history){gc_max(work_ns, history->work_ns / 4 * 3), taken_at_start};
    pthread_mutex_unlock(&lock);
}

void shen_pacer_expect_room(size_t bytes) {
    pthread_mutex_lock(&lock);
    spared = gc_less(spared, bytes);
    pthread_mutex_unlock(&lock);
}

static void assess_tax(void) {
    uint64_t done_ns = gc_cycle_cpu_time() - cpu_at_start_ns;
    uint64_t left_ns =
        gc_max(gc_less(expected_ns, done_ns), gc_max(expected_ns, done_ns) / OVERRUN_PART);
    size_t available = shen_available_bytes();
    size_t room = gc_max(gc_less(available, spared), available / SPARED_PART);
    tax_ns = (double)left_ns / gc_settings.concurrent_threads / (double)(room + GC_GRAIN);
}

size_t shen_ration(const struct gc_allocation *allocation) {
    double tax = shen_paces && gc_cycle_is_running() ? tax_ns : 0;
    if (tax * (double)allocation->wanted <= BUFFER_TAX_NS)
        return allocation->wanted;
    size_t affordable = gc_max(gc_align((size_t)(BUFFER_TAX_NS / tax)), LEAST_BUFFER);
    return gc_clamp(affordable, allocation->size, allocation->wanted);
}

bool shen_must_wait(size_t bytes) {
    if (permit_ns || !shen_paces || !gc_cycle_is_running()) {
        permit_ns = 0;
        return false;
    }
    pthread_mutex_lock(&lock);
    uint64_t now = gc_now();
    if (now >= assessed_ns + ASSESSMENT_NS) {
        assess_tax();
        assessed_ns = now;
    }
    uint64_t earliest = gc_less(now, expected_ns / BURST_PART);
    paid_ns = gc_max(paid_ns, earliest) + (uint64_t)(tax_ns * (double)bytes);
    paid_ns = gc_min(paid_ns, now + LONGEST_WAIT_NS);
    permit_ns = paid_ns > now + LEAST_WAIT_NS ? paid_ns : 0;
    pthread_mutex_unlock(&lock);
    return permit_ns != 0;
}

bool shen_wait(struct gc_mutator *mutator, size_t size) {
    (void)size;
    if (!permit_ns)
        return false;
    uint64_t start_ns = gc_now();
    gc_enter_native(mutator);
    nanosleep(&(struct timespec){.tv_nsec = (long)gc_less(permit_ns, start_ns)}, NULL);
    gc_mutator_waited(start_ns, "Allocation Pacing");
    gc_leave_native(mutator);
    return true;
}
