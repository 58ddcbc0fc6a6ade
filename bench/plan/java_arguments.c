#include "plan/java_arguments.h"

#include "support/error.h"
#include "support/words.h"

#include <string.h>

static const char *const class_path_options[] = {"-cp", "-classpath", "--class-path", NULL};
static const char *const module_path_options[] = {"-p", "--module-path", NULL};

static bool takes_next_argument(const char *option) {
    return g_strv_contains(class_path_options, option) ||
           g_strv_contains(module_path_options, option) ||
           g_regex_match_simple("^--(add-(modules|opens|exports|reads)|(limit|patch)-modules?|"
                                "upgrade-module-path|enable-native-access|source)$",
                                option, G_REGEX_RAW, 0);
}

size_t java_arguments_main(char *const *arguments) {
    size_t i = 0;
    while (arguments[i] && (arguments[i][0] == '-' || arguments[i][0] == '@'))
        i += takes_next_argument(arguments[i]) && arguments[i + 1] ? 2 : 1;
    return i;
}

// The value of an option that is written "NAME VALUE" or "NAME=VALUE".
static const char *value_of(char *const *argument, const char *const *names) {
    g_autofree char *name = g_strndup(*argument, strcspn(*argument, "="));
    if (!g_strv_contains(names, name))
        return NULL;
    return (*argument)[strlen(name)] ? *argument + strlen(name) + 1 : argument[1];
}

static void add_path(GPtrArray *code, const char *path) {
    g_auto(GStrv) entries = g_strsplit(path, ":", -1);
    words_add_all(code, entries);
}

char **java_arguments_code(char *const *arguments) {
    GPtrArray *code = words_new();
    const char *class_path = g_getenv("CLASSPATH") ?: ".";
    for (size_t i = 0, count = java_arguments_main(arguments); i < count; i++) {
        class_path = value_of(arguments + i, class_path_options) ?: class_path;
        add_path(code, value_of(arguments + i, module_path_options) ?: "");
        if (arguments[i][0] == '@')
            words_add(code, "%s", arguments[i] + 1);
        if (g_str_equal(arguments[i], "-jar") && arguments[count])
            class_path = arguments[count];
    }
    add_path(code, class_path);
    return words_finish(code);
}

bool java_arguments_check(char *const *options, size_t count, GError **error) {
    for (size_t i = 0; i < count; i++) {
        if (g_regex_match_simple("^-(X?mx|XX:MaxHeapSize=)", options[i], G_REGEX_RAW, 0))
            return error_set(error, "leave out %s: --heap sets the heap's size", options[i]);
        if (g_regex_match_simple("^-(Xgc:|XX:\\+Use(Serial|Parallel|ConcMarkSweep|G1|Z|Shenandoah|"
                                 "Epsilon)GC$)",
                                 options[i], G_REGEX_RAW, 0))
            return error_set(error, "leave out %s: --gc chooses the collector", options[i]);
        if (g_str_has_prefix(options[i], "-XX:EventFile="))
            return error_set(error, "leave out %s: the experiment keeps each run's events",
                             options[i]);
    }
    return true;
}

static bool logs_on_standard_output(const char *option) {
    return g_regex_match_simple("^-(verbose(:(gc|class|module|jni))?|XX:\\+PrintGC(Details)?|"
                                "Xlog(:(?!disable$|async)[^:]*(:(stdout)?(:.*)?)?)?)$",
                                option, G_REGEX_RAW, 0) &&
           !strstr(option, "all=off");
}

bool java_arguments_check_quiet(char *const *options, size_t count, GError **error) {
    for (size_t i = 0; i < count; i++)
        if (logs_on_standard_output(options[i]))
            return error_set(error,
                             "leave out %s: it logs on standard output, which is compared between "
                             "runs. Each run's collections are stored anyway, and -Xlog:gc:stderr "
                             "or --no-compare would work",
                             options[i]);
    return true;
}
