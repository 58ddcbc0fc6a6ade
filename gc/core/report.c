// Measuring pauses, phases and other collection work, for the listeners.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core.h"

enum { STALL_NS = 1000000 };

const char *_Atomic core_phase;
_Atomic uint64_t core_mutator_work_ns;

static uint64_t zero_ns;
static _Atomic uint64_t next_id, latest_pause_id, mutator_gc_ns, concurrent_cpu_ns;
// The waits that were too short to be stalls, since the latest pause.
static _Atomic uint64_t short_waits_ns;

// The pause in progress, and its running phase.
static struct gc_pause_event *current;
static _Thread_local bool runs_pause;
static const char *phase_name;
// What other threads have counted, for the next pause that ends.
static struct gc_figure early_counters[GC_MAX_COUNTERS];
static unsigned early_count;
static pthread_mutex_t early_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t phase_start_ns, cpu_start_ns;
// A thread has this from the opening of a pause to its report, so that the logs do not end between
// the two. It may open several pauses before it reports them, or call gc_finish in one.
static pthread_mutex_t unreported = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

uint64_t gc_read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t core_start_clock(void) {
    zero_ns = gc_read_clock(CLOCK_MONOTONIC);
    return zero_ns;
}

uint64_t gc_now(void) {
    return gc_read_clock(CLOCK_MONOTONIC) - zero_ns;
}

// ---- Pauses

uint64_t core_pause_cpu_ns(void) {
    return gc_read_clock(CLOCK_THREAD_CPUTIME_ID) + core_worker_cpu_ns;
}

static struct gc_pause_event new_pause(const char *cause, uint64_t start_ns) {
    size_t used = core_used();
    return (struct gc_pause_event){.id = next_id++,
                                   .cause = cause,
                                   .start_ns = start_ns,
                                   .mutator_gc_ns = mutator_gc_ns,
                                   .allocated_bytes = core_allocated_bytes,
                                   .used_before = used,
                                   .used_after = used,
                                   .capacity = core_capacity()};
}

void core_pause_open(struct gc_pause_event *pause, const char *cause, uint64_t start_ns) {
    pthread_mutex_lock(&unreported);
    cpu_start_ns = core_pause_cpu_ns();
    *pause = new_pause(cause, start_ns);
    current = pause;
    runs_pause = true;
    latest_pause_id = pause->id;
    gc_pause_name(GC_PAUSE_FULL, "Full");
    while (gc_space_at(pause->space_count)) {
        const struct gc_space *space = gc_space_at(pause->space_count);
        pause->spaces[pause->space_count++] = (struct gc_space_change){
            space->name, .before = space->used, .after = space->used, .capacity = space->capacity};
    }
}

static void take_early_counters(void) {
    pthread_mutex_lock(&early_lock);
    for (unsigned i = 0; i < early_count; i++)
        gc_count(early_counters[i].name, early_counters[i].value);
    early_count = 0;
    pthread_mutex_unlock(&early_lock);
}

void core_pause_close(void) {
    gc_phase(NULL);
    take_early_counters();
    if (short_waits_ns > 0 && current->counter_count < GC_MAX_COUNTERS)
        gc_count("mutator_wait_ns", atomic_exchange(&short_waits_ns, 0));
    current->used_after = core_used();
    current->capacity = core_capacity();
    for (unsigned i = 0; i < current->space_count; i++) {
        current->spaces[i].after = gc_space_at(i)->used;
        current->spaces[i].capacity = gc_space_at(i)->capacity;
    }
    current->duration_ns = gc_pause_elapsed();
    core_metadata_peak();
}

void core_pause_time(struct gc_pause_event *pause) {
    pause->cpu_ns = gc_pause_cpu_time();
    pause->duration_ns = gc_pause_elapsed();
    core_phase = NULL;
    current = NULL;
    runs_pause = false;
}

static void tell_of_pause(const struct gc_pause_event *pause) {
    if (!core_lock_reports())
        return;
    TELL_LISTENERS(pause, pause);
    core_unlock_reports();
}

void core_pause_report(const struct gc_pause_event *pause) {
    tell_of_pause(pause);
    pthread_mutex_unlock(&unreported);
}

void gc_pause_name(enum gc_pause_scope scope, const char *kind) {
    GC_ASSERT(runs_pause);
    current->scope = scope;
    current->kind = kind;
    if (!phase_name)
        core_phase = kind;
}

void gc_pause_cause(const char *cause) {
    GC_ASSERT(runs_pause);
    current->cause = cause;
}

uint64_t gc_pause_elapsed(void) {
    return gc_now() - current->start_ns;
}

uint64_t gc_pause_cpu_time(void) {
    return core_pause_cpu_ns() - cpu_start_ns;
}

static void add_figure(struct gc_figure figures[], unsigned *count, unsigned max, const char *name,
                       uint64_t amount) {
    unsigned i = 0;
    while (i < *count && strcmp(figures[i].name, name) != 0)
        i++;
    if (i == max)
        gc_fatal("a pause has more than %u phases or counters: '%s'", max, name);
    if (i == *count)
        figures[(*count)++] = (struct gc_figure){name, 0};
    figures[i].value += amount;
}

void gc_phase(const char *name) {
    GC_ASSERT(runs_pause, "only the thread that runs a pause reports on it");
    uint64_t now = gc_now();
    if (phase_name)
        add_figure(current->phases, &current->phase_count, GC_MAX_PHASES, phase_name,
                   now - phase_start_ns);
    phase_name = name;
    phase_start_ns = now;
    core_phase = name ? name : current->kind;
}

void gc_count(const char *name, uint64_t amount) {
    if (runs_pause) {
        add_figure(current->counters, &current->counter_count, GC_MAX_COUNTERS, name, amount);
        return;
    }
    pthread_mutex_lock(&early_lock);
    add_figure(early_counters, &early_count, GC_MAX_COUNTERS, name, amount);
    pthread_mutex_unlock(&early_lock);
}

