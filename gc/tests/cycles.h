// Steering a concurrent collector's cycle from a test.
#ifndef GCLAB_TESTS_CYCLES_H
#define GCLAB_TESTS_CYCLES_H

#include "pauses.h"

// Runs the body as pauses_run does, with options under which no cycle begins unless it is asked
// for.
void cycles_run(const char *collector, const char *options,
                void (*body)(struct check_thread *self));

// Begins a cycle, and lets it run until it is about to start `phase`.
void cycles_begin(struct check_thread *self, const char *phase);
// Lets it go on to `phase`, or to its end if that is null.
void cycles_run_to(struct check_thread *self, const char *phase);
void cycles_run_whole(struct check_thread *self);

void cycles_minor(struct check_thread *self);
// Builds a list for check_list_is in `*list`, which is a root.
void cycles_make_list(struct check_thread *self, gc_ref *list, uint32_t length);

#endif
