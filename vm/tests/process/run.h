// Running commands from a test. $BUILD, $JDK and its $RELEASE are set, and so are $JAVA and
// $CLASSPATH.
#ifndef VM_TESTS_PROCESS_RUN_H
#define VM_TESTS_PROCESS_RUN_H

#include <criterion/criterion.h>
#include <glib.h>

// Each test runs in a temporary folder of its own.
void enter_folder(void);
void leave_folder(void);

// Runs a shell command. It must end with `status`, and print, on either stream, a match of each of
// the regular expressions.
void check_command(const char *command, int status, const char *const patterns[]);
#define CHECK(command, status, ...)                                                                \
    check_command(command, status, (const char *[]){__VA_ARGS__, NULL})

#define TOOL(name) "\"$JDK/bin/" name "\" -J-XX:TieredStopAtLevel=1 "
#define READ_DUMP "\"$JDK/bin/java\" -XX:TieredStopAtLevel=1 ReadDump "
#define AWAIT(condition) "until " condition "; do sleep 0.1; done; "

#endif
