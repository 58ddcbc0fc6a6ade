// The registers of x86-64, and what each node needs of them.
#include "compiler/x86/emitter.h"

#define BIT(number) ((jit_registers)1 << (number))
#define INTEGERS (0xffff & ~(BIT(X86_RAX) | BIT(X86_RSP) | BIT(X86_MUTATOR)))
#define FLOATS (0xffff0000 & ~BIT(X86_SCRATCH))
#define KEPT_BY_C (BIT(X86_RBX) | BIT(X86_RBP) | BIT(X86_R12) | BIT(X86_R13) | BIT(X86_R14))

// Every processor that has BMI2 has LZCNT too.
const char *jit_missing_feature(void) {
    return __builtin_cpu_supports("avx") && __builtin_cpu_supports("bmi") &&
                   __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")
               ? NULL
               : "AVX, FMA and BMI2";
}

jit_registers jit_registers_for(char kind) {
    return jit_is_floating(kind) ? FLOATS : INTEGERS;
}

// The first six are those of C.
int jit_argument_register(unsigned number) {
    static const int8_t registers[] = {X86_RDI, X86_RSI, X86_RDX, X86_RCX,
                                       X86_R8,  X86_R9,  X86_R10, X86_R11};
    return number < sizeof registers ? registers[number] : X86_NONE;
}

static struct jit_needs needs_of_access(const struct jit_node *node) {
    if (node->op == JIT_LOAD)
        return (struct jit_needs){.temporaries =
                                      x86_barriers_want_register(x86_hook_of(node), node),
                                  .writes_early = x86_has_barriers(x86_hook_of(node), node)};
    if (node->op == JIT_STORE)
        return (struct jit_needs){.temporaries =
                                      x86_barriers_want_register(GC_BEFORE_STORE, node) ||
                                      x86_barriers_want_register(GC_AFTER_STORE, node)};
    return (struct jit_needs){.temporaries = 1, .writes_early = true};
}

struct jit_needs jit_needs_of(const struct jit_node *node) {
    switch (node->op) {
    case JIT_DIV:
    case JIT_REM:
    case JIT_MULTIPLY_HIGH:
        return (struct jit_needs){.destroyed = jit_is_integer(node->kind) ? BIT(X86_RDX) : 0};
    case JIT_TYPE_OF:
        return (struct jit_needs){.writes_early = node->bits != GC_NO_TYPE};
    case JIT_FIND_INTERFACE:
        return (struct jit_needs){.temporaries = 1, .writes_early = true};
    case JIT_LOAD ... JIT_COMPARE_EXCHANGE:
        return needs_of_access(node);
    case JIT_NEW:
    case JIT_NEW_ARRAY:
    case JIT_LOCK:
    case JIT_UNLOCK:
        return (struct jit_needs){.writes_early = true};
    case JIT_CALL:
    case JIT_CALL_RUNTIME:
        return (struct jit_needs){.destroyed = INTEGERS | FLOATS, .is_call = true};
    case JIT_CALL_LEAF:
    case JIT_CALL_PURE:
        return (struct jit_needs){.destroyed = (INTEGERS | FLOATS) & ~KEPT_BY_C, .is_call = true};
    case JIT_SWITCH:
        return (struct jit_needs){.temporaries = 1};
    default:
        return (struct jit_needs){0};
    }
}

static bool test_accepts(const struct jit_node *node, uint32_t input) {
    const struct jit_node *value = node->inputs[input];
    const bool is_constant = value->op == JIT_CONSTANT;
    if (input >= 2)
        return true;
    if (jit_is_floating(value->kind))
        return false;
    // Only one operand can be in memory.
    if (input == 0)
        return !x86_folded_load(node) && !is_constant && node->inputs[1]->op == JIT_CONSTANT;
    return is_constant || !x86_folded_load(node);
}

// Once an access has its address, only a barrier can want the array.
static bool is_unneeded(const struct jit_node *node, uint32_t input) {
    return jit_is_access(node) && input == JIT_BASE && node->access.is_absolute &&
           (node->op == JIT_LOAD ? !x86_has_barriers(x86_hook_of(node), node)
                                 : node->access.kind != 'L');
}

bool jit_accepts(const struct jit_node *node, uint32_t input) {
    const struct jit_node *value = node->inputs[input];
    if (is_unneeded(node, input))
        return true;
    if (value->op == JIT_OBJECT)
        return node->op == JIT_KEEP_ALIVE;
    switch (node->op) {
    case JIT_ADD ... JIT_XOR:
    case JIT_MULTIPLY_HIGH: {
        const bool divides =
            (node->op == JIT_DIV || node->op == JIT_REM) && jit_is_integer(node->kind);
        return input == 1 && !divides;
    }
    case JIT_SHL ... JIT_ROTATE_RIGHT:
        return input == 1 && value->op == JIT_CONSTANT;
    case JIT_SELECT:
    case JIT_GUARD:
    case JIT_IF:
        return test_accepts(node, input);
    case JIT_STORE:
        return input == JIT_VALUE && value->op == JIT_CONSTANT && x86_is_small(value->bits);
    case JIT_NEW_ARRAY:
        return input == 0 && value->op == JIT_CONSTANT;
    case JIT_KEEP_ALIVE:
    case JIT_RETURN:
        return true;
    default:
        return false;
    }
}
