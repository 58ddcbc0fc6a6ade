#include "pauses.h"

#include <gclab/listener.h>
#include <glib.h>

static GHashTable *totals;

uint64_t pauses_total(const char *counter) {
    return (uintptr_t)g_hash_table_lookup(totals, counter);
}

static void add_counters(const struct gc_pause_event *pause) {
    for (const struct gc_figure *it = pause->counters; it < pause->counters + pause->counter_count;
         it++)
        g_hash_table_insert(totals, (char *)it->name, (void *)(pauses_total(it->name) + it->value));
}

static bool start(const struct gc_start_event *event, bool *wanted, struct gc_error *error) {
    (void)event, (void)error;
    return *wanted = true;
}

void pauses_run(const char *options, void (*body)(struct check_thread *self)) {
    static const struct gc_listener listener = {.start = start, .pause = add_counters};
    static char **words;
    g_autofree char *all = g_strconcat("-XX:+VerifyHeap ", options, NULL);
    words = g_strsplit(all, " ", 0);
    totals = g_hash_table_new(g_str_hash, g_str_equal);
    gc_register_listener(&listener);
    check_embed(g_strv_length(words), (const char *const *)words, 1, body);
}
