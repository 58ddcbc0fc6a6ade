// Reference access that is not inlined: barriers that call out, atomics, bulk copies, hashes.
#include <string.h>

#include "core.h"

enum { STORE_BARRIERS = GC_BARRIER_STORES | GC_BARRIER_WATCHED_STORES };

static unsigned barriers;

void core_apply_barriers(struct gc_mutator *mutator, void *context) {
    (void)context;
    bool every_store = barriers & GC_BARRIER_STORES || core_observes_stores;
    mutator->cards = barriers & GC_BARRIER_CARDS ? gc_cards : NULL;
    mutator->stores_call_out = barriers & STORE_BARRIERS || core_observes_stores;
    mutator->store_filter = every_store ? UINT32_MAX : GC_WATCHED_BIT;
    mutator->loads_call_out = barriers & GC_BARRIER_LOADS;
    mutator->weak_loads_call_out = barriers & GC_BARRIER_WEAK_LOADS;
}

void gc_set_barriers(unsigned new_barriers) {
    barriers = new_barriers;
    gc_for_each_mutator(core_apply_barriers, NULL);
}

// ---- One slot

// Returns whether the collector was told, and so is to hear of the end too.
GC_INLINE bool begin_store(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot) {
    if (GC_UNLIKELY(core_observes_stores))
        TELL_LISTENERS(stored, mutator, 1);
    bool told = barriers & GC_BARRIER_STORES ||
                (barriers & GC_BARRIER_WATCHED_STORES &&
                 atomic_load_explicit(&gc_header_of(object)->type_word, memory_order_acquire) &
                     GC_WATCHED_BIT);
    if (told && core_collector->before_store)
        core_collector->before_store(mutator, object, slot);
    return told;
}

static void dirty_cards(struct gc_mutator *mutator, const void *start, size_t size) {
    if (!mutator->cards)
        return;
    for (size_t card = gc_card_of(start); card * GC_CARD_SIZE < (uintptr_t)start + size; card++)
        atomic_store_explicit(&mutator->cards[card], GC_CARD_DIRTY, memory_order_release);
}

GC_INLINE void end_store(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                         gc_ref value, bool told) {
    dirty_cards(mutator, slot, sizeof *slot);
    if (told && core_collector->after_store)
        core_collector->after_store(mutator, object, slot, value);
}

void gc_store_slow(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot, gc_ref value) {
    bool told = begin_store(mutator, object, slot);
    atomic_store_explicit(&slot->ref, value, memory_order_release);
    end_store(mutator, object, slot, value, told);
}

gc_ref gc_load_slow(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot) {
    // A collector's barrier need only acquire: this load gives it its place in the total order.
    atomic_load(&slot->ref);
    return core_collector->load(mutator, object, slot);
}

// A load barrier first brings the slot up to date.
gc_ref gc_exchange(struct gc_mutator *mutator, gc_ref object, size_t offset, gc_ref value) {
    struct gc_slot *slot = gc_slot_at(object, offset);
    gc_load(mutator, object, offset);
    bool told = begin_store(mutator, object, slot);
    gc_ref previous = atomic_exchange(&slot->ref, value);
    end_store(mutator, object, slot, value, told);
    return previous;
}

gc_ref gc_compare_exchange(struct gc_mutator *mutator, gc_ref object, size_t offset,
                           gc_ref expected, gc_ref value) {
    struct gc_slot *slot = gc_slot_at(object, offset);
    gc_load(mutator, object, offset);
    bool told = begin_store(mutator, object, slot);
    bool swapped = atomic_compare_exchange_strong(&slot->ref, &expected, value);
    end_store(mutator, object, slot, swapped ? value : expected, told);
    return expected;
}

// ---- Many slots

static bool calls_out(const struct gc_mutator *mutator, gc_ref target) {
    return mutator->loads_call_out || gc_store_calls_out(mutator, target);
}

// memmove may go a byte at a time, and a racing reader has to see a whole reference. A vector move
// keeps each aligned slot whole, but C11 has no word for that, and ThreadSanitizer no fences.
#ifdef __SANITIZE_THREAD__
#define MOVES_VECTORS false
#else
#define MOVES_VECTORS true
#endif

enum { VECTOR_SLOTS = 8 };
typedef volatile gc_ref __attribute__((vector_size(32), aligned(4), may_alias)) slot_vector;

GC_INLINE void move_vectors(struct gc_slot *to, const struct gc_slot *from, size_t count) {
    if (!MOVES_VECTORS || count == 0)
        return;
    ptrdiff_t step = to < from ? VECTOR_SLOTS : -VECTOR_SLOTS;
    atomic_thread_fence(memory_order_release);
    for (size_t i = to < from ? 0 : count - VECTOR_SLOTS; i < count; i += step)
        *(slot_vector *)(to + i) = *(const slot_vector *)(from + i);
    atomic_thread_fence(memory_order_acquire);
}

