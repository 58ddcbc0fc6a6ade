// What `gclab check` says of a concurrent collector with a race, and of one without.
#include <criterion/criterion.h>

#include "command.h"

static struct outcome run_races(const char *bug, unsigned seed) {
    return command_run("@/libexec/gclab/gc-tool check @/obj/gc/tests/plugins/racy.so -XX:Bug=%s "
                       "--only races --seed %u --timeout 300",
                       bug, seed);
}

static void expect_caught(const char *bug) {
    for (unsigned seed = 1; seed <= 3; seed++) {
        struct outcome outcome = run_races(bug, seed);
        cr_assert_eq(outcome.status, 1, "seed %u: %s", seed, outcome.text);
        command_expect(outcome,
                       "^broken invariant: (?!a concurrent collector completes)|Sanitizer");
    }
}

Test(races, mutators_heal_with_a_plain_store) {
    expect_caught("plain-healing-by-mutators");
}

Test(races, the_collector_heals_with_a_plain_store) {
    expect_caught("plain-healing-by-collector");
}

Test(races, forwarding_with_a_plain_store) {
    expect_caught("plain-forwarding");
}

Test(races, no_snapshot_barrier) {
    expect_caught("no-snapshot-barrier");
}

Test(races, no_weak_barrier) {
    expect_caught("no-weak-barrier");
}

Test(races, no_load_barrier) {
    expect_caught("no-load-barrier");
}

Test(races, no_load_barrier_for_weak_loads) {
    expect_caught("no-weak-load-barrier");
}

Test(races, a_cycle_that_never_ends_is_no_pass) {
    for (const char *const *bug = (const char *[]){"endless-cycle", "no-cycle", NULL}; *bug;
         bug++) {
        struct outcome outcome = run_races(*bug, 1);
        cr_assert_eq(outcome.status, 1, "%s", outcome.text);
        command_expect(outcome, "^broken invariant: a concurrent collector completes a cycle");
    }
}

Test(races, objects_that_find_no_room_stay_and_the_check_says_what_it_covered) {
    struct outcome outcome = run_races("none-but-no-room", 1);
    cr_assert_eq(outcome.status, 0, "%s", outcome.text);
    command_expect(outcome, "^ +[1-9]\\d* concurrent cycles ended");
    command_expect(outcome, " [1-9]\\d* of them on an object that had moved");
    command_expect(outcome, "on a mutator [1-9]\\d* times and on the collector [1-9]");
}
