#include "tests/soak/hot.h"

#include "plan/hotspot.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/tool.h"
#include "support/words.h"
#include "tests/soak/options.h"

#include <stdio.h>

static const struct way {
    char *options[4];
    // Collections are forced; the compiler's other options are drawn.
    bool stresses, varies;
} ways[] = {
    {{"-Xint"}, .stresses = false},
    {{"-Xmixed"}, .stresses = false},
    {{"-Xbatch"}, .stresses = true},
    {{"-Xbatch", "-XX:CompileThreshold=100"}, .stresses = true},
    {{"-Xcomp"}, .stresses = true},
    {{"-XX:+DeoptimizeALot", "-XX:CompileThreshold=50"}, .stresses = true},
    {{"-Xbatch", "-XX:CompileThreshold=500"}, .stresses = true, .varies = true},
};

static const char *const plugins[] = {
    "examples/baker",
    "examples/concurrent",
    "gc/tests/plugins/stale",
    "gc/tests/plugins/barrier_field",
    "gc/tests/plugins/barrier_object",
    "gc/tests/plugins/barrier_snapshot",
};

static void add_collector(GPtrArray *words, GRand *random, char **collectors, bool uses_plugins) {
    const int count = (int)g_strv_length(collectors);
    const int choice =
        g_rand_int_range(random, 0, count + (uses_plugins ? (int)G_N_ELEMENTS(plugins) : 0));
    if (choice >= count)
        words_add(words, "-Xgc:%s/obj/%s.so", paths_prefix(), plugins[choice - count]);
    else
        words_add(words, "-Xgc:%s", collectors[choice]);
    words_add(words, "-Xmx%s",
              choice < count && g_str_equal(collectors[choice], "none") ? "4g" : "32m");
}

static void add_options(GPtrArray *words, GRand *random, const struct way *way) {
    words_add_all(words, way->options);
    words_add(words, "-XX:+VerifyGraphEdges");
    if (way->varies)
        options_draw_for_compiler(words, random);
    if (way->stresses)
        words_add(words, "-XX:StressInterval=%d", g_rand_int_range(random, 5000, 50000));
    if (way->stresses && g_rand_boolean(random))
        words_add(words, "-XX:+VerifyHeap");
}

static bool passes(char **command, guint32 seed) {
    struct store_run run = execute(command);
    const bool has_passed = run.status == STORE_OK;
    if (!has_passed) {
        g_autofree char *line = words_quote(command);
        printf("FAILED seed %u of the hot programs: %s\n  %s\n", seed, run.message, line);
    }
    store_clear_run(&run);
    return has_passed;
}

// The folder is kept if it showed a fault.
bool hot_try_seed(guint32 seed, int programs, char **collectors, bool uses_plugins,
                  struct tally *tally, GError **error) {
    g_autofree char *hotspot = g_build_filename(hotspot_default_jdk(), "bin", "java", NULL);
    g_autofree char *jar = g_build_filename(paths_prefix(), "tests", "hot.jar", NULL);
    g_autofree char *folder = g_strdup_printf("%s/soak/hot-%u", paths_prefix(), seed);
    g_autofree char *seed_text = g_strdup_printf("%u", seed);
    g_autofree char *count = g_strdup_printf("%d", programs);
    if (!files_make_folder(folder, error) ||
        !tool_run(NULL,
                  (char *[]){hotspot, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar,
                             seed_text, count, folder, NULL},
                  error))
        return false;
    g_autofree char *gclab = paths_gclab();
    g_autofree char *class_path = g_strjoin(":", jar, folder, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const size_t failed_before = tally->failed;
    for (const struct way *way = ways; way < ways + G_N_ELEMENTS(ways); way++) {
        GPtrArray *words = words_new();
        words_add_all(words, (char *[]){gclab, "java", NULL});
        add_collector(words, random, collectors, uses_plugins);
        add_options(words, random, way);
        words_add_all(words, (char *[]){"-cp", class_path, "Hot", folder, NULL});
        g_auto(GStrv) command = words_finish(words);
        if (passes(command, seed))
            tally->passed++;
        else
            tally->failed++;
    }
    return tally->failed > failed_before ||
           tool_run(NULL, (char *[]){"rm", "-r", folder, NULL}, error);
}
