// Reference access that is not inlined: barriers that call out, atomics, bulk copies, hashes.
#include <string.h>

#include "barrier_plan.h"

// ---- One slot

static __attribute__((noinline)) void store_in_steps(struct gc_mutator *mutator, gc_ref object,
                                                     struct gc_slot *slot, gc_ref value) {
    const struct steps *steps = plan_of(mutator)->sifted;
    struct access access = {mutator, object, slot, value};
    run_store_barriers(&steps[GC_BEFORE_STORE], access);
    gc_slot_release(slot, value);
    run_store_barriers(&steps[GC_AFTER_STORE], access);
}

void gc_store_slow(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot, gc_ref value) {
    const struct step *sole = plan_of(mutator)->sole;
    struct access access = {mutator, object, slot, value};
    if (!sole) {
        store_in_steps(mutator, object, slot, value);
    } else if (!tests_pass(sole, access)) {
        gc_slot_release(slot, value);
    } else if (sole->barrier->hook == GC_AFTER_STORE) {
        gc_slot_release(slot, value);
        act(sole->barrier, access, false);
    } else {
        act(sole->barrier, access, false);
        gc_slot_release(slot, value);
    }
}

static __attribute__((noinline)) gc_ref load(enum gc_hook hook, struct gc_mutator *mutator,
                                             gc_ref object, struct gc_slot *slot) {
    return run_load_barriers(&plan_of(mutator)->live[hook],
                             (struct access){mutator, object, slot, atomic_load(&slot->ref)});
}

gc_ref gc_load_slow(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot) {
    const struct barrier_plan *plan = plan_of(mutator);
    if (plan->sole_load)
        return plan->sole_load(mutator, object, slot, atomic_load(&slot->ref));
    return load(GC_ON_LOAD, mutator, object, slot);
}

gc_ref gc_root_load_slow(struct gc_mutator *mutator, struct gc_slot *root) {
    return load(GC_ON_ROOT_LOAD, mutator, GC_NULL, root);
}

// Runs the barriers that come before an exchange, which the caller then makes. Returns those that
// are to follow it, or null if at most a card is to be dirtied. A load barrier first brings the
// slot up to date, so that an old copy of an object is never compared with a new one.
GC_INLINE const struct steps *begin_exchange(struct access access, size_t offset) {
    const struct gc_sieves *sieves = &access.mutator->sieves;
    if (sieves->loads_call_out)
        gc_load(access.mutator, access.object, offset);
    if (!gc_store_needs_sifting(sieves, access.object, access.value) ||
        !gc_store_is_due(sieves, access.object, access.slot, access.value))
        return NULL;
    const struct steps *steps = plan_of(access.mutator)->sifted;
    run_store_barriers(&steps[GC_BEFORE_STORE], access);
    return &steps[GC_AFTER_STORE];
}

GC_INLINE void end_exchange(struct access access, const struct steps *after) {
    if (after)
        run_store_barriers(after, access);
    else
        gc_dirty_card(&access.mutator->sieves, access.object, access.slot);
}

gc_ref gc_exchange(struct gc_mutator *mutator, gc_ref object, size_t offset, gc_ref value) {
    struct access access = {mutator, object, gc_slot_at(object, offset), value};
    const struct steps *after = begin_exchange(access, offset);
    gc_ref previous = atomic_exchange(&access.slot->ref, value);
    end_exchange(access, after);
    return previous;
}

// A failed exchange is shown to the barriers as a store of what the slot already holds. The inline
// tests were made on another value, so the barriers have to make all their tests again.
gc_ref gc_compare_exchange(struct gc_mutator *mutator, gc_ref object, size_t offset,
                           gc_ref expected, gc_ref value) {
    struct access access = {mutator, object, gc_slot_at(object, offset), value};
    const struct steps *after = begin_exchange(access, offset);
    if (!atomic_compare_exchange_strong(&access.slot->ref, &expected, value)) {
        access.value = expected;
        after = after ? &plan_of(mutator)->live[GC_AFTER_STORE] : NULL;
    }
    end_exchange(access, after);
    return expected;
}

// ---- Many slots

// Whether a barrier may be due for some slot of the object.
static bool concerns(const struct step *step, gc_ref object) {
    for (const struct gc_test *test = step->tests; test < step->tests + step->test_count; test++)
        if (test->operand == GC_OBJECT && test->kind != GC_TEST_SAME_REGION &&
            !test_passes(test, (struct access){.object = object}))
            return false;
    return true;
}

// Whether a barrier can set its bytes for a whole range of slots, with no tests. Setting too many
// is harmless. But a barrier that goes by the stored value has to see each one.
static bool sets_bytes_in_bulk(const struct gc_barrier *barrier) {
    return barrier->action == GC_SET_BYTE && barrier->operand != GC_VALUE && !barrier->copy;
}

