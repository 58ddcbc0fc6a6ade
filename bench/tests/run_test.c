// `gclab run` from the outside. The mock workload makes each kind of ending on demand.
#include "run/progress.h"
#include "tests/sandbox.h"

TestSuite(run, .init = sandbox_enter, .fini = sandbox_leave);

// Only to store runs: the report has tests of its own, and takes far longer than these runs.
#define RUN_JOBS "gclab run s.ini -o out --no-report"

Test(run, records_what_a_workload_reports_and_where) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "");
    sandbox_expect("gclab run s.ini", 0, "");
    const struct store_experiment *experiment = sandbox_load("results/s");
    cr_assert_str_eq(experiment->provenance.command_line, "gclab run s.ini");
    cr_assert(g_regex_match_simple("^(17|21|25)\\b", experiment->provenance.jdk, 0, 0));
    cr_assert_eq(experiment->run_count, 2);
    const struct store_run *run = &experiment->runs[1];
    cr_assert_eq(run->status, STORE_OK);
    cr_assert_str_eq(run->host, g_get_host_name());
    cr_assert(run->wall_ns > 0 && run->peak_rss_bytes > 0);
    cr_assert_eq(run->iteration_count, 2);
    cr_assert(run->iterations[0].warmup && !run->iterations[1].warmup);
    cr_assert_eq(run->iterations[1].end_ns - run->iterations[1].start_ns, 4000000);
    cr_assert_eq(run->latency_count, 2);
    cr_assert(run->latencies[1].ns == 250000 && run->latencies[1].count == 2);
    cr_assert_str_eq(run->trace, "results/s/runs/1/1-0.jsonl.gz");
    sandbox_expect("zcat results/s/runs/1/1-0.jsonl.gz", 0, "\"collector\":\"b\"");
}

Test(run, interleaves_collectors_and_turns_their_order) {
    sandbox_write_suite("heap = 32m, 48m\ninvocations = 2", "");
    sandbox_expect(RUN_JOBS, 0, "");
    cr_assert_str_eq(sandbox_read("calls"), "a 32\nb 32\na 48\nb 48\nb 32\na 32\nb 48\na 48\n");
}

Test(run, tells_failures_apart_and_goes_on) {
    sandbox_write_suite("heap = 10m, 21m, 22m, 23m, 24m, 25m\ninvocations = 1",
                        "case $gc$heap in a21) kill -KILL $$;; a22) echo other;;\n"
                        "a23) echo 'bad sum' >&2; exit 2;; a24) exit 3;; esac");
    sandbox_expect("gclab run s.ini -o out", 1, "of 12 runs, 2 crashed and 2 gave a wrong result");
    const struct store_run *runs = sandbox_load("out")->runs;
    enum store_status expected[] = {STORE_OUT_OF_MEMORY, STORE_CRASH, STORE_WRONG_RESULT,
                                    STORE_WRONG_RESULT,  STORE_CRASH, STORE_OK};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        cr_expect_eq(runs[i].status, expected[i], "at heap %zu: %s", i, runs[i].message);
    cr_assert_str_eq(runs[1].message, "killed by SIGKILL");
    cr_assert_str_eq(runs[3].message, "exit status 2: bad sum");
}

Test(run, stops_a_run_at_its_time_limit) {
    sandbox_write_suite("heap = 32m\ninvocations = 1\ntimeout = 0.1", "sleep 1000");
    sandbox_expect("gclab run s.ini -o out --gc a.so", 1, "");
    cr_assert_eq(sandbox_load("out")->runs[0].status, STORE_TIMEOUT);
}

Test(run, believes_a_peer_over_a_majority) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "[ $gc = peer ] || echo wrong");
    sandbox_expect("cp mock mock-bdwgc; gclab run s.ini -o out --gc a.so,b.so,bdwgc", 1, "2 gave");
    cr_assert_eq(sandbox_load("out")->runs[2].status, STORE_OK);
}

