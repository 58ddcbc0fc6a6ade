#include "report/log_summary.h"

#include "draw/phrase.h"

enum { MOST_KINDS = 12 };

const enum metric log_summary_metrics[] = {
    METRIC_WALL,           METRIC_PAUSES,    METRIC_TOTAL_PAUSE, METRIC_PAUSE_SHARE,
    METRIC_PAUSE_P50,      METRIC_PAUSE_P90, METRIC_PAUSE_P99,   METRIC_PAUSE_P999,
    METRIC_PAUSE_P9999,    METRIC_MAX_PAUSE, METRIC_MMU_10MS,    METRIC_MMU_100MS,
    METRIC_MMU_1S,         METRIC_STALLS,    METRIC_TOTAL_STALL, METRIC_MUTATOR_GC,
    METRIC_CONCURRENT_CPU, METRIC_ALLOCATED, METRIC_METADATA,    METRIC_COUNT};

static void count_kinds(GArray *kinds, const struct timeline *run) {
    ARRAY_EACH(const struct span, pause, run->pauses) {
        guint i = 0;
        while (i < MIN(kinds->len, MOST_KINDS) &&
               g_array_index(kinds, struct pause_kind, i).name != pause->name)
            i++;
        if (i == kinds->len)
            g_array_append_val(
                kinds, ((struct pause_kind){.name = i < MOST_KINDS ? pause->name : "other"}));
        struct pause_kind *kind = &g_array_index(kinds, struct pause_kind, i);
        kind->count++;
        kind->sum += pause->duration;
        kind->total += timeline_is_stall(pause) && i < MOST_KINDS ? 0 : pause->duration;
        kind->longest = MAX(kind->longest, pause->duration);
    }
    const char *stall = names_word("Stall");
    ARRAY_EACH(struct pause_kind, kind, kinds)
        kind->total += kind->name == stall ? timeline_paused(run, stall) : 0;
}

static void list_warnings(struct log_summary *summary) {
    const GPtrArray *runs = summary->set->runs;
    struct losses all = {0};
    size_t events = 0;
    long first_id = 0;
    for (guint i = 0; i < runs->len; i++) {
        const struct timeline *run = runs->pdata[i];
        events += timeline_event_count(run);
        all.collections += run->losses.collections;
        all.messages += run->losses.messages;
        all.events += run->losses.events;
        all.files += run->losses.files;
        all.seconds += run->losses.seconds;
        all.lacks_start |= run->losses.lacks_start;
        all.is_cut |= run->losses.is_cut;
        first_id = run->losses.lacks_start ? run->first_id : first_id;
    }
    const struct {
        bool applies;
        const char *text;
    } warnings[] = {
        {summary->kinds->len == 0 && events > 0,
         "has collections but none of their pauses; log them with -Xlog:gc*."},
        {summary->kinds->len == 0 && events == 0, "is a GC log, but no collection ends in it."},
        {all.lacks_start,
         phrase("is missing the start of its run%s; give all the files of its rotation.",
                first_id > 0 ? phrase(", before GC(%ld)", first_id) : "")},
        {all.files > 0,
         phrase("has a gap where files of its rotation are missing%s.",
                all.seconds > 0 ? phrase("; the figures leave out those %.3f s", all.seconds)
                                : "")},
        {all.collections > 0,
         phrase("is missing %ld of its collections, going by their numbers; counts and totals "
                "leave them out.",
                all.collections)},
        {all.messages > 0,
         phrase("is missing %ld messages that the VM dropped; log without -Xlog:async, or with a "
                "larger -XX:AsyncLogBufferSize.",
                all.messages)},
        {all.events > 0,
         phrase("is missing %ld of its events, whose lines are not valid JSON.", all.events)},
        {all.is_cut, "is missing its end: the gzipped file is cut off."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(warnings); i++)
        if (warnings[i].applies)
            g_ptr_array_add(summary->warnings,
                            g_strconcat(summary->look.label, " ", warnings[i].text, NULL));
}

void log_summary_measure(GArray *summaries) {
    ARRAY_EACH(struct log_summary, summary, summaries) {
        const GPtrArray *runs = summary->set->runs;
        sample_timelines(&summary->sample, (struct timeline **)runs->pdata, runs->len);
        for (guint i = 0; i < runs->len; i++)
            count_kinds(summary->kinds, runs->pdata[i]);
        list_warnings(summary);
    }
}

static void clear_summary(void *summary) {
    g_array_unref(((struct log_summary *)summary)->kinds);
    g_ptr_array_unref(((struct log_summary *)summary)->warnings);
}

// The length of the folders that all the logs' names begin with.
static size_t shared_folders(const GPtrArray *sets) {
    const char *first = ((const struct log_set *)sets->pdata[0])->name;
    size_t shared = 0;
    for (size_t length = 1; first[length - 1]; length++) {
        for (guint i = 1; i < sets->len; i++)
            if (((const struct log_set *)sets->pdata[i])->name[length - 1] != first[length - 1])
                return shared;
        shared = first[length - 1] == '/' ? length : shared;
    }
    return shared;
}

// Two logs of one collector are there to be told apart, so only the first has its colour.
GArray *log_summary_list(const GPtrArray *sets) {
    GArray *summaries = g_array_new(FALSE, FALSE, sizeof(struct log_summary));
    g_array_set_clear_func(summaries, clear_summary);
    g_autoptr(GPtrArray) collectors = g_ptr_array_new();
    g_autofree struct look *looks = g_new0(struct look, sets->len);
    size_t shared = shared_folders(sets);
    for (guint i = 0; i < sets->len; i++) {
        struct log_summary summary = {sets->pdata[i],
                                      .kinds = g_array_new(FALSE, FALSE, sizeof(struct pause_kind)),
                                      .warnings = g_ptr_array_new_with_free_func(g_free)};
        for (guint run = 0; !summary.collector && run < summary.set->runs->len; run++)
            summary.collector = ((const struct timeline *)summary.set->runs->pdata[run])->collector;
        bool taken = g_ptr_array_find(collectors, summary.collector, NULL);
        g_ptr_array_add(collectors, taken ? NULL : (void *)summary.collector);
        looks[i].label = summary.set->name + shared;
        g_array_append_val(summaries, summary);
    }
    look_assign(looks, (const char **)collectors->pdata, sets->len);
    for (guint i = 0; i < sets->len; i++)
        g_array_index(summaries, struct log_summary, i).look = looks[i];
    return summaries;
}
