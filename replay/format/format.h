// A trace: what a program did to its heap. docs/replay.md explains the idea.
//
// The file is a header, the blocks of steps, and the blocks of deaths. A block is its length, in
// four bytes, and a zstd frame with a checksum. It holds numbers in LEB128, and whole steps only.
#ifndef REPLAY_FORMAT_H
#define REPLAY_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define TRACE_MAGIC "gclabtrc"

enum {
    TRACE_VERSION = 1,
    // A block is ended once it has this much, and the step that crosses the line must fit too.
    TRACE_BLOCK_GOAL = 128 * 1024,
    TRACE_BLOCK_LIMIT = 1024 * 1024,
    TRACE_LONGEST_NAME = 255,
    TRACE_LARGEST_RECORD = 1024 * 1024,
};

// Little-endian.
struct trace_header {
    char magic[8];
    uint64_t version, deaths_offset, file_size;
    uint64_t objects, bytes, epochs;
    uint64_t check;
};

static inline uint64_t trace_header_check(const struct trace_header *header) {
    uint64_t check = 0;
    for (size_t i = 0; i < offsetof(struct trace_header, check); i++)
        check = check * 257 + ((const uint8_t *)header)[i];
    return check;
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
};

enum { TRACE_LAST_USE = 1 };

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
