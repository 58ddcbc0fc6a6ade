// What an experiment shows, in words.
#ifndef BENCH_FINDINGS_H
#define BENCH_FINDINGS_H

#include "report/analysis.h"

struct finding {
    const char *topic, *text;
};

// An array of findings: who wins on throughput, pauses and memory, which others are too close to
// call, and what a reader must know before believing it.
GArray *findings_of(const struct analysis *analysis);

void findings_add(GArray *findings, const char *topic, const char *text);
// Prints them as paragraphs that fit a terminal.
void findings_print(const GArray *findings);

#endif
