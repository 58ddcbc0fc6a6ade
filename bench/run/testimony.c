#include "run/testimony.h"

#include "support/words.h"

#include <stdlib.h>
#include <string.h>

enum { HEAD_SIZE = 16 << 10, SMALLEST_STEP = 64 << 10 };

// The pattern's groups are the items from 1 on. Without a match there is just one item.
static GStrv find(const char *pattern, const char *text) {
    return g_regex_split_simple(pattern, text, G_REGEX_RAW, 0);
}

// Both kinds of trace describe the heap in their first lines.
static void read_head(struct testimony *testimony, const char *head) {
    g_auto(GStrv) ours = find("\"collector\":\"([^\"]*)\".*\"heap_max\":([0-9]+)", head);
    g_auto(GStrv) peer = find("\\] (?:Heap )?Max Capacity: ([0-9]+)([KMG])", head);
    if (g_strv_length(ours) > 2) {
        g_strlcpy(testimony->collector, ours[1], sizeof testimony->collector);
        testimony->heap_bytes = strtoll(ours[2], NULL, 10);
    } else if (g_strv_length(peer) > 2) {
        int shift = *peer[2] == 'G' ? 30 : *peer[2] == 'M' ? 20 : 10;
        testimony->heap_bytes = strtoll(peer[1], NULL, 10) << shift;
    }
}

struct testimony testimony_read(int trace) {
    static const char event[] = "{\"event\":\"out_of_memory\"";
    struct testimony testimony = {0};
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(trace, false, NULL);
    size_t length = file ? g_mapped_file_get_length(file) : 0;
    if (length == 0)
        return testimony;
    const char *text = g_mapped_file_get_contents(file);
    g_autofree char *head = g_strndup(text, MIN(length, HEAD_SIZE));
    read_head(&testimony, head);
    testimony.heap_ran_out = memmem(text, length, event, strlen(event)) != NULL;
    return testimony;
}

// A VM rounds a heap to its own unit, which for a large one is a whole region.
static bool is_same_size(int64_t real, int64_t planned) {
    return llabs(real - planned) < MAX(SMALLEST_STEP, planned / 100);
}

char *testimony_check(const struct testimony *testimony,
                      const struct store_configuration *configuration, int64_t heap_bytes) {
    if (testimony->heap_bytes && !is_same_size(testimony->heap_bytes, heap_bytes)) {
        g_autofree char *real = words_size(testimony->heap_bytes);
        g_autofree char *planned = words_size(heap_bytes);
        return g_strdup_printf("its heap was %s, not %s; look for an option that sets it, perhaps "
                               "in an @file",
                               real, planned);
    }
    if (configuration->engine != STORE_GCLAB || !*testimony->collector)
        return NULL;
    // A plug-in goes by a name of its own choosing.
    const char *planned = configuration->options[0] + strlen("-Xgc:");
    if (g_str_has_suffix(planned, ".so") || g_str_equal(planned, testimony->collector))
        return NULL;
    return g_strdup_printf("its collector was %s, not %s; look for an option that chooses it, "
                           "perhaps in an @file",
                           testimony->collector, planned);
}
