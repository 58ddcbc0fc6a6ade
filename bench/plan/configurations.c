#include "plan/configurations.h"

#include "plan/counters.h"
#include "plan/hotspot.h"
#include "plan/java_arguments.h"
#include "support/error.h"
#include "support/paths.h"
#include "support/tool.h"
#include "support/words.h"

#include <string.h>

enum { MOST_CONFIGURATIONS = 1000 };

static bool is_hotspot(const char *name) {
    return g_regex_match_simple("^hotspot(-jit)?:", name, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

// "g1 -XX:MaxGCPauseMillis=10" is a name with options of its own. A path can hold " -" too.
static const char *options_in(const char *collector) {
    for (const char *dash = strstr(collector, " -"); dash; dash = strstr(dash + 1, " -")) {
        g_autofree char *name = g_strstrip(g_strndup(collector, dash - collector));
        const char *at = is_hotspot(name) ? strchr(name, '@') : NULL;
        if (!g_ascii_isspace(dash[2]) && (at ? g_file_test(at + 1, G_FILE_TEST_EXISTS)
                                             : !strchr(name, '/') || g_str_has_suffix(name, ".so")))
            return dash;
    }
    return strchr(collector, '\0');
}

static char *name_in(const char *collector) {
    return g_strstrip(g_strndup(collector, options_in(collector) - collector));
}

static bool configure_hotspot(const struct suite *suite, const char *name,
                              struct store_configuration *configuration, GPtrArray *options,
                              GError **error) {
    const char *at = strchr(name, '@');
    g_autofree char *peer = g_ascii_strdown(name, at ? at - name : -1);
    const char *jdk = at ? at + 1 : suite->jdk ?: hotspot_default_jdk();
    g_autofree char *version = at ? hotspot_version(jdk) : NULL;
    configuration->collector = g_strjoin("@", peer, version, NULL);
    bool compiled = suite->compile || g_str_has_prefix(peer, "hotspot-jit:");
    return hotspot_configure(configuration, options, strchr(peer, ':') + 1, jdk, compiled, error);
}

static bool configure_plugin(const struct suite *suite, const char *path,
                             struct store_configuration *configuration, GPtrArray *options,
                             GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, "there is no collector plug-in at %s", path);
    g_autofree char *file = g_path_get_basename(path);
    bool needs_folder = false;
    for (char **collector = suite->collectors; *collector; collector++) {
        g_autofree char *other = name_in(*collector);
        g_autofree char *other_file = g_path_get_basename(other);
        needs_folder |= g_str_equal(file, other_file) && !g_str_equal(path, other);
    }
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    configuration->collector = g_strdup(needs_folder ? path : file);
    configuration->description = g_strdup("gclab, plug-in");
    words_add(options, "-Xgc:%s", absolute);
    return true;
}

char **configurations_built_in(GError **error) {
    g_autofree char *tool = paths_libexec("gc-tool");
    g_autofree char *listing = tool_output(NULL, (char *[]){tool, "collectors", NULL}, error);
    if (!listing)
        return NULL;
    char **names = g_strsplit(g_strstrip(listing), "\n", -1);
    for (char **line = names; *line; line++)
        (*line)[strcspn(*line, " \t")] = '\0';
    return names;
}

static bool check_built_in(const char *name, GError **error) {
    g_auto(GStrv) names = configurations_built_in(error);
    if (!names)
        return false;
    g_autofree char *known = g_strjoinv(", ", names);
    return g_strv_contains((const char **)names, name) ||
           error_set(error,
                     "unknown collector '%s': choose from %s, FILE.so, hotspot:NAME, bdwgc "
                     "and malloc",
                     name, known);
}

static bool configure_by_name(const struct suite *suite, const char *name,
                              struct store_configuration *configuration, GPtrArray *options,
                              GError **error) {
    if (is_hotspot(name))
        return configure_hotspot(suite, name, configuration, options, error);
    if (g_str_has_suffix(name, ".so"))
        return configure_plugin(suite, name, configuration, options, error);
    configuration->collector = g_ascii_strdown(name, -1);
    if (g_str_equal(configuration->collector, "bdwgc")) {
        configuration->engine = STORE_BDWGC;
        configuration->description = g_strdup("the Boehm-Demers-Weiser conservative collector");
        return true;
    }
    if (g_str_equal(configuration->collector, "malloc")) {
        configuration->engine = STORE_MALLOC;
        configuration->description = g_strdup("jemalloc's malloc and free");
        return true;
    }
    configuration->description = g_strdup("gclab");
    words_add(options, "-Xgc:%s", configuration->collector);
    return check_built_in(configuration->collector, error);
}

static bool takes_options(const struct store_configuration *configuration) {
    return configuration->engine == STORE_GCLAB || configuration->engine == STORE_HOTSPOT;
}

static bool add_user_options(GPtrArray *options, char **added, GError **error) {
    for (char **option = added; *option; option++)
        if (**option != '-')
            return error_set(error, "'%s' is not an option: options begin with a dash", *option);
    words_add_all(options, added);
    return java_arguments_check(added, g_strv_length(added), error);
}

static bool set_own_heap(const char *option, struct store_configuration *configuration,
                         GError **error) {
    struct store_heap heap = {0};
    if (!suite_parse_heap(option + strlen("-Xmx"), &heap, error))
        return false;
    g_free(heap.label);
    configuration->own_heap_bytes = heap.bytes;
    return heap.bytes ||
           error_set(error, "%s: a collector's own heap is a size, such as 2g", option);
}

static bool add_own_options(const char *text, struct store_configuration *configuration,
                            GPtrArray *options, GError **error) {
    if (!takes_options(configuration))
        return error_set(error, "%s takes no options", configuration->collector);
    g_autofree char *name = configuration->collector;
    configuration->collector = g_strconcat(name, text, NULL);
    g_auto(GStrv) own = NULL;
    if (!g_shell_parse_argv(text, NULL, &own, error))
        return false;
    for (char **option = own; *option; option++) {
        bool added = g_str_has_prefix(*option, "-Xmx")
                         ? set_own_heap(*option, configuration, error)
                         : add_user_options(options, (char *[]){*option, NULL}, error);
        if (!added)
            return false;
    }
    return true;
}

// The configuration of a collector before any sweep.
static bool configure(const struct suite *suite, const char *collector, char *const *counters,
                      struct store_configuration *configuration, GError **error) {
    g_autofree char *name = name_in(collector);
    g_autoptr(GPtrArray) options = words_new();
    if (!configure_by_name(suite, name, configuration, options, error))
        return false;
    // Or a pause would pay for the first touch of each page that it copies to.
    if (configuration->engine == STORE_GCLAB)
        words_add(options, HOTSPOT_PRE_TOUCH);
    if (configuration->engine == STORE_GCLAB && !suite->compile)
        words_add(options, HOTSPOT_INTERPRET);
    if (configuration->engine == STORE_GCLAB)
        words_add_all(options, counters);
    if (takes_options(configuration) &&
        !add_user_options(options, (char **)suite->options->pdata, error))
        return false;
    const char *own = options_in(collector);
    if (*own && !add_own_options(own, configuration, options, error))
        return false;
    configuration->options = words_finish(g_steal_pointer(&options));
    if (configuration->engine == STORE_HOTSPOT)
        hotspot_describe(configuration);
    return true;
}

static char *spell_setting(const char *option, const char *value) {
    bool named = g_str_has_prefix(option, "-XX:");
    if (named && (g_str_equal(value, "+") || g_str_equal(value, "-")))
        return g_strconcat("-XX:", value, option + strlen("-XX:"), NULL);
    return g_strconcat(option, named || g_str_has_prefix(option, "-D") ? "=" : "", value, NULL);
}

// `point` numbers the combinations of swept values; the last sweep's value changes fastest.
static struct store_configuration sweep_point(const struct store_configuration *base,
                                              struct suite_sweep *const *sweeps, size_t count,
                                              size_t point) {
    struct store_setting *settings = g_new(struct store_setting, count);
    for (size_t i = count; i-- > 0; point /= g_strv_length(sweeps[i]->values)) {
        const char *value = sweeps[i]->values[point % g_strv_length(sweeps[i]->values)];
        settings[i] = (struct store_setting){g_strdup(sweeps[i]->option), g_strdup(value)};
    }
    GString *label = g_string_new(base->collector);
    GPtrArray *options = words_new();
    words_add_all(options, base->options);
    for (size_t i = 0; i < count; i++) {
        char *option = spell_setting(settings[i].name, settings[i].value);
        g_string_append_printf(label, " %s", option);
        g_ptr_array_add(options, option);
    }
    return (struct store_configuration){
        .label = g_string_free(label, false),
        .collector = g_strdup(base->collector),
        .engine = base->engine,
        .description = g_strdup(base->description),
        .launcher = g_strdup(base->launcher ?: ""),
        .options = words_finish(options),
        .settings = settings,
        .setting_count = count,
        .own_heap_bytes = base->own_heap_bytes,
    };
}

static bool add_sweep_points(const struct suite *suite, const struct store_configuration *base,
                             GArray *all, GError **error) {
    for (guint i = 0; i < all->len; i++)
        if (g_str_equal(g_array_index(all, struct store_configuration, i).collector,
                        base->collector))
            return error_set(error, "the collector %s is listed twice", base->collector);
    struct suite_sweep *const *sweeps = (struct suite_sweep **)suite->sweeps->pdata;
    size_t count = takes_options(base) ? suite->sweeps->len : 0, points = 1;
    for (size_t i = 0; i < count && points <= MOST_CONFIGURATIONS; i++) {
        g_autofree char *example = spell_setting(sweeps[i]->option, sweeps[i]->values[0]);
        if (!java_arguments_check(&example, 1, error))
            return false;
        points *= g_strv_length(sweeps[i]->values);
    }
    if (all->len + points > MOST_CONFIGURATIONS)
        return error_set(error, "the sweeps make more than the limit of %d configurations",
                         MOST_CONFIGURATIONS);
    for (size_t point = 0; point < points; point++) {
        struct store_configuration configuration = sweep_point(base, sweeps, count, point);
        g_array_append_val(all, configuration);
    }
    return true;
}

bool configurations_plan(const struct suite *suite, struct store_experiment *experiment,
                         GError **error) {
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(struct store_configuration));
    g_auto(GStrv) counters = counters_options(suite->counters, error);
    bool planned = counters != NULL;
    for (char **collector = suite->collectors; planned && *collector; collector++) {
        struct store_configuration base = {0};
        planned = configure(suite, *collector, counters, &base, error) &&
                  add_sweep_points(suite, &base, all, error);
        store_clear_configuration(&base);
    }
    experiment->configurations = g_array_steal(all, &experiment->configuration_count);
    return planned;
}
