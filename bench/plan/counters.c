#include "plan/counters.h"

#include "support/error.h"
#include "support/words.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <unistd.h>

// Returns 0, or the kernel's reason for refusing.
static int try_event(const struct perf_event_attr *attributes) {
    struct perf_event_attr copy = *attributes;
    copy.exclude_hv = true;
    copy.exclude_guest = false;
    int file = perf_event_open(&copy, 0, -1, -1, 0);
    return file < 0 ? errno : close(file);
}

static bool add_option(GPtrArray *options, const char *name, GError **error) {
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t encoding = {.attr = &attributes, .size = sizeof encoding};
    int status = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    if (status != PFM_SUCCESS)
        return error_set(error, "libpfm4 has no counter '%s' for this machine: %s", name,
                         pfm_strerror(status));
    int refusal = try_event(&attributes);
    if (refusal == EACCES && !attributes.exclude_kernel && !attributes.exclude_user) {
        attributes.exclude_kernel = true;
        refusal = try_event(&attributes);
        if (!refusal)
            fprintf(stderr, "gclab: %s counts user mode only, as kernel.perf_event_paranoid asks\n",
                    name);
    }
    if (refusal)
        return error_set(error, "this machine cannot count '%s': %s", name,
                         refusal == ENOENT ? "its processor or hypervisor offers no such event"
                                           : g_strerror(refusal));
    words_add(options, COUNTERS_OPTION "%s,%u,%llx,%llx,%s%s", name, attributes.type,
              (unsigned long long)attributes.config, (unsigned long long)attributes.config1,
              attributes.exclude_user ? "" : "u", attributes.exclude_kernel ? "" : "k");
    return true;
}

char **counters_options(char *const *names, GError **error) {
    g_autoptr(GPtrArray) options = words_new();
    if (!names)
        return words_finish(g_steal_pointer(&options));
    int status = pfm_initialize();
    bool known = status == PFM_SUCCESS ||
                 error_set(error, "libpfm4 finds no counters: %s", pfm_strerror(status));
    for (; known && *names; names++)
        known = add_option(options, *names, error);
    pfm_terminate();
    return known ? words_finish(g_steal_pointer(&options)) : NULL;
}
