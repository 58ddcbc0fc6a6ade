#include "machine.h"

#include <gclab/heap.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct machine machine_read(void) {
    cpu_set_t set;
    struct rlimit addresses, data;
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return (struct machine){gc_min(physical, gc_min(addresses.rlim_cur, data.rlim_cur)),
                            sched_getaffinity(0, sizeof set, &set) ? CPU_SETSIZE : CPU_COUNT(&set)};
}

// The first or the second number in a file; zero for no file and for no limit ("max" or -1).
static size_t read_limit(const char *group, const char *name, unsigned index) {
    char path[2 * PATH_MAX], words[2][24] = {"", ""};
    snprintf(path, sizeof path, "%s/%s", group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int count = fscanf(file, "%23s %23s", words[0], words[1]);
    fclose(file);
    long long limit = count > 0 ? strtoll(words[index], NULL, 10) : 0;
    return limit > 0 ? (size_t)limit : 0;
}

// Version 1 of control groups has a hierarchy for each controller, and version 2 one for all.
static const struct hierarchy {
    const char *controller, *memory, *quota, *period;
    unsigned period_index;
} hierarchies[] = {
    {"", "memory.max", "cpu.max", "cpu.max", 1},
    {"memory", .memory = "memory.limit_in_bytes"},
    {"cpu", .quota = "cpu.cfs_quota_us", .period = "cpu.cfs_period_us"},
};

static void apply_group(struct machine *machine, const struct hierarchy *files, const char *group) {
    size_t memory = files->memory ? read_limit(group, files->memory, 0) : 0;
    if (memory)
        machine->memory = gc_min(machine->memory, memory);
    size_t quota = files->quota ? read_limit(group, files->quota, 0) : 0;
    size_t period = quota ? read_limit(group, files->period, files->period_index) : 0;
    if (period)
        machine->processors = gc_min(machine->processors, (quota + period - 1) / period);
}

// A limit may be on any ancestor; and inside a container, the top is the container's own group.
static void apply_ancestors(struct machine *machine, const struct hierarchy *files,
                            const char *root, const char *path) {
    char group[PATH_MAX];
    size_t top = strlen(root) + strlen("/sys/fs/cgroup/") + strlen(files->controller);
    snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s%s/", root, files->controller,
             strcmp(path, "/") != 0 ? path : "");
    for (char *slash = strrchr(group, '/'); slash >= group + top; slash = strrchr(group, '/')) {
        *slash = '\0';
        apply_group(machine, files, group);
    }
}

void machine_apply_limits(struct machine *machine, const char *root) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return;
    // Each line is ID:CONTROLLER,...:PATH.
    while (fgets(line, sizeof line, groups)) {
        char *path = line;
        path[strcspn(path, "\n")] = '\0';
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        while (path && controllers) {
            const char *controller = strsep(&controllers, ",");
            for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++)
                if (!strcmp(controller, hierarchies[i].controller))
                    apply_ancestors(machine, &hierarchies[i], root, path);
        }
    }
    fclose(groups);
}
