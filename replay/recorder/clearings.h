// When a replay may let go of the referents of weak and phantom references.
//
// The recorder clears a reference only when it collects, and a collector with a small nursery would
// have done so long before. In hindsight it is known when the program last read the referent. If a
// replay empties the field then, the referent lives just as long as it is strongly reachable.
#ifndef REPLAY_CLEARINGS_H
#define REPLAY_CLEARINGS_H

#include <stdint.h>

// `index` is the referent's offset / 4 in the reference object that `root` holds in that tick.
// Zero stands for the root itself, if the program has only weak roots of its object. See also
// TRACE_FINALIZE.
void clearings_add(uint64_t tick, uint32_t root, uint32_t index);
void clearings_write(void);

#endif
