// Handlers that run two ops in a row. A pair saves a dispatch, and its own jump is easier to
// predict than one that all uses of an op share. The cells stay as they are, so the second can
// still be jumped to, and the slow paths know nothing of pairs.
#include "interpreter/profile.h"
#include "interpreter/steps_arithmetic.h"
#include "interpreter/steps_control.h"
#include "interpreter/steps_object.h"

// The ops that most often come first and second in real programs. Every combination is made.
// clang-format off
#define FIRST_OPS(X) \
    X(GET_REF, RR) X(GET_REF, AR) X(GET_REF, STATIC) X(GET_INT, RR) X(GET_INT, AR) \
    X(GET_BYTE, RR) X(GET_BYTE, STATIC) X(GET_LONG, RR) X(PUT_REF, RR) X(PUT_REF, AR) \
    X(PUT_REF, RA) X(PUT_INT, RA) X(CONSTANT, RR) X(MOVE, RR) X(MOVE, AR) X(IADD, RR) X(IADD, AR) \
    X(IADD, RI) X(IADD, AI) X(IAND, AR) X(IAND, AI) X(LADD, AR) X(ARRAYLENGTH, RR) \
    X(ARRAYLENGTH, AR) X(AALOAD, RR) X(AALOAD, AR) X(AALOAD, RA) X(BALOAD, RR) X(CALOAD, RR) \
    X(IALOAD, RR) X(IALOAD, RA) X(NEW, RR) X(CAST_CLASS, RR) X(CAST_CLASS, AR) X(IS_CLASS, RR) \
    X(IF_I_EQ, AI) X(IF_I_NE, AI) X(IF_I_EQ, RI) X(IF_I_EQ, AR) X(IF_I_NE, AR) X(IF_I_LE, AR) \
    X(IF_I_GE, AR) X(CALL_GETTER_REF, RR) X(CALL_GETTER_INT, RR)
#define SECOND_OPS(X, first) \
    X(GET_REF, RR, first) X(GET_REF, AR, first) X(GET_REF, STATIC, first) X(GET_INT, RR, first) \
    X(GET_INT, AR, first) X(GET_BYTE, RR, first) X(PUT_REF, RR, first) X(PUT_REF, AR, first) \
    X(PUT_REF, RA, first) X(PUT_INT, RA, first) X(CONSTANT, RR, first) X(MOVE, RR, first) \
    X(MOVE, AR, first) X(IADD, RR, first) X(IADD, AR, first) X(IADD, RI, first) \
    X(IADD, AI, first) X(ISUB, AR, first) X(IAND, AR, first) X(IAND, AI, first) \
    X(ARRAYLENGTH, AR, first) X(AALOAD, AR, first) X(AALOAD, RA, first) X(IALOAD, AR, first) \
    X(IALOAD, RA, first) X(IASTORE, RA, first) X(NEW, RR, first) X(CAST_CLASS, AR, first) \
    X(IF_I_EQ, AI, first) X(IF_I_NE, AI, first) X(IF_I_LT, AI, first) X(IF_I_GE, AI, first) \
    X(IF_I_EQ, RI, first) X(IF_I_EQ, AR, first) X(IF_I_NE, AR, first) X(IF_I_LT, AR, first) \
    X(IF_I_LE, AR, first) X(IF_I_GT, AR, first) X(IF_I_GE, AR, first) X(GOTO, RR, first) \
    X(RETURN, RR, first) X(RETURN, AR, first) X(RETURN, RI, first) X(CALL_STATIC, 1, first) \
    X(CALL_STATIC, 2, first) X(CALL_STATIC, 3, first) X(CALL_DIRECT, 1, first) \
    X(CALL_DIRECT, 2, first) X(CALL_DIRECT, 3, first) X(CALL_VIRTUAL, 1, first) \
    X(CALL_VIRTUAL, 2, first) X(CALL_INTERFACE, 2, first)
// clang-format on

#define DEFINE_SECOND(op, form, unused)                                                            \
    STEP_INLINE uint64_t then_##op##_##form(HANDLER_PARAMETERS) {                                  \
        return step_##op(HANDLER_ARGUMENTS, FORM_##form, dispatch);                                \
    }
SECOND_OPS(DEFINE_SECOND, )

#define DEFINE_PAIR(op, form, first)                                                               \
    static uint64_t first##_##op##_##form(HANDLER_PARAMETERS) {                                    \
        return first(HANDLER_ARGUMENTS, then_##op##_##form);                                       \
    }
#define DEFINE_FIRST(op, form)                                                                     \
    STEP_INLINE uint64_t op##_##form(HANDLER_PARAMETERS, op_handler *next) {                       \
        return step_##op(HANDLER_ARGUMENTS, FORM_##form, next);                                    \
    }                                                                                              \
    SECOND_OPS(DEFINE_PAIR, op##_##form)
FIRST_OPS(DEFINE_FIRST)

#define NUMBER_SECOND(op, form, unused) SECOND_##op##_##form,
enum { NO_SECOND, SECOND_OPS(NUMBER_SECOND, ) SECOND_COUNT };

#define LIST_SECOND(op, form, unused) [OP_##op][FORM_##form] = SECOND_##op##_##form,
static const uint8_t seconds[OP_COUNT][FORM_COUNT] = {SECOND_OPS(LIST_SECOND, )};

#define LIST_PAIR(op, form, first) first##_##op##_##form,
#define LIST_FIRST(op, form)                                                                       \
    [OP_##op][FORM_##form] = (op_handler *const[]){NULL, SECOND_OPS(LIST_PAIR, op##_##form)},
static op_handler *const *const pairs[OP_COUNT][FORM_COUNT] = {FIRST_OPS(LIST_FIRST)};

static op_handler *handler_at(const struct vm_code *code, uint32_t position) {
    const struct site *first = &code->sites[position], *second = first + site_cell_count(first);
    op_handler *const *row = pairs[first->op][site_form(first)];
    bool may_pair =
        row && second < code->sites + code->cell_count && !profile_at(code, second - code->sites);
    op_handler *pair = may_pair ? row[seconds[second->op][site_form(second)]] : NULL;
    return pair ? pair : site_handler(first);
}

void code_choose_handler(const struct vm_code *code, uint32_t position) {
    op_handler *counting = code->profile ? profile_handler_at(code, position) : NULL;
    atomic_store_explicit(&((struct cell *)code->cells)[position].handler,
                          counting ? counting : handler_at(code, position), memory_order_release);
}
