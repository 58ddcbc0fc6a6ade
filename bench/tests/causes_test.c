// The figures that explain a result: on made-up runs, on real ones, and on stored ones.
#include "log/log.h"
#include "report/analysis.h"
#include "support/paths.h"
#include "tests/sandbox.h"

#include <math.h>

TestSuite(causes, .init = sandbox_enter, .fini = sandbox_leave);

// 100 ms are timed, from 1 s on. a.so has a pause in its warm-up, and then one of each scope under
// names of its own. b.so takes twice as long, and its stream names no scopes.
static const char script[] =
    "pause() { echo "
    "\"{\\\"event\\\":\\\"pause\\\",\\\"kind\\\":\\\"$1\\\",\\\"scope\\\":\\\"$2\\\","
    "\\\"start_ns\\\":${3}000000,\\\"duration_ns\\\":${4}000000,\\\"counters\\\":{$5}}\"; }\n"
    "{ echo '{\"event\":\"start\",\"collector\":\"x\",\"clock_ns\":0}'\n"
    "if [ $gc = a ]; then wall=100\n"
    "  pause Nursery young 500 9 '\"promoted_bytes\":999'\n"
    "  pause Nursery young 1010 2 '\"promoted_bytes\":100,\"own,name\":1,\"pauses\":7'\n"
    "  pause Nursery young 1020 3 '\"promoted_bytes\":50'\n"
    "  pause Whole full 1030 10; pause Flip other 1050 1\n"
    "else wall=200; pause 'Young (Mixed)' '' 1010 8; pause Full '' 1030 40; fi; } >$events\n"
    "echo gclab: iteration warmup=1 start_ns=0 end_ns=1000000000 cpu_ns=1 page_faults=900 >&2\n"
    "echo gclab: iteration warmup=0 start_ns=1000000000 end_ns=$((1000 + wall))000000 "
    "cpu_ns=${wall}000000 page_faults=12 >&2; exit\n";

static void run_made_up(const char *options) {
    sandbox_write_suite("heap = 32m, 48m\ninvocations = 2", script);
    g_autofree char *command = g_strconcat("gclab run s.ini -o e ", options, NULL);
    sandbox_expect(command, 0, "");
}

