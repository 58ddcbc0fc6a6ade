// The environment of the runs. Variables such as JAVA_TOOL_OPTIONS, MALLOC_CONF and GC_DONT_GC
// would change a run behind the experiment's back, so only a few are inherited, and they are stored
// in the plan.
#ifndef BENCH_ENVIRONMENT_H
#define BENCH_ENVIRONMENT_H

#include "store/store.h"

// Those of this process's variables that runs inherit.
char **environment_inherited(void);
// The inherited ones, and over them those that the user asked for.
char **environment_of_runs(const struct store_experiment *experiment);

#endif
