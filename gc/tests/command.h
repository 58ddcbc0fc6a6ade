// Runs the built programs, for the tests that see them as a user does.
#ifndef GCLAB_TESTS_COMMAND_H
#define GCLAB_TESTS_COMMAND_H

struct outcome {
    int status;
    // Standard output, then standard error.
    char *text;
};

// The line is split into words as a shell would. Each '@' in it stands for the build folder.
struct outcome command_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Calls the function in a child process, and collects its standard error. The status is -1 if a
// signal ended it.
struct outcome command_fork(void (*run)(void *context), void *context);

// Fails the test unless the text matches the regular expression.
void command_expect(struct outcome outcome, const char *pattern);

#endif
