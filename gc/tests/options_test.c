// Options in HotSpot's spelling: what they set, and how bad ones are refused.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <gclab/collector.h>
#include <glib.h>
#include <sys/resource.h>
#include <unistd.h>

static struct gc_error error;

static bool start(const char *options) {
    g_auto(GStrv) words = g_strsplit(options, " ", 0);
    return gc_start(NULL, g_strv_length(words), (const char *const *)words, &error);
}

struct row {
    char options[64], expected[80];
};

ParameterizedTestParameters(options, are_refused_by_name) {
    static struct row rows[] = {
        {"-Xgc:zgc", "unknown collector 'zgc'; choose from "},
        {"-XX:+UseZGC", "Use -XX:+UseShenandoahGC"},
        {"-XX:+UseNoSuchGC", "unrecognized option '-XX:+UseNoSuchGC'"},
        {"-XX:ShenandoahGCMode=iu", "choose satb, generational or passive"},
        {"-XX:", "unrecognized option '-XX:'"},
        {"-XX:+UseSerialGC -XX:+UseParallelGC", "select different collectors"},
        {"-Xgc:copying -XX:+UseSerialGC", "select different collectors"},
        {"-Xmx", "invalid size in '-Xmx'"},
        {"-Xmx1.5g", "invalid size in '-Xmx1.5g'"},
        {"-Xmx64mb", "invalid size in '-Xmx64mb'"},
        {"-Xmx-1", "invalid size in '-Xmx-1'"},
        {"-Xmx99999999999t", "invalid size"},
        {"-Xmx64", "(-Xmx) is too small"},
        {"-Xmx33g", "(-Xmx) is past the limit of 32 GiB"},
        {"-Xms33g", "(-Xms) is past the limit of 32 GiB"},
        {"-Xms64m -Xmx32m", "(-Xms) is larger than the maximum"},
        {"-Xmn32m -Xmx32m", "must be smaller than -Xmx"},
        {"-XX:ParallelGCThreads=0", "ParallelGCThreads is a whole number from 1 to 64"},
        {"-XX:MaxTenuringThreshold=17", "MaxTenuringThreshold is a whole number from 0 to 1"},
        {"-XX:+SurvivorRatio", "write -XX:SurvivorRatio=VALUE"},
        {"-XX:AlwaysPreTouch=true", "write -XX:+AlwaysPreTouch or"},
        {"-XX:MaxRAMPercentage=101", "invalid value in '-XX:MaxRAMPercentage=101'"},
        {"-XX:InitialRAMPercentage=12,5", "write a percentage, as in 75 or 12.5"},
        {"-XX:MinRAMPercentage=nan", "write a percentage"},
        {"-XX:MinHeapFreeRatio=50 -XX:MaxHeapFreeRatio=40", "is above MaxHeapFreeRatio"},
    };
    return cr_make_param_array(struct row, rows, G_N_ELEMENTS(rows));
}

ParameterizedTest(const struct row *row, options, are_refused_by_name) {
    cr_assert_not(start(row->options), "%s was accepted", row->options);
    cr_assert(strstr(error.message, row->expected), "%s gave: %s", row->options, error.message);
}

ParameterizedTestParameters(options, select_a_collector) {
    static struct row rows[] = {
        {"", "generational"},
        {"-XX:+UseSerialGC", "generational"},
        {"-XX:+UseParallelGC -XX:-UseSerialGC", "parallel"},
        {"-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC", "none"},
        {"-XX:+UseNUMA -XX:+IgnoreUnrecognizedVMOptions -XX:+UseG1GC", "g1"},
        {"-XX:SurvivorRatio=4 -Xmn4m -Xgc:copying", "copying"},
    };
    return cr_make_param_array(struct row, rows, G_N_ELEMENTS(rows));
}

ParameterizedTest(const struct row *row, options, select_a_collector) {
    cr_assert(start(row->options), "%s gave: %s", row->options, error.message);
    cr_assert_str_eq(gc_current_collector()->name, row->expected);
}

Test(options, take_the_last_setting_in_any_unit) {
    cr_assert(start("-Xmx1G -XX:MaxHeapSize=65536K -Xms16777216"));
    cr_assert_eq(gc_settings.max_heap, 64 << 20);
    cr_assert_eq(gc_settings.initial_heap, 16 << 20);
}

