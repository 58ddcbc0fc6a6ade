// Finding the JDK whose class library the VM runs on. The launcher has a copy of this code.
#ifndef VM_JDK_HOME_H
#define VM_JDK_HOME_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct jdk_home {
    char path[PATH_MAX], version[64];
};

// That is `given`, if not null; else GCLAB_JDK; else JAVA_HOME if it is a 17; else the build's.
bool jdk_find_home(const char *given, struct jdk_home *home, char *problem, size_t problem_size);

#endif
