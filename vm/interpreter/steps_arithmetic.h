// The steps that compute with values alone. Integers wrap, as -fwrapv has it.
#ifndef VM_INTERPRETER_STEPS_ARITHMETIC_H
#define VM_INTERPRETER_STEPS_ARITHMETIC_H

#include <math.h>

#include "interpreter/remainder.h"
#include "interpreter/step.h"

STEP(MOVE) {
    return PRODUCE(LEFT);
}

STEP(CONSTANT) {
    return PRODUCE(pc->immediate);
}

STEP_INLINE union vm_value float_value(float value) {
    return VM_INT((union vm_value){.f = value}.i);
}

#define VM_DOUBLE(value) ((union vm_value){.d = (value)})

// The expression sees the operands as `a` and `b`.
#define COMPUTE(op, expression)                                                                    \
    STEP(op) {                                                                                     \
        __attribute__((unused)) const union vm_value a = LEFT, b = RIGHT;                          \
        return PRODUCE(expression);                                                                \
    }

// Dividing the least integer by -1 would trap.
#define DIVIDE(op, member, wrap, by_minus_one, operator)                                           \
    STEP(op) {                                                                                     \
        const union vm_value a = LEFT, b = RIGHT;                                                  \
        REQUIRE(b.member != 0);                                                                    \
        return PRODUCE(                                                                            \
            wrap(GC_UNLIKELY(b.member == -1) ? (by_minus_one) : a.member operator b.member));      \
    }

#define COMPARE(a, b, unordered)                                                                   \
    VM_INT((a) > (b) ? 1 : (a) == (b) ? 0 : (a) < (b) ? -1 : (unordered))

STEP_INLINE int32_t saturate_to_int(double value) {
    if (GC_LIKELY(fabs(value) < 0x1p31))
        return (int32_t)value;
    return isnan(value) ? 0 : value < 0 ? INT32_MIN : INT32_MAX;
}

STEP_INLINE int64_t saturate_to_long(double value) {
    if (GC_LIKELY(fabs(value) < 0x1p63))
        return (int64_t)value;
    return isnan(value) ? 0 : value < 0 ? INT64_MIN : INT64_MAX;
}

// clang-format off
COMPUTE(IADD, VM_INT(a.i + b.i))            COMPUTE(LADD, VM_LONG(a.j + b.j))
COMPUTE(ISUB, VM_INT(a.i - b.i))            COMPUTE(LSUB, VM_LONG(a.j - b.j))
COMPUTE(IMUL, VM_INT(a.i * b.i))            COMPUTE(LMUL, VM_LONG(a.j * b.j))
DIVIDE(IDIV, i, VM_INT, -a.i, /)            DIVIDE(LDIV, j, VM_LONG, -a.j, /)
DIVIDE(IREM, i, VM_INT, 0, %)               DIVIDE(LREM, j, VM_LONG, 0, %)
COMPUTE(INEG, VM_INT(-a.i))                 COMPUTE(LNEG, VM_LONG(-a.j))
COMPUTE(IAND, VM_INT(a.i & b.i))            COMPUTE(LAND, VM_LONG(a.j & b.j))
COMPUTE(IOR, VM_INT(a.i | b.i))             COMPUTE(LOR, VM_LONG(a.j | b.j))
COMPUTE(IXOR, VM_INT(a.i ^ b.i))            COMPUTE(LXOR, VM_LONG(a.j ^ b.j))
COMPUTE(ISHR, VM_INT(a.i >> (b.i & 31)))    COMPUTE(LSHR, VM_LONG(a.j >> (b.i & 63)))
COMPUTE(ISHL, VM_INT((uint32_t)a.i << (b.i & 31)))
COMPUTE(LSHL, VM_LONG(a.bits << (b.i & 63)))
COMPUTE(IUSHR, VM_INT((uint32_t)a.i >> (b.i & 31)))
COMPUTE(LUSHR, VM_LONG(a.bits >> (b.i & 63)))

COMPUTE(FADD, float_value(a.f + b.f))       COMPUTE(DADD, VM_DOUBLE(a.d + b.d))
COMPUTE(FSUB, float_value(a.f - b.f))       COMPUTE(DSUB, VM_DOUBLE(a.d - b.d))
COMPUTE(FMUL, float_value(a.f * b.f))       COMPUTE(DMUL, VM_DOUBLE(a.d * b.d))
COMPUTE(FDIV, float_value(a.f / b.f))       COMPUTE(DDIV, VM_DOUBLE(a.d / b.d))
COMPUTE(FREM, float_value((float)real_remainder(a.f, b.f))) COMPUTE(DREM, VM_DOUBLE(real_remainder(a.d, b.d)))
COMPUTE(FNEG, float_value(-a.f))            COMPUTE(DNEG, VM_DOUBLE(-a.d))

COMPUTE(LCMP, VM_INT((a.j > b.j) - (a.j < b.j)))
COMPUTE(FCMPL, COMPARE(a.f, b.f, -1))       COMPUTE(DCMPL, COMPARE(a.d, b.d, -1))
COMPUTE(FCMPG, COMPARE(a.f, b.f, 1))        COMPUTE(DCMPG, COMPARE(a.d, b.d, 1))

COMPUTE(I2B, VM_INT((int8_t)a.i))           COMPUTE(I2C, VM_INT((uint16_t)a.i))
COMPUTE(I2S, VM_INT((int16_t)a.i))          COMPUTE(I2L, VM_LONG(a.i))
COMPUTE(I2F, float_value((float)a.i))       COMPUTE(I2D, VM_DOUBLE(a.i))
COMPUTE(L2F, float_value((float)a.j))       COMPUTE(L2D, VM_DOUBLE((double)a.j))
COMPUTE(F2I, VM_INT(saturate_to_int(a.f)))  COMPUTE(F2L, VM_LONG(saturate_to_long(a.f)))
COMPUTE(D2I, VM_INT(saturate_to_int(a.d)))  COMPUTE(D2L, VM_LONG(saturate_to_long(a.d)))
COMPUTE(F2D, VM_DOUBLE(a.f))                COMPUTE(D2F, float_value((float)a.d))
// clang-format on

#endif
