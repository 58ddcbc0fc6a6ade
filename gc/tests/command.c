#include "command.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// The text is kept until the test's process ends.
static struct outcome outcome_of(int status, char *text) {
    static GSList *texts;
    texts = g_slist_prepend(texts, text);
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, text};
}

struct outcome command_run(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = g_string_new(text);
    g_autofree char *build = g_shell_quote(getenv("BUILD") ? getenv("BUILD") : "build");
    g_string_replace(line, "@", build, 0);

    g_autofree char *out = NULL, *err = NULL;
    int status;
    cr_assert(g_spawn_command_line_sync(line->str, &out, &err, &status, NULL), "cannot run %s",
              line->str);
    return outcome_of(status, g_strconcat(out, err, NULL));
}

struct outcome command_fork(void (*run)(void *context), void *context) {
    FILE *errors = tmpfile();
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        alarm(300);
        run(context);
        _exit(0);
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    char text[4096] = "";
    cr_assert_geq(pread(fileno(errors), text, sizeof text - 1, 0), 0);
    fclose(errors);
    return outcome_of(status, g_strdup(text));
}

void command_expect(struct outcome outcome, const char *pattern) {
    cr_assert(g_regex_match_simple(pattern, outcome.text, G_REGEX_MULTILINE, 0),
              "nothing matches '%s' in:\n%s", pattern, outcome.text);
}
