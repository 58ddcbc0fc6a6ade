// Deoptimisation: one compiled frame becomes an interpreter's frame for each method inlined in it.
// A cell and the live registers are all the state that the interpreter has.
#include "classfile/descriptor.h"
#include "compiler/engine/cache.h"
#include "compiler/engine/frames.h"
#include "compiler/graph/library.h"
#include "runtime/above.h"
#include "runtime/exception.h"
#include "runtime/monitor.h"
#include "runtime/object.h"

// Reads a site's words in order.
struct reader {
    struct vm_thread *thread;
    const struct jit_code *code;
    const union jit_word *next;
    const uint64_t *slots, *registers;
    // Making the virtual objects may move the others. So if there are any, all the references are
    // first put into handles, and read from there in the same order.
    vm_handle references, virtuals;
};

static uint32_t read_number(struct reader *reader) {
    return reader->next++->number;
}

static union vm_value read_value(struct reader *reader) {
    const union jit_word word = *reader->next++;
    const unsigned index = word.value.index;
    if (word.value.where == JIT_AT_VIRTUAL)
        return VM_REF(reader->virtuals[index]);
    if (word.value.is_reference && reader->references)
        return VM_REF(*reader->references++);
    if (word.value.where == JIT_AT_ROOT)
        return VM_REF(gc_weak_root_get(reader->thread->mutator,
                                       (struct gc_slot *)reader->code->constants[index]));
    const uint64_t *place = word.value.where == JIT_AT_REGISTER ? reader->registers
                            : word.value.where == JIT_AT_SLOT   ? reader->slots
                                                                : reader->code->constants;
    return (union vm_value){.bits = place[index]};
}

// ---- Virtual objects

struct description {
    const struct vm_class *class;
    uint32_t length, lock_count, field_count;
};

static struct description read_description(struct reader *reader) {
    const union jit_word *words = reader->next;
    reader->next += 4;
    return (struct description){(const struct vm_class *)reader->code->constants[words[0].number],
                                words[1].number, words[2].number, words[3].number};
}

static void hold_value(struct reader *reader) {
    const union jit_word word = *reader->next;
    const union vm_value value = read_value(reader);
    if (word.value.is_reference && word.value.where != JIT_AT_VIRTUAL)
        vm_handle_new(reader->thread, value.ref);
}

static void hold_references(struct reader reader, uint32_t virtual_count) {
    for (uint32_t i = 0; i < virtual_count; i++) {
        for (uint32_t left = read_description(&reader).field_count; left > 0; left--) {
            reader.next++;
            hold_value(&reader);
        }
    }
    for (uint32_t frames = read_number(&reader); frames > 0; frames--) {
        reader.next++;
        for (uint32_t left = read_number(&reader); left > 0; left--)
            hold_value(&reader);
    }
}

// The reader is at its fields.
static gc_ref allocate_virtual(struct reader reader, struct description description) {
    struct gc_mutator *mutator = reader.thread->mutator;
    const struct vm_class *class = description.class;
    if (class->component)
        return gc_allocate_array(mutator, class->type, class->size, description.length);
    gc_ref cached = GC_NULL;
    if (description.length == JIT_LENGTH_OF_BOX) {
        reader.next++;
        cached = jit_library_cached_box(reader.thread, class, read_value(&reader));
    }
    return cached ?: gc_allocate(mutator, class->type, class->size);
}

// Makes all of them or none.
static bool allocate_virtuals(struct reader reader, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const struct description description = read_description(&reader);
        reader.virtuals[i] = allocate_virtual(reader, description);
        reader.next += 2 * description.field_count;
        if (!reader.virtuals[i]) {
            memset(reader.virtuals, 0, count * sizeof *reader.virtuals);
            return false;
        }
    }
    return true;
}

// Returns how many times the objects that could not be made were locked.
static uint32_t fill_virtuals(struct reader *reader, uint32_t count) {
    uint32_t lost_locks = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct description description = read_description(reader);
        const gc_ref object = reader->virtuals[i];
        for (uint32_t left = description.field_count; left > 0; left--) {
            const union jit_word place = *reader->next++;
            const union vm_value value = read_value(reader);
            if (object)
                vm_set_value(reader->thread, object, place.field.offset, (char)place.field.kind,
                             value);
        }
        // No other thread knows the object, so this does not block.
        for (uint32_t left = description.lock_count; object && left > 0; left--)
            vm_monitor_enter(reader->thread, object);
        lost_locks += object ? 0 : description.lock_count;
    }
    return lost_locks;
}

// ---- Frames

struct frames {
    struct vm_frame *newest;
    // The oldest whose handlers may need a virtual object, or null.
    const struct vm_frame *needs_virtual;
};

// The words have the newest first, but it lies on top of its callers.
static struct frames build_frames(struct reader *reader, uint32_t count, struct vm_frame *under) {
    const struct jit_scope_record *scope = &reader->code->scopes[read_number(reader)];
    const uint32_t live_count = read_number(reader);
    struct reader values = *reader;
    for (uint32_t i = 0; i < live_count; i++)
        read_value(reader);
    struct frames frames =
        count > 1 ? build_frames(reader, count - 1, under) : (struct frames){under, NULL};
    if (count > 1)
        frames.newest->pc++;

