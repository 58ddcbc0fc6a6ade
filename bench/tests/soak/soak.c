// make soak. For each seed, a random Java program and a bundled workload have to print what they
// print on HotSpot, and a random graph has to match its model, on every collector, with random
// options and in a heap that is only just large enough. A seed and a collector decide everything
// but the threads' timing. Each seed also tries the compiler; see hot.h.
#include "plan/configurations.h"
#include "plan/hotspot.h"
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/tool.h"
#include "support/words.h"
#include "tests/soak/execute.h"
#include "tests/soak/hot.h"
#include "tests/soak/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 16 };
// No program here has a tenth of this live, so running out of it is a leak.
static const int64_t LARGEST_HEAP = 512 * MEGABYTE;

struct trial {
    guint32 seed;
    const char *collector;
    GRand *random;
    GPtrArray *options;
};

// The arguments of `java`, and a digest of what HotSpot prints for them.
struct program {
    char **arguments, *expected;
};

enum { RANDOM_PROGRAM, WORKLOAD, PROGRAMS };

static int rounds = 1000;
static struct tally tally;

static char **command_at(const struct trial *trial, char *const *start, int64_t heap,
                         char *const *end) {
    GPtrArray *command = words_new();
    words_add_all(command, start);
    int64_t initial = g_rand_boolean(trial->random) ? heap : MAX(heap / 4, MEGABYTE);
    words_add(command, "-Xmx%" G_GINT64_FORMAT "k", heap >> 10);
    words_add(command, "-Xms%" G_GINT64_FORMAT "k", initial >> 10);
    words_add_all(command, (char **)trial->options->pdata);
    words_add_all(command, end);
    return words_finish(command);
}

// The heap grows until the command runs in it, so running out of memory is tested on the way.
static void try_near_minimum(const struct trial *trial, char *const *start, char *const *end,
                             const char *expected) {
    int64_t heap = g_rand_int_range(trial->random, 2 << 20, 6 << 20);
    if (g_str_equal(trial->collector, "none"))
        heap = 4 * LARGEST_HEAP;
    for (bool too_small = true; too_small; heap += heap * 2 / 5) {
        g_auto(GStrv) command = command_at(trial, start, heap, end);
        struct store_run run = execute(command);
        too_small = run.status == STORE_OUT_OF_MEMORY && heap < LARGEST_HEAP &&
                    !g_str_has_prefix(run.message, "stopped");
        if (run.status == STORE_OK && (!expected || g_str_equal(run.result, expected))) {
            tally.passed++;
        } else if (!too_small) {
            g_autofree char *line = words_quote(command);
            printf("FAILED seed %u on %s: %s\n  %s\n  replay: make soak SEED=%u SEEDS=1 GC=%s "
                   "ROUNDS=%d\n",
                   trial->seed, trial->collector,
                   run.status == STORE_OK ? "its output is not HotSpot's" : run.message, line,
                   trial->seed, trial->collector, rounds);
            tally.failed++;
        }
        store_clear_run(&run);
    }
}

static void try_collector(guint32 seed, char *collector, const struct program programs[]) {
    g_autofree char *gclab = paths_gclab();
    g_autoptr(GError) error = NULL;
    g_autofree char *listing =
        tool_output(NULL, (char *[]){gclab, "collectors", collector, NULL}, &error);
    if (!listing)
        exit(error_report(error));
    g_autoptr(GRand) random =
        g_rand_new_with_seed_array((guint32[]){seed, g_str_hash(collector)}, 2);
    g_autoptr(GPtrArray) options = words_new();
    struct trial trial = {seed, collector, random, options};
    options_draw(options, random, listing);

    g_autofree char *seed_text = g_strdup_printf("%u", seed);
    char *scenario = g_rand_boolean(random) ? "graph-threads" : "graph-stress";
    try_near_minimum(&trial,
                     (char *[]){gclab, "check", collector, "--seed", seed_text, "--only", scenario,
                                "--timeout=600", NULL},
                     NULL, NULL);

    // The verifier slows pauses down, which hides some races.
    if (g_rand_int_range(random, 0, 4))
        words_add(options, "-XX:+VerifyHeap");
    if (g_rand_boolean(random))
        words_add(options, "-XX:StressInterval=%d", g_rand_int_range(random, 2000, 20000));
    if (g_rand_int_range(random, 0, 4) == 0)
        words_add(options, "-XX:+DisableExplicitGC");
    options_draw_for_compiler(options, random);
    g_autofree char *selection = g_strconcat("-Xgc:", collector, NULL);
    char *java[] = {gclab, "java", selection, NULL};
    try_near_minimum(&trial, java, programs[RANDOM_PROGRAM].arguments,
                     programs[RANDOM_PROGRAM].expected);
    // A workload allocates too much for that much stress.
    words_add(options, "-XX:StressInterval=%d", g_rand_boolean(random) ? 0 : 100000);
    try_near_minimum(&trial, java, programs[WORKLOAD].arguments, programs[WORKLOAD].expected);
}

