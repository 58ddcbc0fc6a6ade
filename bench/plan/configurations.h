// Turns a suite's collectors, peers and sweeps into the configurations that are compared.
#ifndef BENCH_CONFIGURATIONS_H
#define BENCH_CONFIGURATIONS_H

#include "plan/suite.h"

bool configurations_plan(const struct suite *suite, struct store_experiment *experiment,
                         GError **error);
// The names of the built-in collectors.
char **configurations_built_in(GError **error);

#endif
