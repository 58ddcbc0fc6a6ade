#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>

bool error_set(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    GQuark domain = g_quark_from_static_string("gclab");
    g_propagate_error(error, g_error_new_valist(domain, 0, format, arguments));
    va_end(arguments);
    return false;
}

int error_report(const GError *error) {
    fprintf(stderr, "gclab: %s\n", error->message);
    return EXIT_FAILURE;
}