Test(run, accepts_varying_output_only_when_told_to) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "echo $gc");
    sandbox_expect(RUN_JOBS, 1, "2 gave a wrong result");
    cr_assert_eq(sandbox_load("out")->runs[0].status, STORE_WRONG_RESULT);
    cr_assert(strstr(sandbox_load("out")->runs[1].message, "--no-compare"));
    sandbox_expect("gclab run s.ini -o other --no-compare", 0, "");
}

Test(run, sweeps_every_combination) {
    sandbox_write_suite("heap = 32m\ninvocations = 1\noptions = -Dx=1\nsweep = -Xmn=4m, 8m", "");
    sandbox_expect("gclab run s.ini -o out --gc 'a.so -XX:Own=3' --sweep -XX:Flag=+,- --plan | sh",
                   0, "");
    cr_assert_str_eq(sandbox_read("calls"), "a 32 -Dx=1 -XX:Own=3 -Xmn4m -XX:+Flag\n"
                                            "a 32 -Dx=1 -XX:Own=3 -Xmn4m -XX:-Flag\n"
                                            "a 32 -Dx=1 -XX:Own=3 -Xmn8m -XX:+Flag\n"
                                            "a 32 -Dx=1 -XX:Own=3 -Xmn8m -XX:-Flag\n");
    const struct store_configuration *last = &sandbox_load("out")->configurations[3];
    cr_assert_str_eq(last->label, "a.so -XX:Own=3 -Xmn8m -XX:-Flag");
    cr_assert_str_eq(last->settings[0].value, "8m");
}

Test(run, keeps_inspection_out_of_the_timed_runs) {
    sandbox_write_suite("heap = 48m, 32m\ninvocations = 2\ninspect = yes", "");
    sandbox_expect(RUN_JOBS " && grep -n HeapMap calls", 0,
                   "5:a 48 -XX:+HeapMap -XX:+LifetimeProfile\n6:b 48 -XX:+HeapMap");
    cr_assert_eq(sandbox_load("out")->run_count, 8);
    cr_assert_eq(sandbox_load("out")->inspection_count, 2);
}

Test(run, starts_bdwgc_in_the_way_that_serves_it_better) {
    sandbox_write_suite("heap = 30m, 60m\ninvocations = 1", "");
    sandbox_write("mock-bdwgc", "#!/bin/sh\necho $1 $2 >>calls\n"
                                "case $2 in -Xms30m | -Xms40m) exit 1 ;; esac\n");
    sandbox_expect("chmod +x mock-bdwgc; " RUN_JOBS " --gc bdwgc && tail -2 calls", 0,
                   "-Xmx30m -Xms20m\n-Xmx60m -Xms60m\n");
}

Test(run, lets_bdwgc_have_its_whole_heap) {
    sandbox_expect("$(dirname \"$(command -v gclab)\")/../libexec/gclab/workloads/trees-bdwgc "
                   "-Xmx16m -Xms16m -XX:EventFile=events 2 && head -1 events",
                   0, "\"heap_initial\":16777216,");
}

Test(run, pre_touches_with_or_without_a_peer) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "");
    sandbox_expect(RUN_JOBS, 0, "");
    cr_assert_str_eq(sandbox_load("out")->configurations[0].options[1], "-XX:+AlwaysPreTouch");
}

Test(run, gives_runs_a_clean_environment_and_records_it) {
    sandbox_write_suite("heap = 32m\ninvocations = 1\nenv = ONE=a b",
                        "echo \"<$GC_DONT_GC$MALLOC_CONF|$ONE|$TWO|$TZ>\" >seen");
    sandbox_expect("GC_DONT_GC=1 MALLOC_CONF=zero:true TWO=2 TZ=UTC gclab run s.ini -o out "
                   "--env TWO --plan >jobs && TZ=CET sh jobs && cat seen",
                   0, "<|a b|2|UTC>");
    sandbox_expect("gclab report out >/dev/null && grep -o 'TZ=UTC.*TWO=2' out/report.html", 0, "");
    sandbox_expect(RUN_JOBS " --env TWO=3", 1, "other settings");
    sandbox_expect(RUN_JOBS " --env NO_SUCH", 1, "NO_SUCH is not set");
}

