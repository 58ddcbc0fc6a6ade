// Runs Java programs on HotSpot and on our VM, and compares stdout and exit status.
//
// A file in programs/ may start with these comments:
//     // options: -Xmx32m      options for both VMs
//     // status: 3             the exit status that HotSpot must give, if it is not 0
//     // collectors: all       run on every collector that reclaims memory, not on just one
//     // runs: full            a heavy program: only in `make check-full`, and never under stress
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <glib.h>
#include <sys/wait.h>

#define PROGRAMS "vm/tests/programs"
#define SUITES "workloads/suites"
#define STRESSED "-XX:+VerifyHeap -XX:StressInterval=20000"
#define LIGHTLY_STRESSED "-XX:+VerifyHeap -XX:StressInterval=200000"

static const char *const THREADED_COLLECTORS[] = {"parallel", "cms", "g1", "immix", NULL};
static const int GC_THREAD_COUNTS[] = {1, 2, 8};

enum { MAX_CASES = 256, TIME_LIMIT_SECONDS = 600 };

// Criterion copies it to another process, so it holds no pointer.
struct oracle_case {
    char name[64];
    char arguments[1024];
    int status;
    // Which collector, in rotation, when it does not run on all.
    unsigned turn;
    bool on_all, heavy, needs_reclaiming;
};

struct case_list {
    struct oracle_case cases[MAX_CASES];
    unsigned count;
};

struct outcome {
    char *command, *output, *errors;
    int status;
};

static void outcome_clear(struct outcome *outcome) {
    g_free(outcome->command);
    g_free(outcome->output);
    g_free(outcome->errors);
}
#define OUTCOME __attribute__((cleanup(outcome_clear))) struct outcome

static const char *setting(const char *name) {
    const char *value = g_getenv(name);
    if (!value)
        g_error("%s is not set: run this through make check-oracle", name);
    return value;
}

static bool is_full_run(void) {
    return g_getenv("ORACLE_FULL") != NULL;
}

static struct outcome run(const char *folder, const char *program, const char *options,
                          const char *arguments) {
    struct outcome outcome = {.command = g_strdup_printf("timeout -k 5 %d '%s/%s' %s %s",
                                                         TIME_LIMIT_SECONDS, setting(folder),
                                                         program, options, arguments)};
    int status;
    cr_assert(
        g_spawn_command_line_sync(outcome.command, &outcome.output, &outcome.errors, &status, NULL),
        "cannot start %s", outcome.command);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return outcome;
}

// Those that reclaim memory.
static GStrv list_collectors(void) {
    OUTCOME listing = run("ORACLE_BUILD", "libexec/gclab/gc-tool", "", "collectors");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) lines = g_strsplit(listing.output, "\n", 0);
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, " \t")] = '\0';
        if (**line && strcmp(*line, "none") != 0)
            g_strv_builder_add(builder, *line);
    }
    GStrv names = g_strv_builder_end(builder);
    cr_assert(listing.status == 0 && names[0], "no collectors: %s", listing.errors);
    return names;
}

static char *first_difference(const char *expected, const char *actual) {
    size_t line = 0, i = 0;
    for (; expected[i] && expected[i] == actual[i]; i++)
        if (expected[i] == '\n')
            line = i + 1;
    expected += line, actual += line;
    return g_strdup_printf("HotSpot: %.*s\n   ours: %.*s", (int)strcspn(expected, "\n"), expected,
                           (int)strcspn(actual, "\n"), actual);
}

static void compare(const struct oracle_case *test, const struct outcome *expected,
                    const char *collector, const char *options) {
    g_autofree char *all_options = g_strdup_printf("-Xgc:%s %s", collector, options);
    OUTCOME actual = run("ORACLE_BUILD", "libexec/gclab/java", all_options, test->arguments);
    g_autofree char *difference = first_difference(expected->output, actual.output);
    cr_expect(actual.status == expected->status && strcmp(actual.output, expected->output) == 0,
              "%s\nexit status %d, HotSpot's %d\n%s\n%.1500s", actual.command, actual.status,
              expected->status, difference, actual.errors);
}

static void check_on(const struct oracle_case *test, const struct outcome *expected,
                     const char *collector, const char *stress) {
    compare(test, expected, collector, "");
    if (!stress)
        return;
    if (!is_full_run() || !g_strv_contains(THREADED_COLLECTORS, collector)) {
        compare(test, expected, collector, stress);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(GC_THREAD_COUNTS); i++) {
        g_autofree char *options =
            g_strdup_printf("%s -XX:ParallelGCThreads=%d", stress, GC_THREAD_COUNTS[i]);
        compare(test, expected, collector, options);
    }
}

