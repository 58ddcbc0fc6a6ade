#include "player/player.h"

#include "player/lingering.h"
#include "player/memory.h"
#include "player/registers.h"
#include "player/types.h"
#include "workload.h"

#include <glib.h>
#include <string.h>

struct root {
    struct gc_slot *slot;
    bool is_weak;
    // On the referent, if the object is a reference.
    struct watch *watch;
};

// What steps use all the time. A block's short steps have a copy in the processor's registers.
struct player {
    struct gc_mutator *mutator;
    struct cell *cells;
    uint64_t checksum, object_count;
};

static struct player player;
static GArray *roots;
static uint64_t epoch_count, tick;
// The tick of the next clearing has been read, and the rest of it has not.
static struct reader_stream clearings;
static uint64_t clearing_tick;
static struct reader_stream steps;
// What the offset of a step of the kind ANY counts from, by its object's register. In older traces
// the mask keeps these at zero.
static uint32_t last_indexes[TRACE_SHORT_REGISTERS], last_index_mask;

// ---- Objects

GC_INLINE struct cell made(struct player *self, gc_ref object, uint32_t short_fields) {
    self->object_count++;
    return (struct cell){object, short_fields};
}

GC_INLINE struct cell new_record(struct player *self, const struct type *type) {
    reader_require(type->record_size, "is damaged: a type is unknown");
    gc_ref record = memory_new_record(self->mutator, type->id, type->record_size);
    return made(self, record, type->short_fields);
}

GC_INLINE struct cell new_array(struct player *self, const struct type *type, uint64_t length) {
    reader_require(type->element_size, "is damaged: a type is unknown");
    reader_require(length <= UINT32_MAX, "is damaged: an array is too long");
    return made(self, memory_new_array(self->mutator, type->id, type->element_size, length), 0);
}

GC_INLINE void require_reference(bool is_reference) {
    reader_require(is_reference, "is damaged: a step uses a field that holds no reference");
}

GC_INLINE size_t checked_index(gc_ref holder, uint64_t index) {
    reader_require(holder, "is damaged: a step uses a field of null");
    const struct fields *fields = &types_fields_by_id[memory_type_of(holder)];
    require_reference(fields->is_array
                          ? index - gc_element_offset(0) / sizeof(gc_ref) < memory_length(holder)
                          : index < fields->count && fields->is_reference[index]);
    return index;
}

// The program found an object there. If it is lost, the collector is at fault.
GC_INLINE struct cell fetched(gc_ref object) {
    reader_require(object, "is damaged, or the collector has lost an object");
    return (struct cell){.object = object};
}

GC_INLINE struct cell found(struct player *self, gc_ref object) {
    const struct fields *fields = &types_fields_by_id[memory_type_of(fetched(object).object)];
    self->checksum = workload_mix(self->checksum, fields->number);
    return (struct cell){object, fields->short_fields};
}

GC_INLINE gc_ref load_any(struct player *self, gc_ref holder, uint64_t index) {
    return memory_load(self->mutator, holder, checked_index(holder, index));
}

GC_INLINE void store_any(struct player *self, gc_ref holder, uint64_t index, gc_ref value) {
    memory_store(self->mutator, holder, checked_index(holder, index), value);
}

// ---- Roots

static struct root *root_at(uint64_t number) {
    reader_require(number <= roots->len, "is damaged: a root is unknown");
    if (number == roots->len)
        g_array_set_size(roots, roots->len + 1);
    return &g_array_index(roots, struct root, number);
}

static gc_ref get_root(const struct root *root) {
    return root->slot ? memory_get_root(root->slot, root->is_weak) : GC_NULL;
}

static void set_root(struct root *root, gc_ref object, bool is_weak) {
    memory_free_root(root->slot);
    root->slot = object ? memory_new_root(object, is_weak) : NULL;
    root->is_weak = is_weak;
}

static void set_watch(struct root *root, gc_ref referent, bool is_final) {
    lingering_free_watch(root->watch);
    root->watch = referent ? lingering_watch(referent, is_final) : NULL;
}