GC_TUNED static void move_slots(struct gc_slot *to, const struct gc_slot *from, size_t count) {
    size_t in_vectors = MOVES_VECTORS ? gc_round_down(count, VECTOR_SLOTS) : 0;
    if (to < from) {
        move_vectors(to, from, in_vectors);
        for (size_t i = in_vectors; i < count; i++)
            gc_root_set(to + i, gc_root_get(from + i));
    } else {
        for (size_t i = count; i-- > in_vectors;)
            gc_root_set(to + i, gc_root_get(from + i));
        move_vectors(to, from, in_vectors);
    }
}

void gc_copy_elements(struct gc_mutator *mutator, gc_ref from, uint32_t from_index, gc_ref to,
                      uint32_t to_index, uint32_t count) {
    bool in_bulk = !calls_out(mutator, to);
    if (!in_bulk && core_collector->before_copy && !mutator->loads_call_out &&
        !core_observes_stores) {
        core_collector->before_copy(mutator, gc_elements(to) + to_index, count);
        in_bulk = true;
    }
    if (in_bulk) {
        move_slots(gc_elements(to) + to_index, gc_elements(from) + from_index, count);
        dirty_cards(mutator, gc_elements(to) + to_index, count * sizeof(gc_ref));
        return;
    }
    bool backwards = from == to && to_index > from_index;
    for (uint32_t step = 0; step < count; step++) {
        uint32_t i = backwards ? count - 1 - step : step;
        gc_store(mutator, to, gc_element_offset(to_index + i),
                 gc_load(mutator, from, gc_element_offset(from_index + i)));
    }
}

struct cloning {
    struct gc_mutator *mutator;
    gc_ref original, copy;
};

static void clear_slot(struct gc_slot *slot, void *context) {
    (void)context;
    gc_slot_set(slot, GC_NULL);
}

static void clone_slot(struct gc_slot *slot, void *context) {
    const struct cloning *cloning = context;
    size_t offset = (char *)slot - gc_address(cloning->copy);
    gc_store(cloning->mutator, cloning->copy, offset,
             gc_load(cloning->mutator, cloning->original, offset));
}

gc_ref gc_clone(struct gc_mutator *mutator, const gc_ref *original) {
    gc_type type = gc_type_of(*original);
    const struct gc_type_info *info = &gc_types[type];
    gc_ref copy =
        info->shape == GC_SHAPE_RECORD
            ? gc_allocate(mutator, type, info->size)
            : gc_allocate_array(mutator, type, info->element_size, gc_array_length(*original));
    if (!copy)
        return GC_NULL;
    if (info->shape == GC_SHAPE_REF_ARRAY) {
        gc_copy_elements(mutator, *original, 0, copy, 0, gc_array_length(copy));
        return copy;
    }
    size_t first = info->shape == GC_SHAPE_RECORD ? GC_HEADER_SIZE : info->size;
    memcpy(gc_address(copy) + first, gc_address(*original) + first, gc_object_size(copy) - first);
    // The barriers are to see each reference go into an empty slot.
    gc_for_each_slot(copy, clear_slot, NULL);
    gc_for_each_slot(copy, clone_slot, &(struct cloning){mutator, *original, copy});
    return copy;
}

// ---- Referents and weak roots

gc_ref gc_weak_root_get_slow(struct gc_mutator *mutator, struct gc_slot *root) {
    return core_collector->weak_load(mutator, root);
}

static size_t referent_offset(gc_ref reference) {
    return gc_type_details[gc_type_of(reference)].layout.referent_offset;
}

gc_ref gc_referent_get(struct gc_mutator *mutator, gc_ref reference) {
    if (mutator->weak_loads_call_out)
        return core_collector->weak_load(mutator,
                                         gc_slot_at(reference, referent_offset(reference)));
    return gc_load(mutator, reference, referent_offset(reference));
}

bool gc_referent_is(struct gc_mutator *mutator, gc_ref reference, gc_ref object) {
    gc_ref referent = gc_root_get(gc_slot_at(reference, referent_offset(reference)));
    // Behind a load barrier the slot may still point to where the object was.
    return referent == object ||
           (mutator->loads_call_out && referent && object && gc_forwarded(referent) == object);
}

void gc_referent_clear(struct gc_mutator *mutator, gc_ref reference) {
    gc_store(mutator, reference, referent_offset(reference), GC_NULL);
}

// ---- Identity

// Marsaglia's xorshift, so that a program's hashes are the same on every collector.
static uint32_t next_hash(struct mutator *self) {
    uint32_t bits = self->hash_state;
    do {
        bits ^= bits << 13;
        bits ^= bits >> 17;
        bits ^= bits << 5;
    } while (bits >> GC_HASH_SHIFT == 0);
    self->hash_state = bits;
    return bits >> GC_HASH_SHIFT;
}

uint32_t gc_identity_hash_slow(struct gc_mutator *mutator, gc_ref object) {
    _Atomic uint32_t *word = &gc_header_of(object)->identity_word;
    uint32_t hash = next_hash(mutator_of(mutator)), seen = *word;
    while (seen >> GC_HASH_SHIFT == 0)
        if (atomic_compare_exchange_weak(word, &seen, seen | hash << GC_HASH_SHIFT))
            return hash;
    return seen >> GC_HASH_SHIFT;
}
