#include "speed/scores.h"

#include "draw/phrase.h"

#include <math.h>
#include <string.h>

#define RATIO(ratios, index) (&g_array_index(ratios, struct scores_ratio, index))

struct scores scores_new(void) {
    return (struct scores){
        g_string_new(
            "| figure | target | measured (95% interval) | by heap | worst | held out | verdict |\n"
            "| --- | --- | --- | --- | --- | --- | --- |\n"),
        g_string_new(NULL), g_string_new(NULL)};
}

void scores_clear(struct scores *table) {
    g_string_free(table->rows, true);
    g_string_free(table->notes, true);
    g_string_free(table->details, true);
}

void scores_add_note(struct scores *table, const char *text) {
    const char *line = phrase("- %s\n", text);
    if (!strstr(table->notes->str, line))
        g_string_append(table->notes, line);
}

static bool is_held_out(const struct scores_ratio *ratio) {
    return strstr(ratio->name, "held-out");
}

static const char *title_of(const struct scores_ratio *ratio) {
    return ratio->heap ? phrase("%s at %s", ratio->name, ratio->heap) : ratio->name;
}

// ---- Means

static GPtrArray *heaps_of(const GArray *ratios) {
    GPtrArray *heaps = g_ptr_array_new();
    for (guint i = 0; i < ratios->len; i++) {
        const char *heap = RATIO(ratios, i)->heap ?: "";
        if (!g_ptr_array_find_with_equal_func(heaps, heap, g_str_equal, NULL))
            g_ptr_array_add(heaps, (void *)heap);
    }
    return heaps;
}

static struct estimate mean_at(const GArray *ratios, const char *heap, bool held_out) {
    g_autofree const struct estimate **tops = g_new(const struct estimate *, ratios->len);
    g_autofree const struct estimate **bottoms = g_new(const struct estimate *, ratios->len);
    size_t count = 0;
    for (guint i = 0; i < ratios->len; i++) {
        const struct scores_ratio *ratio = RATIO(ratios, i);
        if (!ratio->excuse && is_held_out(ratio) == held_out &&
            g_str_equal(ratio->heap ?: "", heap)) {
            tops[count] = &ratio->top;
            bottoms[count++] = &ratio->bottom;
        }
    }
    return estimate_geomean(tops, bottoms, count);
}

static struct estimate worst_mean(const GArray *ratios, bool held_out) {
    g_autoptr(GPtrArray) heaps = heaps_of(ratios);
    struct estimate worst = estimate_point(NAN);
    for (guint i = 0; i < heaps->len; i++) {
        struct estimate mean = mean_at(ratios, heaps->pdata[i], held_out);
        if (isnan(worst.value) || mean.value > worst.value)
            worst = mean;
    }
    return worst;
}

struct estimate scores_quoted(const GArray *ratios) {
    return worst_mean(ratios, false);
}

// ---- Rows

static void add_cell(GString *text, struct estimate figure) {
    if (isfinite(figure.value))
        g_string_append_printf(text, " %.2f", figure.value);
    if (isfinite(figure.low))
        g_string_append_printf(text, " (%.2f–%.2f)", figure.low, figure.high);
    g_string_append(text, " |");
}

static void add_heaps_cell(GString *text, const GArray *ratios) {
    g_autoptr(GPtrArray) heaps = heaps_of(ratios);
    for (guint i = 0; heaps->len > 1 && i < heaps->len; i++) {
        double mean = mean_at(ratios, heaps->pdata[i], false).value;
        g_string_append_printf(text, "%s %s: %s", i ? "," : "", (char *)heaps->pdata[i],
                               isnan(mean) ? "none" : phrase("%.2f", mean));
    }
    g_string_append(text, " |");
}

static void add_details(struct scores *table, const char *title, const GArray *ratios) {
    g_string_append_printf(
        table->details, "\n## %s\n\n| | measured | against | ratio |\n| --- | --- | --- | --- |\n",
        title);
    for (guint i = 0; i < ratios->len; i++) {
        const struct scores_ratio *ratio = RATIO(ratios, i);
        if (ratio->excuse) {
            scores_add_note(table, phrase("Left out: %s, as %s.", title_of(ratio), ratio->excuse));
            g_string_append_printf(table->details, "| %s | | | %s |\n", title_of(ratio),
                                   ratio->excuse);
            continue;
        }
        g_string_append_printf(table->details, "| %s | %.4g | %.4g |", title_of(ratio),
                               ratio->top.value, ratio->bottom.value);
        add_cell(table->details, estimate_ratio(&ratio->top, &ratio->bottom));
        g_string_append_c(table->details, '\n');
    }
}

static const char *verdict(struct estimate mean, double target, bool worst_is_met, bool whole) {
    if (isnan(mean.value))
        return "not measured";
    if (!target)
        return "";
    if (mean.value > target || !worst_is_met)
        return worst_is_met && mean.low <= target ? "missed, not surely" : "missed";
    return !whole ? "met on part" : mean.high > target ? "met, not surely" : "met";
}

void scores_add_row(struct scores *table, const char *title, double target, double worst_target,
                    const GArray *ratios) {
    const char *worst_name = NULL;
    double worst = 0;
    size_t counted = 0, wanted = 0;
    for (guint i = 0; i < ratios->len; i++) {
        const struct scores_ratio *ratio = RATIO(ratios, i);
        wanted += !is_held_out(ratio);
        if (ratio->excuse || is_held_out(ratio))
            continue;
        counted++;
        if (ratio->top.value / ratio->bottom.value > worst) {
            worst = ratio->top.value / ratio->bottom.value;
            const char *dot = strrchr(ratio->name, '.');
            worst_name = title_of(ratio) + (dot ? dot + 1 - ratio->name : 0);
        }
    }
    GString *row = table->rows;
    struct estimate mean = scores_quoted(ratios);
    g_string_append_printf(row, "| %s |", title);
    if (target)
        g_string_append_printf(row, " ≤ %g", target);
    if (worst_target)
        g_string_append_printf(row, ", each ≤ %g", worst_target);
    g_string_append(row, " |");
    add_cell(row, mean);
    add_heaps_cell(row, ratios);
    if (counted > 1)
        g_string_append_printf(row, " %.2f %s", worst, worst_name);
    g_string_append(row, " |");
    add_cell(row, worst_mean(ratios, true));
    g_string_append_printf(
        row, " %s |\n",
        verdict(mean, target, !worst_target || worst <= worst_target, counted == wanted));
    add_details(table, title, ratios);
}
