#include "log/names.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_NAME = 120 };

// GLib's own interning takes memory that grows with the square of the number of names.
static const char *intern(const char *name) {
    static GMutex lock;
    static GStringChunk *names;
    g_mutex_lock(&lock);
    if (!names)
        names = g_string_chunk_new(4096);
    name = g_string_chunk_insert_const(names, name);
    g_mutex_unlock(&lock);
    return name;
}

const char *names_intern(const char *text, size_t length) {
    // A log repeats a few names millions of times, and the table takes a lock.
    static _Thread_local struct {
        const char *name;
        size_t length;
    } recent[256];
    length = MIN(length, LONGEST_NAME);
    if (length == 0)
        return intern("");
    guint8 slot = length * 31 + text[0] * 7 + text[length / 2] * 3 + text[length - 1];
    if (recent[slot].length == length && memcmp(recent[slot].name, text, length) == 0)
        return recent[slot].name;
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    recent[slot].name = intern(valid);
    recent[slot].length = strlen(valid);
    return recent[slot].name;
}

const char *names_word(const char *word) {
    return names_intern(word, strlen(word));
}
