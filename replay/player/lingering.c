#include "player/lingering.h"

#include "player/memory.h"

#include <glib.h>

// ---- Referents

struct watch {
    // A weak root.
    struct gc_slot *referent;
    // For a final referent: where it was, and how many traces had ended.
    gc_ref place;
    uint64_t traces;
};

// What lingers for a queue is in an array on the heap, with a watch for each element. Roots of
// their own would be copied first, and take the room in a survivor space that others had in the
// program.
struct queue {
    gc_ref objects;
    GPtrArray *watches;
};

enum { FIRST_LENGTH = 16 };

// By their numbers.
static GHashTable *queues;
static gc_type array_type;
// A root for what is being added.
static gc_ref newcomer;
static uint64_t whole_heap_traces;

struct watch *lingering_watch(gc_ref referent, bool is_final) {
    struct watch watch = {gc_weak_root_new(referent), is_final ? referent : GC_NULL,
                          whole_heap_traces};
    return g_rc_box_dup(sizeof watch, &watch);
}

static void end_watch(void *watch) {
    gc_root_free(((struct watch *)watch)->referent);
}

void lingering_free_watch(struct watch *watch) {
    if (watch)
        g_rc_box_release_full(watch, end_watch);
}

static bool is_over(const struct watch *watch) {
    if (!watch->place)
        return gc_weak_root_is_cleared(watch->referent);
    return gc_slot_acquire(watch->referent) != watch->place || whole_heap_traces != watch->traces;
}

static void free_queue(void *element) {
    g_autofree struct queue *queue = element;
    g_ptr_array_unref(queue->watches);
}

static struct queue *queue_at(uint32_t number) {
    queues = queues ?: g_hash_table_new_full(NULL, NULL, NULL, free_queue);
    struct queue *queue = g_hash_table_lookup(queues, GUINT_TO_POINTER(number));
    if (!queue) {
        queue = g_new0(struct queue, 1);
        queue->watches = g_ptr_array_new_with_free_func((GDestroyNotify)lingering_free_watch);
        g_hash_table_insert(queues, GUINT_TO_POINTER(number), queue);
    }
    return queue;
}

// Leaves null behind, also if the two elements are the same.
static void move(gc_ref from, uint32_t from_index, gc_ref to, uint32_t to_index) {
    gc_store(memory_mutator, to, gc_element_offset(to_index),
             gc_load(memory_mutator, from, gc_element_offset(from_index)));
    gc_store(memory_mutator, from, gc_element_offset(from_index), GC_NULL);
}

// Returns false if the heap is full. Safepoint.
static bool make_room(struct queue *queue) {
    static const struct gc_layout layout = {.name = "lingering[]", .shape = GC_SHAPE_REF_ARRAY};
    guint count = queue->watches->len;
    if (queue->objects && count < gc_array_length(queue->objects))
        return true;
    array_type = array_type ?: gc_type_register(&layout);
    reader_require(array_type != GC_NO_TYPE, "has more types than a heap can have");
    gc_ref array =
        gc_allocate_array(memory_mutator, array_type, sizeof(gc_ref), MAX(2 * count, FIRST_LENGTH));
    if (!array)
        return false;
    // A dead array in an old space would go on holding young objects.
    for (guint i = 0; i < count; i++)
        move(queue->objects, i, array, i);
    queue->objects = array;
    return true;
}

void lingering_add(gc_ref object, struct watch *watch, uint32_t number) {
    if (!object || !watch || is_over(watch))
        return;
    struct queue *queue = queue_at(number);
    newcomer = object;
    if (make_room(queue)) {
        gc_store(memory_mutator, queue->objects, gc_element_offset(queue->watches->len), newcomer);
        g_ptr_array_add(queue->watches, g_rc_box_acquire(watch));
    }
    newcomer = GC_NULL;
}

void lingering_visit(gc_root_visitor *visit, void *context) {
    if (!queues)
        return;
    visit(&newcomer, context);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, queues);
    for (void *queue; g_hash_table_iter_next(&iterator, NULL, &queue);)
        visit(&((struct queue *)queue)->objects, context);
}

void lingering_end_queue(uint32_t number) {
    if (queues)
        g_hash_table_remove(queues, GUINT_TO_POINTER(number));
}

// The last element takes the place of one that goes.
static void review_queue(G_GNUC_UNUSED void *number, void *element, G_GNUC_UNUSED void *context) {
    const struct queue *queue = element;
    for (guint i = queue->watches->len; i-- > 0;) {
        if (!is_over(queue->watches->pdata[i]))
            continue;
        g_ptr_array_remove_index_fast(queue->watches, i);
        move(queue->objects, queue->watches->len, queue->objects, i);
    }
}

// ---- Classes

// A type that has no instances, and exists to have an owner. `owner` is a weak root of that.
struct keeper {
    gc_type type;
    struct gc_slot *owner;
};

// Oldest first.
static GQueue keepers;
// Since the program last had too many classes.
static bool has_unloaded;

static void dismiss_oldest_keeper(void) {
    g_autofree struct keeper *keeper = g_queue_pop_head(&keepers);
    gc_type_set_owner(memory_mutator, keeper->type, GC_NULL);
    gc_type_release(keeper->type);
    gc_root_free(keeper->owner);
}

static void review_keepers(void) {
    while (keepers.head && gc_weak_root_is_cleared(((struct keeper *)keepers.head->data)->owner)) {
        dismiss_oldest_keeper();
        has_unloaded = true;
    }
}

void lingering_add_class(gc_ref object) {
    gc_type type = gc_type_register(&(struct gc_layout){.name = "keeper", .size = GC_HEADER_SIZE});
    reader_require(type != GC_NO_TYPE, "has more types than a heap can have");
    gc_type_set_owner(memory_mutator, type, object);
    struct keeper keeper = {type, gc_weak_root_new(object)};
    g_queue_push_tail(&keepers, g_memdup2(&keeper, sizeof keeper));
}

void lingering_unload_classes(void) {
    if (!has_unloaded)
        gc_collect_soon(memory_mutator, "Metadata GC Threshold");
    review_keepers();
    has_unloaded = false;
}

// ---- Both

void lingering_review(void) {
    struct gc_statistics statistics;
    gc_read_statistics(&statistics);
    whole_heap_traces = statistics.whole_heap_traces;
    if (queues)
        g_hash_table_foreach(queues, review_queue, NULL);
    review_keepers();
}

bool lingering_clear(void) {
    bool had_any = queues || keepers.head;
    g_clear_pointer(&queues, g_hash_table_unref);
    while (keepers.head)
        dismiss_oldest_keeper();
    newcomer = GC_NULL;
    has_unloaded = false;
    return had_any;
}
