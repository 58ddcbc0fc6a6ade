// The logs in fixtures/logs were written by HotSpot 8, 11, 17 and 25. The values in expected.csv
// were summed from their pause lines by a script that shares nothing with the reader.
#include "log/log.h"
#include "log/rotation.h"
#include "tests/sandbox.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

TestSuite(log, .init = sandbox_enter, .fini = sandbox_leave);

static double field(const char *key) {
    json_auto_t *object = json_loads(sandbox_output, 0, NULL);
    cr_assert(json_is_number(json_object_get(object, key)), "no %s in:\n%s", key, sandbox_output);
    return json_number_value(json_object_get(object, key));
}

static void expect_output(const char *command, int runs, int pauses, double total_ms) {
    g_autofree char *without_warnings = g_strconcat("{ ", command, "; } 2>warnings", NULL);
    sandbox_expect(without_warnings, 0, "pauses");
    cr_expect(field("runs") == runs && field("pauses") == pauses &&
                  fabs(field("total_pause_ms") - total_ms) < 1e-6,
              "`%s` should give %d runs, %d pauses and %g ms, but gave:\n%s", command, runs, pauses,
              total_ms, sandbox_output);
}

static void expect_log(const char *text, int runs, int pauses, double total_ms) {
    sandbox_write("gc.log", text);
    expect_output("gclab log --json gc.log", runs, pauses, total_ms);
}

// Each filter is a shell command that saves the log in another way.
static void expect_folder(const char *folder, const char *const *filters) {
    g_autofree char *index = g_build_filename(folder, "expected.csv", NULL);
    g_auto(GStrv) lines = g_strsplit(sandbox_read(index), "\n", -1);
    cr_assert_gt(g_strv_length(lines), 10);
    for (char **line = lines + 1; *line && **line; line++) {
        char name[200];
        int pauses;
        double total, longest;
        cr_assert_eq(sscanf(*line,
                            **line == '"' ? "\"%199[^\"]\",%d,%lf,%lf" : "%199[^,],%d,%lf,%lf",
                            name, &pauses, &total, &longest),
                     4);
        for (const char *const *filter = filters; *filter; filter++) {
            g_autofree char *command = g_strdup_printf(
                "gzip -cdf '%s/%s' | %s | gclab log --json -", folder, name, *filter);
            expect_output(command, 1, pauses, total);
            cr_expect_float_eq(field("max_pause_ms"), longest, 1e-6, "%s", command);
        }
    }
}

#define JSON_ESCAPE "sed -e 's/[\"\\]/\\\\&/g' -e 's/>/\\\\u003e/g' "

Test(log, of_every_hotspot_collector_however_it_was_saved) {
    g_autofree char *folder = g_build_filename(g_getenv("FIXTURES"), "logs", NULL);
    sandbox_expect("gclab log --json $FIXTURES/logs/*.gz | grep -c missing", 1, "0");
    expect_folder(
        folder,
        (const char *[]){
            "cat", "gzip", "sed 's/$/\\r/;G'", "iconv -t UTF-16", "tr '\\n' '\\r'",
            "sed 's/ /\u00A0/g'", "sed -E 's/([0-9])\\.([0-9])/\\1,\\2/g'",
            "sed 's/^/\033[1;36mweb-1  |\033[0m /'", "sed 's/^/        /'", "gzip | gzip",
            "sed 's/^/logs\\/gc.log.1:/'", "sed 's/^/<14>Mar  9 08:00:04 host java[411]: /'",
            (JSON_ESCAPE "-e 's/.*/{\"log\":\"&\\\\n\",\"stream\":\"stdout\"}/'"),
            (JSON_ESCAPE "-e 's/.*/{\"message\": \"&\"},/' | tr -d '\\n'"), "sed 's/>/\\&gt;/g'",
            "sed '0~7a [main] INFO [GC] freed 5M->3M(9M) in 4.2ms'", NULL});
}

// PUBLIC_GC_LOGS names a folder of other people's logs, with an expected.csv.
Test(log, from_the_public) {
    if (!g_getenv("PUBLIC_GC_LOGS"))
        cr_skip_test("PUBLIC_GC_LOGS is not set");
    expect_folder(g_getenv("PUBLIC_GC_LOGS"), (const char *[]){"cat", NULL});
}

