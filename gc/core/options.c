// Options in HotSpot's spelling. As there, the last of two settings counts, and the options of
// every built-in collector are accepted whichever one runs.
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

#define DEFAULT_COLLECTOR "generational"

static struct gc_stack given;

bool gc_option_given(const void *variable) {
    for (const uint64_t *item = given.base; item < given.top; item++)
        if (*item == (uintptr_t)variable)
            return true;
    return false;
}

bool gc_parse_size(const char *text, size_t *size) {
    static const char units[] = "kmgt";
    char *end;
    errno = 0;
    unsigned long long number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    if (!isdigit((unsigned char)*text) || errno || end[unit != NULL])
        return false;
    return !__builtin_mul_overflow(number, unit ? 1024ULL << 10 * (unit - units) : 1, size);
}

bool core_set_size(size_t *size, const char *option, const char *value, struct gc_error *error) {
    gc_stack_push(&given, (uintptr_t)size);
    return gc_parse_size(value, size) ||
           gc_fail(error, "invalid size in '%s'; write a whole number, as in 512k, 64m or 2g",
                   option);
}

// ---- One option

// The Name of -XX:+Name, -XX:-Name or -XX:Name=VALUE; empty for any other option.
static const char *name_in(const char *option) {
    if (strncmp(option, "-XX:", 4) != 0)
        return "";
    return option + 4 + (option[4] == '+' || option[4] == '-');
}

static bool matches(const struct gc_option *row, const char *option) {
    size_t length = strlen(row->name);
    if (row->parse)
        return !strncmp(option, row->name, length);
    const char *name = name_in(option);
    return strcspn(name, "=") == length && !strncmp(name, row->name, length);
}

static const struct gc_option *find_in(const struct gc_option *row, const char *option) {
    for (; row && (row->name || row->group); row++) {
        const struct gc_option *found = row->group ? find_in(row->group, option) : NULL;
        if (found || (!row->group && matches(row, option)))
            return found ? found : row;
    }
    return NULL;
}

static const struct gc_option *find(const char *option) {
    const struct gc_option *row = find_in(core_shared_options, option);
    if (!row)
        row = find_in(core_collector->options, option);
    for (size_t i = 0; !row && core_listener_at(i); i++)
        row = find_in(core_listener_at(i)->options, option);
    for (size_t i = 0; !row && gc_collector_at(i); i++)
        row = find_in(gc_collector_at(i)->options, option);
    return row;
}

static bool set_number(const struct gc_option *row, const char *option, const char *value,
                       struct gc_error *error) {
    size_t number;
    unsigned max = row->max ? row->max : UINT_MAX;
    if (!gc_parse_size(value, &number) || number < row->min || number > max)
        return gc_fail(error, "invalid value in '%s'; %s is a whole number from %u to %u", option,
                       row->name, row->min, max);
    *row->number = number;
    gc_stack_push(&given, (uintptr_t)row->number);
    return true;
}

static bool apply(const char *option, struct gc_error *error) {
    const struct gc_option *row = find(option);
    if (!row)
        return gc_fail(error, "unrecognized option '%s'", option);
    if (row->parse)
        return row->parse(option, error);
    const char *equals = strchr(option, '='), sign = option[4];
    bool has_sign = sign == '+' || sign == '-';
    if (row->flag && (!has_sign || equals))
        return gc_fail(error, "invalid option '%s'; write -XX:+%s or -XX:-%s", option, row->name,
                       row->name);
    if (!row->flag && (has_sign || !equals))
        return gc_fail(error, "invalid option '%s'; write -XX:%s=VALUE", option, row->name);
    if (row->number)
        return set_number(row, option, equals + 1, error);
    if (row->size)
        return core_set_size(row->size, option, equals + 1, error);
    if (row->flag)
        *row->flag = sign == '+';
    else
        *row->text = strdup(equals + 1);
    gc_stack_push(&given, row->flag ? (uintptr_t)row->flag : (uintptr_t)row->text);
    return true;
}

// ---- The collector

// The name in -Xgc:NAME, or that of the collector whose flag this is, with either sign.
static const char *collector_in(const char *option) {
    if (!strncmp(option, "-Xgc:", 5))
        return option + 5;
    for (size_t i = 0; gc_collector_at(i); i++) {
        const struct gc_collector *collector = gc_collector_at(i);
        if (collector->selector && !strcmp(name_in(option), collector->selector) &&
            strchr("+-", option[4]))
            return collector->name;
    }
    return NULL;
}

static bool choose_collector(size_t count, const char *const options[], struct gc_error *error) {
    const char *choice = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *name = collector_in(options[i]);
        if (!name || options[i][4] == '-')
            continue;
        if (choice && strcmp(name, collector_in(choice)) != 0)
            return gc_fail(error, "'%s' and '%s' select different collectors", choice, options[i]);
        choice = options[i];
    }
    core_collector = gc_find_collector(choice ? collector_in(choice) : DEFAULT_COLLECTOR, error);
    return core_collector;
}

bool core_parse_options(size_t count, const char *const options[], struct gc_error *error) {
    if (!choose_collector(count, options, error))
        return false;
    bool skips_unknown = false;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(name_in(options[i]), "IgnoreUnrecognizedVMOptions"))
            skips_unknown = options[i][4] == '+';
    for (size_t i = 0; i < count; i++) {
        bool is_skipped = collector_in(options[i]) || (skips_unknown && !find(options[i]));
        if (!is_skipped && !apply(options[i], error))
            return false;
    }
    return true;
}
