// The JNI library of NativeTable.java. Each SHOW prints an expression, its value and what it threw.
#include <jni.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

#define NATIVE(result, name, ...)                                                                  \
    JNIEXPORT result Java_NativeTable_##name(JNIEnv *env, jclass class, ##__VA_ARGS__);            \
    result Java_NativeTable_##name(JNIEnv *env __attribute__((unused)),                            \
                                   jclass class __attribute__((unused)), ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define SHOW(number) report(env, #number, (jlong)(number), NULL)
#define SHOW_OBJECT(object) report(env, #object, 0, object)
#define SHOW_THROWN(statement) (statement, report(env, #statement, 0, NULL))
#define FIND(name) JNI(FindClass, name)

static void report(JNIEnv *env, const char *label, jlong number, jobject object) {
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    jclass class = FIND("NativeTable");
    jmethodID method = JNI(GetStaticMethodID, class, "report",
                           "(Ljava/lang/String;JLjava/lang/Object;Ljava/lang/Throwable;)V");
    JNI(CallStaticVoidMethod, class, method, JNI(NewStringUTF, label), number, object, thrown);
}

// Fields, calls and arrays of one primitive type.
#define TRY_TYPE(Name, type, letter, member, value)                                                \
    static jlong call_##Name(JNIEnv *env, jobject self, jmethodID method, ...) {                   \
        va_list list;                                                                              \
        va_start(list, method);                                                                    \
        type result = JNI(Call##Name##MethodV, self, method, list);                                \
        va_end(list);                                                                              \
        return (jlong)result;                                                                      \
    }                                                                                              \
    static void try_##Name(JNIEnv *env, jclass class, jobject self) {                              \
        jclass super = JNI(GetSuperclass, class);                                                  \
        jfieldID own = JNI(GetFieldID, class, #Name, letter);                                      \
        jfieldID shared = JNI(GetStaticFieldID, class, "s" #Name, letter);                         \
        jmethodID method = JNI(GetMethodID, super, #Name, "(" letter ")" letter);                  \
        jmethodID function = JNI(GetStaticMethodID, class, "s" #Name, "(" letter ")" letter);      \
        jvalue argument = {.member = (value)};                                                     \
        JNI(Set##Name##Field, self, own, value);                                                   \
        JNI(SetStatic##Name##Field, class, shared, value);                                         \
        type##Array array = JNI(New##Name##Array, 3);                                              \
        JNI(Set##Name##ArrayRegion, array, 1, 1, &argument.member);                                \
        __typeof__(argument.member) *elements = JNI(Get##Name##ArrayElements, array, NULL), last;  \
        elements[2] = elements[1];                                                                 \
        JNI(Release##Name##ArrayElements, array, elements, JNI_COMMIT);                            \
        elements[0] = elements[1];                                                                 \
        JNI(Release##Name##ArrayElements, array, elements, JNI_ABORT);                             \
        JNI(Get##Name##ArrayRegion, array, 2, 1, &last);                                           \
        jlong results[] = {(jlong)JNI(Get##Name##Field, self, own),                                \
                           (jlong)JNI(GetStatic##Name##Field, class, shared),                      \
                           (jlong)JNI(Call##Name##Method, self, method, value),                    \
                           (jlong)JNI(Call##Name##MethodA, self, method, &argument),               \
                           call_##Name(env, self, method, value),                                  \
                           (jlong)JNI(CallNonvirtual##Name##Method, self, super, method, value),   \
                           (jlong)JNI(CallStatic##Name##Method, class, function, value),           \
                           (jlong)JNI(CallStatic##Name##MethodA, class, function, &argument)};     \
        jlongArray all = JNI(NewLongArray, 8);                                                     \
        JNI(SetLongArrayRegion, all, 0, 8, results);                                               \
        report(env, #Name, (jlong)last, array);                                                    \
        SHOW_OBJECT(all);                                                                          \
    }

TRY_TYPE(Boolean, jboolean, "Z", z, JNI_TRUE)
TRY_TYPE(Byte, jbyte, "B", b, INT8_MIN)
TRY_TYPE(Char, jchar, "C", c, UINT16_MAX)
TRY_TYPE(Short, jshort, "S", s, INT16_MIN)
TRY_TYPE(Int, jint, "I", i, -7)
TRY_TYPE(Long, jlong, "J", j, INT64_MIN)
TRY_TYPE(Float, jfloat, "F", f, -3e6F)
TRY_TYPE(Double, jdouble, "D", d, 3e15)

NATIVE(void, types, jobject self) {
    void (*const tries[])(JNIEnv *, jclass, jobject) = {
        try_Boolean, try_Byte, try_Char, try_Short, try_Int, try_Long, try_Float, try_Double};
    for (size_t index = 0; index < sizeof tries / sizeof *tries; index++)
        tries[index](env, class, self);
    size_t missing = 0;
    for (void *const *entry = (void *const *)&(*env)->GetVersion; entry < (void *const *)(*env + 1);
         entry++)
        missing += !*entry;
    SHOW(missing);
}

NATIVE(void, classes, jobject loader, jbyteArray defined, jclass primitive, jclass lazy) {
    const char *names[] = {"[[I",
                           "[LNativeTable;",
                           "Ljava/lang/String;",
                           "java.lang.String",
                           "I",
                           "",
                           "[",
                           "[V",
                           "[LAbsent;",
                           "Absent",
                           "NativeTable$Broken",
                           NULL};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        SHOW_OBJECT(FIND(names[index]));
    jclass object = FIND("java/lang/Object"), array = FIND("[I");
    jclass greeter = FIND("NativeGreeter");
    jclass kinds[] = {
        object, array, primitive, greeter, FIND("NativeTable$Abstract"), FIND("java/lang/Class")};
    for (size_t index = 0; index < sizeof kinds / sizeof(jclass); index++) {
        SHOW_OBJECT(JNI(GetSuperclass, kinds[index]));
        SHOW(JNI(IsAssignableFrom, kinds[index], object));
        SHOW(JNI(IsAssignableFrom, kinds[index], primitive));
        SHOW(JNI(IsInstanceOf, defined, kinds[index]) + 2 * JNI(IsInstanceOf, NULL, kinds[index]));
        if (kinds[index] == primitive)
            continue;
        SHOW(JNI(AllocObject, kinds[index]) != NULL);
        SHOW(JNI(GetMethodID, kinds[index], "hashCode", "()I") != NULL);
        SHOW(JNI(GetFieldID, kinds[index], "length", "I") != NULL);
    }
    SHOW_OBJECT(JNI(GetModule, array));
    SHOW_OBJECT(JNI(GetModule, defined));
    SHOW_OBJECT(JNI(NewObjectArray, 1, lazy, NULL));
    jbyte *bytes = JNI(GetByteArrayElements, defined, NULL);
    jsize length = JNI(GetArrayLength, defined);
    SHOW_OBJECT(JNI(DefineClass, "Other", loader, bytes, length));
    SHOW_OBJECT(JNI(DefineClass, NULL, loader, bytes, 20));
    SHOW_OBJECT(JNI(DefineClass, NULL, loader, bytes, length));
    SHOW_OBJECT(JNI(DefineClass, "NativeTable$Defined", NULL, bytes, length));
    JNI(ReleaseByteArrayElements, defined, bytes, JNI_ABORT);
    SHOW(JNI(ThrowNew, FIND("java/lang/Error"), NULL));
    SHOW(JNI(ThrowNew, FIND("NativeTable$Silent"), "no such constructor"));
    JNI(ThrowNew, FIND("java/lang/Error"), "described");
    SHOW_THROWN(JNI(ExceptionDescribe));
}

static jint rebound(void) {
    return 2;
}

NATIVE(jint, rebound) {
    return 1;
}

NATIVE(void, members, jobject self) {
    SHOW(JNI(GetMethodID, class, "sInt", "(I)I"));
    SHOW(JNI(GetStaticMethodID, class, "Int", "(I)I"));
    SHOW(JNI(GetMethodID, class, "Int", "()V"));
    SHOW(JNI(GetMethodID, FIND("NativeTable$Silent"), "<init>", "()V") != NULL);
    SHOW(JNI(GetFieldID, class, "sInt", "I"));
    SHOW(JNI(GetStaticFieldID, class, "Int", "I"));
    jfieldID field = JNI(GetFieldID, class, "hiddenInstance", "I");
    SHOW(field ? JNI(GetIntField, self, field) : 0);
    jfieldID shared = JNI(GetStaticFieldID, class, "hiddenStatic", "I");
    SHOW(shared ? JNI(GetStaticIntField, class, shared) : 0);
    jmethodID greet = JNI(GetMethodID, class, "greet", "()I");
    SHOW(JNI(CallIntMethod, self, greet));
    SHOW(JNI(CallIntMethod, NULL, greet));
    jobject reflected = JNI(ToReflectedMethod, class, greet, JNI_FALSE);
    SHOW_OBJECT(reflected);
    SHOW(JNI(CallIntMethod, self, JNI(FromReflectedMethod, reflected)));
    reflected = JNI(ToReflectedField, class, JNI(GetFieldID, class, "Int", "I"), JNI_FALSE);
    SHOW_OBJECT(reflected);
    SHOW(JNI(GetIntField, self, JNI(FromReflectedField, reflected)));
    jmethodID constructor = JNI(GetMethodID, class, "<init>", "(I)V");
    SHOW_OBJECT(JNI(ToReflectedMethod, class, constructor, JNI_FALSE));
    SHOW(JNI(NewObject, class, constructor, 0) != NULL);
    SHOW(JNI(NewObjectA, class, constructor, &(jvalue){.i = 1}) != NULL);

    jmethodID native = JNI(GetStaticMethodID, class, "rebound", "()I");
    JNINativeMethod natives[] = {
        {"rebound", "()I", rebound}, {"rebound", "()J", rebound}, {"Int", "(I)I", rebound}};
    for (size_t index = 0; index < 3; index++)
        SHOW(JNI(RegisterNatives, class, &natives[index], 1));
    SHOW(JNI(CallStaticIntMethod, class, native));
    SHOW(JNI(UnregisterNatives, class));
    SHOW(JNI(CallStaticIntMethod, class, native));
}

NATIVE(void, arrays) {
    jstring text = JNI(NewStringUTF, "text");
    jobjectArray texts = JNI(NewObjectArray, 2, JNI(GetObjectClass, text), text);
    jobjectArray rows = JNI(NewObjectArray, 2, FIND("[[I"), NULL);
    SHOW_OBJECT(texts);
    SHOW_OBJECT(JNI(GetObjectArrayElement, texts, 2));
    SHOW_THROWN(JNI(SetObjectArrayElement, texts, -1, NULL));
    SHOW_THROWN(JNI(SetObjectArrayElement, texts, 1, texts));
    SHOW_THROWN(JNI(SetObjectArrayElement, rows, 1, text));
    SHOW_OBJECT(JNI(NewObjectArray, -1, class, NULL));
    SHOW_OBJECT(JNI(NewIntArray, -1));
    SHOW_OBJECT(JNI(NewLongArray, 1 << 24));
    SHOW_OBJECT(JNI(NewLongArray, INT32_MAX));
    jintArray numbers = JNI(NewIntArray, 2);
    jint buffer[2], regions[][2] = {{2, 0}, {3, 0}, {-1, 1}, {0, -1}, {1, INT32_MAX}};
    for (size_t index = 0; index < sizeof regions / sizeof *regions; index++)
        SHOW_THROWN(JNI(GetIntArrayRegion, numbers, regions[index][0], regions[index][1], buffer));
    jintArray empty = JNI(NewIntArray, 0);
    jint *elements = JNI(GetIntArrayElements, empty, NULL);
    SHOW(elements != NULL);
    JNI(ReleaseIntArrayElements, empty, elements, 0);
}

NATIVE(void, strings, jstring text) {
    const char *bytes = JNI(GetStringUTFChars, text, NULL);
    SHOW(strlen(bytes) + 100L * JNI(GetStringUTFLength, text));
    SHOW_OBJECT(JNI(NewStringUTF, bytes));
    JNI(ReleaseStringUTFChars, text, bytes);
    const jchar *units = JNI(GetStringChars, text, NULL);
    SHOW_OBJECT(JNI(NewString, units, JNI(GetStringLength, text)));
    JNI(ReleaseStringChars, text, units);
    units = JNI(GetStringCritical, text, NULL);
    jchar unit = units[3];
    JNI(ReleaseStringCritical, text, units);
    SHOW(unit);
    char region[16];
    memset(region, 'x', sizeof region);
    JNI(GetStringUTFRegion, text, 1, 3, region);
    SHOW(strnlen(region, sizeof region));
    SHOW_THROWN(JNI(GetStringUTFRegion, text, 6, 1, region));
    SHOW_THROWN(JNI(GetStringRegion, text, 1, -1, &unit));
    SHOW_OBJECT(JNI(NewString, NULL, 0));
    SHOW_OBJECT(JNI(NewStringUTF, NULL));
}

NATIVE(void, references, jobject object, jobject heap_buffer, jobject direct_view) {
    jobject global = JNI(NewGlobalRef, object), weak = JNI(NewWeakGlobalRef, object);
    jobject all[] = {NULL, object, class, JNI(NewLocalRef, weak), global, weak};
    for (size_t index = 0; index < sizeof all / sizeof(jobject); index++)
        SHOW(JNI(GetObjectRefType, all[index]) + 10 * JNI(IsSameObject, all[index], weak));
    jfieldID referent =
        JNI(GetFieldID, JNI(GetObjectClass, weak), "referent", "Ljava/lang/Object;");
    SHOW_OBJECT(JNI(GetObjectField, weak, referent));
    JNI(DeleteGlobalRef, global);
    JNI(DeleteWeakGlobalRef, weak);
    JNI(PushLocalFrame, 1);
    weak = JNI(NewWeakGlobalRef, JNI(NewIntArray, 1));
    SHOW_OBJECT(JNI(PopLocalFrame, NULL));
    SHOW(JNI(IsSameObject, weak, NULL) + 2 * !JNI(NewGlobalRef, weak));
    SHOW(JNI(MonitorEnter, NULL));
    JNI(DeleteWeakGlobalRef, weak);
    SHOW(JNI(EnsureLocalCapacity, 60000));
    SHOW(JNI(EnsureLocalCapacity, -1));
    SHOW(JNI(PushLocalFrame, INT32_MAX));
    jobject buffers[] = {object, heap_buffer, direct_view};
    for (size_t index = 0; index < sizeof buffers / sizeof(jobject); index++)
        SHOW(2 * JNI(GetDirectBufferCapacity, buffers[index]) +
             !JNI(GetDirectBufferAddress, buffers[index]));
}

static JavaVM *vm;
static jobject monitor;

static void *run_attached(void *arguments) {
    JNIEnv *env;
    jint before = (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, arguments) != JNI_OK)
        return NULL;
    SHOW(before);
    SHOW((*vm)->AttachCurrentThread(vm, (void **)&env, NULL));
    jclass class = FIND("NativeTable");
    jmethodID describe = JNI(GetStaticMethodID, class, "describeThread", "()Ljava/lang/String;");
    SHOW_OBJECT(JNI(CallStaticObjectMethod, class, describe));
    // Detaching releases it for the next thread.
    JNI(MonitorEnter, monitor);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

NATIVE(void, threads) {
    void *other;
    SHOW(JNI(GetJavaVM, &vm));
    SHOW((*vm)->GetEnv(vm, &other, 0x00150000));
    SHOW((*vm)->DetachCurrentThread(vm));
    monitor = JNI(NewGlobalRef, JNI(NewIntArray, 0));
    JavaVMAttachArgs named = {JNI_VERSION_1_6, "named", NULL}, unversioned = {0};
    JavaVMAttachArgs *all[] = {NULL, &named, &unversioned};
    for (size_t index = 0; index < 3; index++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, run_attached, all[index]) == 0)
            pthread_join(thread, NULL);
    }
}

NATIVE(jint, lock, jobject object, jboolean enter) {
    return enter ? JNI(MonitorEnter, object) : JNI(MonitorExit, object);
}

// The specification forbids these calls, but libraries make them. Nothing may move meanwhile.
NATIVE(jint, inCritical, jintArray array) {
    jclass system = FIND("java/lang/System");
    jmethodID collect = JNI(GetStaticMethodID, system, "gc", "()V");
    jint *outer = JNI(GetPrimitiveArrayCritical, array, NULL);
    jint *inner = JNI(GetPrimitiveArrayCritical, array, NULL);
    JNI(ReleasePrimitiveArrayCritical, array, inner, 0);
    // JNI forbids the call, and from JDK 21 on HotSpot never returns from it.
    if ((*env)->GetVersion(env) < 21 << 16)
        JNI(CallStaticVoidMethod, system, collect);
    *outer += 10;
    JNI(ReleasePrimitiveArrayCritical, array, outer, 0);
    return outer == inner;
}

NATIVE(jint, _000e9t_000e9_1_00024___3_3ILjava_lang_String_2, jobject first, jobject second) {
    return first == second;
}
