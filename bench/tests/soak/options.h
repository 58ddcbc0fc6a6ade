// Random settings for a collector and for the compiler.
#ifndef BENCH_SOAK_OPTIONS_H
#define BENCH_SOAK_OPTIONS_H

#include <glib.h>

// Adds some of the options that `listing`, from `gclab collectors NAME`, or all collectors have.
void options_draw(GPtrArray *options, GRand *random, const char *listing);
void options_draw_for_compiler(GPtrArray *options, GRand *random);

#endif
