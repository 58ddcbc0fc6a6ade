#include "run/process.h"

#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LINE = 1 << 20, KEPT_OUTPUT = 1 << 20, TRACE_FD = 3 };

// The leader of the workload's process group. It waits for gclab's end of a pipe to close, which
// the kernel sees to however gclab ends, and then kills the group.
struct guard {
    pid_t pid;
    int lifeline;
};

struct child {
    const struct process_request *request;
    pid_t pid;
    int output, errors;
    GString *line;
};

static volatile sig_atomic_t continued;

static void note_continued(G_GNUC_UNUSED int signal_number) {
    continued = true;
}

static int64_t now_ns(void) {
    return g_get_monotonic_time() * 1000;
}

static int64_t nanoseconds(struct timeval time) {
    return time.tv_sec * 1000000000 + time.tv_usec * 1000;
}

static bool guard_start(struct guard *guard, GError **error) {
    int ends[2];
    guard->pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (guard->pid < 0)
        return error_set(error, "cannot start a process: %s", g_strerror(errno));
    if (guard->pid == 0) {
        setpgid(0, 0);
        dup2(ends[0], STDIN_FILENO);
        closefrom(STDIN_FILENO + 1);
        char nothing;
        while (read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR) {
        }
        kill(-getpid(), SIGKILL);
        _exit(0);
    }
    setpgid(guard->pid, guard->pid);
    close(ends[0]);
    guard->lifeline = ends[1];
    return true;
}

static void guard_end(const struct guard *guard) {
    kill(-guard->pid, SIGKILL);
    close(guard->lifeline);
    waitpid(guard->pid, NULL, 0);
}

static void join_group(void *guard) {
    setpgid(0, ((struct guard *)guard)->pid);
}

static bool start(struct child *child, struct guard *guard, GError **error) {
    const struct process_request *request = child->request;
    return g_spawn_async_with_pipes_and_fds(
        request->directory, (const char **)request->argv, (const char **)request->environment,
        G_SPAWN_DO_NOT_REAP_CHILD, join_group, guard, -1, -1, -1, &request->trace_fd,
        (int[]){TRACE_FD}, 1, &child->pid, NULL, &child->output, &child->errors, error);
}

static void end_line(struct child *child) {
    child->request->on_error_line(child->line->str, child->request->context);
    g_string_truncate(child->line, 0);
}

static void take_output(const struct process_request *request, const char *bytes, ssize_t count) {
    g_checksum_update(request->output, (const guchar *)bytes, count);
    for (ssize_t i = 0; i < count && request->output_start->len < KEPT_OUTPUT; i++)
        g_string_append_c(request->output_start, bytes[i] ? bytes[i] : '?');
}

// Returns false at the end of what there is to read.
static bool read_some(struct child *child, int stream) {
    char buffer[1 << 16];
    ssize_t count = read(stream, buffer, sizeof buffer);
    if (stream == child->output && count > 0)
        take_output(child->request, buffer, count);
    for (ssize_t i = 0; stream == child->errors && i < count; i++) {
        if (buffer[i] == '\n')
            end_line(child);
        else if (child->line->len < LONGEST_LINE)
            g_string_append_c(child->line, buffer[i]);
    }
    return count > 0;
}

// Returns false if the deadline comes before the process ends.
static bool follow(struct child *child, int ended, int64_t deadline_ns) {
    struct pollfd watched[] = {
        {child->output, POLLIN, 0}, {child->errors, POLLIN, 0}, {ended, POLLIN, 0}};
    for (int64_t left = deadline_ns - now_ns(); left > 0; left = deadline_ns - now_ns()) {
        if (poll(watched, G_N_ELEMENTS(watched), (int)MIN(left / 1000000 + 1, G_MAXINT)) <= 0)
            continue;
        if (watched[2].revents)
            return true;
        for (int i = 0; i < 2; i++)
            if (watched[i].revents && !read_some(child, watched[i].fd))
                watched[i].fd = -1;
    }
    return false;
}

// Does not wait, since a daemon that has left the group could hold the pipe open for ever.
static void drain(struct child *child, int stream) {
    fcntl(stream, F_SETFL, O_NONBLOCK);
    while (read_some(child, stream)) {
    }
    close(stream);
}

static bool measure(struct child *child, struct process_result *result, GError **error) {
    int ended = (int)syscall(SYS_pidfd_open, child->pid, 0);
    if (ended < 0 && errno == ENOSYS)
        return error_set(error, "experiments need Linux 5.3 or later, for pidfd_open");
    if (ended < 0)
        return error_set(error, "cannot watch a process: %s", g_strerror(errno));
    int64_t limit_ns = (int64_t)MIN(child->request->timeout_seconds * 1e9, 1e18);
    result->timed_out = !follow(child, ended, result->start_ns + limit_ns);
    result->wall_ns = now_ns() - result->start_ns;
    close(ended);
    if (result->timed_out)
        kill(child->pid, SIGKILL);
    struct rusage usage;
    wait4(child->pid, &result->wait_status, 0, &usage);
    result->cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    result->peak_rss_bytes = usage.ru_maxrss * 1024;
    result->page_faults = usage.ru_minflt + usage.ru_majflt;
    result->suspended = continued;
    return true;
}

bool process_run(const struct process_request *request, struct process_result *result,
                 GError **error) {
    signal(SIGCHLD, SIG_DFL);
    signal(SIGCONT, note_continued);
    continued = false;
    struct guard guard = {0};
    if (!guard_start(&guard, error))
        return false;
    g_autoptr(GString) line = g_string_new(NULL);
    struct child child = {.request = request, .line = line};
    *result = (struct process_result){.start_ns = now_ns()};
    bool measured = start(&child, &guard, error) && measure(&child, result, error);
    guard_end(&guard);
    if (measured) {
        drain(&child, child.output);
        drain(&child, child.errors);
        end_line(&child);
    }
    return measured;
}
