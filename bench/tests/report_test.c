// Reports of made-up experiments, whose figures can be worked out by hand.
#include "draw/quote.h"
#include "report/ranking.h"
#include "speed/figures.h"
#include "tests/sandbox.h"

#include <math.h>

TestSuite(report, .init = sandbox_enter, .fini = sandbox_leave);

// A run of `wall` ms, after a warm-up that has a long pause of its own. Its CPU time is 10 ms more,
// and its one pause costs as much CPU time as it lasts. `count` is the invocation, from 1.
static const char prelude[] =
    "count=$(grep -cxF -- \"$gc $heap$options\" calls)\n"
    "finish() {\n"
    "  wall=$1 pause=$2\n"
    "  cat >$events <<END\n"
    "{\"event\":\"start\",\"collector\":\"$gc\",\"clock_ns\":1000000000}\n"
    "{\"event\":\"pause\",\"kind\":\"Full\",\"start_ns\":1000,\"duration_ns\":900000000}\n"
    "{\"event\":\"pause\",\"kind\":\"Full\",\"start_ns\":1010000000,\"duration_ns\":$((pause * "
    "1000000)),"
    "\"used_before\":9000000,\"used_after\":3000000,\"phases\":[{\"name\":\"${3:-mark}\","
    "\"duration_ns\":900000}]}\n"
    "{\"event\":\"heap_map\",\"time_ns\":1020000000,\"block_bytes\":4096,\"spaces\":[\"${3:-old}\"]"
    ","
    "\"space\":[0,0,-1],\"fill\":[100,30,0]}\n"
    "{\"event\":\"profile\",\"objects\":4,\"bytes\":64,\"sizes\":[{\"up_to\":16,\"objects\":4}],"
    "\"survival\":"
    "[{\"age_bytes\":65536,\"fraction\":0.5}],\"types\":[{\"name\":\"${3:-Node}\",\"allocated_"
    "bytes\":64}]}\n"
    "END\n"
    "  echo gclab: iteration warmup=1 start_ns=1000000000 end_ns=2000000000 cpu_ns=1 >&2\n"
    "  echo gclab: iteration warmup=0 start_ns=2000000000 end_ns=$((2000 + wall))000000 "
    "cpu_ns=${cpu:-$((wall + 10))}000000 $more >&2\n"
    "  echo gclab: latency ${latency:-1000000:98 30000000:2} >&2\n"
    "  exit\n"
    "}\n";

static void run_experiment(const char *directory, const char *options, const char *script) {
    g_autofree char *whole = g_strconcat(prelude, script, NULL);
    g_autofree char *command =
        g_strdup_printf(": >calls; gclab run s.ini --no-report -o %s %s", directory, options);
    sandbox_write_suite("heap = 32m\ninvocations = 3", whole);
    sandbox_expect(command, 0, "");
}

static struct analysis *load(const char *directory) {
    g_autoptr(GError) error = NULL;
    struct analysis *analysis = analysis_load(directory, &error);
    cr_assert(analysis, "%s", error->message);
    return analysis;
}

