#include "format/reader.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

static int file;
static bool has_crcs;

static size_t size_of(const struct trace_header *header) {
    return header->version == 1 ? offsetof(struct trace_header, clearings_offset) : sizeof *header;
}

struct trace_header reader_open(int descriptor) {
    file = descriptor;
    struct trace_header header = {0};
    struct stat status;
    ssize_t size = pread(file, &header, sizeof header, 0);
    reader_require(size >= 0 && fstat(file, &status) == 0, "is not a file that can be read");
    reader_require(size > 0, "is empty");
    size_t magic_size = (size_t)size < sizeof header.magic ? (size_t)size : sizeof header.magic;
    reader_require(memcmp(header.magic, TRACE_MAGIC, magic_size) == 0,
                   "is not a trace from `gclab record`");
    reader_require((size_t)size >= size_of(&header), "is cut off");
    reader_require(header.version >= 1 && header.version <= TRACE_VERSION,
                   "is damaged, or has a version of the format that needs a later gclab");
    reader_require(header.file_size > 0, "is cut off: its recording did not finish");
    if (header.version == 1)
        header.clearings_offset = header.file_size;
    reader_require(header.check == trace_header_check(&header) && header.epochs <= UINT32_MAX &&
                       header.deaths_offset >= size_of(&header) &&
                       header.deaths_offset <= header.clearings_offset &&
                       header.clearings_offset <= header.file_size,
                   "is damaged: its header is wrong");
    reader_require((uint64_t)status.st_size >= header.file_size, "is cut off");
    reader_require((uint64_t)status.st_size == header.file_size,
                   "is damaged: something follows its end");
    has_crcs = header.version > 1;
    return header;
}

// ---- Blocks

// Few enough to stay in the cache.
enum { BUFFER_COUNT = 4 };

struct buffer {
    // Zero at the end of the stream, or if there is a fault.
    size_t size;
    const char *fault;
    uint8_t bytes[TRACE_BLOCK_LIMIT + TRACE_LONGEST_SHORT_STEP];
};

// Buffers go round: from `empty` to the thread, to `full`, to `in_use`.
struct reader_decoder {
    uint64_t offset, end_offset;
    GThread *thread;
    GAsyncQueue *empty, *full;
    struct buffer *in_use, buffers[BUFFER_COUNT];
    uint8_t frame[ZSTD_COMPRESSBOUND(TRACE_BLOCK_LIMIT)];
};

// These two return a fault, or null. Only the thread that takes the block may refuse the trace.

static const char *read_bytes(struct reader_decoder *self, void *bytes, size_t size) {
    if (size > MIN(self->end_offset - self->offset, sizeof self->frame))
        return "is damaged: a block is too long";
    if (pread(file, bytes, size, (off_t)self->offset) != (ssize_t)size)
        return "cannot be read to its end";
    self->offset += size;
    return NULL;
}

static const char *decode(struct reader_decoder *self, ZSTD_DCtx *zstd, struct buffer *buffer) {
    static const char damaged[] = "is damaged: a block fails its check";
    if (!zstd)
        return "cannot be read for lack of memory";
    struct {
        uint32_t size, crc;
    } prefix = {0};
    const char *fault = read_bytes(self, &prefix, has_crcs ? sizeof prefix : sizeof prefix.size);
    fault = fault ?: read_bytes(self, self->frame, prefix.size);
    if (fault)
        return fault;
    if (has_crcs && prefix.crc != crc32(0, self->frame, prefix.size))
        return damaged;
    size_t size =
        ZSTD_decompressDCtx(zstd, buffer->bytes, TRACE_BLOCK_LIMIT, self->frame, prefix.size);
    if (ZSTD_isError(size) || size == 0)
        return damaged;
    memset(buffer->bytes + size, READER_PADDING, TRACE_LONGEST_SHORT_STEP);
    buffer->size = size;
    return NULL;
}

// It stops when it is given the decoder itself in the place of a buffer.
static void *run_decoder(void *decoder) {
    struct reader_decoder *self = decoder;
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    for (bool has_more = true; has_more;) {
        struct buffer *buffer = g_async_queue_pop(self->empty);
        if (buffer == decoder)
            break;
        buffer->size = 0;
        buffer->fault = self->offset < self->end_offset ? decode(self, zstd, buffer) : NULL;
        has_more = buffer->size > 0;
        g_async_queue_push(self->full, buffer);
    }
    ZSTD_freeDCtx(zstd);
    return NULL;
}

void reader_begin(struct reader_stream *stream, const struct trace_header *header,
                  enum reader_section section) {
    const uint64_t offsets[] = {size_of(header), header->deaths_offset, header->clearings_offset,
                                header->file_size};
    reader_end(stream);
    struct reader_decoder *decoder = stream->decoder = g_new(struct reader_decoder, 1);
    decoder->offset = offsets[section];
    decoder->end_offset = offsets[section + 1];
    decoder->empty = g_async_queue_new();
    decoder->full = g_async_queue_new();
    decoder->in_use = NULL;
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        g_async_queue_push(decoder->empty, &decoder->buffers[i]);
    decoder->thread = g_thread_new("trace decoder", run_decoder, decoder);
}

void reader_end(struct reader_stream *stream) {
    g_autofree struct reader_decoder *decoder = stream->decoder;
    *stream = (struct reader_stream){0};
    if (!decoder)
        return;
    g_async_queue_push_front(decoder->empty, decoder);
    g_thread_join(decoder->thread);
    g_async_queue_unref(decoder->empty);
    g_async_queue_unref(decoder->full);
}

struct reader_block reader_next_block(struct reader_stream *stream) {
    struct reader_decoder *decoder = stream->decoder;
    if (!decoder)
        return (struct reader_block){0};
    if (decoder->in_use)
        g_async_queue_push(decoder->empty, decoder->in_use);
    const struct buffer *buffer = decoder->in_use = g_async_queue_pop(decoder->full);
    if (buffer->size > 0)
        return (struct reader_block){buffer->bytes, buffer->bytes + buffer->size};
    const char *fault = buffer->fault;
    reader_end(stream);
    reader_require(!fault, fault);
    return (struct reader_block){0};
}

void reader_verify(const struct trace_header *header) {
    struct reader_stream stream = {0};
    for (enum reader_section section = READER_STEPS; section <= READER_CLEARINGS; section++) {
        reader_begin(&stream, header, section);
        while (reader_next_block(&stream).next)
            continue;
    }
}
