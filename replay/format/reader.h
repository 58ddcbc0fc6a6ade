// Reads one trace, a block at a time. No byte is handed out before its block's checksum has passed.
#ifndef REPLAY_READER_H
#define REPLAY_READER_H

#include "format/format.h"

#include <stdbool.h>

// The program defines this. `fault` continues a sentence that begins with the file's name.
_Noreturn void reader_refuse(const char *fault);

static inline void reader_require(bool condition, const char *fault) {
    if (__builtin_expect(!condition, 0))
        reader_refuse(fault);
}

// What is left of a block.
struct reader_block {
    const uint8_t *next, *end;
};

// A block is followed by a short step's length of this, which is no step's code. So short steps
// need not look for the block's end.
enum { READER_PADDING = 0xff };

enum reader_section { READER_STEPS, READER_DEATHS, READER_CLEARINGS };

// A section. A thread of its own checks and decompresses the next few blocks.
struct reader_stream {
    struct reader_block unread;
    struct reader_decoder *decoder;
};

// The descriptor stays the caller's.
struct trace_header reader_open(int descriptor);
// The stream is zeroed, or has been used before.
void reader_begin(struct reader_stream *stream, const struct trace_header *header,
                  enum reader_section section);
// Stops the thread. The stream may be anywhere, or not begun.
void reader_end(struct reader_stream *stream);
// The block lasts until the next call. At the end of the stream it is empty.
struct reader_block reader_next_block(struct reader_stream *stream);
// Goes through the checksums of all the blocks.
void reader_verify(const struct trace_header *header);

// Whether the stream has another entry. If so, it is in `unread`.
static inline bool reader_has_more(struct reader_stream *stream) {
    if (stream->unread.next == stream->unread.end)
        stream->unread = reader_next_block(stream);
    return stream->unread.next;
}

static inline __attribute__((always_inline)) uint64_t reader_take(struct reader_block *block) {
    if (__builtin_expect(block->next < block->end && *block->next < 0x80, 1))
        return *block->next++;
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        reader_require(block->next < block->end && shift < 63, "is damaged: a number has no end");
        uint64_t byte = *block->next++;
        number |= byte % 0x80 << shift;
        if (byte < 0x80)
            return number;
    }
}

#endif
