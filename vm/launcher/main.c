// `gclab java`: the JDK's own launcher, told to load our libjvm.so. It knows the syntax of -jar,
// -cp, class-path wildcards and @files, so we need not.
#include <dlfcn.h>
#include <jni.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jdk/base/home.h"

// Read by jemalloc. Class metadata and code in a few huge pages spare most of start-up's faults.
__attribute__((visibility("default"))) const char *malloc_conf = "thp:always,narenas:1";

// The JDK ships no header for libjli.
struct argument_list {
    char **elements;
    size_t size, capacity;
};

static struct {
    void (*InitArgProcessing)(jboolean has_java_arguments, jboolean disable_files);
    jboolean (*AddArgsFromEnvVar)(struct argument_list *list, const char *variable);
    struct argument_list *(*PreprocessArg)(const char *argument, jboolean expand_source_option);
    int (*GetAppArgIndex)(void);
    struct argument_list *(*List_new)(size_t capacity);
    void (*List_add)(struct argument_list *list, char *element);
    int (*Launch)(int argc, char **argv, int java_argc, const char **java_argv, int class_count,
                  const char **classes, const char *full_version, const char *dot_version,
                  const char *program_name, const char *launcher_name, jboolean has_java_arguments,
                  jboolean expand_wildcards, jboolean is_javaw, jint ergonomics);
} jli;

static void *require(void *found) {
    if (found)
        return found;
    fprintf(stderr, "gclab: cannot use the JDK's launcher: %s\n", dlerror());
    exit(EXIT_FAILURE);
}

static void load_jli(const char *home) {
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/lib/libjli.so", home);
    void *library = require(dlopen(path, RTLD_LAZY | RTLD_GLOBAL));
#define BIND(name) jli.name = require(dlsym(library, "JLI_" #name))
    BIND(InitArgProcessing);
    BIND(AddArgsFromEnvVar);
    BIND(PreprocessArg);
    BIND(GetAppArgIndex);
    BIND(List_new);
    BIND(List_add);
    BIND(Launch);
}

static void add_argument(struct argument_list *list, char *argument) {
    struct argument_list *expansion = jli.PreprocessArg(argument, JNI_TRUE);
    if (!expansion)
        jli.List_add(list, strdup(argument));
    for (size_t index = 0; expansion && index < expansion->size; index++)
        jli.List_add(list, expansion->elements[index]);
}

// The launcher obeys the last option that names a VM, so -server would quietly start HotSpot.
static void overrule_other_vms(struct argument_list *list, char *our_vm) {
    int main_class = jli.GetAppArgIndex();
    for (size_t index = 1; index < (main_class > 0 ? (size_t)main_class : list->size); index++)
        if (!strcmp(list->elements[index], "-server") || !strcmp(list->elements[index], "-client"))
            list->elements[index] = our_vm;
}

static const char usage[] =
    "Usage: gclab java [OPTIONS] (CLASS | -jar FILE | -m MODULE/CLASS | FILE.java) [ARGUMENTS]\n\n"
    "Runs a Java program as `java` does, on a collector of your choice.\n\n"
    "  -Xgc:NAME        one of `gclab collectors` (default: generational), or FILE.so\n"
    "  -Xmx64m -Xms64m  the largest and the first size of the heap\n"
    "  -Xlog:gc         logs each pause; -Xlog:gc:file=FILE logs to a file\n"
    "  -XX:+VerifyHeap  checks the heap at each pause\n"
    "  -cp PATH         where the classes are\n\n"
    "Other options have HotSpot's spelling. `gclab java -help` lists the launcher's; the manual\n"
    "has those of the VM (java.md) and of the collectors (options.md).\n";

int main(int argc, char **argv) {
    if (argc == 1 || strcmp(argv[1], "--help") == 0) {
        fputs(usage, argc == 1 ? stderr : stdout);
        return argc == 1;
    }
    static struct jdk_home jdk;
    static char self[PATH_MAX], our_vm[PATH_MAX + 64];
    char problem[2 * PATH_MAX];
    if (!jdk_find_home(NULL, &jdk, problem, sizeof problem)) {
        fprintf(stderr, "gclab: %s\n", problem);
        return EXIT_FAILURE;
    }
    if (*jdk.passed_over)
        fprintf(stderr,
                "gclab: JAVA_HOME is JDK %s, but the VM runs on JDK " JDK_RELEASE_NAMES
                "; using JDK %s in %s\n",
                jdk.passed_over, jdk.version, jdk.path);
    load_jli(jdk.path);
    if (!realpath("/proc/self/exe", self)) {
        perror("gclab: /proc/self/exe");
        return EXIT_FAILURE;
    }
    snprintf(our_vm, sizeof our_vm, "-XXaltjvm=%s/../../lib/gclab/vm", dirname(self));

    static struct argument_list *list;
    jli.InitArgProcessing(JNI_FALSE, JNI_FALSE);
    list = jli.List_new(argc + 2);
    jli.List_add(list, argv[0]);
    add_argument(list, our_vm);
    jli.AddArgsFromEnvVar(list, "JDK_JAVA_OPTIONS");
    for (int index = 1; index < argc; index++)
        add_argument(list, argv[index]);
    overrule_other_vms(list, our_vm);
    jli.List_add(list, NULL);
    return jli.Launch((int)list->size - 1, list->elements, 0, NULL, 0, NULL, jdk.version, "0.0",
                      "gclab java", "gclab", JNI_FALSE, JNI_TRUE, JNI_FALSE, 0);
}
