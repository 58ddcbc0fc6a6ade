// What the tuned loop does when its stack gets long.
//
// That loop pushes a task for each field, so a densely linked graph could need a stack twice as
// large as itself. Most programs never come to need the tables that prevent this.
#include <gclab/batches.h>
#include <gclab/collector.h>
#include <gclab/slot_bitmap.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

// A stack is long once all the workers' together could take this part of the heap.
enum { PART_OF_HEAP = 256, LEAST_TASKS = 8192 };

static size_t long_stack_tasks(void) {
    size_t bytes = gc_settings.initial_heap / PART_OF_HEAP / gc_settings.parallel_threads;
    return gc_max(bytes / sizeof(struct gc_task), LEAST_TASKS);
}

// ---- Tasks for slots
//
// The older ones become bits in a slot bitmap, and one task for each zone of the heap stands for
// all that zone's bits.

enum { ZONE_SHIFT = 14, ZONE_GROUPS = 1 << (ZONE_SHIFT - GC_SLOT_GROUP_SHIFT) };

static _Atomic uint64_t *set_aside;
// By zone: whether its task is on some worker's stack.
static atomic_bool *has_task;

static void make_slot_tables(void) {
    set_aside = gc_sparse_table_new(GC_SLOT_GROUP_SHIFT, sizeof *set_aside);
    has_task = gc_sparse_table_new(ZONE_SHIFT, sizeof *has_task);
}

// A bit is set before its zone's flag is read, and the flag is cleared before the bits are taken.
// So no bit is ever left without a task.
static void set_older_half_aside(struct gc_worker *worker) {
    struct gc_stack *tasks = &worker->tasks;
    uint64_t *kept = tasks->base, *middle = tasks->base + gc_stack_size(tasks) / 2;
    for (const uint64_t *item = tasks->base; item < middle; item++) {
        struct gc_task task = {*item};
        if (!gc_task_is_slot(task) || !gc_range_has(gc_heap, gc_task_slot(task)) ||
            !gc_slot_bitmap_add(set_aside, gc_task_slot(task), worker->alone)) {
            *kept++ = task.bits;
            continue;
        }
        size_t zone = (uintptr_t)gc_task_slot(task) >> ZONE_SHIFT;
        if (!has_task[zone] && !atomic_exchange(&has_task[zone], true))
            *kept++ = gc_task_of_kind(GC_TASK_ZONE, zone).bits;
    }
    size_t newer = tasks->top - middle;
    memmove(kept, middle, newer * sizeof *kept);
    tasks->top = kept + newer;
}

void gc_batch_make_room(struct gc_worker *worker) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct gc_stack *tasks = &worker->tasks;
    size_t size = gc_stack_size(tasks);
    if (size >= long_stack_tasks()) {
        pthread_once(&once, make_slot_tables);
        set_older_half_aside(worker);
    }
    // If that has freed little, the stack grows all the same, or it would soon be searched again.
    gc_stack_grow(tasks, gc_max(size / 4, GC_BATCH_TASKS));
}

void gc_batch_expand_zone(struct gc_stack *tasks, struct gc_task task) {
    size_t zone = (uint32_t)task.bits;
    has_task[zone] = false;
    for (size_t group = zone * ZONE_GROUPS; group < (zone + 1) * ZONE_GROUPS; group++) {
        uint64_t bits = set_aside[group] ? atomic_exchange(&set_aside[group], 0) : 0;
        for (; bits; bits &= bits - 1)
            gc_task_push(tasks, gc_slot_task(gc_slot_lowest(group, bits)));
    }
}

// ---- Tasks for objects
//
// Beside the mutators there is no time to go through a long stack. But the newest tasks can be
// checked against a table of the objects that already wait, which leaves one task for each.

enum { MOST_CHECKED = 16384 };
// A task that has been checked gets this bit, which an object's task has no other use for.
#define CHECKED_BIT (1ULL << GC_TASK_LENGTH_SHIFT)

// A bit for each word of the heap.
static _Atomic uint64_t *waiting;
static atomic_bool is_waiting_used;

static void make_object_table(void) {
    waiting = gc_sparse_table_new(GC_CARD_SHIFT, sizeof *waiting);
}

static bool is_checked(struct gc_task task) {
    return gc_task_kind(task) == GC_TASK_OBJECT && task.bits & CHECKED_BIT;
}

static bool is_first_to_wait(gc_ref object) {
    uint64_t bit = 1ULL << object % 64;
    return !(waiting[object / 64] & bit) && !(atomic_fetch_or(&waiting[object / 64], bit) & bit);
}

void gc_batch_drop_repeats(struct gc_stack *tasks) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (gc_stack_size(tasks) < long_stack_tasks())
        return;
    pthread_once(&once, make_object_table);
    is_waiting_used = true;
    uint64_t *kept = tasks->top;
    while (kept > tasks->base && tasks->top - kept < MOST_CHECKED &&
           !is_checked((struct gc_task){kept[-1]}))
        kept--;
    for (const uint64_t *item = kept; item < tasks->top; item++) {
        struct gc_task task = {*item};
        if (gc_task_kind(task) != GC_TASK_OBJECT)
            *kept++ = task.bits;
        else if (is_first_to_wait(gc_task_object(task)))
            *kept++ = task.bits | CHECKED_BIT;
    }
    tasks->top = kept;
}

// Pages that are given back read as zero. Locked ones cannot be given back.
void gc_batch_forget_repeats(void) {
    if (!atomic_exchange(&is_waiting_used, false))
        return;
    size_t bytes = ((uintptr_t)gc_heap.end >> GC_CARD_SHIFT) * sizeof *waiting;
    if (madvise((void *)waiting, bytes, MADV_DONTNEED) != 0)
        memset((void *)waiting, 0, bytes);
}
