// A log's destination: a standard stream, or a file that rotates as HotSpot's do.
#ifndef GCLAB_LOG_FILE_H
#define GCLAB_LOG_FILE_H

#include <gclab/gc.h>
#include <stdio.h>

struct gc_log_file {
    // "stdout", "stderr", or a path in which %p is the process id and %t the time of starting.
    char *name;
    // When the file reaches `size_limit` it becomes one of `archives` numbered files. Zero in
    // either turns that off. An earlier run's file is archived too.
    size_t archives, size_limit;

    FILE *stream;
    char *path;
    size_t next_archive;
    bool rotates, has_failed;
};

bool gc_log_file_open(struct gc_log_file *file, struct gc_error *error);
// A failure to write is reported once, on stderr.
void gc_log_file_flush(struct gc_log_file *file);

#endif
