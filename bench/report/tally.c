#include "report/tally.h"

#include "log/timeline.h"

#include <math.h>

// Past this, a plug-in is making names up as it goes.
enum { MOST_COUNTERS = 256 };

struct tally {
    const struct store_experiment *experiment;
    GPtrArray *counts; // By run.
    GPtrArray *names;
    bool (*is_reported)[MOST_COUNTERS]; // By configuration.
};

static void note_name(struct tally *tally, size_t configuration, const char *name) {
    guint index = tally->names->len;
    if (!g_ptr_array_find_with_equal_func(tally->names, name, g_str_equal, &index)) {
        if (index == MOST_COUNTERS)
            return;
        g_ptr_array_add(tally->names, (void *)name);
    }
    tally->is_reported[configuration][index] = true;
}

struct tally *tally_new(const struct store_experiment *experiment, GPtrArray *counts) {
    struct tally *tally = g_new(struct tally, 1);
    *tally =
        (struct tally){experiment, counts, g_ptr_array_new(),
                       g_malloc0_n(experiment->configuration_count, sizeof *tally->is_reported)};
    g_ptr_array_add(tally->names, TALLY_PROMOTED);
    for (guint run = 0; run < counts->len; run++)
        ARRAY_EACH(const struct count, count, (GArray *)counts->pdata[run])
            note_name(tally, experiment->runs[run].configuration, count->name);
    return tally;
}

void tally_free(struct tally *tally) {
    g_ptr_array_unref(tally->counts);
    g_ptr_array_unref(tally->names);
    g_free(tally->is_reported);
    g_free(tally);
}

size_t tally_size(const struct tally *tally) {
    return tally->names->len;
}

const char *tally_name(const struct tally *tally, size_t counter) {
    return tally->names->pdata[counter];
}

double tally_value(const struct tally *tally, size_t run, size_t counter) {
    ARRAY_EACH(const struct count, count, (GArray *)tally->counts->pdata[run])
        if (g_str_equal(count->name, tally_name(tally, counter)))
            return count->amount;
    return tally->is_reported[tally->experiment->runs[run].configuration][counter] ? 0 : NAN;
}
