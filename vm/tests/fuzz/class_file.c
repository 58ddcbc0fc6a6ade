// Gives each input to a running VM as a class file. What it accepts is verified, translated,
// compiled and reflected on, but not run; its loader is then left to be unloaded.
#include <stdlib.h>

#include "interpreter/tiering.h"
#include "jni/transition.h"

enum { MANY_ROUNDS = 100 };

JNIEXPORT int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static JNIEnv *start_vm(void) {
    JavaVMOption options[] = {{.optionString = "-Xmx64m"},
                              {.optionString = "-Xrs"},
                              {.optionString = "-Xcomp"},
                              {.optionString = "-XX:+VerifyGraphEdges"},
                              {.optionString = "-XX:CompileCommand=exclude,java.*"},
                              {.optionString = "-XX:CompileCommand=exclude,jdk.*"},
                              {.optionString = "-XX:CompileCommand=exclude,sun.*"},
                              {.optionString = "-Djava.home=" BUILD_JDK}};
    JavaVMInitArgs arguments = {.version = JNI_VERSION_10,
                                .nOptions = sizeof options / sizeof *options,
                                .options = options};
    JavaVM *vm;
    JNIEnv *env;
    if (JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_OK)
        abort();
    return env;
}

// Does what the interpreter would at the method's start, and after many rounds of each loop.
static void compile(struct vm_thread *thread, const struct vm_code *code) {
    for (uint32_t cell = 0; cell < code->cell_count; cell++) {
        const struct cell *counter = &code->cells[cell];
        const bool is_counter = cell == 0 || code->sites[cell].opcode == IR_LABEL;
        for (unsigned round = 0; is_counter && round < MANY_ROUNDS && !counter->compiled; round++)
            tiering_report(thread, &(struct vm_frame){.pc = counter, .code = code});
    }
}

static void link_and_compile(JNIEnv *env, jclass mirror) {
    JNI_ENTER(env);
    struct vm_class *class = jni_class(thread, mirror);
    if (vm_link_class(thread, class))
        for (unsigned i = 0; i < class->method_count; i++)
            if (class->methods[i].bytecode.bytes)
                compile(thread, code_of(&class->methods[i]));
}

static void reflect_on(JNIEnv *env, jclass mirror) {
    static const char *const questions[][2] = {
        {"getDeclaredFields", "()[Ljava/lang/reflect/Field;"},
        {"getDeclaredMethods", "()[Ljava/lang/reflect/Method;"},
        {"getRecordComponents", "()[Ljava/lang/reflect/RecordComponent;"},
        {"getDeclaredAnnotations", "()[Ljava/lang/annotation/Annotation;"},
        {"getDeclaredClasses", "()[Ljava/lang/Class;"},
        {"getNestMembers", "()[Ljava/lang/Class;"},
        {"getCanonicalName", "()Ljava/lang/String;"},
    };
    jclass class = (*env)->GetObjectClass(env, mirror);
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++) {
        (*env)->ExceptionClear(env);
        (*env)->CallObjectMethod(env, mirror,
                                 (*env)->GetMethodID(env, class, questions[i][0], questions[i][1]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static JNIEnv *env;
    if (!env)
        env = start_vm();
    (*env)->PushLocalFrame(env, 32);
    jclass class = (*env)->FindClass(env, "java/security/SecureClassLoader");
    jobject loader =
        (*env)->NewObject(env, class, (*env)->GetMethodID(env, class, "<init>", "()V"));
    jclass mirror = (*env)->DefineClass(env, NULL, loader, (const jbyte *)bytes, (jsize)length);
    if (mirror) {
        link_and_compile(env, mirror);
        reflect_on(env, mirror);
    }
    (*env)->ExceptionClear(env);
    (*env)->PopLocalFrame(env, NULL);
    return 0;
}
