#include "command.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <sys/wait.h>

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
    // Kept until the test's process ends.
    static GSList *texts;
    texts = g_slist_prepend(texts, g_strconcat(out, err, NULL));
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, texts->data};
}

void command_expect(struct outcome outcome, const char *pattern) {
    cr_assert(g_regex_match_simple(pattern, outcome.text, G_REGEX_MULTILINE, 0),
              "nothing matches '%s' in:\n%s", pattern, outcome.text);
}
