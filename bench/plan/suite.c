#include "plan/suite.h"

#include "plan/traces.h"
#include "support/error.h"
#include "support/paths.h"
#include "support/words.h"

#include <math.h>
#include <string.h>

enum { MOST_INVOCATIONS = 10000, MOST_WORKLOADS = 1000, MOST_ITEMS = 100 };
static const double LONGEST_TIMEOUT = 1e6, LARGEST_FACTOR = 1000;

static void clear_heap(void *heap) {
    g_free(((struct store_heap *)heap)->label);
}

static GArray *new_heaps(void) {
    GArray *heaps = g_array_new(false, true, sizeof(struct store_heap));
    g_array_set_clear_func(heaps, clear_heap);
    return heaps;
}

static void free_sweep(void *pointer) {
    struct suite_sweep *sweep = pointer;
    g_free(sweep->option);
    g_strfreev(sweep->values);
    g_free(sweep);
}

static void free_workload(void *pointer) {
    struct suite_workload *workload = pointer;
    g_free(workload->name);
    g_strfreev(workload->arguments);
    g_array_unref(workload->heaps);
    g_ptr_array_unref(workload->packages);
    g_free(workload);
}

struct suite *suite_new(const char *name, const char *folder) {
    struct suite *suite = g_new(struct suite, 1);
    *suite = (struct suite){
        .name = g_strdup(name),
        .folder = g_canonicalize_filename(folder, NULL),
        .heaps = new_heaps(),
        .options = words_new(),
        .variables = words_new(),
        .packages = words_new(),
        .sweeps = g_ptr_array_new_with_free_func(free_sweep),
        .workloads = g_ptr_array_new_with_free_func(free_workload),
        .invocations = 5,
        .timeout_seconds = 600,
        .compare = true,
        .compile = true,
    };
    suite_set(suite, "gc", "refcount, marksweep, copying, markcompact, generational", NULL);
    suite_set(suite, "heap", "3x", NULL);
    return suite;
}

void suite_free(struct suite *suite) {
    if (!suite)
        return;
    g_free(suite->name);
    g_free(suite->folder);
    g_free(suite->jdk);
    g_free(suite->baseline);
    g_strfreev(suite->counters);
    g_strfreev(suite->collectors);
    g_array_unref(suite->heaps);
    g_ptr_array_unref(suite->options);
    g_ptr_array_unref(suite->variables);
    g_ptr_array_unref(suite->packages);
    g_ptr_array_unref(suite->sweeps);
    g_ptr_array_unref(suite->workloads);
    g_free(suite);
}

// Expanding comes after splitting, so that a folder's name may hold spaces and commas.
static bool expand(const struct suite *suite, char **words, GError **error) {
    g_autofree char *share = paths_share(NULL);
    g_autofree char *libexec = paths_libexec(NULL);
    for (; *words; words++) {
        if (g_regex_match_simple("\\$\\{(?!(share|libexec|suite)\\})", *words, G_REGEX_RAW, 0))
            return error_set(
                error, "'%s' has a variable other than ${share}, ${libexec} and ${suite}", *words);
        GString *text = g_string_new(*words);
        g_string_replace(text, "${share}", share, 0);
        g_string_replace(text, "${libexec}", libexec, 0);
        g_string_replace(text, "${suite}", suite->folder, 0);
        g_free(*words);
        *words = g_string_free(text, false);
    }
    return true;
}

static bool split_list(const char *value, const char *separators, char ***list, GError **error) {
    g_auto(GStrv) pieces = g_strsplit_set(value, separators, -1);
    g_autoptr(GPtrArray) items = words_new();
    for (char **piece = pieces; *piece; piece++) {
        if (!*g_strstrip(*piece))
            continue;
        if (g_strv_contains((const char **)items->pdata, *piece))
            return error_set(error, "'%s' is listed twice", *piece);
        if (items->len == MOST_ITEMS)
            return error_set(error, "a list has a limit of %d items", MOST_ITEMS);
        words_add(items, "%s", *piece);
    }
    if (items->len == 0)
        return error_set(error, "the list is empty");
    g_strfreev(*list);
    *list = words_finish(g_steal_pointer(&items));
    return true;
}

