// The memory and the processors that this process may use.
#ifndef GCLAB_MACHINE_H
#define GCLAB_MACHINE_H

#include <stddef.h>

struct machine {
    size_t memory;
    unsigned processors;
};

// Physical memory, or what `ulimit -v` allows of it, and the processors in the affinity mask.
struct machine machine_read(void);
// Lowers both to the limits of the control groups that a container or a batch job runs in. `root`
// goes before each path, and is empty but in tests.
void machine_apply_limits(struct machine *machine, const char *root);

#endif
