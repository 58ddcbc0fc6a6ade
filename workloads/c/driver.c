// The command line and the iteration reports of every C workload (see docs/workloads.md).
#include "heap.h"
#include "workload.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MAX_MEGABYTES = 16384, MAX_ITERATIONS = 1000000, STATUS_WRONG_RESULT = 2 };

uint64_t workload_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void workload_fail(const char *what) {
    heap_finish();
    errx(STATUS_WRONG_RESULT, "self-check failed: %s", what);
}

void heap_exhausted(void) {
    heap_finish();
    fputs("OutOfMemoryError\n", stderr);
    exit(EXIT_FAILURE);
}

static _Noreturn void usage(void) {
    errx(EXIT_FAILURE, "usage: [--dry-run] [GC OPTIONS] SIZE [--warmup N] [--iterations N]");
}

static uint32_t parse_number(const char *name, const char *text, long least, long most) {
    if (!text)
        usage();
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        errx(EXIT_FAILURE, "%s must be from %ld to %ld, not '%s'", name, least, most, text);
    return value;
}

static long page_faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

static uint64_t run_iteration(uint32_t size, bool warmup) {
    long start_faults = page_faults();
    uint64_t start_cpu = workload_clock(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t start = workload_clock(CLOCK_MONOTONIC);
    uint64_t result = workload_run(size);
    uint64_t end = workload_clock(CLOCK_MONOTONIC);
    fprintf(stderr,
            "gclab: iteration warmup=%d start_ns=%" PRIu64 " end_ns=%" PRIu64 " cpu_ns=%" PRIu64
            " page_faults=%ld\n",
            warmup, start, end, workload_clock(CLOCK_PROCESS_CPUTIME_ID) - start_cpu,
            page_faults() - start_faults);
    return result;
}

int main(int argc, char *argv[]) {
    bool dry_run = argc > 1 && strcmp(argv[1], "--dry-run") == 0;
    int first_option = 1 + dry_run, size_index = first_option;
    while (size_index < argc && argv[size_index][0] == '-')
        size_index++;
    uint32_t size = workload_open && argv[size_index]
                        ? workload_open(argv[size_index])
                        : parse_number("SIZE", argv[size_index], 1, MAX_MEGABYTES);
    uint32_t warmups = 0, iterations = 1;
    for (int i = size_index + 1; i < argc; i += 2) {
        if (strcmp(argv[i], "--warmup") == 0)
            warmups = parse_number(argv[i], argv[i + 1], 0, MAX_ITERATIONS);
        else if (strcmp(argv[i], "--iterations") == 0)
            iterations = parse_number(argv[i], argv[i + 1], 1, MAX_ITERATIONS);
        else
            usage();
    }

    heap_start(size_index - first_option, (const char *const *)argv + first_option);
    if (dry_run) {
        if (workload_rehearse)
            workload_rehearse();
        heap_finish();
        return EXIT_SUCCESS;
    }
    workload_prepare();
    uint64_t result = run_iteration(size, warmups > 0);
    for (uint32_t i = 1; i < warmups + iterations; i++)
        workload_check(run_iteration(size, i < warmups) == result, "iterations disagree");
    heap_finish();
    printf("%s %" PRIu32 ": %016" PRIx64 "\n", workload_name, size, result);
    return EXIT_SUCCESS;
}
