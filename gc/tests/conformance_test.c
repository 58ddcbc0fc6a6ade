// Every built-in collector passes the suite that `gclab check` runs.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <gclab/collector.h>
#include <stdio.h>

#include "check/runner.h"

enum { MAX_COLLECTORS = 32 };

ParameterizedTestParameters(conformance, passes) {
    static size_t indexes[MAX_COLLECTORS];
    size_t count = 0;
    for (; count < MAX_COLLECTORS && gc_collector_at(count); count++)
        indexes[count] = count;
    return cr_make_param_array(size_t, indexes, count);
}

ParameterizedTest(const size_t *index, conformance, passes) {
    const char *name = gc_collector_at(*index)->name;
    struct check_plan plan = {.collector = name, .seed = 1, .timeout_seconds = 300, .quiet = true};
    enum check_status status = check_run(&plan);
    fflush(stdout);
    cr_assert_eq(status, CHECK_PASSED, "%s does not conform", name);
}
