// One handler for each form of each op.
#include "interpreter/steps_arithmetic.h"
#include "interpreter/steps_control.h"
#include "interpreter/steps_object.h"

#define DEFINE_FORM(op, form)                                                                      \
    static uint64_t op##_##form(HANDLER_PARAMETERS) {                                              \
        return step_##op(HANDLER_ARGUMENTS, FORM_##form, dispatch);                                \
    }
#define DEFINE_OP(op, forms) FORMS_##forms(DEFINE_FORM, op)
ALL_OPS(DEFINE_OP)

#define LIST_FORM(op, form) [OP_##op][FORM_##form] = op##_##form,
#define LIST_OP(op, forms) FORMS_##forms(LIST_FORM, op)
op_handler *const op_handlers[OP_COUNT][FORM_COUNT] = {ALL_OPS(LIST_OP)};