static void free_root(uint64_t number) {
    set_root(root_at(number), GC_NULL, false);
    set_watch(root_at(number), GC_NULL, false);
    lingering_end_queue(number);
}

// ---- Ticks and epochs

static void await_next_clearing(void) {
    clearing_tick =
        reader_has_more(&clearings) ? clearing_tick + reader_take(&clearings.unread) : UINT64_MAX;
}

static void end_tick(void) {
    for (; clearing_tick == tick; await_next_clearing()) {
        struct root *root = root_at(reader_take(&clearings.unread));
        uint64_t index = reader_take(&clearings.unread);
        gc_ref object = get_root(root);
        if (index == 0) {
            set_root(root, GC_NULL, false);
        } else if (object && index >= TRACE_FINALIZE) {
            set_watch(root, load_any(&player, object, index - TRACE_FINALIZE), true);
        } else if (object) {
            set_watch(root, load_any(&player, object, index), false);
            store_any(&player, object, index, GC_NULL);
        }
    }
    tick++;
}

static void end_epoch(const struct trace_header *header, uint64_t register_count) {
    reader_require(epoch_count < header->epochs, "is damaged: it has too many epochs");
    end_tick();
    registers_trim(register_count);
    memory_end_epoch();
    epoch_count++;
}

// ---- Long steps

GC_INLINE gc_ref use(struct reader_block *block) {
    uint64_t operand = reader_take(block);
    reader_require(operand / 2 < registers_count, "is damaged: a register is unknown");
    return registers_use(player.cells, operand).object;
}

GC_INLINE void define(struct reader_block *block, struct cell cell) {
    uint64_t operand = reader_take(block);
    if (GC_UNLIKELY(operand / 2 >= registers_count)) {
        registers_add(operand);
        player.cells = registers_cells;
    }
    registers_define(player.cells, operand, cell);
}

GC_INLINE struct cell allocate(struct reader_block *block) {
    uint64_t number = reader_take(block);
    reader_require(number < GC_MAX_TYPES, "is damaged: a type is unknown");
    const struct type *type = &types_by_number[number];
    return type->record_size ? new_record(&player, type)
                             : new_array(&player, type, reader_take(block));
}

static void require_elements(gc_ref array, uint64_t first, uint64_t count) {
    reader_require(array && types_fields_by_id[memory_type_of(array)].is_array &&
                       first <= memory_length(array) && count <= memory_length(array) - first,
                   "is damaged: a step copies what is no part of an array of references");
}

GC_INLINE void copy(struct reader_block *block) {
    gc_ref to = use(block);
    uint64_t to_index = reader_take(block), from_index = reader_take(block);
    uint64_t count = reader_take(block);
    gc_ref from = use(block);
    require_elements(from, from_index, count);
    require_elements(to, to_index, count);
    memory_copy(from, from_index, to, to_index, count);
}

GC_INLINE void linger(struct reader_block *block) {
    struct watch *watch = root_at(reader_take(block))->watch;
    uint64_t queue = reader_take(block);
    reader_require(queue < roots->len, "is damaged: a root is unknown");
    lingering_add(use(block), watch, queue);
}

