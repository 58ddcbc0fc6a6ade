#include "plan/hotspot.h"

#include "plan/environment.h"
#include "support/error.h"
#include "support/tool.h"
#include "support/version.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *flag;
} collectors[] = {
    {"serial", "UseSerialGC"}, {"parallel", "UseParallelGC"},     {"g1", "UseG1GC"},
    {"z", "UseZGC"},           {"shenandoah", "UseShenandoahGC"}, {"epsilon", "UseEpsilonGC"},
};

// Our VM has the like of these, so the peer gets each that its JDK has.
static const char *const tunings[] = {"UseCompactObjectHeaders", "UseTransparentHugePages",
                                      "AlwaysPreTouch"};

// By the rule of the VM's launcher.
const char *hotspot_default_jdk(void) {
    const char *named = g_getenv("GCLAB_JDK"), *home = g_getenv("JAVA_HOME");
    if (named && *named)
        return named;
    g_autofree char *version = home ? hotspot_version(home) : NULL;
    return version && g_regex_match_simple("^(17|21|25)\\b", version, G_REGEX_RAW, 0)
               ? home
               : version_jdk_home;
}

// Links are followed, as /usr/bin/java and conda's bin/java lie outside their JDKs.
static char *find_launcher(const char *jdk) {
    g_autofree char *path = g_file_test(jdk, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(jdk, "bin", "java", NULL)
                                : g_strdup(jdk);
    return realpath(path, NULL);
}

char *hotspot_version(const char *jdk) {
    g_autofree char *launcher = find_launcher(jdk);
    g_autofree char *path = g_canonicalize_filename("../../release", launcher ?: "/");
    g_autofree char *release = NULL;
    const char *key = "JAVA_VERSION=\"";
    const char *found =
        g_file_get_contents(path, &release, NULL, NULL) ? strstr(release, key) : NULL;
    return found ? g_strndup(found + strlen(key), strcspn(found + strlen(key), "\""))
                 : g_strdup("unknown");
}

static char *ask(char *const *command, GError **error) {
    g_auto(GStrv) environment = environment_inherited();
    return tool_output_with(environment, command, error);
}

static bool has_flag(const char *flags, const char *flag) {
    g_autofree char *word = g_strconcat(" ", flag, " ", NULL);
    return strstr(flags, word);
}

static const char *selector_of(const char *collector, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++)
        if (g_str_equal(collectors[i].name, collector))
            return collectors[i].flag;
    error_set(error,
              "unknown collector 'hotspot:%s': HotSpot has serial, parallel, g1, z, shenandoah "
              "and epsilon",
              collector);
    return NULL;
}

bool hotspot_configure(struct store_configuration *configuration, GPtrArray *options,
                       const char *collector, const char *jdk, bool compiled, GError **error) {
    const char *selector = selector_of(collector, error);
    if (!selector)
        return false;
    configuration->engine = STORE_HOTSPOT;
    configuration->launcher = find_launcher(jdk);
    if (!configuration->launcher)
        return error_set(error, "%s is not a JDK: it has no bin/java", jdk);
    char *unlock = "-XX:+UnlockExperimentalVMOptions";
    g_autofree char *flags =
        ask((char *[]){configuration->launcher, unlock, "-XX:+PrintFlagsFinal", "-version", NULL},
            error);
    if (!flags)
        return false;
    if (has_flag(flags, "PrintGCDateStamps"))
        return error_set(
            error, "the JDK in %s is too old for a peer, which needs the -Xlog of JDK 9 and later",
            jdk);
    if (!has_flag(flags, selector))
        return error_set(error, "the JDK in %s has no -XX:+%s", jdk, selector);

    words_add(options, "%s", unlock);
    words_add(options, "-XX:+%s", selector);
    if (!compiled)
        words_add(options, HOTSPOT_INTERPRET);
    for (size_t i = 0; i < G_N_ELEMENTS(tunings); i++)
        if (has_flag(flags, tunings[i]))
            words_add(options, "-XX:+%s", tunings[i]);
    return true;
}

// The last of a flag's options counts.
static bool is_on(char *const *options, const char *flag) {
    bool on = false;
    for (; *options; options++)
        if (g_str_has_prefix(*options, "-XX:") && (*options)[4] && g_str_equal(*options + 5, flag))
            on = (*options)[4] == '+';
    return on;
}

// Asking is not getting: ZGC's heap is shared memory, which the kernel has a separate rule for.
static bool gets_huge_pages(const struct store_configuration *configuration) {
    g_autoptr(GPtrArray) command = words_new();
    words_add(command, "%s", configuration->launcher);
    for (char **option = configuration->options; *option; option++)
        if (g_regex_match_simple("^-XX:[-+](Unlock|Use.*(GC|Pages)$)", *option, G_REGEX_RAW, 0))
            words_add(command, "%s", *option);
    words_add_all(command, (char *[]){"-Xmx32m", "-Xlog:gc+init", "-version", NULL});
    g_autofree char *log = ask((char **)command->pdata, NULL);
    return log && strstr(log, "Large Page Support: Enabled");
}

void hotspot_describe(struct store_configuration *configuration) {
    char **options = configuration->options;
    g_autofree char *version = hotspot_version(configuration->launcher);
    configuration->description = g_strdup_printf(
        "HotSpot %s, %s%s%s%s", version,
        g_strv_contains((const char **)options, HOTSPOT_INTERPRET) ? "interpreted" : "compiled",
        is_on(options, "UseCompactObjectHeaders") ? ", compact headers" : "",
        gets_huge_pages(configuration) ? ", huge pages" : "",
        is_on(options, "AlwaysPreTouch") ? ", pre-touch" : "");
}