Test(log, with_a_decimal_comma) {
    expect_log("1,500: [GC (Allocation Failure) 900K->300K(4000K), 0,0125 secs]\n", 1, 1, 12.5);
}

Test(log, with_a_safepoint_line_has_one_pause) {
    expect_log(
        "[1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 9M->3M(40M) 50.000ms\n"
        "[1.001s][info][safepoint] Safepoint \"GenCollectForAllocation\", Time since last: 9 ns, "
        "Reaching safepoint: 100000 ns, At safepoint: 50000000 ns, Total: 50100000 ns\n",
        1, 1, 50);
    expect_log("1.000: [GC (Allocation Failure) 900K->300K(4000K), 0.0500000 secs]\n"
               "1.050: Total time for which application threads were stopped: 0.0501 seconds\n",
               1, 1, 50);
}

Test(log, of_a_minor_cycle_inside_a_major_one) {
    expect_log(
        "[1.00s][info][gc       ] GC(0) Major Collection (Warmup)\n"
        "[1.01s][info][gc,phases] GC(0) Y: Pause Mark Start (Major) 1.0ms\n"
        "[1.02s][info][gc,phases] GC(0) Y: Pause Mark End 1.0ms\n"
        "[1.03s][info][gc,phases] GC(0) Y: Pause Relocate Start 1.0ms\n"
        "[1.04s][info][gc       ] GC(1) Minor Collection (Allocation Rate)\n"
        "[1.05s][info][gc,phases] GC(1) y: Pause Mark Start 1.0ms\n"
        "[1.06s][info][gc,phases] GC(1) y: Pause Mark End 1.0ms\n"
        "[1.07s][info][gc,phases] GC(1) y: Pause Relocate Start 1.0ms\n"
        "[1.07s][info][gc       ] GC(1) Minor Collection (Allocation Rate) 9M(9%)->4M(4%) 0.030s\n"
        "[1.08s][info][gc       ] Allocation Stall (main) 7.5ms\n"
        "[1.09s][info][gc,phases] GC(0) O: Pause Mark End 1.0ms\n"
        "[1.10s][info][gc,phases] GC(0) O: Pause Relocate Start 1.0ms\n"
        "[1.10s][info][gc       ] GC(0) Major Collection (Warmup) 9M(9%)->4M(4%) 0.100s\n",
        1, 8, 8);
    cr_expect_eq(field("allocation_stall_ms"), 7.5);
}

Test(log, with_a_full_collection_inside_a_young_one) {
    expect_log("[0.149s][info][gc] GC(13) Pause Full (Allocation Failure) 37M->19M(38M) 10.3ms\n"
               "[0.149s][info][gc] GC(12) Pause Young (Allocation Failure) 37M->19M(38M) 10.4ms\n",
               1, 1, 10.4);
    expect_log("[0.139s][info][gc] GC(12) Pause Young (Allocation Failure) 37M->36M(38M) 1.0ms\n"
               "[0.149s][info][gc] GC(13) Pause Full (Ergonomics) 36M->19M(38M) 10.0ms\n",
               1, 2, 11);
}

Test(log, with_a_scavenge_inside_a_remark) {
    expect_log("[0.194s][info][gc] GC(14) Pause Young (CMS Final Remark) 37M->37M(38M) 0.3ms\n"
               "[0.197s][info][gc] GC(12) Pause Remark 37M->37M(38M) 2.6ms\n",
               1, 1, 2.6);
}

Test(log, of_zgc_without_levels_leaves_out_the_steps_of_a_pause) {
    expect_log("[0.117s][gc,phases] GC(0) Pause Retire TLABS (VM Thread) 0.024ms\n"
               "[0.117s][gc,phases] GC(0) Pause Roots Setup (VM Thread) 0.011ms\n"
               "[0.117s][gc,phases] GC(0) Pause Mark Start 0.5ms\n"
               "[0.125s][gc,phases] GC(0) Pause Remap TLABS (VM Thread) 0.012ms\n"
               "[0.125s][gc,phases] GC(0) Pause Relocate Start 0.25ms\n",
               1, 2, 0.75);
}

