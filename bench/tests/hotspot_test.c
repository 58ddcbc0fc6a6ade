// HotSpot as a peer, on a user's own program.
#include "tests/sandbox.h"

static void compile_program(void) {
    sandbox_enter();
    sandbox_expect("\"$JDK/bin/javac\" -J-XX:TieredStopAtLevel=1 -d app \"$FIXTURES/Hoard.java\"",
                   0, "");
}

TestSuite(hotspot, .init = compile_program, .fini = sandbox_leave);

Test(hotspot, runs_at_a_multiple_of_the_minimum_heap) {
    sandbox_expect("JAVA_TOOL_OPTIONS=-XX:+UseZGC gclab run --gc hotspot:serial,hotspot-jit:g1 "
                   "--heap 0.5x,2x --invocations 1 -- -cp app Hoard",
                   0, "");
    const struct store_experiment *experiment = sandbox_load("results/Hoard");
    cr_assert_geq(experiment->workloads[0].minimum_heap, 20 << 20);
    cr_assert_leq(experiment->workloads[0].minimum_heap, 32 << 20);
    cr_assert(strstr(experiment->configurations[0].description, "interpreted"));
    cr_assert(g_strv_contains((const char **)experiment->configurations[0].options, "-Xint"));
    cr_assert_not(g_strv_contains((const char **)experiment->configurations[1].options, "-Xint"));
    cr_assert_eq(experiment->runs[2].status, STORE_OUT_OF_MEMORY);
    cr_assert_eq(experiment->runs[3].status, STORE_OK);
    sandbox_expect("zcat results/Hoard/runs/1/1-1.log.gz", 0, "Using G1");
    sandbox_expect("echo >>app/Hoard.class; gclab run --gc hotspot:serial,hotspot-jit:g1 "
                   "--heap 0.5x,2x --invocations 1 -- -cp app Hoard",
                   1, "another build");
}

Test(hotspot, refuses_a_missing_class_or_an_unknown_option_before_storing_anything) {
    sandbox_expect("gclab run --gc hotspot:g1 --heap 64m -o out -- -cp app Horde", 1,
                   "Could not find or load main class Horde");
    sandbox_expect("gclab run --gc hotspot:g1 --sweep -XX:Nonsense=1,2 -o out -- -cp app Hoard", 1,
                   "Unrecognized VM option 'Nonsense=1'");
    cr_assert_not(g_file_test("out", G_FILE_TEST_EXISTS));
}

Test(hotspot, counts_an_exit_on_out_of_memory_as_that_on_either_vm) {
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", true); // The JDK's launcher has some.
    sandbox_expect("gclab run --gc markcompact,hotspot:serial --heap 10m,64m --invocations 1 "
                   "--no-report -o out -- -XX:+ExitOnOutOfMemoryError -cp app Hoard",
                   0, "");
    const struct store_experiment *experiment = sandbox_load("out");
    cr_assert_eq(experiment->run_count, 4);
    for (const struct store_run *run = experiment->runs; run < experiment->runs + 4; run++)
        cr_assert_eq(run->status, run->heap == 0 ? STORE_OUT_OF_MEMORY : STORE_OK);
}