static void set_bytes(const struct gc_barrier *barrier, gc_ref object, struct gc_slot *first,
                      size_t count) {
    bool of_slots = barrier->operand == GC_SLOT;
    uintptr_t start = of_slots ? (uintptr_t)first : (uintptr_t)gc_address(object);
    uintptr_t last = of_slots ? (uintptr_t)(first + count - 1) : start;
    const struct gc_barrier copy = {.table = barrier->table, .byte = barrier->byte};
    for (size_t i = start >> barrier->shift, end = last >> barrier->shift; i <= end; i++)
        set_byte(&copy, i);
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
            gc_slot_release(to + i, gc_slot_acquire(from + i));
    } else {
        for (size_t i = count; i-- > in_vectors;)
            gc_slot_release(to + i, gc_slot_acquire(from + i));
        move_vectors(to, from, in_vectors);
    }
}

// Returns false, having done nothing, if some barrier has to see the slots one by one.
static bool copy_in_bulk(struct gc_mutator *mutator, gc_ref to, struct gc_slot *first,
                         const struct gc_slot *source, size_t count) {
    const struct gc_barrier *due[2 * GC_MAX_BARRIERS];
    unsigned due_count = 0;
    for (enum gc_hook hook = GC_BEFORE_STORE; hook <= GC_AFTER_STORE; hook++) {
        const struct steps *live = &plan_of(mutator)->live[hook];
        for (const struct step *step = live->steps; step < live->steps + live->count; step++) {
            if (!concerns(step, to))
                continue;
            if (!step->barrier->copy && !sets_bytes_in_bulk(step->barrier))
                return false;
            due[due_count++] = step->barrier;
        }
    }
    unsigned next = 0;
    for (; next < due_count && due[next]->hook == GC_BEFORE_STORE; next++)
        due[next]->copy(mutator, first, count);
    move_slots(first, source, count);
    for (; next < due_count; next++)
        if (due[next]->copy)
            due[next]->copy(mutator, first, count);
        else
            set_bytes(due[next], to, first, count);
    return true;
}

GC_INLINE void dirty_cards(_Atomic uint8_t *cards, const struct gc_slot *first, size_t count) {
    uintptr_t last = (uintptr_t)(first + count - 1) >> GC_CARD_SHIFT;
    for (uintptr_t card = (uintptr_t)first >> GC_CARD_SHIFT; card <= last; card++)
        atomic_store_explicit(&cards[card], GC_CARD_DIRTY, memory_order_release);
}

// Heals the slots. Returns false if the barrier has left one as it was.
static bool load_in_bulk(struct gc_mutator *mutator, gc_ref from, uint32_t first, uint32_t count) {
    const struct steps *live = &plan_of(mutator)->live[GC_ON_LOAD];
    if (live->count == 1 && live->steps[0].barrier->copy) {
        live->steps[0].barrier->copy(mutator, gc_elements(from) + first, count);
        return true;
    }
    for (uint32_t i = first; i < first + count; i++) {
        gc_ref value;
        if (!gc_try_load(mutator, from, gc_element_offset(i), &value) &&
            gc_load_slow(mutator, from, gc_elements(from) + i) !=
                gc_slot_acquire(gc_elements(from) + i))
            return false;
    }
    return true;
}

static __attribute__((noinline)) void copy_elements(struct gc_mutator *mutator, gc_ref from,
                                                    uint32_t from_index, gc_ref to,
                                                    uint32_t to_index, uint32_t count) {
    if (count == 0)
        return;
    const struct gc_sieves *sieves = &mutator->sieves;
    if (!sieves->loads_call_out || load_in_bulk(mutator, from, from_index, count)) {
        struct gc_slot *first = gc_elements(to) + to_index;
        const struct gc_slot *source = gc_elements(from) + from_index;
        if (!gc_store_is_gated(sieves, to)) {
            move_slots(first, source, count);
            if (sieves->cards)
                dirty_cards(sieves->cards, first, count);
            return;
        }
        if (copy_in_bulk(mutator, to, first, source, count))
            return;
    }
    bool backwards = from == to && to_index > from_index;
    for (uint32_t step = 0; step < count; step++) {
        uint32_t i = backwards ? count - 1 - step : step;
        gc_store(mutator, to, gc_element_offset(to_index + i),
                 gc_load(mutator, from, gc_element_offset(from_index + i)));
    }
}

// Between two arrays, so the last vector may overlap the one before it.
GC_INLINE void copy_few_slots(struct gc_slot *to, const struct gc_slot *from, size_t count) {
    enum { SLOTS = 4 };
    typedef volatile gc_ref __attribute__((vector_size(16), aligned(4), may_alias)) short_vector;
    if (!MOVES_VECTORS || count < SLOTS) {
        for (size_t i = 0; i < count; i++)
            gc_slot_release(to + i, gc_slot_acquire(from + i));
        return;
    }
    atomic_thread_fence(memory_order_release);
    for (size_t i = 0; i < count - SLOTS; i += SLOTS)
        *(short_vector *)(to + i) = *(const short_vector *)(from + i);
    *(short_vector *)(to + count - SLOTS) = *(const short_vector *)(from + count - SLOTS);
    atomic_thread_fence(memory_order_acquire);
}

