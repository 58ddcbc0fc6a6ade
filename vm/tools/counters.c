// The file /tmp/hsperfdata_USER/PID, through which jps finds the process and jstat and VisualVM
// read it.
#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jdk/base/above.h"
#include "jdk/base/process.h"
#include "jdk/base/support.h"
#include "runtime/loader.h"
#include "runtime/memory.h"
#include "tools/reports.h"

enum { FILE_SIZE = 32 << 10, LONGEST_TEXT = 4 << 10, SAMPLE_PERIOD_MS = 50 };
enum unit { NONE = 1, BYTES, TICKS, EVENTS, STRING, HERTZ };

struct prologue {
    uint32_t magic;
    uint8_t is_little_endian, major_version, minor_version, is_ready;
    int32_t used, overflow;
    int64_t changed_at;
    int32_t first_entry, entry_count;
};

struct entry {
    int32_t length, name_offset, vector_length;
    uint8_t type, flags, unit, variability;
    int32_t data_offset;
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct prologue *file;
static char path[PATH_MAX];
static atomic_bool is_over;

// Every sample writes the same entries in the same order, so the first one lays the file out and
// the others change only the values.
static char *cursor;

static void *next_entry(const char *name, enum unit unit, size_t text_size) {
    struct entry *entry = (struct entry *)cursor;
    if (!file->is_ready) {
        enum { SUPPORTED = 1, CONSTANT = 1, VARIABLE = 3 };
        int32_t data = (int32_t)gc_align(sizeof *entry + strlen(name) + 1);
        *entry = (struct entry){
            .length = data + (int32_t)gc_align(text_size ? text_size : sizeof(int64_t)),
            .name_offset = sizeof *entry,
            .vector_length = (int32_t)text_size,
            .type = text_size ? 'B' : 'J',
            .flags = SUPPORTED,
            .unit = unit,
            .variability = text_size ? CONSTANT : VARIABLE,
            .data_offset = data,
        };
        memcpy(entry->name, name, strlen(name) + 1);
        file->entry_count++;
        file->used += entry->length;
    }
    cursor += entry->length;
    return (char *)entry + entry->data_offset;
}

__attribute__((format(printf, 3, 4))) static void number(enum unit unit, int64_t value,
                                                         const char *format, ...) {
    char name[96] = "";
    va_list arguments;
    va_start(arguments, format);
    if (!file->is_ready)
        vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    *(volatile int64_t *)next_entry(name, unit, 0) = value;
}

static void text(const char *name, const char *value) {
    size_t length = value ? strnlen(value, LONGEST_TEXT) : 0;
    char *data = next_entry(name, STRING, length + 1);
    if (!file->is_ready && length)
        memcpy(data, value, length);
}

static void write_identity(void) {
    static char arguments[LONGEST_TEXT];
    for (size_t index = 0, end = 0;
         !file->is_ready && index < jdk_options.given.count && end < sizeof arguments; index++)
        end += snprintf(arguments + end, sizeof arguments - end, index ? " %s" : "%s",
                        jdk_options.given.items[index]);
    text("java.rt.vmArgs", arguments);
    text("java.rt.vmFlags", "");
    text("sun.rt.javaCommand", jdk_property("sun.java.command"));
    text("sun.rt.jvmCapabilities", jdk_options.disable_attach ? "00" : "10");
    text("java.property.java.home", jdk_options.java_home);
    text("java.property.java.class.path", jdk_property("java.class.path"));
    text("java.property.java.version", jdk_options.java_version);
    text("java.property.java.vm.info", jdk_property("java.vm.info"));
    text("java.property.java.vm.vendor", jdk_property("java.vm.vendor"));
    text("java.property.java.vm.name", jdk_property("java.vm.name"));
    text("java.property.java.vm.version", jdk_property("java.vm.version"));
    number(NONE, jdk_boot_times.start_epoch_ms, "sun.rt.createVmBeginTime");
    number(HERTZ, VM_SECOND, "sun.os.hrt.frequency");
    number(TICKS, vm_now() - jdk_boot_times.start, "sun.os.hrt.ticks");
}

// jstat knows one shape of heap: Eden and two survivors, then an old space. A collector's spaces
// are summed into those by their roles. As on HotSpot no capacity is zero, since jstat divides by
// it.
static void write_heap(void) {
    enum { EDEN, FIRST_SURVIVOR, SECOND_SURVIVOR, OLD, COLUMN_COUNT };
    struct gc_statistics heap = jdk_heap();
    struct gc_space_usage columns[COLUMN_COUNT] = {0}, generations[2] = {0};
    for (unsigned index = 0, survivors = 0; index < heap.space_count; index++) {
        const struct gc_space_usage *space = &heap.spaces[index];
        unsigned column = space->role == GC_SPACE_EDEN  ? EDEN
                          : space->role == GC_SPACE_OLD ? OLD
                                                        : FIRST_SURVIVOR + survivors++ % 2;
        struct gc_space_usage *sums[] = {&columns[column], &generations[column == OLD]};
        for (size_t sum = 0; sum < VM_COUNT(sums); sum++) {
            sums[sum]->used += space->used;
            sums[sum]->capacity += space->capacity;
            sums[sum]->max = MIN(sums[sum]->max + space->max, heap.max);
        }
    }
    for (int column = 0; column < COLUMN_COUNT; column++) {
        int generation = column == OLD, space = column % OLD;
        number(BYTES, columns[column].used, "sun.gc.generation.%d.space.%d.used", generation,
               space);
        number(BYTES, columns[column].capacity ?: GC_ALIGNMENT,
               "sun.gc.generation.%d.space.%d.capacity", generation, space);
        number(BYTES, columns[column].max, "sun.gc.generation.%d.space.%d.maxCapacity", generation,
               space);
    }
    for (int index = 0; index < 2; index++) {
        number(BYTES, generations[index].capacity, "sun.gc.generation.%d.capacity", index);
        number(BYTES, generations[index].max, "sun.gc.generation.%d.maxCapacity", index);
    }
    // VisualVM adds up the generations' maxima, unless the policy has the name of HotSpot's G1,
    // where either generation may take the whole heap.
    text("sun.gc.policy.name", generations[0].max == heap.max ? "GarbageFirst" : heap.collector);
    const struct gc_pause_totals pauses[] = {heap.young, heap.full, heap.other};
    int64_t running = vm_now() - jdk_boot_times.start;
    for (size_t index = 0; index < VM_COUNT(pauses); index++) {
        number(EVENTS, pauses[index].count, "sun.gc.collector.%zu.invocations", index);
        number(TICKS, pauses[index].nanoseconds, "sun.gc.collector.%zu.time", index);
        running -= (int64_t)pauses[index].nanoseconds;
    }
    number(TICKS, running, "sun.rt.applicationTime");
}

static void write_runtime(void) {
    struct vm_class_statistics classes = jdk_metaspace();
    number(BYTES, classes.metaspace_used, "sun.gc.metaspace.used");
    number(BYTES, classes.metaspace_committed, "sun.gc.metaspace.capacity");
    // Without -XX:MaxMetaspaceSize, the machine's memory is the only limit.
    number(BYTES, MIN(classes.metaspace_max, gc_machine_memory()), "sun.gc.metaspace.maxCapacity");
    number(BYTES, 0, "sun.gc.compressedclassspace.used");
    number(BYTES, 0, "sun.gc.compressedclassspace.capacity");
    number(EVENTS, classes.loaded, "java.cls.loadedClasses");
    number(EVENTS, classes.unloaded, "java.cls.unloadedClasses");
    number(EVENTS, 0, "java.cls.sharedLoadedClasses");
    number(EVENTS, 0, "java.cls.sharedUnloadedClasses");
    struct vm_thread_counts threads = vm_thread_counts();
    number(EVENTS, threads.started, "java.threads.started");
    number(NONE, threads.live, "java.threads.live");
    number(NONE, threads.peak, "java.threads.livePeak");
    number(NONE, threads.daemons, "java.threads.daemon");
}

// A VM that was killed leaves its file behind. A live one, also in another pid namespace, keeps its
// file locked.
static void remove_stale_files(DIR *folder) {
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0 || (pid != getpid() && (kill(pid, 0) == 0 || errno != ESRCH)))
            continue;
        int stale = openat(dirfd(folder), entry->d_name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
        if (stale < 0)
            continue;
        if (flock(stale, LOCK_EX | LOCK_NB) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
        close(stale);
    }
}

// The folder must be the user's alone to write, or another user could plant links in it.
static bool prepare_folder(const char *name) {
    struct stat status;
    mkdir(name, 0755);
    if (lstat(name, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & (S_IWGRP | S_IWOTH))
        return false;
    DIR *folder = opendir(name);
    if (folder) {
        remove_stale_files(folder);
        closedir(folder);
    }
    return folder;
}

static struct prologue *create_file(void) {
    struct passwd entry, *user = NULL;
    char strings[4096];
    getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user);
    int length = snprintf(path, sizeof path, "/tmp/hsperfdata_%s", user ? user->pw_name : "");
    if (!user || !prepare_folder(path))
        return NULL;
    snprintf(path + length, sizeof path - length, "/%d", getpid());
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return NULL;
    // The mapping keeps the lock. Allocating the blocks now means no SIGBUS on a full disk later.
    flock(descriptor, LOCK_EX | LOCK_NB);
    struct prologue *mapped =
        posix_fallocate(descriptor, 0, FILE_SIZE) == 0
            ? mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
            : MAP_FAILED;
    close(descriptor);
    if (mapped == MAP_FAILED) {
        unlink(path);
        return NULL;
    }
    *mapped = (struct prologue){.magic = htobe32(0xcafec0c0),
                                .is_little_endian = true,
                                .major_version = 2,
                                .used = sizeof *mapped,
                                .first_entry = sizeof *mapped};
    return mapped;
}

int64_t tools_sample_time(void) {
    return jdk_options.use_perf_data && !is_over ? vm_deadline(SAMPLE_PERIOD_MS, VM_MILLISECOND)
                                                 : VM_FOREVER;
}

// A write to a mapped file can wait for the disk, and must not hold up a collection.
void tools_sample(struct vm_thread *thread) {
    gc_enter_native(thread->mutator);
    pthread_mutex_lock(&lock);
    if (!is_over && !file) {
        file = create_file();
        if (!file)
            is_over = true;
    }
    if (!is_over) {
        cursor = (char *)(file + 1);
        write_identity();
        write_heap();
        write_runtime();
        atomic_thread_fence(memory_order_release);
        file->is_ready = true;
    }
    pthread_mutex_unlock(&lock);
    gc_leave_native(thread->mutator);
}

static void *map_file(const char *name, size_t *size) {
    int descriptor = open(name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    *size = fstat(descriptor, &status) == 0 && status.st_size <= INT_MAX ? status.st_size : 0;
    void *mapped = mmap(NULL, *size, PROT_READ, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return mapped == MAP_FAILED ? NULL : mapped;
}

const void *tools_map_counters(struct vm_thread *thread, pid_t pid, size_t *size) {
    if (pid == getpid()) {
        if (jdk_options.use_perf_data)
            tools_sample(thread);
        *size = FILE_SIZE;
        return file;
    }
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/tmp/hsperfdata_*/%d", pid);
    glob_t found = {0};
    void *mapped = NULL;
    gc_enter_native(thread->mutator);
    glob(pattern, 0, NULL, &found);
    for (size_t index = 0; index < found.gl_pathc && !mapped; index++)
        mapped = map_file(found.gl_pathv[index], size);
    globfree(&found);
    gc_leave_native(thread->mutator);
    return mapped;
}

void tools_unmap_counters(void *counters, size_t size) {
    if (counters != file)
        munmap(counters, size);
}

void tools_remove_counters(void) {
    pthread_mutex_lock(&lock);
    is_over = true;
    if (file)
        unlink(path);
    pthread_mutex_unlock(&lock);
}
