#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {"Pair", "Object[]", "byte[]", "WeakReference"};

void model_init(struct model *model, unsigned thread_count, size_t capacity) {
    *model = (struct model){.twins = calloc(capacity + 1, sizeof *model->twins),
                            .count = 1,
                            .thread_count = thread_count};
}

void model_free(struct model *model) {
    for (model_id id = 1; id < model->count; id++)
        free(model->twins[id].slots);
    free(model->twins);
}

// ---- Objects and their twins

uint32_t model_slot_count(const struct model_twin *twin) {
    return twin->kind == MODEL_BYTES ? 0 : twin->length;
}

// An array has no field for its id, so its first element is a Node that holds it.
size_t model_slot_offset(const struct model_twin *twin, uint32_t slot) {
    if (twin->kind == MODEL_ARRAY)
        return gc_element_offset(slot + 1);
    return twin->kind == MODEL_WEAK ? REFERENCE_REFERENT : slot ? PAIR_RIGHT : PAIR_LEFT;
}

static model_id new_twin(struct model *model, struct check_thread *self, enum model_kind kind,
                         uint32_t length) {
    model_id id = model->count++;
    struct model_twin *twin = &model->twins[id];
    twin->kind = kind;
    twin->thread = self->index;
    twin->length = length;
    twin->slots = calloc(model_slot_count(twin) + 1, sizeof *twin->slots);
    return id;
}

static void label(struct model *model, struct check_thread *self, model_id id, const gc_ref *root) {
    struct model_twin *twin = &model->twins[id];
    if (twin->kind == MODEL_ARRAY)
        check_put(self, root, 0, id);
    else if (twin->kind != MODEL_BYTES)
        *check_value(*root) = id;
    // The pending list may keep a weak reference alive, so nobody waits for its death.
    if (twin->kind != MODEL_WEAK && id % 4 == 0)
        twin->watch = gc_weak_root_new(*root);
}

model_id model_allocate(struct model *model, struct check_thread *self, enum model_kind kind,
                        uint32_t length, gc_ref *root, const gc_ref *referent) {
    model_id id = new_twin(model, self, kind, length);
    if (kind == MODEL_PAIR)
        *root = check_new_record(self, check_types.pair, PAIR_SIZE, id);
    else if (kind == MODEL_ARRAY)
        *root = check_new_refs(self, length + 1);
    else if (kind == MODEL_BYTES)
        *root = check_new_bytes(self, length, id);
    else
        *root = check_new_reference(self, GC_WEAK, referent);
    label(model, self, id, root);
    return id;
}

model_id model_clone(struct model *model, struct check_thread *self, model_id original,
                     gc_ref *root) {
    const struct model_twin *twin = &model->twins[original];
    model_id id = new_twin(model, self, twin->kind, twin->length);
    memcpy(model->twins[id].slots, twin->slots, twin->length * sizeof *twin->slots);
    *root = gc_clone(self->mutator, root);
    CHECK(*root, "garbage is reclaimed before the heap is declared full",
          "OutOfMemoryError in a clone");
    label(model, self, id, root);
    return id;
}

// Returns zero unless the object is one of the model's.
static model_id read_id(struct model *model, struct check_thread *self, gc_ref object) {
    const gc_type types[] = {check_types.pair, check_types.refs, check_types.bytes,
                             check_types.reference[GC_WEAK]};
    gc_type type = gc_type_of(object);
    model_id id = 0;
    if (type == check_types.refs) {
        gc_ref tag = check_element(self, object, 0);
        id = tag ? *check_value(tag) : 0;
    } else if (type == check_types.bytes) {
        memcpy(&id, check_bytes(object), sizeof id);
    } else {
        id = *check_value(object);
    }
    return id < model->count && types[model->twins[id].kind] == type ? id : 0;
}

// ---- Searching the model

// Lists what the roots reach strongly, breadth first, and records how. The caller frees the list.
static model_id *search(struct model *model) {
    model_id *found = calloc(model->count + 1, sizeof *found);
    size_t count = 0, next = 0;
    unsigned mark = ++model->search;
    const model_id *slots = (const model_id *)model->roots;
    uint32_t slot_count = model->thread_count * CHECK_ROOTS;
    for (model_id parent = 0;;) {
        for (uint32_t slot = 0; slot < slot_count; slot++) {
            struct model_twin *child = &model->twins[slots[slot]];
            if (slots[slot] && child->arrival.search != mark) {
                child->arrival = (struct model_arrival){mark, parent, slot, GC_NULL};
                found[count++] = slots[slot];
            }
        }
        if (next == count)
            return found;
        parent = found[next++];
        const struct model_twin *twin = &model->twins[parent];
        slots = twin->slots;
        slot_count = twin->kind == MODEL_WEAK ? 0 : model_slot_count(twin);
    }
}

static bool is_reachable(const struct model *model, model_id id) {
    return id && model->twins[id].arrival.search == model->search;
}

static void print_path(FILE *out, const struct model *model, model_id id) {
    const struct model_twin *twin = &model->twins[id];
    struct model_arrival arrival = twin->arrival;
    if (arrival.parent) {
        print_path(out, model, arrival.parent);
        fprintf(out, " +%zu", model_slot_offset(&model->twins[arrival.parent], arrival.slot));
    } else {
        fprintf(out, "root %u of thread %u", arrival.slot % CHECK_ROOTS,
                arrival.slot / CHECK_ROOTS);
    }
    fprintf(out, " -> %s #%u", kind_names[twin->kind], id);
}