Test(run, never_calls_a_run_in_another_heap_ok) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "[ $gc = a ] || bytes=209715200");
    sandbox_expect(RUN_JOBS, 1, "not as planned (its heap was 200m, not 32m");
    cr_assert_eq(sandbox_load("out")->runs[1].status, STORE_NOT_AS_PLANNED);
    sandbox_expect("gclab minheap s.ini", 1, "b.so: not as planned at 64m");
}

Test(run, finds_reports_after_a_progress_bar_or_dots) {
    sandbox_write_suite("heap = 32m\ninvocations = 1",
                        "[ $gc = a ] && printf '\\rdone 100%%\\r' >&2 || printf ... >&2");
    sandbox_expect(RUN_JOBS, 0, "");
    cr_assert_eq(sandbox_load("out")->runs[0].iteration_count, 2);
    cr_assert_eq(sandbox_load("out")->runs[1].iteration_count, 2);
}

Test(run, fails_a_run_with_more_iterations_than_it_can_keep) {
    sandbox_write_suite(
        "heap = 32m\ninvocations = 1",
        "[ $gc = b ] || yes gclab: iteration warmup=1 start_ns=0 end_ns=1 cpu_ns=1 |"
        " head -100000 >&2");
    sandbox_expect(RUN_JOBS " || true", 0, "");
    cr_assert_str_eq(sandbox_load("out")->runs[0].message,
                     "it reported more than 100000 iterations");
    cr_assert_eq(sandbox_load("out")->runs[1].status, STORE_OK);
}

Test(run, shows_the_first_line_that_differs) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "seq 5000; [ $gc != c ] || echo oops");
    sandbox_expect("gclab run s.ini -o out --gc a.so,b.so,c.so", 1,
                   "line 5001 is 'oops', not 'checksum 42'");
    for (int remembered = 0; remembered < 2; remembered++)
        sandbox_expect("gclab minheap s.ini --gc a.so,c.so", 1, "line 5001 is 'oops', not");
}

Test(run, names_an_option_that_logs_among_the_results) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "");
    sandbox_expect("gclab run --gc a.so -- -verbose:gc Main", 1, "leave out -verbose:gc: it logs");
    sandbox_expect(RUN_JOBS " --options '-Xlog:gc*::uptime'", 1, "leave out -Xlog:gc*::uptime");
    sandbox_expect(RUN_JOBS " --gc 'a.so -Xlog:gc'", 1, "leave out -Xlog:gc");
    sandbox_expect(RUN_JOBS " --options '-Xlog:gc:stderr -Xlog:gc:file=x'", 0, "");
}

Test(run, gives_a_peer_only_the_workloads_built_for_it) {
    sandbox_write("s.ini", "[suite]\ngc = a.so, malloc\nheap = 32m\ninvocations = 1\n"
                           "[workload one]\nnative = ./mock 1\n[workload two]\nnative = ./two 1\n");
    sandbox_expect("cp mock two; cp mock two-malloc; " RUN_JOBS, 0, "");
    cr_assert_str_eq(sandbox_read("calls"), "a 32\na 32\npeer 32\n");
    sandbox_expect("gclab run s.ini --workloads 'o*'", 1, "malloc can run none of the workloads");
}

