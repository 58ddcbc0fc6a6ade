// The barriers' tests in the form that C inlines. Include gc.h, not this file.
//
// A loop over the description would be too large to inline and too slow. So the core drops the
// barriers whose flags are off, and copies the tests of the rest into the fields below: a sieve,
// through which most accesses pass without a call. A test that has no field here is left to the
// slow path. None of this is for compilers, nor for collectors.
#ifndef GCLAB_SIEVE_H
#define GCLAB_SIEVE_H

#include "description.h"

#define GC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GC_INLINE static inline __attribute__((always_inline))

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define GC_SANITIZED 1
#else
#define GC_SANITIZED 0
#endif

// Compiles a hot function twice, for any x86-64 and for one with AVX2; the loader picks one.
// The function has to be static, because clang gives it no name that other files could call.
#if defined __x86_64__ && !GC_SANITIZED
#define GC_TUNED __attribute__((target_clones("avx2", "default")))
#else
#define GC_TUNED
#endif

enum { GC_CARD_SHIFT = 9, GC_CARD_DIRTY = 1 };

// A table that is not in use is null.
struct gc_sieves {
    // Indexed by a slot's address over the card size.
    _Atomic uint8_t *cards;
    // Whether each kind of access may need more than the access itself and that card.
    bool stores_call_out, loads_call_out, weak_loads_call_out, root_loads_call_out;

    // A store needs the slow path only if the object's `type_word` has one of these bits,
    uint32_t store_gate;
    // and the value's byte here has one of `mask`,
    struct gc_value_table {
        const void *bytes;
        uint8_t ref_shift, mask;
    } store_value_table;
    // and this test of a byte or a bit passes,
    struct gc_store_table {
        const void *bytes;
        uint8_t operand, shift, byte_shift, bit_mask, mask;
        bool negated;
    } store_table;
    // and, if the sieve compares, the value is at least this and within the first bounds, the
    // object is not within the second, and the operand lies in another region than the value.
    bool compares;
    uint8_t region_operand;
    gc_ref least_value;
    const struct gc_bounds *value_bounds, *exempt_bounds;
    uintptr_t region_size;

    // Cards of any kind, those above too.
    struct gc_card_table {
        _Atomic uint8_t *bytes;
        uint8_t operand, shift, byte;
    } any_cards;

    // A load needs the slow path only if its value passes both of these.
    struct gc_value_table load_table;
    const struct gc_bounds *load_bounds;
};

GC_INLINE uint8_t gc_table_byte(const void *table, size_t index) {
    return atomic_load_explicit((const _Atomic uint8_t *)table + index, memory_order_acquire);
}

GC_INLINE bool gc_header_has(gc_ref object, uint32_t bits) {
    return atomic_load_explicit(&gc_header_of(object)->type_word, memory_order_acquire) & bits;
}

GC_INLINE bool gc_value_table_stops(const struct gc_value_table *table, gc_ref value) {
    return GC_LIKELY(table->bytes) &&
           GC_LIKELY(!(gc_table_byte(table->bytes, value >> table->ref_shift) & table->mask));
}

GC_INLINE uintptr_t gc_place(uint8_t operand, gc_ref object, const struct gc_slot *slot) {
    return operand == GC_SLOT ? (uintptr_t)slot : (uintptr_t)gc_address(object);
}

GC_INLINE bool gc_store_table_stops(const struct gc_store_table *table, gc_ref object,
                                    const struct gc_slot *slot, gc_ref value) {
    if (!table->bytes)
        return false;
    size_t index =
        gc_place(table->operand, table->operand == GC_VALUE ? value : object, slot) >> table->shift;
    unsigned bits = gc_table_byte(table->bytes, index >> table->byte_shift);
    return ((bits >> (index & table->bit_mask) & table->mask) != 0) == table->negated;
}

GC_INLINE bool gc_store_is_gated(const struct gc_sieves *sieves, gc_ref object) {
    return GC_UNLIKELY(sieves->stores_call_out) && gc_header_has(object, sieves->store_gate);
}

GC_INLINE bool gc_store_needs_sifting(const struct gc_sieves *sieves, gc_ref object, gc_ref value) {
    return gc_store_is_gated(sieves, object) &&
           !gc_value_table_stops(&sieves->store_value_table, value);
}

// For a store that needs sifting.
GC_INLINE bool gc_store_is_due(const struct gc_sieves *sieves, gc_ref object,
                               const struct gc_slot *slot, gc_ref value) {
    if (gc_store_table_stops(&sieves->store_table, object, slot, value))
        return false;
    if (!sieves->compares)
        return true;
    uintptr_t place = gc_place(sieves->region_operand, object, slot);
    return value >= sieves->least_value && gc_bounds_have(*sieves->value_bounds, value) &&
           !gc_bounds_have(*sieves->exempt_bounds, object) &&
           (place ^ (uintptr_t)gc_address(value)) >= sieves->region_size;
}

GC_INLINE void gc_store_plainly(const struct gc_sieves *sieves, struct gc_slot *slot,
                                gc_ref value) {
    atomic_store_explicit(&slot->ref, value, memory_order_release);
    if (sieves->cards)
        atomic_store_explicit(&sieves->cards[(uintptr_t)slot >> GC_CARD_SHIFT], GC_CARD_DIRTY,
                              memory_order_release);
}

GC_INLINE void gc_dirty_card(const struct gc_sieves *sieves, gc_ref object,
                             const struct gc_slot *slot) {
    const struct gc_card_table *cards = &sieves->any_cards;
    if (GC_UNLIKELY(cards->bytes))
        atomic_store_explicit(&cards->bytes[gc_place(cards->operand, object, slot) >> cards->shift],
                              cards->byte, memory_order_release);
}

GC_INLINE bool gc_try_sifted_store(const struct gc_sieves *sieves, gc_ref object,
                                   struct gc_slot *slot, gc_ref value) {
    if (gc_store_is_due(sieves, object, slot, value))
        return false;
    atomic_store_explicit(&slot->ref, value, memory_order_release);
    gc_dirty_card(sieves, object, slot);
    return true;
}

GC_INLINE bool gc_load_is_due(const struct gc_sieves *sieves, gc_ref value) {
    return !gc_value_table_stops(&sieves->load_table, value) &&
           (!sieves->load_bounds || gc_bounds_have(*sieves->load_bounds, value));
}

#endif
