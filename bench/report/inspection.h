// Shows what -XX:+HeapMap and -XX:+LifetimeProfile recorded.
#ifndef BENCH_INSPECTION_H
#define BENCH_INSPECTION_H

#include "report/run_plots.h"

// Each takes an array of shown runs, and passes over those that lack what it draws.
struct figure *inspection_heap_map(const GArray *runs, const char *subject);
struct figure *inspection_survival(const GArray *runs);
struct figure *inspection_sizes(const GArray *runs);

// The classes and sites that allocate most and those that survive most.
struct figure *inspection_allocators(const struct profile *profile, const char *subject);

#endif
