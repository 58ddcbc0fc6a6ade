#include "cycles.h"

#include <gclab/collector.h>
#include <gclab/cycle.h>
#include <glib.h>

void cycles_run(const char *collector, const char *options,
                void (*body)(struct check_thread *self)) {
    g_autofree char *all =
        g_strdup_printf("-Xgc:%s -Xms16m -Xmx16m -Xmn6m -XX:CMSInitiatingOccupancyFraction=100 "
                        "-XX:InitiatingHeapOccupancyPercent=100 -XX:-G1UseAdaptiveIHOP %s",
                        collector, options);
    pauses_run(g_strchomp(all), body);
}

void cycles_minor(struct check_thread *self) {
    gc_collect_with_effort(self->mutator, GC_EFFORT_ORDINARY, "Test");
}

// g1 finishes its mixed collections first.
void cycles_begin(struct check_thread *self, const char *phase) {
    gc_cycle_break_at("Concurrent Mark");
    gc_cycle_request();
    while (!gc_cycle_is_running())
        cycles_minor(self);
    cycles_run_to(self, phase);
}

void cycles_run_to(struct check_thread *self, const char *phase) {
    gc_cycle_break_at(phase);
    gc_cycle_await(self->mutator);
    CHECK(gc_cycle_is_running() == (phase != NULL), "a cycle stops at its breakpoint", "at %s",
          phase ? phase : "its end");
}

void cycles_run_whole(struct check_thread *self) {
    cycles_begin(self, NULL);
}

void cycles_make_list(struct check_thread *self, gc_ref *list, uint32_t length) {
    *list = GC_NULL;
    for (uint32_t i = 0; i < length; i++)
        check_push(self, list, i);
}