Test(log, with_only_host_and_process_as_decorators) {
    expect_log("[vm][7] Using The Z Garbage Collector\n[vm][7] GC(0) Pause Mark Start 0.5ms\n"
               "[vm][7] Allocation Stall (main) 19.5ms\n"
               "[vm][8] Using The Z Garbage Collector\n[vm][8] GC(0) Pause Mark Start 1.0ms\n",
               2, 2, 1.5);
    cr_expect_eq(field("allocation_stall_ms"), 19.5);
}

Test(log, with_the_names_of_arrays_inside_a_pause) {
    expect_log("0.102: [Full GC (System.gc()) 0.102: [Class Histogram (before full gc): \n"
               "   1:   5223   18311152  [B\n   2:   516   61968  [[Ljava.lang.Object;\n"
               ", 0.0016 secs]\n[Unloading class [LMain; 0x0000000100060028]\n"
               " 33471K->18178K(40960K), 0.0060 secs]\n",
               1, 1, 6);
}

Test(log, of_shenandoah_on_jdk_8_is_stamped_at_either_end) {
    const char *const texts[] = {
        "2.000: [Pause Init Mark, 500.000 ms]\n2.500: [Concurrent marking, 1000.000 ms]\n",
        "2.000: [Pause Init Mark, start]\n2.500: [Pause Init Mark, 500.000 ms]\n"
        "2.500: [Concurrent marking, start]\n3.500: [Concurrent marking, 1000.000 ms]\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GPtrArray) runs = log_read_text(texts[i], strlen(texts[i]), NULL);
        const struct timeline *run = runs->pdata[0];
        cr_expect_float_eq(g_array_index(run->pauses, struct span, 0).start, 2, 1e-9);
        cr_expect_float_eq(g_array_index(run->concurrent, struct span, 0).start, 2.5, 1e-9);
    }
}

Test(log, with_stalls_of_two_threads_at_once) {
    expect_log("[1.008s][info][gc] GC(5) Pause Stall (Sweep) 9M->9M(38M) 3.0ms\n"
               "[1.010s][info][gc] GC(4) Pause Stall (Sweep) 9M->9M(38M) 10.0ms\n",
               1, 2, 10);
}

// The pauses cover 1 to 9 ms and 20 to 23 ms.
Test(log, counts_the_time_in_which_any_pause_is_under_way) {
    const struct {
        const char *kind;
        int start, duration;
    } pauses[] = {{"Young", 2, 2}, {"Stall", 1, 5},  {"Stall", 3, 4},
                  {"Young", 6, 3}, {"Stall", 20, 3}, {"Stall", 21, 2}};
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GString) events = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(pauses); i++) {
        g_string_append_printf(log, "[1.%03ds][info][gc] GC(%zu) Pause %s 9M->9M(38M) %d.0ms\n",
                               pauses[i].start + pauses[i].duration, i, pauses[i].kind,
                               pauses[i].duration);
        g_string_append_printf(events,
                               "{\"event\":\"pause\",\"kind\":\"%s\",\"start_ns\":%d000000,"
                               "\"duration_ns\":%d000000}\n",
                               pauses[i].kind, pauses[i].start, pauses[i].duration);
    }
    expect_log(events->str, 1, 6, 11);
    expect_log(log->str, 1, 6, 11);
    sandbox_expect("gclab log gc.log | tr -s ' '", 0, "Stall 4 9.00 3.50 5.00");
}

Test(log, counts_pauses_whole_that_overlap_by_their_rounded_stamps) {
    expect_log("[0.101s][info][gc] GC(0) Pause Young (Allocation Failure) 37M->36M(38M) 0.4ms\n"
               "[0.101s][info][gc] GC(1) Pause Full (Ergonomics) 36M->19M(38M) 0.5ms\n",
               1, 2, 0.9);
}

