// Starts the VM through JNI, with all three hooks and the options that it is given; the option
// "lenient" sets ignoreUnrecognized. It runs Subject, and says what the VM does after its end.
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static jint on_print(FILE *file, const char *format, va_list arguments) {
    fputs("hooked: ", file);
    return vfprintf(file, format, arguments);
}

static void on_exit_call(jint status) {
    printf("exit hook: %d\n", status);
}

static void on_abort(void) {
    _exit(77);
}

static void run_subject(JNIEnv *env, jclass class, const char *task) {
    jobjectArray words = (*env)->NewObjectArray(env, 1, (*env)->FindClass(env, "java/lang/String"),
                                                (*env)->NewStringUTF(env, task));
    jmethodID main = (*env)->GetStaticMethodID(env, class, "main", "([Ljava/lang/String;)V");
    (*env)->CallStaticVoidMethod(env, class, main, words);
}

// Usage: embedder [OPTION...] TASK
int main(int argc, char **argv) {
    char class_path[4096];
    snprintf(class_path, sizeof class_path, "-Djava.class.path=%s", getenv("CLASSPATH"));
    JavaVMOption options[16] = {
        {"vfprintf", on_print}, {"exit", on_exit_call}, {"abort", on_abort}, {class_path, NULL}};
    JavaVMInitArgs arguments = {.version = JNI_VERSION_10, .nOptions = 4, .options = options};
    for (int index = 1; index < argc - 1; index++) {
        if (strcmp(argv[index], "lenient") == 0)
            arguments.ignoreUnrecognized = JNI_TRUE;
        else
            options[arguments.nOptions++].optionString = argv[index];
    }
    JavaVM *vm;
    JNIEnv *env;
    if (JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_OK ||
        JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_EEXIST)
        return 1;
    run_subject(env, (*env)->FindClass(env, "Subject"), argv[argc - 1]);
    jint destroyed = (*vm)->DestroyJavaVM(vm), count;
    // A daemon that ran on would see this descriptor, and halt.
    if (dup2(STDOUT_FILENO, 99) < 0 || JNI_GetCreatedJavaVMs(&vm, 1, &count) != JNI_OK)
        return 1;
    usleep(200000);
    printf("destroyed: %d, VMs: %d, GetEnv: %d\n", destroyed, count,
           (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10));
    return 0;
}
