// Gangs of workers, their sharing of work, and how they agree that it has run out.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core.h"

// A worker that has run dry waits this long after it last got tasks before it asks again. Otherwise
// it would keep interrupting one that follows a list and has nothing worth sharing. It spins for
// SPIN_NS before it sleeps, as waking takes longer than most waits.
enum { ASKING_INTERVAL_NS = 10000, SPIN_NS = 100000 };

typedef void gang_job(struct gc_worker *worker, void *context);

// Worker 0 is whichever thread runs a job. The others have threads, which start when first needed.
struct gang {
    struct gc_worker workers[GC_MAX_WORKERS];
    // When each last got tasks from the others.
    uint64_t fed_ns[GC_MAX_WORKERS];

    // No thread reaches a safepoint while it has the lock.
    pthread_mutex_t lock;
    pthread_cond_t posted, changed;
    gang_job *job;
    void *context;
    uint64_t job_number;
    // How many workers may join, which is zero once worker 0 has returned; and how many have.
    unsigned places, joined;
    // Threads besides worker 0: those asked for, and those that have taken an index.
    unsigned started, indexed;
    // Workers that are waiting for tasks, and whether they spin first.
    unsigned waiting;
    bool spins;
    // Threads inside the job, besides worker 0; and workers that have not run dry.
    _Atomic unsigned inside, busy;

    // Tasks that one worker has given up and no other has taken yet.
    struct gc_stack shared;
    atomic_bool has_shared;
    _Alignas(64) atomic_bool hungry;
};

#define NEW_GANG(name)                                                                             \
    {                                                                                              \
        .workers[0] = {.alone = true, .hungry = &(name).hungry},                                   \
        .lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER,                     \
        .changed = PTHREAD_COND_INITIALIZER                                                        \
    }

static struct gang pause_gang = NEW_GANG(pause_gang), concurrent_gang = NEW_GANG(concurrent_gang);

_Alignas(64) _Atomic uint64_t core_worker_cpu_ns;
_Thread_local uint64_t core_helped_cpu_ns;
// Of the concurrent gang's threads, from index 1 on; zero until one has started.
static _Atomic clockid_t concurrent_clocks[GC_MAX_WORKERS];

atomic_bool gc_never_hungry;

struct gc_worker *gc_worker_at(unsigned index) {
    return &pause_gang.workers[index];
}

static struct gang *gang_of(const struct gc_worker *worker) {
    return worker->mutator ? &concurrent_gang : &pause_gang;
}

struct launch {
    void *(*body)(void *argument);
    void *argument;
};

static _Atomic pid_t thread_ids[GC_MAX_COLLECTOR_THREADS];

pid_t gc_collector_thread_at(size_t index) {
    return index < GC_MAX_COLLECTOR_THREADS ? thread_ids[index] : 0;
}

static void *begin_thread(void *pointer) {
    static atomic_size_t count;
    struct launch launch = *(struct launch *)pointer;
    free(pointer);
    size_t index = count++;
    if (index < GC_MAX_COLLECTOR_THREADS)
        thread_ids[index] = gettid();
    return launch.body(launch.argument);
}

void core_start_thread(const char *name, void *(*body)(void *argument), void *argument) {
    sigset_t blocked, previous;
    sigfillset(&blocked);
    // A fault still has to reach the embedder's crash report.
    for (const int *fault = (const int[]){SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, 0}; *fault;)
        sigdelset(&blocked, *fault++);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    struct launch *launch = malloc(sizeof *launch);
    if (!launch)
        gc_fatal("no memory to start thread '%s'", name);
    *launch = (struct launch){body, argument};
    int error = pthread_create(&thread, NULL, begin_thread, launch);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        gc_fatal("cannot start thread '%s': %s", name, strerror(error));
    pthread_setname_np(thread, name);
    pthread_detach(thread);
}

// ---- Waiting

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

