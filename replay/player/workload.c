// A replay is a C workload, with a trace in the place of its size.
#include "workload.h"

#include "format/reader.h"
#include "player/player.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>

const char workload_name[] = "replay";

static const char *trace_path;
static struct trace_header header;

void reader_refuse(const char *fault) {
    errx(EXIT_FAILURE, "%s %s", trace_path, fault);
}

uint32_t workload_open(const char *path) {
    trace_path = path;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        err(EXIT_FAILURE, "cannot read %s", path);
    header = reader_open(file);
    return header.bytes / WORKLOAD_MEGABYTE;
}

void workload_rehearse(void) {
    reader_verify(&header);
}

void workload_prepare(void) {}

uint64_t workload_run(uint32_t megabytes) {
    (void)megabytes;
    uint64_t checksum = player_run(&header);
    player_clear();
    return checksum;
}