static bool ask_hotspot(char *java, struct program *program, guint32 seed, GError **error) {
    GPtrArray *words = words_new();
    words_add_all(words, (char *[]){java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", NULL});
    words_add_all(words, program->arguments);
    g_auto(GStrv) command = words_finish(words);
    struct store_run oracle = execute(command);
    program->expected = g_strdup(oracle.result);
    bool ran = oracle.status == STORE_OK ||
               error_set(error, "seed %u fails on HotSpot: %s", seed, oracle.message);
    store_clear_run(&oracle);
    return ran;
}

static char **workload_for(guint32 seed) {
    static const char *const names[] = {"BinaryTrees",  "GcBench",    "Splay",           "LruCache",
                                        "CyclicGraphs", "Fragmenter", "ReferenceCaches", "Server"};
    GPtrArray *words = words_new();
    words_add(words, "-cp");
    words_add(words, "%s/share/gclab/workloads/workloads.jar", paths_prefix());
    words_add(words, "gclab.workloads.%s", names[seed % G_N_ELEMENTS(names)]);
    words_add(words, "%u", 1 + seed / (guint32)G_N_ELEMENTS(names) % 3);
    return words_finish(words);
}

// The program's folder is kept if it showed a fault.
static bool try_seed(guint32 seed, char **collectors, GError **error) {
    g_autofree char *java = g_build_filename(hotspot_default_jdk(), "bin", "java", NULL);
    g_autofree char *jar = g_build_filename(paths_prefix(), "tests", "soak.jar", NULL);
    g_autofree char *seed_text = g_strdup_printf("%u", seed);
    g_autofree char *folder = g_build_filename(paths_prefix(), "soak", seed_text, NULL);
    if (!files_make_folder(folder, error) ||
        !tool_run(NULL,
                  (char *[]){java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jar,
                             "Generator", seed_text, folder, NULL},
                  error))
        return false;
    g_autofree char *class_path = g_strjoin(":", jar, folder, NULL);
    g_autofree char *threads = g_strdup_printf("%u", 1 + seed * 7 % MOST_THREADS);
    g_autofree char *work = g_strdup_printf("%d", rounds);
    g_auto(GStrv) workload = workload_for(seed);
    struct program programs[PROGRAMS] = {
        [RANDOM_PROGRAM] = {(char *[]){"-cp", class_path, "Program", threads, work, NULL},
                            .expected = NULL},
        [WORKLOAD] = {workload, .expected = NULL}};
    bool ran = ask_hotspot(java, &programs[RANDOM_PROGRAM], seed, error) &&
               ask_hotspot(java, &programs[WORKLOAD], seed, error);
    size_t failed_before = tally.failed;
    for (; ran && *collectors; collectors++)
        try_collector(seed, *collectors, programs);
    for (unsigned i = 0; i < PROGRAMS; i++)
        g_free(programs[i].expected);
    return ran && (tally.failed > failed_before ||
                   tool_run(NULL, (char *[]){"rm", "-r", folder, NULL}, error));
}

int main(int argc, char **argv) {
    int seed = g_random_int_range(1, 1000 * 1000 * 1000), seeds = G_MAXINT, seconds = G_MAXINT;
    int hot_programs = 40;
    gboolean is_only_hot = false;
    g_autofree char *list = NULL;
    const GOptionEntry entries[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "The first seed; by default a new one", "N"},
        {"seeds", 0, 0, G_OPTION_ARG_INT, &seeds, "Stop after so many seeds", "N"},
        {"seconds", 0, 0, G_OPTION_ARG_INT, &seconds, "Begin no seed after this time", "N"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "How long each Java program runs", "N"},
        {"hot-programs", 0, 0, G_OPTION_ARG_INT, &hot_programs, "How many for each seed", "N"},
        {"only-hot", 0, 0, G_OPTION_ARG_NONE, &is_only_hot, "Try only the compiler", NULL},
        {"gc", 0, 0, G_OPTION_ARG_STRING, &list, "Only these collectors", "LIST"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return error_report(error);
    g_auto(GStrv) collectors = list ? g_strsplit(list, ",", -1) : configurations_built_in(&error);
    setlinebuf(stdout);
    gint64 end = g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC;
    for (int i = 0; !error && i < seeds && g_get_monotonic_time() < end; i++)
        if (hot_try_seed((guint32)seed + i, hot_programs, collectors, !list, &tally, &error) &&
            (is_only_hot || try_seed((guint32)seed + i, collectors, &error)))
            printf("seed %u is done\n", (guint32)seed + i);
    printf("soak: %zu passed, %zu failed\n", tally.passed, tally.failed);
    return error ? error_report(error) : tally.failed > 0;
}
