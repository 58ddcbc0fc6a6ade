#include "log/order.h"

#include <math.h>
#include <stdlib.h>

static const double ROUNDING = 0.002; // of two time stamps

bool order_begins_collection(const struct span *pause) {
    return g_str_equal(pause->name, "Young") || g_str_equal(pause->name, "Full") ||
           g_str_equal(pause->name, "Init Mark") || g_str_equal(pause->name, "Mark Start");
}

static bool look_alike(const struct span *a, const struct span *b) {
    return a->name == b->name && a->duration == b->duration &&
           (a->used_before == b->used_before || isnan(a->used_before + b->used_before));
}

bool order_admits(struct order *order, const struct timeline *run, const struct span *pause,
                  long id) {
    if (!order_begins_collection(pause))
        return true;
    struct order last = *order;
    *order = (struct order){run, *pause, id};
    if (last.run != run)
        return true;
    // A date may be set back, but an uptime never is.
    if (run->has_uptime && pause->start + pause->duration < last.pause.start - ROUNDING)
        return false;
    if (id < 0)
        return !run->timed || pause->start != last.pause.start || !look_alike(pause, &last.pause);
    // A full collection ends before the young one around it, which has the lower number. ZGC may
    // start marking twice under one number.
    bool encloses_last = id + 1 == last.id && g_str_equal(last.pause.name, "Full");
    bool shares_id = pause->name != last.pause.name || g_str_equal(pause->name, "Mark Start");
    order->id = MAX(id, last.id);
    return id > last.id || encloses_last || (id == last.id && shares_id);
}

// Whether the numbers or the dates show that a run is an earlier part of the one before it.
static bool is_part_of(const struct timeline *run, const struct timeline *before) {
    if (before->first_id > 0 && !before->has_banner && run->first_id >= 0 &&
        run->first_id < before->first_id && labs(before->first_id - run->last_id) <= 1)
        return true;
    if (run->has_uptime && fabs(run->date_origin - before->date_origin) < fmin(1, before->end / 2))
        return true;
    return !run->has_banner && run->first_id != 0 &&
           (!run->has_uptime ||
            (isnan(run->date_origin) && run->first_id > 0 && run->first_id <= before->last_id));
}

// A VM that starts again announces itself, or numbers its collections from zero, or has a new date
// for its start, or at least first collects at about the uptime at which the others did. One jump
// with none of these signs is believed.
const struct timeline *order_find_false_restart(const GPtrArray *runs) {
    int unexplained = 0;
    double earliest = INFINITY;
    for (guint i = 1; i < runs->len; i++) {
        const struct timeline *before = runs->pdata[i - 1], *run = runs->pdata[i];
        earliest = fmin(earliest, before->begin);
        if (!run->has_banner && run->first_id != 0 && isnan(run->date_origin))
            unexplained += run->end < before->begin || run->begin > 2 * earliest + 5;
        if (unexplained > 1 || is_part_of(run, before))
            return run;
    }
    return NULL;
}

// When the pause began, in tenths of a millisecond; the offset keeps round times off the edges.
static gint64 moment_of(const struct timeline *run, const struct span *pause) {
    double time = pause->start + (run->has_uptime ? 0 : run->date_origin);
    return fabs(time) < 1e12 ? (gint64)floor(time * 1e4 + 0.123) : 0;
}

// Two runs may have one pause alike by chance, but not the next as well.
static bool repeats_start_of(const struct timeline *first, const struct timeline *run,
                             const struct span *pause) {
    const struct span *head = &g_array_index(first->pauses, struct span, 0);
    bool has_next = first->pauses->len > 1 &&
                    pause < &g_array_index(run->pauses, struct span, run->pauses->len - 1);
    return !(run->has_uptime && fabs(first->date_origin - run->date_origin) > 1) &&
           look_alike(head, pause) && (!has_next || look_alike(head + 1, pause + 1));
}

// Where two timelines overlap, the first pause of one is in the other.
const struct span *order_find_repeat(const GPtrArray *timelines) {
    g_autoptr(GHashTable) beginning_at = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < timelines->len && timelines->len > 1; i++) {
        struct timeline *run = timelines->pdata[i];
        if (run->timed && run->pauses->len > 0)
            g_hash_table_insert(beginning_at,
                                (void *)moment_of(run, &g_array_index(run->pauses, struct span, 0)),
                                run);
    }
    for (guint i = 0; i < timelines->len && g_hash_table_size(beginning_at) > 0; i++) {
        const struct timeline *run = timelines->pdata[i];
        ARRAY_EACH(const struct span, pause, run->pauses) {
            const struct timeline *other =
                g_hash_table_lookup(beginning_at, (void *)moment_of(run, pause));
            if (other && other != run && repeats_start_of(other, run, pause))
                return pause;
        }
    }
    return NULL;
}
