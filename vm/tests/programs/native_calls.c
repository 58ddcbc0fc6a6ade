// The JNI library of NativeCalls.java.
#include <ctype.h>
#include <jni.h>
#include <pthread.h>

#define NATIVE(result, name, ...)                                                                  \
    JNIEXPORT result Java_NativeCalls_##name(JNIEnv *env, __VA_ARGS__);                            \
    result Java_NativeCalls_##name(JNIEnv *env __attribute__((unused)), __VA_ARGS__)
#define CLASS jclass class __attribute__((unused))

static JavaVM *vm;
static jobject strong_reference, weak_reference;

static void collect(JNIEnv *env, jclass class) {
    (*env)->CallStaticVoidMethod(env, class,
                                 (*env)->GetStaticMethodID(env, class, "collect", "()V"));
}

static void run(JNIEnv *env, jobject action) {
    jclass runnable = (*env)->FindClass(env, "java/lang/Runnable");
    (*env)->CallVoidMethod(env, action, (*env)->GetMethodID(env, runnable, "run", "()V"));
}

static jint registered(JNIEnv *env, CLASS) {
    return (*env)->GetVersion(env);
}

JNIEXPORT jint JNI_OnLoad(JavaVM *loading_vm, void *reserved __attribute__((unused))) {
    vm = loading_vm;
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    JNINativeMethod method = {"registered", "()I", registered};
    (*env)->RegisterNatives(env, (*env)->FindClass(env, "NativeCalls"), &method, 1);
    return JNI_VERSION_1_8;
}

// More arguments of both kinds than there are registers.
NATIVE(jdouble, spill, CLASS, jbyte a, jdouble b, jlong c, jfloat d, jchar e, jshort f, jboolean g,
       jobject h, jint i, jint j, jdouble k, jdouble l, jdouble m, jdouble n, jdouble o, jdouble p,
       jfloat q) {
    double arguments[] = {a, b, (double)c, d, e, f, g, h != NULL, i, j, k, l, m, n, o, p, q};
    double sum = 0;
    for (unsigned place = 0; place < sizeof arguments / sizeof *arguments; place++)
        sum += arguments[place] * (place + 1);
    return sum;
}

#define SIXTEEN                                                                                    \
    jlong a, jlong b, jlong c, jlong d, jlong e, jlong f, jlong g, jlong h, jlong i, jlong j,      \
        jlong k, jlong l, jlong m, jlong n, jlong o, jintArray p

NATIVE(jlong, sixteen, jobject self __attribute__((unused)), SIXTEEN) {
    const jlong digits[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o};
    jlong number = (*env)->GetArrayLength(env, p);
    for (unsigned place = 0; place < sizeof digits / sizeof *digits; place++)
        number = 7 * number + digits[place];
    return number;
}

NATIVE(jlong, seventeen, CLASS, SIXTEEN, jfloat q, jbyte r) {
    return Java_NativeCalls_sixteen(env, class, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) *
               (jlong)q +
           r;
}

NATIVE(jbyte, narrow__I, CLASS, jint value) {
    return (jbyte)value;
}

NATIVE(jint, narrow__Ljava_lang_String_2, CLASS, jstring text) {
    return (*env)->GetStringUTFLength(env, text);
}

// Deleting the older pair after making the newer one leaves holes, which must be reused.
NATIVE(jboolean, recycleLocals, CLASS, jobject object, jint rounds) {
    jobject first = NULL, second = NULL;
    for (jint i = 0; i < rounds; i++) {
        jobject next_first = (*env)->NewLocalRef(env, object);
        jobject next_second = (*env)->NewLocalRef(env, object);
        (*env)->DeleteLocalRef(env, first);
        (*env)->DeleteLocalRef(env, second);
        first = next_first, second = next_second;
    }
    return first != second && (*env)->IsSameObject(env, first, object);
}

NATIVE(jobjectArray, throughLocals, CLASS, jint count) {
    jobject locals[count];
    (*env)->PushLocalFrame(env, count + 2);
    for (jint i = 0; i < count; i++) {
        locals[i] = (*env)->NewIntArray(env, 1);
        (*env)->SetIntArrayRegion(env, locals[i], 0, 1, &i);
    }
    collect(env, class);
    jobjectArray all = (*env)->NewObjectArray(env, count, (*env)->FindClass(env, "[I"), NULL);
    for (jint i = 0; i < count; i++)
        (*env)->SetObjectArrayElement(env, all, i, locals[i]);
    return (*env)->PopLocalFrame(env, all);
}

