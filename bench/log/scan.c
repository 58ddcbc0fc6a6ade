#include "log/scan.h"

#include <math.h>

enum { LONGEST_NUMBER = 20, LONGEST_FRACTION = 9 };

bool scan_number(struct text *text, double *value) {
    static const double tens[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    const char *at = text->at;
    guint64 whole = 0, fraction = 0;
    while (at < text->end && text_is_digit(*at))
        whole = whole * 10 + (guint64)(*at++ - '0');
    if (at == text->at || at - text->at >= LONGEST_NUMBER)
        return false;
    int places = 0;
    if (text->end - at >= 2 && (*at == '.' || *at == ',') && text_is_digit(at[1]))
        for (at++; at < text->end && text_is_digit(*at); at++)
            if (places < LONGEST_FRACTION) {
                fraction = fraction * 10 + (guint64)(*at - '0');
                places++;
            }
    *value =
        places ? ((double)whole * tens[places] + (double)fraction) / tens[places] : (double)whole;
    text->at = at;
    return true;
}

static const char *back_over_digits(const char *first, const char *at) {
    while (at > first && text_is_digit(at[-1]))
        at--;
    return at;
}

bool scan_last_number(struct text *text, double *value) {
    const char *at = back_over_digits(text->at, text->end);
    if (at < text->end && at - text->at >= 2 && (at[-1] == '.' || at[-1] == ',') &&
        text_is_digit(at[-2]))
        at = back_over_digits(text->at, at - 1);
    struct text number = {at, text->end};
    if (!scan_number(&number, value))
        return false;
    text->end = at;
    return true;
}

bool scan_size(struct text *text, double *bytes) {
    static const double units[256] = {
        ['B'] = 1, ['K'] = 0x1p10, ['M'] = 0x1p20, ['G'] = 0x1p30, ['T'] = 0x1p40};
    struct text rest = *text;
    double count;
    if (!scan_number(&rest, &count) || rest.at == rest.end || !units[(guint8)*rest.at])
        return false;
    *bytes = count * units[(guint8)*rest.at];
    text->at = rest.at + 1;
    return true;
}

// "(64M)" gives a capacity; ZGC's "(5%)" is too coarse to give one.
static void scan_capacity(struct text *text, double *capacity) {
    struct text rest = *text;
    double percent;
    if (scan_word(&rest, "(") &&
        (scan_size(&rest, capacity) || (scan_number(&rest, &percent) && scan_word(&rest, "%"))) &&
        scan_word(&rest, ")"))
        *text = rest;
}

bool scan_change(struct text *text, struct span *span) {
    struct text rest = *text;
    double before, after, capacity = NAN;
    if (!scan_size(&rest, &before))
        return false;
    scan_capacity(&rest, &capacity);
    if (!scan_word(&rest, "->") || !scan_size(&rest, &after))
        return false;
    scan_capacity(&rest, &capacity);
    span->used_before = before;
    span->used_after = after;
    span->capacity = capacity;
    *text = rest;
    return true;
}

const char *scan_find_change(struct text text, struct span *span) {
    const char *word = memchr(text.at, '>', text_length(text));
    while (word && (word == text.at || word[-1] != '-'))
        word = memchr(word + 1, '>', (size_t)(text.end - word - 1));
    if (!word)
        return NULL;
    while (word > text.at && word[-1] != ' ')
        word--;
    return scan_change(&(struct text){word, text.end}, span) ? word : NULL;
}

bool scan_date(struct text *text, double *seconds) {
    enum { MINUTE = sizeof "2022-08-01T17:16:" - 1, ZONE = sizeof "+0000" - 1 };
    // Lines in a row share their minute, so the calendar is asked only when that changes.
    static _Thread_local char known[MINUTE + ZONE];
    static _Thread_local double known_seconds;
    if (text_length(*text) <= MINUTE || text->at[4] != '-' || text->at[10] != 'T')
        return false;
    struct text rest = {text->at + MINUTE, text->end};
    double second;
    if (!scan_number(&rest, &second))
        return false;
    const char *zone = "+0000";
    if (text_length(rest) >= ZONE && (*rest.at == '+' || *rest.at == '-')) {
        zone = rest.at;
        rest.at += ZONE;
    } else {
        scan_word(&rest, "Z");
    }
    if (memcmp(known, text->at, MINUTE) != 0 || memcmp(known + MINUTE, zone, ZONE) != 0) {
        g_autofree char *minute = g_strdup_printf("%.*s00%.*s", MINUTE, text->at, ZONE, zone);
        g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(minute, NULL);
        if (!date)
            return false;
        memcpy(known, text->at, MINUTE);
        memcpy(known + MINUTE, zone, ZONE);
        known_seconds = (double)g_date_time_to_unix(date);
    }
    *seconds = known_seconds + second;
    *text = rest;
    return true;
}

bool scan_cpu_time(struct text text, double *seconds) {
    double user, system;
    if (!scan_number(&text, &user))
        return false;
    const char *equals = memchr(text.at, '=', text_length(text));
    if (!equals || !scan_number(&(struct text){equals + 1, text.end}, &system))
        return false;
    *seconds = user + system;
    return true;
}

void scan_title(struct text title, struct span *span) {
    const char *group = memchr(title.at, '(', text_length(title));
    span->name = text_intern(text_trim((struct text){title.at, group ? group : title.end}));
    if (!group)
        return;
    if (text_starts((struct text){group, title.end}, "(Mixed)"))
        span->name = names_word("Mixed");
    const char *close = memrchr(group, ')', (size_t)(title.end - group));
    const char *open = close ? memrchr(group, '(', (size_t)(close - group)) : NULL;
    if (open && open > group && open[-1] != ' ') // the brackets of "System.gc()"
        open = memrchr(group, '(', (size_t)(open - group));
    if (open)
        span->cause = text_intern((struct text){open + 1, close});
}
