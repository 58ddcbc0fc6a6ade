// The compiler's thread and its queue. The thread starts with the first request.
#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include "compiler/base/options.h"
#include "compiler/build/source.h"
#include "compiler/compiler.h"
#include "compiler/engine/cache.h"
#include "compiler/engine/tier.h"
#include "runtime/above.h"
#include "runtime/memory.h"

// Inlining and the search for loops recurse.
enum { STACK_BYTES = 16 << 20 };
// Housekeeping comes this often, and with -XX:+DeoptimizeALot more often.
enum { CHORE_PERIOD = VM_SECOND, STRESS_PERIOD = 20 * VM_MILLISECOND };

struct request {
    const struct vm_code *code;
    uint32_t cell;
};

// Nobody reaches a safepoint while holding this.
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, has_finished = PTHREAD_COND_INITIALIZER;
static struct request *requests;
static size_t request_count;
static enum { NOT_STARTED, WORKING, FAILED } thread_state;
// No request is taken until a sweep has made room.
static atomic_bool is_cache_full;

// Held for each compilation, so that no class is freed under it. Only native threads wait for it.
static pthread_mutex_t compiling = PTHREAD_MUTEX_INITIALIZER;

// Going through a second lock keeps the compiler from taking the first again ahead of one who
// waits.
static void begin_compiling(void) {
    static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turnstile);
    pthread_mutex_lock(&compiling);
    pthread_mutex_unlock(&turnstile);
}

static void finish_request(struct request request) {
    request.code->tier->is_queued[request.cell > 0] = false;
    pthread_cond_broadcast(&has_finished);
}

// A method goes on heating up while it waits, so the hottest is the one that is costing most.
static bool take_hottest(struct request *taken) {
    pthread_mutex_lock(&queue_lock);
    struct request *hottest = request_count ? requests : NULL;
    for (size_t i = 1; i < request_count; i++)
        if (requests[i].code->tier->heat > hottest->code->tier->heat)
            hottest = &requests[i];
    if (hottest) {
        *taken = *hottest;
        *hottest = requests[--request_count];
    }
    pthread_mutex_unlock(&queue_lock);
    return hottest;
}

static void serve_request(struct vm_thread *thread) {
    begin_compiling();
    struct request request;
    if (take_hottest(&request)) {
        struct jit_method *tier = request.code->tier;
        const char *failure =
            is_cache_full ? JIT_CACHE_FULL : jit_compile(thread, request.code, request.cell);
        if (failure && strcmp(failure, JIT_CACHE_FULL) == 0)
            is_cache_full = true;
        else if (failure && strcmp(failure, JIT_OUTDATED) != 0)
            tier->is_hopeless[request.cell > 0] = true;
        tier->rounds = 0;
        pthread_mutex_lock(&queue_lock);
        finish_request(request);
        pthread_mutex_unlock(&queue_lock);
    }
    pthread_mutex_unlock(&compiling);
}

// ---- Housekeeping

static bool is_valid(const struct jit_code *code, __attribute__((unused)) const void *nothing) {
    return code->state != JIT_INVALID;
}

static void do_chores(struct vm_thread *thread, bool is_idle) {
    static size_t bytes_when_full;
    gc_leave_native(thread->mutator);
    if (jit_options.deoptimizes_a_lot)
        jit_invalidate(thread, is_valid, NULL);
    if (!is_cache_full || jit_bytes_in_use() > bytes_when_full)
        bytes_when_full = jit_bytes_in_use();
    jit_sweep(thread);
    gc_enter_native(thread->mutator);
    if (jit_bytes_in_use() < bytes_when_full)
        is_cache_full = false;
    if (is_idle) {
        begin_compiling();
        source_forget(true);
        pthread_mutex_unlock(&compiling);
    }
}

// False if the deadline has come first.
static bool await_request(int64_t deadline) {
    const struct timespec until = {deadline / VM_SECOND, deadline % VM_SECOND};
    pthread_mutex_lock(&queue_lock);
    int error = 0;
    while (request_count == 0 && error != ETIMEDOUT)
        error = pthread_cond_clockwait(&has_work, &queue_lock, CLOCK_MONOTONIC, &until);
    const bool has_request = request_count > 0;
    pthread_mutex_unlock(&queue_lock);
    return has_request;
}

static void *work(void *argument) {
    struct vm_thread *thread = argument;
    const int64_t period = jit_options.deoptimizes_a_lot ? STRESS_PERIOD : CHORE_PERIOD;
    pthread_setname_np(pthread_self(), "Compiler");
    vm_thread_attach(thread);
    gc_enter_native(thread->mutator);
    for (;;) {
        int64_t deadline = vm_now() + period;
        bool is_idle = true;
        for (; vm_now() < deadline && await_request(deadline); is_idle = false) {
            const int64_t start = vm_now();
            serve_request(thread);
            // A program that waits for each compilation could lose its code before it has run any.
            if (jit_options.deoptimizes_a_lot && !jit_options.is_in_background)
                deadline += vm_now() - start;
        }
        do_chores(thread, is_idle);
    }
    return NULL;
}

static bool start_thread(void) {
    struct vm_thread *thread =
        jit_cache_start(jit_options.code_cache_bytes) ? vm_thread_new(0) : NULL;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (thread)
        errno = pthread_create(&(pthread_t){0}, &attributes, work, thread);
    const bool has_started = thread && errno == 0;
    if (!has_started)
        warn("the compiler cannot start, so all is interpreted");
    pthread_attr_destroy(&attributes);
    return has_started;
}

// ---- For other threads

void jit_request(const struct vm_code *code, uint32_t cell) {
    atomic_bool *is_queued = &code->tier->is_queued[cell > 0];
    if (*is_queued || is_cache_full || code->tier->is_hopeless[cell > 0])
        return;
    pthread_mutex_lock(&queue_lock);
    if (thread_state == NOT_STARTED)
        thread_state = start_thread() ? WORKING : FAILED;
    if (thread_state == FAILED) {
        code->tier->is_hopeless[cell > 0] = true;
    } else if (!atomic_exchange(is_queued, true)) {
        VM_APPEND(requests, request_count) = (struct request){code, cell};
        pthread_cond_signal(&has_work);
    }
    pthread_mutex_unlock(&queue_lock);
}

static bool is_pending(const struct jit_method *tier) {
    return tier->is_queued[0] || tier->is_queued[1];
}

void jit_await(struct vm_thread *thread, const struct vm_code *code) {
    if (!is_pending(code->tier))
        return;
    VM_HANDLE_SCOPE(thread);
    vm_handle_new(thread, vm_mirror_of(thread, code->method->holder));
    gc_enter_native(thread->mutator);
    pthread_mutex_lock(&queue_lock);
    while (is_pending(code->tier))
        pthread_cond_wait(&has_finished, &queue_lock);
    pthread_mutex_unlock(&queue_lock);
    gc_leave_native(thread->mutator);
}

void vm_hold_compiler(struct vm_thread *thread) {
    gc_enter_native(thread->mutator);
    begin_compiling();
    gc_leave_native(thread->mutator);
}

void vm_forget_dying_classes(void) {
    pthread_mutex_lock(&queue_lock);
    for (size_t i = request_count; i-- > 0;)
        if (requests[i].code->method->holder->is_dying)
            requests[i] = requests[--request_count];
    pthread_mutex_unlock(&queue_lock);
    source_forget(true);
    jit_drop_dying_code();
}

void vm_release_compiler(void) {
    pthread_mutex_unlock(&compiling);
}
