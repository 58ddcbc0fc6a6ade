// Runs the real gclab in a scratch folder that is the test's working directory. The folder has
// three files that pass for collector plug-ins, a.so, b.so and c.so, and ./mock, a stand-in
// workload.
#ifndef BENCH_TESTS_SANDBOX_H
#define BENCH_TESTS_SANDBOX_H

#include "store/store.h"

#include <criterion/criterion.h>
#include <string.h>

void sandbox_enter(void);
void sandbox_leave(void);

// What the last command printed, on both streams.
extern char *sandbox_output;

// Runs a shell command, with gclab on the PATH and $FIXTURES set, and returns its exit status.
int sandbox_run(const char *command);
void sandbox_write(const char *path, const char *text);
char *sandbox_read(const char *path);
// Writes s.ini: collectors a.so and b.so, and one workload, `w`, that needs 20 MB.
void sandbox_write_suite(const char *settings, const char *script);
struct store_experiment *sandbox_load(const char *directory);

// Expects "<VALUE>" in a CSV file's column, in a row that matches a pattern.
void sandbox_expect_cell(const char *file, const char *row, const char *column, const char *value);

#define sandbox_expect(command, status, text)                                                      \
    do {                                                                                           \
        int actual = sandbox_run(command);                                                         \
        cr_assert(actual == (status) && strstr(sandbox_output, text),                              \
                  "`%s` should end with %d and say \"%s\", but ended with %d and said:\n%s",       \
                  command, status, text, actual, sandbox_output);                                  \
    } while (0)

#endif