void core_count_shared(uint64_t cpu_ns) {
    if (runs_pause)
        current->shared_ns += cpu_ns;
}

// ---- Anywhere

void gc_note(const char *format, ...) {
    if (!core_listeners[0] || !core_lock_reports())
        return;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    TELL_LISTENERS(note, latest_pause_id, gc_now(), text);
    core_unlock_reports();
}

static uint64_t phase_cpu_ns(void) {
    return gc_read_clock(CLOCK_THREAD_CPUTIME_ID) + core_helped_cpu_ns;
}

struct gc_timer gc_concurrent_begin(const char *name) {
    core_phase = name;
    return (struct gc_timer){name, gc_now(), phase_cpu_ns()};
}

static void end_concurrent(const struct gc_timer *timer, bool is_shared) {
    struct gc_concurrent_event event = {latest_pause_id, timer->name, timer->start_ns,
                                        .duration_ns = gc_now() - timer->start_ns,
                                        .cpu_ns = phase_cpu_ns() - timer->cpu_ns};
    event.shared_ns = is_shared ? event.cpu_ns : 0;
    concurrent_cpu_ns += event.cpu_ns;
    atomic_compare_exchange_strong(&core_phase, &(const char *){timer->name}, NULL);
    if (!core_lock_reports())
        return;
    TELL_LISTENERS(concurrent, &event);
    core_unlock_reports();
}

void gc_concurrent_end(const struct gc_timer *timer) {
    end_concurrent(timer, false);
}

void gc_concurrent_end_shared(const struct gc_timer *timer) {
    end_concurrent(timer, true);
}

struct gc_timer gc_background_begin(const char *name) {
    return (struct gc_timer){name, gc_now(), phase_cpu_ns()};
}

void gc_background_end(const struct gc_timer *timer) {
    uint64_t cpu_ns = phase_cpu_ns() - timer->cpu_ns;
    if (cpu_ns > STALL_NS)
        gc_concurrent_end(timer);
    else
        mutator_gc_ns += cpu_ns;
}

// ---- Stalls

// A long delay is a stall, which counts as a pause. A short one counts as work outside pauses.
void core_end_delay(struct delay *delay) {
    struct delay ended = *delay;
    *delay = (struct delay){0};
    if (!ended.cause)
        return;
    uint64_t duration_ns = ended.end_ns - ended.start_ns;
    uint64_t waited_ns = gc_min(ended.waited_ns, duration_ns);
    atomic_fetch_add_explicit(&core_mutator_work_ns, duration_ns - waited_ns, memory_order_relaxed);
    if (duration_ns <= STALL_NS) {
        atomic_fetch_add_explicit(&mutator_gc_ns, duration_ns - waited_ns, memory_order_relaxed);
        if (waited_ns > 0)
            short_waits_ns += waited_ns;
        return;
    }
    struct gc_pause_event stall = new_pause(ended.cause, ended.start_ns);
    stall.scope = GC_PAUSE_OTHER;
    stall.kind = "Stall";
    stall.duration_ns = duration_ns;
    tell_of_pause(&stall);
}

// A delay has the cause of its longest step.
static void extend_delay(struct delay *delay, uint64_t start_ns, const char *cause, bool is_wait) {
    delay->start_ns = delay->cause ? gc_min(delay->start_ns, start_ns) : start_ns;
    delay->end_ns = gc_now();
    uint64_t step_ns = delay->end_ns - start_ns;
    delay->waited_ns += is_wait ? step_ns : 0;
    if (step_ns >= delay->longest_ns) {
        delay->longest_ns = step_ns;
        delay->cause = cause;
    }
}

// A step outside an allocation is a delay by itself.
static void report_step(uint64_t start_ns, const char *cause, bool is_wait) {
    // An allocation that is tried again inside a pause is part of that pause.
    if (runs_pause)
        return;
    struct gc_mutator *self = gc_current_mutator();
    if (self && mutator_of(self)->delay.is_open) {
        extend_delay(&mutator_of(self)->delay, start_ns, cause, is_wait);
        return;
    }
    struct delay delay = {0};
    extend_delay(&delay, start_ns, cause, is_wait);
    core_end_delay(&delay);
}

void gc_mutator_worked(uint64_t start_ns, const char *cause) {
    report_step(start_ns, cause, false);
}

void gc_mutator_waited(uint64_t start_ns, const char *cause) {
    report_step(start_ns, cause, true);
}

void core_report_stop(struct stop stop) {
    uint64_t end_ns = gc_now();
    core_end_delay(
        &(struct delay){.cause = "World Stopped", .start_ns = stop.requested_ns, .end_ns = end_ns});
    if (!core_lock_reports())
        return;
    TELL_LISTENERS(
        stop, &(struct gc_stop_event){stop.requested_ns, end_ns - stop.requested_ns, stop.wait_ns});
    core_unlock_reports();
}

// ---- The end

void gc_report_out_of_memory(void) {
    if (!core_lock_reports())
        return;
    TELL_LISTENERS(out_of_memory, gc_now());
    core_unlock_reports();
}

// A pause that is still waiting for the caller to stop has not been opened, so this cannot
// deadlock.
void gc_finish(void) {
    pthread_mutex_lock(&unreported);
    core_end_reports(&(struct gc_end_event){.time_ns = gc_now(),
                                            .allocated_bytes = core_allocated_bytes,
                                            .mutator_gc_ns = mutator_gc_ns,
                                            .concurrent_cpu_ns = concurrent_cpu_ns,
                                            .metadata_peak_bytes = core_metadata_peak()});
    pthread_mutex_unlock(&unreported);
}
