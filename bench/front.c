// The gclab command. It only picks the program that does the work, so that `gclab java` does not
// wait for the harness's thirty libraries to load.
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The process is replaced, so that the VM keeps this pid for signals and for the JDK's tools.
int main(int argc, char **argv) {
    char self[PATH_MAX], *path;
    bool is_java = argc > 1 && strcmp(argv[1], "java") == 0;
    if (!realpath("/proc/self/exe", self) ||
        asprintf(&path, "%s/libexec/%s", dirname(dirname(self)),
                 is_java ? "gclab/java" : "gclab-harness") < 0) {
        perror("gclab: /proc/self/exe");
        return EXIT_FAILURE;
    }
    if (is_java)
        *++argv = path;
    execv(path, argv);
    fprintf(stderr, "gclab: cannot start %s: %s\n", path, strerror(errno));
    free(path);
    return EXIT_FAILURE;
}
