// The slow paths of monitors. Threads that wait for or on an object queue in a bucket chosen by its
// identity hash. A bucket's mutex is held only by running threads, and never across a safepoint.
#include "runtime/monitor.h"

#include <utlist.h>

#include "runtime/above.h"
#include "runtime/exception.h"

enum {
    BUCKET_COUNT = 512,
    SPIN_LIMIT = 5,
    // A thread that loses this many reservations within the period stops making them.
    REVOCATION_LIMIT = 200,
    REVOCATION_PERIOD = 100 * VM_MILLISECOND,
};

static struct bucket {
    _Alignas(64) pthread_mutex_t mutex;
    // Apart, so that entering and leaving a monitor do not pass by all who wait to be notified.
    struct vm_thread *entering, *waiting;
} buckets[BUCKET_COUNT];

// A tag is a thread's number in the headers of the objects that it has reserved. Threads beyond the
// number of tags reserve nothing, and one that gets a used tag inherits its objects. This lock is
// taken inside a bucket's mutex.
static pthread_mutex_t tags_lock = PTHREAD_MUTEX_INITIALIZER;
static struct tag {
    struct vm_thread *owner;
    unsigned revocations;
    int64_t period_start;
} tags[VM_MONITOR_CONTENDED];

void vm_monitors_attach(struct vm_thread *thread) {
    uint32_t granted = VM_MONITOR_NO_TAG;
    pthread_mutex_lock(&tags_lock);
    for (uint32_t tag = VM_MONITOR_FIRST_TAG;
         gc_can_fence_all_threads() && tag < VM_MONITOR_CONTENDED; tag++) {
        if (!tags[tag].owner) {
            tags[tag] = (struct tag){.owner = thread};
            granted = tag;
            break;
        }
    }
    thread->lock_tag = thread->granted_lock_tag = granted;
    pthread_mutex_unlock(&tags_lock);
}

void vm_monitors_detach(struct vm_thread *thread) {
    for (struct vm_lock_entry *entry = thread->lock_top; entry-- > thread->locks;)
        if (entry->object)
            vm_monitor_exit(thread, entry->object);
    pthread_mutex_lock(&tags_lock);
    if (thread->granted_lock_tag != VM_MONITOR_NO_TAG)
        tags[thread->granted_lock_tag].owner = NULL;
    pthread_mutex_unlock(&tags_lock);
}

static _Atomic uint32_t *word_of(gc_ref object) {
    return &gc_header_of(object)->identity_word;
}

static uint32_t owner_bits(uint32_t word) {
    return word & (VM_MONITOR_CONTENDED - 1);
}

static void set_bits(gc_ref object, uint32_t bits) {
    while (!vm_monitor_change(object, *word_of(object), bits)) {
    }
}

static struct bucket *lock_bucket(struct vm_thread *thread, gc_ref object) {
    GC_ASSERT(vm_thread_is_current(thread));
    struct bucket *bucket = &buckets[gc_identity_hash(thread->mutator, object) % BUCKET_COUNT];
    pthread_mutex_lock(&bucket->mutex);
    return bucket;
}

static struct vm_thread **queue_in(struct bucket *bucket, enum vm_queueing queueing) {
    return queueing == VM_QUEUED_TO_ENTER ? &bucket->entering : &bucket->waiting;
}

static void enqueue(struct bucket *bucket, struct vm_thread *thread, enum vm_queueing queueing) {
    GC_ASSERT(thread->queueing == VM_NOT_QUEUED && thread->awaited);
    thread->queueing = queueing;
    DL_APPEND2(*queue_in(bucket, queueing), thread, queue_previous, queue_next);
}

static void dequeue(struct bucket *bucket, struct vm_thread *thread) {
    GC_ASSERT(thread->queueing != VM_NOT_QUEUED);
    DL_DELETE2(*queue_in(bucket, thread->queueing), thread, queue_previous, queue_next);
    thread->queueing = VM_NOT_QUEUED;
}

static struct vm_thread *find_queued(struct vm_thread *thread, struct vm_thread *from,
                                     gc_ref object) {
    while (from && vm_monitor_awaited_by(thread, from) != object)
        from = from->queue_next;
    return from;
}

// The thread's own newest entry for the object.
static struct vm_lock_entry *find_entry(const struct vm_thread *thread, gc_ref object) {
    for (struct vm_lock_entry *entry = thread->lock_top; entry-- > thread->locks;)
        if (entry->object == object)
            return entry;
    return NULL;
}

static bool other_has_entry(struct vm_thread *thread, const struct vm_thread *other,
                            gc_ref object) {
    for (const struct vm_lock_entry *entry = other->lock_top; entry-- > other->locks;)
        if (vm_monitor_in_entry(thread, entry) == object)
            return true;
    return false;
}

bool vm_monitor_is_held_by(const struct vm_thread *thread, gc_ref object) {
    GC_ASSERT(vm_thread_is_current(thread));
    return find_entry(thread, object);
}