struct sizing {
    char options[80];
    size_t initial_mb, max_mb;
};

// The maxima are HotSpot's, before it rounds them up.
ParameterizedTestParameters(options, size_the_heap_by_memory) {
    static struct sizing rows[] = {
        {"-XX:MaxRAM=1g", 16, 256},
        {"-XX:MaxRAM=1g -XX:MaxRAMPercentage=62.5 -XX:InitialRAMPercentage=50.0", 512, 640},
        {"-XX:MaxRAM=320m", 5, 125},
        {"-XX:MaxRAM=128m", 2, 64},
        {"-XX:MaxRAM=128m -XX:MinRAMPercentage=75", 2, 96},
        {"-XX:MaxRAM=1g -XX:MaxRAMPercentage=75 -Xmx32m", 16, 32},
    };
    return cr_make_param_array(struct sizing, rows, G_N_ELEMENTS(rows));
}

ParameterizedTest(const struct sizing *row, options, size_the_heap_by_memory) {
    cr_assert(start(row->options), "%s gave: %s", row->options, error.message);
    cr_assert_eq(gc_settings.initial_heap, row->initial_mb << 20, "%s", row->options);
    cr_assert_eq(gc_settings.max_heap, row->max_mb << 20, "%s", row->options);
}

Test(options, count_workers_by_processors) {
    cr_assert(start("-Xmx8m -XX:ActiveProcessorCount=24 -XX:ConcGCThreads=4"));
    cr_assert_eq(gc_processor_count(), 24);
    cr_assert_eq(gc_settings.parallel_threads, 18);
}

Test(options, can_disable_explicit_collections_only) {
    cr_assert(start("-Xmx8m -XX:+DisableExplicitGC"));
    struct gc_mutator *mutator = gc_mutator_attach(NULL);
    gc_collect(mutator, "System.gc()");
    gc_collect(mutator, "Heap Dump Initiated GC");
    struct gc_statistics statistics;
    gc_read_statistics(&statistics);
    cr_assert_eq(statistics.full.count, 1);
}

// The sanitizers need the address space that these tests are about.
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
Test(options, allow_32_gib) {
    cr_assert(start("-Xmx32g"), "%s", error.message);
    struct gc_mutator *mutator = gc_mutator_attach(NULL);
    gc_type type = gc_type_register(&(struct gc_layout){.size = 16});
    struct gc_slot *root = gc_root_new(gc_allocate(mutator, type, 16));
    cr_assert_gt(gc_root_get(root), INT32_MAX);
    gc_collect_with_effort(mutator, GC_EFFORT_ORDINARY, "Test");
    cr_assert_eq(gc_type_of(gc_root_get(root)), type);
    gc_collect(mutator, "Test");
    cr_assert_eq(gc_address(gc_root_get(root)), gc_heap.start);
}

Test(options, name_a_heap_that_cannot_be_reserved) {
    setrlimit(RLIMIT_AS, &(struct rlimit){4ULL << 30, 4ULL << 30});
    cr_assert_not(start("-Xmx8g"));
    cr_assert(strstr(error.message, "cannot reserve 8192 MiB for the heap (-Xmx)"), "%s",
              error.message);
}

Test(options, keep_the_default_heap_within_the_address_space) {
    setrlimit(RLIMIT_AS, &(struct rlimit){2ULL << 30, 2ULL << 30});
    cr_assert(start("-Xgc:marksweep"), "%s", error.message);
    cr_assert_leq(gc_settings.max_heap, 512 << 20);
}

Test(options, name_a_heap_whose_tables_cannot_be_reserved) {
    g_autofree char *usage = NULL;
    cr_assert(g_file_get_contents("/proc/self/statm", &usage, NULL, NULL));
    rlim_t limit = strtoull(usage, NULL, 10) * sysconf(_SC_PAGESIZE) + (8ULL << 30) + (32 << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
    cr_assert_not(start("-Xmx8g"));
    cr_assert(strstr(error.message, "for a table beside a heap of 8192 MiB (-Xmx)"), "%s",
              error.message);
}
#endif
