#include "run.h"

#include <sys/wait.h>
#include <unistd.h>

void enter_folder(void) {
    g_autofree char *folder = g_dir_make_tmp("gclab-XXXXXX", NULL);
    g_autofree char *java = g_strconcat(g_getenv("BUILD"), "/libexec/gclab/java", NULL);
    g_autofree char *classes =
        g_strconcat(g_getenv("BUILD"), "/tests/process:", g_getenv("HEAP_READER"), NULL);
    cr_assert(folder && chdir(folder) == 0);
    g_setenv("JAVA", java, true);
    g_setenv("CLASSPATH", classes, true);
    g_setenv("FOLDER", folder, true);
}

void leave_folder(void) {
    CHECK("rm -r \"$FOLDER\"", 0, "");
}

void check_command(const char *command, int status, const char *const patterns[]) {
    g_autofree char *script = g_strconcat("exec 2>&1; ulimit -c 0; ", command, NULL);
    g_autofree char *output = NULL;
    int result;
    cr_assert(g_spawn_sync(NULL, (char *[]){"timeout", "-sKILL", "120", "sh", "-c", script, NULL},
                           NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &result, NULL));
    int actual = WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result);
    cr_expect_eq(actual, status, "%s: status %d\n%.3000s", command, actual, output);
    for (; *patterns; patterns++)
        cr_expect(g_regex_match_simple(*patterns, output, G_REGEX_MULTILINE, 0),
                  "%s: no match of %s in\n%.3000s", command, *patterns, output);
}
