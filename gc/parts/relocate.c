#include <gclab/relocate.h>
#include <string.h>

// An object larger than a part of a buffer gets room of its own.
enum { BUFFER_SIZE = 16 * 1024, BUFFER_PART = 8 };

// Both words of a header at once, with `type_word` in the low half.
typedef uint64_t __attribute__((may_alias)) header;
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "type_word is the low half");

// Returns false if another thread has settled the object's place first.
static bool settle(gc_ref object, gc_ref copy) {
    header *word = (header *)gc_address(object), seen = __atomic_load_n(word, __ATOMIC_ACQUIRE);
    while (!(seen & (GC_FORWARDED_BIT | GC_KEPT_BIT))) {
        header settled = copy == object ? seen | GC_KEPT_BIT
                                        : (header)copy << 32 | (uint32_t)seen | GC_FORWARDED_BIT;
        if (__atomic_compare_exchange_n(word, &seen, settled, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return true;
    }
    return false;
}

// Returns null if there is no room.
static char *find_room(const struct gc_relocator *relocator, struct gc_range *buffer, size_t size) {
    if (size > gc_range_size(*buffer)) {
        bool is_large = size > BUFFER_SIZE / BUFFER_PART;
        struct gc_range room = relocator->take(size, is_large ? size : BUFFER_SIZE);
        gc_unpoison(room);
        if (is_large || !room.start)
            return room.start;
        gc_fill(*buffer);
        *buffer = room;
    }
    buffer->start += size;
    return buffer->start - size;
}

// If the place gets settled meanwhile, this copy is torn, but it will lose the race too.
static void copy_object(char *room, gc_ref object, size_t size) {
    *(header *)room = __atomic_load_n((header *)gc_address(object), __ATOMIC_RELAXED);
    memcpy(room + GC_HEADER_SIZE, gc_address(object) + GC_HEADER_SIZE, size - GC_HEADER_SIZE);
}

gc_ref gc_relocate(const struct gc_relocator *relocator, struct gc_range *buffer, gc_ref object) {
    gc_ref place = gc_relocated(object);
    if (place)
        return place;
    size_t size = gc_object_size(object);
    char *room = find_room(relocator, buffer, size);
    if (!room) {
        if (settle(object, object))
            relocator->kept(object);
        return gc_relocated(object);
    }
    copy_object(room, object, size);
    if (settle(object, gc_ref_at(room)))
        return gc_ref_at(room);
    if (buffer->start == room + size)
        buffer->start = room;
    else
        gc_fill((struct gc_range){room, room + size});
    return gc_relocated(object);
}
