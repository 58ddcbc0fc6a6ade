// Digests that tell whether two measurements are of the same thing. They go by the contents of
// files, not their dates, so a rebuild that changes nothing changes no digest.
#ifndef BENCH_IDENTITY_H
#define BENCH_IDENTITY_H

#include "store/store.h"

// Of all that an experiment asks for.
char *identity_of_settings(const struct store_experiment *experiment);
// Of all the code that it runs: VMs, collectors and workloads, as they are on disk now.
char *identity_of_build(const struct store_experiment *experiment);
// Of all that a minimum heap depends on, which includes the files that the arguments name.
char *identity_of_pairing(const struct store_experiment *experiment,
                          const struct store_workload *workload,
                          const struct store_configuration *configuration);
// Of all that a trace of this Java program depends on.
char *identity_of_recording(char *const *java);

#endif
