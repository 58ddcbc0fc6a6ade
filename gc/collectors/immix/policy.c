#include "policy.h"

// After a young collection has left its survivors scattered, this many move theirs. Then leaving
// them in place is tried again, on a part of the free memory.
enum { MOVING_SPELL = 16, TRIAL_PART = 8 };

static unsigned headroom_percent = 2;

const struct gc_option policy_options[] = {
    {"ImmixHeadroomPercent", .number = &headroom_percent, .max = 50,
     .help = "share of the heap kept free for evacuation (default: 2)"},
    {0}};

struct policy_plan policy_plan;

// Since the last full collection began: the bytes traced, and the bytes of room that this made.
static double cycle_work, cycle_room;
// What the last full trace marked, and the free lines that were last too short for the mutators.
static size_t live_bytes, passed_over;
static double survival_rate;
static unsigned moving_spell;
static bool is_trial;

size_t policy_headroom(void) {
    return gc_round_up(gc_blocks_space.capacity / 100 * headroom_percent, BLOCK_SIZE);
}

static size_t less(size_t bytes, size_t taken) {
    return bytes - gc_min(bytes, taken);
}

static size_t mutators_room(void) {
    return less(less(lines_census.in_free_lines, passed_over) + gc_blocks_free_bytes(),
                policy_headroom());
}

bool policy_is_fragmented(void) {
    size_t usable = less(lines_census.in_free_lines, passed_over) + lines_census.in_free_blocks;
    return usable < (gc_blocks_space.capacity - lines_census.marked) / 4 * 3;
}

static void plan_reserve(void) {
    size_t room = mutators_room();
    double survivors = moving_spell ? (double)room * survival_rate / (1 + survival_rate) : 0;
    size_t wanted = (size_t)(survivors * 1.125) + (policy_is_fragmented() ? room / 4 : 0);
    policy_plan.moves_young = moving_spell > 0;
    policy_plan.copy_reserve =
        is_trial && !policy_plan.full ? room - room / TRIAL_PART : gc_min(wanted, room / 2);
}

// Young collections go on until one does more work for each byte than the cycle has on average,
// or little room is left.
static void plan(size_t traced) {
    size_t room = mutators_room();
    cycle_work += (double)traced;
    cycle_room += (double)room;
    policy_plan.full = room < (gc_blocks_space.capacity - live_bytes) / 4 ||
                       (live_bytes > 0 && (double)traced / (double)room > cycle_work / cycle_room);
    plan_reserve();
}

void policy_start(bool has_young_collections) {
    is_trial = has_young_collections;
    plan_reserve();
}

static size_t free_in(const struct lines_census *census) {
    return census->in_free_lines + census->in_free_blocks;
}

void policy_note_exhaustion(size_t allocated) {
    passed_over = less(free_in(&lines_census), gc_blocks_free_bytes() + allocated);
}

void policy_after_young(const struct lines_census *before, size_t allocated) {
    size_t promoted = lines_census.marked - before->marked;
    survival_rate = (double)promoted / (double)(allocated + 1);
    is_trial = moving_spell == 1;
    if (moving_spell > 0)
        moving_spell--;
    else if (less(free_in(before), free_in(&lines_census)) > promoted + promoted / 2 + BLOCK_SIZE)
        moving_spell = MOVING_SPELL;
    plan(promoted);
}

void policy_after_full(void) {
    cycle_work = cycle_room = 0;
    live_bytes = lines_census.marked;
    plan(live_bytes);
}
