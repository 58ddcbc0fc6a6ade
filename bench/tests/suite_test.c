#include "plan/java_arguments.h"
#include "plan/suite_file.h"

#include <criterion/criterion.h>
#include <string.h>

static struct suite *parse(const char *text, GError **error) {
    return suite_file_parse("/my suites/s.ini", text, strlen(text), error);
}

Test(suite, reads_a_file_as_people_save_it) {
    g_autoptr(GError) error = NULL;
    struct suite *suite =
        parse("\xEF\xBB\xBF[ Suite ]\r\n\r\n  GC =\u00A0g1 ,copying,  ; two\r\n"
              "\tHeap: \"1.50X, 64 MB, 1.5g\" # three\r\n"
              "[workload a name that is longer than the fifty bytes of a short one]\r"
              "java = -cp ${suite}/a.jar Main 'two words'",
              &error);
    cr_assert(suite, "%s", error->message);
    cr_assert(g_strv_equal((const char **)suite->collectors, (const char *[]){"g1", "copying", 0}));
    const struct store_heap *heaps = (struct store_heap *)suite->heaps->data;
    cr_assert_str_eq(heaps[0].label, "1.5x");
    cr_assert(heaps[0].factor == 1.5 && heaps[1].bytes == 64 << 20 && heaps[2].bytes == 1536 << 20);
    const struct suite_workload *workload = suite->workloads->pdata[0];
    cr_assert_str_eq(workload->name, "a name that is longer than the fifty bytes of a short one");
    cr_assert(g_strv_equal((const char **)workload->arguments,
                           (const char *[]){"-cp", "/my suites/a.jar", "Main", "two words", 0}));
    suite_free(suite);
}

Test(suite, sees_no_comment_inside_quotes) {
    struct suite *suite = parse("[suite]\njdk = \"/a ;b\" # it's here\n[workload w]\n"
                                "java = Main 'issue #3' \"a\\\" ;b\" c\\ ;d ; it's the end\n",
                                NULL);
    cr_assert_str_eq(suite->jdk, "/a ;b");
    const struct suite_workload *workload = suite->workloads->pdata[0];
    cr_assert(g_strv_equal((const char **)workload->arguments,
                           (const char *[]){"Main", "issue #3", "a\" ;b", "c ;d", NULL}));
    suite_free(suite);
}

Test(suite, reads_traces_and_recordings_as_commands) {
    struct suite *suite = parse(
        "[workload a]\ntrace = \"my app.trace\"\n[workload b]\nrecord = Main 'issue #3'\n", NULL);
    const struct suite_workload *replayed = suite->workloads->pdata[0];
    const struct suite_workload *recorded = suite->workloads->pdata[1];
    cr_assert(g_str_has_suffix(replayed->arguments[1], "my app.trace"));
    cr_assert_str_eq(recorded->arguments[1], "issue #3");
    suite_free(suite);
}

Test(suite, keeps_a_long_line_whole) {
    g_autofree char *path = g_strnfill(100000, 'x');
    g_autofree char *text = g_strdup_printf("[workload w]\njava = -cp %s Main\n", path);
    struct suite *suite = parse(text, NULL);
    cr_assert_str_eq(((struct suite_workload *)suite->workloads->pdata[0])->arguments[1], path);
    suite_free(suite);
}

Test(suite, past_its_limit_is_refused_unread) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(suite_file_read("/dev/zero", &error));
    cr_expect(strstr(error->message, "limit of 1 MB"));
}

Test(suite, names_the_line_and_the_mistake) {
    const char *const cases[][2] = {
        {"[suite]\ninvocatons = 3", "s.ini:2: unknown key 'invocatons'"},
        {"[suit]\n", "s.ini:1: unknown section [suit]"},
        {"[workload]\n", "unknown section [workload]"},
        {"[suite\n", "s.ini:1: this line is neither"},
        {"gc = g1", "s.ini:1: 'gc' comes before [suite]"},
        {"[suite]\n\ngc g1\nheap = 0", "s.ini:3: this line is neither"},
        {"[suite]\ngc = a\ngc = b", "s.ini:3: 'gc' is set twice"},
        {"[suite]\ngc =", "'gc' has no value"},
        {"[suite]\nheap = 1,5x", "bad heap size '1'"},
        {"[suite]\nheap = -2x", "bad heap size '-2x'"},
        {"[suite]\nheap = 33g", "from 1m to 32g"},
        {"[suite]\nheap = 1g, 1024m", "1024m is listed twice"},
        {"[suite]\ninvocations = 0", "bad number of invocations '0'"},
        {"[suite]\ntimeout = 1,5", "bad timeout '1,5'"},
        {"[suite]\ninspect = maybe", "'maybe' is neither yes nor no"},
        {"[suite]\nsweep = -Xmn4m", "bad sweep"},
        {"[suite]\npackages = bash-", "not the name of a Debian package"},
        {"[suite]\n", "has no [workload NAME]"},
        {"[workload a]\n[workload b]\njava = B", "[workload a] needs a line java"},
        {"[workload a]\njava = A\n[workload a]", "s.ini:3: there is already a workload"},
        {"[workload a]\njava = A\nnative = a", "just one of java, native"},
        {"[workload a]\njava = ${home}/A", "a variable other than"},
        {"[workload a]\njava = 'A", "s.ini:2: "},
        {"\xFF\xFE[", "is not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(parse(cases[i][0], &error), "accepted: %s", cases[i][0]);
        cr_expect(strstr(error->message, cases[i][1]), "%s: %s", cases[i][1], error->message);
    }
}

Test(suite, finds_a_programs_code_and_stops_at_its_own_arguments) {
    char *by_path[] = {"-Dx", "--class-path=a:b/*", "-p", "mods", "Main", "-cp", "not", NULL};
    g_auto(GStrv) code = java_arguments_code(by_path);
    cr_assert_eq(java_arguments_main(by_path), 4);
    cr_assert(g_strv_equal((const char **)code, (const char *[]){"mods", "a", "b/*", NULL}));
    g_auto(GStrv) jar = java_arguments_code((char *[]){"-cp", "x", "-jar", "app.jar", NULL});
    cr_assert(g_strv_equal((const char **)jar, (const char *[]){"app.jar", NULL}));
}
