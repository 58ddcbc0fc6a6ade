// The names of pauses, phases and spaces, each kept once: they compare by address and are never
// freed. Any thread may ask for one.
#ifndef BENCH_NAMES_H
#define BENCH_NAMES_H

#include <stddef.h>

// A long name is cut short, and bytes that are not UTF-8 are replaced.
const char *names_intern(const char *text, size_t length);
const char *names_word(const char *word);

#endif
