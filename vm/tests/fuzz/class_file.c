// Gives each input to a running VM as a class file. What it accepts is verified, translated and
// reflected on, but not run; its loader is then left to be unloaded.
#include <stdlib.h>

#include "interpreter/code.h"
#include "jni/transition.h"

JNIEXPORT int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static JNIEnv *start_vm(void) {
    JavaVMOption options[] = {{.optionString = "-Xmx64m"},
                              {.optionString = "-Xrs"},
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

static void link_and_translate(JNIEnv *env, jclass mirror) {
    JNI_ENTER(env);
    struct vm_class *class = jni_class(thread, mirror);
    if (vm_link_class(thread, class))
        for (unsigned i = 0; i < class->method_count; i++)
            if (class->methods[i].bytecode.bytes)
                code_of(&class->methods[i]);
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
        link_and_translate(env, mirror);
        reflect_on(env, mirror);
    }
    (*env)->ExceptionClear(env);
    (*env)->PopLocalFrame(env, NULL);
    return 0;
}
