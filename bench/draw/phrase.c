#include "draw/phrase.h"

#include <math.h>
#include <string.h>

const char *phrase(const char *format, ...) {
    static GStringChunk *phrases;
    if (!phrases)
        phrases = g_string_chunk_new(1 << 16);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(phrases, text);
}

const char *phrase_number(double value) {
    if (!isfinite(value))
        return "–";
    if (fabs(value) < 5e-7)
        return "0";
    int places = 2 - (int)floor(log10(fabs(value) / 0.9995));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%.*f", CLAMP(places, 0, 6), value);
    for (gssize at = (gssize)text->len - 3; fabs(value) >= 1000 && at > (value < 0); at -= 3)
        g_string_insert_c(text, at, ',');
    return phrase("%s", text->str);
}

const char *phrase_count(size_t count, const char *noun) {
    return phrase("%s %s%s", count < 1000 ? phrase("%zu", count) : phrase_number((double)count),
                  noun, count == 1 ? "" : "s");
}

const char *phrase_list(const GPtrArray *items, guint most) {
    guint shown = items->len > most ? most - 1 : items->len;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < shown; i++) {
        if (i > 0)
            g_string_append(text, i + 1 == items->len ? " and " : ", ");
        g_string_append(text, items->pdata[i]);
    }
    if (shown < items->len)
        g_string_append_printf(text, " and %u more", items->len - shown);
    return phrase("%s", text->str);
}

const char *phrase_shorten(const char *text, long length) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    long whole = g_utf8_strlen(valid, -1), head = length / 3;
    if (whole <= length)
        return phrase("%s", valid);
    return phrase("%.*s…%s", (int)(g_utf8_offset_to_pointer(valid, head) - valid), valid,
                  g_utf8_offset_to_pointer(valid, whole - (length - head - 1)));
}
