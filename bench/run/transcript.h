// Reads a workload's standard error: its iterations and latencies, and signs of why it failed.
#ifndef BENCH_TRANSCRIPT_H
#define BENCH_TRANSCRIPT_H

#include "run/process.h"
#include "run/testimony.h"
#include "store/store.h"

struct transcript;

struct transcript *transcript_new(const struct store_workload *workload, enum store_engine engine);
void transcript_add_line(const char *line, void *context);
// Sets the run's status, message, iterations and latencies.
void transcript_judge(struct transcript *transcript, const struct process_result *ending,
                      const struct testimony *testimony, struct store_run *run);
void transcript_free(struct transcript *transcript);

#endif
