#include "recorder/deaths.h"

#include "format/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DATES_STEP = 1 << 20, SPARE_WITNESSES = 1 << 20 };

static uint32_t epoch;
// Since the last collection, in order of time. Each is an epoch above an object.
static struct gc_stack witnesses;
static struct gc_stack unscanned;

// By serial number. A file holds them, since they grow with all that the program allocates.
static uint32_t *dates;
static uint64_t date_count, date_capacity;
static int dates_file;

void deaths_start(const char *trace_path) {
    g_autofree char *path = g_strconcat(trace_path, ".XXXXXX", NULL);
    dates_file = mkostemp(path, O_CLOEXEC);
    if (dates_file < 0)
        writer_fail();
    unlink(path);
}

// The room is claimed first, or a full disk would show as a signal.
static void grow_dates(void) {
    off_t size = (off_t)(date_capacity * sizeof *dates), step = DATES_STEP * sizeof *dates;
    errno = posix_fallocate(dates_file, size, step);
    if (errno)
        writer_fail();
    dates = dates ? mremap(dates, size, size + step, MREMAP_MAYMOVE)
                  : mmap(NULL, step, PROT_READ | PROT_WRITE, MAP_SHARED, dates_file, 0);
    if (dates == MAP_FAILED)
        writer_fail();
    date_capacity += DATES_STEP;
}

void deaths_add(gc_ref object) {
    if (date_count == date_capacity)
        grow_dates();
    notes_of(object)->serial = date_count++;
    deaths_witness(object);
}

uint64_t deaths_object_count(void) {
    return date_count;
}

void deaths_witness(gc_ref object) {
    if (!object || notes_of(object)->witnessed == epoch + 1)
        return;
    notes_of(object)->witnessed = epoch + 1;
    gc_stack_push(&witnesses, (uint64_t)epoch << 32 | object);
}

void deaths_next_epoch(void) {
    epoch++;
}

uint32_t deaths_epoch(void) {
    return epoch;
}

bool deaths_are_overdue(void) {
    return gc_stack_size(&witnesses) > 2 * gc_stack_size(&cells_objects) + SPARE_WITNESSES;
}

static void date(gc_ref object, uint32_t death) {
    if (!object || notes_of(object)->is_marked || notes_of(object)->has_died)
        return;
    notes_of(object)->has_died = true;
    dates[notes_of(object)->serial] = death;
    gc_stack_push(&unscanned, object);
}

static void date_slot(struct gc_slot *slot, void *death) {
    date(gc_slot_get(slot), *(const uint32_t *)death);
}

static void date_all_from(gc_ref first, uint32_t death) {
    date(first, death);
    for (uint64_t object; gc_stack_pop(&unscanned, &object);)
        gc_for_each_slot(object, date_slot, &death);
}

// The latest witness comes first, so an object's first date is its final one.
void deaths_settle(void) {
    for (uint64_t witness; gc_stack_pop(&witnesses, &witness);)
        date_all_from((gc_ref)witness, witness >> 32);
    // What is left is reachable to the end of the program.
    for (const uint64_t *object = cells_objects.base; object < cells_objects.top; object++)
        date_all_from(*object, epoch);
}

void deaths_write(void) {
    writer_begin_deaths();
    for (uint64_t serial = 0; serial < date_count; serial++) {
        writer_allow_break();
        writer_put(trace_encode_death(serial ? dates[serial - 1] : 0, dates[serial]));
    }
}
