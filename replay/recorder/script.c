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
    // The same, as a holder.
    bool is_opened;
    // By the steps that are being written, up to OFTEN.
    uint8_t uses;
};

enum {
    // A load gives an object a new name if this many have been given since its last.
    FRESH_NAMES = 8,
    // Past this many names in an epoch it does not, or a long walk would be slow to record. Each
    // store allows a few more, since a replay has to follow the loads that lead to it.
    MOST_RENAMED = 1 << 14,
    RENAMED_FOR_A_STORE = 2,
    OFTEN = UINT8_MAX,
};

// Names that outlast their epoch leave the lowest registers to those that come and go, unless they
// are used often.
static const uint32_t first_register[2] = {1, TRACE_SHORT_REGISTERS / 2};

// Each load and store adds to these, and a GArray would take a call for it.
static struct name *names;
static struct step *steps;
static size_t name_count = 1, name_capacity = 1, step_count, step_capacity, store_count;
// Load barriers read this without the lock.
_Atomic uint32_t script_oldest_fresh_name = 1;
// How many names the steps have inherited from earlier ones, and not yet offered to drop.
static uint32_t inherited_count;
// A byte for each register, which is set while it holds a name. None is free from
// `first_register` up to `lowest_free`.
static GByteArray *taken;
static uint32_t lowest_free[2];

void script_start(void) {
    names = g_new0(struct name, name_capacity);
    static const guint8 short_registers[TRACE_SHORT_REGISTERS] = {true};
    taken = g_byte_array_append(g_byte_array_new(), short_registers, sizeof short_registers);
    memcpy(lowest_free, first_register, sizeof lowest_free);
}

GC_INLINE void add(struct step step) {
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

static bool is_record(uint32_t name) {
    return name && gc_types[gc_type_of(names[name].object)].shape == GC_SHAPE_RECORD;
}

static void set_name_count(size_t count) {
    name_count = count;
    bool renames = count > FRESH_NAMES && count < MOST_RENAMED + RENAMED_FOR_A_STORE * store_count;
    atomic_store_explicit(&script_oldest_fresh_name, renames ? count - FRESH_NAMES : 1,
                          memory_order_relaxed);
}

uint32_t script_define(gc_ref object, enum trace_step step, uint32_t source, uint32_t detail) {
    if (name_count == name_capacity) {
        name_capacity *= 2;
        names = g_renew(struct name, names, name_capacity);
    }
    uint32_t name = name_count, holder = step == TRACE_LOAD ? source : 0;
    set_name_count(name + 1);
    names[name] = (struct name){.object = object};
    atomic_store_explicit(&notes_of(object)->name, name, memory_order_relaxed);
    add((struct step){step, is_record(holder), .holder = holder, .value = name, .number = source,
                      .detail = detail});
    if (step == TRACE_NEW)
        drop_inherited();
    return name;
}

void script_store(uint32_t holder, uint32_t index, uint32_t value) {
    store_count++;
    add((struct step){TRACE_STORE, is_record(holder), .holder = holder, .value = value,
                      .detail = index});
}

void script_copy(uint32_t from, uint32_t from_index, uint32_t to, uint32_t to_index,
                 uint32_t count) {
    add((struct step){TRACE_COPY, .holder = to, .value = from, .number = from_index,
                      .detail = to_index, .count = count});
}

void script_change_root(enum trace_step step, uint32_t root, uint32_t name) {
    add((struct step){step, .value = name, .number = root});
}

void script_linger(uint32_t reference_root, uint32_t queue_root, uint32_t name) {
    add((struct step){TRACE_LINGER, .value = name, .number = reference_root, .detail = queue_root});
}

gc_ref script_object(uint32_t name) {
    return name < name_count ? names[name].object : GC_NULL;
}

size_t script_length(void) {
    return step_count;
}

void script_hold(uint32_t name) {
    names[name].is_held = names[name].is_needed = names[name].is_opened = true;
}

// ---- Backwards: which steps matter, and where each name ends

static bool is_last_use(uint32_t name) {
    bool is_last = name && !names[name].is_needed;
    names[name].is_needed = true;
    names[name].uses += names[name].uses < OFTEN;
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
        if (step->is_pointless)
            continue;
        step->is_fetch = step->code == TRACE_LOAD && !names[step->value].is_opened;
        step->frees_holder = is_last_use(step->holder);
        names[step->holder].is_opened = true;
    }
}

// ---- Forwards: registers

// With the lowest, what the program repeats gives the same bytes each time, which compress well.
GC_INLINE uint32_t take_register(bool is_idle) {
    uint32_t number = lowest_free[is_idle];
    if (number < taken->len && taken->data[number]) {
        const guint8 *found = memchr(taken->data + number, false, taken->len - number);
        number = found ? found - taken->data : taken->len;
    }
    if (number == taken->len)
        g_byte_array_set_size(taken, number + 1);
    taken->data[number] = true;
    lowest_free[is_idle] = number + 1;
    return number;
}

static void note_free(uint32_t number) {
    for (size_t i = 0; i < G_N_ELEMENTS(lowest_free); i++)
        if (number >= first_register[i])
            lowest_free[i] = MIN(lowest_free[i], number);
}

GC_INLINE uint32_t operand_for(uint32_t name, bool is_last) {
    uint32_t *number = &names[name].register_number;
    if (name && !*number)
        *number = take_register(names[name].is_held && names[name].uses < OFTEN);
    if (is_last) {
        taken->data[*number] = false;
        note_free(*number);
    }
    return 2 * *number + (is_last ? TRACE_LAST_USE : 0);
}

// Leaves only the steps that matter, with operands in the place of their names.
static void assign_registers(void) {
    size_t kept = 0;
    for (size_t i = 0; i < step_count; i++) {
        if (steps[i].is_pointless)
            continue;
        struct step *step = &steps[kept++];
        *step = steps[i];
        step->holder = operand_for(step->holder, step->frees_holder);
        step->value = operand_for(step->value, step->frees_value);
    }
    step_count = kept;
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
    set_name_count(kept + 1);
    inherited_count = kept;
}

static void write_steps(void) {
    drop_inherited();
    find_last_uses();
    assign_registers();
    encoder_write(steps, step_count);
    step_count = store_count = 0;
    forget_unheld_names();
}

void script_spill(void) {
    for (uint32_t name = 1; name < name_count; name++)
        if (notes_of(names[name].object)->name == name)
            script_hold(name);
    write_steps();
}

// A replay then has few registers for a collector to scan.
static void trim_registers(void) {
    guint count = taken->len;
    while (count > TRACE_SHORT_REGISTERS && !taken->data[count - 1])
        count--;
    g_byte_array_set_size(taken, count);
    note_free(count);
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
