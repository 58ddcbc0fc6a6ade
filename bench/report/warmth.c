#include "report/warmth.h"

#include "draw/phrase.h"

#include <math.h>

static const double MOST_PERCENT = 10;

static double compiling_percent(const struct cell *cell) {
    return 100 * cell->figures[METRIC_COMPILE].value / (1e3 * cell->figures[METRIC_WALL].value);
}

static bool is_lacking(const struct cell *cell) {
    const struct estimate *speedup = &cell->figures[METRIC_WARMING];
    return compiling_percent(cell) > MOST_PERCENT ||
           (speedup->value > MOST_PERCENT && speedup->low > 0);
}

const char *warmth_describe_compiling(const struct analysis *analysis) {
    double sum = 0, most = -1;
    size_t count = 0;
    const char *where = NULL;
    ARRAY_EACH(struct scenario, scenario, analysis->scenarios) {
        for (size_t c = 0; c < analysis->configurations; c++) {
            double percent = compiling_percent(&scenario->cells[c]);
            if (isnan(percent))
                continue;
            sum += percent;
            count++;
            if (percent > most) {
                most = percent;
                where = phrase("%s on %s", analysis_title(scenario), analysis->looks[c].label);
            }
        }
    }
    if (count == 0)
        return "";
    if (most == 0)
        return "None fell into the timed part.";
    return phrase("Compilers worked for %.1f%% of the timed part on average, and for %.1f%% "
                  "at most (%s).",
                  sum / (double)count, most, where);
}

const char *warmth_describe_lack(const struct analysis *analysis) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    for (size_t w = 0; w < analysis->experiment->workload_count; w++) {
        const struct scenario *scenarios = analysis_scenarios_of(analysis, w);
        g_autoptr(GPtrArray) cold = g_ptr_array_new();
        for (size_t c = 0; c < analysis->configurations; c++) {
            bool lacking = false;
            for (size_t h = 0; h < scenarios->workload->heap_count; h++)
                lacking |= is_lacking(&scenarios[h].cells[c]);
            if (lacking)
                g_ptr_array_add(cold, (void *)analysis->looks[c].label);
        }
        if (cold->len > 0)
            g_ptr_array_add(cases, (void *)phrase("%s (on %s)", scenarios->workload->name,
                                                  phrase_list(cold, 3)));
    }
    return cases->len ? phrase("Still compiling or speeding up while timed: %s. These times hold "
                               "some warm-up.",
                               phrase_list(cases, 6))
                      : "";
}
