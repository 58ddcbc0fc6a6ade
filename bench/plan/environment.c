#include "plan/environment.h"

#include "support/words.h"

// What a program needs to find its files and to read and write text; and the sanitizers' options,
// which only a build for testing reads.
static const char inherited[] = "^(PATH|HOME|USER|LOGNAME|LANG|LC_[A-Z]+|TZ|LD_LIBRARY_PATH|"
                                "CLASSPATH|JAVA_HOME|GCLAB_JDK|[A-Z]+SAN_OPTIONS)=";

char **environment_inherited(void) {
    g_auto(GStrv) all = g_get_environ();
    GPtrArray *kept = words_new();
    for (char **variable = all; *variable; variable++)
        if (g_regex_match_simple(inherited, *variable, G_REGEX_RAW, 0))
            words_add(kept, "%s", *variable);
    return words_finish(kept);
}

char **environment_of_runs(const struct store_experiment *experiment) {
    char **environment = g_strdupv(experiment->provenance.environment);
    for (char **variable = experiment->variables; *variable; variable++) {
        g_auto(GStrv) pair = g_strsplit(*variable, "=", 2);
        if (g_strv_length(pair) == 2)
            environment = g_environ_setenv(environment, pair[0], pair[1], true);
    }
    return environment;
}
