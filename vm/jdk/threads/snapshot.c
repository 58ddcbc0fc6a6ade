#include "jdk/threads/snapshot.h"

#include <stdlib.h>
#include <time.h>

#include "jdk/base/members.h"
#include "jdk/base/options.h"
#include "jdk/threads/threads.h"
#include "runtime/builtin.h"
#include "runtime/call.h"
#include "runtime/loader.h"
#include "runtime/memory.h"
#include "runtime/monitor.h"
#include "runtime/object.h"

#define SYNCHRONIZER "java/util/concurrent/locks/AbstractOwnableSynchronizer"

int64_t jdk_thread_cpu_time(const struct vm_thread *thread, bool user_only) {
    // Linux numbers a thread's clocks from its id; libc has no name for that of user time.
    enum { USER_CLOCK = 5, TOTAL_CLOCK = 6 };
    clockid_t clock =
        (clockid_t)(~(unsigned)thread->native_id << 3 | (user_only ? USER_CLOCK : TOTAL_CLOCK));
    struct timespec time;
    return thread->native_id && clock_gettime(clock, &time) == 0
               ? time.tv_sec * VM_SECOND + time.tv_nsec
               : 0;
}

struct capture {
    struct jdk_snapshot_request request;
    const struct vm_class *synchronizer;
    struct jdk_snapshot snapshot;
};

// Returns how many monitors each frame holds, to be freed.
static size_t *capture_frames(struct vm_thread *taker, const struct vm_thread *thread,
                              struct jdk_thread_snapshot *record) {
    const struct vm_class *kept = NULL;
    size_t *monitors = NULL, count = 0;
    VM_EACH_FRAME(frame, thread) {
        const struct vm_method *method = frame.method;
        if (method->is_hidden)
            continue;
        VM_APPEND(record->frames, record->frame_count) = jdk_frame_at(&frame);
        const size_t entered = vm_monitors_entered(method, frame.bci);
        VM_APPEND(monitors, count) =
            entered > frame.elided_locks ? entered - frame.elided_locks : 0;
        // The frame's class must stay loaded for as long as the snapshot names its method.
        if (!method->holder->is_permanent && method->holder != kept) {
            kept = method->holder;
            vm_spare_handle_new(taker, vm_mirror_of(taker, kept));
        }
    }
    return monitors;
}

// The lock stack is oldest first, so its entries are dealt out to the frames from the oldest on,
// as many to each as `monitors` says. Any that are left were entered through JNI.
static void capture_monitors(struct vm_thread *taker, const struct vm_thread *thread,
                             const size_t *monitors, struct jdk_thread_snapshot *record) {
    size_t depth = record->frame_count, unclaimed = 0;
    for (const struct vm_lock_entry *entry = thread->locks; entry < thread->lock_top; entry++) {
        if (!entry->object)
            continue;
        while (monitors && !unclaimed && depth > 0)
            unclaimed = monitors[--depth];
        VM_APPEND(record->locks, record->lock_count) =
            (struct jdk_held_lock){vm_spare_handle_new(taker, vm_monitor_in_entry(taker, entry)),
                                   unclaimed ? (int32_t)depth : JDK_HELD_BY_JNI};
        unclaimed -= unclaimed > 0;
    }
    for (size_t low = 0, high = record->lock_count; low + 1 < high; low++, high--) {
        struct jdk_held_lock lock = record->locks[low];
        record->locks[low] = record->locks[high - 1];
        record->locks[high - 1] = lock;
    }
}

static void capture_thread(struct vm_thread *thread, void *context) {
    struct capture *capture = context;
    struct vm_thread *taker = capture->snapshot.taker;
    gc_ref object = gc_root_get(thread->root);
    struct jdk_thread_snapshot record = {
        .object = vm_spare_handle_new(taker, object),
        .awaited = vm_spare_handle_new(taker, vm_monitor_awaited_by(taker, thread)),
        .id = jdk_thread_id(thread),
        .start_time = thread->start_time,
        .native_id = thread->native_id,
        .state = thread->state,
        .is_daemon = thread->is_daemon,
        .is_virtual = thread->is_virtual,
        .is_suspended = thread->is_suspended,
        .blocked_count = thread->blocked_count,
        .waited_count = thread->waited_count,
        .contention = jdk_contention_of(thread),
    };
    if (jdk_is_parked(&record))
        *record.awaited = vm_get_ref(taker, object, JDK_OFFSET("java/lang/Thread", "parkBlocker"));
    size_t *monitors = NULL;
    if (!capture->request.only_id || capture->request.only_id == record.id) {
        record.cpu_time = jdk_thread_cpu_time(thread, false);
        monitors = capture_frames(taker, thread, &record);
    }
    capture_monitors(taker, thread, monitors, &record);
    free(monitors);
    if (record.frame_count > capture->request.max_depth)
        record.frame_count = capture->request.max_depth;
    VM_APPEND(capture->snapshot.threads, capture->snapshot.count) = record;
}

