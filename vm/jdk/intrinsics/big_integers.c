// BigInteger's shifts, and its multiplications by GMP. The library's numbers are arrays of ints
// with the most significant first; GMP's have limbs of 64 bits, with the least significant first.
#include <gmp.h>
#include <string.h>

#include "runtime/builtin.h"
#include "runtime/object.h"

#define BIG_INTEGER "java/math/BigInteger"

// Longer factors would hold up a safepoint. The library splits most of them itself.
enum { MOST_INTS = 512, MOST_LIMBS = MOST_INTS / 2 };

_Static_assert(GMP_NUMB_BITS == 64, "a limb is two ints");

static bool is_number(gc_ref array, int32_t length) {
    return length > 0 && length <= MOST_INTS && vm_spans(array, 0, length, 0);
}

// Returns the number of limbs.
static mp_size_t to_limbs(mp_limb_t *limbs, gc_ref array, int32_t length) {
    const uint32_t *ints = VM_ELEMENTS(uint32_t, array);
    mp_size_t count = 0;
    for (; length >= 2; length -= 2)
        limbs[count++] = (mp_limb_t)ints[length - 2] << 32 | ints[length - 1];
    if (length > 0)
        limbs[count++] = ints[0];
    return count;
}

static union vm_value from_limbs(gc_ref array, int32_t length, const mp_limb_t *limbs) {
    uint32_t *ints = VM_ELEMENTS(uint32_t, array);
    for (; length >= 2; length -= 2, limbs++) {
        ints[length - 1] = (uint32_t)*limbs;
        ints[length - 2] = *limbs >> 32;
    }
    if (length > 0)
        ints[0] = (uint32_t)*limbs;
    return VM_REF(array);
}

// The product gets as many limbs as the factors have together.
static void multiply(mp_limb_t *product, gc_ref a, int32_t a_length, gc_ref b, int32_t b_length) {
    mp_limb_t first[MOST_LIMBS], second[MOST_LIMBS];
    const mp_size_t first_count = to_limbs(first, a, a_length);
    if (a == b && a_length == b_length) {
        mpn_sqr(product, first, first_count);
        return;
    }
    const mp_size_t second_count = to_limbs(second, b, b_length);
    if (first_count >= second_count)
        mpn_mul(product, first, first_count, second, second_count);
    else
        mpn_mul(product, second, second_count, first, first_count);
}

static union vm_value multiply_into(struct vm_thread *thread, gc_ref result, gc_ref a,
                                    int32_t a_length, gc_ref b, int32_t b_length) {
    if (!is_number(a, a_length) || !is_number(b, b_length) ||
        !vm_spans(result, 0, a_length + b_length, 0))
        return vm_decline(thread);
    mp_limb_t product[2 * MOST_LIMBS];
    multiply(product, a, a_length, b, b_length);
    return from_limbs(result, a_length + b_length, product);
}

// (a, its length, b, its length, result)
VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, plain_product, BIG_INTEGER, "implMultiplyToLen", NULL) {
    return multiply_into(thread, arguments[4].ref, arguments[0].ref, arguments[1].i,
                         arguments[2].ref, arguments[3].i);
}

// (a, its length, result, its length)
VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, plain_square, BIG_INTEGER, "implSquareToLen", NULL) {
    return multiply_into(thread, arguments[2].ref, arguments[0].ref, arguments[1].i,
                         arguments[0].ref, arguments[1].i);
}

// ---- Montgomery's multiplication (1985), on which modPow rests

// The arguments after the factors. All the numbers have that length, and the inverse is that of
// minus the modulus, modulo 2^64.
enum { MODULUS, LENGTH, INVERSE, RESULT };

