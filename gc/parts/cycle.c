#include <gclab/collector.h>
#include <gclab/cycle.h>
#include <gclab/young.h>
#include <pthread.h>
#include <string.h>

// Old space may grow this many times as much in the next cycle as in a recent one.
enum { SAFETY_FACTOR = 2 };
// A cycle is not worth repeating until this part of the room has been used.
enum { REPEAT_PART = 8 };
// Mutators may use this much of the room at the start of a cycle, and this much by its end. What
// they promote meanwhile outlives the cycle, so the rest is the room of the next one.
enum { FIRST_PERCENT = 25, LAST_PERCENT = 65 };
// A thread that is paced waits for STALL_NS of the cycle's work, and may then allocate CREDIT
// bytes. If the cycle gets no processor, it gives up after MAX_WAITS sleeps.
enum { STALL_NS = 2000000, CREDIT = 256 * 1024, MAX_WAITS = 8, SECOND = 1000000000 };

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
// How much old space has grown since the latest cycle began; and the most that it has grown during
// one recent cycle, which slowly fades.
static _Atomic size_t growth, peak_growth;
static atomic_bool has_history;

static atomic_bool is_pacing;
static _Atomic size_t room_at_start;
// How many steps the paced phases have taken: in this cycle so far, and in a usual one.
static _Atomic uint64_t steps, usual_steps;
static _Atomic clockid_t thread_clock;
// For each mutator: the bytes that it may allocate without another look at the cycle, and what its
// latest gc_cycle_must_wait was told and has answered.
static _Thread_local size_t credit, last_coming;
static _Thread_local bool must_wait;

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

// One phase of one cycle. If it is not `done`, the cycle goes back to its first phase.
struct turn {
    uint64_t cycle;
    const struct gc_cycle_phase *phase;
    bool done;
};

// A full collection may have abandoned the cycle while this thread waited for its pause.
static void run_pause(void *context) {
    struct turn *turn = context;
    gc_pause_name(GC_PAUSE_OTHER, turn->phase->name);
    turn->done = running == turn->cycle && turn->phase->pause();
}

static void take_steps(struct gc_worker *worker, void *context) {
    const struct turn *turn = context;
    const struct gc_cycle_phase *phase = turn->phase;
    do {
        while (running == turn->cycle &&
               (phase->step ? phase->step() : phase->shared_step(worker))) {
            atomic_fetch_add_explicit(&steps, phase->paces, memory_order_relaxed);
            gc_worker_offer(worker);
            gc_poll(worker->mutator);
        }
        worker->tasks.top = worker->tasks.base;
    } while (gc_worker_steal(worker));
}

static void run_steps(struct gc_mutator *self, struct turn *turn) {
    unsigned wanted = turn->phase->step ? 1 : gc_settings.concurrent_threads;
    struct gc_timer timer = gc_concurrent_begin(turn->phase->name);
    unsigned joined = gc_workers_run_concurrently(self, wanted, take_steps, turn);
    if (wanted > 1)
        gc_note("%s used %u workers of %u", turn->phase->name, joined, wanted);
    if (turn->phase->step)
        gc_concurrent_end(&timer);
    else
        gc_concurrent_end_shared(&timer);
    turn->done = true;
}

static void end_cycle(void) {
    peak_growth = gc_max(growth, peak_growth - peak_growth / 4);
    has_history = true;
    usual_steps = gc_max(steps, usual_steps / 2);
    running = 0;
    is_pacing = false;
}

static void run_cycles(struct gc_mutator *self) {
    clockid_t clock;
    pthread_getcpuclockid(pthread_self(), &clock);
    thread_clock = clock;
    for (;;) {
        await(self, has_work, true);
        pthread_mutex_lock(&lock);
        struct turn turn = {has_work() ? running : 0, current, false};
        pthread_mutex_unlock(&lock);
        if (!turn.cycle)
            continue;
        if (turn.phase->is_needed && !turn.phase->is_needed())
            turn.done = true;
        else if (turn.phase->pause)
            gc_run_pause(self, "", run_pause, &turn);
        else
            run_steps(self, &turn);

        pthread_mutex_lock(&lock);
        if (running == turn.cycle) {
            current = turn.done ? current + 1 : phases;
            is_pacing = current->paces;
            if (!current->name)
                end_cycle();
        }
        unlock_and_tell();
    }
}

