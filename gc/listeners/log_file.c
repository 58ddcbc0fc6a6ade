#include "log_file.h"

#include <errno.h>
#include <gclab/options.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static char *expand(const char *name) {
    char *path, started[32];
    size_t size;
    strftime(started, sizeof started, "%Y-%m-%d_%H-%M-%S",
             localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    FILE *out = open_memstream(&path, &size);
    for (; *name; name++) {
        if (name[0] != '%' || (name[1] != 'p' && name[1] != 't'))
            fputc(*name, out);
        else if (*++name == 'p')
            fprintf(out, "%d", getpid());
        else
            fputs(started, out);
    }
    fclose(out);
    return path;
}

static void name_archive(const struct gc_log_file *file, size_t number, char path[PATH_MAX]) {
    int digits = snprintf(NULL, 0, "%zu", file->archives - 1);
    snprintf(path, PATH_MAX, "%s.%0*zu", file->path, digits, number);
}

// The first number that is unused, or else the oldest.
static size_t first_archive(const struct gc_log_file *file) {
    size_t oldest = 0;
    int64_t oldest_ns = INT64_MAX;
    for (size_t number = 0; number < file->archives; number++) {
        char path[PATH_MAX];
        struct stat status;
        name_archive(file, number, path);
        if (stat(path, &status) != 0)
            return number;
        int64_t modified_ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
        if (modified_ns < oldest_ns) {
            oldest = number;
            oldest_ns = modified_ns;
        }
    }
    return oldest;
}

static bool archive(struct gc_log_file *file) {
    char path[PATH_MAX];
    name_archive(file, file->next_archive, path);
    file->next_archive = (file->next_archive + 1) % file->archives;
    return rename(file->path, path) == 0;
}

bool gc_log_file_open(struct gc_log_file *file, struct gc_error *error) {
    if (!strcmp(file->name, "stdout") || !strcmp(file->name, "stderr")) {
        file->stream = !strcmp(file->name, "stdout") ? stdout : stderr;
        return true;
    }
    file->path = expand(file->name);
    struct stat status;
    bool exists = lstat(file->path, &status) == 0;
    // A pipe, a device or a link such as /dev/stdout is written to as it is.
    file->rotates = file->archives > 0 && (!exists || S_ISREG(status.st_mode));
    if (file->rotates && exists) {
        file->next_archive = first_archive(file);
        if (status.st_size > 0 && !archive(file))
            return gc_fail(error, "cannot move the earlier log '%s' aside: %s", file->path,
                           strerror(errno));
    }
    file->stream = fopen(file->path, "we");
    return file->stream ||
           gc_fail(error, "cannot write the log '%s': %s", file->path, strerror(errno));
}

static bool rotate_if_full(struct gc_log_file *file) {
    if (!file->rotates || file->size_limit == 0 || (size_t)ftell(file->stream) < file->size_limit)
        return true;
    FILE *next = archive(file) ? fopen(file->path, "we") : NULL;
    if (!next)
        return false;
    fclose(file->stream);
    file->stream = next;
    return true;
}

void gc_log_file_flush(struct gc_log_file *file) {
    if ((fflush(file->stream) == 0 && rotate_if_full(file)) || file->has_failed)
        return;
    file->has_failed = true;
    fprintf(stderr, "gclab: cannot write '%s': %s\n", file->name, strerror(errno));
}
