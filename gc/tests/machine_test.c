// The limits of control groups, from a made-up /proc and /sys.
#include <criterion/criterion.h>
#include <glib.h>

#include "command.h"
#include "core/machine.h"

#define GIGABYTE ((size_t)1 << 30)

// Takes pairs of a path and its contents, on a machine with 64 GiB and 16 processors.
static struct machine limited_by(const char *const files[]) {
    g_autofree char *root = g_dir_make_tmp("gclab-XXXXXX", NULL);
    for (; *files; files += 2) {
        g_autofree char *path = g_build_filename(root, files[0], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        cr_assert(g_mkdir_with_parents(folder, 0700) == 0 &&
                  g_file_set_contents(path, files[1], -1, NULL));
    }
    struct machine machine = {64 * GIGABYTE, 16};
    machine_apply_limits(&machine, root);
    g_autofree char *quoted = g_shell_quote(root);
    command_run("rm -r %s", quoted);
    return machine;
}

#define LIMITED_BY(...) limited_by((const char *const[]){__VA_ARGS__, NULL})

Test(machine, in_a_container_of_version_2) {
    struct machine machine = LIMITED_BY("proc/self/cgroup", "0::/\n", "sys/fs/cgroup/memory.max",
                                        "2147483648\n", "sys/fs/cgroup/cpu.max", "150000 100000\n");
    cr_assert(machine.memory == 2 * GIGABYTE && machine.processors == 2);
}

Test(machine, under_an_ancestor_with_a_limit) {
    struct machine machine =
        LIMITED_BY("proc/self/cgroup", "0::/job/step\n", "sys/fs/cgroup/job/step/memory.max",
                   "max\n", "sys/fs/cgroup/job/step/cpu.max", "max 100000\n",
                   "sys/fs/cgroup/job/memory.max", "1073741824\n");
    cr_assert(machine.memory == GIGABYTE && machine.processors == 16);
}

Test(machine, in_a_container_of_version_1) {
    struct machine machine =
        LIMITED_BY("proc/self/cgroup", "5:memory:/box/1\n4:cpu,cpuacct:/box/1\n3:cpuset:/box/1\n",
                   "sys/fs/cgroup/memory/memory.limit_in_bytes", "4294967296\n",
                   "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n",
                   "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    cr_assert(machine.memory == 4 * GIGABYTE && machine.processors == 3);
}

Test(machine, without_limits) {
    struct machine machine = LIMITED_BY(
        "proc/self/cgroup", "5:memory:/\n4:cpu:/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes",
        "9223372036854771712\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    cr_assert(machine.memory == 64 * GIGABYTE && machine.processors == 16);
}
