// Sets bdwgc up for speed, under the same heap bound as gclab's collectors, and writes its
// collections as gclab's event stream.
#include "heap.h"
#include "workload.h"

#include <ctype.h>
#include <err.h>
#include <gc/gc_mark.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

struct settings {
    size_t initial, max;
    unsigned threads;
    const char *event_path;
};

static FILE *events;
static uint64_t time_zero;

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static size_t parse_size(const char *option, const char *text) {
    static const char units[] = "kmg";
    char *end;
    size_t size = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)*text) || size == 0 || size > SIZE_MAX >> shift ||
        (*end && (!unit || end[1])))
        errx(EXIT_FAILURE, "bad size in %s", option);
    return size << shift;
}

static void parse_option(struct settings *settings, const char *option) {
    const char *initial = after_prefix(option, "-Xms");
    const char *max = after_prefix(option, "-Xmx");
    const char *threads = after_prefix(option, "-XX:ParallelGCThreads=");
    const char *event_path = after_prefix(option, "-XX:EventFile=");
    if (initial)
        settings->initial = parse_size(option, initial);
    else if (max)
        settings->max = parse_size(option, max);
    else if (threads)
        settings->threads = parse_size(option, threads);
    else if (event_path)
        settings->event_path = event_path;
    else
        errx(EXIT_FAILURE, "bdwgc does not take the option %s", option);
}

// Blocks that wait for the lazy sweep count as used.
static size_t used_bytes(void) {
    return GC_get_heap_size() - GC_get_free_bytes();
}

static void on_collection_event(GC_EventType event) {
    static uint64_t id, start, start_cpu;
    static size_t used_before;
    if (event == GC_EVENT_START) {
        start = workload_clock(CLOCK_MONOTONIC);
        start_cpu = workload_clock(CLOCK_PROCESS_CPUTIME_ID);
        used_before = used_bytes();
    } else if (event == GC_EVENT_END) {
        fprintf(events,
                "{\"event\":\"pause\",\"id\":%" PRIu64 ",\"kind\":\"Full\","
                "\"cause\":\"Allocation Failure\",\"start_ns\":%" PRIu64 ",\"duration_ns\":%" PRIu64
                ",\"cpu_ns\":%" PRIu64
                ",\"used_before\":%zu,\"used_after\":%zu,\"capacity\":%zu}\n",
                id++, start - time_zero, workload_clock(CLOCK_MONOTONIC) - start,
                workload_clock(CLOCK_PROCESS_CPUTIME_ID) - start_cpu, used_before, used_bytes(),
                GC_get_heap_size());
    }
}

static void start_events(const struct settings *settings) {
    events = fopen(settings->event_path, "w");
    if (!events)
        err(EXIT_FAILURE, "cannot write %s", settings->event_path);
    fprintf(events,
            "{\"event\":\"start\",\"version\":1,\"collector\":\"bdwgc\",\"heap_initial\":%zu,"
            "\"heap_max\":%zu,\"gc_threads\":%d,\"clock_ns\":%" PRIu64 "}\n",
            GC_get_heap_size(), settings->max, GC_get_parallel() + 1, time_zero);
    GC_set_on_collection_event(on_collection_event);
}

// gclab's heaps ask for huge pages, so the peer's does too. The range has holes, which the kernel
// passes over.
static void ask_for_huge_pages(GC_word heap_size) {
    (void)heap_size;
    enum { HUGE_PAGE = 2 << 20 };
    char *low = GC_least_plausible_heap_addr;
    low -= (uintptr_t)low % HUGE_PAGE;
    madvise(low, (char *)GC_greatest_plausible_heap_addr - low, MADV_HUGEPAGE);
}

// Experiments pre-touch gclab's heaps, so the peer's is too. Its newest section is the first place
// where an object of that size fits.
static void expand(size_t bytes) {
    enum { PAGE = 4096 };
    // bdwgc rounds up, and would refuse to pass its bound.
    bytes -= bytes % PAGE;
    if (!GC_expand_hp(bytes))
        errx(EXIT_FAILURE, "cannot reserve %zu bytes of heap", bytes);
    size_t object_size = bytes - PAGE;
    volatile char *object =
        bytes > 2 * (size_t)PAGE ? GC_malloc_atomic_ignore_off_page(object_size) : NULL;
    for (size_t offset = 0; object && offset < object_size; offset += PAGE)
        object[offset] = 0;
    GC_free((void *)object);
}

void heap_start(size_t option_count, const char *const options[]) {
    struct settings settings = {0};
    for (size_t i = 0; i < option_count; i++)
        parse_option(&settings, options[i]);
    time_zero = workload_clock(CLOCK_MONOTONIC);

    // Allowing interior pointers would add a byte to each object, and so double a 16-byte one.
    GC_set_all_interior_pointers(0);
    GC_set_markers_count(settings.threads);
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_INIT();
    GC_start_mark_threads();
    GC_set_on_heap_resize(ask_for_huge_pages);
    // Without a retry, bdwgc gives up at the bound even when a collection would make room.
    GC_set_max_retries(2);
    GC_set_max_heap_size(settings.max);
    if (settings.initial > GC_get_heap_size())
        expand(settings.initial - GC_get_heap_size());
    if (settings.event_path)
        start_events(&settings);
}

void heap_finish(void) {
    if (!events)
        return;
    fprintf(events, "{\"event\":\"end\",\"time_ns\":%" PRIu64 ",\"allocated_bytes\":%zu}\n",
            workload_clock(CLOCK_MONOTONIC) - time_zero, GC_get_total_bytes());
    if (fclose(events) != 0)
        err(EXIT_FAILURE, "cannot write the event file");
}
