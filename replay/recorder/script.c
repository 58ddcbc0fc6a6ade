#include "recorder/script.h"

#include "format/writer.h"
#include "recorder/deaths.h"

#include <glib.h>

struct name {
    gc_ref object;
    // Zero until the step that defines it has been written.
    uint32_t register_number;
    bool is_held;
    // While the steps are read backwards: whether a later one, or the next epoch, uses it.
    bool is_needed;
};

// `holder` and `value` are names, or zero. `number` is a type or a root.
struct step {
    uint8_t code;
    bool is_pointless, frees_holder, frees_value;
    uint32_t holder, value, number, detail;
};

static GArray *names, *steps;
// How many names the steps have inherited from earlier ones, and not yet offered to drop.
static uint32_t inherited_count;
static struct gc_stack free_registers;
static uint32_t register_count = 1;

static struct name *name_at(uint32_t name) {
    return &g_array_index(names, struct name, name);
}

static struct step *step_at(size_t index) {
    return &g_array_index(steps, struct step, index);
}

void script_start(void) {
    names = g_array_new(false, true, sizeof(struct name));
    steps = g_array_new(false, false, sizeof(struct step));
    g_array_set_size(names, 1);
}

static void add(struct step step) {
    g_array_append_val(steps, step);
}

// What the stacks held is certain to be live for the allocation that began the epoch, which may be
// a large one. After that it is kept only as long as it is used.
static void drop_inherited(void) {
    for (; inherited_count > 0; inherited_count--)
        add((struct step){TRACE_DROP, .value = inherited_count});
}

uint32_t script_define(gc_ref object, enum trace_step step, uint32_t source, uint32_t detail) {
    uint32_t name = names->len;
    g_array_append_vals(names, &(struct name){.object = object}, 1);
    atomic_store_explicit(&notes_of(object)->name, name, memory_order_relaxed);
    add((struct step){step, .holder = step == TRACE_LOAD ? source : 0, .value = name,
                      .number = source, .detail = detail});
    if (step == TRACE_NEW)
        drop_inherited();
    return name;
}

void script_store(uint32_t holder, uint32_t index, uint32_t value) {
    add((struct step){TRACE_STORE, .holder = holder, .value = value, .detail = index});
}

void script_change_root(enum trace_step step, uint32_t root, uint32_t name) {
    add((struct step){step, .value = name, .number = root});
}

gc_ref script_object(uint32_t name) {
    return name < names->len ? name_at(name)->object : GC_NULL;
}

size_t script_length(void) {
    return steps->len;
}

void script_hold(uint32_t name) {
    name_at(name)->is_held = name_at(name)->is_needed = true;
}

// ---- Backwards: which steps matter, and where each name ends

static bool is_last_use(uint32_t name) {
    bool is_last = name && !name_at(name)->is_needed;
    name_at(name)->is_needed = true;
    return is_last;
}

static void find_last_uses(void) {
    for (size_t i = steps->len; i-- > 0;) {
        struct step *step = step_at(i);
        step->frees_value = is_last_use(step->value);
        if (step->code == TRACE_LOAD || step->code == TRACE_GET_ROOT)
            step->is_pointless = step->frees_value;
        else if (step->code == TRACE_DROP)
            step->is_pointless = !step->frees_value;
        if (!step->is_pointless)
            step->frees_holder = is_last_use(step->holder);
    }
}

// ---- Forwards: registers, and the bytes

static void put_register(uint32_t name, bool is_last) {
    uint32_t *number = &name_at(name)->register_number;
    uint64_t free_register;
    if (name && !*number)
        *number = gc_stack_pop(&free_registers, &free_register) ? free_register : register_count++;
    writer_put(2 * (uint64_t)*number + (is_last ? TRACE_LAST_USE : 0));
    if (is_last)
        gc_stack_push(&free_registers, *number);
}

static void write_step(const struct step *step) {
    writer_allow_break();
    writer_put(step->code);
    if (step->holder) {
        put_register(step->holder, step->frees_holder);
        writer_put(step->detail);
    } else if (step->code != TRACE_DROP) {
        writer_put(step->number);
    }
    if (step->code == TRACE_NEW && step->detail != SCRIPT_NO_LENGTH)
        writer_put(step->detail);
    if (step->code != TRACE_FREE_ROOT)
        put_register(step->value, step->frees_value);
}

static void forget_unheld_names(void) {
    uint32_t kept = 0;
    for (uint32_t name = 1; name < names->len; name++) {
        struct name old = *name_at(name);
        if (old.is_held)
            *name_at(++kept) = (struct name){old.object, .register_number = old.register_number};
        atomic_store_explicit(&notes_of(old.object)->name, old.is_held ? kept : 0,
                              memory_order_relaxed);
    }
    g_array_set_size(names, kept + 1);
    inherited_count = kept;
}

static void write_steps(void) {
    drop_inherited();
    find_last_uses();
    for (size_t i = 0; i < steps->len; i++)
        if (!step_at(i)->is_pointless)
            write_step(step_at(i));
    g_array_set_size(steps, 0);
    forget_unheld_names();
}

void script_spill(void) {
    for (uint32_t name = 1; name < names->len; name++)
        script_hold(name);
    write_steps();
}

// Low numbers are used first, so that a replay has few registers for a collector to scan.
static void trim_registers(void) {
    g_autofree bool *is_taken = g_new0(bool, register_count);
    register_count = 1;
    for (uint32_t name = 1; name < names->len; name++) {
        is_taken[name_at(name)->register_number] = true;
        register_count = MAX(register_count, name_at(name)->register_number + 1);
    }
    free_registers.top = free_registers.base;
    for (uint32_t number = register_count - 1; number > 0; number--)
        if (!is_taken[number])
            gc_stack_push(&free_registers, number);
}

void script_end_epoch(void) {
    write_steps();
    trim_registers();
    writer_allow_break();
    writer_put(TRACE_END_EPOCH);
    writer_put(register_count);
    deaths_next_epoch();
    for (uint32_t name = 1; name < names->len; name++)
        deaths_witness(name_at(name)->object);
}
