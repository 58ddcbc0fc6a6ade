#include "jdk/base/home.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_version(const char *folder, const char *below, struct jdk_home *home) {
    char line[2 * PATH_MAX];
    snprintf(home->path, sizeof home->path, "%s%s", folder, below);
    snprintf(line, sizeof line, "%s/release", home->path);
    *home->version = '\0';
    FILE *release = fopen(line, "re");
    while (release && fgets(line, sizeof line, release))
        sscanf(line, "JAVA_VERSION=\"%63[^\"]", home->version);
    return release && fclose(release) == 0;
}

// A conda environment keeps its JDK in lib/jvm.
static bool is_usable(const char *folder, struct jdk_home *home) {
    if (!read_version(folder, "", home) && !read_version(folder, "/lib/jvm", home))
        return false;
    home->release = jdk_find_release(strtol(home->version, NULL, 10));
    return home->release;
}

bool jdk_find_home(const char *given, struct jdk_home *home, char *problem, size_t problem_size) {
    const char *folder = given ?: getenv("GCLAB_JDK"), *usual = getenv("JAVA_HOME");
    *home = (struct jdk_home){0};
    if (!folder || !*folder) {
        if (usual && is_usable(usual, home))
            return true;
        memcpy(home->passed_over, home->version, sizeof home->passed_over);
        folder = BUILD_JDK;
    }
    if (is_usable(folder, home))
        return true;
    snprintf(problem, problem_size,
             "the VM runs on the class library of JDK " JDK_RELEASE_NAMES ", but %s is %s%s.\n"
             "Install one of those, such as the package openjdk-21-jdk-headless, and set %s to "
             "its home.",
             folder, *home->version ? "JDK " : "not a JDK", home->version,
             given ? "java.home" : "GCLAB_JDK");
    return false;
}
