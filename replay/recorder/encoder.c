#include "recorder/encoder.h"

#include "format/writer.h"

static void write_long(const struct step *step) {
    writer_put(step->code);
    if (step->holder) {
        writer_put(step->holder);
        writer_put(step->detail);
    } else if (step->code != TRACE_DROP) {
        writer_put(step->number);
    }
    if (step->code == TRACE_COPY) {
        writer_put(step->number);
        writer_put(step->count);
    }
    if (step->code == TRACE_LINGER ||
        (step->code == TRACE_NEW && step->detail != ENCODER_NO_LENGTH))
        writer_put(step->detail);
    if (step->code != TRACE_FREE_ROOT && step->code != TRACE_FREE_OWNER)
        writer_put(step->value);
}

static bool has_short_registers(const struct step *step) {
    return step->holder / 2 < TRACE_SHORT_REGISTERS && step->value / 2 < TRACE_SHORT_REGISTERS;
}

static bool is_on_short_field(const struct step *step) {
    return step->is_on_record && step->detail < TRACE_SHORT_FIELDS && has_short_registers(step);
}

// Counts the stores that can share the operand `*holder`, which takes over their last use of it.
// So none of them can have the holder as its value.
static unsigned gather_stores(const struct step *first, const struct step *end, uint32_t *holder) {
    unsigned count = 0;
    for (const struct step *step = first; step < end && count < TRACE_MOST_SHORT_STORES; step++) {
        if (*holder & TRACE_LAST_USE || step->code != TRACE_STORE || !is_on_short_field(step) ||
            step->holder / 2 != *holder / 2 || step->value / 2 == *holder / 2)
            break;
        *holder = step->holder;
        count++;
    }
    return count;
}

static const struct step *write_stores(const struct step *stores, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        writer_put_fixed(stores[i].detail, 1);
        writer_put_fixed(stores[i].value, 1);
    }
    return stores + count;
}

static bool is_move(const struct step *load, const struct step *store) {
    return load->is_fetch && store->code == TRACE_STORE && is_on_short_field(store) &&
           store->value == (load->value | TRACE_LAST_USE);
}

// The rest return the first step that they have not written.

static const struct step *write_move(const struct step *load, const struct step *store) {
    const uint32_t bytes[] = {TRACE_SHORT_MOVE, load->holder, load->detail, store->holder,
                              store->detail};
    for (size_t i = 0; i < sizeof bytes / sizeof *bytes; i++)
        writer_put_fixed(bytes[i], 1);
    return store + 1;
}

static const struct step *write_short_new(const struct step *step, const struct step *end) {
    uint32_t object = step->value;
    bool is_array = step->detail != ENCODER_NO_LENGTH;
    if (step->number > UINT16_MAX || (is_array && step->detail > UINT16_MAX))
        return step;
    unsigned count = gather_stores(step + 1, end, &object);
    writer_put(is_array ? TRACE_SHORT_NEW_ARRAY : TRACE_SHORT_NEW_0 + count);
    writer_put_fixed(step->number, 2);
    if (is_array)
        writer_put_fixed(step->detail, 2);
    writer_put_fixed(object, 1);
    return write_stores(step + 1, count);
}

static const struct step *write_short_access(const struct step *step, const struct step *end) {
    uint32_t holder = step->holder & ~TRACE_LAST_USE;
    unsigned count = gather_stores(step, end, &holder);
    if (count > 0) {
        writer_put(TRACE_SHORT_STORE_1 + count - 1);
        writer_put_fixed(holder, 1);
        return write_stores(step, count);
    }
    bool is_near = step->code == TRACE_LOAD && is_on_short_field(step);
    if (is_near && step + 1 < end && is_move(step, step + 1))
        return write_move(step, step + 1);
    if (step->code == TRACE_STORE)
        writer_put(TRACE_SHORT_STORE_ANY);
    else if (is_near)
        writer_put(step->is_fetch ? TRACE_SHORT_FETCH : TRACE_SHORT_LOAD);
    else
        writer_put(step->is_fetch ? TRACE_SHORT_FETCH_ANY : TRACE_SHORT_LOAD_ANY);
    writer_put_fixed(step->holder, 1);
    if (is_near) {
        writer_put_fixed(step->detail, 1);
    } else {
        static uint32_t last_indexes[TRACE_SHORT_REGISTERS];
        writer_put_fixed(step->detail - last_indexes[step->holder / 2], 4);
        last_indexes[step->holder / 2] = step->detail;
    }
    writer_put_fixed(step->value, 1);
    return step + 1;
}

static const struct step *write_short(const struct step *step, const struct step *end) {
    if (!has_short_registers(step))
        return step;
    if (step->code == TRACE_NEW)
        return write_short_new(step, end);
    bool is_access = step->code == TRACE_LOAD || step->code == TRACE_STORE;
    return is_access ? write_short_access(step, end) : step;
}

void encoder_write(const struct step *steps, size_t count) {
    for (size_t done = 0; done < count;) {
        writer_allow_break();
        size_t written = write_short(&steps[done], &steps[count]) - &steps[done];
        if (written == 0)
            write_long(&steps[done++]);
        done += written;
    }
}
