// gclab record, and traces as workloads.
#include "log/log.h"
#include "support/paths.h"
#include "tests/sandbox.h"

#include <stdlib.h>

#define RECORD_SPLAY "gclab record -o app.trace -- -cp \"$JAR\" gclab.workloads.Splay 1"
#define COMPILE_FIXTURE "\"$JDK/bin/javac\" -d . \"$FIXTURES/Recorded.java\" && "

static void find_programs(void) {
    sandbox_enter();
    g_autofree char *jar = paths_share("workloads/workloads.jar");
    g_autofree char *player = paths_libexec("workloads/replay");
    g_setenv("JAR", jar, true);
    g_setenv("REPLAY", player, true);
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", true); // The JDK's launcher has some.
}

TestSuite(replay, .init = find_programs, .fini = sandbox_leave);

struct collections {
    double count, copied_bytes, bytes_left;
};

static struct collections collections_in(const char *events) {
    struct timeline *timeline = log_read_trace(events, NULL);
    cr_assert(timeline);
    struct collections sum = {0};
    ARRAY_EACH(struct span, pause, timeline->pauses) {
        if (!timeline_is_stall(pause)) {
            sum.count++;
            sum.bytes_left += pause->used_after;
        }
    }
    ARRAY_EACH(struct count, count, timeline->counts) {
        if (g_str_equal(count->name, "survived_bytes") ||
            g_str_equal(count->name, "promoted_bytes"))
            sum.copied_bytes += count->amount;
    }
    timeline_free(timeline);
    return sum;
}

static void expect_within_a_tenth(const char *workload, const char *what, double replayed,
                                  double real) {
    cr_expect_float_eq(replayed / real, 1, 0.1, "%s: %.0f %s for %.0f", workload, replayed, what,
                       real);
}

// `program` is a main class and its arguments. Each of `heaps` is -Xmx, a slash and -Xmn.
// The program may begin with an option, which the recorder gets too.
static void expect_alike(const char *program, const char *heaps) {
    g_setenv("PROGRAM", program, true);
    sandbox_expect("gclab record -o app.trace -- -cp \"$JAR:.\" $PROGRAM >recorded", 0, "");
    g_auto(GStrv) settings = g_strsplit(heaps, " ", 0);
    for (char **heap = settings; *heap; heap++) {
        g_setenv("HEAP", *heap, true);
        sandbox_expect("set -- -Xgc:generational -Xms${HEAP%/*} -Xmx${HEAP%/*} -Xmn${HEAP#*/}\n"
                       "gclab java -Xint \"$@\" -XX:EventFile=real -cp \"$JAR:.\" $PROGRAM |\n"
                       "  cmp - recorded && \"$REPLAY\" \"$@\" -XX:EventFile=replayed app.trace",
                       0, "replay ");
        g_autofree char *name = g_strdup_printf("%s in %s", program, *heap);
        struct collections real = collections_in("real"), replayed = collections_in("replayed");
        cr_assert_geq(real.count, 5, "%s", name);
        expect_within_a_tenth(name, "collections", replayed.count, real.count);
        expect_within_a_tenth(name, "bytes copied", replayed.copied_bytes, real.copied_bytes);
        expect_within_a_tenth(name, "bytes left", replayed.bytes_left, real.bytes_left);
    }
}

// The later two have few collections. They have no full one, whose turn a few bytes could decide.
Test(replay, looks_to_generational_as_the_program_did) {
    static const char heaps[] = "16m/512k 64m/2m 64m/5m";
    expect_alike("gclab.workloads.BinaryTrees 2 --iterations 3", heaps);
    expect_alike("gclab.workloads.Splay 2 --iterations 3", heaps);
    expect_alike("gclab.workloads.LruCache 2 --iterations 3", heaps);
    expect_alike("gclab.workloads.CyclicGraphs 2 --iterations 3", heaps);
}

Test(replay, looks_the_same_with_many_threads_in_a_small_nursery) {
    sandbox_expect(COMPILE_FIXTURE "true", 0, "");
    expect_alike("gclab.workloads.Server 2 --iterations 3", "16m/512k 128m/512k");
    expect_alike("Recorded crowd", "64m/512k");
}

