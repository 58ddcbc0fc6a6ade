#include "report/sweeps.h"

#include "draw/phrase.h"
#include "report/comparisons.h"

#include <math.h>
#include <string.h>

// Adds a text unless it is there already, and returns its index.
static guint index_among(GPtrArray *texts, const char *text) {
    guint index = texts->len;
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &index))
        g_ptr_array_add(texts, (void *)text);
    return index;
}

GPtrArray *sweeps_options(const struct analysis *analysis) {
    GPtrArray *options = g_ptr_array_new();
    for (size_t c = 0; c < analysis->configurations; c++) {
        const struct store_configuration *configuration = &analysis->experiment->configurations[c];
        for (size_t i = 0; i < configuration->setting_count; i++)
            index_among(options, configuration->settings[i].name);
    }
    return options;
}

// Configurations that differ in nothing but the option lie on one line.
struct sweep {
    GPtrArray *lines, *collectors, *values;
    guint *line_of, *value_of; // By configuration; the line is G_MAXUINT if it lacks the option.
};

static void place_in_sweep(struct sweep *sweep, const struct store_configuration *configuration,
                           size_t c, const char *option) {
    const char *line = configuration->collector, *value = NULL;
    for (size_t i = 0; i < configuration->setting_count; i++) {
        const struct store_setting *setting = &configuration->settings[i];
        if (g_str_equal(setting->name, option))
            value = setting->value;
        else
            line = phrase("%s %s=%s", line, setting->name, setting->value);
    }
    sweep->line_of[c] = value ? index_among(sweep->lines, line) : G_MAXUINT;
    sweep->value_of[c] = value ? index_among(sweep->values, value) : 0;
    if (sweep->collectors->len < sweep->lines->len)
        g_ptr_array_add(sweep->collectors, configuration->collector);
}

static struct sweep sweep_new(const struct analysis *analysis, const char *option) {
    size_t count = analysis->configurations;
    struct sweep sweep = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                          g_new(guint, count), g_new(guint, count)};
    for (size_t c = 0; c < count; c++)
        place_in_sweep(&sweep, &analysis->experiment->configurations[c], c, option);
    return sweep;
}

static void sweep_clear(struct sweep *sweep) {
    g_ptr_array_unref(sweep->lines);
    g_ptr_array_unref(sweep->collectors);
    g_ptr_array_unref(sweep->values);
    g_free(sweep->line_of);
    g_free(sweep->value_of);
}
#define SWEEP __attribute__((cleanup(sweep_clear))) struct sweep

// "8m" and "0.5" are numbers. Anything else gives NAN.
static double number_in(const char *value) {
    static const char units[] = "kmg";
    if (!g_regex_match_simple("^[0-9]+(\\.[0-9]+)?[kmg]?$", value, G_REGEX_RAW | G_REGEX_CASELESS,
                              0))
        return NAN;
    char *unit;
    double number = g_ascii_strtod(value, &unit);
    return *unit ? ldexp(number, 10 * (int)(strchr(units, g_ascii_tolower(*unit)) - units + 1))
                 : number;
}

// A configuration's place on the x axis.
struct stop {
    double x;
    size_t configuration;
};

static int compare_stops(const void *left, const void *right) {
    const struct stop *a = left, *b = right;
    return a->x != b->x
               ? (a->x > b->x) - (a->x < b->x)
               : (a->configuration > b->configuration) - (a->configuration < b->configuration);
}

// Puts the configurations that have the option in order along the axis, and names its places.
static GArray *lay_out(struct figure *figure, const struct sweep *sweep, size_t count) {
    bool is_numeric = true;
    for (guint i = 0; i < sweep->values->len; i++)
        is_numeric &= isfinite(number_in(sweep->values->pdata[i]));
    GArray *stops = g_array_new(false, false, sizeof(struct stop));
    for (size_t c = 0; c < count; c++) {
        guint value = sweep->value_of[c];
        struct stop stop = {is_numeric ? number_in(sweep->values->pdata[value]) : value + 1, c};
        if (sweep->line_of[c] != G_MAXUINT)
            g_array_append_val(stops, stop);
    }
    g_array_sort(stops, compare_stops);
    double named = NAN;
    ARRAY_EACH(const struct stop, stop, stops) {
        if (stop->x != named)
            figure_category(figure, sweep->values->pdata[sweep->value_of[stop->configuration]],
                            stop->x, is_numeric);
        named = stop->x;
    }
    return stops;
}

