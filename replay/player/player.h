// Carries out the steps of a trace. Each is checked first, so that no file can harm a collector.
#ifndef REPLAY_PLAYER_H
#define REPLAY_PLAYER_H

#include "format/format.h"

// Returns a checksum of the objects that the loads found, which is the same on every collector.
uint64_t player_run(const struct trace_header *header);
// Lets go of all that a run holds, however it has ended.
void player_clear(void);

#endif