Test(replay, looks_the_same_with_references_classes_and_large_arrays) {
    sandbox_expect(COMPILE_FIXTURE "true", 0, "");
    expect_alike("Recorded weak", "16m/512k 16m/2m");
    expect_alike("Recorded soft", "16m/512k 16m/2m");
    expect_alike("Recorded classes", "16m/4m");
    expect_alike("Recorded intern", "16m/1m 16m/2m");
    expect_alike("Recorded arrays", "16m/512k 8m/2m");
}

Test(replay, keeps_what_a_queue_releases_until_its_own_collector_gets_there) {
    sandbox_expect(COMPILE_FIXTURE "true", 0, "");
    expect_alike("Recorded finalizers", "32m/2m 32m/6m");
    expect_alike("Recorded queue", "32m/2m 32m/6m");
}

Test(replay, changes_no_reference_that_only_a_stale_cache_leads_to) {
    sandbox_expect(COMPILE_FIXTURE "gclab record -o app.trace -- Recorded nested &&\n"
                                   "\"$REPLAY\" -Xmx32m -Xmn256k app.trace",
                   0, "replay ");
}

// Making a proxy class uses weak caches of the JDK's.
Test(replay, empties_weak_caches_at_the_pace_of_the_nursery_that_the_recorder_is_given) {
    sandbox_expect(COMPILE_FIXTURE "true", 0, "");
    expect_alike("-Xmn8m Recorded classes", "64m/8m");
}

Test(replay, collects_when_the_vm_had_too_many_classes) {
    sandbox_expect(COMPILE_FIXTURE "gclab record -o app.trace -- Recorded heavy &&\n"
                                   "\"$REPLAY\" -Xms256m -Xmx256m -Xlog:gc app.trace",
                   0, "Pause Full (Metadata GC Threshold)");
}