static void push_entry(struct vm_thread *thread, gc_ref object, enum vm_lock_kind kind) {
    struct vm_lock_entry *entry = thread->lock_top;
    atomic_store_explicit(&entry->object, object, memory_order_relaxed);
    entry->kind = kind;
    atomic_store_explicit(&thread->lock_top, entry + 1, memory_order_release);
}

// Entries never move, because a revoking thread may be reading them.
static void remove_entry(struct vm_thread *thread, struct vm_lock_entry *entry) {
    atomic_store_explicit(&entry->object, GC_NULL, memory_order_release);
    struct vm_lock_entry *top = thread->lock_top;
    while (top > thread->locks && !top[-1].object)
        top--;
    atomic_store_explicit(&thread->lock_top, top, memory_order_release);
}

// Runs a memory fence on every thread. After it, either we see the entry that the owner has pushed,
// or the owner sees our mark in the header; see vm_monitor_publish.
static void synchronize_with_owner(struct tag *tag) {
    if (tag->owner->lock_tag == VM_MONITOR_NO_TAG)
        return;
    int64_t now = vm_now();
    if (now - tag->period_start > REVOCATION_PERIOD) {
        tag->period_start = now;
        tag->revocations = 0;
    }
    if (++tag->revocations > REVOCATION_LIMIT)
        tag->owner->lock_tag = VM_MONITOR_NO_TAG;
    gc_fence_all_threads();
}

// Marks a reserved object as contended, and says whether another thread is inside its monitor.
static bool is_reservation_in_use(struct vm_thread *thread, gc_ref object) {
    uint32_t word = atomic_fetch_or(word_of(object), VM_MONITOR_CONTENDED);
    struct tag *tag = &tags[owner_bits(word)];
    bool in_use = false;
    pthread_mutex_lock(&tags_lock);
    if (tag->owner && tag->owner != thread) {
        if (!(word & VM_MONITOR_CONTENDED))
            synchronize_with_owner(tag);
        in_use = other_has_entry(thread, tag->owner, object);
    }
    pthread_mutex_unlock(&tags_lock);
    return in_use;
}

// Under the bucket's mutex: takes the monitor as a thin lock, or leaves it marked as contended.
static bool acquire_or_mark(struct vm_thread *thread, struct bucket *bucket, gc_ref object) {
    uint32_t held = VM_MONITOR_HELD;
    if (find_queued(thread, bucket->entering, object))
        held |= VM_MONITOR_CONTENDED;
    for (;;) {
        uint32_t word = *word_of(object);
        if (owner_bits(word) >= VM_MONITOR_FIRST_TAG) {
            if (is_reservation_in_use(thread, object))
                return false;
            set_bits(object, held);
            return true;
        }
        bool is_free = owner_bits(word) != VM_MONITOR_HELD;
        if (vm_monitor_change(object, word,
                              is_free ? held : VM_MONITOR_HELD | VM_MONITOR_CONTENDED))
            return is_free;
    }
}

// Takes the monitor of `thread->awaited`. A release wakes one thread and clears the contended bit;
// that thread sets it again for the rest, whether or not it gets the monitor.
static gc_ref acquire_awaited(struct vm_thread *thread) {
    for (bool acquired = false; !acquired;) {
        while (thread->queueing != VM_NOT_QUEUED) {
            vm_thread_set_state(thread, VM_THREAD_BLOCKED);
            vm_thread_block(thread, VM_FOREVER);
        }
        struct bucket *bucket = lock_bucket(thread, thread->awaited);
        acquired = acquire_or_mark(thread, bucket, thread->awaited);
        if (!acquired)
            enqueue(bucket, thread, VM_QUEUED_TO_ENTER);
        pthread_mutex_unlock(&bucket->mutex);
    }
    if (thread->state == VM_THREAD_BLOCKED)
        thread->blocked_count++;
    vm_thread_set_state(thread, VM_THREAD_RUNNABLE);
    gc_ref object = thread->awaited;
    thread->awaited = GC_NULL;
    return object;
}

// Frees the monitor, unlocks its bucket, and wakes the next in line.
static void release(struct vm_thread *thread, struct bucket *bucket, gc_ref object) {
    GC_ASSERT(owner_bits(*word_of(object)) >= VM_MONITOR_HELD);
    set_bits(object, VM_MONITOR_FREE);
    struct vm_thread *next = find_queued(thread, bucket->entering, object);
    if (next)
        dequeue(bucket, next);
    pthread_mutex_unlock(&bucket->mutex);
    if (next)
        vm_thread_wake(next);
}

// Tries for a thin lock a few times before blocking. The waits between tries grow, since each look
// at the header takes its cache line away from the owner.
static bool spin(gc_ref object) {
    for (unsigned round = 1; round <= SPIN_LIMIT; round++) {
        uint32_t word = atomic_load_explicit(word_of(object), memory_order_relaxed);
        if (owner_bits(word) >= VM_MONITOR_FIRST_TAG)
            return false;
        if (owner_bits(word) != VM_MONITOR_HELD && vm_monitor_change(object, word, VM_MONITOR_HELD))
            return true;
        for (unsigned pause = 0; pause < 8u << round; pause++) {
#ifdef __x86_64__
            __builtin_ia32_pause();
#endif
        }
    }
    return false;
}

