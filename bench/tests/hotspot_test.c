// Our VM, and HotSpot as its peer, on a user's own program.
#include "tests/sandbox.h"

static void compile_program(void) {
    sandbox_enter();
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", true); // The JDK's launcher has some.
    sandbox_expect("\"$JDK/bin/javac\" -J-XX:TieredStopAtLevel=1 -d app \"$FIXTURES/Hoard.java\"",
                   0, "");
}

TestSuite(hotspot, .init = compile_program, .fini = sandbox_leave);

Test(hotspot, runs_at_a_multiple_of_the_minimum_heap) {
    sandbox_expect("JAVA_TOOL_OPTIONS=-XX:+UseZGC gclab run --gc hotspot:serial,hotspot-jit:g1 "
                   "--no-compile --heap 0.5x,2x --invocations 1 -- -cp app Hoard",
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
                   "--no-compile --heap 0.5x,2x --invocations 1 -- -cp app Hoard",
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
    sandbox_expect("gclab run --gc markcompact,hotspot:serial --heap 10m,64m --invocations 1 "
                   "--no-report -o out -- -XX:+ExitOnOutOfMemoryError -cp app Hoard",
                   0, "");
    const struct store_experiment *experiment = sandbox_load("out");
    cr_assert_eq(experiment->run_count, 4);
    for (const struct store_run *run = experiment->runs; run < experiment->runs + 4; run++)
        cr_assert_eq(run->status, run->heap == 0 ? STORE_OUT_OF_MEMORY : STORE_OK);
}

#define ON_BOTH "gclab run --gc markcompact,hotspot:serial --invocations 1 --no-report "

static void expect_statuses(const char *directory, enum store_status status) {
    const struct store_experiment *experiment = sandbox_load(directory);
    for (size_t i = 0; i < experiment->run_count; i++)
        cr_expect_eq(experiment->runs[i].status, status, "%s: %s", directory,
                     experiment->runs[i].message);
    cr_expect_gt(experiment->run_count, 0);
}

Test(hotspot, asks_either_vm_whether_the_heap_ran_out) {
    sandbox_expect("for manner in swallow disguise silent mention; do " ON_BOTH
                   "--heap 10m -o $manner -- -cp app Hoard $manner; done; " ON_BOTH
                   "--heap 10m -o expected --expect-oom -- -cp app Hoard swallow",
                   0, "");
    expect_statuses("swallow", STORE_OUT_OF_MEMORY);
    expect_statuses("disguise", STORE_OUT_OF_MEMORY);
    expect_statuses("silent", STORE_OUT_OF_MEMORY);
    expect_statuses("mention", STORE_CRASH);
    expect_statuses("expected", STORE_OK);
}

Test(hotspot, takes_a_heap_that_no_vm_starts_in_for_too_small) {
    sandbox_expect("gclab run --gc copying,g1,hotspot:z,hotspot:parallel,hotspot:shenandoah "
                   "--heap 2m,64m --invocations 1 --no-report -o out -- -cp app Hoard",
                   0, "");
    cr_assert_eq(store_count_runs(sandbox_load("out"), STORE_OUT_OF_MEMORY), 5);
}

Test(hotspot, refuses_another_heap_or_collector_from_an_argument_file) {
    sandbox_expect(
        "echo -Xmx200m >large; gclab run --gc copying --heap 16m -- @large -cp app Hoard", 1,
        "its heap was 200m, not 16m");
    sandbox_expect("gclab run --gc hotspot:g1 --heap 16m -- @large -cp app Hoard", 1,
                   "its heap was 200m, not 16m");
    sandbox_expect("echo -Xgc:g1 >other; gclab minheap --gc copying -- @other -cp app Hoard", 1,
                   "g1");
}

Test(hotspot, and_our_vm_get_the_same_heap_and_both_compile_or_neither) {
    sandbox_expect(ON_BOTH "--heap 63m --plan -o compiled -- -cp app Hoard && " ON_BOTH
                           "--heap 64m --plan -o not --no-compile -- -cp app Hoard",
                   0, "");
    const struct store_experiment *compiled = sandbox_load("compiled"),
                                  *other = sandbox_load("not");
    cr_assert_eq(compiled->workloads[0].heaps[0].bytes, 64 << 20);
    for (size_t c = 0; c < 2; c++) {
        cr_expect_not(g_strv_contains((const char **)compiled->configurations[c].options, "-Xint"));
        cr_expect(g_strv_contains((const char **)other->configurations[c].options, "-Xint"));
    }
}

// The stand-in is a JDK whose ZGC finds no huge pages.
Test(hotspot, has_huge_pages_only_if_its_log_says_so) {
    sandbox_expect("mkdir -p jdk/bin", 0, "");
    sandbox_write("jdk/bin/java",
                  "#!/bin/sh\necho ' UseZGC UseG1GC UseTransparentHugePages '\n"
                  "case $* in *UseZGC*) echo 'Large Page Support: Disabled (OS enforced)' ;;\n"
                  "*) echo 'Large Page Support: Enabled (Transparent)' ;; esac\n");
    sandbox_expect(
        "chmod +x jdk/bin/java; gclab run --gc hotspot:z,hotspot:g1 --jdk jdk --heap 32m "
        "--plan -o out -- Hoard",
        0, "");
    cr_expect_not(strstr(sandbox_load("out")->configurations[0].description, "huge pages"));
    cr_expect(strstr(sandbox_load("out")->configurations[1].description, "huge pages"));
}