static int64_t id_of(gc_ref thread_object) {
    return VM_FIELD(int64_t, thread_object, JDK_OFFSET("java/lang/Thread", "tid"));
}

struct jdk_thread_snapshot *jdk_snapshot_find(const struct jdk_snapshot *snapshot, int64_t id) {
    struct jdk_thread_snapshot *record;
    HASH_FIND(hh, snapshot->by_id, &id, sizeof id, record);
    return record;
}

static struct jdk_thread_snapshot *synchronizer_owner(struct capture *capture, gc_ref object) {
    if (!vm_is_subtype(vm_class_of(object), capture->synchronizer))
        return NULL;
    gc_ref owner = vm_get_ref(capture->snapshot.taker, object,
                              JDK_OFFSET(SYNCHRONIZER, "exclusiveOwnerThread"));
    return owner ? jdk_snapshot_find(&capture->snapshot, id_of(owner)) : NULL;
}

static void capture_synchronizer(gc_ref object, size_t size, void *context) {
    (void)size;
    struct capture *capture = context;
    struct jdk_thread_snapshot *owner = synchronizer_owner(capture, object);
    if (owner)
        VM_APPEND(owner->locks, owner->lock_count) = (struct jdk_held_lock){
            vm_spare_handle_new(capture->snapshot.taker, object), JDK_HELD_SYNCHRONIZER};
}

// A monitor that some thread waits on or for. Nothing moves while the world is stopped, so its
// reference can be a key.
struct awaited_monitor {
    gc_ref object;
    struct jdk_thread_snapshot *owner;
    UT_hash_handle hh;
};

static struct awaited_monitor *find_monitor(struct awaited_monitor *table, gc_ref object) {
    struct awaited_monitor *monitor;
    HASH_FIND(hh, table, &object, sizeof object, monitor);
    return monitor;
}

static void note_owned_monitors(struct awaited_monitor *table, struct jdk_thread_snapshot *record) {
    for (size_t index = 0; index < record->lock_count; index++) {
        struct awaited_monitor *monitor = find_monitor(table, *record->locks[index].object);
        if (monitor && jdk_is_held_now(record, record->locks[index]))
            monitor->owner = record;
    }
}

static void find_owners(struct capture *capture) {
    struct jdk_thread_snapshot *records = capture->snapshot.threads;
    const size_t count = capture->snapshot.count;
    struct awaited_monitor *monitors = vm_zeroed(count, sizeof *monitors), *table = NULL;
    for (size_t index = 0; index < count; index++) {
        struct awaited_monitor *monitor = &monitors[index];
        monitor->object = jdk_is_parked(&records[index]) ? GC_NULL : *records[index].awaited;
        if (monitor->object && !find_monitor(table, monitor->object))
            HASH_ADD(hh, table, object, sizeof(gc_ref), monitor);
    }
    for (size_t index = 0; index < count; index++)
        note_owned_monitors(table, &records[index]);
    for (size_t index = 0; index < count; index++) {
        struct jdk_thread_snapshot *record = &records[index];
        if (*record->awaited)
            record->awaited_owner = jdk_is_parked(record)
                                        ? synchronizer_owner(capture, *record->awaited)
                                        : find_monitor(table, *record->awaited)->owner;
    }
    HASH_CLEAR(hh, table);
    free(monitors);
}

static void capture_all(void *context) {
    struct capture *capture = context;
    struct jdk_snapshot *snapshot = &capture->snapshot;
    vm_for_each_thread(capture_thread, capture);
    for (size_t index = 0; index < snapshot->count; index++) {
        struct jdk_thread_snapshot *record = &snapshot->threads[index];
        HASH_ADD(hh, snapshot->by_id, id, sizeof record->id, record);
    }
    find_owners(capture);
    if (capture->request.with_synchronizers)
        gc_walk_heap(capture_synchronizer, capture);
}

struct jdk_snapshot jdk_take_snapshot(struct vm_thread *thread,
                                      struct jdk_snapshot_request request) {
    struct capture capture = {
        .request = request,
        .synchronizer = JDK_CLASS(SYNCHRONIZER),
        .snapshot = {.taker = thread, .handles_mark = vm_spare_handles_begin(thread)}};
    gc_with_world_stopped(thread->mutator, capture_all, &capture);
    return capture.snapshot;
}