Test(log, with_a_concurrent_phase_that_cuts_into_a_pause) {
    expect_log(
        "8.0: [GC (Allocation Failure) 8.000: [ParNew: 90K->90K(90K), 0.0001 secs]8.000: "
        "[CMS8.500: [CMS-concurrent-mark: 0.9/1.0 secs] [Times: user=1.0 sys=0.0, real=1.0 secs]\n"
        " (concurrent mode failure): 500K->200K(600K), 0.7 secs] 590K->200K(690K), "
        "[Metaspace: 9K->9K(99K)], 0.71 secs] [Times: user=0.7 sys=0.0, real=0.71 secs]\n"
        "9.000: [GC pause (G1 Evacuation Pause) (young)9.010: [GC concurrent-mark-end, 0.5 secs]\n"
        ", 0.04 secs]\n",
        1, 2, 750);
}

Test(log, that_is_cut_anywhere_keeps_its_whole_pauses) {
    const char *const texts[] = {
        "[1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 9M->3M(40M) 12.500ms\n"
        "[2.000s][info][gc] GC(1) Pause Young (Allocation Failure) 9M->3M(40M) 12.500ms",
        "1.000: [GC (System.gc()) [DefNew: 9K->3K(40K), 0.0100 secs] 9K->3K(90K), 0.0125 secs]\n"
        "2.000: [GC (System.gc()) [DefNew: 9K->3K(40K), 0.0100 secs] 9K->3K(90K), 0.0125 secs]"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        for (size_t cut = strcspn(texts[i], "\n"); cut <= strlen(texts[i]); cut++) {
            g_autoptr(GPtrArray) runs = log_read_text(texts[i], cut, NULL);
            const struct timeline *run = runs->pdata[0];
            cr_assert_float_eq(timeline_total(run->pauses),
                               cut == strlen(texts[i]) ? 0.025 : 0.0125, 1e-12, "%.*s", (int)cut,
                               texts[i]);
        }
    sandbox_expect("head -c 1500 $FIXTURES/logs/jdk17-g1.log.gz | gclab log -", 0, "Young");
    cr_expect(strstr(sandbox_output, "the gzipped file is cut off"));
}

Test(log, with_dates_alone_is_plotted_by_them) {
    const char *const texts[] = {
        "[2024-12-31T23:59:55.000+0100] GC(0) Pause Young (Normal) 9M->3M(40M) 5.000ms\n"
        "[2025-01-01T00:00:05.000+0100] GC(1) Pause Young (Normal) 9M->3M(40M) 5.000ms\n",
        // The clocks go back an hour between these two.
        "2024-10-27T02:59:55.000+0200: [GC (Allocation Failure) 9K->3K(40K), 0.005 secs]\n"
        "2024-10-27T02:00:05.000+0100: [GC (Allocation Failure) 9K->3K(40K), 0.005 secs]\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        sandbox_write("gc.log", texts[i]);
        sandbox_expect("gclab log gc.log -o out && awk '!/#/ { gap = $1 - last; last = $1 } "
                       "END { print \"gap\", gap }' out/plots/timeline.dat",
                       0, "gap 10\n");
    }
}

static void write_piece(const char *path, int first_id, int from, int to) {
    g_autofree char *text =
        g_strdup_printf("[%d.000s][info][gc] GC(%d) Pause Young (Normal) 9M->3M(40M) 1.000ms\n"
                        "[%d.000s][info][gc] GC(%d) Pause Young (Normal) 9M->3M(40M) 2.000ms\n",
                        from, first_id, to, first_id + 1);
    sandbox_write(path, text);
}

Test(log, whose_uptime_starts_again_has_two_runs) {
    write_piece("gc.log.0", 0, 100, 200);
    write_piece("gc.log.1", 0, 0, 50);
    expect_output("gclab log --json gc.log.*", 2, 4, 6);
    expect_output("cat gc.log.0 gc.log.1 | gclab log --json -", 2, 4, 6);
    write_piece("gc.log.0", 40, 100, 200);
    expect_output("gclab log --json gc.log.*", 2, 4, 6);
}

Test(log, rotated_in_a_ring_is_one_run) {
    write_piece("gc.log.1", 0, 1, 50);
    write_piece("gc.log.0", 2, 60, 100);
    write_piece("gc.log", 4, 110, 200);
    expect_output("gzip gc.log.1 && : >gc.log.2 && gclab log --json gc.log gc.log*", 1, 6, 9);
    cr_expect_eq(field("wall_s"), 200);
    sandbox_write("gc.log.2", "[55.000s][info][gc,stats] Concurrent Cleanup 83 us\n");
    expect_output("gclab log --json gc.log*", 1, 6, 9);
}

Test(log, rotated_inside_a_pause_counts_it_once) {
    sandbox_write(
        "gc.log.0",
        "[0.149s][info][gc] GC(13) Pause Full (Allocation Failure) 37M->19M(38M) 10.3ms\n");
    sandbox_write(
        "gc.log",
        "[0.149s][info][gc] GC(12) Pause Young (Allocation Failure) 37M->19M(38M) 10.4ms\n");
    expect_output("gclab log --json gc.log*", 1, 1, 10.4);
    expect_output("sed -i s/0.149/0.169/ gc.log; gclab log --json gc.log*", 1, 2, 20.7);
}

Test(log, rotated_by_jdk_8_ends_with_its_current_file) {
    const char *write = "for piece in 0:30 1.current:40 2:20; do echo \"${piece#*:}.000: "
                        "[GC 9K->3K(40K), 0.001 secs]\" >gc.log.${piece%:*}; done";
    sandbox_expect(write, 0, "");
    expect_output("gclab log --json gc.log.*", 1, 3, 3);
    // The last file is left from an earlier VM, which ran for longer.
    expect_output("sed -i s/^20/50/ gc.log.2; gclab log --json gc.log.*", 2, 3, 3);
}

// The Chrome trace has every time, phase and size that was read.
Test(log, that_is_wrapped_or_has_prefixes_keeps_every_detail) {
    const char *const filters[] = {
        "sed 's/^/INFO   | jvm 1    | 2026\\/03\\/09 08:00:04 | /'", "sed 's/^/gc.log.1:/'",
        "sed p", "sed 's/^/        /'", "sed 's/>/\\&gt;/g'",
        JSON_ESCAPE "-e 's/.*/{\"log\":\"&\\\\n\"}/'",
        JSON_ESCAPE "-e 's/.*/  \"message\": \"&\",/'", "sed 's/.*/17,\"&\",x/'",
        // This line is longer than any that is read whole.
        "{ yes '\"padding\",' | head -n 200000; " JSON_ESCAPE "-e 's/.*/\"&\",/'; } | tr -d '\\n'"};
    const char *const logs[] = {"jdk8-g1", "jdk8-serial", "jdk17-g1"};
    for (size_t i = 0; i < G_N_ELEMENTS(logs) * G_N_ELEMENTS(filters); i++) {
        g_autofree char *command = g_strdup_printf(
            "gzip -cd $FIXTURES/logs/%s.log.gz >gc.log && gclab log - --trace a.json <gc.log && "
            "cat gc.log | %s | gclab log - --trace b.json && cmp a.json b.json",
            logs[i % G_N_ELEMENTS(logs)], filters[i / G_N_ELEMENTS(logs)]);
        sandbox_expect(command, 0, "");
    }
}

Test(log, in_an_archive) {
    write_piece("gc.log.1", 0, 1, 50);
    write_piece("gc.log", 2, 60, 100);
    expect_output("echo hi >note; gzip gc.log.1; tar czf logs.tar.gz gc.log* note && gclab log "
                  "--json logs.tar.gz",
                  1, 4, 6);
    expect_output("$JDK/bin/jar cMf logs.zip gc.log* && gclab log --json logs.zip", 1, 4, 6);
    expect_output("cat logs.zip | gclab log --json -", 1, 4, 6);
    expect_output(
        "$JDK/bin/jar cMf gc.log.1.zip gc.log.1.gz && gclab log --json gc.log gc.log.1.zip", 1, 4,
        6);
    sandbox_expect("head -c 250 logs.zip >cut.zip; gclab log cut.zip", 1, "cannot read cut.zip");
    sandbox_expect("tar cf none.tar note; gclab log none.tar", 1, "has no GC lines");
    sandbox_expect("cp gc.log 0; for i in 0 1 2 3 4; do tar cf $((i + 1)) $i; done; gclab log 5", 1,
                   "too many other archives");
}

Test(log, that_is_out_of_order_is_refused) {
    const char *const logs[] = {"jdk8-g1", "jdk17-g1", "jdk17-z", "jdk25-shenandoah-dates"};
    // Newest first; the halves swapped; a stretch repeated; all of it repeated.
    const char *const mixes[] = {"tac gc.log", "cat xab xaa", "cat xaa xab xab",
                                 "cat gc.log gc.log"};
    for (size_t i = 0; i < G_N_ELEMENTS(logs) * G_N_ELEMENTS(mixes); i++) {
        g_autofree char *command = g_strdup_printf(
            "gzip -cd $FIXTURES/logs/%s.log.gz >gc.log; split -n l/2 gc.log; %s | gclab log -",
            logs[i % G_N_ELEMENTS(logs)], mixes[i / G_N_ELEMENTS(logs)]);
        cr_expect(sandbox_run(command) == 1 && strstr(sandbox_output, "repeated"), "`%s` gave:\n%s",
                  command, sandbox_output);
    }
}

Test(log, of_two_vms_at_once_is_refused) {
    sandbox_expect(
        "for id in 0 1 2; do for ms in 1 2; do echo \"[$id.50${ms}s][$ms][info][gc] GC($id) "
        "Pause Young (Normal) 9M->3M(40M) $ms.000ms\"; done; done | gclab log -",
        1, "several VMs");
    sandbox_expect(
        "for time in 50 1 60 11 70 21 80 31; do echo \"$time.000: [GC 9K->3K(40K), 0.0$time "
        "secs]\"; done | gclab log -",
        1, "several VMs");
}

Test(log, whose_files_overlap_is_refused) {
    sandbox_expect("gzip -cd $FIXTURES/logs/jdk8-serial.log.gz >gc.log.0; head -n 8 gc.log.0 "
                   ">gc.log.0.current; gclab log gc.log.*",
                   1, "its files overlap");
}

Test(log, with_a_line_that_was_held_up_is_one_run) {
    expect_log("[0.030s][info][gc] GC(1) Pause Young (Normal) 9M->3M(40M) 1.000ms\n"
               "[0.010s][info][gc] GC(2) Pause Stall (Sweep) 9M->9M(40M) 2.000ms\n",
               1, 2, 3);
}

Test(log, of_jdk_8_starts_again_at_its_header_unless_it_rotates) {
    const char *const before[] = {"", "2026-03-09 08:00:00 GC log file created gc.log.1\n"};
    for (int rotates = 0; rotates < 2; rotates++) {
        g_autofree char *text = g_strdup_printf(
            "CommandLine flags: -XX:+PrintGC\n1.000: [GC 9K->3K(40K), 0.001 secs]\n%s"
            "CommandLine flags: -XX:+PrintGC\n2.000: [GC 9K->3K(40K), 0.002 secs]\n",
            before[rotates]);
        expect_log(text, 2 - rotates, 2, 3);
    }
}

Test(log, says_what_it_is_missing) {
    write_piece("gc.log.0", 0, 1, 10);
    write_piece("gc.log.3", 7, 50, 60);
    sandbox_expect("gclab log --json gc.log.0", 0, "\"warnings\": []");
    sandbox_expect("gclab log gc.log.3", 0, "missing the start of its run, before GC(7)");
    sandbox_expect("cat gc.log.* | gclab log -", 0, "missing 5 of its collections");
    expect_output("gclab log --json gc.log.*", 1, 4, 6);
    cr_expect_float_eq(field("wall_s"), 20.001, 1e-9);
    cr_expect(strstr(sandbox_output, "files of its rotation are missing"));
    sandbox_expect(
        "for n in 1 3; do echo \"${n}0.000: [GC 9K->3K(40K), 0.001 secs]\" >old.log.$n; done; "
        "gclab log old.log.*",
        0, "files of its rotation are missing");
    sandbox_expect(
        "printf '[11.000s][warning][  ] %6d messages dropped due to async logging\\n' 7 40 "
        ">>gc.log.0; gclab log gc.log.0",
        0, "missing 47 messages that the VM dropped");
}

Test(log, rotated_inside_a_long_cycle_is_missing_nothing) {
    write_piece("gc.log.0", 0, 1, 2);
    write_piece("gc.log.1", 2, 3, 4);
    sandbox_write("gc.log", "[5.000s][info][gc] GC(1) Concurrent Mark Cycle 3000.000ms\n"
                            "[6.000s][info][gc] GC(4) Pause Young (Normal) 9M->3M(40M) 1.000ms\n");
    sandbox_expect("gclab log --json gc.log*", 0, "\"warnings\": []");
}

Test(log, of_shenandoah_has_its_pacing_as_stalls) {
    expect_log(
        "[0.100s][info][gc      ] GC(0) Pause Init Mark 1.000ms\n"
        "[0.200s][info][gc,stats] Pacing                           450000 us\n"
        "[0.200s][info][gc,stats]     450 of   200 ms (225.0%): <total>\n"
        "[0.300s][info][gc,stats] Pacing                             9500 us\n"
        "[0.400s][info][gc,stats] Pacing = 0.460 s (a = 229750 us) (n = 2) (lvls, us = 9500)\n",
        1, 1, 1);
    cr_expect_float_eq(field("allocation_stall_ms"), 459.5, 1e-9);
    cr_expect_float_eq(field("wall_s"), 0.4, 1e-9);
}

Test(log, of_openj9_is_refused_by_name) {
    sandbox_expect("echo '<verbosegc version=\"1\">' | gclab log -", 1, "OpenJ9");
}

Test(log, stored_for_one_process_is_one_run_and_must_be_whole) {
    sandbox_write("trace", "[0.030s][info][gc] GC(0) Pause Young (Normal) 9M->3M(40M) 1.000ms\n"
                           "[0.010s][info][gc] GC(0) Concurrent Mark Cycle\n"
                           "[0.050s][info][gc] GC(1) Pause Young (Normal) 9M->3M(40M) 2.000ms\n");
    struct timeline *trace = log_read_trace("trace", NULL);
    cr_expect_float_eq(timeline_total(trace->pauses), 0.003, 1e-12);
    timeline_free(trace);
    sandbox_expect("gzip trace && truncate -s -20 trace.gz", 0, "");
    g_autoptr(GError) error = NULL;
    cr_assert_null(log_read_trace("trace.gz", &error));
    cr_expect(strstr(error->message, "trace.gz: unexpected end of file"), "%s", error->message);
}

Test(log, side_by_side_with_another) {
    write_piece("a.log", 0, 1, 2);
    write_piece("b.log", 0, 1, 3);
    expect_output("gclab log --json a.log b.log", 2, 4, 6);
    sandbox_expect("gclab log a.log b.log -o out", 0, "a.log    b.log");
    sandbox_expect("cut -d, -f1,4-6 out/summary.csv", 0,
                   "log,wall_s,pauses,total_pause_ms\na.log,2,2,3\nb.log,3,2,3\n");
    sandbox_expect("grep -c 'data:image/svg' out/report.html", 0, "6");
}

Test(log, without_gc_lines_is_an_error) {
    const char *const texts[] = {
        "", "hello\n", "[GC] a program's own line, 5 ms]x\n[0.1s][info][class,load] Main\n",
        "{\"event\":\"pause\",\"song\":3}\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        sandbox_write("app.log", texts[i]);
        sandbox_expect("gclab log app.log -o out", 1, "app.log has no GC lines");
    }
    sandbox_expect("ls out", 2, "");
    sandbox_expect("gclab log missing.log", 1, "cannot read missing.log");
    sandbox_expect("gclab log .", 1, "directory");
    sandbox_expect("gclab log", 1, "name a log");
}

Test(log, beyond_the_limits) {
    write_piece("gc.log", 0, 1, 2);
    expect_output(
        "{ head -c 3000000 /dev/zero | tr '\\0' '['; echo; cat gc.log; } | gclab log --json -", 1,
        2, 3);
    sandbox_expect("yes \"$(cat gc.log | sed s/2.000s/9.000s/)\" | gclab log -", 1, "10000 runs");
    sandbox_expect("truncate -s 33G gc.log; gclab log gc.log", 1, "limit of 32 GB");
}

static const char stream[] =
    "{\"event\":\"start\",\"version\":1,\"collector\":\"cms\",\"heap_max\":9000000,\"clock_ns\":5}"
    "\n"
    "{\"event\":\"pause\",\"id\":0,\"kind\":\"Young\",\"cause\":\"Allocation "
    "Failure\",\"start_ns\":1000000,"
    "\"duration_ns\":2000000,\"cpu_ns\":3000000,\"safepoint_ns\":1,\"used_before\":2097152,\"used_"
    "after\":1048576,"
    "\"capacity\":9000000,\"mutator_gc_ns\":7,\"allocated_bytes\":9,\"spaces\":[{\"name\":\"eden\","
    "\"before\":2097152,"
    "\"after\":0,\"capacity\":9},{\"name\":\"old\",\"before\":0,\"after\":1048576,\"capacity\":9}],"
    "\"phases\":[{\"name\":"
    "\"roots\",\"duration_ns\":500000},{\"name\":\"copy\",\"duration_ns\":1000000}],\"counters\":{"
    "\"promoted\":1}}\n"
    "{\"event\":\"concurrent\",\"id\":1,\"name\":\"Concurrent "
    "Mark\",\"start_ns\":4000000,\"duration_ns\":5000000,\"cpu_ns\":1}\n"
    "{\"event\":\"end\",\"time_ns\":10000000,\"mutator_gc_ns\":250000,\"concurrent_cpu_ns\":1}\n";

Test(log, of_events_says_when_a_line_is_damaged) {
    sandbox_write("events.jsonl", stream);
    sandbox_expect("sed '3s/.$//' events.jsonl | gclab log -", 0, "missing 1 of its events");
}

Test(log, as_a_chrome_trace) {
    sandbox_write("events.jsonl", stream);
    expect_output("gclab log --json events.jsonl --trace trace.json", 1, 1, 2);
    json_auto_t *trace = json_load_file("trace.json", 0, NULL);
    g_autoptr(GString) slices = g_string_new(NULL);
    size_t i;
    json_t *event;
    json_array_foreach(json_object_get(trace, "traceEvents"), i, event) {
        const char *name;
        double start, duration;
        if (json_unpack(event, "{ss sF sF}", "name", &name, "ts", &start, "dur", &duration) == 0)
            g_string_append_printf(slices, "%s %.0f+%.0f; ", name, start, duration);
    }
    cr_expect_str_eq(
        slices->str,
        "Young 1000+2000; roots 1000+500; copy 1500+1000; Concurrent Mark 4000+5000; ");
    sandbox_expect("gclab log events.jsonl --trace events.jsonl", 1, "would overwrite the log");
}

// A viewer drops a slice that overlaps another on its track.
Test(log, as_a_chrome_trace_keeps_overlapping_slices_apart) {
    sandbox_expect("seq -f '[1.0%02.0fs][info][gc] Allocation Stall (t) 100.0ms' 40 | "
                   "gclab log - --trace t.json",
                   0, "");
    sandbox_expect("echo $(grep '\"X\"' t.json | grep -o 'tid[^,]*' | sort -u | wc -l) "
                   "$(grep -c '\"X\"' t.json) $(grep -c '\"b\"' t.json) $(grep -c '\"e\"' t.json)",
                   0, "16 16 24 24");
}

Test(log, of_events_reads_alike_in_any_layout) {
    sandbox_write("events.jsonl", stream);
    sandbox_expect(
        "gclab log events.jsonl --trace a.json --json >a && sed -i 's/\":/\": /g' events.jsonl && "
        "gclab log events.jsonl --trace b.json --json | cmp - a && cmp a.json b.json && grep -c "
        "'\"old\"' b.json",
        0, "2");
}
