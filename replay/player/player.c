#include "player/player.h"

#include "heap.h"
#include "player/memory.h"
#include "workload.h"

#include <glib.h>

struct type {
    gc_type id;
    // A record's size, or an element's.
    uint32_t size;
    enum gc_shape shape;
};

// Where the objects of a type have references, and what it adds to the checksum.
struct fields {
    uint32_t number;
    // For a record, a flag for each four bytes. An array of references has none, but `is_array`.
    uint32_t count;
    bool *is_reference;
    bool is_array;
};

struct root {
    struct gc_slot *slot;
    bool is_weak;
};

struct memory_registers memory_registers;
static size_t register_capacity;
static GArray *types, *roots;
static struct fields fields_by_id[GC_MAX_TYPES];
static uint64_t checksum, object_count, epoch_count;

// ---- Registers

static void add_register(void) {
    if (memory_registers.count == register_capacity) {
        register_capacity = 2 * register_capacity + 64;
        memory_registers.values = g_renew(gc_ref, memory_registers.values, register_capacity);
    }
    memory_registers.values[memory_registers.count++] = GC_NULL;
}

GC_INLINE gc_ref use(struct reader_block *block) {
    uint64_t operand = reader_take(block);
    reader_require(operand / 2 < memory_registers.count, "is damaged: a register is unknown");
    gc_ref *place = &memory_registers.values[operand / 2], value = *place;
    *place = operand & TRACE_LAST_USE ? GC_NULL : value;
    return value;
}

GC_INLINE void define(struct reader_block *block, gc_ref value) {
    uint64_t operand = reader_take(block);
    if (GC_UNLIKELY(operand / 2 >= memory_registers.count)) {
        reader_require(operand / 2 == memory_registers.count, "is damaged: a register is unknown");
        add_register();
    }
    memory_registers.values[operand / 2] = operand & TRACE_LAST_USE ? GC_NULL : value;
}

// ---- Objects

static void take_name(struct reader_block *block, char name[TRACE_LONGEST_NAME + 1]) {
    uint64_t length = reader_take(block);
    reader_require(length <= TRACE_LONGEST_NAME, "is damaged: a type's name is too long");
    for (uint64_t i = 0; i < length; i++)
        name[i] = (char)reader_take(block);
    name[length] = '\0';
}

static bool is_possible(uint64_t shape, uint64_t size) {
    if (shape == GC_SHAPE_RECORD)
        return size >= GC_HEADER_SIZE && size <= TRACE_LARGEST_RECORD;
    if (shape == GC_SHAPE_REF_ARRAY)
        return size == sizeof(gc_ref);
    return shape == GC_SHAPE_DATA_ARRAY && size <= 8 && __builtin_popcountll(size) == 1;
}

// It takes the block by value, so that the caller's can stay in the processor's registers.
static struct reader_block define_type(struct reader_block block) {
    static uint32_t offsets[TRACE_LARGEST_RECORD / sizeof(gc_ref)];
    char name[TRACE_LONGEST_NAME + 1];
    uint64_t shape = reader_take(&block), size = reader_take(&block);
    reader_require(is_possible(shape, size), "is damaged: a type has an impossible size");
    take_name(&block, name);
    uint64_t count = reader_take(&block);
    size = shape == GC_SHAPE_RECORD ? gc_align(size) : size;
    reader_require(count <= (shape == GC_SHAPE_RECORD ? size / sizeof(gc_ref) : 0),
                   "is damaged: a type has too many references");
    struct fields fields = {.number = types->len, .is_array = shape == GC_SHAPE_REF_ARRAY};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = reader_take(&block);
        reader_require(offset >= GC_HEADER_SIZE && offset < size && offset % sizeof(gc_ref) == 0 &&
                           offset / sizeof(gc_ref) >= fields.count,
                       "is damaged: a type has a misplaced reference");
        offsets[i] = offset;
        fields.count = offset / sizeof(gc_ref) + 1;
    }
    struct gc_layout layout = {name, shape, size, .ref_offsets = offsets, .ref_count = count};
    struct type type = {memory_define(&layout), size, shape};
    reader_require(type.id != GC_NO_TYPE, "has more types than a heap can have");
    fields.is_reference = g_new0(bool, fields.count);
    for (uint64_t i = 0; i < count; i++)
        fields.is_reference[offsets[i] / sizeof(gc_ref)] = true;
    fields_by_id[type.id] = fields;
    g_array_append_val(types, type);
    return block;
}