// The releases that wrote these formats recorded the fixtures, and printed these lines for them.
Test(replay, opens_earlier_formats) {
    static const char *const cases[][2] = {{"format-1.trace", "replay 0: e14b686f21574719"},
                                           {"format-2.trace", "replay 0: 6dc2ea8323b07fc1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_setenv("TRACE", cases[i][0], true);
        sandbox_expect("\"$REPLAY\" -Xmx4m -XX:+VerifyHeap \"$FIXTURES/$TRACE\"", 0, cases[i][1]);
        sandbox_expect("\"$REPLAY-malloc\" \"$FIXTURES/$TRACE\"", 0, cases[i][1]);
        sandbox_expect("gclab run --gc copying,malloc --heap 8m --invocations 1 --no-report "
                       "\"$FIXTURES/$TRACE\"",
                       0, "");
    }
}

Test(replay, is_the_same_each_time) {
    sandbox_expect(RECORD_SPLAY " && for log in first second; do\n"
                                "  \"$REPLAY\" -Xms8m -Xmx8m -Xmn1m -Xlog:gc::none app.trace |\n"
                                "    sed 's/[0-9.]*ms$//' >$log\n"
                                "done && cmp first second && cat first",
                   0, "Pause Young");
}

// jemalloc overwrites what is freed, so an object that is freed too soon changes the checksum.
Test(replay, follows_references_threads_and_heap_walks_on_every_collector) {
    sandbox_expect(COMPILE_FIXTURE
                   "gclab record -o app.trace -- Recorded all &&\n"
                   "MALLOC_CONF=junk:true \"$REPLAY-malloc\" app.trace >expected &&\n"
                   "for name in $(gclab collectors | cut -d' ' -f1 | grep -vx none); do\n"
                   "  \"$REPLAY\" -Xgc:$name -Xmx12m -XX:+VerifyHeap app.trace >found &&\n"
                   "    cmp expected found || exit\n"
                   "done && test -s found && \"$REPLAY\" -Xlog:gc app.trace",
                   0, "System.gc()");
}

Test(replay, records_stores_without_end) {
    sandbox_expect(COMPILE_FIXTURE "gclab record -o app.trace -- Recorded stores &&\n"
                                   "\"$REPLAY-malloc\" app.trace >expected &&\n"
                                   "\"$REPLAY\" -XX:+VerifyHeap app.trace | cmp - expected",
                   0, "");
}

// The recorder collects only after each 8 MB here, and the VM's own objects take about one.
Test(replay, frees_each_object_when_it_became_unreachable) {
    sandbox_expect(COMPILE_FIXTURE "gclab record -o app.trace -- Recorded cycles &&\n"
                                   "\"$REPLAY-malloc\" app.trace",
                   0, "at most ");
    double live = strtod(strstr(sandbox_output, "at most ") + strlen("at most "), NULL) / (1 << 20);
    cr_expect(live > 16.5 && live < 19, "%.1f MB were live", live);
}

Test(replay, runs_a_trace_on_collectors_plug_ins_and_malloc) {
    sandbox_expect(RECORD_SPLAY " && cp \"${REPLAY%/*}/../barriers.so\" mine.so &&\n"
                                "gclab run --gc generational,./mine.so,malloc --invocations 1 "
                                "--no-report app.trace",
                   0, "");
    const struct store_experiment *experiment = sandbox_load("results/app");
    cr_expect_eq(store_count_runs(experiment, STORE_OK), 3);
    cr_expect_gt(experiment->workloads[0].minimum_heap, 1 << 20);
    sandbox_expect("gclab record -o app.trace -- -cp \"$JAR\" gclab.workloads.LruCache 1 &&\n"
                   "gclab run --gc generational,./mine.so,malloc --invocations 1 app.trace",
                   1, "another build");
}

Test(replay, takes_traces_and_programs_to_record_in_a_suite) {
    sandbox_write("s.ini", "[suite]\ngc = copying, malloc\nheap = 16m\ninvocations = 1\n"
                           "[workload given]\ntrace = ${suite}/app.trace --warmup 1\n"
                           "[workload made]\nrecord = -cp ${share}/workloads/workloads.jar "
                           "gclab.workloads.LruCache 1\n");
    sandbox_expect(RECORD_SPLAY " && gclab run s.ini --no-report", 0, "Recording made");
    cr_expect_eq(store_count_runs(sandbox_load("results/s"), STORE_OK), 4);
    sandbox_expect("gclab run s.ini --no-report", 0, "");
    cr_expect_null(strstr(sandbox_output, "Recording"));
}

Test(replay, refuses_a_bad_trace_by_name_before_any_run) {
    static const char *const cases[][2] = {
        {"head -c 100000 app.trace >bad.trace", "bad.trace is cut off"},
        {"head -c 20 app.trace >bad.trace", "bad.trace is cut off"},
        {": >bad.trace", "bad.trace is empty"},
        {"echo '[suite]' >bad.trace", "bad.trace is not a trace"},
        {"cat app.trace app.trace >bad.trace", "bad.trace is damaged"},
        {"spoil 8", "version of the format"},
        {"spoil 40", "bad.trace is damaged: its header"},
        {"spoil 64", "bad.trace is damaged: its header"},
        {"spoil 100000", "bad.trace is damaged"},
        {"spoil $(($(wc -c <app.trace) - 4))", "bad.trace is damaged"},
        {"rm bad.trace", "bad.trace: No such file"},
    };
    sandbox_expect(RECORD_SPLAY, 0, "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command = g_strdup_printf(
            "spoil() { cp app.trace bad.trace; printf oops | dd of=bad.trace bs=1 seek=$1 "
            "conv=notrunc; }\n%s; gclab run --gc copying,malloc bad.trace",
            cases[i][0]);
        sandbox_expect(command, 1, cases[i][1]);
    }
    sandbox_expect("find . -name '*.json'", 0, "");
    cr_expect_str_empty(sandbox_output);
}

Test(replay, keeps_an_earlier_trace_if_the_program_fails) {
    sandbox_write("app.trace", "earlier");
    sandbox_expect(COMPILE_FIXTURE "gclab record -o app.trace -- Recorded fail", 1,
                   "app.trace.failed");
    sandbox_expect("\"$REPLAY\" app.trace.failed", 0, "replay ");
    sandbox_expect("gclab record -o app.trace -- -XX:+NoSuchOption Recorded", 1, "NoSuchOption");
    sandbox_expect("gclab record -- Recorded", 1, "name a trace");
    sandbox_expect("gclab record -o . -- Recorded", 1, "not a plain file");
    sandbox_expect("cat app.trace; echo *.part", 0, "earlier*.part");
}
