// Reads the small things that HotSpot's logs are made of. Each scan_ function that takes a text by
// address consumes what it matched, or returns false and leaves the text alone.
#ifndef BENCH_SCAN_H
#define BENCH_SCAN_H

#include "log/timeline.h"

#include <string.h>

struct text {
    const char *at, *end;
};

static inline size_t text_length(struct text text) {
    return (size_t)(text.end - text.at);
}

static inline bool text_starts(struct text text, const char *prefix) {
    size_t length = strlen(prefix);
    return text_length(text) >= length && memcmp(text.at, prefix, length) == 0;
}

static inline bool text_ends(struct text text, const char *suffix) {
    size_t length = strlen(suffix);
    return text_length(text) >= length && memcmp(text.end - length, suffix, length) == 0;
}

static inline bool text_is(struct text text, const char *word) {
    return text_length(text) == strlen(word) && text_starts(text, word);
}

// On lines this short, memmem spends most of its time preparing.
static inline const char *text_find(struct text text, const char *part) {
    for (;; text.at++) {
        text.at = memchr(text.at, *part, text_length(text));
        if (!text.at || text_starts(text, part))
            return text.at;
    }
}

static inline bool text_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline struct text text_trim(struct text text) {
    while (text.at < text.end && (unsigned char)*text.at <= ' ')
        text.at++;
    while (text.at < text.end && (unsigned char)text.end[-1] <= ' ')
        text.end--;
    return text;
}

static inline const char *text_intern(struct text text) {
    return names_intern(text.at, text_length(text));
}

static inline bool scan_word(struct text *text, const char *word) {
    if (!text_starts(*text, word))
        return false;
    text->at += strlen(word);
    return true;
}

// A number with a decimal point or a decimal comma.
bool scan_number(struct text *text, double *value);
// The same, from the end of the text.
bool scan_last_number(struct text *text, double *value);
// "12K", "1.5M" or "0.0B", as bytes.
bool scan_size(struct text *text, double *bytes);
// "12M->3M(64M)", "12M(60M)->3M(64M)", "12M(5%)->3M(1%)" or "12M->3M".
bool scan_change(struct text *text, struct span *span);
// Finds the first such change in a text and returns where it begins, or NULL.
const char *scan_find_change(struct text text, struct span *span);
// "2022-08-01T17:16:33.170+0000", as Unix time.
bool scan_date(struct text *text, double *seconds);
// The CPU time in "User=0.01s Sys=0.00s" or "user=0.01 sys=0.00"; `text` starts after "user=".
bool scan_cpu_time(struct text text, double *seconds);
// Splits "Young (Normal) (System.gc())" into the span's name and, from the last group, its cause.
void scan_title(struct text title, struct span *span);

#endif
