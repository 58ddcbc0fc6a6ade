// The bundled Java workloads: how they warm up, and that compiling leaves them their allocation.
#include "support/paths.h"
#include "tests/sandbox.h"

#include <stdlib.h>

static void find_jar(void) {
    sandbox_enter();
    g_autofree char *jar = paths_share("workloads/workloads.jar");
    g_setenv("JAR", jar, true);
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", true); // The JDK's launcher has some.
}

TestSuite(workloads, .init = find_jar, .fini = sandbox_leave);

// The limit is 10 s, and a level iteration takes 0.1 s. So the rule wants a level second at least,
// after the last gain, and a third of all the time with the compiler idle.
Test(workloads, warm_up_until_they_stop_speeding_up_or_reach_the_limit) {
    sandbox_expect("\"$JDK/bin/java\" -cp \"$JAR\" \"$FIXTURES/Warming.java\"", 0,
                   "level 11, faster 21, compiling 45, endless 100\n");
}

Test(workloads, report_compile_time_and_warm_up_only_when_timed) {
    sandbox_expect("gclab run --gc generational,hotspot:serial --heap 32m --invocations 1 -o out "
                   "--no-report -- -cp \"$JAR\" gclab.workloads.Splay 1 --warmup 0.01s",
                   0, "");
    const struct store_experiment *experiment = sandbox_load("out");
    for (const struct store_run *run = experiment->runs; run < experiment->runs + 2; run++) {
        cr_assert_geq(run->iteration_count, 2);
        cr_expect(run->iterations[0].warmup && run->iterations[0].tells_compile_time);
        cr_expect_not(run->iterations[run->iteration_count - 1].warmup);
    }
    sandbox_expect("gclab java -Dgclab.untimed=true -cp \"$JAR\" gclab.workloads.Splay 1 "
                   "--warmup 100s 2>&1 | grep -c iteration",
                   0, "1\n");
    sandbox_expect("gclab java -cp \"$JAR\" gclab.workloads.Splay 1 --warmup 1,5s", 1, "'1,5s'");
}

static double allocated_by(const char *workload, const char *option) {
    g_autofree char *command = g_strdup_printf(
        "gclab java %s -Xmx32m -XX:EventFile=events -cp \"$JAR\" gclab.workloads.%s "
        "2 --iterations 4 >output 2>&1 && "
        "sed -n '$ s/.*\"allocated_bytes\"://p' events",
        option, workload);
    sandbox_expect(command, 0, ",");
    return strtod(sandbox_output, NULL);
}

Test(workloads, lose_no_allocation_to_escape_analysis) {
    const char *const names[] = {"BinaryTrees",  "GcBench",    "Splay",           "LruCache",
                                 "CyclicGraphs", "Fragmenter", "ReferenceCaches", "Server"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        double interpreted = allocated_by(names[i], "-Xint");
        cr_expect_gt(allocated_by(names[i], "-Xbatch"), 0.9 * interpreted, "%s", names[i]);
    }
}