static bool split_command(const struct suite *suite, const char *value, char ***words,
                          GError **error) {
    return g_shell_parse_argv(value, NULL, words, error) && expand(suite, *words, error);
}

// Reads a plain decimal number, and returns what follows it.
static const char *parse_number(const char *text, double *number) {
    g_autofree char *digits = g_strndup(text, strspn(text, "0123456789."));
    char *end;
    *number = g_ascii_strtod(digits, &end);
    text += end - digits;
    return text + strspn(text, " ");
}

bool suite_parse_heap(const char *text, struct store_heap *heap, GError **error) {
    double number;
    g_autofree char *unit = g_ascii_strdown(parse_number(text, &number), -1);
    if (g_str_equal(unit, "x") || g_str_equal(unit, "×")) {
        if (number < 0.1 || number > LARGEST_FACTOR)
            return error_set(error, "bad heap size '%s': a factor is from 0.1x to %gx", text,
                             LARGEST_FACTOR);
        *heap = (struct store_heap){g_strdup_printf("%.10gx", number), .factor = number};
        return true;
    }
    if (number == 0 || !g_regex_match_simple("^([kmg](i?b)?)?$", unit, G_REGEX_RAW, 0) ||
        (!*unit && number < MEGABYTE))
        return error_set(error,
                         "bad heap size '%s': write a size such as 64m or 2g, or a multiple of the "
                         "minimum heap such as 1.5x, with a decimal point",
                         text);
    double bytes = ldexp(number, *unit == 'g' ? 30 : *unit == 'm' ? 20 : *unit == 'k' ? 10 : 0);
    if (bytes < MEGABYTE || bytes > STORE_LARGEST_HEAP)
        return error_set(error, "bad heap size '%s': a heap is from 1m to 32g", text);
    int64_t rounded = llround(bytes / 1024) * 1024;
    *heap = (struct store_heap){words_size(rounded), .bytes = rounded};
    return true;
}

static bool set_heaps(GArray *heaps, const char *value, GError **error) {
    g_auto(GStrv) items = NULL;
    if (!split_list(value, ",", &items, error))
        return false;
    g_array_set_size(heaps, 0);
    for (char **item = items; *item; item++) {
        struct store_heap heap = {0};
        if (!suite_parse_heap(*item, &heap, error))
            return false;
        g_array_append_val(heaps, heap);
        for (size_t i = 0; i + 1 < heaps->len; i++)
            if (g_str_equal(g_array_index(heaps, struct store_heap, i).label, heap.label))
                return error_set(error, "the heap size %s is listed twice", heap.label);
    }
    return true;
}

// apt-get reads a leading dash as an option, and a trailing one as an order to remove.
static bool add_packages(GPtrArray *packages, const char *value, GError **error) {
    g_auto(GStrv) names = NULL;
    if (!split_list(value, ", \t", &names, error))
        return false;
    for (char **name = names; *name; name++)
        if (!g_regex_match_simple("^[a-z0-9][-a-z0-9+.]*[a-z0-9+]$", *name, G_REGEX_RAW, 0))
            return error_set(error, "'%s' is not the name of a Debian package", *name);
    words_add_all(packages, names);
    return true;
}

static bool add_options(struct suite *suite, const char *value, GError **error) {
    g_auto(GStrv) options = NULL;
    if (!split_command(suite, value, &options, error))
        return false;
    words_add_all(suite->options, options);
    return true;
}

// A name alone stands for the value that it has here.
static bool add_variable(struct suite *suite, const char *value, GError **error) {
    if (!g_regex_match_simple("^[A-Za-z_][^= ]*(=|$)", value, G_REGEX_RAW, 0))
        return error_set(error, "bad variable '%s': write NAME or NAME=VALUE", value);
    if (strchr(value, '='))
        words_add(suite->variables, "%s", value);
    else if (g_getenv(value))
        words_add(suite->variables, "%s=%s", value, g_getenv(value));
    else
        return error_set(error, "the variable %s is not set", value);
    return true;
}

