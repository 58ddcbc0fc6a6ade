#include "plan/provenance.h"

#include "plan/environment.h"
#include "plan/hotspot.h"
#include "support/version.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static char *processor_model(const char *architecture) {
    g_autofree char *text = NULL;
    const char *line =
        g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL) ? strstr(text, "model name") : NULL;
    const char *colon = line ? strchr(line, ':') : NULL;
    return colon ? g_strstrip(g_strndup(colon + 1, strcspn(colon + 1, "\n")))
                 : g_strdup(architecture);
}

void provenance_record(struct store_provenance *provenance, const char *command_line) {
    struct utsname kernel;
    uname(&kernel);
    g_autofree char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    *provenance = (struct store_provenance){
        .version = g_strdup(version_number),
        .commit = g_strdup(version_commit),
        .command_line = g_strdup(command_line),
        .directory = g_get_current_dir(),
        .date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ"),
        .host = g_strdup(g_get_host_name()),
        .system = g_strdup_printf("%s, %s %s %s", distribution ?: "unknown", kernel.sysname,
                                  kernel.release, kernel.machine),
        .cpu = processor_model(kernel.machine),
        .cores = g_get_num_processors(),
        .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
        .jdk = hotspot_version(hotspot_default_jdk()),
        .environment = environment_inherited(),
    };
}
