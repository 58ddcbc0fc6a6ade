#include "report/reversals.h"

#include "draw/phrase.h"

#include <math.h>

enum { MOST_SHOWN = 2 };
// What counts as a lead where one invocation gives no interval.
static const double UNTESTED_LEAD = 1.1;

// The heap in which one configuration is furthest ahead of another, and by what factor.
struct lead {
    const struct scenario *scenario;
    double factor; // 0 if it is clearly ahead in none.
};

struct reversal {
    size_t one, other;
    struct lead leads[2]; // Of `one`, and of `other`.
};

static struct lead find_lead(const struct scenario *scenarios, size_t ahead, size_t behind,
                             enum metric metric) {
    struct lead lead = {0};
    for (size_t h = 0; h < scenarios->workload->heap_count; h++) {
        const struct cell *cells = scenarios[h].cells;
        struct estimate ratio =
            estimate_ratio(&cells[behind].figures[metric], &cells[ahead].figures[metric]);
        bool clear = isnan(ratio.low) ? ratio.value > UNTESTED_LEAD : ratio.low > 1;
        if (clear && ratio.value > lead.factor)
            lead = (struct lead){&scenarios[h], ratio.value};
    }
    return lead;
}

static double sharpness(const struct reversal *reversal) {
    return fmin(reversal->leads[0].factor, reversal->leads[1].factor);
}

static struct reversal sharpest_of(const struct analysis *analysis, size_t workload,
                                   enum metric metric) {
    const struct scenario *scenarios = analysis_scenarios_of(analysis, workload);
    struct reversal sharpest = {0};
    for (size_t one = 0; one < analysis->configurations; one++) {
        for (size_t other = one + 1; other < analysis->configurations; other++) {
            if (analysis_has_own_heap(analysis, one) || analysis_has_own_heap(analysis, other))
                continue;
            struct reversal reversal = {one, other,
                                        .leads = {find_lead(scenarios, one, other, metric),
                                                  find_lead(scenarios, other, one, metric)}};
            if (sharpness(&reversal) > sharpness(&sharpest))
                sharpest = reversal;
        }
    }
    return sharpest;
}

static int sharper_first(const void *left, const void *right) {
    double a = sharpness(left), b = sharpness(right);
    return (a < b) - (a > b);
}

static const char *describe(const struct analysis *analysis, const struct reversal *reversal,
                            enum metric metric) {
    const struct lead *leads = reversal->leads;
    return phrase(" %s on %s: %s beats %s at %s (%s×) but loses at %s (%s×).",
                  metric_names[metric].title, leads[0].scenario->workload->name,
                  analysis->looks[reversal->one].label, analysis->looks[reversal->other].label,
                  leads[0].scenario->heap->label, phrase_number(leads[0].factor),
                  leads[1].scenario->heap->label, phrase_number(leads[1].factor));
}

const char *reversals_describe(const struct analysis *analysis, enum metric metric) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct reversal));
    for (size_t w = 0; w < analysis->experiment->workload_count; w++) {
        if (analysis->experiment->workloads[w].heap_count < 2)
            continue;
        struct reversal reversal = sharpest_of(analysis, w, metric);
        if (sharpness(&reversal) > 0)
            g_array_append_val(found, reversal);
    }
    g_array_sort(found, sharper_first);
    const char *text = "";
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++) {
        const struct reversal *reversal = &g_array_index(found, struct reversal, i);
        if (i < MOST_SHOWN)
            text = phrase("%s%s", text, describe(analysis, reversal, metric));
        else
            g_ptr_array_add(rest, reversal->leads[0].scenario->workload->name);
    }
    return rest->len ? phrase("%s Its order changes on %s too.", text, phrase_list(rest, 6)) : text;
}
