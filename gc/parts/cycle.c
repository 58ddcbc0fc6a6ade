#include <gclab/collector.h>
#include <gclab/cycle.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

// Old space may grow this many times as much in the next cycle as in a recent one.
enum { SAFETY_FACTOR = 2 };
// A cycle is not worth repeating until this part of the room has been used.
enum { REPEAT_PART = 8 };

static const struct gc_cycle_phase *phases;

// No thread reaches a safepoint while it has the lock.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
// The number of the cycle that is running, or zero.
static _Atomic uint64_t running;
static uint64_t begun_count;
// The phase that is running or about to.
static const struct gc_cycle_phase *current;
static const char *breakpoint;

static atomic_bool requested;
// Since the latest cycle began; and a slowly fading maximum over whole cycles.
static _Atomic size_t growth, peak_growth;
static atomic_bool has_history;

// ---- The thread

static bool is_at_breakpoint(void) {
    return breakpoint && !strcmp(breakpoint, current->name);
}

static bool has_work(void) {
    return running && !is_at_breakpoint();
}

static void await(struct gc_mutator *self, bool (*condition)(void), bool wanted) {
    gc_enter_native(self);
    pthread_mutex_lock(&lock);
    while (condition() != wanted)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    gc_leave_native(self);
}

static void unlock_and_tell(void) {
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&changed);
}

struct turn {
    uint64_t cycle;
    const struct gc_cycle_phase *phase;
    bool done;
};

// A full collection may have got in first.
static void run_pause(void *context) {
    struct turn *turn = context;
    gc_pause_name(GC_PAUSE_OTHER, turn->phase->name);
    turn->done = running == turn->cycle && turn->phase->pause();
}

static void run_steps(struct gc_mutator *self, struct turn *turn) {
    struct gc_timer timer = gc_concurrent_begin(turn->phase->name);
    while (running == turn->cycle && turn->phase->step())
        gc_poll(self);
    gc_concurrent_end(&timer);
    turn->done = true;
}

static void end_cycle(void) {
    peak_growth = gc_max(growth, peak_growth - peak_growth / 4);
    has_history = true;
    running = 0;
}

static void run_cycles(struct gc_mutator *self) {
    for (;;) {
        await(self, has_work, true);
        pthread_mutex_lock(&lock);
        struct turn turn = {has_work() ? running : 0, current, false};
        pthread_mutex_unlock(&lock);
        if (!turn.cycle)
            continue;
        if (turn.phase->step)
            run_steps(self, &turn);
        else
            gc_run_pause(self, "Concurrent Cycle", run_pause, &turn);

        pthread_mutex_lock(&lock);
        if (running == turn.cycle) {
            current = turn.done ? current + 1 : phases;
            if (!current->name)
                end_cycle();
        }
        unlock_and_tell();
    }
}

void gc_cycle_start(const char *thread_name, const struct gc_cycle_phase table[]) {
    phases = table;
    gc_start_thread(thread_name, run_cycles);
}

void gc_cycle_begin(void) {
    requested = false;
    growth = 0;
    pthread_mutex_lock(&lock);
    running = ++begun_count;
    current = phases;
    unlock_and_tell();
}

void gc_cycle_abandon(void) {
    pthread_mutex_lock(&lock);
    if (running) {
        gc_note("Concurrent cycle abandoned in %s", current->name);
        end_cycle();
    }
    unlock_and_tell();
}

bool gc_cycle_is_running(void) {
    return running;
}

// ---- When to begin

void gc_cycle_count_growth(size_t bytes) {
    growth += bytes;
}

bool gc_cycle_is_due(const struct gc_occupancy *old) {
    if (running)
        return false;
    if (requested || gc_settings.stress_interval)
        return true;
    if (!old->adaptive || !has_history)
        return old->used * 100 >= old->capacity * old->percent;
    return old->room < SAFETY_FACTOR * peak_growth + old->capacity / 8 &&
           growth > old->room / REPEAT_PART;
}

void gc_cycle_request(void) {
    requested = true;
}

void gc_cycle_pace(struct gc_mutator *mutator, uint64_t most_ns) {
    uint64_t start_ns = gc_now();
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    most_ns += deadline.tv_nsec;
    deadline.tv_sec += (time_t)(most_ns / 1000000000);
    deadline.tv_nsec = (long)(most_ns % 1000000000);

    gc_enter_native(mutator);
    pthread_mutex_lock(&lock);
    for (const struct gc_cycle_phase *phase = current; running && current == phase;)
        if (pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline))
            break;
    pthread_mutex_unlock(&lock);
    gc_mutator_worked(start_ns, "Allocation Pacing");
    gc_leave_native(mutator);
}

// ---- Breakpoints

void gc_cycle_break_at(const char *phase) {
    pthread_mutex_lock(&lock);
    breakpoint = phase;
    unlock_and_tell();
}

void gc_cycle_await(struct gc_mutator *mutator) {
    await(mutator, has_work, false);
}
