// The concurrent example, with its collection-set barrier, and with a snapshot barrier that this
// file states in place of the marker's: a flag, and an old value that is neither null nor marked.
#include <gclab/collector.h>
#include <gclab/cycle.h>
#include <gclab/snapshot.h>

static uint32_t marking_flag;

static void keep_all(struct gc_mutator *mutator, char *const objects[], size_t count) {
    for (size_t i = 0; i < count; i++)
        gc_snapshot_keep(mutator, &(struct gc_slot){gc_ref_at(objects[i])}, 1);
}

static void start_with_own_barrier(struct gc_snapshot_mode mode) {
    mode.stores = GC_SNAPSHOT_NO_STORES;
    gc_snapshot_start_with(mode);
    marking_flag = gc_barrier_flag_new();
    gc_barrier_add(
        (struct gc_barrier){.hook = GC_BEFORE_STORE,
                            .tests = {gc_if_flag(marking_flag), gc_not(gc_if_null(GC_OLD_VALUE)),
                                      gc_not(gc_if_marked(GC_OLD_VALUE))},
                            .action = GC_APPEND,
                            .operand = GC_OLD_VALUE,
                            .skips_new = true,
                            .drain = keep_all});
}

static void follow_marker(void) {
    gc_switch_barriers(gc_snapshot_is_marking ? marking_flag : 0, marking_flag);
}

// Each pause of the example's that begins or ends the marking does one of these afterwards.
#define gc_cycle_begin(room) (follow_marker(), gc_cycle_begin(room))
#define gc_switch_barriers(on, off) (follow_marker(), gc_switch_barriers(on, off))
#define gc_snapshot_start_with start_with_own_barrier
#include "../../../examples/concurrent.c" // NOLINT(bugprone-suspicious-include)