void vm_monitor_enter(struct vm_thread *thread, gc_ref object) {
    GC_ASSERT(vm_thread_is_current(thread) && object && !thread->awaited);
    if (vm_monitor_try_enter(thread, object))
        return;
    if (find_entry(thread, object)) {
        push_entry(thread, object, VM_LOCK_NESTED);
        return;
    }
    if (!spin(object)) {
        thread->awaited = object;
        object = acquire_awaited(thread);
    }
    push_entry(thread, object, VM_LOCK_THIN);
}

static struct vm_lock_entry *require_entry(struct vm_thread *thread, gc_ref object) {
    struct vm_lock_entry *entry = find_entry(thread, object);
    if (!entry)
        vm_throw(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
    return entry;
}

bool vm_monitor_exit(struct vm_thread *thread, gc_ref object) {
    if (vm_monitor_try_exit(thread, object))
        return true;
    struct vm_lock_entry *entry = require_entry(thread, object);
    if (!entry)
        return false;
    enum vm_lock_kind kind = entry->kind;
    struct bucket *bucket = lock_bucket(thread, object);
    remove_entry(thread, entry);
    // A revoking thread that looked during the failed fast path has taken the monitor already.
    bool ends_reservation = kind == VM_LOCK_RESERVED &&
                            owner_bits(*word_of(object)) == thread->granted_lock_tag &&
                            !find_entry(thread, object);
    if (kind == VM_LOCK_THIN || ends_reservation)
        release(thread, bucket, object);
    else
        pthread_mutex_unlock(&bucket->mutex);
    return true;
}

static void make_entries_thin(struct vm_thread *thread, gc_ref object) {
    enum vm_lock_kind kind = VM_LOCK_THIN;
    for (struct vm_lock_entry *entry = thread->locks; entry < thread->lock_top; entry++) {
        if (entry->object == object) {
            entry->kind = kind;
            kind = VM_LOCK_NESTED;
        }
    }
}

// Whether it was notified, rather than interrupted or out of time.
static bool await_notification(struct vm_thread *thread, int64_t deadline) {
    while (thread->queueing == VM_QUEUED_FOR_NOTIFY && !thread->stop_request &&
           !vm_thread_is_interrupted(thread, false) && vm_thread_block(thread, deadline)) {
    }
    struct bucket *bucket = lock_bucket(thread, thread->awaited);
    bool notified = thread->queueing != VM_QUEUED_FOR_NOTIFY;
    if (!notified)
        dequeue(bucket, thread);
    pthread_mutex_unlock(&bucket->mutex);
    return notified;
}

void vm_monitor_wait(struct vm_thread *thread, gc_ref object, int64_t deadline) {
    if (!require_entry(thread, object))
        return;
    bool notified = false;
    if (!vm_thread_is_interrupted(thread, false)) {
        thread->waited_count++;
        thread->awaited = object;
        vm_thread_set_state(thread,
                            deadline == VM_FOREVER ? VM_THREAD_WAITING : VM_THREAD_WAITING_TIMED);
        make_entries_thin(thread, object);
        struct bucket *bucket = lock_bucket(thread, object);
        enqueue(bucket, thread, VM_QUEUED_FOR_NOTIFY);
        release(thread, bucket, object);
        notified = await_notification(thread, deadline);
        acquire_awaited(thread);
    }
    if (vm_thread_obey_requests(thread) && !notified && vm_thread_is_interrupted(thread, true))
        vm_throw(thread, "java/lang/InterruptedException", NULL);
}

// A notified thread is not woken, since it needs the monitor and the caller has that. It becomes
// one that waits to enter, and the release wakes it.
void vm_monitor_notify(struct vm_thread *thread, gc_ref object, bool all) {
    // Queueing needs the identity hash, so nobody waits on an object that has none.
    bool was_ever_queued_on = *word_of(object) >> GC_HASH_SHIFT;
    if (!require_entry(thread, object) || !was_ever_queued_on)
        return;
    struct bucket *bucket = lock_bucket(thread, object);
    struct vm_thread *waiter = find_queued(thread, bucket->waiting, object);
    while (waiter) {
        struct vm_thread *next = all ? find_queued(thread, waiter->queue_next, object) : NULL;
        vm_thread_set_state(waiter, VM_THREAD_BLOCKED);
        dequeue(bucket, waiter);
        enqueue(bucket, waiter, VM_QUEUED_TO_ENTER);
        atomic_fetch_or(word_of(object), VM_MONITOR_CONTENDED);
        waiter = next;
    }
    pthread_mutex_unlock(&bucket->mutex);
}