struct figure *sweeps_figure(const struct analysis *analysis, const GPtrArray *typical,
                             const char *option, enum metric metric) {
    size_t count = analysis->configurations;
    SWEEP sweep = sweep_new(analysis, option);
    const GPtrArray *lines = sweep.lines;
    g_autofree struct look *looks = g_new0(struct look, lines->len);
    for (guint line = 0; line < lines->len; line++)
        looks[line].label = lines->pdata[line];
    look_assign(looks, (const char **)sweep.collectors->pdata, lines->len);

    const char *title = metric_names[metric].title;
    struct figure *figure = figure_new((struct figure_text){
        "sweep", phrase("sweep %s %s", option, title), phrase("%s, against %s", title, option),
        option, comparisons_label(analysis, metric), .caption = comparisons_basis(analysis)});
    g_autoptr(GArray) stops = lay_out(figure, &sweep, count);
    for (guint i = 0; i < typical->len; i++) {
        const struct scenario *scenario = typical->pdata[i];
        figure_panel(figure, analysis_title(scenario));
        for (guint line = 0; line < lines->len; line++) {
            figure_layer(figure, &looks[line], NULL);
            ARRAY_EACH(const struct stop, stop, stops)
                if (sweep.line_of[stop->configuration] == line)
                    figure_point(figure, stop->x,
                                 scenario->cells[stop->configuration].figures[metric]);
        }
    }
    return figure;
}

// ---- Request rates

// A rate counts only if all the lower ones keep the bound too. A run that failed keeps none.
static double highest_rate(const struct sweep *sweep, const struct scenario *scenario, size_t count,
                           guint line, double bound_ms) {
    double first_missed = INFINITY, highest = NAN;
    for (size_t c = 0; c < count; c++) {
        bool keeps = scenario->cells[c].figures[METRIC_LATENCY_P999].value < bound_ms;
        if (sweep->line_of[c] == line && !keeps)
            first_missed = fmin(first_missed, number_in(sweep->values->pdata[sweep->value_of[c]]));
    }
    for (size_t c = 0; c < count; c++) {
        double rate = number_in(sweep->values->pdata[sweep->value_of[c]]);
        if (sweep->line_of[c] == line && rate < first_missed)
            highest = fmax(highest, rate);
    }
    return highest;
}

struct table *sweeps_highest_rates(const struct analysis *analysis, const GPtrArray *typical) {
    static const double bounds_ms[] = {1, 10, 100};
    SWEEP sweep = sweep_new(analysis, SWEEPS_RATE_OPTION);
    struct table *table = table_new(2);
    table_add_texts(table, (const char *[]){"Highest request rate", "Collector", NULL});
    for (size_t b = 0; b < G_N_ELEMENTS(bounds_ms); b++)
        table_add(table, (struct table_cell){phrase("p99.9 under %g ms", bounds_ms[b]),
                                             .detail = "a second"});
    for (guint i = 0; i < typical->len; i++) {
        for (guint line = 0; line < sweep.lines->len; line++) {
            table_row(table);
            table_add_text(table, analysis_title(typical->pdata[i]));
            table_add_text(table, sweep.lines->pdata[line]);
            for (size_t b = 0; b < G_N_ELEMENTS(bounds_ms); b++)
                table_add_text(table, phrase_number(highest_rate(&sweep, typical->pdata[i],
                                                                 analysis->configurations, line,
                                                                 bounds_ms[b])));
        }
    }
    return table;
}