// With `stress`, each plain run is followed by runs with those options.
static void check_case(const struct oracle_case *test, const char *stress) {
    OUTCOME expected =
        run("ORACLE_JDK", "bin/java", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1", test->arguments);
    cr_assert(expected.status == test->status && *expected.output, "%s gave status %d\n%s",
              expected.command, expected.status, expected.errors);
    if (*setting("ORACLE_GC")) {
        check_on(test, &expected, setting("ORACLE_GC"), stress);
        return;
    }
    g_auto(GStrv) collectors = list_collectors();
    unsigned count = g_strv_length(collectors);
    for (unsigned i = 0; i < count; i++)
        if (test->on_all || is_full_run() || i == test->turn % count)
            check_on(test, &expected, collectors[i], stress);
    if (is_full_run() && !test->needs_reclaiming)
        compare(test, &expected, "none", "");
}

static void add_case(struct case_list *list, struct oracle_case test, const char *name,
                     const char *arguments) {
    if (!strstr(name, setting("ORACLE_ONLY")) || (test.heavy && !is_full_run()))
        return;
    g_assert(list->count < MAX_CASES && strlen(arguments) < sizeof test.arguments);
    g_strlcpy(test.name, name, sizeof test.name);
    g_strlcpy(test.arguments, arguments, sizeof test.arguments);
    test.turn = g_str_hash(name);
    test.needs_reclaiming = strstr(arguments, "-Xmx") || strstr(arguments, "MaxMetaspaceSize");
    list->cases[list->count++] = test;
}

static char *header_value(const char *source, const char *key) {
    g_autofree char *prefix = g_strdup_printf("// %s: ", key);
    const char *value = strstr(source, prefix);
    value = value ? value + strlen(prefix) : "";
    return g_strndup(value, strcspn(value, "\n"));
}

static void add_program(struct case_list *list, const char *file) {
    g_autofree char *path = g_build_filename(PROGRAMS, file, NULL), *source = NULL;
    if (!g_file_get_contents(path, &source, NULL, NULL))
        g_error("cannot read %s", path);
    g_autofree char *name = g_strndup(file, strcspn(file, "."));
    g_autofree char *options = header_value(source, "options");
    g_autofree char *status = header_value(source, "status");
    g_autofree char *collectors = header_value(source, "collectors");
    g_autofree char *runs = header_value(source, "runs");
    const char *build = setting("ORACLE_BUILD");
    g_autofree char *arguments = g_strdup_printf(
        "-Djava.library.path='%s/tests/oracle' -cp '%s/tests/oracle/programs.jar' %s %s", build,
        build, options, name);
    struct oracle_case test = {.status = (int)g_ascii_strtoll(status, NULL, 10),
                               .on_all = g_str_equal(collectors, "all"),
                               .heavy = g_str_equal(runs, "full")};
    add_case(list, test, name, arguments);
}

// Adds each `java =` line of a bundled suite, at the given size or, with NULL, at its own.
static void add_suite(struct case_list *list, const char *path, const char *heap,
                      const char *size) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        g_error("cannot read %s", path);
    g_autofree char *share = g_strdup_printf("'%s/share/gclab'", setting("ORACLE_BUILD"));
    g_autoptr(GRegex) pattern =
        g_regex_new("^java = (.* \\S+\\.(\\w+)) (\\d+).*$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        g_error("%s has no Java workload", path);
    do {
        g_autofree char *command = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);
        g_autofree char *own_size = g_match_info_fetch(match, 3);
        g_autoptr(GString) arguments = g_string_new(NULL);
        g_string_printf(arguments, "%s %s %s", heap, command, size ? size : own_size);
        g_string_replace(arguments, "${share}", share, 0);
        add_case(list, (struct oracle_case){0}, name, arguments->str);
    } while (g_match_info_next(match, NULL));
}

static struct criterion_test_params parameters_of(struct case_list *list) {
    return cr_make_param_array(struct oracle_case, list->cases, list->count);
}

ParameterizedTestParameters(oracle, programs) {
    static struct case_list list;
    g_autoptr(GDir) folder = g_dir_open(PROGRAMS, 0, NULL);
    if (!folder)
        g_error("cannot list " PROGRAMS);
    for (const char *file; (file = g_dir_read_name(folder));)
        if (g_str_has_suffix(file, ".java"))
            add_program(&list, file);
    if (is_full_run())
        add_suite(&list, SUITES "/mutator.ini", "", "1");
    return parameters_of(&list);
}

ParameterizedTest(struct oracle_case *test, oracle, programs) {
    check_case(test, is_full_run() && !test->heavy ? STRESSED : NULL);
}

ParameterizedTestParameters(oracle, workloads) {
    static struct case_list list;
    add_suite(&list, SUITES "/java.ini", "-Xmx12m", "1");
    return parameters_of(&list);
}

ParameterizedTest(struct oracle_case *test, oracle, workloads) {
    check_case(test, STRESSED);
}

ParameterizedTestParameters(oracle, applications) {
    static struct case_list list;
    if (is_full_run())
        add_suite(&list, SUITES "/apps-small.ini", "-Xmx96m", NULL);
    return parameters_of(&list);
}

ParameterizedTest(struct oracle_case *test, oracle, applications) {
    check_case(test, LIGHTLY_STRESSED);
}
