#include "run/minheap.h"

#include "plan/hotspot.h"
#include "plan/identity.h"
#include "plan/plan.h"
#include "run/probe.h"
#include "store/verdict.h"
#include "support/words.h"

static const int64_t FIRST_TRY = 64 * MEGABYTE;
enum { PRECISION = 50 };

// What the searches for one workload share.
struct survey {
    const struct store_experiment *experiment;
    size_t workload;
    char *result, *output; // Of the first run that finished.
    const char *result_from;
    GPtrArray *failures;
};

struct search {
    size_t configuration;
    char *pairing;
    int64_t step;
    int64_t fails, works; // The minimum lies above the one and is at most the other, if not 0.
    int timeouts;
    bool timed_out_last; // At `fails`.
    bool abandoned;
};

static const char *label_of(const struct survey *survey, const struct search *search) {
    return survey->experiment->configurations[search->configuration].label;
}

static void note_failure(struct survey *survey, const struct search *search,
                         enum store_status status, int64_t bytes, const char *detail) {
    g_autofree char *size = words_size(bytes);
    words_add(survey->failures, "%s: %s at %s (%s)", label_of(survey, search),
              store_status_name(status), size, detail);
}

static void compare_result(struct survey *survey, const struct search *search,
                           struct store_run *run) {
    if (!survey->result) {
        survey->result = g_strdup(run->result);
        survey->output = g_strdup(run->output);
        survey->result_from = label_of(survey, search);
    } else if (survey->experiment->compare_results && !g_str_equal(survey->result, run->result)) {
        run->status = STORE_WRONG_RESULT;
        g_autofree char *difference = verdict_first_difference(run->output, survey->output);
        g_free(run->message);
        run->message = g_strdup_printf("its output differs from an earlier run's on %s%s; if it "
                                       "varies by design, use --no-compare",
                                       survey->result_from, difference);
    }
}

static bool try_heap(struct survey *survey, struct search *search, int64_t bytes, GError **error) {
    struct store_run run = {.workload = survey->workload, .configuration = search->configuration};
    if (!probe_heap(survey->experiment, search->pairing, bytes, &run, error))
        return false;
    if (run.status == STORE_OK)
        compare_result(survey, search, &run);
    // A collector may thrash just below its minimum. Two time-outs and no success is not that.
    search->timeouts += run.status == STORE_TIMEOUT;
    search->abandoned = run.status == STORE_CRASH || run.status == STORE_WRONG_RESULT ||
                        run.status == STORE_NOT_AS_PLANNED ||
                        (run.status == STORE_TIMEOUT && search->timeouts > 1 && !search->works);
    if (search->abandoned) {
        note_failure(survey, search, run.status, bytes, run.message);
    } else if (run.status == STORE_OK) {
        search->works = bytes;
    } else {
        search->fails = bytes;
        search->timed_out_last = run.status == STORE_TIMEOUT;
    }
    store_clear_run(&run);
    return true;
}

static bool grow(struct survey *survey, struct search *search, GError **error) {
    int64_t limit = plan_largest_search(survey->experiment);
    for (int64_t bytes = FIRST_TRY; !search->works && !search->abandoned; bytes *= 2) {
        if (bytes > limit) {
            note_failure(survey, search, STORE_OUT_OF_MEMORY, search->fails,
                         "the largest heap that is tried on this machine");
            search->abandoned = true;
        } else if (!try_heap(survey, search, bytes, error)) {
            return false;
        }
    }
    return true;
}

static int64_t tolerance(const struct search *search, int64_t bytes) {
    return MAX(search->step, bytes / PRECISION);
}

static bool bisect(struct survey *survey, struct search *search, GError **error) {
    while (!search->abandoned && search->works - search->fails > tolerance(search, search->works)) {
        int64_t middle = (search->fails + search->works) / 2 / search->step * search->step;
        if (!try_heap(survey, search, middle, error))
            return false;
    }
    if (!search->abandoned && search->timed_out_last)
        note_failure(survey, search, STORE_TIMEOUT, search->fails,
                     "a longer --timeout might find a smaller minimum");
    return true;
}

// With a minimum to beat, only the heaps below it are of interest.
static bool run_search(struct survey *survey, struct search *search, int64_t to_beat,
                       GError **error) {
    if (!to_beat)
        return grow(survey, search, error) && bisect(survey, search, error);
    int64_t bytes =
        (to_beat - tolerance(search, to_beat) + search->step - 1) / search->step * search->step;
    return bytes <= 0 || (try_heap(survey, search, bytes, error) && bisect(survey, search, error));
}

bool minheap_applies(const struct store_configuration *configuration,
                     const struct store_workload *workload) {
    return configuration->engine != STORE_MALLOC && !configuration->own_heap_bytes &&
           store_can_run(configuration, workload);
}

static bool survey_configuration(struct survey *survey, size_t index, bool each, GError **error) {
    struct store_workload *workload = &survey->experiment->workloads[survey->workload];
    const struct store_configuration *configuration = &survey->experiment->configurations[index];
    if (!minheap_applies(configuration, workload))
        return true;
    g_autofree char *pairing = identity_of_pairing(survey->experiment, workload, configuration);
    struct search search = {index, pairing,
                            .step = configuration->engine == STORE_HOTSPOT ? HOTSPOT_HEAP_STEP
                                                                           : MEGABYTE};
    if (!run_search(survey, &search, each ? 0 : workload->minimum_heap, error))
        return false;
    if (search.works && !search.abandoned) {
        workload->minimums[workload->minimum_count++] =
            (struct store_minimum){g_strdup(configuration->label), search.works};
        workload->minimum_heap = MIN(workload->minimum_heap ?: INT64_MAX, search.works);
    }
    return true;
}

bool minheap_find(const struct store_experiment *experiment, size_t index, bool each,
                  GError **error) {
    struct store_workload *workload = &experiment->workloads[index];
    workload->minimums = g_new0(struct store_minimum, experiment->configuration_count);
    g_autoptr(GPtrArray) failures = words_new();
    struct survey survey = {experiment, index, .failures = failures};
    bool searched = true;
    for (size_t c = 0; searched && c < experiment->configuration_count; c++)
        searched = survey_configuration(&survey, c, each, error);
    if (!workload->minimum_heap && failures->len == 0)
        words_add(failures, "none of the collectors has a minimum heap for it");
    g_free(workload->failure);
    workload->failure = g_strjoinv("\n", (char **)failures->pdata);
    g_free(survey.result);
    g_free(survey.output);
    return searched;
}
