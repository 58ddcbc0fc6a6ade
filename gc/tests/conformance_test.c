// Every built-in collector passes the suite that `gclab check` runs.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <gclab/collector.h>
#include <glib.h>
#include <stdio.h>

#include "check/runner.h"
#include "pauses.h"

// A test that runs on each collector would pass on none, so this one says which there have to be.
Test(conformance, covers_each_collector_that_has_a_page) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct criterion_test_params tested = pauses_collectors();
    for (size_t i = 0; i < tested.length; i++)
        g_hash_table_add(names, g_strconcat(gc_collector_at(i)->name, ".md", NULL));
    cr_assert_gt(tested.length, 0);

    g_autoptr(GDir) pages = g_dir_open("docs/collectors", 0, NULL);
    cr_assert_not_null(pages);
    for (const char *page = g_dir_read_name(pages); page; page = g_dir_read_name(pages))
        cr_expect(g_hash_table_contains(names, page), "no collector is tested for %s", page);
}

ParameterizedTestParameters(conformance, passes) {
    return pauses_collectors();
}

ParameterizedTest(const size_t *index, conformance, passes) {
    const char *name = gc_collector_at(*index)->name;
    struct check_plan plan = {.collector = name, .seed = 1, .timeout_seconds = 300, .quiet = true};
    enum check_status status = check_run(&plan);
    fflush(stdout);
    cr_assert_eq(status, CHECK_PASSED, "%s does not conform", name);
}