// For the last words of a failing check.
static const char *path_to(struct model *model, model_id id) {
    static _Thread_local char text[2000];
    free(search(model));
    if (!is_reachable(model, id))
        return "none";
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    print_path(out, model, id);
    fclose(out);
    return text;
}

// ---- Comparing

model_id model_identify(struct model *model, struct check_thread *self, gc_ref object) {
    model_id id = object ? read_id(model, self, object) : 0;
    CHECK(id || !object, "a slot holds an object that was stored in it",
          "object %p, from a slot that threads share, is none of the program's",
          gc_address(object));
    return id;
}

gc_ref model_load(struct model *model, struct check_thread *self, model_id id, gc_ref object,
                  uint32_t slot) {
    const struct model_twin *twin = &model->twins[id];
    size_t offset = model_slot_offset(twin, slot);
    bool weak = twin->kind == MODEL_WEAK;
    gc_ref value =
        weak ? gc_referent_get(self->mutator, object) : gc_load(self->mutator, object, offset);
    model_id expected = twin->slots[slot];
    CHECK(value ? expected && read_id(model, self, value) == expected : weak || !expected,
          "a slot holds the object that was last stored in it",
          "object %p is not #%u\n  slot: +%zu of %s #%u at %p\n  path: %s", gc_address(value),
          expected, offset, kind_names[twin->kind], id, gc_address(object), path_to(model, id));
    return value;
}

static void arrive(struct model *model, model_id id, gc_ref object) {
    gc_ref *known = &model->twins[id].arrival.object, other = *known;
    CHECK(!other || other == object, "all references to an object agree on where it is",
          "object #%u is at %p and at %p\n  path: %s", id, gc_address(other), gc_address(object),
          path_to(model, id));
    *known = object;
}

static void compare_roots(struct model *model, struct check_thread *self) {
    for (unsigned thread = 0; thread < model->thread_count; thread++)
        for (unsigned i = 0; i < CHECK_ROOTS; i++) {
            gc_ref object = gc_peek_root(self->mutator, &model->threads[thread]->roots[i]);
            model_id id = model->roots[thread][i];
            CHECK(id ? object && read_id(model, self, object) == id : !object,
                  "a root holds the object that was last stored in it",
                  "object %p is not #%u\n  path: root %u of thread %u", gc_address(object), id, i,
                  thread);
            if (id)
                arrive(model, id, object);
        }
}

static void compare_referent(struct model *model, struct check_thread *self, model_id id,
                             bool collected) {
    const struct model_twin *twin = &model->twins[id];
    model_id referent = twin->slots[0];
    gc_ref reference = twin->arrival.object;
    bool cleared = gc_referent_is(self->mutator, reference, GC_NULL);
    bool reachable = is_reachable(model, referent);
    CHECK(reachable ? !cleared : cleared || !collected,
          reachable ? "a reference is not cleared while its referent is strongly reachable"
                    : "a complete collection clears references to unreachable objects",
          "object #%u\n  slot: +%d of WeakReference #%u at %p\n  path: %s", referent,
          REFERENCE_REFERENT, id, gc_address(reference), path_to(model, id));
    if (reachable)
        arrive(model, referent, model_load(model, self, id, reference, 0));
}

static void compare_object(struct model *model, struct check_thread *self, model_id id,
                           bool collected) {
    const struct model_twin *twin = &model->twins[id];
    gc_ref object = twin->arrival.object;
    CHECK(!twin->hash || twin->hash == gc_identity_hash(self->mutator, object),
          "an object keeps its hash", "object %p\n  path: %s", gc_address(object),
          path_to(model, id));
    CHECK(!twin->watch || gc_weak_root_get(self->mutator, twin->watch) == object,
          "a weak root follows its object while that is strongly reachable",
          "object %p\n  slot: a weak root, which holds %p\n  path: %s", gc_address(object),
          gc_address(gc_root_get(twin->watch)), path_to(model, id));
    if (twin->kind == MODEL_BYTES)
        check_bytes_are(object, twin->length, id, "through the random graph");
    else if (twin->kind == MODEL_WEAK)
        compare_referent(model, self, id, collected);
    else
        for (uint32_t slot = 0; slot < twin->length; slot++) {
            gc_ref value = model_load(model, self, id, object, slot);
            if (value)
                arrive(model, twin->slots[slot], value);
        }
}

static void compare_dead(struct model *model) {
    for (model_id id = 1; id < model->count; id++) {
        struct model_twin *twin = &model->twins[id];
        if (!twin->watch || is_reachable(model, id))
            continue;
        CHECK(gc_weak_root_is_cleared(twin->watch),
              "a complete collection reclaims every unreachable object",
              "object %p, %s #%u, has survived\n  path: none", gc_address(gc_root_get(twin->watch)),
              kind_names[twin->kind], id);
        gc_root_free(twin->watch);
        twin->watch = NULL;
    }
}

void model_compare(struct model *model, struct check_thread *self, bool collected) {
    model_id *reachable = search(model);
    compare_roots(model, self);
    for (const model_id *id = reachable; *id; id++)
        compare_object(model, self, *id, collected);
    free(reachable);
    if (collected)
        compare_dead(model);
}
