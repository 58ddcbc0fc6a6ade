#include "backup.h"

#include <gclab/counting.h>
#include <gclab/snapshot.h>

#include "counts.h"
#include "decrements.h"
#include "evacuation.h"
#include "increments.h"

enum { BLOCKS_IN_STEP = 32 };

static atomic_bool is_idle;
// The blocks that still have the last trace's marks. No other has any, between traces.
static struct gc_range unswept;
static size_t swept_bytes;

// The field-logging barrier records what stores overwrite, so the marker needs none for them.
void lxr_backup_start(void) {
    gc_snapshot_start_with(
        (struct gc_snapshot_mode){.stores = GC_SNAPSHOT_NO_STORES, .remember = lxr_count_field});
}

// ---- Marking

void lxr_begin_trace(bool clear_soft, size_t evacuation_room) {
    GC_ASSERT(!gc_snapshot_is_marking && gc_range_size(unswept) == 0);
    lxr_choose_candidates(evacuation_room);
    gc_snapshot_take(gc_blocks_extent(), clear_soft);
    lxr_decrements_precede_snapshot();
    is_idle = false;
}

bool lxr_mark_some(struct gc_worker *worker) {
    bool has_more = gc_snapshot_mark_borrowed(worker);
    // The workers share this flag, so they write it only when it changes.
    if (is_idle == has_more)
        is_idle = !has_more;
    return has_more;
}

bool lxr_marker_is_idle(void) {
    return is_idle;
}

bool lxr_end_trace(uint64_t budget_ns) {
    is_idle = false;
    if (!gc_snapshot_finish(budget_ns))
        return false;
    lxr_count_pending_list();
    lxr_decrements_update(gc_counting_if_marked);
    lxr_evacuate_candidates();
    unswept = gc_blocks_extent();
    return true;
}

void lxr_abandon_trace(void) {
    if (!gc_snapshot_is_marking && gc_range_size(unswept) == 0)
        return;
    gc_snapshot_abandon();
    lxr_drop_candidates();
    gc_marks_clear(gc_blocks_extent());
    unswept = (struct gc_range){0};
}

// ---- Sweeping

// The dead are not read, so a live object keeps the counts that they gave it. That errs on the safe
// side, and a later trace frees it.
bool lxr_sweep_some_unmarked(void) {
    for (unsigned i = 0; i < BLOCKS_IN_STEP && unswept.start < unswept.end; i++) {
        struct gc_range block = {unswept.start, unswept.start + GC_BLOCK_SIZE};
        swept_bytes += lxr_counts_drop_unmarked(block.start);
        gc_marks_clear(block);
        gc_lines_sweep_if_stale(block.start);
        unswept.start = block.end;
    }
    return unswept.start < unswept.end;
}

bool lxr_awaits_sweep(gc_ref object) {
    return gc_range_has(unswept, gc_address(object)) && !gc_is_marked(object);
}

size_t lxr_take_swept_bytes(void) {
    size_t bytes = swept_bytes;
    swept_bytes = 0;
    return bytes;
}