void jdk_snapshot_free(struct jdk_snapshot *snapshot) {
    HASH_CLEAR(hh, snapshot->by_id);
    for (size_t index = 0; index < snapshot->count; index++) {
        free(snapshot->threads[index].frames);
        free(snapshot->threads[index].locks);
    }
    free(snapshot->threads);
    vm_spare_handles_end(snapshot->taker, snapshot->handles_mark);
}

bool jdk_is_deadlocked(const struct jdk_snapshot *snapshot,
                       const struct jdk_thread_snapshot *thread, bool monitors_only) {
    const struct jdk_thread_snapshot *waiter = thread;
    for (size_t step = 0; waiter && step < snapshot->count; step++) {
        if (waiter->state != VM_THREAD_BLOCKED && (monitors_only || !jdk_is_parked(waiter)))
            return false;
        waiter = waiter->awaited_owner;
        if (waiter == thread)
            return true;
    }
    return false;
}

const struct jdk_thread_snapshot *jdk_snapshot_one(struct vm_thread *thread, vm_handle object,
                                                   struct jdk_snapshot *snapshot) {
    const int64_t id = id_of(*object);
    *snapshot = jdk_take_snapshot(
        thread, (struct jdk_snapshot_request){id, jdk_options.max_trace_depth, false});
    return jdk_snapshot_find(snapshot, id);
}

// ---- Stack traces

// One thread's frames, taken in a handshake so that the others run on. That may happen on either
// thread, so what it needs lies in global roots and not in the asker's handles.
struct lone_trace {
    struct gc_slot *thread_object;
    struct jdk_frame *frames;
    size_t frame_count;
    // They keep the frames' classes loaded.
    struct gc_slot **mirrors;
    size_t mirror_count;
};

static struct vm_thread *find_traced(void *context) {
    return jdk_thread_of(gc_root_get(((const struct lone_trace *)context)->thread_object));
}

static void capture_trace(struct vm_thread *thread, void *context) {
    struct lone_trace *trace = context;
    VM_EACH_FRAME(frame, thread) {
        const struct vm_class *holder = frame.method->holder;
        if (frame.method->is_hidden || trace->frame_count >= jdk_options.max_trace_depth)
            continue;
        VM_APPEND(trace->frames, trace->frame_count) = jdk_frame_at(&frame);
        if (!holder->is_permanent)
            VM_APPEND(trace->mirrors, trace->mirror_count) =
                gc_root_new(vm_mirror_of(vm_thread_current(), holder));
    }
}

// Returns GC_NULL if that thread is not alive. Safepoint.
static gc_ref stack_trace_of(struct vm_thread *thread, gc_ref object) {
    struct lone_trace trace = {.thread_object = gc_root_new(object)};
    gc_ref result = vm_with_thread_held(thread, find_traced, capture_trace, &trace)
                        ? jdk_new_trace(thread, trace.frames, trace.frame_count)
                        : GC_NULL;
    for (size_t index = 0; index < trace.mirror_count; index++)
        gc_root_free(trace.mirrors[index]);
    gc_root_free(trace.thread_object);
    free(trace.mirrors);
    free(trace.frames);
    return result;
}

VM_BUILTIN(get_stack_trace, "java/lang/Thread", "getStackTrace0", NULL) {
    return VM_REF(stack_trace_of(thread, arguments[0].ref));
}

VM_BUILTIN(dump_threads, "java/lang/Thread", "dumpThreads", NULL) {
    vm_handle wanted = &arguments[0].ref;
    uint32_t count = gc_array_length(*wanted);
    struct vm_class *class = vm_load_class(thread, NULL, "[[Ljava/lang/StackTraceElement;");
    vm_handle traces = vm_handle_new(thread, class ? vm_new_array(thread, class, count) : GC_NULL);
    if (count == 1 && !thread->exception) {
        gc_ref trace = stack_trace_of(thread, vm_get_element(thread, *wanted, 0));
        vm_set_element(thread, *traces, 0, trace);
        return VM_REF(*traces);
    }
    JDK_SNAPSHOT snapshot = jdk_take_snapshot(
        thread, (struct jdk_snapshot_request){.max_depth = jdk_options.max_trace_depth});
    for (uint32_t index = 0; index < count && !thread->exception; index++) {
        const struct jdk_thread_snapshot *record =
            jdk_snapshot_find(&snapshot, id_of(vm_get_element(thread, *wanted, index)));
        gc_ref trace =
            record ? jdk_new_trace(thread, record->frames, record->frame_count) : GC_NULL;
        vm_set_element(thread, *traces, index, trace);
    }
    return VM_REF(*traces);
}
