// Lists of strings that own their items, and sizes as the VM spells them.
#ifndef BENCH_WORDS_H
#define BENCH_WORDS_H

#include <glib.h>
#include <stdint.h>

#define MEGABYTE ((int64_t)1 << 20)

// The list's pdata always ends with NULL.
GPtrArray *words_new(void);
void words_add(GPtrArray *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
void words_add_all(GPtrArray *list, char *const *strings);
// Frees the list and returns its strings, ended by NULL.
char **words_finish(GPtrArray *list);

// The names in a folder, sorted; none if it cannot be read.
char **words_in_folder(const char *folder);
// A line that a shell splits into exactly these words.
char *words_quote(char *const *words);
// "64m", "1536k"
char *words_size(int64_t bytes);

#endif