void gc_cycle_start(const char *thread_name, const struct gc_cycle_phase table[]) {
    for (const struct gc_cycle_phase *phase = table; GC_ASSERTING && phase->name; phase++)
        GC_ASSERT(!!phase->step + !!phase->pause + !!phase->shared_step == 1);
    phases = table;
    gc_start_thread(thread_name, run_cycles);
}

void gc_cycle_begin(size_t room) {
    GC_ASSERT(!running, "a cycle begins between cycles");
    requested = false;
    growth = 0;
    steps = 0;
    room_at_start = room;
    pthread_mutex_lock(&lock);
    running = ++begun_count;
    current = phases;
    is_pacing = current->paces;
    unlock_and_tell();
}

void gc_cycle_abandon(void) {
    GC_ASSERT(gc_world_is_stopped());
    pthread_mutex_lock(&lock);
    if (running) {
        gc_note("Concurrent cycle abandoned in %s", current->name);
        end_cycle();
    }
    unlock_and_tell();
}

void gc_cycle_restart(const struct gc_cycle_phase table[]) {
    pthread_mutex_lock(&lock);
    running = 0;
    phases = table;
    pthread_mutex_unlock(&lock);
    gc_cycle_begin(0);
}

bool gc_cycle_is_running(void) {
    return running;
}

uint64_t gc_cycle_cpu_time(void) {
    clockid_t clock = thread_clock;
    return (clock ? gc_read_clock(clock) : 0) + gc_concurrent_workers_cpu_time();
}

static _Thread_local uint64_t awaited;

static bool runs_awaited_cycle(void) {
    return awaited && running == awaited;
}

void gc_cycle_await_end(struct gc_mutator *mutator) {
    awaited = running;
    await(mutator, runs_awaited_cycle, false);
}

// ---- When to begin

void gc_cycle_count_growth(size_t bytes) {
    growth += bytes;
}

// Adaptively, it is due when the room left would only just last through a cycle.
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

void gc_cycle_request_thorough(void) {
    GC_ASSERT(gc_world_is_stopped());
    gc_cycle_request();
    gc_young.tenuring_threshold = 0;
}

// ---- Pacing

// Whether the old space has grown by more than the cycle's progress allows. Progress is only a
// guess, from the previous cycle's length, so mutators never get all of the room.
static bool is_behind(size_t coming) {
    uint64_t done = atomic_load_explicit(&steps, memory_order_relaxed), usual = usual_steps;
    uint64_t progress = usual > 0 ? gc_min(100 * done / usual, 100) : 100;
    size_t percent = FIRST_PERCENT + (LAST_PERCENT - FIRST_PERCENT) * progress / 100;
    return is_pacing && growth + coming > room_at_start / 100 * percent;
}

bool gc_cycle_must_wait(size_t size, size_t coming) {
    if (!is_pacing)
        return false;
    if (credit < size) {
        last_coming = coming;
        must_wait = is_behind(coming);
        return must_wait;
    }
    credit -= size;
    return false;
}

// The wait is measured in the cycle's processor time. On a busy machine, the cycle might not run at
// all during a wait by the clock.
static void wait_for_work(uint64_t amount_ns) {
    uint64_t goal = gc_cycle_cpu_time() + amount_ns;
    pthread_mutex_lock(&lock);
    for (unsigned waits = 0; waits < MAX_WAITS && has_work() && is_behind(last_coming); waits++) {
        uint64_t worked = gc_cycle_cpu_time();
        if (worked + amount_ns / 4 >= goal)
            break;
        uint64_t end = gc_read_clock(CLOCK_MONOTONIC) + goal - worked;
        pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC,
                               &(struct timespec){(time_t)(end / SECOND), (long)(end % SECOND)});
    }
    pthread_mutex_unlock(&lock);
}

bool gc_cycle_pace(struct gc_mutator *mutator, size_t size) {
    (void)size;
    if (!must_wait)
        return false;
    must_wait = false;
    credit += CREDIT;
    uint64_t start_ns = gc_now(), goal_ns = gc_settings.pause_goal_ms * 1000000ULL;
    gc_enter_native(mutator);
    wait_for_work(goal_ns > 0 ? gc_min(goal_ns / 4, STALL_NS) : STALL_NS);
    gc_mutator_waited(start_ns, "Allocation Pacing");
    gc_leave_native(mutator);
    return true;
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