// Like the short ones below, it returns where the next step begins.
static __attribute__((noinline)) const uint8_t *take_long_step(const struct trace_header *header,
                                                               struct reader_block block) {
    reader_require(block.next < block.end, "is damaged: a step has no end");
    uint8_t step = *block.next++;
    if (step == TRACE_STORE) {
        gc_ref holder = use(&block);
        uint64_t index = reader_take(&block);
        store_any(&player, holder, index, use(&block));
    } else if (step == TRACE_NEW) {
        define(&block, allocate(&block));
    } else if (step == TRACE_LOAD) {
        gc_ref holder = use(&block);
        define(&block, found(&player, load_any(&player, holder, reader_take(&block))));
    } else if (step == TRACE_COPY) {
        copy(&block);
    } else if (step == TRACE_DROP) {
        use(&block);
    } else if (step == TRACE_GET_ROOT) {
        define(&block, found(&player, get_root(root_at(reader_take(&block)))));
    } else if (step == TRACE_SET_ROOT || step == TRACE_SET_WEAK_ROOT) {
        struct root *root = root_at(reader_take(&block));
        set_root(root, use(&block), step == TRACE_SET_WEAK_ROOT);
        if (step == TRACE_SET_WEAK_ROOT)
            end_tick();
    } else if (step == TRACE_FREE_ROOT || step == TRACE_FREE_OWNER) {
        uint64_t number = reader_take(&block);
        if (step == TRACE_FREE_OWNER)
            lingering_add_class(get_root(root_at(number)));
        free_root(number);
    } else if (step == TRACE_LINGER) {
        linger(&block);
    } else if (step == TRACE_UNLOAD_CLASSES) {
        lingering_unload_classes();
    } else if (step == TRACE_END_EPOCH) {
        end_epoch(header, reader_take(&block));
    } else if (step == TRACE_TYPE) {
        block = types_define(block);
    } else {
        reader_require(step == TRACE_COLLECT, "is damaged: a step is unknown");
        memory_collect();
    }
    memory_poll(player.mutator);
    return block.next;
}

// ---- Short steps. Those that allocate leave the polling to the slow path of allocation.

