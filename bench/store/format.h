// The fields of the stored files. A release may add fields only together with a new STORE_FORMAT.
#ifndef BENCH_FORMAT_H
#define BENCH_FORMAT_H

#include "store/schema.h"

extern const struct schema format_experiment, format_configuration, format_run;

#endif
