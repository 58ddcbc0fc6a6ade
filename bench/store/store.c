#include "store/store.h"

#include "store/format.h"
#include "store/verdict.h"
#include "support/error.h"
#include "support/files.h"
#include "support/words.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 16 << 20, MOST_RUNS = 10 * 1000 * 1000 };

static char *plan_path(const char *directory) {
    return g_build_filename(directory, "experiment.json", NULL);
}

// Each job has a folder of its own, so that a cluster can hand it back whole.
static size_t job_of(const struct store_experiment *experiment, const struct store_run *run) {
    return run->invocation * experiment->workload_count + run->workload + 1;
}

static char *run_stem(const struct store_experiment *experiment, const struct store_run *run,
                      bool inspection) {
    size_t job = job_of(experiment, run);
    return inspection ? g_strdup_printf("runs/%zu/%zu-inspection", job, run->configuration)
                      : g_strdup_printf("runs/%zu/%zu-%zu", job, run->configuration, run->heap);
}

static char *run_path(const struct store_experiment *experiment, const struct store_run *run,
                      bool inspection) {
    g_autofree char *stem = run_stem(experiment, run, inspection);
    return g_strdup_printf("%s/%s.json", experiment->directory, stem);
}

// Relative to the experiment.
static char *trace_name(const struct store_experiment *experiment, const struct store_run *run,
                        bool inspection) {
    bool is_log = experiment->configurations[run->configuration].engine == STORE_HOTSPOT;
    g_autofree char *stem = run_stem(experiment, run, inspection);
    return g_strconcat(stem, is_log ? ".log.gz" : ".jsonl.gz", NULL);
}

struct store_run store_job_start(const struct store_experiment *experiment, size_t job) {
    return (struct store_run){.workload = (job - 1) % experiment->workload_count,
                              .invocation = (job - 1) / experiment->workload_count};
}

char *store_job_folder(const struct store_experiment *experiment, size_t job) {
    return g_strdup_printf("%s/runs/%zu", experiment->directory, job);
}

bool store_can_run(const struct store_configuration *configuration,
                   const struct store_workload *workload) {
    if (configuration->engine == STORE_GCLAB)
        return true;
    if (configuration->engine == STORE_HOTSPOT)
        return !workload->native;
    return g_strv_contains((const char **)workload->peers, configuration->collector);
}

char *store_native_program(const struct store_workload *workload,
                           const struct store_configuration *configuration) {
    const char *peer = configuration->engine == STORE_GCLAB ? NULL : configuration->collector;
    return g_strjoin("-", workload->arguments[0], peer, NULL);
}

bool store_is_planned(const struct store_workload *workload,
                      const struct store_configuration *configuration, size_t heap) {
    return store_can_run(configuration, workload) &&
           (configuration->own_heap_bytes ? heap == 0 : workload->heaps[heap].bytes > 0);
}

struct store_heap store_heap_of(const struct store_workload *workload,
                                const struct store_configuration *configuration, size_t heap) {
    int64_t own = configuration->own_heap_bytes;
    if (own)
        return (struct store_heap){words_size(own), .bytes = own};
    struct store_heap shared = workload->heaps[heap];
    shared.label = g_strdup(shared.label);
    return shared;
}

bool store_find_configuration(const struct store_experiment *experiment, const char *label,
                              size_t *index, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (*index = 0; *index < experiment->configuration_count; ++*index) {
        const char *own = experiment->configurations[*index].label;
        if (g_str_equal(own, label))
            return true;
        g_string_append_printf(known, "%s'%s'", *index ? ", " : "", own);
    }
    return error_set(error, "there is no configuration '%s': choose from %s", label, known->str);
}

size_t store_planned_runs(const struct store_experiment *experiment) {
    size_t count = 0;
    for (size_t w = 0; w < experiment->workload_count; w++)
        for (size_t c = 0; c < experiment->configuration_count; c++)
            for (size_t h = 0; h < experiment->workloads[w].heap_count; h++)
                count +=
                    store_is_planned(&experiment->workloads[w], &experiment->configurations[c], h);
    return count * experiment->invocations;
}

size_t store_count_runs(const struct store_experiment *experiment, enum store_status status) {
    size_t count = 0;
    for (size_t i = 0; i < experiment->run_count; i++)
        count += experiment->runs[i].status == status;
    return count;
}

// Every file carries the digest of its plan, so that one from another experiment is noticed.
static char *plan_digest(const struct store_experiment *experiment) {
    g_autoptr(GString) text = g_string_new(experiment->settings);
    g_string_append(text, experiment->provenance.build);
    for (size_t w = 0; w < experiment->workload_count; w++)
        g_string_append_printf(text, " %" G_GINT64_FORMAT, experiment->workloads[w].minimum_heap);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    digest[16] = '\0';
    return digest;
}

