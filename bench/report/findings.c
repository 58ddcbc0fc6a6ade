#include "report/findings.h"

#include "draw/phrase.h"
#include "draw/quote.h"
#include "report/ranking.h"
#include "report/reversals.h"
#include "report/warmth.h"

#include <math.h>
#include <stdio.h>

void findings_add(GArray *findings, const char *topic, const char *text) {
    if (*text)
        g_array_append_val(findings, ((struct finding){topic, text + (*text == ' ')}));
}

void findings_print(const GArray *findings) {
    enum { INDENT = 16, WIDTH = 100 };
    ARRAY_EACH(const struct finding, finding, findings) {
        g_autoptr(GString) text = g_string_new(NULL);
        quote_plain(text, finding->text);
        g_auto(GStrv) words = g_strsplit(text->str, " ", -1);
        long column = printf("%-*s", INDENT - 1, finding->topic);
        for (char **word = words; *word; word++) {
            long length = g_utf8_strlen(*word, -1) + 1;
            if (column + length > WIDTH && column >= INDENT)
                column = printf("\n%*s", INDENT - 1, "") - 1;
            printf(" %s", *word);
            column += length;
        }
        putchar('\n');
    }
}

static const char *label_of(const struct analysis *analysis, const struct standing *standing) {
    return analysis->looks[standing->configuration].label;
}

static const char *with_ratio(const struct analysis *analysis, const struct standing *standing) {
    return phrase("%s (%s×)", label_of(analysis, standing),
                  phrase_number(standing->over_best.value));
}

static const char *describe_rivals(const struct analysis *analysis, const struct ranking *ranking) {
    g_autoptr(GPtrArray) close = g_ptr_array_new();
    g_autoptr(GPtrArray) behind = g_ptr_array_new();
    bool has_intervals = true;
    for (guint i = 1; i < ranking->order->len; i++) {
        const struct standing *standing = ranking->order->pdata[i];
        bool known = !isnan(standing->over_best.low);
        has_intervals &= known;
        g_ptr_array_add(known && !estimate_is_significant(standing->over_best) ? close : behind,
                        (void *)with_ratio(analysis, standing));
    }
    const char *ties = close->len ? phrase(" Too close to call: %s.", phrase_list(close, 4)) : "";
    const char *lead = has_intervals ? "Clearly behind" : "Behind";
    if (behind->len > 4)
        return phrase("%s %s: %u others, from %s to %s.", ties, lead, behind->len,
                      (char *)behind->pdata[0], (char *)behind->pdata[behind->len - 1]);
    return behind->len ? phrase("%s %s: %s.", ties, lead, phrase_list(behind, 4)) : ties;
}

static const char *describe_winner(const struct analysis *analysis, enum metric metric,
                                   const char *feat) {
    struct ranking ranking = ranking_make(analysis, metric, NULL);
    g_autoptr(GPtrArray) never = g_ptr_array_new();
    g_autoptr(GPtrArray) seldom = g_ptr_array_new();
    for (size_t c = 0; c < analysis->configurations; c++)
        if (ranking.standings[c].is_zero || ranking.standings[c].is_partly_zero)
            g_ptr_array_add(ranking.standings[c].is_zero ? never : seldom,
                            (void *)analysis->looks[c].label);
    const char *text = never->len ? phrase(" %s never paused.", phrase_list(never, 4)) : "";
    if (seldom->len > 0)
        text = phrase("%s %s paused in too few cases to be ranked.", text, phrase_list(seldom, 4));
    if (ranking.order->len > 0) {
        const struct standing *best = ranking.order->pdata[0];
        const char *amount =
            phrase("%s %s", phrase_number(best->mean.value), metric_names[metric].unit);
        if (ranking.scenarios->len < ranking.finished)
            amount = phrase("%s, over the %u of %zu cases in which all paused", amount,
                            ranking.scenarios->len, ranking.finished);
        if (ranking.order->len == 1)
            text = phrase("%s %s on %s: %s.", text, metric_names[metric].title,
                          label_of(analysis, best), amount);
        else
            text =
                phrase("%s %s%s %s: %s.%s", text, *text ? "Of the rest, " : "",
                       label_of(analysis, best), feat, amount, describe_rivals(analysis, &ranking));
    }
    ranking_clear(&ranking);
    return text;
}

static const char *describe_left_out(const struct analysis *analysis) {
    struct ranking ranking = ranking_make(analysis, METRIC_WALL, NULL);
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new();
    g_autoptr(GPtrArray) configurations = g_ptr_array_new();
    for (size_t w = 0; w < analysis->experiment->workload_count; w++) {
        const struct scenario *own = analysis_scenarios_of(analysis, w);
        g_autoptr(GPtrArray) heaps = g_ptr_array_new();
        for (size_t h = 0; h < own->workload->heap_count; h++)
            if (!g_ptr_array_find(ranking.scenarios, &own[h], NULL))
                g_ptr_array_add(heaps, own[h].heap->label);
        if (heaps->len == own->workload->heap_count)
            g_ptr_array_add(scenarios, own->workload->name);
        else if (heaps->len > 0)
            g_ptr_array_add(scenarios, (void *)phrase("%s (at %s)", own->workload->name,
                                                      phrase_list(heaps, 4)));
    }
    g_autoptr(GPtrArray) apart = g_ptr_array_new();
    for (size_t c = 0; c < analysis->configurations; c++)
        if (isnan(ranking.standings[c].mean.value))
            g_ptr_array_add(analysis_has_own_heap(analysis, c) ? apart : configurations,
                            (void *)analysis->looks[c].label);
    const char *text = "";
    if (scenarios->len > 0 && ranking.order->len > 0)
        text = phrase(" The means leave out %s, which not all collectors finished.",
                      phrase_list(scenarios, 8));
    if (configurations->len > 0 && ranking.order->len > 0)
        text =
            phrase("%s %s finished too little to be ranked.", text, phrase_list(configurations, 5));
    if (apart->len > 0)
        text =
            phrase("%s Not ranked, for having a heap of its own: %s.", text, phrase_list(apart, 5));
    ranking_clear(&ranking);
    return text;
}