static bool add_sweep(struct suite *suite, const char *value, GError **error) {
    const char *equals = strchr(value, '=');
    if (*value != '-' || !equals)
        return error_set(error, "bad sweep '%s': write OPTION=VALUE,VALUE, as in -Xmn=4m,8m",
                         value);
    struct suite_sweep *sweep = g_new0(struct suite_sweep, 1);
    sweep->option = g_strstrip(g_strndup(value, equals - value));
    // A later sweep of the same option, such as the command line's, takes the earlier one's place.
    for (guint i = suite->sweeps->len; i-- > 0;)
        if (g_str_equal(((struct suite_sweep *)suite->sweeps->pdata[i])->option, sweep->option))
            g_ptr_array_remove_index(suite->sweeps, i);
    g_ptr_array_add(suite->sweeps, sweep);
    return split_list(equals + 1, ",", &sweep->values, error);
}

static bool set_invocations(struct suite *suite, const char *value, GError **error) {
    guint64 count;
    if (!g_ascii_string_to_unsigned(value, 10, 1, MOST_INVOCATIONS, &count, NULL))
        return error_set(error, "bad number of invocations '%s': write a whole number from 1 to %d",
                         value, MOST_INVOCATIONS);
    suite->invocations = count;
    return true;
}

static bool set_timeout(struct suite *suite, const char *value, GError **error) {
    const char *unit = parse_number(value, &suite->timeout_seconds);
    if ((*unit && !g_str_equal(unit, "s")) || suite->timeout_seconds <= 0 ||
        suite->timeout_seconds > LONGEST_TIMEOUT)
        return error_set(error, "bad timeout '%s': write a number of seconds, up to %.0f", value,
                         LONGEST_TIMEOUT);
    return true;
}

static bool set_jdk(struct suite *suite, const char *value, GError **error) {
    g_free(suite->jdk);
    char *words[] = {g_strdup(value), NULL};
    bool expanded = expand(suite, words, error);
    suite->jdk = words[0];
    return expanded;
}

static bool set_flag(bool *flag, const char *value, GError **error) {
    g_autofree char *word = g_ascii_strdown(value, -1);
    *flag = g_strv_contains((const char *[]){"yes", "true", "on", "1", NULL}, word);
    return *flag || g_strv_contains((const char *[]){"no", "false", "off", "0", NULL}, word) ||
           error_set(error, "'%s' is neither yes nor no", value);
}

bool suite_key_repeats(const char *key) {
    return g_strv_contains((const char *[]){"options", "sweep", "packages", "env", NULL}, key);
}

bool suite_set(struct suite *suite, const char *key, const char *value, GError **error) {
    if (g_str_equal(key, "gc"))
        return split_list(value, ",", &suite->collectors, error) &&
               expand(suite, suite->collectors, error);
    if (g_str_equal(key, "heap"))
        return set_heaps(suite->heaps, value, error);
    if (g_str_equal(key, "invocations"))
        return set_invocations(suite, value, error);
    if (g_str_equal(key, "timeout"))
        return set_timeout(suite, value, error);
    if (g_str_equal(key, "options"))
        return add_options(suite, value, error);
    if (g_str_equal(key, "sweep"))
        return add_sweep(suite, value, error);
    if (g_str_equal(key, "packages"))
        return add_packages(suite->packages, value, error);
    if (g_str_equal(key, "counters"))
        return split_list(value, ",", &suite->counters, error);
    if (g_str_equal(key, "baseline")) {
        g_free(suite->baseline);
        suite->baseline = g_strdup(value);
        return true;
    }
    if (g_str_equal(key, "env"))
        return add_variable(suite, value, error);
    if (g_str_equal(key, "expect-oom"))
        return set_flag(&suite->expects_oom, value, error);
    if (g_str_equal(key, "jdk"))
        return set_jdk(suite, value, error);
    if (g_str_equal(key, "compile"))
        return set_flag(&suite->compile, value, error);
    if (g_str_equal(key, "compare"))
        return set_flag(&suite->compare, value, error);
    if (g_str_equal(key, "inspect"))
        return set_flag(&suite->inspect, value, error);
    if (g_str_equal(key, "each-minheap"))
        return set_flag(&suite->each_minimum, value, error);
    return error_set(error,
                     "unknown key '%s': a suite has gc, heap, invocations, timeout, options, "
                     "sweep, packages, env, counters, baseline, jdk, compile, compare, expect-oom, "
                     "inspect and each-minheap",
                     key);
}

