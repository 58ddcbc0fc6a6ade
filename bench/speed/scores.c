#include "speed/scores.h"

#include <math.h>
#include <string.h>

struct scores scores_new(void) {
    return (struct scores){
        g_string_new("| figure | target | measured (95% interval) | worst | held out | verdict |\n"
                     "| --- | --- | --- | --- | --- | --- |\n"),
        g_string_new(NULL), g_string_new(NULL)};
}

void scores_clear(struct scores *table) {
    g_string_free(table->rows, true);
    g_string_free(table->notes, true);
    g_string_free(table->details, true);
}

static bool is_held_out(const struct scores_ratio *ratio) {
    return strstr(ratio->name, "held-out");
}

struct estimate scores_geomean(const GArray *ratios, bool held_out) {
    g_autofree const struct estimate **tops = g_new(const struct estimate *, ratios->len);
    g_autofree const struct estimate **bottoms = g_new(const struct estimate *, ratios->len);
    size_t count = 0;
    for (guint i = 0; i < ratios->len; i++) {
        const struct scores_ratio *ratio = &g_array_index(ratios, struct scores_ratio, i);
        if (!ratio->excuse && is_held_out(ratio) == held_out) {
            tops[count] = &ratio->top;
            bottoms[count++] = &ratio->bottom;
        }
    }
    return estimate_geomean(tops, bottoms, count);
}

static void add_cell(GString *text, struct estimate figure) {
    if (isfinite(figure.value))
        g_string_append_printf(text, " %.2f", figure.value);
    if (isfinite(figure.low))
        g_string_append_printf(text, " (%.2f–%.2f)", figure.low, figure.high);
    g_string_append(text, " |");
}

static void add_details(struct scores *table, const char *title, const GArray *ratios) {
    g_string_append_printf(
        table->details, "\n## %s\n\n| | measured | against | ratio |\n| --- | --- | --- | --- |\n",
        title);
    for (guint i = 0; i < ratios->len; i++) {
        const struct scores_ratio *ratio = &g_array_index(ratios, struct scores_ratio, i);
        if (ratio->excuse) {
            g_string_append_printf(table->notes, "- %s leaves out %s: %s.\n", title, ratio->name,
                                   ratio->excuse);
            continue;
        }
        g_string_append_printf(table->details, "| %s | %.4g | %.4g |", ratio->name,
                               ratio->top.value, ratio->bottom.value);
        add_cell(table->details, estimate_ratio(&ratio->top, &ratio->bottom));
        g_string_append_c(table->details, '\n');
    }
}

static const char *verdict(struct estimate mean, double target, bool worst_holds, bool whole) {
    if (isnan(mean.value))
        return "not measured";
    if (!target)
        return "";
    if (mean.value > target || !worst_holds)
        return "missed";
    return !whole ? "met on part" : mean.high > target ? "met, not surely" : "met";
}

void scores_add_row(struct scores *table, const char *title, double target, double worst_target,
                    const GArray *ratios) {
    const char *worst_name = NULL;
    double worst = 0;
    size_t counted = 0, wanted = 0;
    for (guint i = 0; i < ratios->len; i++) {
        const struct scores_ratio *ratio = &g_array_index(ratios, struct scores_ratio, i);
        wanted += !is_held_out(ratio);
        if (ratio->excuse || is_held_out(ratio))
            continue;
        counted++;
        if (ratio->top.value / ratio->bottom.value > worst) {
            worst = ratio->top.value / ratio->bottom.value;
            worst_name = strrchr(ratio->name, '.') ? strrchr(ratio->name, '.') + 1 : ratio->name;
        }
    }
    GString *row = table->rows;
    struct estimate mean = scores_geomean(ratios, false);
    g_string_append_printf(row, "| %s |", title);
    if (target)
        g_string_append_printf(row, " ≤ %g", target);
    if (worst_target)
        g_string_append_printf(row, ", each ≤ %g", worst_target);
    g_string_append(row, " |");
    add_cell(row, mean);
    if (counted > 1)
        g_string_append_printf(row, " %.2f %s", worst, worst_name);
    g_string_append(row, " |");
    add_cell(row, scores_geomean(ratios, true));
    g_string_append_printf(
        row, " %s |\n",
        verdict(mean, target, !worst_target || worst <= worst_target, counted == wanted));
    add_details(table, title, ratios);
}