NATIVE(void, remember, CLASS, jobject strong, jobject weak) {
    strong_reference = (*env)->NewGlobalRef(env, strong);
    weak_reference = (*env)->NewWeakGlobalRef(env, weak);
}

NATIVE(jobject, recall, CLASS, jboolean weak) {
    return (*env)->NewLocalRef(env, weak ? weak_reference : strong_reference);
}

NATIVE(void, forget, CLASS) {
    (*env)->DeleteGlobalRef(env, strong_reference);
}

NATIVE(void, scale, CLASS, jintArray array, jboolean critical) {
    jsize length = (*env)->GetArrayLength(env, array);
    jint *elements = critical ? (*env)->GetPrimitiveArrayCritical(env, array, NULL)
                              : (*env)->GetIntArrayElements(env, array, NULL);
    if (!critical)
        collect(env, class);
    for (jsize i = 0; i < length; i++)
        elements[i] *= 10;
    if (critical)
        (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
    else
        (*env)->ReleaseIntArrayElements(env, array, elements, 0);
}

NATIVE(jstring, shout, CLASS, jstring text) {
    const char *quiet = (*env)->GetStringUTFChars(env, text, NULL);
    char loud[16] = "";
    for (unsigned i = 0; quiet[i] && i < sizeof loud - 1; i++)
        loud[i] = (char)toupper(quiet[i]);
    (*env)->ReleaseStringUTFChars(env, text, quiet);
    return (*env)->NewStringUTF(env, loud);
}

NATIVE(jobject, build, CLASS, jobject value) {
    jmethodID constructor = (*env)->GetMethodID(env, class, "<init>", "(JF)V");
    jobject built = (*env)->NewObject(env, class, constructor, (jlong)1 << 20, 0.5);
    collect(env, class);
    jfieldID field = (*env)->GetFieldID(env, class, "field", "Ljava/lang/Object;");
    (*env)->SetObjectField(env, built, field, value);
    jfieldID shared = (*env)->GetStaticFieldID(env, class, "shared", "D");
    (*env)->SetStaticDoubleField(env, class, shared,
                                 2 * (*env)->GetStaticDoubleField(env, class, shared));
    return built;
}

NATIVE(jboolean, callBack, jobject self) {
    jclass class = (*env)->GetObjectClass(env, self);
    return (*env)->CallBooleanMethod(env, self,
                                     (*env)->GetMethodID(env, class, "holdsLock", "()Z"));
}

NATIVE(void, rethrow, CLASS, jobject action) {
    run(env, action);
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    collect(env, class);
    (*env)->ThrowNew(env, (*env)->GetObjectClass(env, thrown), "thrown again");
}

static void *run_attached(void *action) {
    JNIEnv *env;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_8, "attached", NULL};
    if ((*vm)->AttachCurrentThread(vm, (void **)&env, &arguments) == JNI_OK) {
        run(env, action);
        (*vm)->DetachCurrentThread(vm);
    }
    return NULL;
}

NATIVE(void, onAttachedThread, CLASS, jobject action) {
    jobject global = (*env)->NewGlobalRef(env, action);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_attached, global) == 0)
        pthread_join(thread, NULL);
    (*env)->DeleteGlobalRef(env, global);
}

NATIVE(jobject, wrap, CLASS) {
    static char bytes[] = {1, 2, 3};
    return (*env)->NewDirectByteBuffer(env, bytes, sizeof bytes);
}

NATIVE(jint, staticInt, CLASS, jclass holder, jstring name) {
    const char *text = (*env)->GetStringUTFChars(env, name, NULL);
    jfieldID field = (*env)->GetStaticFieldID(env, holder, text, "I");
    (*env)->ReleaseStringUTFChars(env, name, text);
    return (*env)->GetStaticIntField(env, holder, field);
}

NATIVE(jobject, staticWord, CLASS, jclass holder) {
    jfieldID field = (*env)->GetStaticFieldID(env, holder, "WORD", "Ljava/lang/String;");
    return (*env)->GetStaticObjectField(env, holder, field);
}

static void pass_list_twice(JNIEnv *env, jclass class, ...) {
    jmethodID echo = (*env)->GetStaticMethodID(env, class, "echo", "(ID)V");
    va_list list;
    va_start(list, class);
    for (int round = 0; round < 2; round++)
        (*env)->CallStaticVoidMethodV(env, class, echo, list);
    va_end(list);
}

NATIVE(void, echoTwice, CLASS) {
    pass_list_twice(env, class, 1, 1.5, 2, 2.5);
}