static bool save(const char *path, const struct schema *schema, const void *record,
                 const char *plan, GError **error) {
    json_auto_t *json = json_pack("{si ss*}", "format", STORE_FORMAT, "plan", plan);
    json_object_update_new(json, schema_write(schema, record));
    char *text = json_dumps(json, (plan ? JSON_COMPACT : JSON_INDENT(1)) | JSON_REAL_PRECISION(15));
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    free(text);
    return files_write(path, line, -1, error);
}

static bool parse(const char *path, const struct schema *schema, void *record, const char *plan,
                  GError **error) {
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > LARGEST_FILE)
        return error_set(error, "larger than the limit of %d MB", LARGEST_FILE >> 20);
    json_error_t problem;
    json_auto_t *json = json_load_file(path, 0, &problem);
    if (!json)
        return error_set(error, "%s", problem.text);
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    if (format > STORE_FORMAT)
        return error_set(error, "format %lld needs a newer gclab", format);
    if (format < 1)
        return error_set(error, "not a file that gclab wrote");
    if (plan && g_strcmp0(plan, json_string_value(json_object_get(json, "plan"))) != 0)
        return error_set(error, "this run belongs to another experiment or build");
    return schema_read(schema, json, record, error);
}

static bool load(const char *path, const struct schema *schema, void *record, const char *plan,
                 GError **error) {
    bool loaded = parse(path, schema, record, plan, error);
    if (!loaded)
        g_prefix_error(error, "%s: ", path);
    return loaded;
}

