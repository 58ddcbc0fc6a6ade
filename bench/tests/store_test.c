#include "tests/sandbox.h"

static void copy_fixture(void) {
    sandbox_enter();
    sandbox_expect("cp -r \"$FIXTURES/format-1\" old", 0, "");
}

TestSuite(store, .init = copy_fixture, .fini = sandbox_leave);

// The fixture is never written again: every release has to open it as it is.
Test(store, opens_format_1) {
    const struct store_experiment *experiment = sandbox_load("old");
    cr_assert_eq(experiment->run_count, 4);
    cr_assert_eq(store_planned_runs(experiment), 4);
    cr_assert_eq(experiment->inspection_count, 1);
    cr_assert_eq(experiment->workloads[0].minimum_heap, 20 << 20);
    cr_assert_eq(experiment->workloads[0].heaps[1].bytes, 30 << 20);
    cr_assert_eq(experiment->workloads[0].heaps[1].factor, 1.5);
    cr_assert_str_eq(experiment->configurations[0].settings[0].name, "-Xmn");
    cr_assert_eq(experiment->configurations[1].engine, STORE_BDWGC);
    cr_assert_eq(experiment->runs[0].status, STORE_OUT_OF_MEMORY);
    cr_assert_eq(experiment->runs[1].status, STORE_OK);
    cr_assert_eq(experiment->runs[1].iterations[1].cpu_ns, 3500000);
    cr_assert_eq(experiment->runs[1].latencies[0].count, 98);
    cr_assert(g_file_test(experiment->runs[1].trace, G_FILE_TEST_IS_REGULAR));
}

Test(store, names_the_file_and_the_damage) {
    const char *const cases[][2] = {
        {"rm experiment.json", "x holds no experiment"},
        {"truncate -s 100 runs/1/0-1.json", "x/runs/1/0-1.json: "},
        {"truncate -s 17M experiment.json", "larger than the limit of 16 MB"},
        {"echo [] >experiment.json", "not a file that gclab wrote"},
        {"sed -i 's/\"format\": 1/\"format\": 99/' experiment.json", "format 99 needs a newer"},
        {"sed -i 's/\"invocations\": 1/&000000000/' experiment.json", "more than the limit"},
        {"sed -i 's/\"wall_ns\":/&-/' runs/1/0-1.json", "\"wall_ns\" is missing or has a wrong"},
        {"sed -i 's/\"heaps\":/&[],\"\":/' experiment.json", "the plan is not whole"},
        {"sed -i 's/\"arguments\":/&[],\"\":/' experiment.json", "the plan is not whole"},
        {"sed -i 's,runs/1/,../,' runs/1/0-1.json", "its trace is not runs/1/0-1.jsonl.gz"},
        {"cp runs/1/0-1.json runs/1/1-1.json", "belongs elsewhere"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *damage = g_strconcat("rm -rf x; cp -r old x; cd x; ", cases[i][0], NULL);
        sandbox_expect(damage, 0, "");
        g_autoptr(GError) error = NULL;
        cr_assert_null(store_load("x", &error), "loaded after: %s", cases[i][0]);
        cr_expect(strstr(error->message, cases[i][1]), "%s: %s", cases[i][1], error->message);
    }
}
