#include "runner.h"

#include <ctype.h>
#include <gclab/collector.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenarios.h"

#ifdef __SANITIZE_THREAD__
// jemalloc locks its mutexes before a fork and makes them anew in the child, after which the
// sanitizer no longer understands them.
const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void) {
    return "mutex:libjemalloc.so\nrace:libjemalloc.so\n";
}
#endif

static _Noreturn void run_in_child(const struct check_plan *plan,
                                   const struct check_scenario *scenario, bool reclaims) {
    char selection[4200];
    snprintf(selection, sizeof selection, "-Xgc:%s", plan->collector);
    const char *options[5 + plan->option_count];
    size_t count = 0;
    options[count++] = selection;
    options[count++] = reclaims ? scenario->heap : "-Xmx1g";
    // Every other scenario has a heap that grows and shrinks, and the seed says which.
    if ((scenario - check_scenarios + plan->seed) % 2)
        options[count++] = "-Xms1m";
    options[count++] = "-XX:+VerifyHeap";
    if (scenario->option)
        options[count++] = scenario->option;
    for (size_t i = 0; i < plan->option_count; i++)
        options[count++] = plan->options[i];

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(plan->timeout_seconds);
    check_embed(count, options, plan->seed, scenario->run);
    if (!plan->quiet)
        printf("ok      %s\n%s", scenario->name, check_coverage());
    fflush(stdout);
    _exit(CHECK_PASSED);
}

// As one word of a shell's command.
static void print_word(const char *word) {
    bool is_plain = true;
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("+-./:=_,", *at);
    fputs(is_plain ? " " : " '", stdout);
    for (; *word; word++)
        printf(*word == '\'' ? "'\\%c'" : "%c", *word);
    fputs(is_plain ? "" : "'", stdout);
}

static void report_failure(const struct check_plan *plan, const struct check_scenario *scenario,
                           int status) {
    printf("FAILED  %s", scenario->name);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        printf(": it did not end in %u s", plan->timeout_seconds);
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGABRT)
        printf(": %s", strsignal(WTERMSIG(status)));
    fputs("\nreplay: gclab check", stdout);
    print_word(plan->collector);
    printf(" --seed %" PRIu64 " --only %s", plan->seed, scenario->name);
    for (size_t i = 0; i < plan->option_count; i++)
        print_word(plan->options[i]);
    putchar('\n');
}

static enum check_status run_scenario(const struct check_plan *plan,
                                      const struct check_scenario *scenario, bool reclaims) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        run_in_child(plan, scenario, reclaims);
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("gclab check: cannot run a scenario");
        return CHECK_REFUSED;
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == CHECK_REFUSED)
        return CHECK_REFUSED;
    if (WIFEXITED(status) && WEXITSTATUS(status) == CHECK_LIMITED) {
        printf("limited %s: out of memory through fragmentation\n", scenario->name);
        return CHECK_LIMITED;
    }
    if (status != 0) {
        report_failure(plan, scenario, status);
        return CHECK_FAILED;
    }
    return CHECK_PASSED;
}

static enum check_status refuse_scenario(const char *name) {
    fprintf(stderr, "gclab check: no scenario '%s' applies to this collector. There are:\n", name);
    for (size_t i = 0; i < check_scenario_count; i++)
        fprintf(stderr, "  %s\n", check_scenarios[i].name);
    return CHECK_REFUSED;
}

enum check_status check_run(const struct check_plan *plan) {
    struct gc_error error;
    const struct gc_collector *collector = gc_find_collector(plan->collector, &error);
    if (!collector) {
        fprintf(stderr, "gclab check: %s\n", error.message);
        return CHECK_REFUSED;
    }
    bool reclaims = collector->collect != NULL;
    unsigned passed = 0, limited = 0;
    for (size_t i = 0; i < check_scenario_count; i++) {
        const struct check_scenario *scenario = &check_scenarios[i];
        if (plan->only && strcmp(plan->only, scenario->name) != 0)
            continue;
        if (scenario->needs_reclaiming && !reclaims) {
            if (!plan->quiet)
                printf("skipped %s: %s never collects\n", scenario->name, collector->name);
            continue;
        }
        enum check_status status = run_scenario(plan, scenario, reclaims);
        if (status != CHECK_PASSED && status != CHECK_LIMITED)
            return status;
        passed += status == CHECK_PASSED;
        limited += status == CHECK_LIMITED;
    }
    if (passed + limited == 0)
        return refuse_scenario(plan->only);
    if (!plan->quiet)
        printf("%s passed %u scenario%s with seed %" PRIu64 "\n", collector->name, passed,
               passed == 1 ? "" : "s", plan->seed);
    if (limited == 0)
        return CHECK_PASSED;
    printf("fragmentation cut %u more short; that breaks no invariant\n", limited);
    return CHECK_LIMITED;
}
