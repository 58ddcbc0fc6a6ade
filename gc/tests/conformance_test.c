// Every built-in collector passes the suite that `gclab check` runs.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <gclab/collector.h>
#include <stdio.h>

#include "check/runner.h"
#include "pauses.h"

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
