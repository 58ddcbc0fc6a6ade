// The pool of workers, their sharing of work, and how they agree that it has run out.
#include <sched.h>
#include <signal.h>
#include <string.h>

#include "core.h"

// A worker asks for more no sooner than this after it last got some, or it would slow down one that
// follows a list. It spins this long before it sleeps, as waking takes longer than most waits.
enum { ASKING_INTERVAL_NS = 10000, SPIN_NS = 200000 };

static struct gc_worker workers[GC_MAX_WORKERS];
static uint64_t fed_ns[GC_MAX_WORKERS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER, changed = PTHREAD_COND_INITIALIZER;

static struct {
    void (*job)(struct gc_worker *worker, void *context);
    void *context;
    uint64_t number;
    // How many workers may join; zero once worker 0 has returned.
    unsigned count;
} run;
static unsigned thread_count = 1, waiting;
// Threads inside the job, besides worker 0; and workers that have not run dry.
static _Atomic unsigned inside, busy;

static struct gc_stack shared;
static atomic_bool has_shared;
_Alignas(64) atomic_bool gc_workers_hungry;
_Alignas(64) _Atomic uint64_t core_worker_cpu_ns;

struct gc_worker *gc_worker_at(unsigned index) {
    return &workers[index];
}

void core_start_thread(const char *name, void *(*body)(void *argument), void *argument) {
    sigset_t blocked, previous;
    sigfillset(&blocked);
    // A fault still has to reach the embedder's crash report.
    for (const int *fault = (const int[]){SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, 0}; *fault;)
        sigdelset(&blocked, *fault++);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        gc_fatal("cannot start thread '%s': %s", name, strerror(error));
    pthread_setname_np(thread, name);
    pthread_detach(thread);
}

static void await(bool (*condition)(void)) {
    for (uint64_t end_ns = gc_now() + SPIN_NS; gc_now() < end_ns; sched_yield())
        if (condition())
            return;
    pthread_mutex_lock(&lock);
    while (!condition())
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

// ---- Running a job

static void *serve(void *argument) {
    struct gc_worker *self = argument;
    pthread_mutex_lock(&lock);
    for (uint64_t last_number = 0;;) {
        while (run.number == last_number || self->index >= run.count)
            pthread_cond_wait(&posted, &lock);
        last_number = run.number;
        inside++;
        busy++;
        pthread_mutex_unlock(&lock);
        uint64_t start_ns = gc_read_clock(CLOCK_THREAD_CPUTIME_ID);
        run.job(self, run.context);
        core_worker_cpu_ns += gc_read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
        pthread_mutex_lock(&lock);
        if (--inside == 0)
            pthread_cond_broadcast(&changed);
    }
    return NULL;
}

static bool all_have_left(void) {
    return inside == 0;
}

void gc_workers_run(unsigned count, void (*job)(struct gc_worker *worker, void *context),
                    void *context) {
    workers[0].alone = count <= 1;
    if (workers[0].alone) {
        job(&workers[0], context);
        return;
    }
    pthread_mutex_lock(&lock);
    for (; thread_count < gc_min(count, GC_MAX_WORKERS); thread_count++) {
        workers[thread_count].index = thread_count;
        core_start_thread("GC worker", serve, &workers[thread_count]);
    }
    run = (__typeof__(run)){job, context, run.number + 1, count};
    busy = 1;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&posted);

    job(&workers[0], context);

    pthread_mutex_lock(&lock);
    run.count = 0;
    pthread_mutex_unlock(&lock);
    await(all_have_left);
    gc_workers_hungry = false;
    workers[0].alone = true;
}

// ---- Sharing

static void append(struct gc_stack *stack, const uint64_t *items, size_t count) {
    gc_stack_grow(stack, count);
    stack->top = mempcpy(stack->top, items, count * sizeof *items);
}

void gc_worker_share(struct gc_worker *worker) {
    if (!atomic_exchange(&gc_workers_hungry, false))
        return;
    struct gc_stack *tasks = &worker->tasks;
    size_t count = gc_stack_size(tasks) / 2;
    pthread_mutex_lock(&lock);
    append(&shared, tasks->base, count);
    has_shared = true;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&changed);
    tasks->top -= count;
    memmove(tasks->base, tasks->base + count, gc_stack_size(tasks) * sizeof *tasks->base);
}

static bool has_news(void) {
    return has_shared || busy == 0;
}

bool gc_worker_steal(struct gc_worker *worker) {
    if (worker->alone)
        return false;
    pthread_mutex_lock(&lock);
    busy--;
    waiting++;
    while (!has_news()) {
        pthread_mutex_unlock(&lock);
        while (gc_now() < fed_ns[worker->index] + ASKING_INTERVAL_NS && !has_news())
            sched_yield();
        gc_workers_hungry = true;
        await(has_news);
        pthread_mutex_lock(&lock);
    }
    size_t count = (gc_stack_size(&shared) + waiting - 1) / waiting;
    waiting--;
    if (count > 0) {
        append(&worker->tasks, shared.top -= count, count);
        has_shared = gc_stack_size(&shared) > 0;
        // Those that sleep through this offer cannot ask again themselves.
        gc_workers_hungry = waiting > 0 && !has_shared;
        busy++;
    }
    pthread_mutex_unlock(&lock);
    if (count == 0)
        pthread_cond_broadcast(&changed);
    fed_ns[worker->index] = gc_now();
    return count > 0;
}
