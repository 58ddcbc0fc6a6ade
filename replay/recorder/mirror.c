#include "recorder/mirror.h"

#include "format/writer.h"
#include "recorder/clearings.h"
#include "recorder/deaths.h"
#include "recorder/reactions.h"
#include "recorder/script.h"

#include <glib.h>
#include <string.h>

// One for each object that has any global root. A reference object always has one, weak if need be,
// because a collection changes its fields without anyone having loaded it.
struct root {
    // GC_NULL if the number is free.
    gc_ref object;
    bool is_strong, is_seen, is_reference, is_owner;
    // For a weak or phantom reference: its referent's offset / 4, and the latest tick in which
    // that was read, written or found to be strongly reachable.
    uint32_t referent_index;
    uint64_t referent_tick;
    // The tick since which the program has had only weak roots of it and read none, or zero.
    uint64_t idle_tick;
};

static GArray *roots;
static struct gc_stack free_roots;
static uint64_t weak_root_steps;
// The last tick of each epoch since the latest marking.
static struct gc_stack epoch_ends;

// One more than the number that each of the VM's types has in the trace, or zero.
static uint32_t type_numbers[GC_MAX_TYPES];
static uint32_t type_count;
static gc_type highest_type;

// A type of reference serves a cache if there is a read of a referent for so many that are made.
enum { MADE_FOR_A_READ = 64 };
static struct { uint64_t made, read; } reference_counts[GC_MAX_TYPES];

void mirror_start(void) {
    roots = g_array_new(false, true, sizeof(struct root));
}

static struct root *root_at(uint32_t number) {
    return &g_array_index(roots, struct root, number);
}

static uint32_t index_of(gc_ref holder, const struct gc_slot *slot) {
    return slot - gc_slot_at(holder, 0);
}

static uint64_t present_tick(void) {
    return deaths_epoch() + weak_root_steps;
}

// Gives the index of a slot that a step is about to use.
static uint32_t use_index(gc_ref holder, const struct gc_slot *slot) {
    uint32_t index = index_of(holder, slot), root = notes_of(holder)->root;
    if (root && root_at(root - 1)->referent_index == index)
        root_at(root - 1)->referent_tick = present_tick();
    return index;
}

// ---- Names

// Returns zero if the object has neither a name nor a root.
static uint32_t name_directly(gc_ref object) {
    const struct notes *notes = notes_of(object);
    if (notes->name || !notes->root)
        return notes->name;
    root_at(notes->root - 1)->idle_tick = 0;
    return script_define(object, TRACE_GET_ROOT, notes->root - 1, 0);
}

static void name_content(struct gc_slot *slot, void *holder) {
    gc_ref object = *(const gc_ref *)holder, value = gc_slot_get(slot);
    if (value && !notes_of(value)->name)
        script_define(value, TRACE_LOAD, notes_of(object)->name, use_index(object, slot));
}

// For an object that the VM has found by walking the heap. The script keeps only the loads that
// lead to it.
static uint32_t name_by_search(gc_ref object) {
    for (uint32_t number = 0; number < roots->len; number++)
        if (root_at(number)->is_strong)
            name_directly(root_at(number)->object);
    for (uint32_t name = 1; !notes_of(object)->name; name++) {
        gc_ref holder = script_object(name);
        if (!holder)
            gc_fatal("the program uses an object that nothing leads to");
        gc_for_each_slot(holder, name_content, &holder);
    }
    return notes_of(object)->name;
}

static uint32_t name_of(gc_ref object) {
    return object ? name_directly(object) ?: name_by_search(object) : 0;
}

// ---- Roots

static struct root *root_for(gc_ref object) {
    if (!notes_of(object)->root) {
        uint64_t number = roots->len;
        if (!gc_stack_pop(&free_roots, &number))
            g_array_set_size(roots, roots->len + 1);
        *root_at(number) = (struct root){.object = object};
        notes_of(object)->root = number + 1;
    }
    return root_at(notes_of(object)->root - 1);
}