Test(run, names_the_cause_of_a_bad_request) {
    sandbox_write_suite("heap = 32m", "");
    sandbox_expect("gclab run s.ini --gc hotspot:cms", 1, "unknown collector 'hotspot:cms'");
    sandbox_expect("gclab run s.ini --gc d.so", 1, "no collector plug-in at d.so");
    sandbox_expect("gclab run s.ini --gc hotspot:g1 --jdk .", 1, ". is not a JDK");
    sandbox_expect("gclab run s.ini --heap 12q", 1, "--heap: bad heap size '12q'");
    sandbox_expect("gclab run s.ini --workloads x", 1, "no workload matches 'x': s has w");
    sandbox_expect("gclab run s.ini --gc a.so --gc b.so", 1, "--gc is given twice");
    sandbox_expect("gclab run s.ini --options -Xmx1g", 1, "leave out -Xmx1g");
    sandbox_expect("gclab run --gc a.so -- -XX:+UseG1GC Main", 1, "leave out -XX:+UseG1GC");
    sandbox_expect("gclab run --gc a.so -- -mx200m Main", 1, "leave out -mx200m");
    sandbox_expect("gclab run --gc a.so -- -cp x", 1, "no main class");
    sandbox_expect("gclab run t.ini", 1, "cannot read the suite 't.ini'");
    sandbox_expect("gclab run s.ini --fast", 1, "--fast");
    sandbox_expect("gclab run", 1, "name one suite");
    sandbox_expect("gclab walk", 1, "unknown command 'walk'");
    sandbox_expect("test ! -e results && test ! -s calls", 0, "");
}

Test(run, never_overwrites_or_mixes) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "");
    sandbox_expect(RUN_JOBS " && cp -r out before", 0, "");
    sandbox_expect("gclab run s.ini -o out --heap 33m", 1, "experiment with other settings");
    sandbox_expect("echo patch >b.so; gclab run s.ini -o out", 1, "experiment on another build");
    sandbox_expect("diff -r before out", 0, "");
    sandbox_expect("mkdir logs; touch logs/report.html; gclab run s.ini -o logs", 1,
                   "logs already has report.html");
    sandbox_expect("gclab run s.ini -o new --plan; cp -r out/runs new; gclab run s.ini -o new", 1,
                   "belongs to another experiment or build");
}

Test(run, notices_a_rebuild_in_mid_run) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "[ $gc = a ] || echo patch >a.so");
    sandbox_expect("gclab run s.ini -o out", 1, "is not the build that out was begun with");
    cr_assert_eq(sandbox_load("out")->run_count, 1);
}

// The third run starts a grandchild and signals gclab. Both hold a lock, which is free once they
// have gone.
static void interrupt_and_resume(const char *signal_name, int status) {
    g_autofree char *script = g_strdup_printf(
        "if [ $(wc -l <calls) = 3 ]; then exec 9>held; flock 9; sleep 1000 & kill -%s $PPID; "
        "wait; fi",
        signal_name);
    sandbox_write_suite("heap = 32m\ninvocations = 2", script);
    sandbox_expect("exec env --default-signal gclab run s.ini -o out", status, "");
    sandbox_expect("flock --timeout 120 held true", 0, "");
    cr_assert_eq(sandbox_load("out")->run_count, 2);
    sandbox_expect("gclab run s.ini -o out", 0, "Resuming out: 2 of 4 runs are done");
    cr_assert_str_eq(sandbox_read("calls"), "a 32\nb 32\nb 32\nb 32\na 32\n");
}

Test(run, resumes_after_ctrl_c_and_leaves_no_process) {
    interrupt_and_resume("INT", 130);
}

Test(run, resumes_after_kill_9_and_leaves_no_process) {
    interrupt_and_resume("KILL", 137);
}

// A limit on file size makes writes fail as a full disk does, and needs no root.
Test(run, resumes_after_writes_fail) {
    sandbox_write_suite("heap = 32m\ninvocations = 1",
                        "[ $(wc -l <calls) != 2 ] || prlimit --pid $PPID --fsize=10");
    sandbox_expect("trap '' XFSZ; gclab run s.ini -o out", 1, "the same command resumes");
    cr_assert_eq(sandbox_load("out")->run_count, 1);
    sandbox_expect("gclab run s.ini -o out", 0, "1 of 2 runs are done");
    cr_assert_eq(sandbox_load("out")->runs[1].status, STORE_OK);
}

Test(run, resumes_in_a_folder_whose_name_is_not_utf_8) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "");
    sandbox_expect(
        "mkdir '\xE9t\xE9'; cp s.ini script mock *.so '\xE9t\xE9'; cd '\xE9t\xE9'; " RUN_JOBS
        " --plan && " RUN_JOBS " && wc -l calls",
        0, "2 calls");
}