void gc_back_off(unsigned *tries) {
    enum { SPINS = 1000, NAP_NS = 20000 };
    ++*tries;
    if (*tries <= SPINS)
        relax();
    else
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

typedef bool gang_condition(const struct gang *gang);

static bool spin_until(const struct gang *gang, gang_condition *condition, uint64_t end_ns) {
    while (!condition(gang) && gc_now() < end_ns)
        relax();
    return condition(gang);
}

static void await(struct gang *gang, gang_condition *condition) {
    if (gang->spins && spin_until(gang, condition, gc_now() + SPIN_NS))
        return;
    pthread_mutex_lock(&gang->lock);
    while (!condition(gang))
        pthread_cond_wait(&gang->changed, &gang->lock);
    pthread_mutex_unlock(&gang->lock);
}

// A worker that is a mutator must not hold up a pause while it waits.
static void begin_waiting(struct gc_worker *worker) {
    if (worker->mutator)
        gc_enter_native(worker->mutator);
}

static void end_waiting(struct gc_worker *worker) {
    if (worker->mutator)
        gc_leave_native(worker->mutator);
}

// ---- Running a job

static void take_part(struct gang *gang, struct gc_worker *self) {
    end_waiting(self);
    uint64_t start_ns = gc_read_clock(CLOCK_THREAD_CPUTIME_ID);
    gang->job(self, gang->context);
    if (gang == &pause_gang)
        core_worker_cpu_ns += gc_read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    begin_waiting(self);
}

_Noreturn static void serve(struct gang *gang, struct gc_mutator *mutator) {
    pthread_mutex_lock(&gang->lock);
    unsigned index = ++gang->indexed;
    struct gc_worker *self = &gang->workers[index];
    self->index = index;
    self->mutator = mutator;
    self->hungry = &gang->hungry;
    if (mutator) {
        clockid_t clock;
        pthread_getcpuclockid(pthread_self(), &clock);
        concurrent_clocks[index] = clock;
    }
    for (uint64_t last_number = 0;;) {
        while (gang->job_number == last_number || index >= gang->places)
            pthread_cond_wait(&gang->posted, &gang->lock);
        last_number = gang->job_number;
        gang->joined++;
        gang->inside++;
        gang->busy++;
        pthread_mutex_unlock(&gang->lock);
        take_part(gang, self);
        pthread_mutex_lock(&gang->lock);
        gang->inside--;
        if (gang->inside == 0)
            pthread_cond_broadcast(&gang->changed);
    }
}

static void *serve_pauses(void *argument) {
    (void)argument;
    serve(&pause_gang, NULL);
}

static void serve_concurrently(struct gc_mutator *self) {
    gc_enter_native(self);
    serve(&concurrent_gang, self);
}

static bool all_have_left(const struct gang *gang) {
    return gang->inside == 0;
}

static void post(struct gang *gang, unsigned count, gang_job *job, void *context) {
    pthread_mutex_lock(&gang->lock);
    for (; gang->started + 1 < gc_min(count, GC_MAX_WORKERS); gang->started++) {
        if (gang == &pause_gang)
            core_start_thread("GC worker", serve_pauses, NULL);
        else
            gc_start_thread("GC concurrent", serve_concurrently);
    }
    gang->job = job;
    gang->context = context;
    gang->job_number++;
    gang->places = count;
    gang->joined = 1;
    gang->busy = 1;
    // Spinning helps only if it keeps no other worker, and no mutator, from a processor.
    gang->spins = gang == &pause_gang && count <= gc_settings.processors;
    pthread_mutex_unlock(&gang->lock);
    pthread_cond_broadcast(&gang->posted);
}

// Returns how many workers took part.
static unsigned run(struct gang *gang, unsigned count, gang_job *job, void *context) {
    struct gc_worker *first = &gang->workers[0];
    GC_ASSERT(first->alone, "a gang runs one job at a time");
    if (count <= 1) {
        job(first, context);
        return 1;
    }
    first->alone = false;
    post(gang, count, job, context);
    job(first, context);

    pthread_mutex_lock(&gang->lock);
    gang->places = 0;
    pthread_mutex_unlock(&gang->lock);
    begin_waiting(first);
    await(gang, all_have_left);
    end_waiting(first);
    GC_ASSERT(!gang->has_shared, "a job leaves no task behind");
    gang->hungry = false;
    first->alone = true;
    return gang->joined;
}

void gc_workers_run(unsigned count, gang_job *job, void *context) {
    GC_ASSERT(gc_world_is_stopped(), "outside a pause, use gc_workers_run_concurrently");
    uint64_t before_ns = core_pause_cpu_ns();
    run(&pause_gang, count, job, context);
    core_count_shared(core_pause_cpu_ns() - before_ns);
}

struct pieces {
    void (*visit)(size_t piece, void *context);
    void *context;
    size_t count;
    _Atomic size_t next;
};

static void visit_pieces(struct gc_worker *worker, void *context) {
    (void)worker;
    struct pieces *pieces = context;
    for (size_t piece; gc_claim(&pieces->next, pieces->count, &piece);)
        pieces->visit(piece, pieces->context);
}

void gc_workers_divide(unsigned count, size_t piece_count,
                       void (*visit)(size_t piece, void *context), void *context) {
    gc_workers_run(gc_min(count, piece_count), visit_pieces,
                   &(struct pieces){visit, context, .count = piece_count});
}

unsigned gc_workers_run_concurrently(struct gc_mutator *self, unsigned count, gang_job *job,
                                     void *context) {
    GC_ASSERT(self == gc_current_mutator() && core_may_reach_safepoint(mutator_of(self)));
    concurrent_gang.workers[0].mutator = self;
    uint64_t before_ns = gc_concurrent_workers_cpu_time();
    unsigned joined = run(&concurrent_gang, count, job, context);
    core_helped_cpu_ns += gc_concurrent_workers_cpu_time() - before_ns;
    return joined;
}

uint64_t gc_concurrent_workers_cpu_time(void) {
    uint64_t total_ns = 0;
    for (unsigned i = 1; i < GC_MAX_WORKERS && concurrent_clocks[i]; i++)
        total_ns += gc_read_clock(concurrent_clocks[i]);
    return total_ns;
}

// ---- Sharing

static void append(struct gc_stack *stack, const uint64_t *items, size_t count) {
    gc_stack_grow(stack, count);
    stack->top = mempcpy(stack->top, items, count * sizeof *items);
}

void gc_worker_share(struct gc_worker *worker) {
    struct gang *gang = gang_of(worker);
    if (!atomic_exchange(&gang->hungry, false))
        return;
    struct gc_stack *tasks = &worker->tasks;
    size_t count = gc_stack_size(tasks) / 2;
    pthread_mutex_lock(&gang->lock);
    append(&gang->shared, tasks->base, count);
    gang->has_shared = true;
    pthread_mutex_unlock(&gang->lock);
    pthread_cond_broadcast(&gang->changed);
    tasks->top -= count;
    memmove(tasks->base, tasks->base + count, gc_stack_size(tasks) * sizeof *tasks->base);
}

static bool has_news(const struct gang *gang) {
    return gang->has_shared || gang->busy == 0;
}

bool gc_worker_steal(struct gc_worker *worker) {
    if (worker->alone)
        return false;
    struct gang *gang = gang_of(worker);
    begin_waiting(worker);
    pthread_mutex_lock(&gang->lock);
    gang->busy--;
    gang->waiting++;
    while (!has_news(gang)) {
        pthread_mutex_unlock(&gang->lock);
        spin_until(gang, has_news, gang->fed_ns[worker->index] + ASKING_INTERVAL_NS);
        gang->hungry = true;
        await(gang, has_news);
        pthread_mutex_lock(&gang->lock);
    }
    size_t count = (gc_stack_size(&gang->shared) + gang->waiting - 1) / gang->waiting;
    gang->waiting--;
    if (count > 0) {
        gang->shared.top -= count;
        append(&worker->tasks, gang->shared.top, count);
        gang->has_shared = gc_stack_size(&gang->shared) > 0;
        // If that was the last of them, this asks again for the workers that are still asleep.
        gang->hungry = gang->waiting > 0 && !gang->has_shared;
        gang->busy++;
    }
    pthread_mutex_unlock(&gang->lock);
    if (count == 0)
        pthread_cond_broadcast(&gang->changed);
    gang->fed_ns[worker->index] = gc_now();
    end_waiting(worker);
    return count > 0;
}