GC_INLINE gc_ref allocate(struct reader_block *block) {
    uint64_t number = reader_take(block);
    reader_require(number < types->len, "is damaged: a type is unknown");
    const struct type *type = &g_array_index(types, struct type, number);
    gc_ref object;
    if (type->shape == GC_SHAPE_RECORD) {
        object = memory_new_record(type->id, type->size);
    } else {
        uint64_t length = reader_take(block);
        reader_require(length <= UINT32_MAX, "is damaged: an array is too long");
        object = memory_new_array(type->id, type->size, length);
    }
    if (GC_UNLIKELY(!object))
        heap_exhausted();
    object_count++;
    return object;
}

GC_INLINE size_t take_index(struct reader_block *block, gc_ref holder) {
    uint64_t index = reader_take(block);
    reader_require(holder, "is damaged: a step uses a field of null");
    const struct fields *fields = &fields_by_id[memory_type_of(holder)];
    reader_require(fields->is_array
                       ? index - gc_element_offset(0) / sizeof(gc_ref) < memory_length(holder)
                       : index < fields->count && fields->is_reference[index],
                   "is damaged: a step uses a field that holds no reference");
    return index;
}

// The program found an object there. If it is lost, the collector is at fault.
GC_INLINE gc_ref found(gc_ref object) {
    reader_require(object, "is damaged, or the collector has lost an object");
    checksum = workload_mix(checksum, fields_by_id[memory_type_of(object)].number);
    return object;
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
    *root = (struct root){object ? memory_new_root(object, is_weak) : NULL, is_weak};
}

// ---- Steps

static void end_epoch(const struct trace_header *header, uint64_t register_count) {
    reader_require(epoch_count++ < header->epochs, "is damaged: it has too many epochs");
    reader_require(register_count > 0 && register_count <= memory_registers.count,
                   "is damaged: a register is unknown");
    memory_registers.count = register_count;
    memory_end_epoch();
}

GC_INLINE void take_step(const struct trace_header *header, struct reader_block *block) {
    uint8_t step = *block->next++;
    if (step == TRACE_STORE) {
        gc_ref holder = use(block);
        size_t index = take_index(block, holder);
        memory_store(holder, index, use(block));
    } else if (step == TRACE_NEW) {
        define(block, allocate(block));
    } else if (step == TRACE_LOAD) {
        gc_ref holder = use(block);
        define(block, found(memory_load(holder, take_index(block, holder))));
    } else if (step == TRACE_DROP) {
        use(block);
    } else if (step == TRACE_GET_ROOT) {
        define(block, found(get_root(root_at(reader_take(block)))));
    } else if (step == TRACE_SET_ROOT || step == TRACE_SET_WEAK_ROOT) {
        struct root *root = root_at(reader_take(block));
        set_root(root, use(block), step == TRACE_SET_WEAK_ROOT);
    } else if (step == TRACE_FREE_ROOT) {
        set_root(root_at(reader_take(block)), GC_NULL, false);
    } else if (step == TRACE_END_EPOCH) {
        end_epoch(header, reader_take(block));
    } else if (step == TRACE_TYPE) {
        *block = define_type(*block);
    } else {
        reader_require(step == TRACE_COLLECT, "is damaged: a step is unknown");
        memory_collect();
    }
}

uint64_t player_run(const struct trace_header *header) {
    static struct reader_stream steps;
    steps.offset = sizeof *header;
    steps.end_offset = header->deaths_offset;
    types = g_array_new(false, false, sizeof(struct type));
    roots = g_array_new(false, true, sizeof(struct root));
    checksum = object_count = epoch_count = 0;
    add_register();
    memory_begin(header);
    while (steps.offset < steps.end_offset) {
        for (struct reader_block block = reader_next_block(&steps); block.next < block.end;) {
            take_step(header, &block);
            memory_poll();
        }
    }
    reader_require(object_count == header->objects && epoch_count == header->epochs,
                   "is damaged: its steps do not add up to what its header says");
    return checksum;
}

void player_clear(void) {
    if (!types)
        return;
    memory_registers.count = 0;
    for (guint i = 0; i < roots->len; i++)
        set_root(root_at(i), GC_NULL, false);
    memory_end();
    for (guint i = 0; i < types->len; i++) {
        gc_type id = g_array_index(types, struct type, i).id;
        g_clear_pointer(&fields_by_id[id].is_reference, g_free);
        memory_undefine(id);
    }
    g_clear_pointer(&types, g_array_unref);
    g_clear_pointer(&roots, g_array_unref);
}