static struct root *set_root(gc_ref object, bool is_strong) {
    uint32_t name = name_of(object);
    struct root *root = root_for(object);
    root->is_strong = is_strong;
    weak_root_steps += !is_strong;
    script_change_root(is_strong ? TRACE_SET_ROOT : TRACE_SET_WEAK_ROOT, notes_of(object)->root - 1,
                       name);
    return root;
}

static void clear_if_idle(uint32_t number) {
    const struct root *root = root_at(number);
    if (root->idle_tick && root->idle_tick < present_tick() && !root->is_reference)
        clearings_add(root->idle_tick, number, 0);
}

static void free_root(uint32_t number) {
    clear_if_idle(number);
    script_change_root(root_at(number)->is_owner ? TRACE_FREE_OWNER : TRACE_FREE_ROOT, number, 0);
    notes_of(root_at(number)->object)->root = 0;
    *root_at(number) = (struct root){0};
    gc_stack_push(&free_roots, number);
}

// Weak roots come last.
static void see_global_root(struct gc_slot *slot, void *context) {
    unsigned kind = GPOINTER_TO_UINT(context);
    gc_ref object = gc_slot_get(slot);
    uint32_t known = notes_of(object)->root;
    struct root *root =
        known && root_at(known - 1)->is_strong ? root_at(known - 1) : set_root(object, true);
    if (kind != GC_ROOTS_WEAK)
        root->idle_tick = 0;
    else if (!root->is_seen && !root->idle_tick)
        root->idle_tick = present_tick();
    root->is_owner |= kind == GC_ROOTS_OWNERS;
    root->is_seen = true;
}

static void release_unseen_roots(void) {
    for (uint32_t number = 0; number < roots->len; number++) {
        struct root *root = root_at(number);
        bool is_gone = root->is_strong && !root->is_seen;
        root->is_seen = false;
        if (!is_gone)
            continue;
        deaths_witness(root->object);
        if (root->is_reference)
            set_root(root->object, false);
        else
            free_root(number);
    }
}

static void see_stack_root(struct gc_slot *slot, void *count) {
    script_hold(name_of(gc_slot_get(slot)));
    ++*(size_t *)count;
}

static size_t update_roots(void) {
    size_t count = 0;
    gc_visit_roots(GC_ROOTS_MUTATORS, gc_heap, see_stack_root, &count);
    static const unsigned kinds[] = {GC_ROOTS_GLOBAL, GC_ROOTS_OWNERS, GC_ROOTS_WEAK};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        gc_visit_roots(kinds[i], gc_heap, see_global_root, GUINT_TO_POINTER(kinds[i]));
    release_unseen_roots();
    return count + roots->len;
}

size_t mirror_end_epoch(void) {
    size_t count = update_roots();
    gc_stack_push(&epoch_ends, present_tick());
    script_end_epoch();
    return count;
}

// ---- Loads and stores

// A new name for what has one already is not worth a search.
void mirror_load(gc_ref holder, struct gc_slot *slot, gc_ref value) {
    if (!value || (notes_of(value)->name && !name_directly(holder)))
        return;
    uint32_t holder_name = name_of(holder);
    if (notes_of(holder)->root && slot == gc_referent_slot(holder))
        reference_counts[gc_type_of(holder)].read++;
    if (script_wants_name(value))
        script_define(value, TRACE_LOAD, holder_name, use_index(holder, slot));
}

// The queue gets a root only so that the trace tells of its end.
static void let_linger(struct reaction reaction) {
    gc_ref object = gc_slot_get(reaction.slot);
    if (!notes_of(reaction.queue)->root)
        set_root(reaction.queue, false);
    mirror_load(reaction.holder, reaction.slot, object);
    script_linger(notes_of(reaction.reference)->root - 1, notes_of(reaction.queue)->root - 1,
                  name_of(object));
}

