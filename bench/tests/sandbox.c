#include "tests/sandbox.h"

#include "support/paths.h"

#include <sys/wait.h>
#include <unistd.h>

char *sandbox_output;
static char *folder;
static GPtrArray *texts, *experiments;

void sandbox_enter(void) {
    g_autofree char *fixtures = g_canonicalize_filename("bench/tests/fixtures", NULL);
    g_autofree char *path = g_strdup_printf("%s/bin:%s", paths_prefix(), g_getenv("PATH"));
    folder = g_dir_make_tmp("gclab-test-XXXXXX", NULL);
    texts = g_ptr_array_new_with_free_func(g_free);
    experiments = g_ptr_array_new_with_free_func((GDestroyNotify)store_free);
    g_setenv("FIXTURES", fixtures, true);
    g_setenv("PATH", path, true);
    g_setenv("XDG_CACHE_HOME", folder, true);
    cr_assert_eq(chdir(folder), 0);
    sandbox_expect("touch a.so b.so c.so calls && cp \"$FIXTURES/mock-workload.sh\" mock", 0, "");
}

void sandbox_leave(void) {
    g_setenv("SANDBOX", folder, true);
    sandbox_run("rm -rf \"$SANDBOX\"");
    g_ptr_array_unref(texts);
    g_ptr_array_unref(experiments);
    g_free(folder);
}

int sandbox_run(const char *command) {
    g_autofree char *script = g_strconcat("exec 2>&1; ", command, NULL);
    int status;
    cr_assert(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", script, NULL}, NULL, G_SPAWN_DEFAULT,
                           NULL, NULL, &sandbox_output, NULL, &status, NULL));
    g_ptr_array_add(texts, sandbox_output);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void sandbox_write(const char *path, const char *text) {
    cr_assert(g_file_set_contents(path, text, -1, NULL));
}

char *sandbox_read(const char *path) {
    char *text;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "%s is missing", path);
    g_ptr_array_add(texts, text);
    return text;
}

void sandbox_write_suite(const char *settings, const char *script) {
    g_autofree char *text = g_strdup_printf(
        "[suite]\ngc = a.so, b.so\n%s\n[workload w]\nnative = ./mock 20 '. ./script'\n", settings);
    sandbox_write("s.ini", text);
    sandbox_write("script", script);
}

struct store_experiment *sandbox_load(const char *directory) {
    g_autoptr(GError) error = NULL;
    struct store_experiment *experiment = store_load(directory, &error);
    cr_assert(experiment, "%s", error->message);
    g_ptr_array_add(experiments, experiment);
    return experiment;
}

void sandbox_expect_cell(const char *file, const char *row, const char *column, const char *value) {
    g_autofree char *command =
        g_strdup_printf("awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } /%s/ { print "
                        "\"<\" $at[\"%s\"] \">\" }' %s",
                        row, column, file);
    sandbox_expect(command, 0, value);
}