GC_INLINE uint32_t fixed(const uint8_t *bytes, size_t size) {
    uint32_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

GC_INLINE size_t short_index(struct cell record, size_t operand) {
    size_t index = operand % TRACE_SHORT_FIELDS;
    require_reference(record.short_fields >> index & 1);
    return index;
}

GC_INLINE const uint8_t *fill(struct player *self, struct cell record, const uint8_t *store,
                              unsigned count) {
#pragma GCC unroll TRACE_MOST_SHORT_STORES
    for (unsigned i = 0; i < count; i++, store += 2)
        memory_store(self->mutator, record.object, short_index(record, store[0]),
                     registers_use(self->cells, store[1]).object);
    return store;
}

GC_INLINE const uint8_t *short_new(struct player *self, const uint8_t *step, unsigned count) {
    struct cell record = new_record(self, &types_by_number[fixed(step + 1, 2)]);
    registers_define(self->cells, step[3], record);
    return fill(self, record, step + 4, count);
}

GC_INLINE const uint8_t *short_store(struct player *self, const uint8_t *step, unsigned count) {
    memory_poll(self->mutator);
    return fill(self, registers_use(self->cells, step[1]), step + 2, count);
}

GC_INLINE gc_ref load_field(struct player *self, const uint8_t *step) {
    struct cell record = registers_use(self->cells, step[1]);
    return memory_load(self->mutator, record.object, short_index(record, step[2]));
}

GC_INLINE const uint8_t *short_load(struct player *self, const uint8_t *step, bool is_fetch) {
    gc_ref value = load_field(self, step);
    registers_define(self->cells, step[3], is_fetch ? fetched(value) : found(self, value));
    return step + 4;
}

GC_INLINE const uint8_t *short_move(struct player *self, const uint8_t *step) {
    memory_poll(self->mutator);
    gc_ref value = fetched(load_field(self, step)).object;
    struct cell record = registers_use(self->cells, step[3]);
    memory_store(self->mutator, record.object, short_index(record, step[4]), value);
    return step + 5;
}

GC_INLINE const uint8_t *short_new_array(struct player *self, const uint8_t *step) {
    struct cell array = new_array(self, &types_by_number[fixed(step + 1, 2)], fixed(step + 3, 2));
    registers_define(self->cells, step[5], array);
    return step + 6;
}

GC_INLINE uint32_t any_index(const uint8_t *step) {
    uint32_t *last = &last_indexes[step[1] / 2], index = *last + fixed(step + 2, 4);
    *last = index & last_index_mask;
    return index;
}

GC_INLINE const uint8_t *short_load_any(struct player *self, const uint8_t *step, bool is_fetch) {
    gc_ref holder = registers_use(self->cells, step[1]).object;
    gc_ref value = load_any(self, holder, any_index(step));
    registers_define(self->cells, step[6], is_fetch ? fetched(value) : found(self, value));
    return step + 7;
}

GC_INLINE const uint8_t *short_store_any(struct player *self, const uint8_t *step) {
    memory_poll(self->mutator);
    gc_ref holder = registers_use(self->cells, step[1]).object;
    store_any(self, holder, any_index(step), registers_use(self->cells, step[6]).object);
    return step + 7;
}

// ---- A run

// Each kind of step has a jump of its own to the next, which the processor predicts better than a
// switch.
static void play_block(const struct trace_header *header, struct reader_block block) {
    static const void *const handlers[UINT8_MAX + 1] = {
        [0 ... TRACE_SHORT_NEW_0 - 1] = &&long_step,
        [TRACE_SHORT_NEW_0] = &&new_0,
        [TRACE_SHORT_NEW_1] = &&new_1,
        [TRACE_SHORT_NEW_2] = &&new_2,
        [TRACE_SHORT_NEW_3] = &&new_3,
        [TRACE_SHORT_STORE_1] = &&store_1,
        [TRACE_SHORT_STORE_2] = &&store_2,
        [TRACE_SHORT_STORE_3] = &&store_3,
        [TRACE_SHORT_LOAD] = &&load,
        [TRACE_SHORT_NEW_ARRAY] = &&new_array,
        [TRACE_SHORT_LOAD_ANY] = &&load_any,
        [TRACE_SHORT_STORE_ANY] = &&store_any,
        [TRACE_SHORT_FETCH] = &&fetch,
        [TRACE_SHORT_FETCH_ANY] = &&fetch_any,
        [TRACE_SHORT_MOVE] = &&move,
        [TRACE_SHORT_MOVE + 1 ... UINT8_MAX] = &&long_step,
    };
    struct player self = player;
    const uint8_t *step = block.next;
    for (;;) {
        goto *handlers[*step];
    new_0:
        step = short_new(&self, step, 0);
        continue;
    new_1:
        step = short_new(&self, step, 1);
        continue;
    new_2:
        step = short_new(&self, step, 2);
        continue;
    new_3:
        step = short_new(&self, step, 3);
        continue;
    store_1:
        step = short_store(&self, step, 1);
        continue;
    store_2:
        step = short_store(&self, step, 2);
        continue;
    store_3:
        step = short_store(&self, step, 3);
        continue;
    load:
        step = short_load(&self, step, false);
        continue;
    new_array:
        step = short_new_array(&self, step);
        continue;
    load_any:
        step = short_load_any(&self, step, false);
        continue;
    store_any:
        step = short_store_any(&self, step);
        continue;
    fetch:
        step = short_load(&self, step, true);
        continue;
    fetch_any:
        step = short_load_any(&self, step, true);
        continue;
    move:
        step = short_move(&self, step);
        continue;
    long_step:
        player = self;
        if (step == block.end)
            return;
        step = take_long_step(header, (struct reader_block){step, block.end});
        self = player;
    }
}

uint64_t player_run(const struct trace_header *header) {
    memset(last_indexes, 0, sizeof last_indexes);
    last_index_mask = header->version >= 3 ? UINT32_MAX : 0;
    roots = g_array_new(false, true, sizeof(struct root));
    epoch_count = tick = clearing_tick = 0;
    registers_reset();
    player = (struct player){.mutator = memory_mutator, .cells = registers_cells};
    memory_begin(header);
    reader_begin(&steps, header, READER_STEPS);
    reader_begin(&clearings, header, READER_CLEARINGS);
    await_next_clearing();
    for (; reader_has_more(&steps); steps.unread.next = steps.unread.end)
        play_block(header, steps.unread);
    reader_require(player.object_count == header->objects && epoch_count == header->epochs,
                   "is damaged: its steps do not add up to what its header says");
    return player.checksum;
}

void player_clear(void) {
    if (!roots)
        return;
    registers_reset();
    for (guint i = 0; i < roots->len; i++)
        free_root(i);
    reader_end(&steps);
    reader_end(&clearings);
    memory_end();
    types_clear();
    g_clear_pointer(&roots, g_array_unref);
}
