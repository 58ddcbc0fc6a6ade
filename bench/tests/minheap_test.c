#include "tests/sandbox.h"

TestSuite(minheap, .init = sandbox_enter, .fini = sandbox_leave);

#define MINHEAP "gclab minheap s.ini >table; status=$?; tr -s ' ' <table; exit $status"

Test(minheap, finds_each_collectors_own) {
    sandbox_write_suite("", "[ $gc = a ] || needs=99");
    sandbox_expect(MINHEAP, 0, "w a.so 20m\nw b.so 100m\n");
}

Test(minheap, reports_a_crash_and_no_minimum_above_it) {
    sandbox_write_suite("", "[ $gc$heap != a32 ] || kill -KILL $$");
    sandbox_expect(MINHEAP, 1, "w b.so 20m\nw a.so: crash at 32m (killed by SIGKILL)\n");
}

Test(minheap, does_not_take_wrong_output_for_too_small) {
    sandbox_write_suite("", "[ $gc$heap != b24 ] || echo garbage");
    sandbox_expect(MINHEAP, 1, "w b.so: wrong result at 24m");
}

Test(minheap, shows_a_time_out_as_one) {
    sandbox_write_suite("timeout = 0.1", "sleep 1000");
    sandbox_expect(MINHEAP, 1, "w a.so: time-out at 128m");
}

Test(minheap, takes_the_heaps_word_that_it_ran_out) {
    sandbox_write_suite("", "[ $heap -ge 30 ] || { echo '{\"event\":\"out_of_memory\"}' >$events; "
                            "exit 0; }");
    sandbox_expect(MINHEAP, 0, "w a.so 30m\n");
}

Test(minheap, is_remembered_until_something_changes) {
    sandbox_write_suite("", "");
    sandbox_expect("gclab minheap s.ini && : >calls && touch a.so mock && " MINHEAP, 0, "a.so 20m");
    cr_assert_str_eq(sandbox_read("calls"), "");
    sandbox_expect("echo patch >b.so; gclab minheap s.ini; ! grep ^a calls && grep ^b calls", 0,
                   "b 19");
    sandbox_expect("gclab minheap s.ini --options -Dx; cat calls", 0, "a 19 -Dx");
    sandbox_expect("sed -i 's/^needs=.*/needs=7/' mock; " MINHEAP, 0, "w a.so 7m\n");
}

Test(minheap, factors_multiply_the_smallest_minimum) {
    sandbox_write_suite("heap = 1x, 1.5x, 50m", "case $gc in a) needs=40;; c) needs=30;; esac");
    sandbox_expect("gclab run s.ini --gc a.so,b.so,c.so -o out --plan", 0, "heap of w: 20m");
    const struct store_workload *workload = sandbox_load("out")->workloads;
    cr_assert_eq(workload->heaps[0].bytes, 20 << 20);
    cr_assert_eq(workload->heaps[1].bytes, 30 << 20);
    cr_assert_eq(workload->heaps[2].bytes, 50 << 20);
    sandbox_expect("grep -c ^c calls | grep -x 1", 0, "");
}

Test(minheap, stores_no_experiment_without_one) {
    sandbox_write_suite("heap = 2x", "exit 3");
    sandbox_expect("gclab run s.ini -o out", 1, "a.so: crash at 64m (exit status 3)");
    cr_assert_not(store_exists("out"));
}
