#include "recorder/script.h"

#include "format/writer.h"
#include "recorder/deaths.h"

#include <glib.h>
#include <string.h>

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

// Each load and store adds to these, and a GArray would take a call for it.
static struct name *names;
static struct step *steps;
static size_t name_count = 1, name_capacity = 1, step_count, step_capacity;
// How many names the steps have inherited from earlier ones, and not yet offered to drop.
static uint32_t inherited_count;
// A byte for each register, which is set while it holds a name. None is free below `lowest_free`.
static GByteArray *taken;
static uint32_t lowest_free = 1;

void script_start(void) {
    names = g_new0(struct name, name_capacity);
    taken = g_byte_array_append(g_byte_array_new(), &(guint8){true}, 1);
}

static void add(struct step step) {
    if (step_count == step_capacity) {
        step_capacity = 2 * step_capacity + 1;
        steps = g_renew(struct step, steps, step_capacity);
    }
    steps[step_count++] = step;
}

// What the stacks held is certain to be live for the allocation that began the epoch, which may be
// a large one. After that it is kept only as long as it is used.
static void drop_inherited(void) {
    for (; inherited_count > 0; inherited_count--)
        add((struct step){TRACE_DROP, .value = inherited_count});
}

uint32_t script_define(gc_ref object, enum trace_step step, uint32_t source, uint32_t detail) {
    if (name_count == name_capacity) {
        name_capacity *= 2;
        names = g_renew(struct name, names, name_capacity);
    }
    uint32_t name = name_count++;
    names[name] = (struct name){.object = object};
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
    return name < name_count ? names[name].object : GC_NULL;
}

size_t script_length(void) {
    return step_count;
}

void script_hold(uint32_t name) {
    names[name].is_held = names[name].is_needed = true;
}

// ---- Backwards: which steps matter, and where each name ends

static bool is_last_use(uint32_t name) {
    bool is_last = name && !names[name].is_needed;
    names[name].is_needed = true;
    return is_last;
}

static void find_last_uses(void) {
    for (size_t i = step_count; i-- > 0;) {
        struct step *step = &steps[i];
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

// With the lowest, what the program repeats gives the same bytes each time, which compress well.
static uint32_t take_register(void) {
    const guint8 *found = memchr(taken->data + lowest_free, false, taken->len - lowest_free);
    uint32_t number = found ? found - taken->data : taken->len;
    if (!found)
        g_byte_array_set_size(taken, number + 1);
    taken->data[number] = true;
    lowest_free = number + 1;
    return number;
}

static void put_register(uint32_t name, bool is_last) {
    uint32_t *number = &names[name].register_number;
    if (name && !*number)
        *number = take_register();
    writer_put(2 * (uint64_t)*number + (is_last ? TRACE_LAST_USE : 0));
    if (is_last) {
        taken->data[*number] = false;
        lowest_free = MIN(lowest_free, *number);
    }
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
    for (uint32_t name = 1; name < name_count; name++) {
        struct name old = names[name];
        if (old.is_held)
            names[++kept] = (struct name){old.object, .register_number = old.register_number};
        atomic_store_explicit(&notes_of(old.object)->name, old.is_held ? kept : 0,
                              memory_order_relaxed);
    }
    name_count = kept + 1;
    inherited_count = kept;
}

static void write_steps(void) {
    drop_inherited();
    find_last_uses();
    for (size_t i = 0; i < step_count; i++)
        if (!steps[i].is_pointless)
            write_step(&steps[i]);
    step_count = 0;
    forget_unheld_names();
}

void script_spill(void) {
    for (uint32_t name = 1; name < name_count; name++)
        script_hold(name);
    write_steps();
}

// A replay then has few registers for a collector to scan.
static void trim_registers(void) {
    guint count = taken->len;
    while (!taken->data[count - 1])
        count--;
    g_byte_array_set_size(taken, count);
    lowest_free = MIN(lowest_free, count);
}

void script_end_epoch(void) {
    write_steps();
    trim_registers();
    writer_allow_break();
    writer_put(TRACE_END_EPOCH);
    writer_put(taken->len);
    deaths_next_epoch();
    for (uint32_t name = 1; name < name_count; name++)
        deaths_witness(names[name].object);
}