static union vm_value multiply_and_reduce(struct vm_thread *thread, gc_ref a, gc_ref b,
                                          const union vm_value *rest) {
    const int32_t length = rest[LENGTH].i;
    if (length % 2 || !is_number(a, length) || !is_number(b, length) ||
        !is_number(rest[MODULUS].ref, length) || !is_number(rest[RESULT].ref, length))
        return vm_decline(thread);
    mp_limb_t product[2 * MOST_LIMBS], modulus[MOST_LIMBS];
    const mp_size_t count = to_limbs(modulus, rest[MODULUS].ref, length);
    multiply(product, a, length, b, length);
    // Each multiple of the modulus clears a limb, whose place then keeps the carry.
    for (mp_size_t i = 0; i < count; i++)
        product[i] = mpn_addmul_1(product + i, modulus, count, product[i] * rest[INVERSE].bits);
    mp_limb_t carry = mpn_add_n(product, product, product + count, count);
    while (carry || mpn_cmp(product, modulus, count) >= 0)
        carry -= mpn_sub_n(product, product, modulus, count);
    return from_limbs(rest[RESULT].ref, length, product);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, modular_product, BIG_INTEGER, "implMontgomeryMultiply",
                  NULL) {
    return multiply_and_reduce(thread, arguments[0].ref, arguments[1].ref, arguments + 2);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, modular_square, BIG_INTEGER, "implMontgomerySquare", NULL) {
    return multiply_and_reduce(thread, arguments[0].ref, arguments[0].ref, arguments + 1);
}

// ---- Shifts: (result, number, first index in the result, bits, count)

enum { SHIFTED, UNSHIFTED, FIRST, BITS, COUNT };
enum { INTS_AT_ONCE = 8 };

// Each int of the result takes its bits from two neighbours.
GC_INLINE void shift_vector(uint32_t *to, const uint32_t *from, unsigned left) {
    uint32_t __attribute__((vector_size(INTS_AT_ONCE * sizeof(uint32_t)))) high, low;
    memcpy(&high, from, sizeof high);
    memcpy(&low, from + 1, sizeof low);
    high = high << left | low >> (32 - left);
    memcpy(to, &high, sizeof high);
}

// The library also shifts in place, so nothing may be overwritten before it has been read.
GC_TUNED static void shift_ints(uint32_t *to, const uint32_t *from, int32_t count, unsigned left) {
    if (to <= from) {
        int32_t i = 0;
        for (; i + INTS_AT_ONCE <= count; i += INTS_AT_ONCE)
            shift_vector(to + i, from + i, left);
        for (; i < count; i++)
            to[i] = from[i] << left | from[i + 1] >> (32 - left);
    } else {
        for (; count >= INTS_AT_ONCE; count -= INTS_AT_ONCE)
            shift_vector(to + count - INTS_AT_ONCE, from + count - INTS_AT_ONCE, left);
        for (; count > 0; count--)
            to[count - 1] = from[count - 1] << left | from[count] >> (32 - left);
    }
}

static union vm_value shift(struct vm_thread *thread, const union vm_value *arguments,
                            int32_t left) {
    const int32_t count = arguments[COUNT].i;
    if (left <= 0 || left >= 32 || count > GC_BYTES_BETWEEN_POLLS ||
        !vm_spans(arguments[SHIFTED].ref, arguments[FIRST].i, count, 0) ||
        !vm_spans(arguments[UNSHIFTED].ref, 1, count, 0))
        return vm_decline(thread);
    shift_ints(VM_ELEMENTS(uint32_t, arguments[SHIFTED].ref) + arguments[FIRST].i,
               VM_ELEMENTS(uint32_t, arguments[UNSHIFTED].ref), count, left);
    return VM_VOID;
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, shift_left, BIG_INTEGER, "shiftLeftImplWorker", NULL) {
    return shift(thread, arguments, arguments[BITS].i);
}

VM_INTRINSIC_WITH(VM_WRITES_ELEMENTS, shift_right, BIG_INTEGER, "shiftRightImplWorker", NULL) {
    return shift(thread, arguments, 32 - arguments[BITS].i);
}