Test(run, keeps_a_second_gclab_out) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "gclab run s.ini -o out 2>second");
    sandbox_expect("gclab run s.ini -o out --gc a.so; cat second", 0, "another gclab is running");
}

Test(run, repeats_a_run_that_was_suspended) {
    sandbox_write_suite("heap = 32m\ninvocations = 1",
                        "[ $(wc -l <calls) != 1 ] || kill -CONT $PPID");
    sandbox_expect(RUN_JOBS, 0, "");
    cr_assert_str_eq(sandbox_read("calls"), "a 32\na 32\nb 32\n");
}

Test(run, keeps_a_job_on_one_host) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "");
    sandbox_expect(RUN_JOBS " && rm out/runs/1/1-0.json", 0, "");
    sandbox_expect("sed -i 's/\"host\":\"/&other-/' out/runs/1/0-0.json; gclab job out 1", 0,
                   "begun on another host");
    cr_assert_str_eq(sandbox_load("out")->runs[0].host, g_get_host_name());
    sandbox_expect("gclab job out 2", 1, "out has jobs 1 to 1");
}

#define AWKWARD "'=a b - c\"$(touch x)`touch x`{}{1}@%j<script>'\\''s'"
#define BROKEN AWKWARD "'\n;touch x;'"

Test(run, hands_jobs_to_gnu_parallel) {
    sandbox_write_suite("heap = 32m\ninvocations = 3", "");
    sandbox_expect("HOME=$PWD gclab run s.ini --sshlogin : -o " BROKEN, 0, "0/3, -:-- left: jobs");
    sandbox_expect("mv " BROKEN " out && ! find . -name x | grep .", 0, "");
    cr_assert_eq(sandbox_load("out")->run_count, 6);
}

Test(run, quotes_the_jobs_that_it_prints) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "");
    sandbox_expect("gclab run s.ini --plan -o " AWKWARD " | sh -e && test ! -e x", 0, "");
    cr_assert_str_eq(sandbox_read("calls"), "a 32\nb 32\n");
    sandbox_expect("gclab run s.ini --plan -o " BROKEN, 1, "a path with a line break");
}

// The stand-in scheduler runs one job, and waits until gclab has shown that.
Test(run, shows_the_time_left_on_a_cluster) {
    sandbox_write_suite("heap = 32m\ninvocations = 2", "");
    sandbox_write("sbatch", "#!/bin/sh\ngclab job --quiet . 1\n"
                            "timeout 120 sh -c 'until grep -q 1/2 ../shown; do sleep 0.1; done'\n"
                            "gclab job --quiet . 2\n");
    sandbox_expect("chmod +x sbatch; TERM=xterm PATH=$PWD:$PATH script -qfe shown -c '" RUN_JOBS
                   " --slurm' "
                   "</dev/null >/dev/null && grep -aE '1/2, [0-9]+:[0-9]+ left' shown",
                   0, "jobs on the cluster");
}

Test(run, asks_slurm_for_whole_nodes_with_their_memory) {
    sandbox_write_suite("heap = 32m\ninvocations = 1", "");
    sandbox_write("sbatch", "#!/bin/sh\necho \"$@\"; gclab job --quiet . 1\n");
    sandbox_expect("chmod +x sbatch; PATH=$PWD:$PATH " RUN_JOBS " --slurm", 0,
                   "--exclusive --mem=0");
}