// Most copies are so short that setting one up would cost more than the copy.
void gc_copy_elements(struct gc_mutator *mutator, gc_ref from, uint32_t from_index, gc_ref to,
                      uint32_t to_index, uint32_t count) {
    enum { FEW_SLOTS = 48 };
    const struct gc_sieves *sieves = &mutator->sieves;
    if (count == 0 || count > FEW_SLOTS || from == to || sieves->loads_call_out ||
        gc_store_is_gated(sieves, to)) {
        copy_elements(mutator, from, from_index, to, to_index, count);
        return;
    }
    struct gc_slot *first = gc_elements(to) + to_index;
    copy_few_slots(first, gc_elements(from) + from_index, count);
    if (sieves->cards)
        dirty_cards(sieves->cards, first, count);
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

// Pauses may come between the pieces, so the copy is a root meanwhile.
static gc_ref clone_elements(struct gc_mutator *mutator, const gc_ref *original, gc_ref copy) {
    const struct gc_type_info *info = gc_info_of(copy);
    size_t size = info->element_size, length = gc_array_length(copy);
    gc_ref *root = &mutator_of(mutator)->unfinished;
    *root = copy;
    for (size_t done = 0, count; done < length; done += count) {
        if (done > 0)
            gc_poll(mutator);
        count = (length - done) * size > GC_BYTES_BETWEEN_POLLS ? GC_BYTES_BETWEEN_POLLS / size
                                                                : length - done;
        size_t offset = info->size + done * size;
        if (info->shape == GC_SHAPE_REF_ARRAY)
            gc_copy_elements(mutator, *original, done, *root, done, count);
        else
            memcpy(gc_address(*root) + offset, gc_address(*original) + offset, count * size);
    }
    copy = *root;
    *root = GC_NULL;
    return copy;
}

// Not memcpy, since a collector's thread may be healing the original's slots.
static void copy_fields(gc_ref copy, gc_ref original, size_t size) {
    typedef uint64_t __attribute__((may_alias)) word;
    word *to = (word *)gc_address(copy);
    const word *from = (const word *)gc_address(original);
    for (size_t i = GC_HEADER_SIZE / sizeof(word); i < size / sizeof(word); i++)
        to[i] = __atomic_load_n(&from[i], __ATOMIC_RELAXED);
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
    if (info->shape != GC_SHAPE_RECORD)
        return clone_elements(mutator, original, copy);
    copy_fields(copy, *original, info->size);
    // The barriers are to see each reference go into an empty slot.
    gc_for_each_slot(copy, clear_slot, NULL);
    gc_for_each_slot(copy, clone_slot, &(struct cloning){mutator, *original, copy});
    return copy;
}

struct preparation {
    struct gc_mutator *mutator;
    const struct gc_barrier *barrier;
    gc_ref object;
};

static void prepare_slots(const struct preparation *new, struct gc_slot *first, size_t count) {
    if (new->barrier->copy)
        new->barrier->copy(new->mutator, first, count);
    else
        set_bytes(new->barrier, new->object, first, count);
}

static void prepare_slot(struct gc_slot *slot, void *preparation) {
    prepare_slots(preparation, slot, 1);
}

static void prepare(struct preparation new) {
    if (gc_info_of(new.object)->shape != GC_SHAPE_REF_ARRAY)
        gc_for_each_slot(new.object, prepare_slot, &new);
    else if (gc_array_length(new.object) > 0)
        prepare_slots(&new, gc_elements(new.object), gc_array_length(new.object));
}

// A barrier before stores has work to do even for empty slots if it logs them, as a counter's does.
void gc_prepare_new(struct gc_mutator *mutator, gc_ref object) {
    for (enum gc_hook hook = GC_BEFORE_STORE; hook <= GC_AFTER_STORE; hook++) {
        const struct steps *live = &plan_of(mutator)->live[hook];
        for (const struct step *step = live->steps; step < live->steps + live->count; step++)
            if (step->barrier->skips_new && (hook == GC_AFTER_STORE || step->barrier->copy) &&
                concerns(step, object))
                prepare((struct preparation){mutator, step->barrier, object});
    }
}

// ---- Referents and weak roots

gc_ref gc_weak_root_get_slow(struct gc_mutator *mutator, struct gc_slot *root) {
    return load(GC_ON_WEAK_LOAD, mutator, GC_NULL, root);
}

static size_t referent_offset(gc_ref reference) {
    return gc_type_details[gc_type_of(reference)].layout.referent_offset;
}

gc_ref gc_referent_get(struct gc_mutator *mutator, gc_ref reference) {
    return load(GC_ON_WEAK_LOAD, mutator, reference,
                gc_slot_at(reference, referent_offset(reference)));
}

bool gc_referent_is(struct gc_mutator *mutator, gc_ref reference, gc_ref object) {
    gc_ref referent =
        core_peek_weakly(reference, gc_slot_at(reference, referent_offset(reference)));
    // Behind a load barrier the slot may still point to where the object was.
    return referent == object || (mutator->sieves.loads_call_out && referent && object &&
                                  gc_forwarded(referent) == object);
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
