// A step is the work of one op, written once for all of its forms. It ends by calling `next`,
// which either dispatches or is the following op's step; the compiler turns each call into a jump.
#ifndef VM_INTERPRETER_STEP_H
#define VM_INTERPRETER_STEP_H

#include "interpreter/code.h"
#include "interpreter/slow.h"

#define STEP_INLINE static inline __attribute__((always_inline))
#define STEP_PARAMETERS                                                                            \
    HANDLER_PARAMETERS, __attribute__((unused)) enum op_form form,                                 \
        __attribute__((unused)) op_handler *next
#define STEP(op) STEP_INLINE uint64_t step_##op(STEP_PARAMETERS)

#define ACCUMULATOR ((union vm_value){.bits = accumulator})
#define LEFT (form == FORM_AR || form == FORM_AI ? ACCUMULATOR : frame->registers[pc->a])
#define RIGHT                                                                                      \
    (form == FORM_RA                      ? ACCUMULATOR                                            \
     : form == FORM_RI || form == FORM_AI ? pc->immediate                                          \
                                          : frame->registers[pc->b])

// Leaves the op, of which nothing is done yet, to the slow path.
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (GC_UNLIKELY(!(condition)))                                                             \
            return slow_op(HANDLER_ARGUMENTS);                                                     \
    } while (0)

#define PROCEED() next(pc + 1, frame, accumulator, thread, mutator)
#define PRODUCE(value) produce(HANDLER_ARGUMENTS, next, value)

STEP_INLINE uint64_t dispatch(HANDLER_PARAMETERS) {
    return atomic_load_explicit(&pc->handler, memory_order_acquire)(HANDLER_ARGUMENTS);
}

STEP_INLINE uint64_t produce(HANDLER_PARAMETERS, op_handler *next, union vm_value value) {
    frame->registers[pc->d].bits = accumulator = value.bits;
    return PROCEED();
}

#endif
