// A trace: what a program did to its heap. docs/replay.md explains the idea.
//
// The file is a header and three sections: steps, deaths and clearings. Each is a run of blocks. A
// block is a zstd frame, after its length and its CRC-32 in four bytes each. It holds whole
// entries, whose numbers are in LEB128 unless they are a short step's.
//
// Version 2 had no steps past TRACE_COPY and no clearings of roots, and its short steps gave each
// offset whole. Version 1 also ended with the deaths, had no steps past TRACE_COLLECT, and had
// zstd's checksum in each frame in the place of the CRC.
#ifndef REPLAY_FORMAT_H
#define REPLAY_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define TRACE_MAGIC "gclabtrc"

enum {
    TRACE_VERSION = 3,
    // A block is ended once it has this much, and the step that crosses the line must fit too.
    TRACE_BLOCK_GOAL = 512 * 1024,
    TRACE_BLOCK_LIMIT = 1024 * 1024,
    TRACE_LONGEST_NAME = 255,
    TRACE_LARGEST_RECORD = 1024 * 1024,
};

// Little-endian.
struct trace_header {
    char magic[8];
    uint64_t version, deaths_offset, file_size;
    uint64_t objects, bytes, epochs;
    // Of all the other fields. Version 1 ends here.
    uint64_t check;
    uint64_t clearings_offset;
};

static inline uint64_t trace_header_check(const struct trace_header *header) {
    uint64_t check = 0;
    for (size_t i = 0; i < offsetof(struct trace_header, check); i++)
        check = check * 257 + ((const uint8_t *)header)[i];
    return header->version == 1 ? check : check * 257 + header->clearings_offset;
}

// A step is its code and its operands. Objects are named by registers, of which 0 is always null.
// A register operand is twice its number, plus TRACE_LAST_USE if the step leaves it empty. Types,
// registers and roots are numbered in the order in which they first appear.
enum trace_step {
    // shape, size, the name's length and bytes, the number of references and their offsets, rising
    TRACE_TYPE,
    // type, length if it is an array, register
    TRACE_NEW,
    // object's register, offset / 4, value's register
    TRACE_LOAD,
    TRACE_STORE,
    // register
    TRACE_DROP,
    // root, register
    TRACE_GET_ROOT,
    TRACE_SET_ROOT,
    TRACE_SET_WEAK_ROOT,
    // root
    TRACE_FREE_ROOT,
    // the number of registers past which all are empty
    TRACE_END_EPOCH,
    // System.gc()
    TRACE_COLLECT,
    // root. It is freed, but its object is a dead class, which only a whole-heap trace reclaims.
    TRACE_FREE_OWNER,
    // the register of the array to copy to, its first index, the other's, the count, its register
    TRACE_COPY,
    // a reference's root, its queue's root, register. The program is letting go of the register's
    // object because the reference has come out of the queue.
    TRACE_LINGER,
    // The VM has too many classes, and asks for a trace of the whole heap.
    TRACE_UNLOAD_CLASSES,

    // Short steps say the same as the common ones above, and are quicker to decode. An operand is
    // one byte, or as many as the brackets say. A `store` is a field's offset / 4 and the value's
    // register; the code's number says how many of them go into the one object.

    // type (2), register, stores
    TRACE_SHORT_NEW_0 = 32,
    TRACE_SHORT_NEW_1,
    TRACE_SHORT_NEW_2,
    TRACE_SHORT_NEW_3,
    // record's register, stores
    TRACE_SHORT_STORE_1,
    TRACE_SHORT_STORE_2,
    TRACE_SHORT_STORE_3,
    // record's register, offset / 4, register
    TRACE_SHORT_LOAD,
    // type (2), length (2), register
    TRACE_SHORT_NEW_ARRAY,
    // object's register, offset / 4 (4), value's register. The offset counts, modulo 2^32, from
    // that of the last such step with this object's register. So a loop repeats its bytes.
    TRACE_SHORT_LOAD_ANY,
    TRACE_SHORT_STORE_ANY,
    // The two loads again, for a value whose own fields no step uses. A replay does not look at
    // that object, which would cost a cache miss that the program did not have.
    TRACE_SHORT_FETCH,
    TRACE_SHORT_FETCH_ANY,
    // A fetch and a store of its value: record's register, offset / 4, and the same for the store
    TRACE_SHORT_MOVE,
};

enum {
    TRACE_LAST_USE = 1,
    // These are there from the start, and to the end.
    TRACE_SHORT_REGISTERS = 128,
    // How far into a record a short step reaches, unless it is of the kind ANY.
    TRACE_SHORT_FIELDS = 32,
    TRACE_MOST_SHORT_STORES = 3,
    TRACE_LONGEST_SHORT_STEP = 4 + 2 * TRACE_MOST_SHORT_STORES,
};

// A clearing says that the program will never again read a weak or phantom reference's referent. It
// is the ticks since the clearing before, the reference's root, and the referent's offset / 4. Each
// TRACE_SET_WEAK_ROOT and each TRACE_END_EPOCH ends a tick, and with it comes that tick's
// clearings. An offset of zero says that the root itself, a weak one in the program, will not be
// read again.

// Added to the offset / 4 if the referent is not to be cleared, but has become due for finalizing.
enum { TRACE_FINALIZE = TRACE_LARGEST_RECORD };

// The deaths give, for each object in order of birth, the last epoch in which it was reachable.
// Each is written as its difference from the one before, with the sign in the lowest bit.
static inline uint64_t trace_encode_death(uint32_t previous, uint32_t death) {
    return death >= previous ? 2 * (uint64_t)(death - previous)
                             : 2 * (uint64_t)(previous - death) - 1;
}

static inline uint32_t trace_decode_death(uint32_t previous, uint64_t code) {
    return previous + (uint32_t)(code / 2 ^ -(code % 2));
}

#endif