struct suite_workload *suite_add_workload(struct suite *suite, const char *name, GError **error) {
    for (guint i = 0; i < suite->workloads->len; i++) {
        if (g_str_equal(((struct suite_workload *)suite->workloads->pdata[i])->name, name)) {
            error_set(error, "there is already a workload named '%s'", name);
            return NULL;
        }
    }
    if (suite->workloads->len == MOST_WORKLOADS) {
        error_set(error, "a suite has a limit of %d workloads", MOST_WORKLOADS);
        return NULL;
    }
    struct suite_workload *workload = g_new(struct suite_workload, 1);
    *workload =
        (struct suite_workload){g_strdup(name), .heaps = new_heaps(), .packages = words_new()};
    g_ptr_array_add(suite->workloads, workload);
    return workload;
}

bool suite_set_in_workload(struct suite *suite, struct suite_workload *workload, const char *key,
                           const char *value, GError **error) {
    if (g_str_equal(key, "heap"))
        return set_heaps(workload->heaps, value, error);
    if (g_str_equal(key, "packages"))
        return add_packages(workload->packages, value, error);
    if (g_str_equal(key, "expect-oom"))
        return set_flag(&workload->expects_oom, value, error);
    if (!g_strv_contains((const char *[]){"java", "native", "trace", "record", NULL}, key))
        return error_set(error,
                         "unknown key '%s': a workload has java, native, trace, record, heap, "
                         "packages and expect-oom",
                         key);
    if (workload->arguments)
        return error_set(error, "a workload has just one of java, native, trace and record");
    workload->native = !g_str_equal(key, "java");
    workload->is_recorded = g_str_equal(key, "record");
    if (!split_command(suite, value, &workload->arguments, error))
        return false;
    if (g_str_equal(key, "trace")) {
        g_auto(GStrv) words = workload->arguments;
        workload->arguments = traces_replay_command(words[0], words + 1);
    }
    return true;
}

static bool matches(const char *pattern, const struct suite_workload *workload) {
    return g_pattern_match_simple(pattern, workload->name);
}

static bool check_pattern(const struct suite *suite, const char *pattern, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < suite->workloads->len; i++) {
        const struct suite_workload *workload = suite->workloads->pdata[i];
        if (matches(pattern, workload))
            return true;
        g_string_append_printf(names, "%s%s", i ? ", " : "", workload->name);
    }
    return error_set(error, "no workload matches '%s': %s has %s", pattern, suite->name,
                     names->str);
}

bool suite_select_workloads(struct suite *suite, const char *patterns, GError **error) {
    g_auto(GStrv) list = NULL;
    if (!split_list(patterns, ",", &list, error))
        return false;
    for (char **pattern = list; *pattern; pattern++)
        if (!check_pattern(suite, *pattern, error))
            return false;
    suite_keep_workloads(suite, list);
    return true;
}

void suite_keep_workloads(struct suite *suite, char *const *patterns) {
    for (guint i = suite->workloads->len; i-- > 0;) {
        char *const *pattern = patterns;
        while (*pattern && !matches(*pattern, suite->workloads->pdata[i]))
            pattern++;
        if (!*pattern)
            g_ptr_array_remove_index(suite->workloads, i);
    }
}
