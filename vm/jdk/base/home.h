// Finding the JDK whose class library the VM runs on. The launcher has a copy of this code.
#ifndef VM_JDK_BASE_HOME_H
#define VM_JDK_BASE_HOME_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "jdk/base/release.h"

struct jdk_home {
    char path[PATH_MAX], version[64];
    const struct jdk_release *release;
    // The version of the JDK in JAVA_HOME, if the VM does not run on it and so took the build's.
    char passed_over[64];
};

// That is `given`, if not null; else GCLAB_JDK; else JAVA_HOME if the VM runs on it; else the
// build's.
bool jdk_find_home(const char *given, struct jdk_home *home, char *problem, size_t problem_size);

#endif