static const char *describe_failures(const struct store_experiment *experiment) {
    size_t planned = store_planned_runs(experiment);
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    for (enum store_status status = STORE_CRASH; status <= STORE_NOT_AS_PLANNED; status++) {
        size_t count = store_count_runs(experiment, status);
        if (count)
            g_ptr_array_add(kinds, (void *)phrase("%s (%zu)", store_status_name(status), count));
    }
    const char *text = "";
    if (planned > experiment->run_count)
        text = phrase(" The experiment is unfinished: %zu of its %zu runs are done.",
                      experiment->run_count, planned);
    if (kinds->len > 0)
        text = phrase("%s %zu of %zu runs failed: %s.", text,
                      experiment->run_count - store_count_runs(experiment, STORE_OK),
                      experiment->run_count, phrase_list(kinds, 4));
    return text;
}

static const char *describe_stalls(const struct analysis *analysis) {
    g_autoptr(GPtrArray) stalled = g_ptr_array_new();
    for (size_t c = 0; c < analysis->configurations; c++) {
        double most = 0;
        ARRAY_EACH(struct scenario, scenario, analysis->scenarios)
            most = fmax(most, scenario->cells[c].figures[METRIC_TOTAL_STALL].value);
        if (most > 0)
            g_ptr_array_add(stalled, (void *)phrase("%s (up to %s ms in a run)",
                                                    analysis->looks[c].label, phrase_number(most)));
    }
    return stalled->len ? phrase("HotSpot's allocation stalls do not count as pauses. They held up "
                                 "threads on %s.",
                                 phrase_list(stalled, 4))
                        : "";
}

static const char *describe_peers(const struct store_experiment *experiment) {
    g_autoptr(GPtrArray) peers = g_ptr_array_new();
    bool has_ours = false;
    for (size_t c = 0; c < experiment->configuration_count; c++) {
        const struct store_configuration *configuration = &experiment->configurations[c];
        has_ours |= configuration->engine == STORE_GCLAB;
        if (configuration->engine == STORE_HOTSPOT &&
            !g_ptr_array_find_with_equal_func(peers, configuration->description, g_str_equal, NULL))
            g_ptr_array_add(peers, configuration->description);
    }
    return peers->len
               ? phrase("The hotspot: collectors ran on %s.%s", phrase_list(peers, 3),
                        has_ours ? " Times compare the two VMs as well as their collectors." : "")
               : "";
}

// ZGC maps its heap at three addresses until it is generational, by default from JDK 23.
static const char *describe_mappings(const struct store_experiment *experiment) {
    for (size_t c = 0; c < experiment->configuration_count; c++) {
        const struct store_configuration *configuration = &experiment->configurations[c];
        const char **options = (const char **)configuration->options;
        int version;
        if (sscanf(configuration->description, "HotSpot %d", &version) == 1 && version < 23 &&
            g_strv_contains(options, "-XX:+UseZGC") &&
            !g_strv_contains(options, "-XX:+ZGenerational"))
            return " This ZGC maps its heap three times, and its peak RSS counts each mapping.";
    }
    return "";
}

GArray *findings_of(const struct analysis *analysis) {
    static const struct {
        const char *topic;
        enum metric metric;
        const char *feat;
    } contests[] = {
        {"Throughput", METRIC_WALL, "is fastest"},
        {"CPU time", METRIC_CPU, "uses least"},
        {"Longest pause", METRIC_MAX_PAUSE, "keeps it shortest"},
        {"Total pause", METRIC_TOTAL_PAUSE, "pauses least"},
        {"Latency", METRIC_LATENCY_P99, "has the lowest p99 request latency"},
        {"Memory", METRIC_PEAK_RSS, "has the lowest peak RSS"},
    };
    const struct store_experiment *experiment = analysis->experiment;
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    for (size_t i = 0; i < G_N_ELEMENTS(contests); i++)
        findings_add(findings, contests[i].topic,
                     describe_winner(analysis, contests[i].metric, contests[i].feat));
    const char *reversals = "";
    for (size_t i = 0; i < G_N_ELEMENTS(contests); i++)
        if (contests[i].metric != METRIC_PEAK_RSS)
            reversals = phrase("%s%s", reversals, reversals_describe(analysis, contests[i].metric));
    findings_add(findings, "Heap size", reversals);
    findings_add(findings, "Compiling", warmth_describe_compiling(analysis));
    findings_add(findings, "Not warm", warmth_describe_lack(analysis));
    findings_add(findings, "Stalls", describe_stalls(analysis));
    findings_add(findings, "Left out",
                 phrase("%s%s", describe_failures(experiment), describe_left_out(analysis)));
    findings_add(findings, "Peers",
                 phrase("%s%s", describe_peers(experiment), describe_mappings(experiment)));
    if (experiment->invocations == 1)
        findings_add(
            findings, "Caution",
            "One invocation gives no intervals, so any of these differences may be noise.");
    return findings;
}
