#include "report/ranking.h"

#include <math.h>

const enum metric ranking_metrics[RANKING_METRICS] = {METRIC_WALL, METRIC_CPU, METRIC_TOTAL_PAUSE,
                                                      METRIC_MAX_PAUSE, METRIC_PEAK_RSS};

static const struct estimate *figure_of(const struct scenario *scenario, size_t configuration,
                                        enum metric metric) {
    return &scenario->cells[configuration].figures[metric];
}

static GPtrArray *figures_of(const GPtrArray *scenarios, size_t configuration, enum metric metric) {
    GPtrArray *figures = g_ptr_array_new();
    for (guint i = 0; i < scenarios->len; i++)
        g_ptr_array_add(figures, (void *)figure_of(scenarios->pdata[i], configuration, metric));
    return figures;
}

struct estimate ranking_mean(const GPtrArray *scenarios, size_t configuration, enum metric metric) {
    if (scenarios->len == 1)
        return *figure_of(scenarios->pdata[0], configuration, metric);
    g_autoptr(GPtrArray) figures = figures_of(scenarios, configuration, metric);
    return estimate_geomean((const struct estimate **)figures->pdata, NULL, figures->len);
}

static GPtrArray *keep_measured(const GPtrArray *scenarios, size_t configuration,
                                enum metric metric) {
    GPtrArray *kept = g_ptr_array_new();
    for (guint i = 0; i < scenarios->len; i++)
        if (figure_of(scenarios->pdata[i], configuration, metric)->value > 0)
            g_ptr_array_add(kept, scenarios->pdata[i]);
    return kept;
}

// A scenario that one configuration fails is left out for all. But a configuration that would cost
// the others half of their scenarios is left out itself. The most complete ones choose first.
static GPtrArray *choose_scenarios(const GPtrArray *possible, const bool *unranked,
                                   size_t configurations, enum metric metric) {
    g_autofree guint *counts = g_new(guint, configurations);
    guint most = 0;
    for (size_t c = 0; c < configurations; c++) {
        g_autoptr(GPtrArray) own = keep_measured(possible, c, metric);
        counts[c] = unranked[c] ? 0 : own->len;
        most = MAX(most, counts[c]);
    }
    GPtrArray *chosen = g_ptr_array_copy((GPtrArray *)possible, NULL, NULL);
    for (guint count = most; 2 * count >= most && count > 0; count--)
        for (size_t c = 0; c < configurations; c++) {
            GPtrArray *kept = counts[c] == count ? keep_measured(chosen, c, metric) : NULL;
            if (!kept)
                continue;
            bool enough = 2 * kept->len >= most;
            g_ptr_array_unref(enough ? chosen : kept);
            chosen = enough ? kept : chosen;
        }
    return chosen;
}

static bool is_zero(const GPtrArray *scenarios, size_t configuration, enum metric metric) {
    bool zero = scenarios->len > 0;
    for (guint i = 0; i < scenarios->len; i++)
        zero &= figure_of(scenarios->pdata[i], configuration, metric)->value == 0;
    return zero;
}

static int compare_means(const void *left, const void *right) {
    double a = (*(struct standing *const *)left)->mean.value;
    double b = (*(struct standing *const *)right)->mean.value;
    return (a > b) - (a < b);
}

static void compare_with_best(struct ranking *ranking) {
    const struct standing *best = ranking->order->pdata[0];
    g_autoptr(GPtrArray) bottoms =
        figures_of(ranking->scenarios, best->configuration, ranking->metric);
    for (guint i = 0; i < ranking->order->len; i++) {
        struct standing *standing = ranking->order->pdata[i];
        g_autoptr(GPtrArray) tops =
            figures_of(ranking->scenarios, standing->configuration, ranking->metric);
        standing->over_best = estimate_geomean((const struct estimate **)tops->pdata,
                                               (const struct estimate **)bottoms->pdata, tops->len);
    }
}

struct ranking ranking_make(const struct analysis *analysis, enum metric metric,
                            const struct store_workload *workload) {
    size_t count = analysis->configurations;
    g_autoptr(GPtrArray) possible = g_ptr_array_new();
    ARRAY_EACH(struct scenario, scenario, analysis->scenarios) {
        bool measured = false;
        for (size_t c = 0; c < count; c++)
            measured |= !analysis_has_own_heap(analysis, c) &&
                        !isnan(figure_of(scenario, c, metric)->value);
        if (measured && (!workload || scenario->workload == workload))
            g_ptr_array_add(possible, scenario);
    }
    // All metrics start from the same scenarios, so that a row of a table can be read across.
    g_autofree bool *unranked = g_new0(bool, count);
    // A heap of its own is no equal footing.
    for (size_t c = 0; c < count; c++)
        unranked[c] = analysis_has_own_heap(analysis, c);
    g_autoptr(GPtrArray) finished = choose_scenarios(possible, unranked, count, METRIC_WALL);
    for (size_t c = 0; c < count; c++)
        unranked[c] |= isnan(ranking_mean(finished, c, METRIC_WALL).value);
    struct ranking ranking = {metric, choose_scenarios(finished, unranked, count, metric),
                              finished->len, g_new(struct standing, count), g_ptr_array_new()};
    for (size_t c = 0; c < count; c++) {
        struct standing *standing = &ranking.standings[c];
        *standing = (struct standing){c, ranking_mean(ranking.scenarios, c, metric),
                                      estimate_point(NAN), .is_zero = is_zero(finished, c, metric)};
        if (analysis_has_own_heap(analysis, c)) {
            *standing =
                (struct standing){c, .mean = estimate_point(NAN), .over_best = estimate_point(NAN)};
            continue;
        }
        if (standing->mean.value > 0 && !unranked[c]) {
            g_ptr_array_add(ranking.order, standing);
        } else {
            standing->is_partly_zero = standing->mean.value == 0 && !standing->is_zero;
            standing->mean = estimate_point(standing->is_zero ? 0 : NAN);
        }
    }
    g_ptr_array_sort(ranking.order, compare_means);
    if (ranking.order->len > 0)
        compare_with_best(&ranking);
    return ranking;
}

void ranking_clear(struct ranking *ranking) {
    g_ptr_array_unref(ranking->scenarios);
    g_ptr_array_unref(ranking->order);
    g_free(ranking->standings);
}