Test(report, gives_figures_of_the_timed_iterations) {
    run_experiment("e", "", "[ $gc = a ] && finish $((100 + count % 3 * 10)) 20; finish 220 40");
    sandbox_expect("gclab report e", 0, "a.so is fastest: 0.110 s. Clearly behind: b.so (2.00×).");
    // a.so takes 100, 110 and 120 ms, and t is 4.3027 at two degrees of freedom.
    const char *const cases[][3] = {
        {"a.so", "wall_s", "<0.11>"},
        {"a.so", "wall_s_low", "<0.0851586"},
        {"a.so", "pauses", "<1>"},
        {"a.so", "max_pause_ms", "<20>"},
        {"a.so", "lbo_wall", "<1.22222222>"},
        {"b.so", "lbo_wall", "<2.44444444>"},
        {"b.so", "lbo_cpu", "<2.3>"},
        {"b.so", "mmu_100ms_percent", "<60>"},
        {"b.so", "p90_latency_ms", "<1>"},
        {"b.so", "p99_latency_ms", "<30>"},
        {"b.so", "mmu_1s_percent", "<>"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        sandbox_expect_cell("e/summary.csv", cases[i][0], cases[i][1], cases[i][2]);
    sandbox_expect_cell("e/geomeans.csv", "b.so,total_pause_ms", "over_best", "<2>");
    sandbox_expect("wc -l <e/runs.csv; cd e && ls $(tail -1 runs.csv | sed 's/.*,//')", 0, "7\n");
    sandbox_expect("cat e/tables.tex", 0, "32m & a.so & 0.110 {\\tiny $\\pm$0.025}");
    sandbox_expect("grep -c 'src=\"[^d]\\|<script\\|<link' e/report.html", 1, "0");
}

Test(report, gives_each_vm_its_own_lower_bound) {
    run_experiment("e", "", "[ $gc = a ] && finish 100 20; finish 220 20");
    struct analysis *analysis = load("e");
    cr_expect_float_eq(analysis_scenarios_of(analysis, 0)->cells[1].figures[METRIC_LBO_WALL].value,
                       220 / 80.0, 1e-9);
    analysis_free(analysis);
    sandbox_expect("sed -i '/\"label\": \"b.so\"/,$ s/\"launcher\": \"\"/\"launcher\": \"java\"/' "
                   "e/experiment.json",
                   0, "");
    analysis = load("e");
    cr_expect_float_eq(analysis_scenarios_of(analysis, 0)->cells[1].figures[METRIC_LBO_WALL].value,
                       220 / 200.0, 1e-9);
    analysis_free(analysis);
}

Test(report, says_when_a_ratio_is_too_close_to_call) {
    run_experiment(
        "e", "",
        "[ $gc = a ] && finish $((100 + count % 3 * 10)) 20; finish $((105 + count % 3 * 10)) 20");
    sandbox_expect("gclab report e | tr -s ' \\n' ' '", 0,
                   "a.so is fastest: 0.110 s. Too close to call: b.so (1.05×).");
}

Test(report, keeps_intervals_within_what_a_figure_can_be) {
    run_experiment("e", "--invocations 2", "[ $count = 1 ] && finish 200 1; finish 210 95");
    sandbox_expect("gclab report e >/dev/null && ! grep -h -e '\t-' e/plots/mmu.dat "
                   "e/plots/throughput-against-pause.dat",
                   0, "");
    sandbox_expect_cell("e/summary.csv", "a.so", "mmu_100ms_percent_low", "<0>");
    sandbox_expect_cell("e/summary.csv", "a.so", "mmu_100ms_percent_high", "<100>");
    sandbox_expect_cell("e/summary.csv", "a.so", "total_pause_ms_low", "<0>");
    sandbox_expect_cell("e/summary.csv", "a.so", "lbo_wall_low", "<1>");
    sandbox_expect("cat e/tables.tex", 0, "48.0 {\\tiny (0--645)}");
}

Test(report, counts_overlapping_stalls_once) {
    run_experiment("e", "",
                   "(finish 100 20); for thread in $(seq 32); do\n"
                   "echo '{\"event\":\"pause\",\"kind\":\"Stall\",\"start_ns\":1020000000,"
                   "\"duration_ns\":50000000}'; done >>$events; exit");
    sandbox_expect("gclab report e | tr -s ' \\n' ' '", 0, "pauses least: 60.0 ms");
    sandbox_expect_cell("e/summary.csv", "a.so", "paused_percent", "<60>");
}

// The mock stands in for bdwgc too. In the tightest heap it thrashes, and we look ten times better.
Test(report, of_make_bench_quotes_the_worse_heap_and_leaves_thrashing_out) {
    sandbox_expect("cp mock mock-bdwgc", 0, "");
    run_experiment("e", "--gc a.so,bdwgc --heap 24m,32m,48m --invocations 2",
                   "case $gc$heap in peer24) finish 1000 700;; peer32) finish 400 100;; "
                   "peer48) finish 200 20;; esac; finish 100 20");
    struct analysis *analysis = load("e");
    struct scores table = scores_new();
    figures_add(
        &table, analysis,
        &(struct figure_row){.title = "Time", .top = "a.so", .bottom = "bdwgc", .target = 1});
    cr_expect(strstr(table.rows->str, "| Time | ≤ 1 | 0.50 (0.50–0.50) | 24m: none, 32m: 0.25, "
                                      "48m: 0.50 | 0.50 w at 48m | | met on part |"),
              "%s", table.rows->str);
    cr_expect_str_eq(table.notes->str,
                     "- Left out: w at 24m, as bdwgc thrashes, paused for 70% of the time.\n");
    scores_clear(&table);
    analysis_free(analysis);
}

Test(report, of_make_bench_takes_the_best_peer_of_each_case) {
    sandbox_expect("cp mock mock-bdwgc && cp mock mock-malloc", 0, "");
    run_experiment("e", "--gc a.so,bdwgc,malloc --heap 24m,32m --invocations 2",
                   "case $0$heap in *bdwgc24) finish 1000 1;; *bdwgc32) finish 125 1;; "
                   "*malloc*) finish 200 1;; esac; finish 100 1");
    struct analysis *analysis = load("e");
    struct scores table = scores_new();
    figures_add(&table, analysis, &(struct figure_row){.title = "Time", .target = 0.7});
    cr_expect(strstr(table.rows->str, "| 24m: 0.50, 32m: 0.80 | 0.80 w at 32m | | missed |"), "%s",
              table.rows->str);
    scores_clear(&table);
    analysis_free(analysis);
}

Test(report, weighs_cpu_time) {
    run_experiment("e", "", "[ $gc = a ] && cpu=100 || cpu=143; finish 100 20");
    sandbox_expect("gclab report e | tr -s ' \\n' ' '", 0,
                   "CPU time a.so uses least: 0.100 s. Clearly behind: b.so (1.43×).");
}

Test(report, says_where_the_order_changes_with_the_heap) {
    run_experiment("e", "--heap 24m,32m,48m",
                   "case $gc$heap in a24) finish 400 9;; b48) finish 150 9;; b*) finish 200 9;; "
                   "esac; finish 100 9");
    sandbox_expect("gclab report e | tr -s ' \\n' ' '", 0,
                   "Wall time on w: a.so beats b.so at 32m (2.00×) but loses at 24m (2.00×).");
    cr_expect_not(strstr(sandbox_output, "Total pause on w"));
}

Test(report, says_how_much_compiling_was_timed_and_warns) {
    run_experiment("e", "",
                   "[ $gc = a ] && more=compile_ns=2000000 || more=compile_ns=30000000\n"
                   "finish 100 20");
    sandbox_expect("gclab report e | tr -s ' \\n' ' '", 0,
                   "16.0% of the timed part on average, and for 30.0% at most (w on b.so). "
                   "Not warm Still compiling or speeding up while timed: w (on b.so).");
    sandbox_expect_cell("e/summary.csv", "a.so", "compile_ms", "<2>");
    run_experiment("faster", "",
                   "(finish 100 20); echo gclab: iteration warmup=0 start_ns=2100000000 "
                   "end_ns=2170000000 cpu_ns=1 >&2; exit");
    sandbox_expect("gclab report faster", 0, "Not warm");
    sandbox_expect_cell("faster/summary.csv", "a.so", "speedup_percent", "<30>");
    sandbox_expect_cell("faster/summary.csv", "a.so", "compile_ms", "<>");
}

Test(report, takes_the_compile_time_of_a_whole_process_from_its_events) {
    run_experiment("e", "",
                   "(finish 100 20) 2>$([ $gc = a ] && echo /dev/null || echo said)\n"
                   "echo '{\"event\":\"end\",\"compile_ns\":7000000}' >>$events\n"
                   "[ $gc = a ] || cat said >&2; exit");
    sandbox_expect("gclab report e", 0, "");
    sandbox_expect_cell("e/summary.csv", "a.so", "compile_ms", "<7>");
    // b.so has timed iterations, and the total does not say how much fell into them.
    sandbox_expect_cell("e/summary.csv", "b.so", "compile_ms", "<>");
}

// gnuplot's table of a plot has the points as they are drawn.
static void tabulate(const char *plot) {
    g_autofree char *command = g_strdup_printf(
        "cd e/plots && gnuplot -e \"set table 'drawn'\" %s.gp 2>/dev/null; "
        "awk '$NF == \"i\" && NF == 3 { print $1 }' drawn | sort -gu | xargs echo x:",
        plot);
    sandbox_expect(command, 0, "");
}

Test(report, draws_numbers_where_they_belong) {
    run_experiment("e", "--heap 24m,48m --sweep=-Dn=5,1,2 --invocations 1", "finish 100 20");
    sandbox_expect("gclab report e", 0, "");
    tabulate("time-against-heap");
    cr_expect_str_eq(sandbox_output, "x: 24 48\n");
    tabulate("sweep-dn-wall-time");
    cr_expect_str_eq(sandbox_output, "x: 1 2 5\n");
}

// b.so keeps 10 ms at the highest rate, but not at the one below it.
Test(report, gives_the_highest_rate_within_each_bound) {
    run_experiment("e", "--sweep=-Drate=3000,1000,2000 --invocations 1",
                   "case $gc$options in a*rate=3000*) ns=2000000 ;; a*) ns=500000 ;; "
                   "*rate=2000*) ns=50000000 ;; *) ns=5000000 ;; esac\n"
                   "latency=$ns:1000; finish 100 20");
    sandbox_expect("gclab report e | tr -s ' '", 0, " a.so 2,000 3,000 3,000\n");
    cr_expect(g_regex_match_simple(" b.so [^0-9 ]+ 1,000 3,000\n", sandbox_output, 0, 0));
    tabulate("sweep-drate-p99-9-latency");
    cr_expect_str_eq(sandbox_output, "x: 1000 2000 3000\n");
}

Test(report, joins_no_categories) {
    run_experiment("e", "--gc a.so --sweep=-Dn=x,y --invocations 1", "finish 100 20");
    sandbox_expect("gclab report e", 0, "");
    sandbox_expect("cd e/plots; gnuplot -e \"set table 'drawn'\" sweep-dn-wall-time.gp; "
                   "awk '/^# Curve 1 /, /^# Curve 2 /' drawn | grep -c ' i$'",
                   1, "0\n");
}

Test(look, of_a_plug_in_keeps_its_colour_in_any_company) {
    struct look alone[1] = {{0}}, second[2] = {{0}};
    look_assign(alone, (const char *[]){"mine.so"}, 1);
    look_assign(second, (const char *[]){"other.so", "mine.so"}, 2);
    cr_expect_str_eq(alone[0].colour, second[1].colour);
    cr_expect_neq(second[0].marker, second[1].marker);
}

Test(report, ranks_all_over_the_same_heaps_and_lists_failures) {
    run_experiment(
        "e", "--gc a.so,b.so,c.so --heap 24m,32m,48m",
        "case $gc$heap$((count % 3)) in b241|c[23]*) echo OutOfMemoryError >&2; exit 1;; esac\n"
        "case $gc$heap in a24) finish 900 9;; a32) finish 400 9;; b*) finish 300 9;; esac; finish "
        "100 9");
    struct analysis *analysis = load("e");
    struct ranking ranking = ranking_make(analysis, METRIC_WALL, NULL);
    cr_expect_eq(ranking.scenarios->len, 2);
    cr_expect_float_eq(ranking.standings[0].mean.value, 0.2, 1e-9);
    cr_expect_float_eq(ranking.standings[1].over_best.value, 1.5, 1e-9);
    cr_expect(isnan(ranking.standings[2].mean.value));
    ranking_clear(&ranking);
    analysis_free(analysis);
    sandbox_expect("gclab report e --heap 32m | tr -s ' \\n' ' '", 0,
                   "w at 24m b.so 1 of 3 out of memory");
    cr_expect(strstr(sandbox_output, "The means leave out w (at 24m)") &&
              strstr(sandbox_output, "c.so finished too little"));
    sandbox_expect_cell("e/summary.csv", "b.so,24m", "wall_s", "<>");
    sandbox_expect("grep -A1 '# w: b.so' e/plots/time-against-heap.dat", 0, "b.so\n32\t0.3");
    sandbox_expect("gclab report e --heap 9x", 1, "has no heap '9x'");
}

Test(report, says_never_paused_only_of_one_that_never_did) {
    sandbox_write("d.so", "");
    run_experiment("e", "--gc a.so,b.so,c.so,d.so --heap 24m,32m,48m --invocations 1",
                   "case $gc$heap in a[23]*|b48|d[23]*) finish 100 9;; esac; finish 100 0");
    sandbox_expect(
        "gclab report e | tr -s ' \\n' ' '", 0,
        "c.so never paused. b.so paused in too few cases to be ranked. Of the rest, a.so");
}

Test(report, of_two_experiments_marks_what_changed) {
    run_experiment("old", "", "finish $((200 + count % 3)) 20");
    run_experiment(
        "new", "",
        "[ $gc = a ] && finish $((100 + count % 3)) 30; finish $((200 + count % 3 * 2)) 20");
    sandbox_expect("gclab report old new | tr -s ' \\n' ' '", 0, "Better a.so: Wall time -50%");
    cr_expect(strstr(sandbox_output, "Worse a.so: Total pause +50%"), "%s", sandbox_output);
    sandbox_expect_cell("new/against-old/changes.csv", "a.so,wall_s", "significant", "<true>");
    sandbox_expect_cell("new/against-old/changes.csv", "b.so,wall_s", "significant", "<false>");
    sandbox_expect("gclab report old new -o old", 1, "old holds an experiment");
    // Without an interval nothing is significant, so a white dot hollows out each marker.
    run_experiment("once", "--invocations 1", "finish 100 20");
    sandbox_expect(
        "gclab report old once >/dev/null && echo $(grep -c \"gpPt6'.*rgb(255, 255, 255)\" "
        "once/against-old/plots/change-wall-time.svg) hollow",
        0, "2 hollow");
    run_experiment("other", "--heap 40m", "finish 100 20");
    sandbox_expect("gclab report old other", 1, "no runs of the same workload, heap and collector");
}

Test(report, names_what_is_wrong) {
    sandbox_expect("gclab report", 1, "name the folder");
    sandbox_expect("gclab report nowhere", 1, "nowhere");
    run_experiment("e", "--invocations 1", "finish 100 20");
    sandbox_expect("PATH=$(dirname \"$(command -v gclab)\") gclab report e", 1, "gnuplot");
    cr_expect(strstr(sandbox_output, "One invocation gives no intervals"));
    sandbox_expect("rm e/runs/1/0-0.jsonl.gz; gclab report e", 1, "0-0.jsonl.gz");
}

// ---- Users' text

#define HOSTILE "=<script>&'`touch hit`$(touch hit)@x%s]]>"

static bool is_well_formed(const char *xml) {
    static const GMarkupParser parser = {0};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
    return g_markup_parse_context_parse(context, xml, -1, NULL) &&
           g_markup_parse_context_end_parse(context, NULL) && !strstr(xml, "]]>");
}

// This draws every kind of plot that an experiment has.
Test(report, keeps_text_as_text) {
    g_autofree char *quoted = g_shell_quote(HOSTILE);
    g_autofree char *options =
        g_strdup_printf("--inspect --invocations 2 --heap 32m,48m --sweep=-Xmn=1m,%s", quoted);
    g_autofree char *script = g_strdup_printf("finish $((100 + count)) 20 %s", quoted);
    run_experiment("e", options, script);
    sandbox_expect("gclab report e", 0, "Wrote");
    sandbox_expect("find . -name hit | grep .", 1, "");
    const char *page = sandbox_read("e/report.html");
    cr_expect(!strstr(page, "<script") && strstr(page, "=&#60;script&#62;&#38;&#39;`touch hit`"));
    const char *const plots[] = {"overview",
                                 "sweep-xmn-wall-time",
                                 "time-against-heap",
                                 "throughput",
                                 "lbo-cpu",
                                 "mmu",
                                 "pause-percentiles",
                                 "latency-percentiles",
                                 "timeline-w-at-32m",
                                 "occupancy-w-at-32m",
                                 "phases-w-at-32m",
                                 "heap-map-w",
                                 "throughput-against-pause",
                                 "survival",
                                 "object-sizes",
                                 "allocators-w"};
    for (size_t i = 0; i < G_N_ELEMENTS(plots); i++) {
        g_autofree char *path = g_strdup_printf("e/plots/%s.svg", plots[i]);
        cr_expect(is_well_formed(sandbox_read(path)), "%s", path);
    }
    cr_expect(strstr(sandbox_read("e/plots/allocators-w.svg"),
                     "=&lt;script>&amp;'`touch hit`$(touch hit)@x%s]] >"));
    // A plot's script and data are all that it takes to draw it again.
    sandbox_expect(
        "mkdir again && cp e/plots/mmu.gp e/plots/mmu.dat again && cd again && gnuplot mmu.gp && "
        "cmp mmu.svg ../e/plots/mmu.svg && head -qc 4 mmu.pdf mmu.png",
        0, "%PDF\x89PNG");
}

Test(report, keeps_a_workloads_name_and_the_folders_as_text) {
    const char *name = "=\"<script> `touch hit`$(touch hit)@x %s{}";
    g_autofree char *suite = g_strdup_printf("[suite]\ngc = a.so\nheap = 32m\ninvocations = 1\n"
                                             "[workload %s]\nnative = ./mock 20\n",
                                             name);
    g_autofree char *folder = g_strconcat(name, "'\nx", NULL);
    g_autofree char *file = g_strconcat(folder, ".ini", NULL);
    sandbox_write(file, suite);
    g_setenv("NAME", folder, true);
    sandbox_expect(
        "gclab run \"$NAME.ini\" -o \"$NAME\" && gclab report \"$NAME\" \"$NAME\" -o both && "
        "mv \"$NAME\" e && ! find . -name hit | grep . && ! grep '<script' */report.html",
        0, "");
    const char *field = "\n\"'=\"\"<script> `touch hit`$(touch hit)@x %s{}\",";
    cr_expect(strstr(sandbox_read("e/summary.csv"), field) &&
              strstr(sandbox_read("e/runs.csv"), field) &&
              strstr(sandbox_read("both/changes.csv"), field));
    cr_expect(
        strstr(sandbox_read("e/plots/mmu.svg"), "=\"&lt;script> `touch hit`$(touch hit)@x %s{}<"));
    cr_expect(
        strstr(sandbox_read("e/tables.tex"), "\\$(touch hit)@x \\%s\\{\\}' x: geometric means"));
}

Test(report, keeps_a_log_and_its_name_as_text) {
    sandbox_write(
        "=\"`touch hit`\n<script>\\",
        "[1.0s][info][gc] GC(0) Pause '''`touch hit`\\\"\x1b[2J\xff\\ 9M->3M(40M) 1.0ms\n");
    sandbox_expect("gclab log =* -o out", 0, "'''`touch hit`\\\" [2J\uFFFD\\");
    sandbox_expect("find . -name hit | grep .", 1, "");
    cr_expect(strstr(sandbox_read("out/summary.csv"), "\n\"'=\"\"`touch hit` <script>\\\","));
    cr_expect(strstr(sandbox_read("out/plots/timeline.svg"), "=\"`touch hit` &lt;script>\\<"));
    cr_expect_not(strstr(sandbox_read("out/report.html"), "<script"));
}

static void expect_quoted(void (*quote)(GString *, const char *), const char *text,
                          const char *expected) {
    g_autoptr(GString) out = g_string_new(NULL);
    quote(out, text);
    cr_expect_str_eq(out->str, expected);
}

Test(quote, for_spreadsheets_and_latex) {
    expect_quoted(quote_csv, "g1 -Xmn8m", "g1 -Xmn8m");
    expect_quoted(quote_csv, "\t@SUM(1,2)", "\"' @SUM(1,2)\"");
    expect_quoted(quote_csv, "-1+1", "'-1+1");
    expect_quoted(quote_latex, "--a!`b", "-{}-a!\\textasciigrave{}b");
    expect_quoted(quote_latex, "[a_b] 5% \\input{x} $#&~",
                  "{[}a\\_b] 5\\% \\textbackslash{}input\\{x\\} \\$\\#\\&\\textasciitilde{}");
}