// A search for a name has to see the heap as a replay has it, without this store.
void mirror_before_store(gc_ref holder, struct gc_slot *slot, gc_ref value) {
    name_of(holder);
    name_of(value);
    struct reaction reaction = reactions_before_store(holder, slot, value);
    if (reaction.slot)
        let_linger(reaction);
    deaths_witness(gc_slot_get(slot));
}

void mirror_store(gc_ref holder, struct gc_slot *slot, gc_ref value) {
    uint32_t holder_name = name_of(holder);
    script_store(holder_name, use_index(holder, slot), name_of(value));
}

// Elements that only move within their array lose no reference, so a shift takes few witnesses.
void mirror_copy(struct gc_slot *to, const struct gc_slot *from, size_t count) {
    gc_ref source = cells_array_with(from), target = cells_array_with(to);
    uint32_t source_name = name_of(source);
    script_copy(source_name, from - gc_elements(source), name_of(target), to - gc_elements(target),
                count);
    for (const struct gc_slot *slot = to; slot < to + count; slot++) {
        if (slot >= from && slot < from + count)
            slot = from + count - 1;
        else
            deaths_witness(gc_slot_get(slot));
    }
}

// ---- Allocation

static int compare_offsets(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

// A type is written at once, and so before the steps that use it.
static void write_type(const struct gc_layout *layout) {
    size_t name_length = strnlen(layout->name, TRACE_LONGEST_NAME);
    writer_allow_break();
    writer_put(TRACE_TYPE);
    writer_put(layout->shape);
    writer_put(layout->size);
    writer_put(name_length);
    for (size_t i = 0; i < name_length; i++)
        writer_put((uint8_t)layout->name[i]);
    writer_put(layout->ref_count);
    g_autofree uint32_t *offsets =
        g_memdup2(layout->ref_offsets, layout->ref_count * sizeof *offsets);
    if (offsets)
        qsort(offsets, layout->ref_count, sizeof *offsets, compare_offsets);
    for (uint32_t i = 0; offsets && i < layout->ref_count; i++)
        writer_put(offsets[i]);
}

void mirror_allocation(gc_ref object, gc_type type, size_t size) {
    const struct gc_type_info *info = &gc_types[type];
    if (!type_numbers[type]) {
        write_type(&gc_type_details[type].layout);
        type_numbers[type] = ++type_count;
        highest_type = MAX(highest_type, type);
    }
    // A collector is not told an array's length. The greatest that has this size does as well.
    uint32_t length =
        info->element_size ? (size - info->size) / info->element_size : ENCODER_NO_LENGTH;
    script_define(object, TRACE_NEW, type_numbers[type] - 1, length);
    if (info->strength == GC_STRONG)
        return;
    struct root *root = set_root(object, false);
    root->is_reference = true;
    reference_counts[type].made++;
    if (info->strength == GC_WEAK || info->strength == GC_PHANTOM)
        root->referent_index = gc_type_details[type].layout.referent_offset / sizeof(gc_ref);
}

void mirror_forget_types(void) {
    for (gc_type type = 0; type <= highest_type; type++)
        if (!gc_type_details[type].layout.name)
            type_numbers[type] = 0;
}

// ---- Collections

struct field {
    gc_ref holder, value;
    struct gc_slot *slot;
};

struct field_list {
    GArray *fields;
    gc_ref holder;
};

static void list_field(struct gc_slot *slot, void *context) {
    struct field_list *list = context;
    struct field field = {list->holder, gc_slot_get(slot), slot};
    g_array_append_val(list->fields, field);
}

static GArray *fields_of_references(void) {
    struct field_list list = {.fields = g_array_new(false, false, sizeof(struct field))};
    for (uint32_t number = 0; number < roots->len; number++) {
        list.holder = root_at(number)->object;
        if (root_at(number)->is_reference)
            gc_for_each_slot(list.holder, list_field, &list);
    }
    return list.fields;
}

static bool serves_a_cache(gc_ref reference) {
    gc_type type = gc_type_of(reference);
    return gc_types[type].strength == GC_WEAK &&
           reference_counts[type].read * MADE_FOR_A_READ > reference_counts[type].made;
}

// A replay may already have freed what only a spared referent leads to. So the reference objects
// among that must not change, and their referents are spared too.
static void spare_caches(struct gc_worker *worker) {
    gc_trace_drain(worker);
    size_t strongly_held = gc_stack_size(&worker->discovered);
    for (uint32_t number = 0; number < roots->len; number++)
        if (root_at(number)->is_reference && serves_a_cache(root_at(number)->object))
            gc_trace_slot(gc_referent_slot(root_at(number)->object), worker);
    gc_trace_drain(worker);
    while (gc_stack_size(&worker->discovered) > strongly_held) {
        gc_trace_slot(gc_referent_slot(*--worker->discovered.top), worker);
        gc_trace_drain(worker);
    }
}

// `field` has what it held before the marking.
static void settle_referent(const struct field *field, bool is_early) {
    uint32_t number = notes_of(field->holder)->root - 1;
    struct root *root = root_at(number);
    if (!field->value || root->referent_index != index_of(field->holder, field->slot))
        return;
    if (gc_slot_get(field->slot) != field->value || !notes_of(field->value)->is_marked)
        clearings_add(root->referent_tick, number, root->referent_index);
    else if (!is_early)
        root->referent_tick = present_tick();
}

// An object is taken to have died when it last lost a reference, or at the latest marking if that
// came later.
static uint64_t estimate_last_tick(gc_ref dead) {
    size_t epochs_ago = deaths_epoch() - (notes_of(dead)->witnessed - 1);
    bool is_known = epochs_ago >= 1 && epochs_ago <= gc_stack_size(&epoch_ends);
    return epoch_ends.top[is_known ? -(ptrdiff_t)epochs_ago : -1];
}

// The marking has cleared a referent, linked a pending reference, or called for a finalizer.
static void record_change(const struct field *field) {
    gc_ref reference = field->holder;
    struct gc_slot *referent = gc_referent_slot(reference);
    bool is_finalized = gc_slot_get(field->slot) == reference;
    if (is_finalized)
        clearings_add(estimate_last_tick(gc_slot_get(referent)), notes_of(reference)->root - 1,
                      TRACE_FINALIZE + index_of(reference, referent));
    notes_of(reference)->is_due |= is_finalized || field->slot == referent;
    deaths_witness(field->value);
    mirror_store(reference, field->slot, gc_slot_get(field->slot));
}

void mirror_mark(bool clear_soft, bool is_early) {
    mirror_end_epoch();
    g_autoptr(GArray) before = fields_of_references();
    cells_mark(
        (struct gc_tracer){.clear_soft = clear_soft, .more_roots = is_early ? spare_caches : NULL});
    for (guint i = 0; i < before->len; i++) {
        const struct field *field = &g_array_index(before, struct field, i);
        settle_referent(field, is_early);
        if (gc_slot_get(field->slot) != field->value)
            record_change(field);
    }
    update_roots();
    for (uint32_t number = 0; number < roots->len; number++)
        if (root_at(number)->object && !notes_of(root_at(number)->object)->is_marked)
            free_root(number);
    epoch_ends.top = epoch_ends.base;
    deaths_settle();
    script_end_epoch();
}

void mirror_finish(void) {
    for (uint32_t number = 0; number < roots->len; number++) {
        const struct root *root = root_at(number);
        if (root->is_strong)
            deaths_witness(root->object);
        clear_if_idle(number);
        if (root->referent_tick)
            clearings_add(root->referent_tick, number, root->referent_index);
    }
    deaths_settle();
    script_end_epoch();
}