bool store_exists(const char *directory) {
    g_autofree char *path = plan_path(directory);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool store_save_plan(const struct store_experiment *experiment, GError **error) {
    g_autofree char *path = plan_path(experiment->directory);
    return save(path, &format_experiment, experiment, NULL, error);
}

bool store_has_run(const struct store_experiment *experiment, const struct store_run *run,
                   bool inspection) {
    g_autofree char *path = run_path(experiment, run, inspection);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

// The runs of a job that print the same share a file.
static char *output_path(const struct store_experiment *experiment, const struct store_run *run) {
    g_autofree char *folder = store_job_folder(experiment, job_of(experiment, run));
    g_autofree char *digest = g_strcanon(g_strdup(run->result), "0123456789abcdef", '-');
    return g_strdup_printf("%s/%s.out", folder, digest);
}

char *store_read_output(const struct store_experiment *experiment, const struct store_run *run) {
    g_autofree char *path = output_path(experiment, run);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

// It is kept only to show where a wrong result differs.
static bool save_output(const struct store_experiment *experiment, const struct store_run *run,
                        GError **error) {
    if (!experiment->compare_results || run->status != STORE_OK)
        return true;
    g_autofree char *path = output_path(experiment, run);
    return g_file_test(path, G_FILE_TEST_EXISTS) || files_write(path, run->output, -1, error);
}

// The record goes last: a run exists once its record does.
bool store_save_run(const struct store_experiment *experiment, const struct store_run *run,
                    bool inspection, GError **error) {
    if (!save_output(experiment, run, error))
        return false;
    struct store_run stored = *run;
    g_autofree char *trace = NULL;
    if (run->trace && *run->trace) {
        stored.trace = trace = trace_name(experiment, run, inspection);
        g_autofree char *copy = g_build_filename(experiment->directory, trace, NULL);
        if (!files_compress(run->trace, copy, error))
            return false;
    }
    g_autofree char *path = run_path(experiment, run, inspection);
    g_autofree char *plan = plan_digest(experiment);
    return save(path, &format_run, &stored, plan, error);
}

bool store_check_size(const struct store_experiment *experiment, GError **error) {
    double runs = 0;
    for (size_t w = 0; w < experiment->workload_count; w++)
        runs += (double)experiment->workloads[w].heap_count + 1;
    runs = MAX(runs, 1) * MAX((double)experiment->configuration_count, 1);
    if (runs * (double)experiment->invocations > MOST_RUNS)
        return error_set(error, "%s has more than the limit of %d runs", experiment->name,
                         MOST_RUNS);
    return true;
}

// What all who read a plan rely on.
static bool is_whole(const struct store_experiment *experiment) {
    bool whole =
        experiment->invocations && experiment->workload_count && experiment->configuration_count;
    for (size_t w = 0; w < experiment->workload_count; w++)
        whole &= experiment->workloads[w].heap_count && *experiment->workloads[w].arguments;
    for (size_t c = 0; c < experiment->configuration_count; c++)
        whole &= experiment->configurations[c].engine != STORE_GCLAB ||
                 g_str_has_prefix(*experiment->configurations[c].options ?: "", "-Xgc:");
    return whole;
}

struct store_experiment *store_load_plan(const char *directory, GError **error) {
    if (!store_exists(directory)) {
        error_set(error, "%s holds no experiment: it has no experiment.json", directory);
        return NULL;
    }
    g_autofree char *path = plan_path(directory);
    struct store_experiment *experiment = g_new0(struct store_experiment, 1);
    experiment->directory = g_strdup(directory);
    if (load(path, &format_experiment, experiment, NULL, error) &&
        store_check_size(experiment, error) &&
        (is_whole(experiment) || error_set(error, "%s: the plan is not whole", path)))
        return experiment;
    store_free(experiment);
    return NULL;
}

// Adds the run that belongs in the given place, if it has been made.
static bool load_run(const struct store_experiment *experiment, const struct store_run *place,
                     bool inspection, const char *plan, GArray *runs, GError **error) {
    g_autofree char *path = run_path(experiment, place, inspection);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_array_set_size(runs, runs->len + 1);
    struct store_run *run = &g_array_index(runs, struct store_run, runs->len - 1);
    if (!load(path, &format_run, run, plan, error))
        return false;
    if (run->workload != place->workload || run->configuration != place->configuration ||
        run->invocation != place->invocation || (!inspection && run->heap != place->heap) ||
        run->heap >= experiment->workloads[run->workload].heap_count)
        return error_set(error, "%s: this run belongs elsewhere in the experiment", path);
    if (*run->trace) {
        g_autofree char *own = trace_name(experiment, run, inspection);
        if (!g_str_equal(run->trace, own))
            return error_set(error, "%s: its trace is not %s", path, own);
        g_free(run->trace);
        run->trace = g_build_filename(experiment->directory, own, NULL);
    }
    return true;
}

static bool load_job(const struct store_experiment *experiment, size_t job, GArray *runs,
                     GArray *inspections, GError **error) {
    g_autofree char *folder = store_job_folder(experiment, job);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *plan = plan_digest(experiment);
    struct store_run at = store_job_start(experiment, job);
    for (; at.configuration < experiment->configuration_count; at.configuration++) {
        for (at.heap = 0; at.heap < experiment->workloads[at.workload].heap_count; at.heap++)
            if (!load_run(experiment, &at, false, plan, runs, error))
                return false;
        if (inspections && !load_run(experiment, &at, true, plan, inspections, error))
            return false;
    }
    return true;
}

bool store_keep_job_on_host(const struct store_experiment *experiment, size_t job, const char *host,
                            size_t *removed, GError **error) {
    g_autoptr(GArray) runs = g_array_new(false, true, sizeof(struct store_run));
    bool kept = load_job(experiment, job, runs, NULL, error);
    for (guint i = 0; i < runs->len; i++) {
        struct store_run *run = &g_array_index(runs, struct store_run, i);
        if (kept && !g_str_equal(run->host, host)) {
            g_autofree char *path = run_path(experiment, run, false);
            kept = unlink(path) == 0 ||
                   error_set(error, "cannot remove %s: %s", path, g_strerror(errno));
            ++*removed;
        }
        store_clear_run(run);
    }
    return kept;
}

struct store_experiment *store_load(const char *directory, GError **error) {
    struct store_experiment *experiment = store_load_plan(directory, error);
    if (!experiment)
        return NULL;
    g_autoptr(GArray) runs = g_array_new(false, true, sizeof(struct store_run));
    g_autoptr(GArray) inspections = g_array_new(false, true, sizeof(struct store_run));
    bool loaded = true;
    for (size_t job = 1; loaded && job <= experiment->invocations * experiment->workload_count;
         job++)
        loaded = load_job(experiment, job, runs, inspections, error);
    experiment->runs = g_array_steal(runs, &experiment->run_count);
    experiment->inspections = g_array_steal(inspections, &experiment->inspection_count);
    if (!loaded) {
        store_free(experiment);
        return NULL;
    }
    if (experiment->compare_results)
        verdict_mark_wrong_results(experiment, store_read_output);
    return experiment;
}

void store_clear_run(struct store_run *run) {
    g_free(run->output);
    schema_clear(&format_run, run);
}

void store_clear_configuration(struct store_configuration *configuration) {
    schema_clear(&format_configuration, configuration);
}

static void free_runs(struct store_run *runs, size_t count) {
    for (size_t i = 0; i < count; i++)
        store_clear_run(&runs[i]);
    g_free(runs);
}

void store_free(struct store_experiment *experiment) {
    if (!experiment)
        return;
    free_runs(experiment->runs, experiment->run_count);
    free_runs(experiment->inspections, experiment->inspection_count);
    schema_clear(&format_experiment, experiment);
    g_free(experiment->directory);
    g_free(experiment);
}
