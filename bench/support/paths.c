#include "support/paths.h"

#include <glib.h>

const char *paths_prefix(void) {
    static char *prefix;
    if (!prefix) {
        g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
        prefix = g_canonicalize_filename("../..", program);
    }
    return prefix;
}

char *paths_gclab(void) {
    return g_build_filename(paths_prefix(), "bin", "gclab", NULL);
}

char *paths_share(const char *name) {
    return g_build_filename(paths_prefix(), "share", "gclab", name, NULL);
}

char *paths_libexec(const char *name) {
    return g_build_filename(paths_prefix(), "libexec", "gclab", name, NULL);
}
