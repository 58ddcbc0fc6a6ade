#include "stats/distribution.h"

#include <math.h>
#include <string.h>

struct bucket {
    double value, count;
};

// Logs round their durations, so millions of pauses share some thousands of values. A small table
// remembers where recent values went, and most additions only raise a count.
enum { SLOT_BITS = 16, FEW = 4096 };

struct distribution {
    GArray *buckets;
    guint *slots; // made when there are more than FEW buckets
    double count;
    bool sorted;
};

struct distribution *distribution_new(void) {
    struct distribution *distribution = g_new0(struct distribution, 1);
    distribution->buckets = g_array_new(FALSE, FALSE, sizeof(struct bucket));
    return distribution;
}

void distribution_free(struct distribution *distribution) {
    if (!distribution)
        return;
    g_array_unref(distribution->buckets);
    g_free(distribution->slots);
    g_free(distribution);
}

void distribution_add(struct distribution *distribution, double value, double count) {
    if (!(count > 0))
        return;
    GArray *buckets = distribution->buckets;
    distribution->count += count;
    if (buckets->len > FEW) {
        if (!distribution->slots)
            distribution->slots = g_new0(guint, 1 << SLOT_BITS);
        guint64 bits;
        memcpy(&bits, &value, sizeof bits);
        guint *slot = &distribution->slots[bits * 0x9E3779B97F4A7C15u >> (64 - SLOT_BITS)];
        if (g_array_index(buckets, struct bucket, *slot).value == value) {
            g_array_index(buckets, struct bucket, *slot).count += count;
            return;
        }
        *slot = buckets->len;
    }
    g_array_append_val(buckets, ((struct bucket){value, count}));
    distribution->sorted = false;
}

double distribution_count(const struct distribution *distribution) {
    return distribution->count;
}

static int compare_values(const void *left, const void *right) {
    double a = ((const struct bucket *)left)->value, b = ((const struct bucket *)right)->value;
    return (a > b) - (a < b);
}

double distribution_percentile(struct distribution *distribution, double share) {
    GArray *buckets = distribution->buckets;
    if (!distribution->sorted)
        g_array_sort(buckets, compare_values);
    distribution->sorted = true;
    // 0.999 has no exact double, and must not round the rank up.
    double above = floor((1 - share) * distribution->count + 1e-6);
    for (guint i = buckets->len; i-- > 0;) {
        above -= g_array_index(buckets, struct bucket, i).count;
        if (above < 0 || i == 0)
            return g_array_index(buckets, struct bucket, i).value;
    }
    return NAN;
}
