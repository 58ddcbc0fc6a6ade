#include <gclab/slot_log.h>

#include <pthread.h>

// A byte of the table has a bit for each of eight slots.
enum { TABLE_SHIFT = 5, LOOK_AHEAD = 16 };

static _Atomic uint8_t *logged;
static struct gc_slot_log flushed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void gc_slot_log_start(void) {
    logged = gc_side_table_new(TABLE_SHIFT, sizeof *logged);
}

// Whoever sets the bit has read the slot before any thread could store into it.
void gc_slot_log_add(struct gc_slot_log *log, struct gc_slot *slot) {
    _Atomic uint8_t *bits = &logged[(uintptr_t)slot >> TABLE_SHIFT];
    uintptr_t index = (uintptr_t)slot / sizeof *slot;
    uint8_t bit = 1 << index % 8;
    gc_ref old = atomic_load_explicit(&slot->ref, memory_order_acquire);
    if (!(atomic_load_explicit(bits, memory_order_acquire) & bit) &&
        !(atomic_fetch_or(bits, bit) & bit))
        gc_stack_push(&log->halves[index % 2], (uint64_t)gc_ref_at(slot) << 32 | old);
}

void gc_slot_log_flush(struct gc_slot_log *log) {
    pthread_mutex_lock(&lock);
    for (unsigned half = 0; half < 2; half++) {
        struct gc_stack *from = &log->halves[half], *to = &flushed.halves[half];
        if (gc_stack_size(from) > gc_stack_size(to)) {
            struct gc_stack longer = *from;
            *from = *to;
            *to = longer;
        }
        for (uint64_t entry; gc_stack_pop(from, &entry);)
            gc_stack_push(to, entry);
        gc_stack_free(from);
    }
    pthread_mutex_unlock(&lock);
}

void gc_slot_log_replay(void (*visit)(struct gc_slot *slot, gc_ref old, void *context),
                        void *context) {
    for (unsigned half = 0; half < 2; half++) {
        struct gc_stack *entries = &flushed.halves[half];
        for (uint64_t entry; gc_stack_pop(entries, &entry);) {
            if (visit && gc_stack_size(entries) >= LOOK_AHEAD)
                __builtin_prefetch(gc_address(entries->top[-LOOK_AHEAD] >> 32));
            struct gc_slot *slot = gc_slot_at(entry >> 32, 0) + half;
            atomic_store_explicit(&logged[(uintptr_t)slot >> TABLE_SHIFT], 0, memory_order_relaxed);
            if (visit)
                visit(slot, (gc_ref)entry, context);
        }
    }
}
