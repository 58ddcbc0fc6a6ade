#include "support/words.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

GPtrArray *words_new(void) {
    return g_ptr_array_new_null_terminated(1, g_free, true);
}

void words_add(GPtrArray *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(list, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void words_add_all(GPtrArray *list, char *const *strings) {
    for (; strings && *strings; strings++)
        g_ptr_array_add(list, g_strdup(*strings));
}

char **words_finish(GPtrArray *list) {
    return (char **)g_ptr_array_free(list, false);
}

char *words_quote(char *const *words) {
    g_autoptr(GPtrArray) quoted = words_new();
    for (; *words; words++) {
        bool plain = g_regex_match_simple("\\A[-A-Za-z0-9_./:,=+@]+\\z", *words, G_REGEX_RAW, 0);
        g_ptr_array_add(quoted, plain ? g_strdup(*words) : g_shell_quote(*words));
    }
    return g_strjoinv(" ", (char **)quoted->pdata);
}

char *words_size(int64_t bytes) {
    return bytes % MEGABYTE == 0 ? g_strdup_printf("%" PRId64 "m", bytes / MEGABYTE)
                                 : g_strdup_printf("%" PRId64 "k", bytes / 1024);
}

static int compare_words(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char **words_in_folder(const char *folder) {
    GPtrArray *names = words_new();
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    if (files)
        for (const char *name = g_dir_read_name(files); name; name = g_dir_read_name(files))
            words_add(names, "%s", name);
    g_ptr_array_sort(names, compare_words);
    return words_finish(names);
}
