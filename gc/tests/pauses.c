#include "pauses.h"

#include <gclab/listener.h>
#include <glib.h>

static GHashTable *totals;
static GString *notes;

bool pauses_noted(const char *text) {
    return strstr(notes->str, text) != NULL;
}

static void add_note(uint64_t id, uint64_t time_ns, const char *text) {
    (void)id, (void)time_ns;
    g_string_append_printf(notes, "%s\n", text);
}

uint64_t pauses_total(const char *counter) {
    return (uintptr_t)g_hash_table_lookup(totals, counter);
}

static void add_counters(const struct gc_pause_event *pause) {
    for (const struct gc_figure *it = pause->counters; it < pause->counters + pause->counter_count;
         it++)
        g_hash_table_insert(totals, (char *)it->name, (void *)(pauses_total(it->name) + it->value));
}

bool pauses_listen(const struct gc_start_event *event, bool *wanted, struct gc_error *error) {
    (void)event, (void)error;
    return *wanted = true;
}

void pauses_run(const char *options, void (*body)(struct check_thread *self)) {
    static const struct gc_listener listener = {
        .start = pauses_listen, .pause = add_counters, .note = add_note};
    static char **words;
    g_autofree char *all = g_strconcat("-XX:+VerifyHeap ", options, NULL);
    words = g_strsplit(all, " ", 0);
    totals = g_hash_table_new(g_str_hash, g_str_equal);
    notes = g_string_new(NULL);
    gc_register_listener(&listener);
    check_embed(g_strv_length(words), (const char *const *)words, 1, body);
}

struct criterion_test_params pauses_collectors(void) {
    enum { MAX_COLLECTORS = 32 };
    static size_t indexes[MAX_COLLECTORS];
    size_t count = 0;
    for (; count < MAX_COLLECTORS && gc_collector_at(count); count++)
        indexes[count] = count;
    return cr_make_param_array(size_t, indexes, count);
}
