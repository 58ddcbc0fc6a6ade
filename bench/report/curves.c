#include "report/curves.h"

#include "draw/phrase.h"
#include "report/sample.h"

#include <math.h>

struct figure *curves_figure(enum curve curve, const char *basis) {
    static const struct figure_text texts[] = {
        [CURVE_PAUSES] = {"percentiles", "pause-percentiles", "Pause percentiles", "Percentile",
                          "Pause (ms)",
                          .caption = "Lower is better. A curve ends at the longest pause."},
        [CURVE_LATENCY] = {"percentiles", "latency-percentiles", "Request latency", "Percentile",
                           "Latency (ms)",
                           .caption = "Counted from when a request was due, so that waiting behind "
                                      "a pause shows. Lower is better."},
        [CURVE_MMU] = {"utilization", "mmu", "Minimum mutator utilization", "Window", "MMU (%)",
                       .columns = "window (ms); MMU (%); the ends of its 95% interval",
                       .caption = "The least share of any window of that length that the program "
                                  "gets. A curve leaves zero at the longest pause; higher and "
                                  "further left is better."},
        [CURVE_BMU] = {"utilization", "bmu", "Bounded mutator utilization", "Window", "BMU (%)",
                       .columns = "window (ms); BMU (%); the ends of its 95% interval",
                       .caption = "The least MMU of all windows of that length or longer."},
    };
    struct figure_text text = texts[curve];
    text.caption = phrase("%s %s", text.caption, basis);
    return figure_new(text);
}

// Past the maximum, a curve would only claim percentiles that so few values cannot show.
static void add_percentiles(struct figure *figure, const struct estimate *curve) {
    double most = curve[SAMPLE_PERCENTILES - 1].value;
    for (int i = 0; i < SAMPLE_PERCENTILES; i++) {
        figure_point(figure, 100 * sample_share(i), curve[i]);
        if (curve[i].value >= most && sample_share(i) >= 0.5)
            break;
    }
}

// From just before the curve leaves zero, to the longest window that every invocation had.
static void add_utilization(struct figure *figure, const struct estimate *curve, double longest) {
    int first = longest > 0 ? 0 : UTILIZATION_10MS;
    while (first + 2 < UTILIZATION_WINDOWS && curve[first + 2].value == 0)
        first++;
    for (int i = first; i < UTILIZATION_WINDOWS && curve[i].count == curve->count; i++)
        figure_point(figure, 1e3 * utilization_window(i), curve[i]);
}

void curves_add(struct figure *figure, enum curve curve, const struct look *look,
                const struct estimate *figures) {
    static const int starts[] = {[CURVE_PAUSES] = SAMPLE_PAUSE_CURVE,
                                 [CURVE_LATENCY] = SAMPLE_LATENCY_CURVE,
                                 [CURVE_MMU] = SAMPLE_MMU_CURVE,
                                 [CURVE_BMU] = SAMPLE_BMU_CURVE};
    figure_layer(figure, look, NULL);
    if (curve == CURVE_PAUSES || curve == CURVE_LATENCY)
        add_percentiles(figure, &figures[starts[curve]]);
    else
        add_utilization(figure, &figures[starts[curve]], figures[METRIC_MAX_PAUSE].value);
}