Test(run, takes_any_path_for_a_suite_a_plug_in_and_a_jdk) {
    sandbox_write("s.ini", "[suite]\ngc = ${suite}/a.so -Dx, ${suite}/b.so\nheap = 32m\n"
                           "invocations = 1\n[workload w]\nnative = ${suite}/mock 20\n");
    sandbox_expect("folder=" BROKEN
                   "' -copy'; mkdir \"$folder\" && mv s.ini *.so mock \"$folder\" && "
                   "gclab run \"$folder/s.ini\" -o out --no-report",
                   0, "");
    cr_assert_str_eq(sandbox_read("calls"), "a 32 -Dx\nb 32\n");
    sandbox_expect("jdk=" BROKEN "' -17'; ln -s \"$JDK\" \"$jdk\" && gclab run --heap 32m "
                   "--gc \"hotspot:serial@./$jdk -Dx\" -- Missing",
                   1, "Could not find or load main class");
    sandbox_expect("test ! -e x", 0, "");
}

Test(run, refuses_a_bad_option_of_a_c_workload_before_storing_anything) {
    sandbox_write("s.ini", "[suite]\ngc = bdwgc, generational\nheap = 16m\ninvocations = 1\n"
                           "[workload w]\nnative = ${libexec}/workloads/trees 1\n");
    sandbox_expect(RUN_JOBS " --options -XX:Nonsense=1", 1, "w does not start on generational: ");
    sandbox_expect(RUN_JOBS " --options -Xmn24m", 1, "does not start on generational: the young");
    sandbox_expect("sed 's/trees 1/trees 0/' s.ini >t.ini; gclab run t.ini -o out", 1,
                   "SIZE must be");
    cr_assert_not(g_file_test("out", G_FILE_TEST_EXISTS));
    sandbox_expect(RUN_JOBS " --options -Xmn24m --heap 16m,48m", 0, "at 16m: out of memory");
}

Test(run, is_built_with_the_jdk_that_the_vm_is_pointed_at) {
    sandbox_expect("for jdk in named usual; do mkdir -p $jdk/bin; ln -s /bin/true $jdk/bin/javac; "
                   "echo 'JAVA_VERSION=\"21.0.99\"' >$jdk/release; done; "
                   "GCLAB_JDK=named JAVA_HOME=usual \"$FIXTURES/../../../scripts/find-jdk.sh\"",
                   0, "/named");
}

Test(run, records_the_jdk_that_the_vm_is_pointed_at) {
    sandbox_write_suite("heap = 32m", "");
    sandbox_expect(
        "mkdir -p jdk/bin; touch jdk/bin/java; echo 'JAVA_VERSION=\"21.0.99\"' >jdk/release; "
        "GCLAB_JDK=jdk gclab run s.ini -o one --plan && "
        "GCLAB_JDK= JAVA_HOME=jdk gclab run s.ini -o two --plan",
        0, "");
    cr_expect_str_eq(sandbox_load("one")->provenance.jdk, "21.0.99");
    cr_expect_str_eq(sandbox_load("two")->provenance.jdk, "21.0.99");
}

Test(run, fails_if_its_output_cannot_be_written) {
    sandbox_write_suite("heap = 32m", "");
    sandbox_expect("gclab run s.ini --plan >/dev/full", 1, "cannot write the standard output");
}

Test(run, installs_only_the_packages_that_are_missing) {
    sandbox_write_suite("heap = 32m\npackages = have, lack", "");
    sandbox_write("dpkg-query", "#!/bin/sh\n[ $4 = have ] && echo install ok installed\n");
    sandbox_write("apt-get", "#!/bin/sh\necho apt-get \"$@\"\n");
    sandbox_write("sudo", "#!/bin/sh\n\"$@\"\n");
    sandbox_expect("chmod +x dpkg-query apt-get sudo; PATH=$PWD:$PATH gclab run s.ini --plan", 0,
                   "apt-get install -y -qq --no-install-recommends lack\n");
}

Test(run, estimates_time_left_by_workload) {
    struct progress_group groups[] = {
        {.left = 2, .timed = 1, .seconds = 10}, {.left = 1, .timed = 3, .seconds = 6}, {.left = 5}};
    cr_assert_float_eq(progress_seconds_left(&(struct progress){groups, .group_count = 3}),
                       2 * 10 + 1 * 2 + 5 * 4, 1e-9);
    cr_assert_lt(progress_seconds_left(&(struct progress){groups + 2, .group_count = 1}), 0);
}
