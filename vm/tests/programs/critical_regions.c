// The JNI library of CriticalRegions.java.
#include <jni.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

JNIEXPORT void Java_CriticalRegions_incrementAround(JNIEnv *env, jclass class, jintArray array,
                                                    jobject action);
JNIEXPORT void Java_CriticalRegions_hold(JNIEnv *env, jclass class, jintArray array);
JNIEXPORT jboolean Java_CriticalRegions_isHeld(JNIEnv *env, jclass class);
JNIEXPORT void Java_CriticalRegions_release(JNIEnv *env, jclass class);

static atomic_bool is_held;

void Java_CriticalRegions_incrementAround(JNIEnv *env, jclass class, jintArray array,
                                          jobject action) {
    (void)class;
    jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, action), "run", "()V");
    jsize length = (*env)->GetArrayLength(env, array);
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    for (jsize i = 0; i < length; i++) {
        if (i == length / 2)
            (*env)->CallVoidMethod(env, action, run);
        elements[i]++;
    }
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
}

void Java_CriticalRegions_hold(JNIEnv *env, jclass class, jintArray array) {
    (void)class;
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    elements[0] = 1;
    is_held = true;
    while (is_held)
        usleep(1000);
    elements[1] = 2;
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
}

jboolean Java_CriticalRegions_isHeld(JNIEnv *env, jclass class) {
    (void)env, (void)class;
    return is_held;
}

void Java_CriticalRegions_release(JNIEnv *env, jclass class) {
    (void)env, (void)class;
    is_held = false;
}