    struct vm_frame *frame = frame_after(frames.newest);
    *frame = (struct vm_frame){frames.newest, &scope->code->cells[scope->cell], scope->code};
    // The interpreter takes a dead register for a reference all the same, if it once was one.
    memset(frame->registers, 0, scope->code->register_count * sizeof *frame->registers);
    for (uint32_t i = 0; i < live_count; i++) {
        const union jit_word word = *values.next;
        frame->registers[word.value.number] = read_value(&values);
        if (word.value.where == JIT_AT_VIRTUAL && word.value.is_for_handler &&
            !frames.needs_virtual)
            frames.needs_virtual = frame;
    }
    frames.newest = frame;
    return frames;
}

// After a call the frame goes on at the next op, unless the call has thrown.
static void finish_call(const struct vm_thread *thread, struct vm_frame *frame,
                        union vm_value result) {
    frame->pc += site_cell_count(frame_site(frame)) - 1;
    if (thread->exception)
        return;
    if (frame->pc->d != IR_NONE)
        frame->registers[frame->pc->d] = result;
    frame->pc++;
}

// With no room for the virtual objects, OutOfMemoryError passes over the frames whose handlers
// cannot run without them. The monitors of those frames are the newest that the thread holds.
static struct vm_frame *abandon(struct vm_thread *thread, struct frames frames,
                                uint32_t lost_locks) {
    if (!frames.needs_virtual)
        return frames.newest;
    int64_t held = -(int64_t)lost_locks;
    for (const struct vm_frame *frame = frames.newest; frame != frames.needs_virtual->caller;
         frame = frame->caller)
        held += (int64_t)vm_monitors_entered(frame->code->method, frame_site(frame)->bci);
    for (; held > 0 && thread->lock_top > thread->locks; held--)
        vm_monitor_exit(thread, thread->lock_top[-1].object);
    return frames.needs_virtual->caller;
}

static bool returns_reference(const struct jit_code *code, const struct jit_site *site) {
    const struct jit_scope_record *scope = &code->scopes[site->scope];
    const struct site *op = &scope->code->sites[scope->cell];
    if (site->kind != JIT_SITE_CALL || !ir_has_arguments(op->opcode))
        return false;
    const struct constant_pool *pool = &scope->code->method->holder->pool;
    return op->opcode == BC_MULTIANEWARRAY ||
           descriptor_kind(descriptor_result(constant_descriptor(pool, op->index))) == 'L';
}

// The frames go on top of `under`, which is the anchor of the callers or the frame beneath that.
static struct vm_frame *rebuild(struct reader *reader, const struct jit_site *site,
                                struct vm_frame *under) {
    struct vm_thread *thread = reader->thread;
    VM_HANDLE_SCOPE(thread);
    union vm_value result = {.bits =
                                 reader->registers ? reader->registers[JIT_RESULT_REGISTER] : 0};
    if (site->flags & JIT_SITE_GIVES_FAILURE && !thread->exception)
        thread->exception = result.ref;
    reader->next += read_number(reader);
    const uint32_t virtual_count = read_number(reader);
    bool has_room = true;
    if (virtual_count > 0) {
        vm_handle held =
            returns_reference(reader->code, site) ? vm_handle_new(thread, result.ref) : NULL;
        reader->virtuals = thread->handle_top;
        for (uint32_t i = 0; i < virtual_count; i++)
            vm_handle_new(thread, GC_NULL);
        vm_handle references = thread->handle_top;
        hold_references(*reader, virtual_count);
        reader->references = references;
        has_room = allocate_virtuals(*reader, virtual_count);
        if (!has_room)
            vm_throw_heap_exhausted(thread);
        result = held ? VM_REF(*held) : result;
    }
    const uint32_t lost_locks = fill_virtuals(reader, virtual_count);
    const uint32_t frame_count = read_number(reader);
    const struct frames frames = build_frames(reader, frame_count, under);
    if (site->kind == JIT_SITE_CALL)
        finish_call(thread, frames.newest, result);
    return has_room ? frames.newest : abandon(thread, frames, lost_locks);
}

struct jit_continuation jit_deoptimize(struct vm_thread *thread, const struct jit_site *site,
                                       void **return_address, const struct jit_saved *saved) {
    struct jit_code *code = jit_code_at(site);
    struct reader reader = {.thread = thread,
                            .code = code,
                            .next = &code->words[site->words],
                            .slots = (const uint64_t *)(return_address + 1),
                            .registers = saved ? saved->registers : NULL};
    void **caller = jit_caller_of(return_address, code);
    struct vm_frame *interpreted = thread->frame;
    jit_push_anchor(thread, caller, NULL);
    // If the interpreter has called the frame, it goes on by itself. Otherwise a loop that went in
    // and out of compiled code would go ever deeper into the machine's stack.
    const bool ends_run = jit_ends_run(caller);
    code->user_count++;
    struct vm_frame *frame = rebuild(&reader, site, ends_run ? interpreted : thread->frame);
    code->user_count--;
    struct jit_continuation next = {0, caller};
    if (ends_run)
        thread->resumed_frame = frame;
    else
        next.value = frame_resume(thread, frame).bits;
    thread->frame = interpreted;
    return next;
}
