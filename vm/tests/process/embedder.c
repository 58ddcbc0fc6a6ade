// Starts the VM through JNI, with the one option that it is given, and prints 255 in hexadecimal.
#include <jni.h>
#include <stdio.h>

int main(int argc, char **argv) {
    JavaVMOption option = {.optionString = argv[argc - 1]};
    JavaVMInitArgs arguments = {.version = JNI_VERSION_10, .nOptions = 1, .options = &option};
    JavaVM *vm;
    JNIEnv *env;
    if (JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_OK ||
        JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_EEXIST)
        return 1;
    jclass class = (*env)->FindClass(env, "java/lang/Integer");
    jmethodID method =
        (*env)->GetStaticMethodID(env, class, "toHexString", "(I)Ljava/lang/String;");
    jstring text = (*env)->CallStaticObjectMethod(env, class, method, 255);
    const char *characters = (*env)->GetStringUTFChars(env, text, NULL);
    puts(characters);
    (*env)->ReleaseStringUTFChars(env, text, characters);
    return (*vm)->DestroyJavaVM(vm);
}