Test(causes, are_columns_and_plots) {
    run_made_up("");
    const char *const cases[][3] = {
        {"a.so", "mutator_s", "<0.084>"},  {"a.so", "young_pauses", "<2>"},
        {"a.so", "young_pause_ms", "<5>"}, {"a.so", "full_pause_ms", "<10>"},
        {"a.so", "other_pauses", "<1>"},   {"a.so", "other_pause_ms", "<1>"},
        {"a.so", "page_faults", "<12>"},   {"a.so", "promoted_bytes", "<150>"},
        {"b.so", "promoted_bytes", "<>"},  {"b.so", "young_pause_ms", "<8>"},
        {"b.so", "full_pause_ms", "<40>"}, {"b.so", "other_pause_ms", "<0>"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        sandbox_expect_cell("e/summary.csv", cases[i][0], cases[i][1], cases[i][2]);
        sandbox_expect_cell("e/runs.csv", cases[i][0], cases[i][1], cases[i][2]);
    }
    sandbox_expect("head -1 e/runs.csv", 0, ",promoted_bytes,\"own,name\",counter_pauses,trace");
    sandbox_expect("cat e/plots/cpu-time.dat", 0, "Pauses\n1\t0.084\t0.1\n2\t0.152\t0.2\n");
    sandbox_expect("cat e/plots/counters-w-at-32m.dat", 0, "# promoted_bytes: a.so\n1\t150\t");
    sandbox_expect("cat e/plots/causes-w-at-32m.dat", 0, "# Full pause time (ms): b.so\n2\t40\t");
    sandbox_expect("cat e/plots/mutator-time.dat", 0, "b.so\n32\t0.152\t");
}

Test(causes, stay_empty_where_an_old_experiment_cannot_give_them) {
    sandbox_expect("cp -r \"$FIXTURES/format-1\" old && gclab report old", 0, "");
    sandbox_expect_cell("old/runs.csv", "bdwgc.*,ok,", "full_pause_ms", "<1>");
    sandbox_expect_cell("old/runs.csv", "bdwgc.*,ok,", "page_faults", "<>");
    sandbox_expect_cell("old/runs.csv", "bdwgc.*,ok,", "promoted_bytes", "<>");
}

Test(causes, can_be_ratios_to_a_baseline) {
    run_made_up("--baseline b.so | tr -s ' '");
    cr_expect(strstr(sandbox_output, "as ratios to b.so") && strstr(sandbox_output, "a.so 0.500"),
              "%s", sandbox_output);
    sandbox_expect_cell("e/normalised.csv", "a.so", "full_pause_ms", "<0.25>");
    sandbox_expect_cell("e/summary.csv", "a.so", "full_pause_ms", "<10>");
    sandbox_expect("gclab report e >/dev/null; cat e/plots/time-against-heap.dat", 0,
                   "b.so\n32\t1\t1\t1\n");
    sandbox_expect("gclab report e --baseline a.so >/dev/null; cat e/plots/overview.dat", 0,
                   "# Wall time (× a.so): b.so\n2\t2\t");
    sandbox_expect("gclab report e >/dev/null; cat e/plots/causes-w-at-32m.dat", 0,
                   "# * Other pause time (ms): a.so\n1\t1\t");
    sandbox_expect("gclab report e --baseline '' && test ! -e e/normalised.csv", 0, "");
    sandbox_expect("gclab report e --baseline c", 1, "choose from 'a.so', 'b.so'");
    sandbox_expect(": >calls; gclab run s.ini -o other --baseline c || cat calls", 0, "'b.so'\n");
    cr_expect_not(strstr(sandbox_output, "a 32"));
}

Test(causes, take_a_lower_bound_from_a_collector_with_a_heap_of_its_own) {
    run_made_up("--gc 'b.so,a.so -Xmx2g' --heap 2x,3x | tr -s ' \\n' ' '");
    cr_expect(strstr(sandbox_output, "Wall time on b.so: 0.200 s") &&
                  strstr(sandbox_output, "for having a heap of its own: a.so -Xmx2g."),
              "%s", sandbox_output);
    sandbox_expect("grep ^a calls", 0, "");
    cr_expect_str_eq(sandbox_output, "a 2048\na 2048\n");
    sandbox_expect("grep Xmx2g e/summary.csv | cut -d, -f4-7", 0, "");
    cr_expect_str_eq(sandbox_output, "2048m,2048,,ok\n");
    sandbox_expect_cell("e/summary.csv", "b.so,3x", "lbo_wall", "<2.38095238>"); // 200 over 84
    sandbox_expect("gclab run s.ini --gc 'a.so -Xmx2g'", 1, "give the size with --heap");
    sandbox_expect("gclab run s.ini --gc 'b.so,a.so -Xmx2x'", 1, "own heap is a size");
}

static void write_real_suite(void) {
    sandbox_write("s.ini", "[suite]\ngc = generational, cms\nheap = 16m\ninvocations = 1\n"
                           "[workload w]\nnative = ${libexec}/workloads/graph 4 --iterations 8\n");
}

static double figure_named(const struct analysis *analysis, size_t run, const char *key) {
    for (int figure = SAMPLE_SIZE; figure < analysis->figure_count; figure++)
        if (g_str_equal(analysis_name(analysis, figure).key, key))
            return analysis_value(analysis, run, figure);
    return NAN;
}

// The kernel's task clock counts what the collector's own CPU clocks do, so each checks the other.
Test(causes, split_perf_events_among_mutators_pauses_and_concurrent_threads) {
    write_real_suite();
    if (sandbox_run("gclab run s.ini -o e --no-report --counters task-clock,page-faults") != 0 &&
        strstr(sandbox_output, "this machine cannot count"))
        cr_skip_test("%s", sandbox_output);
    struct analysis *analysis = analysis_load("e", NULL);
    cr_assert(analysis, "%s", sandbox_output);
    for (size_t run = 0; run < 2; run++) {
        const double *values = analysis->samples[run].values;
        double mutator = figure_named(analysis, run, "task-clock_mutator") / 1e6;
        double pauses = figure_named(analysis, run, "task-clock_pauses") / 1e6;
        double concurrent = figure_named(analysis, run, "task-clock_concurrent") / 1e6;
        double all = 1e3 * values[METRIC_CPU];
        cr_expect_float_eq(mutator + pauses + concurrent, all, all / 3);
        cr_expect_float_eq(pauses, values[METRIC_PAUSE_CPU], all / 3);
        cr_expect(mutator > 0 && pauses > 0);
        cr_expect_eq(concurrent > 0, run == 1);
        cr_expect_gt(figure_named(analysis, run, "promoted_bytes"), 0);
        cr_expect_gt(values[METRIC_YOUNG_PAUSES], 0);
    }
    analysis_free(analysis);
}

Test(causes, name_a_counter_that_cannot_be_had_before_anything_runs) {
    write_real_suite();
    sandbox_expect("gclab run s.ini -o e --counters unicorns", 1, "libpfm4 ");
    cr_expect_not(g_file_test("e", G_FILE_TEST_EXISTS));
}

Test(causes, show_eden_full_before_a_pause_and_empty_after) {
    write_real_suite();
    sandbox_expect("gclab run s.ini -o e --gc generational --inspect --no-report", 0, "");
    struct timeline *trace = sample_read_trace(sandbox_load("e")->inspections, NULL);
    int fullest[2] = {0};
    for (int i = 0; i < 2; i++) {
        const struct heap_map *map = &g_array_index(trace->heap_maps, struct heap_map, i);
        for (unsigned block = 0; block < map->blocks; block++)
            if (map->space[block] && g_ascii_strcasecmp(map->space[block], "Eden") == 0)
                fullest[i] = MAX(fullest[i], map->fill[block]);
    }
    cr_expect(fullest[0] == 100 && fullest[1] < 50, "%d and %d", fullest[0], fullest[1]);
    timeline_free(trace);
}

// Splay's survivors lie scattered, so these collectors allocate between them.
Test(causes, have_heap_maps_of_what_each_pause_found) {
    // A map rounds up, and shows as full the blocks that threads are still filling.
    const double tolerance = 256 << 10;
    g_autofree char *jar = paths_share("workloads/workloads.jar");
    g_setenv("JAR", jar, true);
    for (const char *const *name = (const char *[]){"marksweep", "immix", NULL}; *name; name++) {
        g_setenv("NAME", *name, true);
        sandbox_expect("gclab java -Xgc:$NAME -Xms12m -Xmx12m -XX:+HeapMap -XX:EventFile=events "
                       "-cp \"$JAR\" gclab.workloads.Splay 4 --iterations 2",
                       0, "");
        struct timeline *run = log_read_trace("events", NULL);
        guint index = 0;
        ARRAY_EACH(const struct span, pause, run->pauses) {
            if (timeline_is_stall(pause))
                continue;
            const struct heap_map *map = &g_array_index(run->heap_maps, struct heap_map, index);
            double used = 0;
            for (size_t block = 0; block < HEAP_MAP_BLOCKS; block++)
                used += map->fill[block] * map->block_bytes / 100;
            cr_expect_float_eq(used, pause->used_before, tolerance, "%s: %.0f bytes for %.0f",
                               *name, used, (double)pause->used_before);
            index += 2;
        }
        cr_expect_geq(index, 6);
        timeline_free(run);
    }
}
